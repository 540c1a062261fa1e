//! Recent history, kept current by job events. Features read it; it is bounded and forgets the oldest.

mod fields;
mod recall;
mod scope;
pub mod table;
mod track;

use serde::{Deserialize, Serialize};

use crate::event::{EventKind, JobEvent, JobPart, Outcome};
use crate::request::JobRequest;
use crate::units::{Seconds, Timestamp};
pub use fields::Fields;
pub use recall::Recall;
pub use scope::Scope;
use scope::{Keys, combine};
use table::{Key, Table};
pub(crate) use track::{Moment, RUNTIMES, Run, Track};

/// How long an event may take to reach the memory. Training and evaluation hold events back as long.
pub const DELAY: Seconds = Seconds(30);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Memory {
    fields: Fields,
    tracks: Tracks,
    unfinished: Table<Unfinished, 1024>,
    as_of: Timestamp,
}

/// Three tables, so that a flood of new names pushes out neither users nor their habits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tracks {
    users: Table<Track, 384>,
    habits: Table<Track, 3072>,
    names: Table<Track, 1536>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Unfinished {
    /// Kept because a request can change while the job waits.
    keys: Keys,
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
        Recall::new(request, moment(now), Scope::ALL.map(|scope| self.tracks.get(&keys, scope)))
    }

    /// Takes in an event. The `safe_limit` given with a submission is handed back with that job's end.
    pub fn observe(&mut self, event: &JobEvent, safe_limit: Option<Seconds>) -> Option<Seconds> {
        self.as_of = self.as_of.max(event.at);
        let (run, now) = (run_key(event), moment(event.at));
        let request = self.fields.keep(&event.request);
        match event.kind {
            EventKind::Submitted if self.unfinished.get(run).is_none() => {
                let keys = Keys::of(&request);
                self.tracks.touch(&keys, event.at, |track| track.enqueue(now));
                self.follow(run, event.at, Unfinished { keys, started: None, safe_limit });
            }
            EventKind::Submitted => {}
            EventKind::Started => match self.unfinished.get_mut(run) {
                Some(Unfinished { started: Some(_), .. }) => {}
                Some(job) => {
                    job.started = Some(now);
                    self.tracks.touch(&job.keys, event.at, |track| {
                        track.leave(None);
                        track.start(now);
                    });
                }
                None => {
                    let keys = Keys::of(&request);
                    self.tracks.touch(&keys, event.at, |track| track.start(now));
                    self.follow(run, event.at, Unfinished { keys, started: Some(now), safe_limit: None });
                }
            },
            EventKind::Ended { outcome, runtime } => {
                let job = self.unfinished.remove(run);
                let keys = job.as_ref().map_or_else(|| Keys::of(&request), |job| job.keys);
                let telling = runtime.filter(|_| outcome != Outcome::Interrupted);
                self.tracks.touch(&keys, event.at, |track| {
                    if let Some(job) = &job {
                        track.leave(job.started);
                    }
                    if let Some(runtime) = telling {
                        track.record(Run { job: event.job, ended: now, runtime, outcome }, request.time_limit);
                    }
                });
                return job?.safe_limit;
            }
        }
        None
    }

    fn follow(&mut self, run: Key, at: Timestamp, job: Unfinished) {
        if let (_, Some(forgotten)) = self.unfinished.touch(run, at, || job) {
            self.tracks.touch(&forgotten.keys, at, |track| track.leave(forgotten.started));
        }
    }
}

impl Tracks {
    fn get(&self, keys: &Keys, scope: Scope) -> Option<&Track> {
        match scope {
            Scope::User => self.users.get(keys.get(scope)),
            Scope::Exact | Scope::Script | Scope::Folder => self.names.get(keys.get(scope)),
            _ => self.habits.get(keys.get(scope)),
        }
    }

    fn touch(&mut self, keys: &Keys, at: Timestamp, change: impl Fn(&mut Track)) {
        for scope in Scope::ALL {
            let (track, _) = match scope {
                Scope::User => self.users.touch(keys.get(scope), at, Track::default),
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
