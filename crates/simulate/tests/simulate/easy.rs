use proptest::prelude::*;
use spredict::{Seconds, Timestamp};
use spredict_simulate::scheduler::{Advice, Correction, Order, Rules, Task, replay_easy, replay_in_order};

use crate::tasks::{CPUS, advised_tasks, seeded, start_minutes, task};

/// EASY as it is usually told, on lists and by the clock.
fn plain_easy(tasks: &[Task], advice: &[Advice], shortest_first: bool) -> Vec<Option<i64>> {
    let limit = |task: usize| tasks[task].limit.map_or(365 * 86_400, |limit| i64::from(limit.0));
    let estimate = |task: usize| advice[task].estimate.map_or(i64::MAX, |time| time.0.into()).min(limit(task));
    let mut starts = vec![None; tasks.len()];
    let mut now = 0;
    while starts.contains(&None) {
        let running = |starts: &[Option<i64>]| -> Vec<(i64, u32)> {
            let started = starts.iter().enumerate().filter_map(|(task, start)| Some((task, (*start)?)));
            let expected = |(task, start): (usize, i64)| match start + estimate(task) {
                end if end > now => (end, tasks[task].cpus),
                _ => (now + ((start + limit(task) - now) / 2).max(1), tasks[task].cpus),
            };
            started.filter(|&(task, start)| start + i64::from(tasks[task].runtime.0) > now).map(expected).collect()
        };
        let free_at = |starts: &[Option<i64>], time| {
            CPUS - running(starts).iter().filter(|(end, _)| *end > time).map(|(_, cpus)| cpus).sum::<u32>()
        };
        let mut queue: Vec<_> =
            (0..tasks.len()).filter(|&it| starts[it].is_none() && tasks[it].submitted.0 <= now).collect();
        queue.sort_by_key(|&task| tasks[task].submitted.minus(advice[task].head_start));
        while queue.first().is_some_and(|&first| tasks[first].cpus <= free_at(&starts, now)) {
            starts[queue.remove(0)] = Some(now);
        }
        if let Some((&mut first, rest)) = queue.split_first_mut() {
            let ends = running(&starts).into_iter().map(|(end, _)| end);
            let reserved = ends.filter(|&end| free_at(&starts, end) >= tasks[first].cpus).min().unwrap();
            rest.sort_by_key(|&task| shortest_first.then(|| estimate(task)));
            for &mut task in rest {
                let spare = free_at(&starts, reserved) - tasks[first].cpus;
                let harmless = now + estimate(task) <= reserved || tasks[task].cpus <= spare;
                if harmless && tasks[task].cpus <= free_at(&starts, now) {
                    starts[task] = Some(now);
                }
            }
        }
        let ends = starts.iter().zip(tasks).filter_map(|(start, task)| Some((*start)? + i64::from(task.runtime.0)));
        now = ends.chain(tasks.iter().map(|task| task.submitted.0)).filter(|&time| time > now).min().unwrap();
    }
    starts
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_indexed_queue_gives_the_plain_algorithms_schedule((tasks, advice) in advised_tasks(), shortest_first: bool) {
        let runs = replay_easy(&tasks, CPUS, Rules { shortest_first, ..Rules::default() }, &mut |task| advice[task]);
        let starts: Vec<_> = runs.iter().map(|run| Some(run.started.0)).collect();
        prop_assert_eq!(starts, plain_easy(&tasks, &advice, shortest_first));
    }
}

#[test]
fn the_correction_decides_what_fits_beside_an_overdue_task() {
    // At minute 12 the first task is expected to end at minute 56 by halves, and at minute 15 by steps.
    let tasks = [task(0, 4, 100, 100), task(1, 8, 10, 10), task(12, 4, 20, 20)];
    let mut advisor = |task| Advice { estimate: (task == 0).then_some(Seconds(600)), ..Advice::default() };
    let mut starts =
        |correction| start_minutes(&replay_easy(&tasks, 8, Rules { correction, ..Rules::default() }, &mut advisor));
    assert_eq!(starts(Correction::HalfWay), [0, 100, 12]);
    assert_eq!(starts(Correction::Steps), [0, 100, 110]);
}

#[test]
fn a_new_limit_kills_and_an_estimate_does_not() {
    let minute = Some(Seconds(60));
    let advice = [Advice { estimate: minute, ..Advice::default() }, Advice { limit: minute, ..Advice::default() }];
    let runs = replay_easy(&[task(0, 1, 5, 9); 2], 2, Rules::default(), &mut |task| advice[task]);
    assert_eq!([runs[0].elapsed, runs[1].elapsed], [Seconds(300), Seconds(60)]);
}

#[test]
fn a_callers_order_is_asked_again_after_each_end() {
    struct FewestEnded([f64; 2]);
    impl Order for FewestEnded {
        fn rank(&self, group: usize) -> f64 {
            self.0[group]
        }

        fn ended(&mut self, task: usize, _now: Timestamp) {
            self.0[task / 2] += 1.0;
        }
    }
    let tasks = [0, 0, 1, 1].map(|group| Task { group, ..task(0, 1, 1, 1) });
    assert_eq!(start_minutes(&replay_in_order(&tasks, 1, &mut FewestEnded([0.0; 2]))), [0, 2, 1, 3]);
}
