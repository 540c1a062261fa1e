//! A user, who works in sessions: mostly by day, on one habit at a time.

use rand::Rng;
use spredict::{JobId, JobPart, Seconds};

use super::Draft;
use super::habit::{Habit, log_normal};
use crate::history::{End, Job};

struct Session {
    /// From the start of the history.
    start: u32,
    habit: usize,
    jobs: u32,
}

/// Adds exactly `jobs` jobs.
pub(super) fn add(draft: &mut Draft, index: usize, jobs: usize) {
    let name = format!("user{:02}", index + 1);
    let owner = Job {
        user: draft.texts.intern(name.as_bytes()),
        account: draft.texts.intern(format!("project{:02}", index / 6 + 1).as_bytes()),
        qos: draft.texts.intern(b"normal"),
        ..Job::default()
    };
    let mut habits: Vec<_> = (0..draft.rng.random_range(2..=6)).map(|_| Habit::new(draft, &name, owner)).collect();
    for session in plan(draft, &habits, jobs as u32) {
        submit(draft, &mut habits[session.habit], &session);
    }
}

fn plan(draft: &mut Draft, habits: &[Habit], mut jobs_left: u32) -> Vec<Session> {
    let Draft { rng, span, .. } = draft;
    let mut sessions = Vec::new();
    while jobs_left > 0 {
        // The smaller of two draws favours the first habits.
        let habit = rng.random_range(0..habits.len()).min(rng.random_range(0..habits.len()));
        let jobs = match habits[habit].array_tasks {
            0 => log_normal(rng, 3.0, 0.9).ceil() as u32,
            tasks => tasks * rng.random_range(1..=2),
        };
        let hours = if rng.random_bool(0.7) { 8..18 } else { 0..24 };
        let hour = rng.random_range(0..span.0 / 86_400) * 24 + rng.random_range(hours);
        sessions.push(Session { start: hour * 3600 + rng.random_range(0..3600), habit, jobs: jobs.min(jobs_left) });
        jobs_left = jobs_left.saturating_sub(jobs);
    }
    sessions.sort_by_key(|session| session.start);
    sessions
}

fn submit(draft: &mut Draft, habit: &mut Habit, session: &Session) {
    let all_at_once = draft.rng.random_bool(0.25);
    let (mut clock, mut jobs_left) = (session.start, session.jobs);
    while jobs_left > 0 {
        let array_tasks = habit.array_tasks.min(jobs_left);
        let request = Job { submitted: draft.since.plus(Seconds(clock)), array_tasks, ..habit.next_request(draft) };
        let number = draft.provisional_number();
        let mut longest = 0;
        for task in 0..array_tasks.max(1) {
            let part = if array_tasks > 0 { JobPart::ArrayTask(task) } else { JobPart::Whole };
            let (outcome, runtime) = habit.fate(&mut draft.rng);
            let end = Some(End { at: request.submitted, outcome, runtime });
            draft.jobs.push(Job { id: JobId { number, part }, end, ..request });
            longest = longest.max(runtime.0);
            jobs_left -= 1;
        }
        let pause = if all_at_once { 2 } else { longest + log_normal(&mut draft.rng, 240.0, 1.0) as u32 };
        // Sessions that outlast the history continue at its start, which keeps the load even.
        clock = (clock + pause) % draft.span.0;
    }
}
