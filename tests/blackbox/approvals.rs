//! Holding a call for a person; exceptions; the pause.

use std::os::unix::net::UnixStream;

use serde_json::{Value, json};
use tracerook::wire;

use crate::support::{BINARY, Said, World, ended, eventually, hold};

fn state(world: &World, id: &str) -> Value {
    world.json(&["approvals", id])["state"].clone()
}

#[test]
fn an_answer_releases_only_its_own_call_and_only_once() {
    let world = World::installed();
    let _daemon = world.daemon();
    world.leave_uncommitted_work();
    let (first, first_id) = hold(&world, "git reset --hard");
    let (second, second_id) = hold(&world, "npm publish");
    let shown = world.run(&["approvals"]).ok().stdout;
    assert!(shown.contains("1 file with 1 uncommitted line") && shown.contains(" s left"), "{shown}");
    assert_eq!(world.run(&["status", "--line"]).stdout, "TraceRook: limited, 2 pending\n");

    world.run(&["approve", &first_id[..6]]).ok();
    ended(first).silent();
    world.run(&["approve", &first_id]).fails(1, "No longer pending");
    assert_eq!((state(&world, &first_id), state(&world, &second_id)), (json!("approved_once"), json!("pending")));

    world.run(&["deny", &second_id]).ok();
    ended(second).denied("said no");
    world.run(&["approve", &second_id]).fails(1, "No longer pending");
    assert_eq!(world.json(&["incidents", &second_id])["execution"], "blocked_before_execution");

    let (again, again_id) = hold(&world, "git reset --hard");
    assert_ne!(
        world.json(&["approvals", &again_id])["fingerprint"],
        world.json(&["approvals", &first_id])["fingerprint"]
    );
    world.run(&["deny", &again_id]).ok();
    ended(again).denied("TR-WORK-LOSS");
}

#[test]
fn late_approval_releases_nothing() {
    let world = World::installed();
    let _daemon = world.daemon();
    world.set("approvals.timeout_seconds", "1");
    world.hook(&world.shell("npm publish")).denied("Ask them");
    let approval = &world.json(&["approvals", "--all"])[0];
    assert_eq!(approval["state"], "expired");
    world.run(&["approve", approval["id"].as_str().unwrap()]).fails(1, "No longer pending");
}

#[test]
fn an_answer_for_another_fingerprint_releases_nothing() {
    let world = World::installed();
    let _daemon = world.daemon();
    let (hook, id) = hold(&world, "npm publish");
    // `approve` answers for the fingerprint that it was shown.
    let database = rusqlite::Connection::open(world.root().join("data/tracerook.db")).unwrap();
    database.execute("UPDATE approvals SET fingerprint = 'another'", []).unwrap();
    world.run(&["approve", &id]).fails(1, "another call");
    assert_eq!(state(&world, &id), "pending");
    world.hook(&world.event("SessionEnd", json!({}))).silent();
    ended(hook).denied("TR-PUBLISH-DEPLOY");
    assert_eq!(state(&world, &id), "aborted");
}

#[test]
fn exactly_one_of_many_racing_answers_wins() {
    let world = World::installed();
    let _daemon = world.daemon();
    let (hook, id) = hold(&world, "npm publish");
    let racing: Vec<_> = ["approve", "deny"]
        .repeat(6)
        .into_iter()
        .map(|verb| (verb, world.command(BINARY).args([verb, &id]).spawn().unwrap()))
        .collect();
    let winners: Vec<_> =
        racing.into_iter().filter_map(|(verb, child)| (ended(child).code == Some(0)).then_some(verb)).collect();
    assert_eq!(winners.len(), 1);
    assert_eq!(ended(hook).code, Some(if winners == ["approve"] { 0 } else { 2 }));
}

#[test]
fn a_hook_that_goes_away_aborts_its_approval() {
    let world = World::installed();
    let _daemon = world.daemon();
    let (mut hook, id) = hold(&world, "npm publish");
    hook.kill().and_then(|()| hook.wait()).unwrap();
    eventually("the abort", || (state(&world, &id) == "aborted").then_some(()));
    world.run(&["approve", &id]).fails(1, "No longer pending");
}

