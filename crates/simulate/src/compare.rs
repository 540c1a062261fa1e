//! Replays the test period under each policy.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use spredict::controller::Config;
use spredict::{Model, Timestamp};
use spredict_history::History;
use spredict_train::Progress;

use crate::SimulateError;
use crate::figures::Spread;
use crate::policy::{Contenders, Policy};
use crate::scheduler::Run;
use crate::setup::Setup;
use crate::workload::{LeftOut, Workload};

/// The jobs submitted from a split on.
pub struct TestPeriod<'a> {
    setup: &'a Setup,
    workload: Workload<'a>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub split: Timestamp,
    pub last_submit: Timestamp,
    pub jobs: usize,
    pub left_out: LeftOut,
    /// The mean wait of the same jobs in the history, to judge the replay by.
    pub recorded_wait_mean_s: f64,
    pub policies: BTreeMap<Policy, Spread>,
    /// Each task's run in the replay that was not perturbed.
    #[serde(skip)]
    runs: BTreeMap<Policy, Vec<Run>>,
}

impl<'a> TestPeriod<'a> {
    pub fn new(history: &'a History, split: Timestamp, setup: &'a Setup) -> Result<Self, SimulateError> {
        Ok(Self { setup, workload: Workload::new(history, &setup.site, split..Timestamp(i64::MAX))? })
    }

    /// `model` was fitted at the split. It may be `None` if no policy [needs it](Policy::needs_model).
    pub fn compare(
        &self,
        policies: &[Policy],
        config: &Config,
        model: Option<&Model>,
        progress: Progress,
    ) -> Comparison {
        let Self { setup, workload } = self;
        let contenders = Contenders::new(setup, config, model, workload);
        // The slowest go first, so that the cores finish together.
        let policies = policies.iter().copied().unique().sorted_by_key(|policy| !policy.needs_model());
        let replays = policies.cartesian_product(0..setup.runs).collect_vec();
        let begun = AtomicUsize::new(1);
        let replay = |&(policy, run): &(Policy, u32)| {
            progress(&format!("replay {} of {}", begun.fetch_add(1, Ordering::Relaxed), replays.len()));
            let workload = workload.perturbed(run);
            let runs = contenders.replay(policy, &workload);
            (policy, run, setup.figures(&workload, &runs), (run == 0).then_some(runs))
        };
        let mut results: Vec<_> = replays.iter().par_bridge().map(replay).collect();
        results.sort_by_key(|&(policy, run, ..)| (policy, run));

        let (mut figures, mut runs) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for (policy, _, of_run, kept) in results {
            figures.entry(policy).or_default().push(of_run);
            runs.extend(kept.map(|kept| (policy, kept)));
        }
        let measured = workload.measured();
        let jobs = (workload.carried..workload.tasks.len()).map(|task| workload.job(task));
        let recorded_waits = jobs.filter_map(|job| Some(f64::from(job.started?.since(job.submitted).0)));
        Comparison {
            split: workload.start,
            last_submit: measured[measured.len() - 1].submitted,
            jobs: measured.len(),
            left_out: workload.left_out,
            recorded_wait_mean_s: recorded_waits.sum::<f64>() / measured.len() as f64,
            policies: figures.into_iter().map(|(policy, figures)| (policy, Spread::of(&figures))).collect(),
            runs,
        }
    }

    /// CSV with a row for each job and policy, from the replay that was not perturbed. It holds no text of users'.
    pub fn write_waits(&self, comparison: &Comparison, output: impl io::Write) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(output);
        csv.write_record(["policy", "job_id", "submit_time", "wait_s", "elapsed_s", "cpus"])?;
        for (policy, runs) in &comparison.runs {
            for (index, (task, run)) in self.workload.tasks.iter().zip(runs).enumerate().skip(self.workload.carried) {
                let id = self.workload.job(index).id.to_string();
                csv.serialize((policy, id, task.submitted, run.started.since(task.submitted), run.elapsed, task.cpus))?;
            }
        }
        csv.flush()
    }
}
