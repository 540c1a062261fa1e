use std::cell::RefCell;
use std::collections::HashMap;

use spredict::{EventKind, JobEvent, JobId, JobRequest, Timestamp};
use spredict_history::Synthetic;
use spredict_simulate::closed_loop::ClosedLoop;
use spredict_simulate::scheduler::{Advice, Rules, replay_easy};
use spredict_simulate::site::Site;
use spredict_simulate::workload::Workload;
use spredict_train::{DELAY, Forecast, Forecaster, default_split};

/// Notes when it hears that each job ended.
struct Spy<'a> {
    newest: Timestamp,
    ends: &'a RefCell<HashMap<JobId, Timestamp>>,
}

impl Forecaster for Spy<'_> {
    fn observe(&mut self, event: &JobEvent) {
        assert!(event.at >= self.newest, "events come in order of time");
        self.newest = event.at;
        if matches!(event.kind, EventKind::Ended { .. }) {
            assert_eq!(self.ends.borrow_mut().insert(event.job, event.at), None, "each end comes once");
        }
    }

    fn forecast(&self, _: &JobRequest, _: Timestamp) -> Forecast {
        Forecast::default()
    }
}

#[test]
fn the_predictor_hears_of_an_end_only_after_the_simulated_one() {
    let site = Synthetic::new(2000, 3).generate();
    let period = default_split(&site.history)..Timestamp(i64::MAX);
    let workload = Workload::new(&site.history, &Site::of(site.cpus), period).unwrap().perturbed(1);
    let ends = RefCell::default();
    let advise = |spy: &Spy, _, _: &JobRequest, now: Timestamp| {
        assert!(spy.newest <= now.minus(DELAY));
        Advice::default()
    };
    let mut advisor = ClosedLoop::new(&workload, Spy { newest: Timestamp(0), ends: &ends }, advise);
    let runs = replay_easy(&workload.tasks, site.cpus, Rules::default(), &mut advisor);

    let last_delivery = workload.tasks.last().unwrap().submitted.minus(DELAY);
    let mut unlike_the_history = 0;
    for (task, run) in runs.iter().enumerate().skip(workload.carried) {
        let (job, heard) = (workload.job(task), (run.ended() <= last_delivery).then_some(run.ended()));
        assert_eq!(ends.borrow().get(&job.id).copied(), heard);
        unlike_the_history += usize::from(heard.is_some_and(|at| at != job.end.unwrap().at));
    }
    assert!(unlike_the_history > 100);
}