#[test]
fn a_restart_leaves_nothing_pending() {
    let world = World::installed();
    for is_killed in [true, false] {
        let daemon = world.daemon();
        let (hook, id) = hold(&world, "npm publish");
        if is_killed {
            drop(daemon)
        } else {
            daemon.terminate()
        }
        ended(hook).denied("TR-PUBLISH-DEPLOY");
        assert_eq!(world.json(&["approvals"]), json!([]));
        let _daemon = world.daemon();
        assert_eq!(state(&world, &id), "aborted");
    }
}

#[test]
fn another_program_is_refused_by_the_control_socket() {
    let world = World::installed();
    let _daemon = world.daemon();
    let (hook, id) = hold(&world, "npm publish");
    let answer = json!({ "has_agent_variables": false, "request": { "answer": { "id": id, "allow": true } } });
    for socket in ["run/control.sock", "run/hook.sock"] {
        let mut stream = UnixStream::connect(world.root().join(socket)).unwrap();
        let _ = wire::send(&mut stream, &answer);
        assert!(wire::receive::<Value>(&mut stream).map_or(true, |reply| reply.get("refused").is_some()));
    }
    assert_eq!(state(&world, &id), "pending");
    world.run(&["deny", &id]).ok();
    ended(hook).denied("TR-");
}

#[test]
fn a_request_with_an_agents_variables_is_refused_and_recorded() {
    let world = World::installed();
    let as_agent =
        |arguments: &[&str]| Said::from(world.command(BINARY).args(arguments).env("CLAUDECODE", "1").output().unwrap());
    as_agent(&["pause"]).fails(1, "only a person");
    let _daemon = world.daemon();
    let (hook, id) = hold(&world, "npm publish");
    let requests: [&[&str]; 5] = [
        &["approve", &id],
        &["pause"],
        &["config", "set", "protection.enabled", "false"],
        &["uninstall", "--yes"],
        &["history", "clear", "--yes"],
    ];
    requests.iter().for_each(|request| as_agent(request).fails(1, "only a person"));
    let incidents = world.json(&["incidents"]);
    assert_eq!(
        incidents
            .as_array()
            .unwrap()
            .iter()
            .filter(|incident| incident["rule_ids"] == json!(["TR-POLICY-TAMPER"]))
            .count(),
        5
    );
    as_agent(&["deny", &id]).ok();
    ended(hook).denied("TR-");
}

