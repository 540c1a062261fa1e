//! Which questions to ask slurmdbd, so that nothing is missed and no answer is large.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::{Duration, Instant};

use spredict::{Seconds, Timestamp};
use spredict_history::{History, Job, Sacct, SacctError};

use crate::queue::Queue;
use crate::record::{Run, Runs, Stage};

const HOUR: u32 = 3600;
const DAY: u32 = 24 * HOUR;
/// Records may reach the database this far out of order.
const OVERLAP: Seconds = Seconds(600);
/// Once in a while, a longer look back finds those that came later still.
const SWEEP: Seconds = Seconds(DAY);
const SWEEP_EVERY: Duration = Duration::from_secs(HOUR as u64);
const LONGEST_WINDOW: Seconds = Seconds(16 * DAY);
const LONGEST_SILENCE: Seconds = Seconds(7 * DAY);
const JOBS_PER_WINDOW: usize = 20_000;
const STRAGGLERS_PER_POLL: usize = 500;
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Accounting {
    from: Option<Timestamp>,
    span: Seconds,
    /// The newest event that the database has shown. After an outage slurmctld sends its backlog in order, so this,
    /// and not the clock, tells how far the database has come.
    newest: Timestamp,
    swept: Instant,
    /// When each straggler was first asked for, and when last.
    asked: HashMap<u32, (Instant, Instant)>,
}

pub struct Window {
    pub jobs: History,
    pub until: Timestamp,
}

impl Default for Accounting {
    fn default() -> Self {
        Self { from: None, span: Seconds(DAY), newest: Timestamp(0), swept: Instant::now(), asked: HashMap::new() }
    }
}

impl Accounting {
    pub fn next_window(&mut self, runs: &Runs, now: Timestamp, import_days: u32) -> Result<Window, SacctError> {
        self.step(runs, now, import_days, |from, to| Ok(sacct().window(from, to)?.0))
    }

    fn step(
        &mut self,
        runs: &Runs,
        now: Timestamp,
        import_days: u32,
        fetch: impl FnOnce(Timestamp, Timestamp) -> Result<History, SacctError>,
    ) -> Result<Window, SacctError> {
        let import_from = now.minus(Seconds(import_days.saturating_mul(DAY))).max(Timestamp(DAY.into()));
        let resume_from = || runs.newest().min(now).max(import_from).minus(OVERLAP);
        let from = self.from.unwrap_or_else(resume_from).min(now.minus(OVERLAP));
        let until = from.plus(self.span).min(now);
        let fetched = fetch(from, until);
        self.span = match &fetched {
            Ok(jobs) if jobs.jobs().len() < JOBS_PER_WINDOW / 2 => Seconds(self.span.0 * 2).min(LONGEST_WINDOW),
            Ok(jobs) if jobs.jobs().len() <= JOBS_PER_WINDOW => self.span,
            _ => Seconds((self.span.0 / 2).max(HOUR)),
        };
        let jobs = fetched?;
        let seen = jobs.jobs().iter().filter_map(|job| progress(job, until)).map(|(_, at)| at);
        self.newest = seen.fold(self.newest.min(now), Timestamp::max);
        self.from = Some(if until < now {
            until
        } else {
            let sweeps = self.swept.elapsed() >= SWEEP_EVERY;
            self.swept = if sweeps { Instant::now() } else { self.swept };
            let from = self.newest.minus(if sweeps { SWEEP } else { OVERLAP });
            from.max(now.minus(LONGEST_SILENCE)).max(import_from.minus(SWEEP))
        });
        Ok(Window { jobs, until })
    }

    /// Jobs on which the journal and the queue disagree. No window shows a job that is held or waits for another.
    pub fn stragglers(&mut self, runs: &Runs, queue: &Queue, until: Timestamp) -> Result<History, SacctError> {
        let numbers = self.due(disagreements(runs, queue, until));
        if numbers.is_empty() { Ok(History::default()) } else { Ok(sacct().jobs(&numbers)?.0) }
    }

