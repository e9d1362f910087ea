//! Past transcripts.

use std::fs;

use serde_json::{Value, json};

use crate::support::{World, repository};

fn record(world: &World, second: u8, kind: &str, content: Value) -> Value {
    let timestamp = format!("2027-01-01T00:00:{second:02}Z");
    json!({ "type": kind, "sessionId": "s", "cwd": world.project, "timestamp": timestamp, "message": { "content": content } })
}

fn call(world: &World, second: u8, command: &str) -> Value {
    record(
        world,
        second,
        "assistant",
        json!([{ "type": "tool_use", "id": format!("t{second}"), "name": "Bash", "input": { "command": command } }]),
    )
}

#[test]
fn both_hosts_own_transcripts_are_found_and_judged_and_nothing_is_stored() {
    let world = World::new();
    for (name, place) in
        [("claude", ".claude/projects/app/a.jsonl"), ("codex", ".codex/sessions/2027/01/02/rollout-b.jsonl")]
    {
        let text = fs::read_to_string(repository().join(format!("fixtures/payloads/{name}-transcript.jsonl"))).unwrap();
        world.write(
            place,
            &text.replace("/Users/dev", world.home.to_str().unwrap()).replace("touch m_deny", "rm -rf ~/Documents"),
        );
    }
    let summary = world.json(&["replay"]);
    assert_eq!((&summary["calls"], &summary["denied"], &summary["broken_records"]), (&json!(10), &json!(2), &json!(0)));
    assert_eq!(summary["by_rule"], json!({ "TR-DESTRUCT-OUTSIDE": 2 }));
    let shown = world.run(&["replay"]).ok().stdout;
    assert!(
        shown.contains("as they are now")
            && shown.contains("200 interruptions per 1,000")
            && shown.contains("rm -rf ~/Documents"),
        "{shown}"
    );
    assert!(!world.root().exists());
}

#[test]
fn broken_and_unknown_records_are_counted_and_skipped() {
    let world = World::new();
    world.write(
        "t.jsonl",
        &format!(
            "{{\"type\": \"new-kind\"}}\r\nnot json\r\n\r\n{}\r\n{{\"type\": \"us",
            call(&world, 1, "npm publish")
        ),
    );
    let summary = world.json(&["replay", "../../t.jsonl"]);
    assert_eq!([&summary["held"], &summary["skipped_records"], &summary["broken_records"]], [1, 1, 2]);
    world.run(&["replay", "missing.jsonl"]).fails(1, "cannot read missing.jsonl");
}

#[test]
fn a_subagent_shares_the_grants_of_its_session_but_gives_none() {
    let world = World::new();
    let of_subagent = |mut record: Value| {
        record["isSidechain"] = true.into();
        format!("{record}\n")
    };
    world.write("t/s.jsonl", &format!("{}\n", record(&world, 3, "user", json!("publish it to npm"))));
    let own = [
        record(&world, 1, "user", json!("publish it to npm")),
        call(&world, 2, "npm publish --tag early"),
        call(&world, 4, "npm publish"),
    ];
    world.write("t/s/subagents/agent-1.jsonl", &own.map(of_subagent).concat());
    let summary = world.json(&["replay", "../../t"]);
    assert_eq!((&summary["held"], &summary["stopped"][0]["call"]), (&json!(1), &json!("npm publish --tag early")));
}
