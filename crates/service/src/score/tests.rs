use spredict_train::{forecast_from, test_figures};

use super::*;
use crate::fixtures::{HISTORY, MODEL, middle, record, site_in};

#[test]
fn live_figures_are_those_of_an_offline_evaluation() {
    let folder = tempfile::tempdir().unwrap();
    let site = site_in(folder.path());
    MODEL.save(site.state.model(), None).unwrap();
    record(&site, &HISTORY, Timestamp(i64::MAX));
    let live = Scorer::default().catch_up(&site.state).unwrap().unwrap().0;
    let offline = test_figures(&HISTORY, middle(), &forecast_from(&HISTORY, middle(), &mut MODEL.clone()));
    assert!(live.completed_jobs > 500 && live.flagged_jobs > 10, "{live:?}");
    let pairs = [
        (live.accuracy, offline.accuracy),
        (live.outrun_share, offline.outrun_share),
        (live.flag_precision, offline.flag_precision),
    ];
    assert!(pairs.iter().all(|(live, offline)| (live.unwrap() - offline.unwrap()).abs() < 0.01), "{pairs:?}");
}
