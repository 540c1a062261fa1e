//! Predicts each job as the plugin did, and compares that with how it ended.

mod board;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};

use spredict::live::journal::{JournalError, Progress, decode, encode};
use spredict::live::{Feed, StateDir, Watched};
use spredict::{About, EventKind, JobEvent, Model, Timestamp};
use spredict_train::DELAY;

use crate::record::Run;
pub use board::LiveFigures;
use board::{Board, Promise};

const OPEN_PROMISES_KEPT: usize = 500_000;

#[derive(Default)]
pub struct Scorer {
    feed: Watched<Feed>,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    /// Events that the plugin would not have had yet, as journal frames.
    held_back: VecDeque<(Timestamp, Vec<u8>)>,
    promises: HashMap<Run, Promise>,
    /// The newest event so far, and what that was when the model was last replaced.
    newest: Timestamp,
    scored_until: Timestamp,
    board: Board,
}

impl Scorer {
    /// Reads on in the journal. `None` while there is no usable model.
    pub fn catch_up(&mut self, state: &StateDir) -> Result<Option<(LiveFigures, &About)>, JournalError> {
        if self.feed.refresh(state.model(), |path| Feed::open(path, &state.journal())).is_some() {
            self.tally.held_back.clear();
            self.tally.scored_until = self.tally.newest.min(Timestamp::now());
        }
        if let Some(Feed { model, journal }) = self.feed.get_mut()
            && journal.catch_up(|event| self.tally.take(event, model))? == Progress::Rewritten
        {
            self.feed.invalidate();
        }
        Ok(self.feed.get().map(|feed| (self.tally.board.figures(), feed.model.about())))
    }
}

impl Tally {
    fn take(&mut self, event: &JobEvent, model: &mut Model) {
        self.newest = self.newest.max(event.at);
        // After a clock step back, what is held must not wait for the clock to return.
        let is_due = |at: Timestamp| event.at.since(at).max(at.since(event.at)) >= DELAY;
        while let Some((_, frame)) = self.held_back.front().filter(|(at, _)| is_due(*at)) {
            model.observe(&decode(frame).expect("it was encoded here").0);
            self.held_back.pop_front();
        }
        self.held_back.push_back((event.at, encode(event)));
        match event.kind {
            // A late record is not predicted: by now the model knows that job's future.
            EventKind::Submitted if event.at > self.scored_until.max(model.as_of()) => self.promise(event, model),
            EventKind::Ended { outcome, runtime } => {
                if let (Some(promise), Some(runtime)) = (self.promises.remove(&Run::from(event)), runtime) {
                    self.board.score(promise, outcome, runtime);
                }
            }
            _ => {}
        }
    }

    fn promise(&mut self, event: &JobEvent, model: &Model) {
        if self.promises.len() >= OPEN_PROMISES_KEPT {
            self.promises.clear();
        }
        let prediction = model.predict(&event.request, event.at);
        let promise = Promise {
            likely: prediction.runtime.likely,
            safe_limit: prediction.runtime.limit,
            own_limit: event.request.time_limit,
            flagged: prediction.failure.flagged,
        };
        self.promises.insert(Run::from(event), promise);
    }
}
