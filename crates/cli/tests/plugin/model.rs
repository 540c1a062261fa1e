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

use spredict::{JobId, Minutes, Model, Outcome, Seconds, Timestamp};
use spredict_history::{End, History, Job, Texts};
use spredict_train::Options;

const ROUNDS: u32 = 150;
const ROUND: Seconds = Seconds(2 * 3600);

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
    let (now, mut texts, mut jobs) = (Timestamp::now(), Texts::default(), Vec::new());
    for round in 0..ROUNDS {
        for (user, name, limit, runtime, outcome) in HABITS {
            let submitted = now.minus(Seconds((ROUNDS - round) * ROUND.0));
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
    spredict_train::fit(&History::new(jobs, texts), now, &Options::default(), &|_| {}).expect("the history suffices")
});

pub fn save(path: &Path, slurm_uid: Option<u32>) {
    MODEL.save(path, slurm_uid).expect("the folder is writable");
}
