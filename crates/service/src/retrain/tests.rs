use spredict_history::{End, Job, Texts};

use super::*;
use crate::fixtures::{bytes, record, site_in};

/// One user's jobs, each of which takes as long as `runtime` says.
fn routine(first: u32, count: u32, runtime: impl Fn(u32) -> u32) -> History {
    let mut texts = Texts::default();
    let (user, name) = (texts.intern(b"ann"), texts.intern(b"step"));
    let job = |number: u32| {
        let (submitted, runtime) = (Timestamp(1_700_000_000 + 4000 * i64::from(number)), Seconds(runtime(number)));
        let end = Some(End { at: submitted.plus(runtime), outcome: Outcome::Completed, runtime });
        let time_limit = Some(spredict::Minutes(60));
        let id = spredict::JobId::whole(number);
        Job { id, submitted, started: Some(submitted), end, user, name, time_limit, cpus: 1, ..Job::default() }
    };
    History::new((first..first + count).map(job).collect(), texts)
}

#[test]
fn a_better_model_replaces_the_old_one_and_a_rollback_brings_that_back() {
    let folder = tempfile::tempdir().unwrap();
    let (site, verdict) = (&site_in(folder.path()), |site| retrain(site, &|_| {}).unwrap().verdict);
    assert!(matches!(verdict(site), Verdict::Skipped { reason } if reason.contains("at least 200")));
    record(site, &routine(0, 250, |_| 100), Timestamp(i64::MAX));
    fs::write(site.state.model(), "corrupt").unwrap();
    assert_eq!(verdict(site), Verdict::First { jobs: 249 });
    assert_eq!(fs::read(site.beside_model(".unreadable")).unwrap(), b"corrupt");
    assert!(matches!(roll_back(site), Err(Error::NoEarlierModel(_))));
    assert!(matches!(verdict(site), Verdict::Skipped { reason } if reason.contains("too few new")));
    let first = fs::read(site.state.model()).unwrap();

    // The first model never saw runtimes that take turns.
    record(site, &routine(250, 1500, |number| [30, 3000][number as usize % 2]), Timestamp(i64::MAX));
    let Verdict::Replaced { old, new } = verdict(site) else { panic!("the new model is far better") };
    assert!(new.accuracy.unwrap() > old.accuracy.unwrap() + 0.2, "{old:?} {new:?}");
    let second = Model::load(site.state.model()).unwrap();
    assert!(second.about().trained_until <= new.split && new.split < second.as_of());

    for expected in [first, bytes(&second)] {
        roll_back(site).unwrap();
        assert!(fs::read(site.state.model()).unwrap() == expected);
    }
}

#[test]
fn a_worse_model_is_thrown_away() {
    let folder = tempfile::tempdir().unwrap();
    let site = &site_in(folder.path());
    let alternating = |number| [30, 3000][number as usize % 2];
    train(&routine(0, 1500, alternating), &Options::default(), &|_| {})
        .unwrap()
        .save(site.state.model(), None)
        .unwrap();
    let before = fs::read(site.state.model()).unwrap();
    // The challenger learns from a steady spell, and is judged when the old pattern is back.
    record(
        site,
        &routine(1500, 600, |number| if number < 1950 { 100 } else { alternating(number) }),
        Timestamp(i64::MAX),
    );
    assert!(matches!(retrain(site, &|_| {}).unwrap().verdict, Verdict::Kept { .. }));
    assert!(fs::read(site.state.model()).unwrap() == before && !site.beside_model(PREVIOUS).exists());
}

#[test]
fn a_gain_makes_up_only_for_a_small_loss() {
    let figures = |(accuracy, auc, outrun)| TestFigures {
        accuracy: Some(accuracy),
        auc: Some(auc),
        outrun_share: Some(outrun),
        ..TestFigures::default()
    };
    let passes = |new| is_no_worse(&figures((0.7, 0.8, 0.004)), &figures(new), 0.01);
    assert_eq!([(0.7, 0.8, 0.009), (0.695, 0.9, 0.004)].map(passes), [true; 2]);
    assert_eq!(
        [(0.695, 0.8, 0.004), (0.68, 0.99, 0.004), (0.9, 0.78, 0.004), (0.9, 0.9, 0.02)].map(passes),
        [false; 4]
    );
}
