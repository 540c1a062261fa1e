//! Features that several forests share.

use xxhash_rust::xxh3::xxh3_64;

use super::Sink;
use crate::forest::Column;
use crate::memory::{Recall, Scope, Track};
use crate::units::Seconds;

const DAY: u32 = 86_400;

pub fn describe_request(recall: &Recall, sink: &mut impl Sink) {
    let request = &recall.request;
    let label = |text: &[u8]| (xxh3_64(text) % 251) as f32;
    sink.value("time limit", None, limit(recall));
    sink.value("CPUs", None, request.cpus as f32);
    sink.value("nodes", None, request.nodes as f32);
    sink.value("GPUs", None, request.gpus as f32);
    sink.value(
        "memory per CPU",
        None,
        request.memory.map_or(f32::NAN, |all| all.0 as f32 / request.cpus.max(1) as f32),
    );
    sink.value("is an array", None, f32::from(request.array_tasks > 0));
    sink.value("partition", None, label(request.partition));
    sink.value("QOS", None, label(request.qos));
    sink.value("hour of the day", None, (recall.now % DAY / 3600) as f32);
}

pub fn describe_activity(recall: &Recall, scope: Scope, sink: &mut impl Sink) {
    let track = &recall[scope];
    sink.value("time since the last submission", scope, recall.age(track.last_submitted));
    sink.value("jobs waiting", scope, track.waiting as f32);
    sink.value("jobs running", scope, track.running as f32);
}

pub fn limit(recall: &Recall) -> f32 {
    recall.limit().map_or(f32::NAN, |limit| limit.0 as f32)
}

pub fn known(duration: Seconds) -> f32 {
    if duration.0 == 0 { f32::NAN } else { duration.0 as f32 }
}

pub fn last_runtime(track: &Track) -> f32 {
    track.runtimes().first().map_or(f32::NAN, |&runtime| runtime as f32)
}

pub fn oldest_running(recall: &Recall, scope: Scope) -> f32 {
    recall.age(recall[scope].oldest_start().unwrap_or(0)).max(1.0)
        * if recall[scope].running > 0 { 1.0 } else { f32::NAN }
}

/// Each of `times` as a multiple of `base`.
pub fn relative(times: &Column, base: f32) -> Column {
    let inverse = base.recip();
    times.map(|time| time * inverse)
}

/// The accuracy of predicting one runtime when the other is true.
pub fn likeness(a: f32, b: f32) -> f32 {
    if a < b { a / b } else { b / a }
}

/// How well each completed run foretold the next.
pub fn steadiness(track: &Track) -> f32 {
    let pairs = track.runtimes().windows(2).take(8);
    let count = pairs.len() as f32;
    pairs.map(|pair| likeness(pair[0] as f32, pair[1] as f32)).sum::<f32>() / count
}

/// The share of set bits among the newest `ended`, each counting half as much as the one after it.
pub fn recent_share(bits: u32, ended: u32) -> f32 {
    bits.reverse_bits() as f32 / (u32::MAX.checked_shl(32 - ended.min(32)).unwrap_or(0)) as f32
}

/// The share of set bits among the newest `window`, or among all `ended` if those are fewer.
pub fn share(bits: u32, ended: u32, window: u32) -> f32 {
    (bits << (32 - window)).count_ones() as f32 / ended.min(window) as f32
}
