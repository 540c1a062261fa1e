//! The row from which failure and timeout are predicted.

use super::Sink;
use super::context::*;
use crate::memory::Recall;
use crate::memory::Scope::{self, *};

pub fn describe_outcome(recall: &Recall, sink: &mut impl Sink) {
    describe_request(recall, sink);
    for scope in Scope::ALL {
        let track = &recall[scope];
        let decided = track.failures as f32 + track.completed as f32;
        sink.value("jobs ended", scope, track.ended as f32);
        sink.value("failures just now", scope, recent_share(track.failed_bits, track.ended));
        sink.value("failures ever", scope, (track.failures as f32 + 0.2) / (decided + 1.0));
        sink.value("timeouts lately", scope, share(track.timeout_bits, track.ended, 8));
        sink.value("time since the last end", scope, recall.age(track.latest().first().map_or(0, |run| run.ended)));
    }
    for scope in [Exact, Kind, Cluster, User] {
        let track = &recall[scope];
        let last = track.latest().first().map_or(f32::NAN, |run| run.runtime.0 as f32);
        describe_activity(recall, scope, sink);
        sink.value("failures in 10", scope, share(track.failed_bits, track.ended, 10));
        sink.value("failures in 32", scope, share(track.failed_bits, track.ended, 32));
        sink.value("timeouts just now", scope, recent_share(track.timeout_bits, track.ended));
        sink.value("cancellations just now", scope, recent_share(track.cancelled_bits, track.ended));
        sink.value("last elapsed time", scope, last);
        sink.value("last elapsed time over the limit", scope, last / limit(recall));
        sink.value("last runtime over the limit", scope, last_runtime(track) / limit(recall));
        sink.value("time to the last failure", scope, known(track.last_failure));
        sink.value("time since the last completion", scope, recall.age(track.last_completed));
        sink.value(
            "oldest running over time to failure",
            scope,
            oldest_running(recall, scope) / known(track.last_failure),
        );
    }
    sink.value("out of memory just now", Kind, recent_share(recall[Kind].out_of_memory_bits, recall[Kind].ended));
}
