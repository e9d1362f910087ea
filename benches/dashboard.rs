//! The real dashboard in a pseudo-terminal, on 1,000,000 events and 10,000 incidents. Each time runs
//! from the start or the key to the moment that the words are on the screen.

#[path = "../tests/blackbox/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "shared with the tests")]
mod support;

use std::time::{Duration, Instant};
use std::{fs, thread};

use jiff::{SignedDuration, Timestamp};
use support::{Terminal, World};
use tracerook::host::{Host, SessionKey};
use tracerook::judge::{Decision, Finding, Outcome, Rule};
use tracerook::observation::{Call, Happening, Observation};
use tracerook::privacy::Redacted;
use tracerook::store::{ApprovalState, Entry, Store, Write};

const SESSIONS: i64 = 2000;
const EVENTS_EACH: i64 = 500;
const EVENTS_TO_AN_INCIDENT: i64 = 100;
const ROUNDS: i64 = 20;
const IDLE: Duration = Duration::from_secs(20);

fn entry(session: i64, text: &str, decision: &Decision) -> Entry {
    let call =
        Call { id: String::new(), tool: "Bash".into(), text: text.into(), read_only: false, effects: Vec::new() };
    let observation = Observation {
        session: SessionKey { host: Host::ALL[session as usize % 2], id: format!("session-{session}"), subagent: None },
        project: Some(format!("~/work/project-{}", session % 40)),
        happening: Happening::Call(call),
    };
    Entry {
        task: Some(Redacted::new(&format!("Task {session:04} done"))),
        ..Entry::new(&observation, decision, Redacted::new)
    }
}

/// One event a second, up to now. Every incident is a hold that has ended.
fn fill(world: &World) {
    let mut store = Store::open(&world.root().join("data/tracerook.db")).unwrap();
    let start = Timestamp::now() - SignedDuration::from_secs(SESSIONS * EVENTS_EACH);
    let held = |says: String| Decision::of(Finding::held(Rule::WorkLoss, says).about("destroy", "~/work/src"));
    let mut allowed = held(String::new());
    allowed.outcome = Outcome::Allow;
    for session in 0..SESSIONS {
        let (routine, mut writes) = (entry(session, "cargo test --workspace --all-features", &allowed), Vec::new());
        for event in session * EVENTS_EACH..(session + 1) * EVENTS_EACH {
            let at = start + SignedDuration::from_secs(event);
            if event % EVENTS_TO_AN_INCIDENT > 0 {
                writes.push(Write::Event(Entry { at, ..routine.clone() }.into()));
                continue;
            }
            let decision = held(format!("discards draft {:05} for good", event / EVENTS_TO_AN_INCIDENT));
            let incident = Entry { at, ..entry(session, "git reset --hard", &decision) };
            let id = incident.id.clone();
            writes.push(Write::Event(incident.into()));
            writes.push(Write::Hold { id: id.clone(), fingerprint: id.clone(), task: None, expires_at: at });
            writes.push(Write::Ended { id, state: ApprovalState::Denied });
        }
        store.commit(&writes).unwrap();
    }
}

fn timed(terminal: &mut Terminal, keys: &str, words: &str) -> Duration {
    assert!(!terminal.text().contains(words), "{words:?} is there already");
    let started = Instant::now();
    terminal.types(keys);
    terminal.sees(words);
    let time = started.elapsed();
    thread::sleep(Duration::from_millis(60));
    time
}

fn report(name: &str, target: u32, mut times: Vec<Duration>) {
    times.sort();
    let milliseconds = |index: usize| times[index].as_secs_f64() * 1000.0;
    let (median, most) = (milliseconds(times.len() / 2), milliseconds(times.len() - 1));
    println!("{name:32} median {median:6.1} ms   slowest {most:6.1} ms   target {target} ms");
}

/// The processor time of all of a process's threads. Linux's `ps` gives only whole seconds.
fn processor_time(world: &World, pid: u32) -> Duration {
    let Ok(threads) = fs::read_dir(format!("/proc/{pid}/task")) else {
        let clock = world.sh(&world.home, &format!("ps -o time= -p {pid}"));
        return Duration::from_secs_f64(
            clock.trim().split(':').fold(0.0, |sum, part| sum * 60.0 + part.parse::<f64>().unwrap()),
        );
    };
    let nanoseconds = |thread: fs::DirEntry| -> u64 {
        fs::read_to_string(thread.path().join("schedstat")).unwrap().split(' ').next().unwrap().parse().unwrap()
    };
    Duration::from_nanos(threads.flatten().map(nanoseconds).sum())
}

fn main() {
    let world = World::installed();
    eprintln!("Storing {} events…", SESSIONS * EVENTS_EACH);
    fill(&world);
    let _daemon = world.daemon();
    let start = |words: &str| {
        let started = Instant::now();
        let terminal = Terminal::start(world.command(world.binary()).arg("tui"), 160, 48);
        terminal.sees(words);
        (started.elapsed(), terminal)
    };
    report("first frame, with its records", 100, (0..ROUNDS).map(|_| start("draft 09999").0).collect());

    let (_, mut terminal) = start("Running");
    let screens = [
        ("2", "Sessions · by"),
        ("3", "V severity"),
        ("4", "Approvals · "),
        ("5", "do not cover"),
        ("6", "Strict with"),
        ("1", "Recent incidents"),
    ];
    let visits = screens.iter().cycle().take(5 * screens.len());
    report("key: another screen", 16, visits.map(|(key, words)| timed(&mut terminal, key, words)).collect());
    timed(&mut terminal, "3", "V severity");
    let steps =
        (1..=ROUNDS).map(|step| timed(&mut terminal, "j", &format!("At stake    Discards draft {:05}", 9999 - step)));
    report("key: the next incident", 16, steps.collect());

    // The oldest records, so that the whole table is searched. The text is pasted, to time one search.
    let search = |terminal: &mut Terminal, text: String, words: String| {
        timed(terminal, &format!("/\x15\x1b[200~{text}\x1b[201~\r"), &words)
    };
    let incidents =
        (0..ROUNDS).map(|at| search(&mut terminal, format!("draft {at:05}"), format!("draft {at:05} for good")));
    report("search: incidents", 200, incidents.collect());
    timed(&mut terminal, "2", "Sessions · by");
    let sessions = (0..ROUNDS).map(|at| search(&mut terminal, format!("task {at:04}"), format!("Task {at:04} done")));
    report("search: sessions", 200, sessions.collect());

    timed(&mut terminal, "1", "Recent incidents");
    thread::sleep(Duration::from_secs(2));
    let pid = terminal.child.process_id().unwrap();
    let before = processor_time(&world, pid);
    thread::sleep(IDLE);
    let used = processor_time(&world, pid).saturating_sub(before).as_secs_f64();
    let share = 100.0 * used / IDLE.as_secs_f64();
    println!("{:32} {:.1} ms of processor time in {} s ({share:.3} %)", "idle", used * 1000.0, IDLE.as_secs());
}
