//! What the memory holds about one request, and the plain facts that follow from it.

use std::ops::Index;

use super::scope::Keys;
use super::{Diary, Moment, Scope, Sketch, Track};
use crate::event::Outcome;
use crate::prediction::{Basis, PastJob, Reason};
use crate::request::JobRequest;
use crate::units::{Seconds, Timestamp};

/// The scopes whose jobs a user would call similar, nearest first.
const SIMILAR: [Scope; 4] = [Scope::Exact, Scope::Kind, Scope::Limit, Scope::Cluster];

/// How many ended jobs a reason counts at most.
const REASON_JOBS: u32 = 10;

const REPEATED_TIMEOUTS: usize = 3;

pub struct Recall<'a> {
    pub(crate) request: JobRequest<'a>,
    pub(crate) now: Moment,
    pub(crate) sketch: Sketch,
    pub(crate) diary: &'a Diary,
    user: u16,
    tracks: [&'a Track; Scope::COUNT],
}

impl Index<Scope> for Recall<'_> {
    type Output = Track;

    fn index(&self, scope: Scope) -> &Track {
        self.tracks[scope as usize]
    }
}

impl<'a> Recall<'a> {
    pub(super) fn new(
        request: JobRequest<'a>,
        keys: &Keys,
        now: Moment,
        tracks: [Option<&'a Track>; Scope::COUNT],
        diary: Option<&'a Diary>,
    ) -> Self {
        static NOTHING: std::sync::LazyLock<Track> = std::sync::LazyLock::new(Track::default);
        static BLANK: std::sync::LazyLock<Diary> = std::sync::LazyLock::new(Diary::default);
        let diary = diary.unwrap_or(&BLANK);
        Self {
            request,
            now,
            sketch: diary.sketch(&request, keys.asked(), now),
            diary,
            user: keys.user(),
            tracks: tracks.map(|track| track.unwrap_or(&NOTHING)),
        }
    }

    /// None of a shared scope until a crowd has run jobs there, or an answer would tell how long another user's run.
    pub(crate) fn runtimes(&self, scope: Scope) -> &[u32] {
        if self[scope].may_answer(self.user) { self[scope].runtimes() } else { &[] }
    }

    pub(crate) fn limit(&self) -> Option<Seconds> {
        self.request.time_limit.map(|limit| limit.seconds())
    }

    /// The seconds since `moment`; NaN if it never was.
    pub(crate) fn age(&self, moment: Moment) -> f32 {
        if moment == 0 { f32::NAN } else { self.now.saturating_sub(moment) as f32 }
    }

    /// The nearest scope in which a job has completed.
    pub(crate) fn nearest_completed(&self) -> Option<Scope> {
        Scope::ALL[..=Scope::Site as usize].iter().copied().find(|&scope| self[scope].completed > 0)
    }

    /// The user's own nearest group with enough ended jobs to speak of.
    fn cited(&self) -> (Basis, &Track) {
        let similar = |least| SIMILAR.into_iter().find(|&scope| self[scope].ended >= least);
        match similar(3).or(similar(1)) {
            Some(scope) => (Basis::SimilarJobs, &self[scope]),
            None if self[Scope::User].ended > 0 => (Basis::AllJobsOfUser, &self[Scope::User]),
            None => (Basis::NoHistory, &self[Scope::User]),
        }
    }

    pub(crate) fn reason(&self) -> Reason {
        let (basis, track) = self.cited();
        let count = |bits: u32| (bits % (1 << REASON_JOBS)).count_ones() as u8;
        Reason {
            basis,
            ended: track.ended.min(REASON_JOBS) as u8,
            failed: count(track.failed_bits),
            out_of_memory: count(track.out_of_memory_bits),
            timed_out: count(track.timeout_bits),
        }
    }

    pub(crate) fn fails_after(&self) -> Option<Seconds> {
        Some(self.cited().1.last_failure).filter(|after| after.0 > 0)
    }

    pub(crate) fn past_jobs(&self) -> Vec<PastJob> {
        let past = |run: &super::Run| PastJob {
            job: run.job,
            ended: Timestamp(run.ended.into()),
            runtime: run.runtime,
            outcome: run.outcome,
        };
        self.cited().1.latest().iter().map(past).collect()
    }

    /// How long the job runs at least, if similar ones keep hitting their limit and it either asks for more than they
    /// got or none has ever completed.
    pub(crate) fn known_to_need(&self) -> Option<Seconds> {
        let got = self.latest_timeouts().min().filter(|_| self.latest_timeouts().count() >= REPEATED_TIMEOUTS)?;
        let limit = self.limit().unwrap_or(Seconds(u32::MAX));
        (limit > got || self[Scope::Cluster].completed == 0).then_some(got.min(limit))
    }

    /// The runs at the head of the user's nearest similar jobs that their limit killed: lower bounds on the runtime.
    pub(crate) fn latest_timeouts(&self) -> impl Iterator<Item = Seconds> {
        let track = SIMILAR.into_iter().map(|scope| &self[scope]).find(|track| track.ended > 0);
        let latest = track.into_iter().flat_map(Track::latest);
        latest.take_while(|run| run.outcome == Outcome::Timeout).map(|run| run.runtime)
    }
}
