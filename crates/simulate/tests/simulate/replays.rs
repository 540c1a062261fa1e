//! From a history to figures and to a choice.

use spredict::controller::{Config, Mode};
use spredict::{JobId, Minutes, Outcome, Seconds, Timestamp};
use spredict_history::{End, History, Job, Synthetic, Texts};
use spredict_simulate::site::Site;
use spredict_simulate::{Choice, Comparison, Planner, Policy, Recommendation, Setup, TestPeriod, tune};
use spredict_train::{Options, default_split, fit};

fn job(number: u32, submitted: i64, started: i64, runtime: u32, cpus: u32) -> Job {
    let (started, runtime) = (Timestamp(started), Seconds(runtime));
    let end = Some(End { at: started.plus(runtime), outcome: Outcome::Completed, runtime });
    let (id, time_limit) = (JobId::whole(number), Some(Minutes(60)));
    Job { id, submitted: Timestamp(submitted), started: Some(started), end, time_limit, cpus, ..Job::default() }
}

fn compare(history: &History, split: i64, setup: &Setup, policies: &[Policy], config: &Config) -> Comparison {
    TestPeriod::new(history, Timestamp(split), setup).unwrap().compare(policies, config, None, &|_| {})
}

#[test]
fn figures_match_a_schedule_worked_by_hand() {
    // The first job is running at the split and holds the cluster until 1100. The next two then run in turn.
    let jobs =
        vec![job(1, 0, 0, 1100, 4), job(2, 1000, 5000, 100, 4), job(3, 1050, 6000, 5, 1), job(4, 1050, 7000, 9, 5)];
    let never_ran = Job { started: None, ..job(5, 1060, 1060, 0, 1) };
    let history = History::new([jobs, vec![never_ran]].concat(), Texts::default());
    let setup = Setup::new(Planner::Easy, Site::of(4), true, 1);
    let comparison = compare(&history, 1000, &setup, &[Policy::User], &Config::default());
    assert_eq!((comparison.jobs, comparison.left_out.too_wide, comparison.left_out.without_runtime), (2, 1, 1));
    let figures = &comparison.policies[&Policy::User].mean;
    assert_eq!(figures.bounded_slowdown, (200.0 / 100.0 + 155.0 / 10.0) / 2.0);
    assert_eq!((figures.wait_mean_s, figures.wait_p999_s, figures.wide_wait_mean_s), (125.0, 150.0, 100.0));
    assert_eq!((figures.utilisation, figures.jobs_killed), (1.0, 0.0));
}

#[test]
fn the_peak_counts_a_cpu_once_when_one_job_follows_another() {
    let jobs = vec![job(1, 0, 0, 100, 4), job(2, 0, 100, 100, 3), job(3, 0, 150, 10, 2)];
    assert_eq!(Site::at_peak_of(&History::new(jobs, Texts::default())).cpus, 5);
}

#[test]
fn the_plugins_refusals_hold_in_the_replay() {
    let site = Synthetic::new(6000, 1).generate();
    let slowdowns = |setup: &Setup| {
        let comparison =
            compare(&site.history, 0, setup, &[Policy::User, Policy::TrueRuntimes], &Choice::USUAL.config());
        Vec::from_iter(comparison.policies.values().map(|figures| figures.mean.bounded_slowdown))
    };
    let mut setup = Setup::new(Planner::Slurm, Site::of(site.cpus), false, 1);
    let nudged = slowdowns(&setup);
    assert!(nudged[1] < 0.8 * nudged[0], "{nudged:?}");
    setup.site.priority.max_age = Choice::USUAL.head_start.seconds();
    let refused = slowdowns(&setup);
    assert_eq!(refused[0], refused[1]);
}

#[test]
fn only_filling_without_the_guard_kills() {
    // No job has a limit, and one in fifty of the later ones runs far longer than any before.
    let unlimited = |number: u32| {
        let (at, runtime) =
            (100 * i64::from(number), if number > 400 && number.is_multiple_of(50) { 9_000_000 } else { 50 });
        Job { time_limit: None, ..job(number, at, at, runtime, 1) }
    };
    let history = History::new((1..=500).map(unlimited).collect(), Texts::default());
    let (split, setup) = (Timestamp(40_000), Setup::new(Planner::Easy, Site::of(8), true, 1));
    let model = fit(&history, split, &Options::default(), &|_| {}).unwrap();
    let killed = |fill_without_guard| {
        let config = Config { mode: Mode::Fill, fill_without_guard, ..Config::default() };
        let comparison = TestPeriod::new(&history, split, &setup).unwrap().compare(
            &[Policy::Spredict],
            &config,
            Some(&model),
            &|_| {},
        );
        comparison.policies[&Policy::Spredict].mean.jobs_killed
    };
    assert_eq!(killed(false), 0.0);
    assert!(killed(true) > 0.0);
}

#[test]
fn tuning_sees_nothing_of_the_test_period() {
    let site = Synthetic::new(2000, 2).generate();
    let (history, split) = (&site.history, default_split(&site.history));
    let mut texts = Texts::default();
    let altered = history.jobs().iter().map(|job| {
        let mut job = *job;
        for text in [
            &mut job.user,
            &mut job.name,
            &mut job.account,
            &mut job.partition,
            &mut job.qos,
            &mut job.work_dir,
            &mut job.submit_line,
        ] {
            *text = texts.intern(history.text(*text));
        }
        if let Some(end) = job.end.as_mut().filter(|end| end.at >= split) {
            *end = End {
                at: end.at.plus(Seconds(7000)),
                outcome: Outcome::Failed,
                runtime: Seconds(end.runtime.0 + 7000),
            };
        }
        job
    });
    let altered = History::new(altered.collect(), texts);
    let setup = Setup::new(Planner::Easy, Site::of(site.cpus), true, 1);
    let [first, second] = [history, &altered].map(|history| tune(history, split, &setup, &|_| {}).unwrap().trials);
    assert!(first.len() > 5);
    assert_eq!(first, second);
}

#[test]
fn the_recommended_lines_configure_the_choice_and_keep_the_sites_settings() {
    let mut setup = Setup::new(Planner::Slurm, Site::of(8), true, 1);
    setup.site.priority.configured = true;
    for choice in [Choice::USUAL, Choice { plan_quantile: None, ..Choice::USUAL }] {
        let lines = Recommendation::of(choice, &setup, None).spredict_toml;
        assert_eq!(lines.join("\n").parse::<Config>().unwrap(), choice.config());
    }
    let slurm_conf = |parameters| Recommendation::of(Choice::USUAL, &setup, Some(parameters)).slurm_conf;
    assert_eq!(slurm_conf("bf_continue")[1..], ["SchedulerParameters=bf_continue,time_min_as_soft_limit"]);
    assert!(slurm_conf("time_min_as_soft_limit").is_empty());
}
