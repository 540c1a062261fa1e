//! What the tests of several modules start from.

use std::path::Path;
use std::sync::LazyLock;

use spredict::controller::Config;
use spredict::{Model, Timestamp};
use spredict_history::{History, synthetic};
use spredict_train::{Options, fit};

use crate::Site;
use crate::guard::Originals;
use crate::record::Recorder;

pub static HISTORY: LazyLock<History> = LazyLock::new(|| synthetic(2000, 1));
/// Trained on the first half.
pub static MODEL: LazyLock<Model> = LazyLock::new(|| fit(&HISTORY, middle(), &Options::default(), &|_| {}).unwrap());

pub fn middle() -> Timestamp {
    HISTORY.jobs()[1000].submitted
}

pub fn site_in(folder: &Path) -> Site {
    Site::with(Config { state_dir: Some(folder.into()), ..Config::default() }).unwrap()
}

pub fn record(site: &Site, history: &History, until: Timestamp) {
    Recorder::open(&site.state.journal()).unwrap().record(history, until, &Originals::new()).unwrap();
}

pub fn bytes(model: &Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    bytes
}
