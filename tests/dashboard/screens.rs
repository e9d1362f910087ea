//! Snapshots of each screen and state. `INSTA_UPDATE=always cargo test --test dashboard screens` rewrites them.

use tracerook::host::Host;
use tracerook::setup::coverage::{Coverage, TRUST_STEP};
use tracerook::setup::status::Protection;
use tracerook::tui::{Start, State, Tab};

use crate::sample::Sample;

const SMALL: (u16, u16) = (80, 24);
const LARGE: (u16, u16) = (160, 48);

fn snapshot(name: &str, text: &str) {
    let text = text.replace(&format!(" {} ", env!("CARGO_PKG_VERSION")), " 0.0.0 ");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, text);
    });
}

/// The overview in a state, and the screen that the keys then lead to.
fn in_state(name: &str, keys: &str, alter: fn(&mut State)) {
    let mut sample = Sample::new(SMALL, &Start::default(), alter);
    let overview = sample.text();
    snapshot(name, &(overview + "\n" + &sample.types(keys).text()));
}

#[test]
fn each_screen_small_and_large() {
    for size in [SMALL, LARGE] {
        let mut sample = Sample::plain(size);
        for tab in Tab::ALL {
            snapshot(&format!("{}_{}x{}", tab.title().to_lowercase(), size.0, size.1), &sample.text());
            sample.types("\t");
        }
    }
}

#[test]
fn the_demo_is_labelled_on_every_screen_and_pop_up() {
    for size in [SMALL, LARGE] {
        let mut sample = Sample::new(size, &Start { is_demo: true, ..Start::default() }, |_| {});
        for keys in ["1", "2", "3", "4", "5", "6", "?"] {
            sample.types(keys).shows("Demo / sample data");
        }
    }
    snapshot("demo", &Sample::new(SMALL, &Start { is_demo: true, ..Start::default() }, |_| {}).text());
}

#[test]
fn notifications_unavailable() {
    in_state("notifications_unavailable", "6jjjjjjjjjjjjjj", |state| {
        state.status.notification_problem = Some("there is no notification service".into());
    });
}

#[test]
fn hook_untrusted() {
    in_state("hook_untrusted", "5j", |state| {
        state.status.protection = Protection::Limited;
        let codex = state.status.integrations.get_mut(&Host::Codex).unwrap();
        (codex.coverage, codex.trusted, codex.health) = (Coverage::NeedsSetup, Some(false), Default::default());
        (codex.reason, codex.fix) = ("Codex skips the hook until you trust it".into(), Some(TRUST_STEP.into()));
    });
}

#[test]
fn paused() {
    let mut sample = Sample::plain(SMALL);
    snapshot("paused", &sample.types("p\r").text());
    sample.wait(15 * 60 * 1000).shows("● Active");
}

#[test]
fn the_questions_before_allowing_and_trusting() {
    let mut sample = Sample::plain(SMALL);
    snapshot("allow", &sample.types("4a").wait(1000).text());
    snapshot("trust", &sample.types("\x1bt").wait(1000).text());
    snapshot("whole_call", &sample.types("\x1bv").text());
    snapshot("help", &sample.types("\x1b?").text());
}

#[test]
fn a_window_that_is_too_small_says_so_and_answers_nothing() {
    let mut sample = Sample::new((60, 12), &Start { tab: Tab::Approvals, ..Start::default() }, |_| {});
    snapshot("too_small", &sample.types("ba").wait(1000).types("y").shows("2 pending").text());
    assert_eq!(Sample::plain((1, 1)).text().lines().count(), 1);
}
