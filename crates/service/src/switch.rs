//! `spredict off` and `spredict on`.

use std::fs::{self, File};
use std::{fmt, io};

use serde::Serialize;
use spredict::controller::{Config, Facts};
use spredict::live::Live;
use spredict::live::versioned::Versioned;
use spredict_slurm::Slurm;

use crate::guard::{Guard, Ledger, Stance, Tally};
use crate::{Error, Site};

#[derive(Serialize)]
pub struct Undone {
    #[serde(flatten)]
    tally: Tally,
    still_completing: Vec<String>,
}

/// Stops the plugin and undoes its changes. The jobs are seen to even if the switch cannot be set.
pub fn off() -> Result<Undone, Error> {
    let mut guard = Guard::default();
    let switched = Site::find().and_then(|site| {
        guard.ledger = Ledger::load(&site.ledger_file()).unwrap_or_default();
        guard.known = Facts::load(site.state.facts()).unwrap_or_default();
        let switch = site.state.off_switch();
        site.state.create(None).and_then(|()| File::create(&switch)).map_err(Error::file(&switch))
    });
    wait_for_plugin();
    let left = guard.finish(&Slurm::default(), &Config::default(), Stance::Off).map_err(Error::NotUndone)?;
    let undone = Undone { tally: guard.tally, still_completing: left.iter().map(ToString::to_string).collect() };
    switched.map(|_| undone).map_err(|error| Error::SwitchNotSet(error.into()))
}

/// Returns whether it was off.
pub fn on(site: &Site) -> Result<bool, Error> {
    match fs::remove_file(site.state.off_switch()) {
        Ok(()) => wait_for_plugin(),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(Error::file(site.state.off_switch())(error)),
    }
    Ok(true)
}

/// Long enough for the plugin to have seen a file change, even while it loads a model.
pub(crate) fn wait_for_plugin() {
    std::thread::sleep(Live::INTERVAL * 4);
}

impl fmt::Display for Undone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally { limits_extended, limits_restored, estimates_withdrawn, nudges_undone } = self.tally;
        writeln!(f, "spredict is off until `spredict on`.")?;
        writeln!(f, "Limits restored:      {}", limits_restored + limits_extended)?;
        writeln!(f, "Estimates withdrawn:  {estimates_withdrawn}")?;
        writeln!(f, "Nudges undone:        {nudges_undone}")?;
        if !self.still_completing.is_empty() {
            writeln!(f, "Still completing; run this again if they are requeued: {}", self.still_completing.join(" "))?;
        }
        Ok(())
    }
}
