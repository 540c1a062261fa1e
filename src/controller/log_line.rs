//! What slurmctld's log says of one submission.

use std::fmt::{self, Write};

use super::policy::LIKELY_TIMEOUT;
use super::{Decision, Skip};
use crate::prediction::Prediction;
use crate::request::JobRequest;

/// How much of a user's text goes into a log line.
const LOGGED_BYTES: usize = 64;

pub struct LogLine<'a> {
    pub uid: u32,
    pub request: JobRequest<'a>,
    pub plan_quantile: f32,
    pub prediction: &'a Prediction,
    pub decision: &'a Decision,
}

impl LogLine<'_> {
    fn flag(&self) -> Option<&'static str> {
        let failure = &self.prediction.failure;
        let timeout = (failure.timeout_probability >= LIKELY_TIMEOUT).then_some("likely to hit its limit");
        failure.flagged.then_some("likely to fail").or(timeout)
    }

    /// Without `every_job`, only a flagged job has a line.
    pub fn text(&self, every_job: bool) -> Option<String> {
        (every_job || self.flag().is_some()).then(|| {
            let mut text = String::with_capacity(512);
            self.write(&mut text).expect("a String takes any text");
            text
        })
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
        let plan = runtime.plan_at(self.plan_quantile);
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
