//! One case for each way in which a change could do harm.

use super::*;

type Tweak = fn(&mut Case);

#[test]
fn the_usual_job_is_filled_estimated_and_nudged() {
    let decision = after(|_| {});
    assert!(decision.mark().to_string().starts_with("limit=20,limit_was=60,time_min=5,time_min_was=0,site_factor="));
    let expected = "spredict: time limit set to 00:20:00 from your 10 similar jobs \
                    (it is extended as needed, up to 01:00:00); use --time to set your own";
    assert_eq!(decision.message().unwrap(), expected);
    let own_limit = after(|case| case.submission.time_limit = Some(minutes(30)));
    assert_eq!((own_limit.estimate, own_limit.message()), (Ok(Minutes(5)), None));
}

#[test]
fn these_jobs_are_only_watched() {
    let cases: [(Skip, Tweak); 9] = [
        (Skip::NotEnabled, |case| case.config.mode = Mode::Watch),
        (Skip::NotEnabled, |case| case.config = "mode = 'fill'\npartition.main.mode = 'watch'".parse().unwrap()),
        (Skip::Off, |case| case.service.off = true),
        (Skip::NotLastPlugin, |case| {
            case.facts.scheduler = Scheduler::default().with_plugins("", "", "spredict,lua", "")
        }),
        (Skip::Excluded, |case| case.config.exclude.users = vec!["alice".into()]),
        (Skip::Excluded, |case| case.config.exclude.accounts = vec!["LAB".into()]),
        (Skip::Excluded, |case| case.config.exclude.qos = vec!["normal".into()]),
        (Skip::Excluded, |case| {
            (case.config.exclude.qos, case.submission.qos) = (vec!["special".into()], "normal,Special")
        }),
        (Skip::UnknownUser, |case| (case.config.exclude.users, case.submission.user) = (vec!["new".into()], "")),
    ];
    for (reason, tweak) in cases {
        let decision = after(|case| {
            (case.prediction.failure.flagged, case.submission.time_min) = (true, Some(Minutes(1)));
            tweak(case);
        });
        assert_eq!(decision, Decision::leave(reason));
        assert!(decision.mark().is_empty() && decision.message().is_none());
    }
}

#[test]
fn these_jobs_get_neither_estimate_nor_fill() {
    let cases: [(Skip, Tweak); 25] = [
        (Skip::Heterogeneous, |case| case.submission.heterogeneous = true),
        (Skip::Cron, |case| case.submission.kind = JobKind::Cron),
        (Skip::Federated, |case| case.facts.federated = true),
        (Skip::Deadline, |case| case.submission.deadline = Some(NOW.plus(Seconds(86_400)))),
        (Skip::OwnTimeMin, |case| case.submission.time_min = Some(Minutes(10))),
        (Skip::OverBound, |case| case.partition("main").max_time = minutes(59)),
        (Skip::OverBound, |case| case.qos("normal").limits.max_wall = minutes(59)),
        (Skip::OverBound, |case| case.association().limits.max_wall = minutes(59)),
        (Skip::Metered, |case| case.qos("normal").limits.metered = true),
        (Skip::Metered, |case| case.association().limits.metered = true),
        (Skip::Metered, |case| {
            case.partition("main").qos = Some("special".into());
            case.qos("special").limits.metered = true;
        }),
        (Skip::Reservation, |case| case.submission.in_reservation = true),
        (Skip::Reservation, |case| _ = case.reserve(69)),
        (Skip::Reservation, |case| case.reserve(-30).magnetic = true),
        (Skip::Reservation, |case| case.reserve(-30).recurring = true),
        (Skip::Reservation, |case| {
            (case.service.guard_alive, case.config.fill_without_guard) = (false, true);
            case.reserve(100_000);
        }),
        (Skip::StaleFacts, |case| case.facts.gathered = NOW.minus(Seconds(601))),
        (Skip::StaleFacts, |case| case.facts.gathered = NOW.plus(Seconds(601))),
        (Skip::StaleFacts, |case| case.accounting().gathered = NOW.minus(Seconds(601))),
        (Skip::PartitionsChanged, |case| case.submission.partitions_changed = Some(NOW)),
        (Skip::UnknownBounds, |case| case.submission.partition = "new"),
        (Skip::UnknownBounds, |case| case.submission.qos = "new"),
        (Skip::UnknownBounds, |case| case.submission.account = "new"),
        (Skip::AmbiguousLimit, |case| case.submission.partition = "main,other"),
        (Skip::NoGain, |case| case.runs_for(Seconds(3541), Seconds(3541))),
    ];
    for (index, (reason, tweak)) in cases.into_iter().enumerate() {
        let decision = after(tweak);
        assert_eq!((decision.fill, decision.estimate), (Err(reason), Err(reason)), "case {index}");
    }
}

