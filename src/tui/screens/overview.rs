//! The state at a glance, with a banner for everything that limits protection.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::{Effect, Screen, View, incidents, loading, offered, pause_dialog, provider, sessions, title, vacant};
use crate::effect::count;
use crate::judge::Outcome;
use crate::setup::coverage::Coverage;
use crate::setup::status::Status;
use crate::store::SessionState;
use crate::tui::data::{Order, State, Summary};
use crate::tui::keys::Action;
use crate::tui::widgets::style::{self, bad, bold, caution, dim, good, plain};
use crate::tui::widgets::text::sentence;
use crate::tui::widgets::{Doc, chart, panel, put};

const OUTCOMES: [Outcome; 4] = [Outcome::Allow, Outcome::WarnAllow, Outcome::RequestApproval, Outcome::Deny];

#[derive(Default)]
pub struct Overview;

fn is_installed(status: &Status) -> bool {
    status.integrations.values().any(|found| found.coverage != Coverage::NotIntegrated)
}

fn banners(view: View) -> Doc {
    let mut doc = Doc::default();
    let mut add = |sign: Span<'static>, what: String, next: &str| {
        let what = Span::styled(sentence(what), sign.style.bold());
        doc.hanging(vec![plain(" "), sign, plain(" ")], vec![what, plain(format!(" {next}"))]).at_most(2);
    };
    if let Some(first) = view.data.pending().next() {
        let waiting = count(view.data.pending().count(), "call");
        add(
            caution("◆"),
            format!("{waiting} waiting, {} left", view.clock.left(first.expires_at)),
            "Press 4 to review.",
        );
    }
    let Some(State { status, config, .. }) = &view.data.state else { return doc };
    if !config.protection.enabled {
        add(bad("○"), "Protection is off".into(), "No call is judged. Turn it on in Settings.");
    }
    if let Some(until) = status.paused_until {
        add(
            caution("‖"),
            format!("Paused for another {}", view.clock.left(until)),
            "No call is judged. Press p to resume.",
        );
    }
    if !status.daemon.running && is_installed(status) {
        let next = "The hook judges alone, and denies what it would hold. To start it, press 5, then i.";
        add(bad("✗"), "The daemon is not running".into(), next);
    }
    for (host, found) in status.integrations.iter().filter(|_| status.daemon.running) {
        if !matches!(found.coverage, Coverage::Verified | Coverage::NotIntegrated) {
            let (sign, style) = style::coverage_sign(found.coverage);
            let what = format!("{}: {}", host.title(), found.reason);
            add(Span::styled(sign.to_string(), style), what, "Press 5 for the fix.");
        }
    }
    if let Some((what, next)) = provider::trouble(&status.provider) {
        add(caution("▲"), what, &next);
    }
    match &status.notification_problem {
        _ if !config.notifications.enabled => {
            add(caution("▲"), "Notifications are off".into(), "Held calls show here.")
        }
        Some(why) => add(
            caution("▲"),
            "Notifications are unavailable".into(),
            &format!("{} Held calls show here.", sentence(why)),
        ),
        None => {}
    }
    let is_recent = |at| view.clock.now.duration_since(at).as_hours() < 1;
    if let Some(gap) = status.gap.as_ref().filter(|gap| gap.ended_at.is_none_or(is_recent)) {
        add(caution("▲"), format!("The hook judged {} without the daemon", count(gap.calls as usize, "call")), "");
    }
    status.problems.iter().for_each(|problem| add(bad("✗"), problem.clone(), ""));
    doc
}

fn coverage(status: &Status, is_roomy: bool, view: View) -> Doc {
    let mut doc = Doc::default();
    for (host, found) in &status.integrations {
        doc.hanging(plain(format!("{:12}", host.title())), style::coverage(found.coverage));
        if is_roomy {
            let heard = found.health.last_event_at.map(|at| format!("heard {}", view.clock.ago(at)));
            let facts: Vec<_> = found.host_version.clone().into_iter().chain(heard).collect();
            doc.hanging(" ".repeat(14), dim(facts.join(" · "))).at_most(1);
        }
    }
    let daemon = if status.daemon.running { good("✓ Running") } else { bad("✗ Not running") };
    doc.hanging(plain(format!("{:12}", "Daemon")), daemon);
    doc.hanging(plain(format!("{:12}", "Analysis")), provider::health(&status.provider));
    doc
}

fn today(summary: &Summary, area: Rect, view: View) -> Vec<Line<'static>> {
    let (mut calls, mut gravest) = ([0; 24], [Outcome::Allow; 24]);
    for (at, outcome, number) in &summary.tallies {
        let hour = view.clock.hour(*at);
        (calls[hour], gravest[hour]) = (calls[hour] + number, gravest[hour].max(*outcome));
    }
    let pitch = (usize::from(area.width).saturating_sub(chart::MARGIN) / 24).max(1);
    let mut lines = chart::bars(&calls, pitch, usize::from(area.height).saturating_sub(3));
    let signs = gravest.map(style::outcome_sign).map(|(sign, style)| Span::styled(format!("{sign:pitch$}"), style));
    lines.push([plain(" ".repeat(chart::MARGIN))].into_iter().chain(signs).collect());
    lines.push(chart::axis((0..24).map(|hour| format!("{hour}h")), pitch, if pitch > 1 { 3 } else { 6 }));
    let total = |wanted| summary.tallies.iter().filter(|tally| tally.1 == wanted).map(|tally| tally.2).sum::<u32>();
    let legend = |outcomes: &[Outcome], gap| -> Line {
        let entry = |outcome: &Outcome| {
            let (sign, style) = style::outcome_sign(*outcome);
            [
                Span::styled(format!("{sign}{gap}"), style),
                plain(total(*outcome)),
                dim(format!(" {} {gap}", outcome.label())),
            ]
        };
        outcomes.iter().flat_map(entry).collect()
    };
    lines.push(if pitch > 1 { legend(&OUTCOMES, " ") } else { legend(&OUTCOMES[1..], "") });
    lines
}