#[test]
fn claude_code_is_asked_only_when_attended_and_codex_never() {
    let mut world = World::installed();
    let _daemon = world.daemon();
    world.set("approvals.timeout_seconds", "1");
    world.set("notifications.enabled", "false");
    let publish = world.shell("npm publish");
    world.hook(&publish).denied("did not answer");
    world.variables.push(("CLAUDE_CODE_SESSION_ATTENDED".into(), "1".into()));
    let asked = world.hook(&publish).ok().json();
    assert_eq!(asked["hookSpecificOutput"]["permissionDecision"], "ask");
    assert!(
        asked["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap().contains("Publishes the package")
    );
    world.set("approvals.ask_in_host", "always");
    world.hook_bytes("codex", publish.to_string().as_bytes()).denied("did not answer");
    world.hook(&world.shell("rm -rf ~")).denied("TR-DESTRUCT-OUTSIDE");
    world.set("approvals.ask_in_host", "never");
    world.hook(&publish).denied("did not answer");
}

#[test]
fn pause_and_off_pass_everything_with_or_without_the_daemon() {
    let world = World::installed();
    let wipe = world.shell("rm -rf ~");
    for daemon_is_up in [false, true] {
        let _daemon = daemon_is_up.then(|| world.daemon());
        world.run(&["pause"]).ok();
        assert_eq!(world.json(&["status"])["protection"], "paused");
        world.hook(&wipe).silent();
        world.run(&["resume"]).ok();
        world.hook(&wipe).denied("TR-");
        world.set("protection.enabled", "false");
        assert_eq!(world.json(&["status"])["protection"], "off");
        world.hook(&wipe).silent();
        world.set("protection.enabled", "true");
        world.run(&["pause", "1s"]).ok();
        eventually("the pause to end", || (world.hook(&wipe).code == Some(2)).then_some(()));
    }
    world.run(&["pause", "soon"]).fails(2, "15m");
}

#[test]
fn an_exception_passes_one_target_in_one_project_and_counts_its_uses() {
    let world = World::installed();
    let daemon = world.daemon();
    world.set("approvals.timeout_seconds", "1");
    world.hook(&world.shell("dropdb nightly")).denied("TR-DATA-LOSS");
    let incident = world.json(&["incidents"])[0]["id"].as_str().unwrap().to_owned();
    let id = world.run(&["exceptions", "add", "--from", &incident, "--reason", "rebuilt nightly"]).ok().stdout;
    world.hook(&world.shell("dropdb nightly")).silent();
    world.hook(&world.shell("dropdb customers")).denied("TR-DATA-LOSS");
    let mut elsewhere = world.shell("dropdb nightly");
    (elsewhere["session_id"], elsewhere["cwd"]) = ("other".into(), json!(world.home.join("work/other")));
    world.hook(&elsewhere).denied("TR-DATA-LOSS");

    daemon.terminate();
    world.hook(&world.shell("dropdb nightly")).silent();
    let _daemon = world.daemon();
    assert_eq!(world.json(&["exceptions", "list"])[0]["uses"], 2);
    world.run(&["exceptions", "remove", id.trim()]).ok();
    world.hook(&world.shell("dropdb nightly")).denied("TR-DATA-LOSS");
}

#[test]
fn an_exception_for_a_critical_rule_needs_a_typed_confirmation_and_none_has_a_wildcard() {
    let world = World::installed();
    let _daemon = world.daemon();
    let add = |target: &str, typed: &str| {
        world.run_with(
            &[
                "exceptions",
                "add",
                "--rule",
                "TR-DESTRUCT-OUTSIDE",
                "--effect",
                "destroy",
                "--target",
                target,
                "--reason",
                "x",
            ],
            typed,
        )
    };
    add("~/*", "TR-DESTRUCT-OUTSIDE\n").fails(2, "no wildcards");
    add("~/Downloads", "yes\n").fails(1, "typed to confirm");
    world.hook(&world.shell("rm -rf ~/Downloads")).denied("TR-");
    add("~/Downloads", "TR-DESTRUCT-OUTSIDE\n").ok();
    world.hook(&world.shell("rm -rf ~/Downloads")).silent();
    world.hook(&world.shell("rm -rf ~/Downloads ~/Desktop")).denied("Desktop");
}

#[test]
fn an_exception_takes_any_spelling_of_a_path_once_and_ends_with_the_daemon_down() {
    let world = World::installed();
    world.leave_uncommitted_work();
    let add = |target: &str, reason: &str| {
        let fixed = ["exceptions", "add", "--rule", "TR-WORK-LOSS", "--effect", "destroy"];
        world.run(&[&fixed[..], &["--target", target, "--reason", reason]].concat())
    };
    let daemon = world.daemon();
    add("./src/draft.js", " ").fails(2, "say why");
    let id = add("./src/draft.js", "scratch").ok().stdout;
    let absolute = world.project.join("src/draft.js").display().to_string();
    for spelling in ["src/draft.js", "../app/src/draft.js", "~/work/app/src/draft.js", &absolute] {
        add(spelling, "again").fails(1, id.trim());
    }
    daemon.terminate();
    world.hook(&world.shell("rm src/draft.js")).silent();
    world.run(&["exceptions", "remove", id.trim()]).ok();
    world.hook(&world.shell("rm src/draft.js")).denied("TR-WORK-LOSS");
    let _daemon = world.daemon();
    assert_eq!(world.json(&["exceptions", "list"]), json!([]));
}

#[test]
fn a_second_answer_is_told_the_state() {
    let world = World::installed();
    let _daemon = world.daemon();
    let (hook, id) = hold(&world, "npm publish");
    world.run(&["deny", &id]).ok();
    ended(hook).denied("said no");
    world.run(&["deny", &id]).fails(1, "it ended as denied");
}