#[test]
fn these_are_no_obstacle() {
    let cases: [Tweak; 8] = [
        |case| case.submission.partitions_changed = Some(NOW.plus(Seconds(3600))),
        |case| case.submission.partitions_changed = Some(NOW.minus(Seconds(1))),
        |case| _ = case.reserve(70),
        |case| _ = case.reserve(-30),
        |case| case.reserve(-61).magnetic = true,
        |case| case.reserve(5).partitions = vec!["other".into()],
        |case| (case.qos("normal").limits.metered, case.accounting().enforces_limits) = (true, false),
        |case| case.facts.accounting = None,
    ];
    for (index, tweak) in cases.into_iter().enumerate() {
        assert_eq!(after(tweak), after(|_| {}), "case {index}");
    }
}

#[test]
fn these_jobs_get_no_estimate() {
    let cases: [(Skip, Tweak); 10] = [
        (Skip::SlurmTooOld, |case| case.facts.scheduler.version = SlurmVersion(25, 5, 3)),
        (Skip::NoSoftLimitFlag, |case| case.facts.scheduler.soft_limit_flag = false),
        (Skip::NotConsTres, |case| case.facts.scheduler.cons_tres = false),
        (Skip::NotEnabled, |case| case.config.estimates = false),
        (Skip::BackedOff, |case| case.service.back_off.estimates = true),
        (Skip::NoReserveQos, |case| case.qos("normal").no_reserve = true),
        (Skip::NoLimit, |case| (case.partition("main").default_time, case.config.mode) = (None, Mode::Estimate)),
        (Skip::NoLimit, |case| {
            case.partition("main").max_time = TimeLimit::Unlimited;
            case.submission.time_limit = Some(TimeLimit::Unlimited);
        }),
        (Skip::NoGain, |case| case.submission.time_limit = Some(minutes(5))),
        (Skip::OverBound, |case| {
            case.partition("other").max_time = minutes(29);
            (case.submission.partition, case.submission.time_limit) = ("main,other", Some(minutes(30)));
        }),
    ];
    for (reason, tweak) in cases {
        assert_eq!(after(tweak).estimate, Err(reason));
    }
}

#[test]
fn these_jobs_get_an_estimate_and_no_fill() {
    let cases: [(Skip, Tweak); 9] = [
        (Skip::NotEnabled, |case| case.config.mode = Mode::Estimate),
        (Skip::OwnLimit, |case| case.submission.time_limit = Some(minutes(200))),
        (Skip::Interactive, |case| case.submission.kind = JobKind::Interactive),
        (Skip::Signalled, |case| (case.submission.signalled, case.config.fill_without_guard) = (true, true)),
        (Skip::NoGuard, |case| case.service.guard_alive = false),
        (Skip::BackedOff, |case| case.service.back_off.fills = true),
        (Skip::GraceTime, |case| case.partition("main").has_grace_time = true),
        (Skip::GraceTime, |case| case.qos("normal").has_grace_time = true),
        (Skip::WeakHistory, |case| case.prediction.runtime.history = 4),
    ];
    for (reason, tweak) in cases {
        let decision = after(tweak);
        assert_eq!((decision.fill, decision.estimate), (Err(reason), Ok(Minutes(5))));
    }
}

