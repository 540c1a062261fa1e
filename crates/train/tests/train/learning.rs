//! What a model learns, and the promises that it keeps while jobs change.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spredict::forest::Forest;
use spredict::forests::Forests;
use spredict::network::Network;
use spredict::{EventKind, JobEvent, JobId, JobRequest, Minutes, Model, Outcome, Prediction, Seconds, Timestamp};
use spredict_history::{End, History, Job, synthetic};
use spredict_train::{Evaluation, MIN_COMPLETED_JOBS, Options, default_split, fit, forecast_from, train};

use crate::{HISTORY, MODEL, bytes_of, changed, fit_at_split};

/// A model and a user whom it has never seen, who runs one job after another.
struct Newcomer {
    model: Model,
    request: JobRequest<'static>,
    now: Timestamp,
    jobs: u32,
}

impl Newcomer {
    fn new(limit: Minutes) -> Self {
        let request =
            JobRequest { user: b"new", name: b"fold_1", time_limit: Some(limit), cpus: 4, ..Default::default() };
        Self { model: MODEL.clone(), request, now: MODEL.as_of(), jobs: 0 }
    }

    fn predict(&self) -> Prediction {
        self.model.predict(&self.request, self.now)
    }

    fn run(&mut self, outcome: Outcome, runtime: Seconds) {
        self.jobs += 1;
        let (submitted, ended) = (self.now, self.now.plus(runtime));
        let end = EventKind::Ended { outcome, runtime: Some(runtime) };
        for (at, kind) in [(submitted, EventKind::Submitted), (submitted, EventKind::Started), (ended, end)] {
            self.model.observe(&JobEvent { job: JobId::whole(self.jobs), submitted, at, kind, request: self.request });
        }
        self.now = ended.plus(Seconds(300));
    }
}

fn evaluated(history: &History, mut model: Model) -> Evaluation {
    let split = default_split(history);
    Evaluation::of(history, split, forecast_from(history, split, &mut model))
}

#[test]
fn it_beats_the_baselines() {
    let it = evaluated(&HISTORY, MODEL.clone());
    let [ours, limit, recent] = [it.spredict, it.user_limit, it.recent_jobs].map(|figures| figures.overall);
    let accuracy = ours.runtime.unwrap().accuracy;
    assert!(accuracy > 0.1 + limit.runtime.unwrap().accuracy && accuracy > 0.1 + recent.runtime.unwrap().accuracy);
    assert!(ours.failure.unwrap().auc > recent.failure.unwrap().auc);
}

#[test]
fn it_finds_nothing_in_random_outcomes() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let noise = changed(&HISTORY, |job| {
        let outcome = if random.random_bool(0.3) { Outcome::Failed } else { Outcome::Completed };
        job.end = job.end.map(|end| End { outcome, ..end });
    });
    let auc = evaluated(&noise, fit_at_split(&noise)).spredict.overall.failure.unwrap().auc.unwrap();
    assert!((0.42..0.58).contains(&auc), "{auc}");
}

#[test]
fn a_new_users_habit_is_learnt_from_events() {
    let mut user = Newcomer::new(Minutes(600));
    assert_eq!((user.predict().runtime.history, user.predict().failure.flagged), (0, false));
    (0..20).for_each(|n| user.run(Outcome::Completed, Seconds(700 + n % 5)));
    user.request.name = b"Fold_77";
    let runtime = user.predict().runtime;
    assert_eq!(runtime.history, 20);
    assert!((690..720).contains(&runtime.likely.0) && (704..18_000).contains(&runtime.limit.0), "{runtime:?}");
    assert_eq!(user.model.past_jobs(&user.request)[0].job, JobId::whole(20));

    (0..10).for_each(|_| user.run(Outcome::OutOfMemory, Seconds(9)));
    let failure = user.predict().failure;
    assert!(failure.flagged, "{failure:?}");
    assert_eq!(failure.reason.to_string(), "10 of the last 10 similar jobs failed (10 out of memory)");

    user.request.user = b"other";
    assert_eq!(user.predict().failure.reason.to_string(), "no earlier jobs of this user are known");
    assert_eq!((user.model.past_jobs(&user.request), user.predict().failure.fails_after), (vec![], None));
}

#[test]
fn an_array_that_could_spend_the_budget_at_once_keeps_its_limit() {
    let mut user = Newcomer::new(Minutes(600));
    (0..40).for_each(|_| user.run(Outcome::Completed, Seconds(700)));
    assert!(user.predict().runtime.limit < Minutes(300).seconds());
    user.request.array_tasks = 1000;
    assert_eq!(user.predict().runtime.limit, Minutes(600).seconds());
}

