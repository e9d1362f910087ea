//! Retention, and clocks that cannot be trusted.

use serde_json::json;

use crate::support::{World, eventually};

#[test]
fn old_records_are_purged_by_their_own_retention() {
    let world = World::installed();
    let daemon = world.daemon();
    world.hook(&world.shell("rm -rf ~")).denied("TR-");
    daemon.terminate();
    let age_by = |days: i64| {
        let sql = format!(
            "UPDATE events SET at = at - {0}; UPDATE incidents SET at = at - {0}; UPDATE sessions SET last_event_at = last_event_at - {0}",
            days * 86_400_000
        );
        rusqlite::Connection::open(world.root().join("data/tracerook.db")).unwrap().execute_batch(&sql).unwrap();
        world.daemon().terminate();
    };
    age_by(15);
    assert_eq!(world.json(&["sessions", "session-1"])["events"], json!([]));
    assert_eq!(world.json(&["incidents"]).as_array().unwrap().len(), 1);
    age_by(16);
    assert_eq!((world.json(&["incidents"]), world.json(&["sessions"])), (json!([]), json!([])));
}

/// After a jump, what was stored lies in the future or in the past.
#[test]
fn a_clock_that_jumps_stretches_no_pause_and_stops_no_work() {
    for hours in [-48_i64, 48] {
        let world = World::installed();
        let daemon = world.daemon();
        world.hook(&world.shell("rm -rf ~")).denied("TR-DESTRUCT-OUTSIDE");
        world.run(&["pause"]).ok();
        daemon.terminate();
        let path = world.root().join("data/pause.json");
        let pause: std::ops::Range<jiff::Timestamp> = serde_json::from_str(&world.read(&path)).unwrap();
        let jump = jiff::SignedDuration::from_hours(hours);
        world.write(&path, &json!(pause.start + jump..pause.end + jump).to_string());
        let shift = format!(
            "UPDATE events SET at = at + {0}; UPDATE incidents SET at = at + {0}; UPDATE sessions SET last_event_at = last_event_at + {0}",
            jump.as_millis()
        );
        rusqlite::Connection::open(world.root().join("data/tracerook.db")).unwrap().execute_batch(&shift).unwrap();

        let _daemon = world.daemon();
        world.hook(&world.shell("ls")).silent();
        world.hook(&world.shell("rm -rf ~/Documents")).denied("TR-DESTRUCT-OUTSIDE");
        assert_eq!(world.run(&["incidents"]).ok().stdout.matches("TR-DESTRUCT-OUTSIDE").count(), 2);
    }
}

#[test]
#[ignore = "needs libfaketime; bin/test runs it where that is installed"]
fn a_clock_set_a_year_ahead_ends_no_hold_early_and_purges_no_incident() {
    let mut world = World::installed();
    let offset = world.home.join("offset");
    world.write(&offset, "+0");
    let library = std::env::var("TRACEROOK_TEST_FAKETIME").expect("bin/test finds libfaketime");
    world.variables.extend(
        [
            ("LD_PRELOAD", library.as_str()),
            ("FAKETIME_TIMESTAMP_FILE", offset.to_str().unwrap()),
            ("FAKETIME_NO_CACHE", "1"),
            ("FAKETIME_DONT_FAKE_MONOTONIC", "1"),
        ]
        .map(|(name, value)| (name.into(), value.into())),
    );
    world.set("approvals.ask_in_host", "never");
    let _daemon = world.daemon();
    world.hook(&world.shell("rm -rf ~")).denied("TR-DESTRUCT-OUTSIDE");
    let held = world.start_hook("claude", world.shell("npm publish").to_string().as_bytes());
    let id = world.pending(1)[0]["id"].as_str().unwrap().to_owned();

    world.write(&offset, "+365d");
    world.run(&["approve", &id]).ok();
    crate::support::Said::from(held.wait_with_output().unwrap()).silent();
    world.hook(&world.shell("ls")).silent();
    // A new retention brings on a purge. The record that was old before the jump shows when that is done.
    let database = rusqlite::Connection::open(world.root().join("data/tracerook.db")).unwrap();
    database.execute_batch("INSERT INTO gaps VALUES (0, 1)").unwrap();
    world.set("retention.events_days", "13");
    eventually("a purge", || (!database.prepare("SELECT 1 FROM gaps").unwrap().exists([]).unwrap()).then_some(()));
    assert_eq!(world.json(&["incidents"]).as_array().unwrap().len(), 2);
}

#[test]
fn a_start_believes_that_months_have_passed_but_not_a_year() {
    for (days, kept) in [(80_i64, 0), (365, 1)] {
        let world = World::installed();
        let daemon = world.daemon();
        world.hook(&world.shell("rm -rf ~")).denied("TR-");
        daemon.terminate();
        let age = |table| format!("UPDATE {table} SET at = at - {};", days * 86_400_000);
        let sql = ["events", "incidents", "last_purge"].map(age).concat();
        rusqlite::Connection::open(world.root().join("data/tracerook.db")).unwrap().execute_batch(&sql).unwrap();
        // The first start must not vouch for the date to the second.
        (0..2).for_each(|_| world.daemon().terminate());
        assert_eq!(world.json(&["incidents"]).as_array().unwrap().len(), kept, "{days} days");
    }
}
