//! Decides which rows are the same run, and which are tasks of one array.

use std::cmp::Reverse;

use rayon::prelude::*;
use spredict::{JobPart, Timestamp};

use crate::history::{Job, Text};

/// How many clusters may share an id and a submit time, and still have their repeats found.
const NEIGHBOURS: usize = 16;

/// Sorts the jobs, keeping the most advanced row of each run, and of equals the last.
/// Returns the positions that the other rows had.
pub(super) fn put_in_order_once(jobs: &mut Vec<Job>, file_of: impl Fn(usize) -> usize) -> Vec<usize> {
    let key = |job: &Job| (job.submitted, job.id);
    if jobs.is_sorted_by(|a, b| key(a) < key(b)) {
        return Vec::new();
    }
    // Sorting positions moves each job once, and a stable sort makes use of the order that files mostly have.
    let mut origins: Vec<u32> = (0..jobs.len() as u32).collect();
    origins.par_sort_by_key(|&at| key(&jobs[at as usize]));
    rearrange(jobs, origins.clone());
    let (mut repeats, mut read, mut written) = (Vec::new(), 0, 0);
    while read < jobs.len() {
        let second = jobs[read..].iter().take_while(|job| job.submitted == jobs[read].submitted).count();
        let rows = read..read + second;
        read = rows.end;
        if jobs[rows.clone()].is_sorted_by(|a, b| a.id < b.id) {
            if written < rows.start {
                jobs.copy_within(rows, written);
            }
            written += second;
        } else {
            let mut rows: Vec<_> = rows.map(|at| (jobs[at], origins[at] as usize)).collect();
            let kept = distinct_runs(&mut rows, &file_of, &mut repeats);
            jobs[written..][..kept.len()].copy_from_slice(&kept);
            written += kept.len();
        }
    }
    jobs.truncate(written);
    repeats.sort_unstable();
    repeats
}

/// Puts the job from position `origins[n]` at position n.
fn rearrange(jobs: &mut [Job], mut origins: Vec<u32>) {
    for first in 0..jobs.len() {
        let mut at = first;
        while origins[at] as usize != first && origins[at] as usize != at {
            let origin = std::mem::replace(&mut origins[at], at as u32) as usize;
            jobs.swap(at, origin);
            at = origin;
        }
        origins[at] = at as u32;
    }
}

/// Takes the rows of one submit time with their positions, and adds the positions of repeats to `repeats`.
fn distinct_runs(rows: &mut [(Job, usize)], file_of: impl Fn(usize) -> usize, repeats: &mut Vec<usize>) -> Vec<Job> {
    let namesakes = |&(job, position): &(Job, usize)| (job.id, job.user, job.cluster, file_of(position));
    rows.sort_by_key(|row| (namesakes(row), span(&row.0)));
    rows.chunk_by_mut(|a, b| namesakes(a) == namesakes(b)).for_each(number_hidden_tasks);
    rows.sort_unstable_by_key(|&(job, position)| {
        (job.id, job.user, Reverse((job.started, job.end.is_some(), position)))
    });
    let mut kept: Vec<Job> = Vec::new();
    for &mut (job, position) in rows {
        if kept.iter().rev().take(NEIGHBOURS).any(|better| is_same_run(better, &job)) {
            repeats.push(position);
        } else {
            kept.push(job);
        }
    }
    kept.sort_by_key(Job::order);
    kept
}

fn is_same_run(better: &Job, job: &Job) -> bool {
    let unknown = Text::default();
    (better.id, better.user) == (job.id, job.user)
        && (job.started.is_none() || job.started == better.started)
        && (job.cluster == better.cluster || job.cluster == unknown || better.cluster == unknown)
}

fn span(job: &Job) -> Option<(Timestamp, Timestamp)> {
    Some((job.started?, job.end?.at))
}

/// Some data sets give all tasks of an array the same id. Runs of one job that overlap in time give that away.
fn number_hidden_tasks(namesakes: &mut [(Job, usize)]) {
    let overlap =
        |pair: &[(Job, usize)]| span(&pair[0].0).zip(span(&pair[1].0)).is_some_and(|(a, b)| a != b && b.0 < a.1);
    if namesakes[0].0.id.part == JobPart::Whole && namesakes.windows(2).any(overlap) {
        (0..).zip(namesakes).for_each(|(task, (job, _))| job.id.part = JobPart::ArrayTask(task));
    }
}

/// Gives each task the number of distinct tasks in its array, which a requeue does not change.
pub(super) fn count_array_tasks(jobs: &mut [Job]) {
    let task_of = |(at, job): (u32, &Job)| match job.id.part {
        JobPart::ArrayTask(task) => Some(((job.id.number, job.user, job.cluster), task, at)),
        _ => None,
    };
    let mut tasks: Vec<_> = (0..).zip(&*jobs).filter_map(task_of).collect();
    tasks.par_sort();
    for array in tasks.chunk_by(|a, b| a.0 == b.0) {
        let size = array.chunk_by(|a, b| a.1 == b.1).count() as u32;
        array.iter().for_each(|&(.., at)| jobs[at as usize].array_tasks = size);
    }
}
