//! `scontrol update`, for many jobs at a time.

use spredict::controller::TimeLimit;
use spredict::controller::admin_comment::Mark;
use spredict::{JobId, JobPart, Minutes};

/// What is `None` stays as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Update {
    pub limit: Option<TimeLimit>,
    pub time_min: Option<Minutes>,
    pub site_factor: Option<i32>,
    /// It goes in the same request as the limit, so that the two agree on whose limit it is.
    pub admin_comment: Option<String>,
    /// Our changes that are in force afterwards.
    pub left: Mark,
}

impl Update {
    pub fn assignments(&self) -> Vec<String> {
        let assignments = [
            self.limit.map(|limit| format!("TimeLimit={limit}")),
            self.time_min.map(|time_min| format!("TimeMin={}", time_min.0)),
            self.site_factor.map(|factor| format!("SiteFactor={factor}")),
            self.admin_comment.as_ref().map(|comment| format!("AdminComment={comment}")),
        ];
        assignments.into_iter().flatten().collect()
    }
}

/// Such as `7,8_[1,2]`. Naming an array's waiting tasks together keeps Slurm from splitting its record.
pub(super) fn job_list(sorted: &[JobId]) -> String {
    let task = |id: &JobId| if let JobPart::ArrayTask(task) = id.part { Some(task.to_string()) } else { None };
    let arrays = sorted.chunk_by(|a, b| a.number == b.number && task(a).and(task(b)).is_some());
    let names = arrays.map(|jobs| match jobs {
        [job] => job.to_string(),
        _ => format!("{}_[{}]", jobs[0].number, Vec::from_iter(jobs.iter().filter_map(task)).join(",")),
    });
    Vec::from_iter(names).join(",")
}
