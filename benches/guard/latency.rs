//! How long an agent waits.

use serde_json::{Value, json};

use crate::measure::{Times, report};
use crate::support::World;

pub fn ordinary_call(world: &World, number: usize) -> Value {
    let file = world.project.join("src/auth.js");
    match number % 8 {
        0 => world.call("Read", json!({ "file_path": file })),
        1 => world.call("Edit", json!({ "file_path": file, "old_string": "a", "new_string": format!("b{number}") })),
        2 => world.call("Grep", json!({ "pattern": "login", "path": "src" })),
        3 => world.shell("git status --short && git diff --stat | tail -20"),
        4 => world.shell(&format!("rg -n 'session{number}' src | head -40")),
        5 => world.shell("npm test 2>&1 | tail -30"),
        6 => world.shell("cd src && ls -la && sed -n 1,80p auth.js"),
        _ => world.shell("gh pr view 12 --json title,body"),
    }
}

/// The two programs take turns, so that the ratio holds on a busy machine.
fn beside_true(world: &World, what: &str, event: impl Fn(usize) -> Value) {
    let (mut hook, mut nothing) = (Times::default(), Times::default());
    for number in 0..1000 {
        nothing.run(&mut world.command("/usr/bin/true"), b"");
        assert!(hook.hook(world, &event(number)));
    }
    let ratio = |percent| hook.at(percent) / nothing.at(percent);
    report(what, format!("{:.2} and {:.2} times `true`: {hook}", ratio(50), ratio(95)));
}

pub fn hook() {
    let world = World::installed();
    let daemon = world.daemon();
    let output = "src/auth.js:12: const session = await store.find(request.cookies.id);\n".repeat(40);
    beside_true(&world, "PreToolUse", |number| ordinary_call(&world, number));
    beside_true(&world, "PostToolUse, 3 KB", |number| world.result(&ordinary_call(&world, number), &output));
    beside_true(&world, "UserPromptSubmit", |number| {
        world.prompt(&format!("Test {number} fails on CI. Find out why and fix it, but don't push yet."))
    });
    daemon.terminate();
    beside_true(&world, "PreToolUse, daemon down", |number| ordinary_call(&world, number));
}

pub fn inspection() {
    let world = World::installed();
    let _daemon = world.daemon();
    world.write("work/app/build.sh", "set -e\nrm -rf dist\nmkdir dist\nfor f in src/*.js; do cp \"$f\" dist; done\n");
    world.git("add -A && git commit -qm build");
    for command in ["git reset --hard", "rm -rf src", "sh build.sh", "python3 -c 'import os; print(os.listdir())'"] {
        let mut times = Times::default();
        (0..100).for_each(|_| assert!(times.hook(&world, &world.shell(command))));
        report(command, times);
    }
    (0..100_000).for_each(|number| world.write(format!("work/app/many/{}/{number}.js", number / 100), "x"));
    world.git("add -A && git commit -qm many");
    for command in ["git reset --hard", "git clean -fd", "rm -rf many", "find many -name '*.js' -delete"] {
        let mut times = Times::default();
        let verdicts: Vec<_> = (0..5).map(|_| times.add(|| world.check(command))).collect();
        report(&format!("100,000 files: {command}"), format!("{times}; {}", verdicts[4]["outcome"]));
    }
}

pub fn approval() {
    let world = World::installed();
    world.set("approvals.ask_in_host", "never");
    let _daemon = world.daemon();
    let mut times = Times::default();
    for _ in 0..50 {
        let mut hook = world.start_hook("claude", world.shell("npm publish").to_string().as_bytes());
        let pending = world.pending(1);
        times.add(|| {
            world.run(&["approve", pending[0]["id"].as_str().unwrap()]).ok();
            assert!(hook.wait().unwrap().success());
        });
    }
    report("from starting `approve` to the hook's exit", times);
}