#[test]
fn without_a_default_time_the_original_limit_is_the_first_max_wall_or_else_max_time() {
    let original = |tweak: Tweak| {
        let decision = after(|case| {
            case.partition("main").default_time = None;
            tweak(case);
        });
        decision.fill.map(|fill| fill.original)
    };
    fn two_walls(case: &mut Case) {
        case.partition("main").qos = Some("special".into());
        (case.qos("special").limits.max_wall, case.qos("normal").limits.max_wall) = (minutes(100), minutes(200));
    }
    assert_eq!(original(|_| {}), Ok(minutes(240)));
    assert_eq!(original(|case| case.association().limits.max_wall = minutes(90)), Ok(minutes(90)));
    assert_eq!(original(two_walls), Ok(minutes(100)));
    let overruling = |case: &mut Case| {
        two_walls(case);
        case.qos("normal").over_partition = true;
    };
    assert_eq!(original(overruling), Err(Skip::OverBound));
}

#[test]
fn a_users_time_min_is_cleared_only_where_it_is_a_way_past_limits() {
    let cleared = |tweak: Tweak| {
        let decision = after(|case| {
            case.submission.time_min = Some(Minutes(10));
            tweak(case);
        });
        assert_eq!(decision.cleared_time_min.is_some(), decision.message().is_some());
        decision.mark().time_min == Some(Change { to: Minutes(0), was: Minutes(10) })
    };
    const TOMORROW: Option<Timestamp> = Some(Timestamp(NOW.0 + 86_400));
    assert!(cleared(|_| {}));
    assert!(cleared(|case| case.submission.user = ""));
    assert!(cleared(|case| (case.submission.deadline, case.submission.time_limit) = (TOMORROW, Some(minutes(241)))));
    assert!(!cleared(|case| case.submission.deadline = TOMORROW));
    assert!(!cleared(|case| case.config.allow_user_time_min = true));
    assert!(!cleared(|case| case.facts.scheduler.soft_limit_flag = false));
}

#[test]
fn an_update_clears_the_estimate_unless_it_sets_an_allowed_time_min() {
    use UpdateDecision::{ClearEstimate, ClearOwnTimeMin, Leave};
    let mut case = Case::new();
    let moved = Update { user: "alice", voids_estimate: true, ..Update::default() };
    let own = Update { time_min: Some(Minutes(3)), ..moved };
    let updates =
        [Update::default(), moved, Update { privileged: true, ..moved }, own, Update { privileged: true, ..own }];
    let decisions = |case: &Case| updates.map(|update| decide_update(&update, &case.context()));
    assert_eq!(decisions(&case), [Leave, ClearEstimate, ClearEstimate, ClearOwnTimeMin, Leave]);
    case.config.allow_user_time_min = true;
    assert_eq!(decisions(&case), [Leave, ClearEstimate, ClearEstimate, Leave, Leave]);
    case.config.mode = Mode::Watch;
    assert_eq!(decisions(&case), [Leave; 5]);
    case.config.allow_user_time_min = false;
    let after_estimates = updates.map(|it| decide_update(&Update { may_be_estimated: true, ..it }, &case.context()));
    assert_eq!(after_estimates, [Leave, ClearEstimate, ClearEstimate, Leave, Leave]);
}

#[test]
fn the_nudge_is_its_head_start_in_age_added_to_what_was_there() {
    // At a weight of 10,080 over 7 days, a minute of age is worth 1.
    let nudge = after(|case| case.submission.site_factor = -7).nudge.unwrap();
    assert_eq!(nudge.site_factor, Change { to: (nudge.head_start.0 / 60) as i32 - 7, was: -7 });
    assert!(after(|case| case.facts.scheduler.version = SlurmVersion(22, 5, 8)).nudge.is_ok());
    assert!(after(|case| case.facts.gathered = Timestamp(0)).nudge.is_ok());
}

