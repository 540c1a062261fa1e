//! What holds for any job on any cluster.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::*;

fn limits() -> impl Strategy<Value = TimeLimit> {
    weighted(0.7, prop_oneof![9 => 1..600u32, 1 => Just(u32::MAX - 2)]).prop_map(|count| count.map(Minutes).into())
}

prop_compose! {
    fn cases()(
        (own, default, max_time, max_wall) in (weighted(0.4, limits()), weighted(0.7, limits()), limits(), limits()),
        (likely, spare, history) in (0..9000u32, 0..9000u32, 0..30u32),
        reserved_in in weighted(0.3, 1..2000i64),
        site_factor in any::<i32>(),
        mode in prop::sample::select(vec![Mode::Watch, Mode::Estimate, Mode::Fill, Mode::Fill]),
        [guard_alive, soft_limit_flag] in [prop::bool::weighted(0.8); 2],
    ) -> Case {
        let mut case = Case::new();
        (case.submission.time_limit, case.submission.site_factor) = (own, site_factor);
        (case.partition("main").default_time, case.partition("main").max_time) = (default, max_time);
        case.qos("normal").limits.max_wall = max_wall;
        case.runs_for(Seconds(likely), Seconds(likely + spare));
        (case.prediction.runtime.history, case.config.mode) = (history, mode);
        (case.service.guard_alive, case.facts.scheduler.soft_limit_flag) = (guard_alive, soft_limit_flag);
        reserved_in.map(|minutes| case.reserve(minutes));
        case
    }
}

fn does_no_harm(mut case: Case) -> Result<Mark, TestCaseError> {
    let (decision, own) = (case.decide(), case.submission.time_limit);
    let (partition, max_wall) = (case.partition("main").clone(), case.qos("normal").limits.max_wall);
    let by_qos = max_wall.minutes().map(TimeLimit::from);
    let original = own.or(partition.default_time).or(by_qos).unwrap_or(partition.max_time);
    if decision.fill.is_ok() || decision.estimate.is_ok() {
        prop_assert!(original <= partition.max_time && original <= max_wall);
        for reservation in &case.facts.reservations {
            let ends_before = original.minutes().is_some_and(|limit| NOW.plus(limit.seconds()) < reservation.start);
            prop_assert!(case.service.guard_alive && ends_before);
        }
    }
    if let Ok(fill) = decision.fill {
        prop_assert!(own.is_none() && case.service.guard_alive && fill.original == original);
        prop_assert!(fill.limit.seconds() >= case.prediction.runtime.limit && TimeLimit::from(fill.limit) < original);
    }
    if let Ok(estimate) = decision.estimate {
        let in_record = own.or(partition.default_time).and_then(TimeLimit::minutes);
        let limit = decision.fill.ok().map(|fill| fill.limit).or(in_record);
        prop_assert!(case.facts.scheduler.soft_limit_flag && estimate > Minutes(0) && Some(estimate) < limit);
    }
    if let Ok(Nudge { site_factor: Change { to, was }, .. }) = decision.nudge {
        prop_assert!(was == case.submission.site_factor && (1..=600).contains(&(to - was)));
    }
    prop_assert!(case.config.mode != Mode::Watch || decision.mark().is_empty());
    Ok(decision.mark())
}

#[test]
fn no_change_passes_a_bound_or_a_reservation_or_replaces_a_users_limit() {
    let config = ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
    let marks = std::cell::RefCell::new(Vec::new());
    TestRunner::new(config).run(&cases(), |case| does_no_harm(case).map(|mark| marks.borrow_mut().push(mark))).unwrap();
    let count = |has: fn(&Mark) -> bool| marks.borrow().iter().filter(|mark| has(mark)).count();
    let changed =
        [count(|it| it.limit.is_some()), count(|it| it.time_min.is_some()), count(|it| it.site_factor.is_some())];
    assert!(changed.iter().all(|&count| count > 100), "too few jobs were changed to show anything: {changed:?}");
}
