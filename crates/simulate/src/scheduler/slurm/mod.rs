//! A scheduler that plans as Slurm does. At every event the main scheduler starts tasks in order of priority until
//! their partition is blocked; at intervals, backfill goes down the queue and starts each task or reserves for it.

mod fair_share;
mod pools;
mod profile;
mod queue;

use spredict::{Seconds, Timestamp};

pub use self::fair_share::Association;
use self::fair_share::FairShare;
use self::pools::{CLUSTER, Pools};
use self::profile::Profile;
use self::queue::Queue;
use super::engine::{self, Discipline};
use super::running::Running;
use super::{Advisor, Booking, Rules, Run, Task};
use crate::site::Site;

/// The default of PriorityCalcPeriod.
const PRIORITY_PERIOD: Seconds = Seconds(300);
/// The default of `default_queue_depth`: how many tasks the main scheduler passes over before it gives up.
const MAIN_DEPTH: usize = 100;

/// Returns the run of each task. Each task's `group` is an index into `associations`.
pub fn replay_slurm(
    tasks: &[Task],
    site: &Site,
    associations: &[Association],
    rules: Rules,
    advisor: &mut dyn Advisor,
) -> Vec<Run> {
    let pools = Pools::new(site);
    assert!(tasks.iter().all(|task| pools.fits(task)), "every task fits its partition");
    let start = tasks.first().map_or(Timestamp::default(), |task| task.submitted);
    let slurm = Slurm {
        tasks,
        site,
        shortest_first: rules.shortest_first,
        bookings: vec![Booking::default(); tasks.len()],
        queue: Queue::new(tasks, site),
        running: Running::new(tasks.len(), rules.correction),
        fair_share: FairShare::new(associations, site.priority.half_life, start),
        profiles: vec![Profile::default(); pools.free.len()],
        pools,
        changed: false,
        next_backfill: start,
        next_ranking: start,
    };
    engine::replay(tasks, slurm, advisor)
}

struct Slurm<'a> {
    tasks: &'a [Task],
    site: &'a Site,
    shortest_first: bool,
    bookings: Vec<Booking>,
    queue: Queue<'a>,
    running: Running,
    fair_share: FairShare,
    pools: Pools,
    /// By pool; valid during a backfill pass.
    profiles: Vec<Profile>,
    /// Whether a task was submitted or has ended since scheduling last ran.
    changed: bool,
    next_backfill: Timestamp,
    next_ranking: Timestamp,
}

