//! How a session's calls were decided, and how many were seen to run.

use anyhow::{Context, Result};

use super::Reader;

#[derive(Debug, Clone, Copy, Default)]
pub struct Decisions {
    pub allowed: u32,
    pub warned: u32,
    pub held: u32,
    pub denied: u32,
    pub seen_to_run: u32,
}

impl Reader {
    pub fn decisions(&self, session_id: &str) -> Result<Decisions> {
        let sql = "SELECT count(*) FILTER (WHERE outcome = 'allow'), count(*) FILTER (WHERE outcome = 'warn_allow'),
                          count(*) FILTER (WHERE outcome = 'request_approval'), count(*) FILTER (WHERE outcome = 'deny'),
                          count(*) FILTER (WHERE execution = 'host_executed_observed')
                   FROM events WHERE session_id = ? AND kind = 'call'";
        let (allowed, warned, held, denied, seen_to_run) =
            self.0.query_row(sql, [session_id], |row| row.try_into()).context("cannot read the database")?;
        Ok(Decisions { allowed, warned, held, denied, seen_to_run })
    }
}
