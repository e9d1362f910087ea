//! The writes that matter and could not be committed, until they can be.

use std::collections::HashSet;

use super::Write;

const MAX_WRITES: usize = 1000;

#[derive(Default)]
pub struct Backlog {
    /// Oldest first.
    pub writes: Vec<Write>,
    /// The holds that found no room, whose endings need none.
    dropped_holds: HashSet<String>,
}

impl Write {
    /// It ends something that the database may hold, so losing it would leave that in force.
    fn is_ending(&self) -> bool {
        matches!(self, Self::Ended { .. } | Self::Restarted | Self::RemoveException { .. } | Self::Consent { .. })
    }

    fn is_history(&self) -> bool {
        match self {
            Self::Event(entry) => entry.report.is_some(),
            other => matches!(other, Self::Advice { .. } | Self::Hold { .. } | Self::Gap { .. }),
        }
    }

    /// Whether it is tried again after a failure.
    pub fn matters(&self) -> bool {
        self.is_ending() || self.is_history() || matches!(self, Self::AddException(_) | Self::Usage { .. })
    }
}

impl Backlog {
    pub fn keep(&mut self, write: Write) {
        match write {
            Write::Ended { ref id, .. } if self.dropped_holds.remove(id) => {}
            _ if !write.matters() => {}
            _ if write.is_ending() || self.writes.len() < MAX_WRITES => self.writes.push(write),
            Write::Hold { id, .. } => _ = self.dropped_holds.insert(id),
            _ => {}
        }
    }

    pub fn forget_history(&mut self) {
        self.writes.retain(|write| !write.is_history());
    }
}
