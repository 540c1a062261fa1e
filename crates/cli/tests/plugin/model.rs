//! One small model for all tests, trained on a synthetic site where every job keeps its habits.
//!
//! | User | Name | Limit in minutes | What happens |
//! |---|---|---|---|
//! | alice | `steady_N` | 60, 240, 720 | completes in 20 s |
//! | alice | `long_N` | 60 | completes in 50 minutes |
//! | bob | `steady_N` | 60 | completes in 40 minutes |
//! | both | `crash_N` | 60 | fails in 5 s |
//! | both | `overrun_N` | 60 | is killed at its limit |

use std::path::Path;
use std::sync::LazyLock;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spredict::{JobId, Minutes, Model, Outcome, Seconds, Timestamp};
use spredict_history::{End, History, Job, Texts};
use spredict_train::Options;

/// Fixed and long past, so that the model is always the same and its answers do not move from second to second.
const END: Timestamp = Timestamp(1_735_689_600);
const ROUNDS: u32 = 150;
/// Jobs come at random over this span, so that their timing says nothing about their habit.
const SPAN: Seconds = Seconds(300 * 86_400);

const HABITS: [(&str, &str, u32, u32, Outcome); 9] = [
    ("alice", "steady", 60, 20, Outcome::Completed),
    ("alice", "steady", 240, 20, Outcome::Completed),
    ("alice", "steady", 720, 20, Outcome::Completed),
    ("alice", "long", 60, 3000, Outcome::Completed),
    ("alice", "crash", 60, 5, Outcome::Failed),
    ("alice", "overrun", 60, 3600, Outcome::Timeout),
    ("bob", "steady", 60, 2400, Outcome::Completed),
    ("bob", "crash", 60, 5, Outcome::Failed),
    ("bob", "overrun", 60, 3600, Outcome::Timeout),
];

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let (mut texts, mut jobs) = (Texts::default(), Vec::new());
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for round in 0..ROUNDS {
        for (user, name, limit, runtime, outcome) in HABITS {
            let submitted = END.minus(Seconds(random.random_range(86_400..SPAN.0)));
            let runtime = Seconds(runtime + round % 3);
            jobs.push(Job {
                id: JobId::whole(jobs.len() as u32 + 1001),
                submitted,
                started: Some(submitted),
                end: Some(End { at: submitted.plus(runtime), outcome, runtime }),
                user: texts.intern(user.as_bytes()),
                name: texts.intern(format!("{name}_{round}").as_bytes()),
                time_limit: Some(Minutes(limit)),
                cpus: 1,
                nodes: 1,
                ..Job::default()
            });
        }
    }
    spredict_train::fit(&History::new(jobs, texts), END, &Options::default(), &|_| {}).expect("the history suffices")
});

pub fn save(path: &Path, slurm_uid: Option<u32>) {
    MODEL.save(path, slurm_uid).expect("the folder is writable");
}