#[test]
fn the_network_learns_what_the_rhythm_of_submission_says() {
    let (mut random, mut submitted) = (ChaCha8Rng::seed_from_u64(1), HISTORY.jobs()[0].submitted);
    let jobs = (0..3000).map(|n| {
        let (pause, runtime) = if random.random_bool(0.5) { (400, Seconds(20)) } else { (5000, Seconds(200)) };
        submitted = submitted.plus(Seconds(pause));
        let end = End { at: submitted.plus(runtime), outcome: Outcome::Completed, runtime };
        Job { id: JobId::whole(n), submitted, started: Some(submitted), end: Some(end), ..Job::default() }
    });
    let history = History::new(jobs.collect(), Default::default());
    let model = fit_at_split(&history);
    let accuracy_with = |network| {
        let runtime = Forest::new(model.forests().runtime.features(), Vec::new()).unwrap();
        let forests = Forests { network, runtime, ..model.forests().clone() };
        let model = Model::new(model.about().clone(), forests, model.memory().clone());
        evaluated(&history, model).spredict.overall.runtime.unwrap().accuracy
    };
    let [learnt, rule] = [model.forests().network.clone(), Network::ZERO].map(accuracy_with);
    assert!(learnt > 0.95 && rule < 0.7, "{learnt} against {rule}");
}

#[test]
fn one_users_runtimes_do_not_reach_another() {
    let answers_to_a_stranger = |seconds, owners: &[&'static [u8]]| {
        let mut user = Newcomer::new(Minutes(600));
        for &owner in owners {
            user.request.user = owner;
            (0..10).for_each(|_| user.run(Outcome::Completed, Seconds(seconds)));
        }
        // At one moment, since the hour is a feature.
        (user.request.user, user.now) = (b"stranger", MODEL.as_of().plus(Seconds(1_000_000)));
        user.predict().runtime
    };
    let [short, long] = [907, 9007].map(|seconds| answers_to_a_stranger(seconds, &[b"a", b"b"]));
    assert!(short.likely != Seconds(907) && long.likely != Seconds(9007));
    assert_eq!((short.likely, short.curve), (long.likely, long.curve));
    let [one, other] = [9007, 9023].map(|seconds| answers_to_a_stranger(seconds, &[b"a", b"b", b"c"]));
    assert_eq!((one.likely, one.curve), (other.likely, other.curve));
    assert!(one.likely != Seconds(9007) && one.curve.seconds != long.curve.seconds);
}

#[test]
fn a_timeout_is_a_lower_bound() {
    let mut user = Newcomer::new(Minutes(60));
    (0..10).for_each(|_| user.run(Outcome::Completed, Seconds(60)));
    (0..10).for_each(|_| user.run(Outcome::Timeout, Seconds(3600)));
    assert!(user.predict().failure.timeout_probability > 0.5);
    user.request.time_limit = Some(Minutes(240));
    let runtime = user.predict().runtime;
    assert!(runtime.likely >= Seconds(3600) && runtime.plan >= Seconds(3600), "{runtime:?}");
    assert_eq!(runtime.limit, Minutes(240).seconds());
}

#[test]
fn safe_limits_keep_their_budget_when_habits_mislead() {
    let (mut user, mut outrun) = (Newcomer::new(Minutes(600)), 0);
    for job in 1..=4000 {
        // Three times the budget, and too rare for the memory to hold.
        let runtime = Seconds(if job % 33 == 0 { 35_000 } else { 100 });
        outrun += u32::from(runtime > user.predict().runtime.limit);
        user.run(Outcome::Completed, runtime);
    }
    assert!((1..=40).contains(&outrun), "{outrun}");
}

#[test]
fn the_same_history_gives_the_same_file_on_any_number_of_threads() {
    let expected = bytes_of(&MODEL);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert!(pool.install(|| bytes_of(&fit_at_split(&HISTORY))) == expected);
}

#[test]
fn too_little_history_is_told_how_much_is_needed() {
    for history in [History::default(), synthetic(100, 1)] {
        let message = train(&history, &Options::default(), &|_| {}).unwrap_err().to_string();
        assert!(message.contains(&format!("at least {MIN_COMPLETED_JOBS} completed jobs")), "{message}");
    }
}

#[test]
fn a_history_without_any_variety_trains() {
    let first = HISTORY.jobs()[0];
    let end = End { at: first.submitted.plus(Seconds(50)), outcome: Outcome::Completed, runtime: Seconds(50) };
    for time_limit in [None, Some(Minutes(10))] {
        let job = Job { submitted: first.submitted, time_limit, ..Default::default() };
        let jobs = (0..1000).map(|n| Job { id: JobId::whole(n), started: Some(job.submitted), end: Some(end), ..job });
        let (history, now) = (History::new(jobs.collect(), Default::default()), end.at.plus(Seconds(99)));
        let predicted = fit(&history, now, &Options::default(), &|_| {}).unwrap().predict(&history.request(&job), now);
        assert!((45..=55).contains(&predicted.runtime.likely.0) && !predicted.failure.flagged, "{predicted:?}");
    }
}