fn first_steps(status: &Status) -> Doc {
    let any = |holds: fn(Coverage) -> bool| status.integrations.values().any(|found| holds(found.coverage));
    let untrusted = status.integrations.values().any(|found| found.trusted == Some(false));
    let steps = [
        (is_installed(status), "Install the hook", "Press 5, then i. You see each change before it is made."),
        (status.daemon.running, "Start the daemon", "Installing does that. It remembers sessions and holds calls."),
        (is_installed(status) && !untrusted, "Trust the hook, if you use Codex", "Press 5, choose Codex, then h."),
        (any(|own| own == Coverage::Verified), "Prove that a denial works", "Press 5, then t. It uses no tokens."),
    ];
    let mut doc = Doc::of(
        "TraceRook denies catastrophic tool calls before they run, holds risky ones for you, and is otherwise silent. It is a guardrail, not a sandbox.",
    );
    doc.gap();
    for (index, (is_done, what, how)) in steps.into_iter().enumerate() {
        let sign = if is_done { good(" ✓  ") } else { Span::styled(format!(" {}  ", index + 1), style::BOLD) };
        doc.hanging(sign, if is_done { dim(what) } else { bold(what) });
        if !is_done {
            doc.hanging("    ", dim(how));
        }
    }
    let simulate = [style::badge("x", style::ACCENT), bold(" Simulate a threat"), dim(": see a denial. Nothing runs.")];
    doc.gap().text(simulate.to_vec());
    doc
}

impl Screen for Overview {
    fn actions(&self, view: View) -> Vec<Action> {
        let is_paused = view.data.state.as_ref().map(|state| state.status.paused_until.is_some());
        offered([
            (Action::Screen, true),
            (Action::Pause, is_paused == Some(false)),
            (Action::Resume, is_paused == Some(true)),
            (Action::Simulate, true),
            (Action::Doctor, true),
        ])
    }

    fn update(&mut self, action: Action, _: View) -> Option<Effect> {
        match action {
            Action::Pause => Some(pause_dialog().into()),
            Action::Resume => Some(Order::Resume.into()),
            Action::Simulate => Some(Order::Simulate.into()),
            Action::Doctor => Some(Order::Doctor.into()),
            _ => None,
        }
    }

    fn draw(&mut self, frame: &mut Frame, area: Rect, view: View) {
        let banners: Vec<_> = banners(view).lines(area.width - 1).take(usize::from(area.height) - 13).collect();
        let [top, area] = Layout::vertical([Constraint::Length(banners.len() as u16), Constraint::Fill(1)]).areas(area);
        put(frame, top, banners);
        let Some(summary) = &view.data.summary else { return vacant(frame, area, bold("Overview"), loading(view)) };
        let status = view.data.state.as_ref().map(|state| &state.status);
        if let Some(status) = status.filter(|_| summary.sessions.iter().all(|session| session.test)) {
            let inner = panel(frame, area, title("Welcome", ["no agent has been seen yet"]));
            return first_steps(status).draw(frame, inner);
        }

        let is_active = |session: &&_| view.clock.session_state(session) == SessionState::Active;
        let active: Vec<_> = summary.sessions.iter().filter(is_active).filter(|session| !session.test).collect();
        let height = (area.height * 3 / 10).clamp(7, 11).max(if area.height > 18 { 8 } else { 0 });
        let listed = (active.len() as u16).clamp(1, (area.height - height - 4) / 2) + 2;
        let rows = [Constraint::Length(height), Constraint::Length(listed), Constraint::Fill(1)];
        let [first, second, third] = Layout::vertical(rows).areas(area);
        let [left, right] =
            Layout::horizontal([Constraint::Length(44 + area.width / 160 * 8), Constraint::Fill(1)]).areas(first);

        let inner = panel(frame, left, bold("Coverage"));
        status
            .map_or_else(|| Doc::of(dim("Asking the hosts…")), |status| coverage(status, inner.height > 5, view))
            .draw(frame, inner);
        let calls = count(summary.tallies.iter().map(|tally| tally.2 as usize).sum(), "call");
        let inner = panel(frame, right, title("Today", [calls]));
        put(frame, inner, today(summary, inner, view));

        let inner = panel(frame, second, title("Active sessions", [active.len()]));
        let none = active.is_empty().then(|| dim("No agent has been heard from in the last 5 minutes.").into());
        put(frame, inner, active.iter().map(|session| sessions::row(session, inner.width.into(), view)).chain(none));
        let inner = panel(frame, third, bold("Recent incidents"));
        let none = summary.incidents.is_empty().then(|| dim("Nothing has been denied, held or warned about.").into());
        put(
            frame,
            inner,
            summary.incidents.iter().map(|one| incidents::row(one, inner.width.into(), view)).chain(none),
        );
    }
}
