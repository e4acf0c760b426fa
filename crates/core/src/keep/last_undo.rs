//! Undo as a key does it: each press goes one change further back.

use super::Skillkeep;
use crate::changes::history;
use crate::changes::report::{Options, Outcome};
use crate::error::{ErrorCode, Result};
use crate::words::listed;

/// Each try reads the library, and what lies further back is better chosen from the history.
const MOST_PASSED_OVER: usize = 20;

/// # Undoing without an id
impl Skillkeep {
    /// Takes back the user's latest operation that can be undone, and notes the later ones that cannot.
    pub fn undo_latest_possible(&self, options: Options) -> Result<Outcome> {
        self.workspace.require_recovered()?;
        let mut passed_over = Vec::new();
        // Nobody knows what an unreadable record did, so the search ends at one.
        let readable =
            history::operations(&self.workspace.host, &self.workspace.layout)?.map_while(Result::ok);
        let standing = readable
            .map(|(operation, _)| operation)
            .filter(|it| it.undone_by.is_none() && it.undoes.is_none() && !it.automatic);
        for operation in standing.take(MOST_PASSED_OVER + 1) {
            match self.undo(Some(&operation.id), options) {
                Err(refusal) if refusal.code == ErrorCode::State => {
                    passed_over.push(format!("\"{}\"", operation.summary));
                }
                Ok(Outcome::Done(mut report)) if !passed_over.is_empty() => {
                    let note = format!("passed over {}, which cannot be undone", listed(&passed_over));
                    report.notes.insert(0, note);
                    return Ok(Outcome::Done(report));
                }
                outcome => return outcome,
            }
        }
        // It fails, and says why.
        self.undo(None, options)
    }
}
