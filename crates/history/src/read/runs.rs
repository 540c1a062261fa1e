//! Decides which rows are the same run, and which are tasks of one array.

use std::cmp::Reverse;

use hashbrown::HashMap;
use rayon::prelude::*;
use spredict::{JobPart, Timestamp};

use crate::history::{Job, Text};

/// How many clusters may share an id and a submit time, and still have their repeats found.
const NEIGHBOURS: usize = 16;

/// Keeps the most advanced row of each run, and of equals the last. Returns the positions that the others had.
pub(super) fn keep_each_once(jobs: &mut Vec<Job>, file_of: impl Fn(usize) -> usize) -> Vec<usize> {
    let mut repeats = Vec::new();
    for mut namesakes in namesakes(jobs) {
        for in_one_file in namesakes.chunk_by_mut(|&a, &b| file_of(a) == file_of(b)) {
            number_hidden_tasks(jobs, in_one_file);
        }
        namesakes.sort_unstable_by_key(|&at| (jobs[at].id, Reverse((jobs[at].started, jobs[at].end.is_some(), at))));
        let mut kept: Vec<&Job> = Vec::new();
        for at in namesakes {
            if kept.iter().rev().take(NEIGHBOURS).any(|better| is_same_run(better, &jobs[at])) {
                repeats.push(at);
            } else {
                kept.push(&jobs[at]);
            }
        }
    }
    repeats.sort_unstable();
    if !repeats.is_empty() {
        let (mut positions, mut doomed) = (0.., repeats.iter().peekable());
        jobs.retain(|_| {
            let position = positions.next();
            doomed.next_if(|&&repeat| Some(repeat) == position).is_none()
        });
    }
    repeats
}

/// The positions, in order, of rows that share submit time, id and user.
fn namesakes(jobs: &[Job]) -> Vec<Vec<usize>> {
    let key = |&at: &u32| {
        let job = &jobs[at as usize];
        (job.submitted, job.id, job.user)
    };
    let mut order: Vec<u32> = (0..jobs.len() as u32).collect();
    order.par_sort_by_key(key);
    let groups = order.par_chunk_by(|a, b| key(a) == key(b)).filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|&at| at as usize).collect()).collect()
}

fn is_same_run(better: &Job, job: &Job) -> bool {
    let unknown = Text::default();
    better.id == job.id
        && (job.started.is_none() || job.started == better.started)
        && (job.cluster == better.cluster || job.cluster == unknown || better.cluster == unknown)
}

/// Some data sets give all tasks of an array the same id. Runs of one job that overlap in time give that away.
fn number_hidden_tasks(jobs: &mut [Job], rows: &mut [usize]) {
    let span = |job: &Job| Some((job.started?, job.end?.at));
    rows.sort_by_key(|&at| span(&jobs[at]));
    let overlap = |pair: &[usize]| {
        let (a, b) = (&jobs[pair[0]], &jobs[pair[1]]);
        let differ_and_meet = |(a, b): ((Timestamp, Timestamp), (Timestamp, Timestamp))| a != b && b.0 < a.1;
        a.id.part == JobPart::Whole && a.cluster == b.cluster && span(a).zip(span(b)).is_some_and(differ_and_meet)
    };
    if rows.windows(2).any(overlap) {
        (0..).zip(rows).for_each(|(task, at)| jobs[*at].id.part = JobPart::ArrayTask(task));
    }
}

/// Gives each task the number of distinct tasks in its array, which a requeue does not change.
pub(super) fn count_array_tasks(jobs: &mut [Job]) {
    let task_of = |job: &Job| match job.id.part {
        JobPart::ArrayTask(task) => Some(((job.id.number, job.user, job.cluster), task)),
        _ => None,
    };
    let mut tasks: Vec<_> = jobs.par_iter().filter_map(task_of).collect();
    tasks.par_sort_unstable();
    tasks.dedup();
    let sizes: HashMap<_, _> =
        tasks.chunk_by(|a, b| a.0 == b.0).map(|array| (array[0].0, array.len() as u32)).collect();
    jobs.par_iter_mut().for_each(|job| job.array_tasks = task_of(job).map_or(0, |(array, _)| sizes[&array]));
}
