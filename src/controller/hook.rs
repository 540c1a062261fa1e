//! One call of the submit hook: predicts, decides, and words the result.

use std::fmt::{self, Write};

use super::admin_comment::Mark;
use super::policy::{LIKELY_TIMEOUT, Update, UpdateDecision, decide_update};
use super::{Config, Context, Decision, Job, Scheduler, Settings, Skip, Submission, decide};
use crate::live::Loaded;
use crate::prediction::Prediction;
use crate::request::JobRequest;
use crate::units::Timestamp;

/// How much of a user's text goes into a log line.
const LOGGED_BYTES: usize = 64;

#[derive(Debug, Default)]
pub struct Answer {
    pub changes: Mark,
    /// For the user.
    pub message: Option<String>,
    /// For slurmctld's log, which only admins read.
    pub log: Option<String>,
}

/// Changes nothing unless the configuration, the facts and the model are all there.
pub fn on_submit(loaded: &Loaded, scheduler: Scheduler, uid: u32, submission: Submission, now: Timestamp) -> Answer {
    let (Some(config), Some(facts), Some(model)) = (&loaded.config, &loaded.facts, &loaded.model) else {
        return Answer::default();
    };
    let job = Job::new(Submission { user: facts.user_name(uid).unwrap_or_default(), ..submission }, facts);
    let request = job.request();
    let prediction = model.predict(&request, now);
    let decision = decide(&job, &prediction, &Context { config, scheduler, service: loaded.service(), now });
    let settings = config.settings(job.partition);
    let line = LogLine { uid, request, settings, prediction: &prediction, decision: &decision };
    let log = (config.log_every_job || line.flag().is_some()).then(|| line.text());
    Answer { changes: decision.mark(), message: decision.message(), log }
}

/// Needs no model or configuration: estimates that are already queued must be cleared without them too.
pub fn on_update(loaded: &Loaded, scheduler: Scheduler, uid: u32, update: Update, now: Timestamp) -> UpdateDecision {
    let watching = Config::default();
    let config = loaded.config.as_deref().unwrap_or(&watching);
    let user = loaded.facts.as_ref().and_then(|facts| facts.user_name(uid)).unwrap_or_default();
    decide_update(&Update { user, ..update }, &Context { config, scheduler, service: loaded.service(), now })
}

struct LogLine<'a> {
    uid: u32,
    request: JobRequest<'a>,
    settings: Settings,
    prediction: &'a Prediction,
    decision: &'a Decision,
}

impl LogLine<'_> {
    fn flag(&self) -> Option<&'static str> {
        let failure = &self.prediction.failure;
        let timeout = (failure.timeout_probability >= LIKELY_TIMEOUT).then_some("likely to hit its limit");
        failure.flagged.then_some("likely to fail").or(timeout)
    }

    fn text(&self) -> String {
        let mut text = String::with_capacity(512);
        self.write(&mut text).expect("a String takes any text");
        text
    }

    fn write(&self, line: &mut String) -> fmt::Result {
        let (Prediction { runtime, failure }, request) = (self.prediction, self.request);
        write!(line, "{}: uid={}", self.flag().unwrap_or("predicted"), self.uid)?;
        let JobRequest { user, name, partition, account, qos, cpus, nodes, gpus, array_tasks, .. } = request;
        for (key, text) in
            [("user", user), ("name", name), ("partition", partition), ("account", account), ("qos", qos)]
        {
            write!(line, " {key}={}", Quoted(text))?;
        }
        let (limit, memory) = (request.time_limit.unwrap_or_default().0, request.memory.unwrap_or_default().0);
        write!(line, " time_limit_minutes={limit} cpus={cpus} nodes={nodes} memory_mib={memory}")?;
        write!(line, " gpus={gpus} array_tasks={array_tasks}")?;
        let plan = runtime.plan_at(self.settings.plan_quantile);
        write!(line, " runtime_s={} plan_s={} limit_s={}", runtime.likely.0, plan.0, runtime.limit.0)?;
        write!(line, " history={} failure_probability={:.3}", runtime.history, failure.probability)?;
        write!(line, " timeout_probability={:.3}", failure.timeout_probability)?;
        if self.flag().is_some() {
            write!(line, " ({})", failure.reason)?;
        }
        let (Decision { fill, estimate, nudge, .. }, changes) = (self.decision, self.decision.mark());
        if !changes.is_empty() {
            write!(line, "; set {changes}")?;
        }
        for (what, skip) in [("fill", fill.err()), ("estimate", estimate.err()), ("nudge", nudge.err())] {
            if let Some(skip) = skip.filter(|&skip| skip != Skip::NotEnabled) {
                write!(line, "; no {what}: {skip}")?;
            }
        }
        Ok(())
    }
}

/// Printable ASCII in quotes, so that no name can start a line of its own or steer a terminal.
struct Quoted<'a>(&'a [u8]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(LOGGED_BYTES));
        write!(f, "\"{}\"{}", shown.escape_ascii(), if rest.is_empty() { "" } else { "..." })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_inside_its_quotes() {
        assert_eq!(Quoted(b"a\" b\n\x1b[2J\xff%s").to_string(), r#""a\" b\n\x1b[2J\xff%s""#);
        assert_eq!(Quoted(&[b'x'; 1000]).to_string().len(), LOGGED_BYTES + 5);
    }
}
