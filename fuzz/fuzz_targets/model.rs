//! Any model file is refused, or predicts and observes without a panic.

#![no_main]

use std::sync::LazyLock;

use spredict::{EventKind, Model, Seconds};
use spredict_history::{History, synthetic};
use xxhash_rust::xxh3::xxh3_64;

/// The magic and the format version. The body's length and checksum follow.
const PREFIX_BYTES: usize = 12;
const HEADER_BYTES: usize = PREFIX_BYTES + 16;

/// The users and names that the seed model remembers.
static HISTORY: LazyLock<History> = LazyLock::new(|| synthetic(300, 1));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Without a fresh seal nearly every input would stop at the checksum.
    let Some((header, body)) = input.split_at_checked(HEADER_BYTES) else { return drop(Model::read(input)) };
    let seal = [body.len() as u64, xxh3_64(body)].map(u64::to_le_bytes);
    let file = [&header[..PREFIX_BYTES], seal.as_flattened(), body].concat();
    let Ok(mut model) = Model::read(&file[..]) else { return };
    for job in HISTORY.jobs().iter().step_by(15) {
        let (request, now) = (HISTORY.request(job), model.as_of().plus(Seconds(60)));
        model.predict(&request, now);
        model.past_jobs(&request);
        let ended = job.end.map(|end| EventKind::Ended { outcome: end.outcome, runtime: Some(end.runtime) });
        for kind in [EventKind::Submitted, EventKind::Started].into_iter().chain(ended) {
            model.observe(&HISTORY.event(job, now, kind));
        }
    }
});