#[test]
fn the_nudge_is_refused_where_age_cannot_overtake_it() {
    let cases: [(Skip, Tweak); 5] = [
        (Skip::NotEnabled, |case| case.config.nudge_head_start_minutes = Minutes(0)),
        (Skip::NotMultifactor, |case| case.facts.scheduler.multifactor = false),
        (Skip::AgeCannotOvertake, |case| case.facts.scheduler.age_weight = 0),
        (Skip::AgeCannotOvertake, |case| case.facts.scheduler.max_age = Minutes(600).seconds()),
        (Skip::BackedOff, |case| case.service.back_off.estimates = true),
    ];
    for (reason, tweak) in cases {
        assert_eq!(after(tweak).nudge, Err(reason));
    }
}

#[test]
fn a_deadline_is_missed_by_the_prediction_plus_a_tenth() {
    let warned = |begin, deadline| {
        let times = (Some(NOW.plus(Seconds(begin))), Some(NOW.plus(Seconds(deadline))));
        after(|case| (case.submission.begin, case.submission.deadline) = times).warnings.misses_deadline.is_some()
    };
    assert_eq!([warned(0, 329), warned(0, 330), warned(100, 429), warned(100, 430)], [true, false, true, false]);
}

#[test]
fn all_advice_fits_one_line_and_warnings_stop_when_the_service_backs_off() {
    let doomed =
        |case: &mut Case| (case.prediction.failure.flagged, case.prediction.failure.timeout_probability) = (true, 0.6);
    let message = after(doomed).message().unwrap();
    assert_eq!(message.lines().count(), 1);
    for part in ["likely to fail: 9 of the last 10 similar jobs failed", "hit its limit of 01:00:00", "limit set to"] {
        assert!(message.contains(part), "{message}");
    }
    let backed_off = after(|case| {
        doomed(case);
        case.service.back_off.warnings = true;
    });
    assert_eq!(backed_off.warnings, Warnings::default());
}

#[test]
fn a_user_is_warned_of_failure_only_on_their_own_record() {
    let newcomer =
        after(|case| (case.prediction.failure.flagged, case.prediction.failure.reason) = (true, Reason::default()));
    assert_eq!(newcomer.warnings, Warnings::default());
}

#[test]
fn a_job_that_grows_after_its_nudge_is_told_from_its_mark() {
    let mark = after(|case| case.submission.time_limit = Some(minutes(10))).mark();
    let sizes = [(1, minutes(10)), (2, minutes(10)), (3, minutes(10)), (1, minutes(240)), (1, TimeLimit::Unlimited)];
    assert_eq!(sizes.map(|(cpus, limit)| mark.outgrew_nudge(cpus, limit)), [false, false, true, true, true]);
}

#[test]
fn lists_too_long_to_check_leave_the_bounds_unknown_and_open_no_way_past_them() {
    let listing = |partitions: usize, qos: usize, time_min| {
        after(|case| {
            case.submission.partition = vec!["main"; partitions].join(",").leak();
            case.submission.qos = vec!["normal"; qos].join(",").leak();
            (case.submission.time_limit, case.submission.time_min) = (Some(minutes(30)), time_min);
            case.submission.deadline = time_min.map(|_| NOW.plus(Seconds(86_400)));
        })
    };
    assert_eq!(listing(16, 16, None).estimate, Ok(Minutes(5)));
    for (partitions, qos) in [(257, 1), (1, 257), (16, 17), (100_000, 100_000)] {
        assert_eq!(listing(partitions, qos, None).estimate, Err(Skip::UnknownBounds));
        assert_eq!(listing(partitions, qos, Some(Minutes(1))).cleared_time_min, Some(Minutes(1)));
    }
}
