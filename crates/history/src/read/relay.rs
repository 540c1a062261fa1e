//! Parses blocks on all cores and stores them in order.
//!
//! Each thread reads a block, parses it, and waits for the thread with the block before to hand it the store. So text
//! stays in one core's cache, and a thread that fails ends the others by never handing on.

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use super::batch::Batch;
use super::collect::Intake;
use super::error::Problem;

/// Reading and storing take turns, so more threads would only wait.
const MOST_THREADS: usize = 12;

/// `next_block` refills a block, or says that there are no more. A `short` input is not worth a thread.
pub(super) fn parse_all<B: Default>(
    intake: &mut Intake<'_>,
    short: bool,
    next_block: impl FnMut(&mut B) -> Result<bool, Problem> + Send,
    parse: impl Fn(&B, &mut Batch) -> Result<(), Problem> + Sync,
) -> Result<(), Problem> {
    let (start, first_turn) = mpsc::channel();
    start.send(intake).expect("the receiver is alive");
    let source = Mutex::new((next_block, first_turn));
    let run = || {
        let (mut block, mut batch) = (B::default(), Batch::default());
        loop {
            let (hand_on, next_turn) = mpsc::channel();
            let (filled, turn) = {
                let (next_block, last_turn) = &mut *source.lock().unwrap_or_else(PoisonError::into_inner);
                (next_block(&mut block), std::mem::replace(last_turn, next_turn))
            };
            let parsed = if let Ok(true) = filled { parse(&block, &mut batch).and(filled) } else { filled };
            let Ok(intake) = turn.recv() else { return Ok(()) };
            if !parsed? {
                return Ok(());
            }
            intake.store(&mut batch)?;
            hand_on.send(intake).expect("the next turn's receiver waits for it");
        }
    };
    let threads = if short { 1 } else { rayon::current_num_threads().min(MOST_THREADS) };
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(run)).collect();
        let own = run();
        others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(own, Result::and)
    })
}