    /// Each is asked for at doubling intervals, since a runaway record never changes.
    fn due(&mut self, numbers: BTreeSet<u32>) -> Vec<u32> {
        self.asked.retain(|number, _| numbers.contains(number));
        let is_due = |number: &u32| self.asked.get(number).is_none_or(|&(first, last)| last.elapsed() >= last - first);
        let due = Vec::from_iter(numbers.into_iter().rev().filter(is_due).take(STRAGGLERS_PER_POLL));
        let now = Instant::now();
        due.iter().for_each(|&number| self.asked.entry(number).or_insert((now, now)).1 = now);
        due
    }
}

fn sacct() -> Sacct {
    Sacct { timeout: TIMEOUT, ..Sacct::default() }
}

fn disagreements(runs: &Runs, queue: &Queue, until: Timestamp) -> BTreeSet<u32> {
    let jobs = || queue.jobs.iter().map(|queued| &queued.job);
    let queued: HashSet<_> = jobs().map(Run::from).collect();
    let is_ahead = |job: &&Job| progress(job, until).map(|(stage, _)| stage) > runs.stage(Run::from(*job));
    let gone = runs.open().filter(|run| !queued.contains(run)).map(|run| run.job);
    jobs().filter(is_ahead).map(|job| job.id).chain(gone).map(|id| id.number).collect()
}

/// The job's last event up to `until`.
fn progress(job: &Job, until: Timestamp) -> Option<(Stage, Timestamp)> {
    let events = [
        (Stage::Ended, job.end.map(|end| end.at)),
        (Stage::Started, job.started),
        (Stage::Submitted, Some(job.submitted)),
    ];
    events.into_iter().find_map(|(stage, at)| Some((stage, at.filter(|&at| at <= until)?)))
}

#[cfg(test)]
mod tests {
    use spredict::{JobId, Outcome};
    use spredict_history::{End, Texts};

    use super::*;

    const START: i64 = 1_700_000_000;

    /// Polls until caught up, at a site that ends a job every 5 s and whose database has those up to `stored`.
    /// Returns the ends that were fetched, and the size of each answer.
    fn catch_up(accounting: &mut Accounting, now: i64, stored: i64) -> (BTreeSet<i64>, Vec<usize>) {
        let job = |at| {
            let end = Some(End { at: Timestamp(at), outcome: Outcome::Cancelled, runtime: Seconds(0) });
            Job { id: JobId::whole(at as u32), submitted: Timestamp(at), end, ..Job::default() }
        };
        let (mut ends, mut answers) = (BTreeSet::new(), Vec::new());
        loop {
            let fetch = |from: Timestamp, to: Timestamp| {
                let jobs = (from.0..=to.0.min(stored)).filter(|at| at % 5 == 0).map(job);
                Ok(History::new(jobs.collect(), Texts::default()))
            };
            let window = accounting.step(&Runs::default(), Timestamp(now), 10, fetch).unwrap();
            ends.extend(window.jobs.jobs().iter().map(|job| job.submitted.0));
            answers.push(window.jobs.jobs().len());
            if window.until.0 == now {
                return (ends, answers);
            }
        }
    }

    #[test]
    fn an_import_comes_in_bounded_answers_and_later_polls_are_small() {
        let accounting = &mut Accounting::default();
        let (ends, answers) = catch_up(accounting, START, START);
        assert!((START - 10 * i64::from(DAY)..=START).step_by(5).all(|at| ends.contains(&at)));
        assert!(answers.iter().all(|&jobs| jobs <= JOBS_PER_WINDOW), "{answers:?}");
        assert_eq!(catch_up(accounting, START + 10, START + 10).1, [123]);
    }

    #[test]
    fn a_backlog_that_arrives_long_after_an_outage_is_not_missed() {
        let (accounting, later) = (&mut Accounting::default(), START + i64::from(DAY));
        catch_up(accounting, START, START);
        let mut ends = BTreeSet::new();
        for (now, stored) in [(later, START), (later + 10, START + 30_000), (later + 20, later + 20)] {
            ends.extend(catch_up(accounting, now, stored).0);
        }
        assert!((START..=later).step_by(5).all(|at| ends.contains(&at)));
    }
}
