//! Features that several forests share.

use xxhash_rust::xxh3::xxh3_64;

use super::Sink;
use crate::math::likeness;
use crate::memory::{Recall, Scope, Track};

pub const DAY: u32 = 86_400;

/// Rules are surer than they should be, so a prior takes only this much of their log odds.
const PRIOR_STRENGTH: f32 = 0.7;

pub fn describe_request(recall: &Recall, sink: &mut impl Sink) {
    let request = &recall.request;
    let label = |text: &[u8]| (xxh3_64(text) % 251) as f32;
    let memory = known(request.memory.map_or(0, |memory| memory.0.try_into().unwrap_or(u32::MAX)));
    sink.value("time limit", None, limit(recall));
    sink.value("CPUs", None, request.cpus as f32);
    sink.value("nodes", None, request.nodes as f32);
    sink.value("GPUs", None, request.gpus as f32);
    sink.value("memory per CPU", None, memory / request.cpus.max(1) as f32);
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

pub fn describe_completions(recall: &Recall, scope: Scope, sink: &mut impl Sink) {
    let track = &recall[scope];
    sink.value("jobs completed", scope, track.completed as f32);
    sink.value("time since the last completion", scope, recall.age(track.last_completed));
    sink.value("steadiness", scope, steadiness(track));
}

pub fn limit(recall: &Recall) -> f32 {
    recall.limit().map_or(f32::NAN, |limit| limit.0 as f32)
}

/// The memory keeps 0 for what never happened.
pub fn known(seconds: u32) -> f32 {
    if seconds == 0 { f32::NAN } else { seconds as f32 }
}

/// The runtime of the completed job `back` places before the last.
pub fn past_runtime(track: &Track, back: usize) -> f32 {
    track.runtimes().get(back).map_or(f32::NAN, |&runtime| runtime as f32)
}

pub fn oldest_running(recall: &Recall, scope: Scope) -> f32 {
    recall[scope].oldest_start().map_or(f32::NAN, |start| recall.age(start).max(1.0))
}

/// Another user's runtime, rounded to three binary digits so that no answer repeats it.
pub fn blurred(seconds: f32) -> f32 {
    const DROPPED: u32 = f32::MANTISSA_DIGITS - 3;
    f32::from_bits((seconds.to_bits() + (1 << (DROPPED - 1))) >> DROPPED << DROPPED)
}

/// How well each completed run foretold the next.
pub fn steadiness(track: &Track) -> f32 {
    let pairs = track.runtimes().windows(2).take(8);
    let count = pairs.len() as f32;
    pairs.map(|pair| likeness(pair[0] as f32, pair[1] as f32)).sum::<f32>() / count
}

/// The share of set bits among the newest `ended`, each counting half as much as the one after it.
pub fn recent_share(bits: u32, ended: u32) -> f32 {
    bits.reverse_bits() as f32 / u32::MAX.unbounded_shl(32 - ended.min(32)) as f32
}

/// The share of set bits among the newest `window`, drawn towards `prior` as by `weight` further jobs.
pub fn share(bits: u32, ended: u32, window: u32, prior: f32, weight: f32) -> f32 {
    ((bits << (32 - window)).count_ones() as f32 + prior * weight) / (ended.min(window) as f32 + weight)
}

/// How often jobs like this one hit their limit lately. Each scope is drawn towards the wider ones.
pub fn timeout_rate(recall: &Recall) -> f32 {
    let scopes = [Scope::Site, Scope::User, Scope::Cluster, Scope::Limit, Scope::Kind].map(|scope| &recall[scope]);
    scopes.into_iter().fold(0.05, |wider, track| share(track.timeout_bits, track.ended, 16, wider, 3.0))
}

pub fn prior_log_odds(chance: f32) -> f32 {
    let chance = chance.clamp(1e-4, 0.9999);
    PRIOR_STRENGTH * (chance / (1.0 - chance)).ln()
}
