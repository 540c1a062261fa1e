//! EASY backfill: the first waiting task holds a reservation, and any other may start if it does not delay that one.

mod lanes;

use std::collections::BTreeSet;

use spredict::{Seconds, Timestamp};

use self::lanes::{Lanes, Place};
use super::engine::{self, Discipline};
use super::running::Running;
use super::{Advisor, Booking, Rules, Run, Task};

/// Replays tasks on one pool of CPUs, in order of submit time less head start. Returns the run of each task.
pub fn replay_easy(tasks: &[Task], cpus: u32, rules: Rules, advisor: &mut dyn Advisor) -> Vec<Run> {
    assert!(tasks.iter().all(|task| task.cpus <= cpus), "every task fits the cluster");
    let easy = Easy {
        tasks,
        shortest_first: rules.shortest_first,
        free: cpus,
        bookings: vec![Booking::default(); tasks.len()],
        queue: BTreeSet::new(),
        lanes: Lanes::new(tasks.len()),
        running: Running::new(tasks.len(), rules.correction),
    };
    engine::replay(tasks, easy, advisor)
}

struct Easy<'a> {
    tasks: &'a [Task],
    shortest_first: bool,
    free: u32,
    bookings: Vec<Booking>,
    queue: BTreeSet<Place>,
    /// The same tasks as in `queue`, indexed for backfill.
    lanes: Lanes,
    running: Running,
}

/// What the reservation of the first task leaves to others.
struct Gap {
    /// The time until the reservation.
    length: Seconds,
    /// CPUs that stay free beyond it.
    spare: u32,
}

impl Easy<'_> {
    fn start(&mut self, place: Place, now: Timestamp, started: &mut Vec<usize>) {
        let booking = self.bookings[place.task];
        self.queue.remove(&place);
        self.lanes.remove(booking.cpus, place);
        self.free -= booking.cpus;
        self.running.start(place.task, booking, now);
        started.push(place.task);
    }

    fn gap_before(&mut self, cpus: u32, now: Timestamp) -> Gap {
        let (mut free, mut reserved) = (self.free, now);
        for release in self.running.releases(now) {
            if free >= cpus && release.at > reserved {
                break;
            }
            free += release.cpus;
            reserved = release.at;
        }
        Gap { length: reserved.since(now), spare: free - cpus }
    }

    fn next_to_backfill(&self, gap: &Gap) -> Option<Place> {
        let candidates = self.lanes.up_to(self.free).filter_map(|lane| {
            let longest = if lane.cpus <= gap.spare { Seconds(u32::MAX) } else { gap.length };
            lane.first_within(if self.shortest_first { lane.shortest().min(longest) } else { longest })
        });
        candidates.min_by_key(|&place| (self.shortest_first.then(|| self.bookings[place.task].estimate), place))
    }
}

impl Discipline for Easy<'_> {
    fn submit(&mut self, task: usize, booking: Booking) {
        let place = Place { since: self.tasks[task].submitted.minus(booking.head_start), task };
        self.bookings[task] = booking;
        self.queue.insert(place);
        self.lanes.insert(booking.cpus, place, booking.estimate);
    }

    fn end(&mut self, task: usize, _now: Timestamp) {
        self.free += self.bookings[task].cpus;
        self.running.end(task);
    }

    fn schedule(&mut self, now: Timestamp, started: &mut Vec<usize>) {
        let blocked = loop {
            let Some(&first) = self.queue.first() else { return };
            match self.bookings[first.task].cpus {
                cpus if cpus > self.free => break cpus,
                _ => self.start(first, now, started),
            }
        };
        if self.lanes.up_to(self.free).next().is_none() {
            return;
        }
        let mut gap = self.gap_before(blocked, now);
        while let Some(place) = self.next_to_backfill(&gap) {
            let booking = self.bookings[place.task];
            if booking.estimate > gap.length {
                gap.spare -= booking.cpus;
            }
            self.start(place, now, started);
        }
    }
}
