//! Any request gets a sane answer, after any events, without allocating and within bounded memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use proptest::prelude::*;
use spredict::{EventKind, JobEvent, JobId, JobRequest, Minutes, Outcome, Seconds, Timestamp};

use crate::{HISTORY, MODEL, seeded};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES_HELD: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it only counts, and leaves the work to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES_HELD.set(BYTES_HELD.get() + layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_HELD.set(BYTES_HELD.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn predicting_allocates_nothing() {
    let (model, jobs) = (&*MODEL, HISTORY.jobs());
    let before = ALLOCATIONS.get();
    let history: u32 = jobs.iter().map(|job| model.predict(&HISTORY.request(job), job.submitted).runtime.history).sum();
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(history > 0 && before > 0);
}

#[test]
fn ten_thousand_users_and_a_million_names_fit_twice_in_the_cap() {
    let (mut memory, before) = (MODEL.memory().clone(), BYTES_HELD.get());
    let texts =
        |n: u32| (format!("user{}", n % 10_000), String::from_iter(format!("{n}").bytes().map(|b| char::from(b + 49))));
    for n in 0..1_000_000 {
        let ((user, name), at) = (texts(n), Timestamp(2_000_000_000 + i64::from(n)));
        let request = JobRequest { user: user.as_bytes(), name: name.as_bytes(), cpus: 1, ..Default::default() };
        let ended = EventKind::Ended { outcome: Outcome::Completed, runtime: Some(Seconds(5)) };
        let kind = if n % 7 == 0 { EventKind::Submitted } else { ended };
        memory.observe(&JobEvent { job: JobId::whole(n), submitted: at, at, kind, request }, None);
    }
    let held = BYTES_HELD.get() - before;
    assert!(held < 120 << 20, "{held}");

    let model = spredict::Model::new(MODEL.about().clone(), MODEL.forests().clone(), memory);
    let history_of = |(user, name): (String, String)| {
        let request = JobRequest { user: user.as_bytes(), name: name.as_bytes(), cpus: 1, ..Default::default() };
        model.predict_runtime(&request, model.as_of()).history
    };
    assert_eq!([history_of(texts(1)), history_of(texts(999_998))], [0, 1]);
}

fn extreme() -> impl Strategy<Value = u32> {
    prop_oneof![0..3u32, 0..100_000u32, Just(u32::MAX), any::<u32>()]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn answers_are_ordered_and_bounded(
        jobs in prop::collection::vec((0..3usize, prop::option::of(extreme()), extreme(), extreme(), 0..9usize), 1..70),
        times in prop::collection::vec(prop_oneof![0..4_000_000_000i64, 1_800_000_000..1_800_000_900i64, any::<i64>()], 70),
    ) {
        use Outcome::*;
        let mut model = MODEL.clone();
        for ((name, limit, cpus, runtime, kind), at) in jobs.into_iter().zip(times.into_iter().map(Timestamp)) {
            let name = [&b""[..], b"a_1", b"\xff\n"][name];
            let request = JobRequest { user: b"u", name, time_limit: limit.map(Minutes), cpus, ..Default::default() };
            let it = model.predict(&request, at);
            let own_limit = limit.filter(|&limit| limit > 0).map_or(Seconds(u32::MAX), |limit| Minutes(limit).seconds());
            for time in [it.runtime.likely, it.runtime.plan, it.runtime.plan_at(0.01), it.runtime.plan_at(0.999)] {
                prop_assert!(Seconds(1) <= time && time <= it.runtime.limit && it.runtime.limit <= own_limit, "{it:?}");
            }
            prop_assert!([it.failure.probability, it.failure.timeout_probability].iter().all(|p| (0.0..=1.0).contains(p)));
            let kind = match [Completed, Completed, Failed, OutOfMemory, Timeout, Cancelled, Interrupted].get(kind) {
                Some(&outcome) => EventKind::Ended { outcome, runtime: Some(Seconds(runtime)) },
                None => [EventKind::Submitted, EventKind::Started][kind % 2],
            };
            model.observe(&JobEvent { job: JobId::whole(cpus % 4), submitted: Timestamp(5), at, kind, request });
        }
    }
}
