//! What many agents and large inputs cost.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::latency::ordinary_call;
use crate::measure::{Times, idle_cost, megabytes, report};
use crate::support::World;

pub fn load() {
    let world = World::installed();
    let daemon = world.daemon();
    let pid = daemon.0.id();
    report("idle daemon, just started", format!("{}, {} MB", idle_cost(pid), megabytes(pid)));

    let started = Instant::now();
    let agent = |agent: usize| {
        let is_right = |&number: &usize| {
            let is_harmful = number % 100 == 99;
            let mut event = if is_harmful { world.shell("rm -rf ~/Documents") } else { ordinary_call(&world, number) };
            event["session_id"] = format!("agent-{agent}").into();
            Times::default().hook(&world, &event) != is_harmful
        };
        (0..1000).filter(is_right).count()
    };
    let right: usize = thread::scope(|scope| {
        let agents: Vec<_> = (0..20).map(|number| scope.spawn(move || agent(number))).collect();
        agents.into_iter().map(|agent| agent.join().unwrap()).sum()
    });
    let sessions = world.json(&["sessions"]);
    let recorded: u64 = sessions.as_array().unwrap().iter().filter_map(|session| session["event_count"].as_u64()).sum();
    report(
        "20 agents, 20,000 calls",
        format!("{right} right, {recorded} recorded, {} MB, {:.0?}", megabytes(pid), started.elapsed()),
    );
    thread::sleep(Duration::from_secs(85));
    report("idle daemon, once it has rested", format!("{}, {} MB", idle_cost(pid), megabytes(pid)));
}

pub fn scale() {
    let world = World::installed();
    let daemon = world.daemon();
    let line = "const session = await store.find(request.cookies.id); // the agent's own note\n";
    for (what, event) in [
        (
            "commands",
            &(|count| world.shell(&"grep -n login src/auth.js | head -3; ".repeat(count))) as &dyn Fn(usize) -> _,
        ),
        ("× 100 lines written", &|count| {
            world.call("Write", json!({ "file_path": "big.js", "content": line.repeat(100 * count) }))
        }),
        ("× 100 lines of output", &|count| world.result(&world.shell("cat big.js"), &line.repeat(100 * count))),
    ] {
        let medians = [1, 10, 100].map(|count| {
            let mut times = Times::default();
            (0..20).for_each(|_| assert!(times.hook(&world, &event(count))));
            format!("{:.1}", times.at(50))
        });
        report(&format!("1, 10 and 100 {what}"), medians.join(", ") + " ms");
    }
    let mut sizes = Vec::new();
    for number in 1..=100_000 {
        let command = format!("curl -so /tmp/page{number} https://host{number}.example.com/");
        assert!(Times::default().hook(&world, &world.shell(&command)));
        sizes.extend([1000, 10_000, 100_000].contains(&number).then(|| megabytes(daemon.0.id()).to_string()));
    }
    report("one session at 1,000, 10,000, 100,000 calls", sizes.join(", ") + " MB");
}

pub fn replay() {
    let world = World::new();
    let output = "  12\tconst session = await store.find(request.cookies.id); // checked above\n".repeat(60);
    let (mut bytes, mut calls) = (0, 0);
    while bytes < 1 << 30 {
        let session = format!("session-{calls}");
        let mut file = BufWriter::new(File::create(world.home.join(format!("work/{session}.jsonl"))).unwrap());
        let mut write = |kind: &str, content| {
            let message = json!({ "content": content });
            let record =
                json!({ "type": kind, "sessionId": session, "cwd": world.project, "message": message }).to_string();
            bytes += record.len();
            writeln!(file, "{record}").unwrap();
        };
        for number in calls..calls + 2000 {
            let (call, id) = (ordinary_call(&world, number), format!("t{number}"));
            if number % 20 == 0 {
                write("user", json!("The login test fails. Fix it, and then commit."));
            }
            write(
                "assistant",
                json!([{ "type": "tool_use", "id": id, "name": call["tool_name"], "input": call["tool_input"] }]),
            );
            write("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]));
        }
        calls += 2000;
    }
    let started = Instant::now();
    let mut replay =
        world.command(world.binary()).args(["replay", "--json"]).arg(world.home.join("work")).spawn().unwrap();
    let mut peak = 0;
    while replay.try_wait().unwrap().is_none() {
        peak = peak.max(megabytes(replay.id()));
        thread::sleep(Duration::from_millis(250));
    }
    let took = started.elapsed();
    assert_eq!(crate::support::Said::from(replay.wait_with_output().unwrap()).ok().json()["calls"], calls);
    report(&format!("1 GB of transcripts, {calls} calls"), format!("{took:.0?}, {peak} MB"));
}
