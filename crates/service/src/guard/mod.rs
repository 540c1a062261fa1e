//! The guard: it extends filled limits in time, and takes back whatever has stopped being harmless.
//!
//! It talks to slurmctld alone and touches no file, so that neither slurmdbd nor a disk can hold it up.

mod bounds;
mod ledger;
mod plan;
#[cfg(test)]
mod tests;
mod update;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use spredict::controller::{Config, Facts};
use spredict::{JobId, Timestamp};
use spredict_slurm::{Slurm, SlurmError, SlurmSettings};

use crate::queue::{Phase, Queue, QueuedJob};
pub use ledger::{Ledger, Originals};
use plan::Situation;
pub use plan::Stance;
use update::{Update, job_list};

const JOBS_PER_UPDATE: usize = 1000;
/// After this long a round leaves the rest for the next, which looks at the queue afresh.
const TIME_FOR_UPDATES: Duration = Duration::from_secs(3);
/// Twice Slurm's default `KillWait`.
const TIME_FOR_LEAVING: Duration = Duration::from_secs(60);

/// Counts of jobs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub limits_extended: u64,
    pub limits_restored: u64,
    pub estimates_withdrawn: u64,
    pub nudges_undone: u64,
}

#[derive(Default)]
pub struct Guard {
    pub ledger: Ledger,
    pub tally: Tally,
    /// For the limits of QOS and associations, as last heard from slurmdbd.
    pub known: Facts,
    /// The journal is complete up to here.
    pub recorded_until: Timestamp,
}

pub struct Round {
    pub queue: Queue,
    pub settings: Option<SlurmSettings>,
    pub facts: Option<Facts>,
    /// How many jobs needed an update, and whether some of them are still waiting for it.
    pub planned: usize,
    pub unfinished: bool,
    pub error: Option<SlurmError>,
}

impl Guard {
    pub fn round(&mut self, slurm: &Slurm, config: &Config, stance: Stance) -> Result<Round, SlurmError> {
        let looked =
            slurm.settings().and_then(|settings| Ok((slurm.controller_facts(&settings, &self.known)?, settings)));
        let (facts, settings, mut error) = match looked {
            Ok((facts, settings)) => (Some(facts), Some(settings), None),
            Err(error) => (None, None, Some(error)),
        };
        // Read last, so that an update has little time to overwrite what someone else has just set.
        let queue = Queue::read(slurm)?;
        let batches = self.plan(&Situation { queue: &queue, facts: facts.as_ref(), config, stance });
        let (began, mut unfinished) = (Instant::now(), false);
        for (update, jobs) in &batches {
            unfinished = began.elapsed() > TIME_FOR_UPDATES;
            if unfinished {
                break;
            }
            let (list, assignments) = (format!("JobId={}", job_list(jobs)), update.assignments());
            let arguments = ["update", &list].into_iter().chain(assignments.iter().map(String::as_str));
            let result = slurm.run("scontrol", &Vec::from_iter(arguments));
            self.note(update, jobs, result.is_ok());
            match result {
                Ok(_) => tracing::info!("updated {list} {}", assignments.join(" ").escape_debug()),
                Err(failure) => error = Some(failure),
            }
        }
        let planned = batches.iter().map(|(_, jobs)| jobs.len()).sum();
        Ok(Round { queue, settings, facts, planned, unfinished, error })
    }

    /// Repeats rounds until one finds nothing left to do. A job may end under an update, so a few may fail.
    ///
    /// It waits a while for jobs that are completing, which may be requeued, and returns those that still are.
    pub fn finish(&mut self, slurm: &Slurm, config: &Config, stance: Stance) -> Result<Vec<JobId>, SlurmError> {
        let (began, mut failures_left, mut awaited) = (Instant::now(), 3, None::<Vec<JobId>>);
        loop {
            let round = self.round(slurm, config, stance);
            let round = match round.and_then(|mut round| round.error.take().map_or(Ok(round), Err)) {
                Ok(round) => round,
                Err(error) if failures_left == 0 => return Err(error),
                Err(_) => {
                    failures_left -= 1;
                    continue;
                }
            };
            let leaving = self.ledger.leaving(&round.queue.jobs);
            let awaited = awaited.get_or_insert_with(|| leaving.clone());
            awaited.retain(|id| leaving.contains(id));
            if round.planned == 0 {
                if awaited.is_empty() || began.elapsed() > TIME_FOR_LEAVING {
                    return Ok(std::mem::take(awaited));
                }
                std::thread::sleep(Duration::from_secs(1));
            }
        }
    }

    /// Groups of jobs that need the same update, with those that would be killed soonest first.
    fn plan(&mut self, situation: &Situation) -> Vec<(Update, Vec<JobId>)> {
        self.ledger.observe(situation, self.recorded_until);
        let plan = |job: &QueuedJob| {
            let entry = self.ledger.0.get(&job.job.id)?;
            let update = situation.plan(job, entry)?;
            let (Phase::Running { end: Some(end) }, Some(fill)) = (job.phase, entry.mark.limit) else {
                return Some((Timestamp(i64::MAX), job.job.id, update));
            };
            if situation.stance == Stance::Guarding && situation.meets_reservation(job, fill.was) {
                tracing::warn!(
                    "running job {} gets back its original limit, which may reach a reservation",
                    job.job.id
                );
            }
            Some((end, job.job.id, update))
        };
        let mut updates = Vec::from_iter(situation.queue.jobs.iter().filter_map(plan));
        updates.sort_by_key(|&(end, id, _)| (end, id));
        let (mut batches, mut filling) = (Vec::<(Update, Vec<JobId>)>::new(), HashMap::new());
        for (_, id, update) in updates {
            let index = filling.entry((update.assignments(), update.left.to_string())).or_insert(batches.len());
            if batches.get(*index).is_none_or(|(_, jobs)| jobs.len() == JOBS_PER_UPDATE) {
                *index = batches.len();
                batches.push((update, Vec::new()));
            }
            batches[*index].1.push(id);
        }
        batches.iter_mut().for_each(|(_, jobs)| jobs.sort_unstable());
        batches
    }

    /// An update that was not `confirmed` may still have been made; the next look at the queue tells.
    fn note(&mut self, update: &Update, jobs: &[JobId], confirmed: bool) {
        for id in jobs {
            let Some(entry) = self.ledger.0.get_mut(id) else { continue };
            entry.asked = update.limit.map_or(entry.asked, |limit| limit.minutes());
            if confirmed {
                let (tally, stays_ours) = (&mut self.tally, update.left.limit.is_some());
                tally.limits_extended += u64::from(update.limit.is_some() && stays_ours);
                tally.limits_restored += u64::from(update.limit.is_some() && !stays_ours);
                tally.estimates_withdrawn += u64::from(update.time_min.and(entry.mark.estimate()).is_some());
                tally.nudges_undone += u64::from(update.site_factor.is_some());
                entry.mark = update.left;
            }
        }
    }
}
