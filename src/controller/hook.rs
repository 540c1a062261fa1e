//! One call of the submit hook: predicts, decides, and words the result.

use super::admin_comment::Mark;
use super::backlog::{Backlog, WatchedJob};
use super::log_line::LogLine;
use super::policy::{Update, UpdateDecision, decide_update};
use super::{Config, Context, Job, Mode, Scheduler, Submission, decide};
use crate::live::Loaded;
use crate::units::Timestamp;

#[derive(Debug, Default)]
pub struct Answer {
    pub changes: Mark,
    /// For the user.
    pub message: Option<String>,
    /// For slurmctld's log, which only admins read.
    pub log: Option<String>,
}

/// Changes nothing unless the configuration, the facts and the model are all there.
pub fn on_submit(
    loaded: &Loaded,
    backlog: Option<&Backlog>,
    scheduler: Scheduler,
    uid: u32,
    submission: Submission,
    now: Timestamp,
) -> Answer {
    let (Some(config), Some(facts), Some(model)) = (&loaded.config, &loaded.facts, &loaded.model) else {
        return Answer::default();
    };
    let job = Job::new(Submission { user: facts.user_name(uid).unwrap_or_default(), ..submission }, facts);
    let (request, settings) = (job.request(), config.settings(job.partition));
    let (plan_quantile, every_job) = (settings.plan_quantile, config.log_every_job);
    if settings.mode == Mode::Watch
        && backlog.is_some_and(|backlog| backlog.accepts(WatchedJob::new(uid, &request, now, plan_quantile, every_job)))
    {
        return Answer::default();
    }
    let prediction = model.predict(&request, now);
    let decision = decide(&job, &prediction, &Context { config, scheduler, service: loaded.service(), now });
    let log = LogLine { uid, request, plan_quantile, prediction: &prediction, decision: &decision }.text(every_job);
    Answer { changes: decision.mark(), message: decision.message(), log }
}

/// Needs no model or configuration: estimates that are already queued must be cleared without them too.
pub fn on_update(loaded: &Loaded, scheduler: Scheduler, uid: u32, update: Update, now: Timestamp) -> UpdateDecision {
    let watching = Config::default();
    let config = loaded.config.as_deref().unwrap_or(&watching);
    let user = loaded.facts.as_ref().and_then(|facts| facts.user_name(uid)).unwrap_or_default();
    decide_update(&Update { user, ..update }, &Context { config, scheduler, service: loaded.service(), now })
}
