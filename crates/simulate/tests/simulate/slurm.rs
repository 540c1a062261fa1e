use proptest::prelude::*;
use spredict::Seconds;
use spredict_simulate::scheduler::{Advice, Association, Rules, Task, replay_easy, replay_slurm};
use spredict_simulate::site::{Partition, Priority, Site};

use crate::tasks::{CPUS, advised_tasks, peak, seeded, start_minutes, task};

const GROUPS: [Association; 3] = [Association { account: 0, usage: 0.0 }; 3];

fn starts(tasks: &[Task], site: &Site, mut advice: impl FnMut(usize) -> Advice) -> Vec<i64> {
    start_minutes(&replay_slurm(tasks, site, &GROUPS, Rules::default(), &mut advice))
}

fn unadvised(tasks: &[Task], site: &Site) -> Vec<i64> {
    starts(tasks, site, |_| Advice::default())
}

fn with_priority(priority: Priority) -> Site {
    Site { priority, ..Site::of(CPUS) }
}

/// `debug` lies within `batch`, and `gpu` apart from both.
fn partitioned() -> Site {
    let partition = |name: &str, cpus, within: &[usize]| Partition {
        name: name.into(),
        cpus,
        within: within.into(),
        ..Partition::default()
    };
    let partitions = vec![partition("batch", 6, &[]), partition("debug", 3, &[0]), partition("gpu", 2, &[])];
    Site { partitions, ..Site::of(CPUS) }
}

#[test]
fn backfill_keeps_the_reservation_of_the_second_task_too() {
    let tasks = [task(0, 6, 10, 10), task(1, 6, 10, 10), task(2, 8, 10, 10), task(3, 2, 60, 60)];
    assert_eq!(start_minutes(&replay_easy(&tasks, CPUS, Rules::default(), &mut |_| Advice::default())), [0, 10, 63, 3]);
    let mut site = Site::of(CPUS);
    assert_eq!(unadvised(&tasks, &site), [0, 10, 20, 30]);
    site.backfill.window = Seconds(60);
    assert_eq!(unadvised(&tasks, &site), [0, 10, 63, 3]);
}

#[test]
fn backfill_looks_only_so_deep() {
    let tasks = [task(0, 6, 10, 10), task(1, 8, 10, 10), task(1, 8, 10, 10), task(1, 1, 1, 1)];
    let mut site = Site::of(CPUS);
    assert_eq!(unadvised(&tasks, &site)[3], 1);
    site.backfill.depth = 2;
    assert_eq!(unadvised(&tasks, &site)[3], 30);
}

#[test]
fn an_estimate_is_planned_with_in_whole_minutes_and_may_be_outrun() {
    let tasks = [task(0, 6, 10, 10), task(1, 8, 10, 10), task(2, 2, 20, 60)];
    let estimated = |seconds| {
        starts(&tasks, &Site::of(CPUS), |task| Advice {
            estimate: (task == 2).then_some(Seconds(seconds)),
            ..Advice::default()
        })
    };
    assert_eq!(estimated(480), [0, 22, 2]);
    assert_eq!(estimated(481), [0, 10, 20]);
}

#[test]
fn a_blocked_partition_holds_up_only_those_that_share_its_nodes() {
    let tasks = [(0, 5, 0), (1, 6, 0), (2, 1, 1), (2, 2, 2)]
        .map(|(submitted, cpus, partition)| Task { partition: Some(partition), ..task(submitted, cpus, 30, 30) });
    assert_eq!(unadvised(&tasks, &partitioned()), [0, 30, 60, 2]);
}

#[test]
fn fair_share_serves_the_user_who_has_used_less() {
    let tasks = [(0, 0), (1, 0), (2, 1)].map(|(submitted, group)| Task { group, ..task(submitted, CPUS, 10, 10) });
    assert_eq!(unadvised(&tasks, &Site::of(CPUS)), [0, 10, 20]);
    assert_eq!(
        unadvised(&tasks, &with_priority(Priority { fair_share_weight: 1000, ..Priority::default() })),
        [0, 20, 10]
    );
}

#[test]
fn size_counts_in_the_direction_that_the_site_favours() {
    let tasks = [task(0, 8, 10, 10), task(1, 5, 10, 10), task(1, 8, 10, 10), task(1, 4, 10, 10)];
    let sized = |favor_small| with_priority(Priority { size_weight: 1000, favor_small, ..Priority::default() });
    assert_eq!(unadvised(&tasks, &sized(false)), [0, 20, 10, 30]);
    assert_eq!(unadvised(&tasks, &sized(true)), [0, 20, 30, 10]);
}

#[test]
fn age_overtakes_a_head_start_until_it_stops_growing() {
    let tasks = [task(0, 8, 60, 60), task(1, 8, 10, 10), task(30, 8, 10, 10)];
    let order = |head_start: u32, max_age: u32| {
        let site = with_priority(Priority { max_age: Seconds(60 * max_age), ..Priority::default() });
        starts(&tasks, &site, |task| Advice {
            head_start: Seconds(60 * head_start * (task as u32 / 2)),
            ..Advice::default()
        })
    };
    assert_eq!(order(28, 1000), [0, 60, 70]);
    assert_eq!(order(30, 1000), [0, 70, 60]);
    assert_eq!(order(28, 40), [0, 70, 60]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_task_runs_and_no_partition_is_overfilled((mut tasks, advice) in advised_tasks(), depth in 0..9usize) {
        let mut site = partitioned();
        site.priority = Priority { fair_share_weight: 500_000, max_age: Seconds(1800), ..site.priority };
        site.backfill.depth = depth;
        for task in &mut tasks {
            task.partition = Some(task.group).filter(|&index| task.cpus <= site.partitions[index].cpus);
        }
        let runs = replay_slurm(&tasks, &site, &GROUPS, Rules::default(), &mut |task| advice[task]);
        prop_assert!(tasks.iter().zip(&runs).all(|(task, run)| run.started >= task.submitted && run.elapsed == task.runtime));
        prop_assert!(peak(&tasks, &runs, |_| true) <= CPUS);
        for (partitions, cpus) in [(0..2, 6), (1..2, 3), (2..3, 2)] {
            let inside = |task: &Task| task.partition.is_some_and(|index| partitions.contains(&index));
            prop_assert!(peak(&tasks, &runs, inside) <= cpus);
        }
    }

    #[test]
    fn with_exact_limits_no_later_task_delays_an_earlier_one(
        drawn in proptest::collection::vec((1..=CPUS, 1..20u32), 2..30),
    ) {
        let tasks: Vec<_> = (0..).zip(drawn).map(|(at, (cpus, minutes))| task(at, cpus, minutes, minutes)).collect();
        let (all, earlier) = (unadvised(&tasks, &Site::of(CPUS)), unadvised(&tasks[..tasks.len() / 2], &Site::of(CPUS)));
        prop_assert_eq!(&all[..earlier.len()], earlier);
    }
}
