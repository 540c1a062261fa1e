//! The parts of a job in `sacct --json` that spredict reads.

use serde::Deserialize;
use spredict::{JobId, JobPart, Mebibytes, Minutes, Seconds, Timestamp};

use super::lenient::{Bytes, Number, States};
use crate::read::field::Field;
use crate::read::record::{Labels, Record, Resources, Times, own_limit};
use crate::read::report::Reason;
use crate::read::value::id::{Ids, Tasks};
use crate::read::value::resources::Tres;
use crate::time::Moment;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Job<'a> {
    job_id: Number,
    array: Array<'a>,
    het: Het,
    cluster: Bytes<'a>,
    user: Bytes<'a>,
    association: Association<'a>,
    name: Bytes<'a>,
    account: Bytes<'a>,
    partition: Bytes<'a>,
    qos: Bytes<'a>,
    working_directory: Bytes<'a>,
    submit_line: Bytes<'a>,
    comment: Comment<'a>,
    time: Time,
    state: State,
    required: Required,
    allocation_nodes: Number,
    tres: TresLists<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Array<'a> {
    job_id: Number,
    task_id: Number,
    /// The tasks that have not started.
    task: Bytes<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Het {
    job_id: Number,
    job_offset: Number,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Association<'a> {
    user: Bytes<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Comment<'a> {
    administrator: Bytes<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Time {
    submission: Number,
    start: Number,
    end: Number,
    elapsed: Number,
    /// In minutes.
    limit: Number,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    current: States,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Required {
    #[serde(rename = "CPUs")]
    cpus: Number,
    memory_per_cpu: Number,
    memory_per_node: Number,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct TresLists<'a> {
    requested: Option<Vec<Resource<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Resource<'a> {
    r#type: Bytes<'a>,
    name: Bytes<'a>,
    count: Number,
}

impl Job<'_> {
    pub fn record(&self) -> Result<Record<'_>, Reason> {
        let Time { submission, start, end, elapsed, limit } = self.time;
        let moment =
            |time: Number| time.small().filter(|&epoch| epoch > 0).map(|epoch| Moment::from(Timestamp(epoch.into())));
        Ok(Record {
            ids: self.ids().ok_or(Reason::Unreadable(Field::JobId))?,
            labels: Labels {
                cluster: &self.cluster.0,
                user: if self.user.0.is_empty() { &self.association.user.0 } else { &self.user.0 },
                name: &self.name.0,
                account: &self.account.0,
                partition: &self.partition.0,
                qos: &self.qos.0,
                work_dir: self.working_directory.0.trim_ascii(),
                submit_line: self.submit_line.0.trim_ascii(),
                escaped: false,
            },
            times: Times {
                submit: moment(submission).ok_or(Reason::Unreadable(Field::Submit))?,
                start: moment(start),
                end: moment(end),
                elapsed: elapsed.small().map(Seconds),
            },
            state: self.state.current.0.ok_or(Reason::Unreadable(Field::State))?,
            limit: own_limit(limit.small().map(|limit| Minutes(limit).seconds()), &self.comment.administrator.0),
            resources: self.resources(),
        })
    }

    fn ids(&self) -> Option<Ids> {
        let leader = |id: Number| id.small().filter(|&number| number > 0);
        let one = |number, part| Some(Ids::One(JobId { number, part }));
        match (leader(self.array.job_id), self.array.task_id.small(), leader(self.het.job_id)) {
            (Some(number), Some(task), _) => one(number, JobPart::ArrayTask(task)),
            (Some(number), None, _) if !self.array.task.0.is_empty() => {
                Some(Ids::Range { number, tasks: Tasks::parse(&self.array.task.0)? })
            }
            (.., Some(number)) => one(number, JobPart::Component(self.het.job_offset.small()?)),
            _ => one(self.job_id.small()?, JobPart::Whole),
        }
    }

    fn resources(&self) -> Resources {
        let mut tres = Tres::default();
        for Resource { r#type, name, count } in self.tres.requested.iter().flatten() {
            let amount = count.small().unwrap_or(0);
            match &*r#type.0 {
                b"cpu" => tres.cpus = amount,
                b"node" => tres.nodes = amount,
                b"mem" => tres.memory = Mebibytes(amount.into()),
                b"gres" => tres.add_generic(&name.0, amount),
                _ => {}
            }
        }
        let known = |count: &u32| *count > 0;
        let cpus = self.required.cpus.small().filter(known).unwrap_or(tres.cpus);
        let nodes = Some(tres.nodes).filter(known).or(self.allocation_nodes.small()).unwrap_or(1);
        let total = |each: Number, times: u32| u64::from(each.small().unwrap_or(0)) * u64::from(times.max(1));
        let memory = match tres.memory.0 {
            0 => total(self.required.memory_per_cpu, cpus).max(total(self.required.memory_per_node, nodes)),
            listed => listed,
        };
        Resources { cpus, nodes, memory: Mebibytes(memory), gpus: tres.gpus() }
    }
}
