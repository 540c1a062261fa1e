//! The rounds of the guard, the follower and the look-up of users.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::Worker;
use super::shared::{Shared, Sighting, TICK};
use crate::follow::{Followed, Follower, Source};
use crate::guard::{Guard, Stance};
use crate::score::Scorer;
use crate::status::Part;
use crate::{Error, Site};

/// After an outage, slurmctld leaves half a minute before it kills jobs that are over their limit.
const GUARD_RETRY: Duration = Duration::from_secs(1);
const LONGEST_REST: Duration = Duration::from_secs(60);
const USERS_EVERY: Duration = Duration::from_secs(60);

pub struct Guarding(pub Guard);

impl Worker for Guarding {
    fn round(&mut self, shared: &Shared) -> Duration {
        let (Self(guard), site, began) = (self, shared.site(), Instant::now());
        guard.known.accounting = shared.users.lock().accounting.clone();
        guard.recorded_until = shared.activity.lock().recorded_until.unwrap_or_default();
        let stance = if shared.off.load(Ordering::Relaxed) { Stance::Off } else { Stance::Guarding };
        let round = match guard.round(&site.slurm, &site.config, stance) {
            Ok(round) => round,
            Err(error) => {
                shared.report::<()>(Part::Guard, Err(error));
                return GUARD_RETRY;
            }
        };
        shared.report(Part::Guard, round.error.as_ref().map_or(Ok(()), Err));
        let pause =
            if round.unfinished { Duration::ZERO } else { shared.poll_interval().saturating_sub(began.elapsed()) };
        let mut activity = shared.activity.lock();
        (activity.guarded_jobs, activity.tally) = (guard.ledger.guarded(&round.queue.jobs), guard.tally);
        *shared.sighting.lock() = Some(Arc::new(Sighting { round, ledger: guard.ledger.clone() }));
        pause.max(TICK)
    }
}

#[derive(Default)]
pub struct Following {
    follower: Option<Follower>,
    scorer: Scorer,
    seen: Option<Arc<Sighting>>,
    is_behind: bool,
}

impl Worker for Following {
    fn round(&mut self, shared: &Shared) -> Duration {
        let sighting = shared.next_sighting(&mut self.seen).or(self.seen.clone().filter(|_| self.is_behind));
        let Some((sighting, settings)) = sighting.as_ref().and_then(|it| Some((it, it.round.settings.as_ref()?)))
        else {
            return TICK;
        };
        let (site, source, began) = (shared.site(), Source::of(settings), Instant::now());
        let followed = shared.report(Part::History, self.follow(&site, &source, sighting));
        // At most a quarter of the time goes into asking slurmdbd.
        let rest = (began.elapsed() * 3).min(LONGEST_REST);
        self.is_behind = followed.is_some_and(|followed| followed.is_behind);
        self.score(&site, shared);
        let mut activity = shared.activity.lock();
        activity.source = Some(source);
        if let Some(followed) = followed {
            activity.events += followed.events;
            activity.recorded_until = Some(followed.until);
            activity.is_catching_up = followed.is_behind;
        }
        rest
    }
}

impl Following {
    fn follow(&mut self, site: &Site, source: &Source, sighting: &Sighting) -> Result<Followed, Error> {
        let folder = site.state.journal();
        let kept = self.follower.take().filter(|follower| follower.still_writes(&folder));
        let mut follower = kept.map_or_else(|| Follower::open(&folder), Ok)?;
        let followed = follower.poll(site, source, &sighting.round.queue, &sighting.ledger.originals());
        self.follower = (!matches!(followed, Err(Error::Journal(_)))).then_some(follower);
        followed
    }

    fn score(&mut self, site: &Site, shared: &Shared) {
        let Ok(scored) = self.scorer.catch_up(&site.state) else { return };
        let before = shared.activity.lock().back_off;
        let back_off = scored.map_or(before, |(figures, about)| figures.back_off(before, about));
        if back_off != before {
            tracing::warn!("live figures have moved: {}", crate::status::describe_back_off(back_off));
        }
        let mut activity = shared.activity.lock();
        activity.back_off = back_off;
        activity.figures = scored.map(|(figures, _)| figures).unwrap_or_default();
        activity.model_trained_until = scored.map(|(_, about)| about.trained_until);
    }
}

pub struct Users;

impl Worker for Users {
    fn round(&mut self, shared: &Shared) -> Duration {
        let (slurm, mut facts) = (&shared.site().slurm, shared.users.lock().clone());
        let asked = slurm.settings().and_then(|settings| slurm.add_users(&settings, &mut facts));
        *shared.users.lock() = facts;
        shared.users_asked.store(true, Ordering::Relaxed);
        shared.report(Part::Facts, asked).map_or(shared.poll_interval(), |()| USERS_EVERY)
    }
}
