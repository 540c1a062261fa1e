//! Recent history, kept current by job events. Features read it; it is bounded and forgets the oldest.

mod diary;
mod fields;
mod recall;
mod scope;
pub mod table;
mod track;

use serde::{Deserialize, Serialize};

use crate::event::{EventKind, JobEvent, JobPart, Outcome};
use crate::request::JobRequest;
use crate::units::{Seconds, Timestamp};
pub(crate) use diary::{DIARY_JOBS, Diary, EndedJob, Sketch, UnfinishedJob};
pub use fields::Fields;
pub use recall::Recall;
pub use scope::Scope;
use scope::{Keys, combine};
use table::{Key, Table};
pub(crate) use track::{Moment, Run, Track};

/// How long an event may take to reach the memory. Training and evaluation hold events back as long.
pub const DELAY: Seconds = Seconds(30);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    fields: Fields,
    tracks: Tracks,
    diaries: Table<Diary, 208>,
    unfinished: Table<Unfinished, 768>,
    as_of: Timestamp,
}

/// Three tables, so that a flood of new names pushes out neither users nor their habits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tracks {
    users: Table<Track, 256>,
    habits: Table<Track, 2304>,
    names: Table<Track, 1024>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Unfinished {
    /// Kept because a request can change while the job waits.
    keys: Keys,
    sketch: Sketch,
    started: Option<Moment>,
    safe_limit: Option<Seconds>,
}

impl Memory {
    pub fn new(fields: Fields) -> Self {
        Self { fields, ..Self::default() }
    }

    pub fn fields(&self) -> Fields {
        self.fields
    }

    /// The time of the newest event.
    pub fn as_of(&self) -> Timestamp {
        self.as_of
    }

    pub fn recall<'a>(&'a self, request: &JobRequest<'a>, now: Timestamp) -> Recall<'a> {
        let request = self.fields.keep(request);
        let keys = Keys::of(&request);
        let tracks = Scope::ALL.map(|scope| self.tracks.get(&keys, scope));
        Recall::new(request, &keys, moment(now), tracks, self.diaries.get(keys.get(Scope::User)))
    }

    /// Takes in an event. The `safe_limit` given with a submission is handed back with that job's end.
    pub fn observe(&mut self, event: &JobEvent, safe_limit: Option<Seconds>) -> Option<Seconds> {
        self.as_of = self.as_of.max(event.at);
        let (run, now) = (run_key(event), moment(event.at));
        let request = self.fields.keep(&event.request);
        let known = self.unfinished.get(run).copied();
        let keys = known.map_or_else(|| Keys::of(&request), |job| job.keys);
        let (diary, _) = self.diaries.touch(keys.get(Scope::User), event.at, Diary::default);
        let sketch =
            known.map_or_else(|| diary.sketch(&request, keys.asked(), moment(event.submitted)), |job| job.sketch);
        let noted = UnfinishedJob { sketch, started: 0, run: run.subject as u32 };
        let leave = |track: &mut Track| known.inspect(|job| track.leave(job.started));
        match (event.kind, known) {
            (EventKind::Submitted, Some(_)) | (EventKind::Started, Some(Unfinished { started: Some(_), .. })) => {}
            (EventKind::Submitted, None) => {
                diary.submit(noted);
                self.tracks.touch(&keys, event.at, |track| track.enqueue(now));
                self.follow(run, event.at, Unfinished { keys, sketch, started: None, safe_limit });
            }
            (EventKind::Started, _) => {
                diary.follow(UnfinishedJob { started: now, ..noted });
                self.tracks.touch(&keys, event.at, |track| {
                    leave(track);
                    track.start(now);
                });
                let safe_limit = known.and_then(|job| job.safe_limit);
                self.follow(run, event.at, Unfinished { keys, sketch, started: Some(now), safe_limit });
            }
            (EventKind::Ended { outcome, runtime }, _) => {
                let telling = runtime.filter(|_| outcome != Outcome::Interrupted);
                diary.forget(noted.run);
                telling.inspect(|runtime| {
                    diary.record(EndedJob { sketch, ended: now, elapsed: runtime.0.max(1), outcome, covered: 0.0 })
                });
                self.tracks.touch(&keys, event.at, |track| {
                    leave(track);
                    if let Some(runtime) = telling {
                        track.note_user(keys.user());
                        track.record(Run { job: event.job, ended: now, runtime, outcome }, request.time_limit);
                    }
                });
                return self.unfinished.remove(run)?.safe_limit;
            }
        }
        None
    }

    fn follow(&mut self, run: Key, at: Timestamp, job: Unfinished) {
        let (place, forgotten) = self.unfinished.touch(run, at, || job);
        *place = job;
        if let Some(forgotten) = forgotten {
            self.tracks.touch(&forgotten.keys, at, |track| track.leave(forgotten.started));
        }
    }
}

impl Tracks {
    fn get(&self, keys: &Keys, scope: Scope) -> Option<&Track> {
        match scope {
            Scope::User | Scope::Everyone => self.users.get(keys.get(scope)),
            Scope::Exact | Scope::Script | Scope::Folder => self.names.get(keys.get(scope)),
            // Else a user could learn how long another's jobs run, by submitting one with the same name and limit.
            Scope::Site => self.habits.get(keys.get(scope)).filter(|track| track.may_answer(keys.user())),
            _ => self.habits.get(keys.get(scope)),
        }
    }

    fn touch(&mut self, keys: &Keys, at: Timestamp, change: impl Fn(&mut Track)) {
        for scope in Scope::ALL {
            let (track, _) = match scope {
                Scope::User | Scope::Everyone => self.users.touch(keys.get(scope), at, Track::default),
                Scope::Exact | Scope::Script | Scope::Folder => self.names.touch(keys.get(scope), at, Track::default),
                _ => self.habits.touch(keys.get(scope), at, Track::default),
            };
            change(track);
        }
    }
}

fn run_key(event: &JobEvent) -> Key {
    let part = match event.job.part {
        JobPart::Whole => 0,
        JobPart::ArrayTask(task) => 1 << 32 | u64::from(task),
        JobPart::Component(offset) => 2 << 32 | u64::from(offset),
    };
    Key { owner: 0, subject: combine(&[event.job.number.into(), part, event.submitted.0 as u64]) }
}

fn moment(time: Timestamp) -> Moment {
    time.since(Timestamp(0)).0.max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn full_tables_fit_twice_in_the_cap() {
        let Memory { tracks: Tracks { users, habits, names }, diaries, unfinished, .. } = Memory::default();
        let tracks = users.most_bytes() + habits.most_bytes() + names.most_bytes();
        let bytes = tracks + diaries.most_bytes() + unfinished.most_bytes();
        assert!(bytes < 120 << 20, "{bytes}");
    }
}