impl Slurm<'_> {
    /// Takes the task's CPUs; it leaves the queue in `launch`.
    fn choose(pools: &mut Pools, tasks: &[Task], task: usize, chosen: &mut Vec<usize>) {
        pools.take(&tasks[task]);
        chosen.push(task);
    }

    fn launch(&mut self, chosen: &[usize], now: Timestamp) {
        for &task in chosen {
            self.queue.remove(task);
            self.running.start(task, self.bookings[task], now);
            self.fair_share.start(self.tasks[task].group, self.tasks[task].cpus, now);
        }
    }

    fn main_pass(&mut self, now: Timestamp, chosen: &mut Vec<usize>) {
        let (mut blocked, mut passed_over) = (Vec::new(), 0);
        for index in self.queue.in_order(now, &self.fair_share) {
            let task = &self.tasks[index];
            let pools = self.pools.of(task);
            if !pools.iter().any(|pool| blocked.contains(pool)) {
                if self.pools.fits(task) {
                    Self::choose(&mut self.pools, self.tasks, index, chosen);
                    continue;
                }
                blocked.extend(pools.iter().filter(|&&pool| pool == pools[0] || self.pools.free[pool] < task.cpus));
            }
            passed_over += 1;
            if passed_over == MAIN_DEPTH || blocked.contains(&CLUSTER) {
                break;
            }
        }
    }

    fn backfill_pass(&mut self, now: Timestamp, chosen: &mut Vec<usize>) {
        let mut tested: Vec<_> = self.queue.in_order(now, &self.fair_share).take(self.site.backfill.depth).collect();
        if !tested.iter().any(|&task| self.pools.fits(&self.tasks[task])) {
            return;
        }
        if self.shortest_first {
            tested[1..].sort_by_key(|&task| self.bookings[task].estimate);
        }
        self.draw_profiles(now);
        // Reservations only take room away. So those behind the last task that could still start need not be made.
        let mut rest = tested.as_slice();
        while let Some(last) = rest.iter().rposition(|&task| self.can_start(task, now)) {
            let task = rest[0];
            rest = &rest[1..=last];
            let Some(start) = self.earliest_start(task, now) else { continue };
            let until = self.planned_end(task, start);
            for &pool in self.pools.of(&self.tasks[task]) {
                self.profiles[pool].take(self.tasks[task].cpus, start, until);
            }
            if start == now {
                Self::choose(&mut self.pools, self.tasks, task, chosen);
            }
        }
    }

    fn draw_profiles(&mut self, now: Timestamp) {
        self.profiles.iter_mut().zip(&self.pools.free).for_each(|(profile, &free)| profile.reset(now, free));
        for release in self.running.releases(now) {
            let at = round_up(release.at, self.site.backfill.resolution);
            for &pool in self.pools.of(&self.tasks[release.task]) {
                self.profiles[pool].release(at, release.cpus);
            }
        }
    }

    fn planned_end(&self, task: usize, start: Timestamp) -> Timestamp {
        let whole_minutes = self.bookings[task].estimate.ceil_minutes().seconds();
        round_up(start.plus(whole_minutes), self.site.backfill.resolution)
    }

    fn can_start(&self, index: usize, now: Timestamp) -> bool {
        let task = &self.tasks[index];
        let stays_free = |&pool: &usize| self.profiles[pool].is_free(task.cpus, self.planned_end(index, now));
        self.pools.fits(task) && self.pools.of(task).iter().all(stays_free)
    }

    /// `None` if it lies beyond the window.
    fn earliest_start(&self, index: usize, now: Timestamp) -> Option<Timestamp> {
        let (task, mut start) = (&self.tasks[index], now);
        while start.since(now) <= self.site.backfill.window {
            let until = self.planned_end(index, start);
            match self.pools.of(task).iter().find_map(|&pool| self.profiles[pool].shortage(task.cpus, start, until)) {
                Some(over) => start = over,
                None => return Some(start),
            }
        }
        None
    }
}

impl Discipline for Slurm<'_> {
    fn submit(&mut self, task: usize, booking: Booking) {
        self.bookings[task] = booking;
        self.queue.push(task, booking.head_start);
        self.changed = true;
    }

    fn end(&mut self, task: usize, now: Timestamp) {
        self.pools.give_back(&self.tasks[task]);
        self.running.end(task);
        self.fair_share.end(self.tasks[task].group, self.tasks[task].cpus, now);
        self.changed = true;
    }

    fn schedule(&mut self, now: Timestamp, started: &mut Vec<usize>) {
        if self.site.priority.fair_share_weight > 0 && now >= self.next_ranking {
            self.fair_share.rank(now);
            self.next_ranking = now.plus(PRIORITY_PERIOD);
        }
        self.main_pass(now, started);
        self.launch(started, now);

        let tick = round_up(now, self.site.backfill.interval);
        if std::mem::take(&mut self.changed) || self.next_backfill < now {
            self.next_backfill = tick;
        }
        if now == self.next_backfill {
            let by_main = started.len();
            self.backfill_pass(now, started);
            self.launch(&started[by_main..], now);
            // With no new event, the next pass can differ only by what time does to priorities and overdue tasks.
            let pause = if started.len() > by_main { Seconds(1) } else { PRIORITY_PERIOD };
            self.next_backfill = round_up(now.plus(pause), self.site.backfill.interval);
        }
    }

    fn alarm(&self) -> Option<Timestamp> {
        (!self.queue.is_empty()).then_some(self.next_backfill)
    }
}

fn round_up(time: Timestamp, step: Seconds) -> Timestamp {
    Timestamp(time.0 + (-time.0).rem_euclid(step.0.max(1).into()))
}
