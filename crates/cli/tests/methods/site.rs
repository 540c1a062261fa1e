//! A synthetic site on which a job's name decides how it ends, or nothing does.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use spredict::{JobId, Outcome, Seconds, Timestamp};
use spredict_history::{End, History, Job, Texts, write_sacct};
use tempfile::NamedTempFile;

const KINDS: [(&str, u32, Outcome); 4] = [
    ("check", 30, Outcome::Completed),
    ("relax", 600, Outcome::Completed),
    ("anneal", 12_000, Outcome::Completed),
    ("broken", 5, Outcome::Failed),
];

/// A number below `bound` that looks random, and is the same for the same seed.
pub fn draw(seed: impl std::hash::Hash, bound: usize) -> usize {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(seed) as usize % bound
}

/// The first `telling` jobs end as their names say. The others end as some name says.
pub fn site(jobs: u32, telling: u32) -> History {
    let mut texts = Texts::default();
    let job = |number: u32| {
        let named = draw((number, "name"), KINDS.len());
        let (_, runtime, outcome) = KINDS[if number < telling { named } else { draw((number, "end"), KINDS.len()) }];
        let (submitted, runtime) = (Timestamp(1_700_000_000 + i64::from(number) * 1000), Seconds(runtime));
        Job {
            id: JobId::whole(number + 1),
            submitted,
            started: Some(submitted),
            end: Some(End { at: submitted.plus(runtime), outcome, runtime }),
            user: texts.intern(["alice", "bob"][draw((number, "user"), 2)].as_bytes()),
            name: texts.intern(format!("{}_{}", KINDS[named].0, number % 50).as_bytes()),
            cpus: 1,
            nodes: 1,
            ..Job::default()
        }
    };
    History::new((0..jobs).map(job).collect(), texts)
}

pub fn file_of(history: &History) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    write_sacct(history, file.as_file()).unwrap();
    file
}

pub fn file_with(text: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}
