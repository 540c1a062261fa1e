//! Two LSTM layers over the user's last completed jobs and then the request.

use serde::{Deserialize, Serialize};

use super::keys::{Vocabulary, text_key};
use super::layers::{Dense, Lstm};
use super::scaling::{Scale, log_of, scaled};
use crate::memory::table::{Key, Table};
use crate::{EventKind, JobEvent, JobRequest, NameCluster, Outcome};

pub const PAST_RUNS: usize = 5;
pub const STEPS: usize = PAST_RUNS + 1;
pub const INPUTS: usize = 7;

/// A job as the paper describes it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub job_type: u64,
    pub cpus: u32,
    pub memory_mib: f32,
    /// Slurm does not know it.
    pub data_size: f32,
    /// Zero for the job to be predicted.
    pub seconds: u32,
}

impl Run {
    pub fn of(request: &JobRequest) -> Self {
        let memory_mib = request.memory.unwrap_or_default().0 as f32;
        Self { job_type: NameCluster::of(request.name).0, cpus: request.cpus, memory_mib, ..Self::default() }
    }
}

/// The last runs, oldest first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PastRuns(pub [Option<Run>; PAST_RUNS]);

impl PastRuns {
    pub fn push(&mut self, run: Run) {
        self.0.rotate_left(1);
        self.0[PAST_RUNS - 1] = Some(run);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunsByUser(Table<PastRuns, 512>);

impl RunsByUser {
    pub fn observe(&mut self, event: &JobEvent) {
        if let EventKind::Ended { outcome: Outcome::Completed, runtime: Some(runtime) } = event.kind {
            let (past, _) = self.0.touch(Self::key(&event.request), event.at, PastRuns::default);
            past.push(Run { seconds: runtime.0, ..Run::of(&event.request) });
        }
    }

    pub fn sequence(&self, request: &JobRequest) -> Sequence {
        Sequence { past: self.0.get(Self::key(request)).copied().unwrap_or_default(), next: Run::of(request) }
    }

    fn key(request: &JobRequest) -> Key {
        Key { owner: text_key(request.user), subject: 0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub past: PastRuns,
    pub next: Run,
}

/// What turns a sequence into the network's inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Encoding {
    /// Each job type's typical log runtime: the one order in which types make sense as a number.
    pub job_types: Vocabulary<f32>,
    pub inputs: [Scale; INPUTS],
    pub log_runtime: Scale,
}

impl Encoding {
    /// The last input marks a step that holds a job, and the one before it is the runtime.
    pub fn unscaled(job_types: &Vocabulary<f32>, run: &Run) -> [f32; INPUTS] {
        // Min-max scaling turns the CPUs themselves into the job's share of the cluster.
        let (job_type, share) = (*job_types.get(run.job_type), run.cpus as f32);
        [job_type, log_of(run.cpus), log_of(run.memory_mib), log_of(run.data_size), share, log_of(run.seconds), 1.0]
    }

    pub fn steps(&self, sequence: &Sequence) -> [[f32; INPUTS]; STEPS] {
        let encoded = |run: &Run| scaled(&self.inputs, &Self::unscaled(&self.job_types, run));
        std::array::from_fn(|step| match sequence.past.0.get(step) {
            Some(past) => past.as_ref().map_or([0.0; INPUTS], encoded),
            None => encoded(&sequence.next),
        })
    }

    pub fn seconds(&self, output: f32) -> f32 {
        self.log_runtime.undo(output).exp_m1()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct LstmModel {
    pub encoding: Encoding,
    pub layers: [Lstm; 2],
    pub output: Dense,
}

impl LstmModel {
    pub fn seconds(&self, sequence: &Sequence) -> f32 {
        let [.., last] = self.layers[1].run(&self.layers[0].run(&self.encoding.steps(sequence)));
        self.encoding.seconds(self.output.apply::<1>(&last)[0])
    }

    pub(super) fn is_sound(&self) -> bool {
        let units = self.layers[0].units();
        self.layers[0].has_shape(INPUTS, units)
            && self.layers[1].has_shape(units, units)
            && self.output.has_shape(units, 1)
    }
}
