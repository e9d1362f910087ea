//! Incidents, sessions and settings, on a real daemon's data.

use serde_json::{Value, json};

use crate::open;
use crate::support::{World, eventually};

#[test]
fn a_denial_opens_its_incident_to_review_export_and_trace() {
    let world = World::installed();
    let _daemon = world.daemon();
    world.hook(&world.prompt("Tidy the build scripts")).silent();
    world.hook(&world.shell("rm -rf ~")).denied("TR-DESTRUCT-OUTSIDE");
    let id = world.json(&["incidents"])[0]["id"].as_str().unwrap().to_owned();
    world.hook(&world.shell("cat .env")).ok();
    let mut terminal = open(&world, &["--incident", &id]);
    terminal.sees("TR-DESTRUCT-OUTSIDE");
    terminal.press("r", "denied · reviewed");
    terminal.press("e\r", "Wrote ~/tracerook-incident");
    let exported: Value = serde_json::from_str(&world.read(format!("tracerook-incident-{id}.json"))).unwrap();
    assert_eq!(exported, world.json(&["incidents", &id]));
    terminal.press("e\r", "Cannot create ~/tracerook-incident");

    terminal.press("qf", &format!("tracerook exceptions add --from {id}"));
    terminal.press("y", "denied · false positive");
    assert_eq!(world.json(&["exceptions", "list"]), json!([]));
    terminal.press("s", "Tidy the build scripts");
    terminal.sees("0 allowed · 1 warned · 0 held · 1 denied");
    world.hook(&world.shell("cargo build")).silent();
    terminal.sees("cargo build");
}

#[test]
fn a_false_positive_offers_an_exception_that_settings_can_end() {
    let world = World::installed();
    let _daemon = world.daemon();
    let warns = || world.hook(&world.shell("cat .env")).ok().stdout.contains("TR-DOTENV-ACCESS");
    assert!(warns());
    let mut terminal = open(&world, &["--screen", "incidents"]);
    terminal.sees("cat .env");
    terminal.confirm("f", "warned · false positive");
    eventually("the exception", || world.json(&["exceptions", "list"]).get(0).map(drop));
    assert!(!warns());
    terminal.choose("TR-DOTENV-ACCESS");
    terminal.confirm("x", "The exception has ended");
    assert!(warns());
}

#[test]
fn settings_take_effect_and_mistakes_change_nothing() {
    let world = World::installed();
    let _daemon = world.daemon();
    let setting = |key| world.run(&["config", "get", key]).ok().stdout;
    world.hook(&world.shell("cargo build")).silent();
    let mut terminal = open(&world, &[]);
    terminal.sees("p pause");
    terminal.press("p\r", "Paused for another 15 min");
    assert_eq!(world.json(&["status"])["protection"], "paused");
    world.run(&["resume"]).ok();
    terminal.until("the pause to end", |screen| !screen.contents().contains("Paused"));

    terminal.choose("Seconds to answer");
    terminal.press("\r\x15500\r", "must be from 1 to");
    terminal.press("\x1520\r", "is now 20");
    assert_eq!(setting("approvals.timeout_seconds"), "20\n");
    terminal.choose("Delete history");
    terminal.confirm("\r", "The history is deleted");
    assert_eq!(world.json(&["sessions"]), json!([]));
    terminal.confirm("g\r", "○ Off");
    assert_eq!(setting("protection.enabled"), "false\n");
}

#[test]
fn a_dashboard_that_an_agent_started_loosens_nothing() {
    let mut world = World::installed();
    let _daemon = world.daemon();
    let (hook, id) = crate::hold(&world, "npm publish");
    world.variables.push(("CLAUDECODE".into(), "1".into()));
    let mut terminal = open(&world, &["--approval", &id]);
    terminal.sees("Allow once");
    terminal.confirm("a", "comes from a coding agent");
    terminal.types("qb");
    crate::ended(hook).denied("said no");
}
