use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spredict::controller::admin_comment::{self, Change, Mark};
use spredict::controller::facts::{Partition, Reservation};
use spredict::controller::{Scheduler, SlurmVersion, TimeLimit};
use spredict::{JobPart, Minutes, Seconds};
use spredict_history::Job;

use super::*;

/// One job in a model of the controller.
struct Cluster {
    queue: Queue,
    facts: Facts,
    config: Config,
    guard: Guard,
    site_factor: i32,
}

fn limit(minutes: u32) -> TimeLimit {
    Minutes(minutes).into()
}

fn filled(to: u32, was: TimeLimit) -> Mark {
    Mark { limit: Some(Change { to: Minutes(to), was }), ..Mark::default() }
}

fn estimated(mark: Mark) -> Mark {
    Mark { time_min: Some(Change { to: Minutes(2), was: Minutes(0) }), ..mark }
}

impl Cluster {
    /// The job waits, and has a limit of an hour unless that is filled.
    fn with(mark: Mark) -> Self {
        let mut queue = Queue { at: Timestamp(1_000_000), ..Queue::default() };
        let time_limit = Some(mark.limit.map_or(Minutes(60), |fill| fill.to));
        queue.jobs.push(QueuedJob {
            job: Job { id: JobId::whole(7), time_limit, ..Job::default() },
            partitions: queue.texts.intern(b"main"),
            phase: Phase::Pending,
            time_min: mark.time_min.map(|change| change.to).unwrap_or_default(),
            in_reservation: false,
            admin_comment: admin_comment::replace(r#"{"theirs":1}"#, &mark).into(),
        });
        let debug = Partition { max_time: limit(30), ..Partition::default() };
        let version = SlurmVersion::FIRST_WITH_SOFT_LIMITS;
        let facts = Facts {
            scheduler: Scheduler { version, soft_limit_flag: true, cons_tres: true, ..Scheduler::default() },
            partitions: [("main".into(), Partition::default()), ("debug".into(), debug)].into(),
            ..Facts::default()
        };
        let site_factor = mark.site_factor.map_or(0, |change| change.to);
        Self { queue, facts, config: "mode = 'fill'".parse().unwrap(), guard: Guard::default(), site_factor }
    }

    fn job(&mut self) -> &mut QueuedJob {
        &mut self.queue.jobs[0]
    }

    fn start(&mut self) {
        self.job().job.started = Some(self.queue.at);
        self.set_limit(self.queue.jobs[0].limit());
    }

    fn set_limit(&mut self, limit: TimeLimit) {
        let job = self.job();
        job.job.time_limit = limit.minutes();
        if let Some(started) = job.job.started {
            job.phase = Phase::Running { end: limit.minutes().map(|limit| started.plus(limit.seconds())) };
        }
    }

    fn pass(&mut self, seconds: u32) {
        self.queue.at = self.queue.at.plus(Seconds(seconds));
    }

    fn reserve(&mut self, ahead: Minutes) {
        let (start, partitions) = (self.queue.at.plus(ahead.seconds()), vec!["main".into()]);
        self.facts.reservations =
            vec![Reservation { start, end: start.plus(Seconds(60)), partitions, ..Reservation::default() }];
    }

    fn round_answered(&mut self, stance: Stance, answered: bool) {
        let situation = Situation { queue: &self.queue, facts: Some(&self.facts), config: &self.config, stance };
        for (update, jobs) in self.guard.plan(&situation) {
            update.limit.inspect(|&limit| self.set_limit(limit));
            update.time_min.inspect(|&time_min| self.job().time_min = time_min);
            update.site_factor.inspect(|&factor| self.site_factor = factor);
            update.admin_comment.as_ref().inspect(|comment| self.job().admin_comment = comment.as_bytes().into());
            self.guard.note(&update, &jobs, answered);
        }
    }

    /// The job's limit and `time_min` afterwards.
    fn round(&mut self, stance: Stance) -> (TimeLimit, u32) {
        self.round_answered(stance, true);
        (self.job().limit(), self.job().time_min.0)
    }

    fn guard(&mut self) -> (TimeLimit, u32) {
        self.round(Stance::Guarding)
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

    /// Before any round the ledger or the comment may be lost, though not both, and scontrol's answer may be.
    #[test]
    fn a_filled_job_lives_exactly_as_long_as_it_would_have(
        (to, more) in (1..60u32, 1..400u32),
        ahead in 1..20u32,
        rounds in prop::collection::vec((1..60u32, 0..8u8), 1..40),
    ) {
        let mut cluster = Cluster::with(filled(to, limit(to + more)));
        cluster.config.service.extend_ahead = Minutes(ahead);
        cluster.guard();
        cluster.start();
        let original_end = cluster.queue.at.plus(Minutes(to + more).seconds());
        for &(pause, mishap) in rounds.iter().cycle() {
            let is_commented = admin_comment::parse(str::from_utf8(&cluster.job().admin_comment).unwrap()).is_some();
            match mishap {
                0 if is_commented => cluster.guard.ledger = Ledger::default(),
                1 => cluster.job().admin_comment = b"overwritten".into(),
                _ => {}
            }
            cluster.round_answered(Stance::Guarding, mishap != 2);
            cluster.pass(pause);
            let Phase::Running { end: Some(end) } = cluster.job().phase else { unreachable!() };
            prop_assert!(end <= original_end);
            if cluster.queue.at >= end {
                prop_assert_eq!(end, original_end);
                break;
            }
        }
        prop_assert!(cluster.guard.tally.limits_extended <= 9, "the steps double");
    }
}

#[test]
fn a_limit_grows_in_steps_and_only_when_it_is_about_to_run_out() {
    let mut cluster = Cluster::with(filled(20, limit(60)));
    cluster.start();
    let steps = [14, 1, 19, 1].map(|minutes| {
        cluster.pass(minutes * 60);
        cluster.guard().0
    });
    assert_eq!(steps, [20, 40, 40, 60].map(limit));
    assert_eq!(cluster.job().admin_comment, br#"{"theirs":1}"#);
    cluster.guard();
    assert_eq!(cluster.guard.ledger.originals()[&JobId::whole(7)], Some(Minutes(60)));
}

#[test]
fn an_unlimited_job_becomes_unlimited_again_before_slurm_runs_out_of_digits() {
    let mut cluster = Cluster::with(filled(10, TimeLimit::Unlimited));
    cluster.start();
    while let Phase::Running { end: Some(end) } = cluster.job().phase {
        cluster.queue.at = end;
        assert!(cluster.guard().0.minutes().is_none_or(|limit| limit < Minutes(365 * 1440)));
    }
}

#[test]
fn a_limit_that_the_user_has_set_stays_theirs() {
    let mut cluster = Cluster::with(filled(10, limit(60)));
    for own in [5, 10] {
        cluster.set_limit(limit(own));
        cluster.start();
        cluster.pass(own * 60);
        assert_eq!([cluster.guard().0, cluster.round(Stance::Off).0], [limit(own); 2]);
    }
    assert!(cluster.guard.ledger.originals().is_empty());
}

#[test]
fn a_move_lowers_the_ceiling_and_a_lower_max_time_does_not() {
    let mut moved = Cluster::with(filled(10, limit(600)));
    moved.guard();
    moved.job().partitions = moved.queue.texts.intern(b"debug");
    assert_eq!(moved.round(Stance::Leaving).0, limit(30));

    let mut stayed = Cluster::with(filled(10, limit(600)));
    stayed.guard();
    stayed.facts.partitions.get_mut("main").unwrap().max_time = limit(30);
    assert_eq!(stayed.round(Stance::Leaving).0, limit(600));
}

#[test]
fn a_limit_that_came_from_max_time_follows_it_until_the_job_starts() {
    let set_max_time =
        |cluster: &mut Cluster, minutes| cluster.facts.partitions.get_mut("main").unwrap().max_time = limit(minutes);
    for (default_time, expected) in [(None, 900), (Some(limit(30)), 30)] {
        let mut cluster = Cluster::with(filled(10, limit(30)));
        cluster.facts.partitions.get_mut("debug").unwrap().default_time = default_time;
        let main = std::mem::replace(&mut cluster.queue.jobs[0].partitions, cluster.queue.texts.intern(b"debug"));
        set_max_time(&mut cluster, 600);
        cluster.guard();
        cluster.job().partitions = main;
        cluster.guard();
        set_max_time(&mut cluster, 900);
        cluster.start();
        cluster.guard();
        set_max_time(&mut cluster, 2000);
        assert_eq!(cluster.round(Stance::Leaving).0, limit(expected));
    }
}

#[test]
fn a_job_first_seen_over_max_time_is_capped_only_if_it_has_just_come_from_elsewhere() {
    for (default_of_main, age, expected) in [(600, 5, 30), (600, 5000, 600), (700, 5, 600)] {
        let mut cluster = Cluster::with(filled(10, limit(600)));
        cluster.facts.partitions.get_mut("main").unwrap().default_time = Some(limit(default_of_main));
        cluster.job().partitions = cluster.queue.texts.intern(b"debug");
        cluster.job().job.submitted = cluster.queue.at.minus(Seconds(age));
        cluster.start();
        assert_eq!(cluster.round(Stance::Leaving).0, limit(expected));
    }
}

#[test]
fn a_grace_time_restores_the_limit() {
    let mut cluster = Cluster::with(filled(10, limit(60)));
    cluster.facts.partitions.get_mut("main").unwrap().has_grace_time = true;
    assert_eq!(cluster.guard().0, limit(60));
}

#[test]
fn a_completing_job_is_awaited_and_restored_once_it_is_requeued() {
    let mut cluster = Cluster::with(filled(10, limit(60)));
    let seen = [Phase::Leaving, Phase::Pending].map(|phase| {
        cluster.job().phase = phase;
        (cluster.round(Stance::Off).0, cluster.guard.ledger.leaving(&cluster.queue.jobs).len())
    });
    assert_eq!(seen, [(limit(10), 1), (limit(60), 0)]);
}

#[test]
fn a_reservation_counts_once_the_original_limit_reaches_it() {
    let mut cluster = Cluster::with(estimated(filled(10, limit(60))));
    cluster.reserve(Minutes(100));
    assert_eq!(cluster.guard(), (limit(10), 2));
    cluster.pass(31 * 60);
    assert_eq!(cluster.guard(), (limit(60), 0));
}

#[test]
fn estimates_go_with_the_flag_the_mode_or_a_lower_bound() {
    let changes: [fn(&mut Cluster); 4] = [
        |cluster| cluster.facts.scheduler.soft_limit_flag = false,
        |cluster| cluster.config = Config::default(),
        |cluster| cluster.facts.partitions.get_mut("main").unwrap().max_time = limit(30),
        |cluster| cluster.job().in_reservation = true,
    ];
    for change in changes {
        let mut cluster = Cluster::with(estimated(Mark::default()));
        assert_eq!(cluster.guard(), (limit(60), 2));
        change(&mut cluster);
        assert_eq!(cluster.guard(), (limit(60), 0));
    }
}

#[test]
fn a_job_that_backfill_cut_after_the_flag_went_gets_its_limit_back() {
    let mut cluster = Cluster::with(estimated(Mark::default()));
    cluster.guard();
    cluster.facts.scheduler.soft_limit_flag = false;
    cluster.set_limit(limit(3));
    cluster.start();
    assert_eq!([cluster.guard().0, cluster.round(Stance::Leaving).0], [10, 60].map(limit));
}

#[test]
fn leaving_keeps_only_estimates_that_can_meet_no_reservation() {
    let mut cluster = Cluster::with(estimated(Mark::default()));
    assert_eq!(cluster.round(Stance::Leaving), (limit(60), 2));
    cluster.reserve(Minutes(10_000));
    assert_eq!([cluster.guard().1, cluster.round(Stance::Leaving).1], [2, 0]);
}

#[test]
fn off_undoes_every_change_but_not_a_users_later_one() {
    let mut cluster =
        Cluster::with(Mark { site_factor: Some(Change { to: 90, was: 5 }), ..estimated(filled(10, limit(60))) });
    assert_eq!((cluster.round(Stance::Off), cluster.site_factor), ((limit(60), 0), 5));
    assert_eq!(cluster.job().admin_comment, br#"{"theirs":1}"#);

    let mut cleared =
        Cluster::with(Mark { time_min: Some(Change { to: Minutes(0), was: Minutes(15) }), ..Mark::default() });
    assert_eq!([cleared.guard().1, cleared.round(Stance::Off).1], [0, 15]);

    let mut own = Cluster::with(estimated(Mark::default()));
    own.job().time_min = Minutes(9);
    assert_eq!(own.round(Stance::Off).1, 9);
}

#[test]
fn a_job_that_grows_after_its_nudge_loses_it() {
    let nudge = Some(Change { to: 90, was: 5 });
    let mut cluster = Cluster::with(Mark { site_factor: nudge, nudged_cpu_minutes: Some(60), ..Mark::default() });
    let factors = [1, 8].map(|cpus| {
        cluster.job().job.cpus = cpus;
        cluster.guard();
        cluster.site_factor
    });
    assert_eq!(factors, [90, 5]);
}

#[test]
fn an_original_limit_is_kept_until_the_journal_has_passed_the_job() {
    let mut cluster = Cluster::with(filled(10, limit(60)));
    cluster.guard();
    cluster.queue.jobs.clear();
    let kept = [false, true].map(|recorded| {
        cluster.pass(86_400);
        cluster.guard.recorded_until = if recorded { cluster.queue.at } else { Timestamp(0) };
        cluster.round_answered(Stance::Guarding, true);
        cluster.guard.ledger.originals().len()
    });
    assert_eq!(kept, [1, 0]);
}

#[test]
fn jobs_that_need_the_same_go_together_after_the_urgent_ones() {
    let mut cluster = Cluster::with(filled(10, limit(60)));
    let waiting = cluster.job().clone();
    cluster.start();
    cluster.job().job.id = JobId::whole(9000);
    cluster.job().admin_comment = admin_comment::replace("", &filled(10, limit(60))).into();
    for task in 0..1002 {
        let id = JobId { number: 8, part: JobPart::ArrayTask(task) };
        cluster.queue.jobs.push(QueuedJob { job: Job { id, ..waiting.job }, ..waiting.clone() });
    }
    cluster.queue.jobs.push(QueuedJob { job: Job { id: JobId::whole(9), ..waiting.job }, ..waiting });
    let situation = Situation { queue: &cluster.queue, facts: None, config: &cluster.config, stance: Stance::Off };
    let lists = Vec::from_iter(cluster.guard.plan(&situation).iter().map(|(_, jobs)| job_list(jobs)));
    assert_eq!((lists.len(), &*lists[0], &*lists[2]), (3, "9000", "8_[1000,1001],9"));
}
