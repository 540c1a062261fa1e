//! The three kinds of job that tests and the demo rely on.

use rand::Rng;
use spredict::{JobId, Mebibytes, Minutes, Outcome, Seconds};

use super::Draft;
use crate::history::{End, Job};

/// The machine keeps a CPU for each, so they never wait.
pub(super) const RESERVED_CPUS: u32 = 3;

const LIMIT: Minutes = Minutes(60);

/// Adds up to `each` jobs of each kind, evenly spaced, and already started and ended.
pub(super) fn add(draft: &mut Draft, user: &[u8], each: usize) {
    let each = each.min(draft.span.0 as usize / 7200) as u32;
    let template = Job {
        user: draft.texts.intern(user),
        account: draft.texts.intern(b"lab"),
        partition: draft.texts.intern(b"main"),
        qos: draft.texts.intern(b"normal"),
        work_dir: draft.texts.intern(&[b"/home/", user].concat()),
        time_limit: Some(LIMIT),
        cpus: 1,
        nodes: 1,
        memory: Some(Mebibytes(64_000)),
        ..Job::default()
    };
    for round in 1..=each {
        let last_moment = draft.since.plus(draft.span).minus(Seconds(draft.span.0 / each * (each - round)));
        let crash = if round % 50 == 7 { Outcome::Completed } else { Outcome::Failed };
        let kinds = [
            ("steady", Outcome::Completed, 38..=42),
            ("crash", crash, 2..=10),
            ("overrun", Outcome::Timeout, LIMIT.seconds().0..=LIMIT.seconds().0 + 29),
        ];
        for (kind, outcome, runtimes) in kinds {
            let runtime = Seconds(draft.rng.random_range(runtimes));
            let at = last_moment.minus(Seconds(draft.rng.random_range(120..600)));
            let submitted = at.minus(runtime);
            let job = Job {
                id: JobId::whole(draft.provisional_number()),
                name: draft.texts.intern(format!("{kind}_{round}").as_bytes()),
                submitted,
                started: Some(submitted),
                end: Some(End { at, outcome, runtime }),
                ..template
            };
            draft.jobs.push(job);
        }
    }
}
