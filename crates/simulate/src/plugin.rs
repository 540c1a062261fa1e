//! Takes the replay's decisions from the policy that runs in slurmctld.

use std::collections::BTreeSet;

use spredict::controller::facts::Partition;
use spredict::controller::{Config, Context, Facts, Job, Submission, decide};
use spredict::live::ServiceState;
use spredict::prediction::{Reason, SurvivalCurve};
use spredict::{FailurePrediction, JobRequest, Prediction, RuntimePrediction, Seconds};

use crate::scheduler::Advice;
use crate::setup::Setup;
use crate::workload::Workload;

/// The plugin on a cluster without reservations or limits of its own, whose service is running.
pub struct Plugin {
    config: Config,
    facts: Facts,
}

impl Plugin {
    pub fn new(config: Config, setup: &Setup, workload: &Workload) -> Self {
        let used: BTreeSet<_> = (0..workload.tasks.len()).map(|task| workload.job(task).partition).collect();
        let names = used.into_iter().flat_map(|list| text(workload.history.text(list)).split(','));
        let partition = |name: &str| {
            let known = setup.site.partitions.iter().find(|partition| partition.name == name);
            (name.to_owned(), Partition { cpus: known.map_or(setup.site.cpus, |it| it.cpus), ..Partition::default() })
        };
        let partitions = names.map(partition).collect();
        Self { config, facts: Facts { scheduler: setup.as_plugin_sees_it(), partitions, ..Facts::default() } }
    }

    pub fn advise(&self, request: &JobRequest, prediction: &Prediction) -> Advice {
        let submission = Submission {
            user: text(request.user),
            account: text(request.account),
            partition: text(request.partition),
            qos: text(request.qos),
            time_limit: request.time_limit.map(Into::into),
            cpus: Some(request.cpus),
            nodes: Some(request.nodes),
            ..Submission::default()
        };
        let scheduler = self.facts.scheduler;
        let service = ServiceState { guard_alive: !self.config.fill_without_guard, ..ServiceState::default() };
        // With no reservation and no deadline, the time matters only to the freshness of the facts.
        let context = Context { config: &self.config, scheduler, service, now: self.facts.gathered };
        let decision = decide(&Job::new(submission, &self.facts), prediction, &context);

        let fill = decision.fill.ok();
        let head_start = decision.nudge.map_or(0, |nudge| {
            nudge.site_factor.to as u64 * u64::from(scheduler.max_age.0) / u64::from(scheduler.age_weight)
        });
        Advice {
            // The guard extends a filled limit for as long as the job needs, which makes it an estimate.
            estimate: decision.estimate.ok().or(fill.map(|fill| fill.limit)).map(|minutes| minutes.seconds()),
            limit: fill.filter(|fill| !fill.guarded).map(|fill| fill.limit.seconds()),
            head_start: Seconds(head_start as u32),
        }
    }
}

/// The policy leaves jobs of an unknown user alone, but a history that lacks a column says nothing of the cluster.
fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).ok().filter(|text| !text.is_empty()).unwrap_or("unknown")
}

/// What a predictor would say that was sure of `runtime`.
pub fn certain(runtime: Seconds) -> Prediction {
    let curve = SurvivalCurve::certain(runtime);
    Prediction {
        runtime: RuntimePrediction { likely: runtime, plan: runtime, limit: runtime, history: u32::MAX, curve },
        failure: FailurePrediction {
            probability: 0.0,
            flagged: false,
            timeout_probability: 0.0,
            reason: Reason::default(),
            fails_after: None,
            leaves_after: runtime.max(FailurePrediction::BRIEF),
        },
    }
}
