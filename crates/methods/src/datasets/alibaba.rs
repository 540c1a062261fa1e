//! Batch tasks from Alibaba's 2018 cluster trace.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;
use spredict::methods::keys::text_key;
use spredict::methods::mdff::Inputs;

use super::{problem, records};
use crate::error::Result;
use crate::mdff::Example;

const LAYOUT: &str = "CSV without a header: arrival in seconds, job, task, duration in seconds, CPU, memory, instances";

pub struct AlibabaTasks(pub(crate) Vec<Example>);

#[derive(Deserialize)]
struct Task {
    arrival: u32,
    job: String,
    /// A letter, the task's number in its job, and the numbers of those it waits for: `J25_16_18`.
    name: String,
    seconds: u32,
    cpu: f32,
    memory: f32,
    instances: u32,
}

/// What all the tasks of a job ask for together. Job ids never repeat, but a recurring workflow's shape does.
#[derive(Default)]
struct Workflow {
    shape: u64,
    tasks: u32,
    instances: f32,
}

impl AlibabaTasks {
    pub fn read(path: &Path) -> Result<Self> {
        let tasks: Vec<Task> = records(path, csv::ReaderBuilder::new().has_headers(false), LAYOUT)?;
        let mut workflows = HashMap::<&str, Workflow>::new();
        for (number, task) in (1..).zip(&tasks) {
            if ![task.cpu, task.memory].iter().all(|amount| (0.0..f32::INFINITY).contains(amount)) {
                return Err(problem(path, format!("row {number}: CPU and memory must be numbers from zero up")));
            }
            let workflow = workflows.entry(&task.job).or_default();
            workflow.shape = workflow.shape.wrapping_add(text_key(task.name.as_bytes()));
            workflow.tasks += 1;
            workflow.instances += task.instances as f32;
        }
        let example = |task: &Task| {
            let workflow = &workflows[task.job.as_str()];
            let numbers = [
                task.cpu,
                task.memory,
                task.instances as f32,
                task.arrival as f32,
                task.name.matches('_').count() as f32,
                workflow.tasks as f32,
                workflow.instances,
                0.0,
            ];
            let categories = [workflow.shape, text_key(task.name.as_bytes())];
            Example { inputs: Inputs { categories, numbers }, seconds: task.seconds as f32 }
        };
        Ok(Self(tasks.iter().map(example).collect()))
    }
}
