//! The policy for `scontrol update`, where the hook sees the update but not the job.

use super::Context;
use super::advice::TIME_MIN_CLEARED;
use crate::controller::Mode;
use crate::units::Minutes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Update<'a> {
    /// Who asks for it.
    pub user: &'a str,
    /// Whether that is root or Slurm's user.
    pub privileged: bool,
    /// It sets the limit, partition, QOS, account, reservation or deadline, on which the estimate's checks rested.
    pub voids_estimate: bool,
    pub time_min: Option<Minutes>,
    /// The job may carry an estimate from an earlier configuration.
    pub may_be_estimated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpdateDecision {
    Leave,
    ClearEstimate,
    ClearOwnTimeMin,
}

impl UpdateDecision {
    pub fn message(self) -> Option<String> {
        (self == Self::ClearOwnTimeMin).then(|| format!("spredict: {TIME_MIN_CLEARED}"))
    }
}

pub fn decide_update(update: &Update, context: &Context) -> UpdateDecision {
    let Context { config, scheduler, .. } = context;
    let watching = config.highest_mode() == Mode::Watch;
    if context.acting().is_err() || (watching && !update.may_be_estimated) || scheduler.soft_limits().is_err() {
        return UpdateDecision::Leave;
    }
    let may_set_own =
        watching || update.privileged || config.allow_user_time_min || config.exclude.covers_user(update.user);
    match update.time_min {
        Some(Minutes(1..)) if !may_set_own => UpdateDecision::ClearOwnTimeMin,
        None if update.voids_estimate => UpdateDecision::ClearEstimate,
        _ => UpdateDecision::Leave,
    }
}
