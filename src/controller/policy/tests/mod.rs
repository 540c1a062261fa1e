//! Each test starts from a job that is filled, estimated and nudged, and changes one thing.

mod cases;
mod properties;

use super::*;
use crate::controller::facts::{Accounting, Association, Partition, Qos, Reservation, User};
use crate::controller::{Facts, SlurmVersion, Submission};
use crate::prediction::{Basis, FailurePrediction, Reason, SurvivalCurve};

const NOW: Timestamp = Timestamp(1_700_000_000);

#[derive(Clone, Debug)]
struct Case {
    submission: Submission<'static>,
    prediction: Prediction,
    config: Config,
    facts: Facts,
    service: ServiceState,
}

fn minutes(count: u32) -> TimeLimit {
    Minutes(count).into()
}

impl Case {
    /// A job of 5 minutes, with a safe limit of 20, in a partition whose DefaultTime is 60 and MaxTime 240.
    fn new() -> Self {
        let partition =
            Partition { max_time: minutes(240), default_time: Some(minutes(60)), cpus: 100, ..Partition::default() };
        let association = Association { account: "lab".into(), default_qos: "normal".into(), ..Association::default() };
        let alice = User { default_account: "lab".into(), associations: vec![association] };
        let version = SlurmVersion(25, 5, 4);
        let scheduler = Scheduler { version, age_weight: 10_080, max_age: Seconds(7 * 86_400), ..Scheduler::default() };
        let facts = Facts {
            gathered: NOW,
            scheduler: scheduler.with_plugins(
                "time_min_as_soft_limit",
                "select/cons_tres",
                "lua,spredict",
                "multifactor",
            ),
            default_partition: "main".into(),
            partitions: ["main", "other"].map(|name| (name.into(), partition.clone())).into(),
            accounting: Some(Accounting {
                gathered: NOW,
                enforces_limits: true,
                qos: ["normal", "special"].map(|name| (name.into(), Qos::default())).into(),
                users: [("alice".into(), alice)].into(),
            }),
            ..Facts::default()
        };
        let mut case = Self {
            submission: Submission { user: "alice", name: b"run", ..Submission::default() },
            prediction: Self::prediction(),
            config: "mode = 'fill'\nnudge_head_start_minutes = 600".parse().unwrap(),
            facts,
            service: ServiceState { guard_alive: true, ..ServiceState::default() },
        };
        case.runs_for(Seconds(300), Seconds(1200));
        case
    }

    fn prediction() -> Prediction {
        let (none, curve) = (Seconds(0), SurvivalCurve::certain(Seconds(0)));
        let reason = Reason { basis: Basis::SimilarJobs, ended: 10, failed: 9, ..Reason::default() };
        Prediction {
            runtime: RuntimePrediction { likely: none, plan: none, limit: none, history: 10, curve },
            failure: FailurePrediction {
                probability: 0.0,
                flagged: false,
                timeout_probability: 0.0,
                reason,
                fails_after: None,
                leaves_after: none,
            },
        }
    }

    fn runs_for(&mut self, likely: Seconds, limit: Seconds) {
        let runtime = &mut self.prediction.runtime;
        *runtime = RuntimePrediction { likely, plan: likely, limit, curve: SurvivalCurve::certain(likely), ..*runtime };
        self.prediction.failure.leaves_after = likely;
    }

    fn partition(&mut self, name: &str) -> &mut Partition {
        self.facts.partitions.get_mut(name).unwrap()
    }

    fn accounting(&mut self) -> &mut Accounting {
        self.facts.accounting.as_mut().unwrap()
    }

    fn qos(&mut self, name: &str) -> &mut Qos {
        self.accounting().qos.get_mut(name).unwrap()
    }

    fn association(&mut self) -> &mut Association {
        &mut self.accounting().users.get_mut("alice").unwrap().associations[0]
    }

    /// For an hour, on the nodes of `main`.
    fn reserve(&mut self, in_minutes: i64) -> &mut Reservation {
        let start = Timestamp(NOW.0 + 60 * in_minutes);
        let (end, partitions) = (start.plus(Seconds(3600)), vec!["main".into()]);
        self.facts.reservations.push(Reservation { start, end, partitions, ..Reservation::default() });
        self.facts.reservations.last_mut().unwrap()
    }

    fn context(&self) -> Context<'_> {
        Context { config: &self.config, scheduler: self.facts.scheduler, service: self.service, now: NOW }
    }

    fn decide(&self) -> Decision {
        decide(&Job::new(self.submission, &self.facts), &self.prediction, &self.context())
    }
}

/// The decision on the usual job after `change`.
fn after(change: impl FnOnce(&mut Case)) -> Decision {
    let mut case = Case::new();
    change(&mut case);
    case.decide()
}
