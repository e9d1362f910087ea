//! Timing a process, and reading its size.

use std::fmt::{self, Display};
use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

use crate::support::World;

/// Milliseconds.
#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    pub fn add<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let result = work();
        self.0.push(started.elapsed().as_secs_f64() * 1000.0);
        result
    }

    /// Times a process from spawn to exit, with its input ready. Says whether it exited with 0.
    pub fn run(&mut self, command: &mut Command, input: &[u8]) -> bool {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input).and_then(|()| file.rewind()).unwrap();
        command.stdin(file).stdout(Stdio::null()).stderr(Stdio::null());
        self.add(|| command.status().unwrap().success())
    }

    pub fn hook(&mut self, world: &World, event: &Value) -> bool {
        self.run(world.command(world.binary()).args(["hook", "--adapter", "claude"]), event.to_string().as_bytes())
    }

    pub fn at(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted[(sorted.len() - 1) * percent / 100]
    }
}

impl Display for Times {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.1} ms at the median, {:.1} ms at p95", self.at(50), self.at(95))
    }
}

pub fn report(what: &str, figure: impl Display) {
    println!("  {what:<46} {figure}");
}

/// One of the columns that `ps` knows.
pub fn column(name: &str, pid: u32) -> String {
    let output = Command::new("ps").args(["-o", &format!("{name}="), "-p", &pid.to_string()]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().into()
}

/// The resident size, the program's own pages included.
pub fn megabytes(pid: u32) -> u32 {
    column("rss", pid).parse::<u32>().unwrap_or(0) / 1024
}
