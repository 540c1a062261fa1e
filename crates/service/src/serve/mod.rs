//! `spredict serve`: one thread for each thing that can hang, so that none holds up another.
//!
//! | Thread | Waits for |
//! |---|---|
//! | guard | slurmctld |
//! | follower | slurmdbd or the job log, and the journal's disk |
//! | users | slurmdbd and the user directory |
//! | trainer | a child process |
//! | main | the state's disk |

mod keeper;
mod shared;
mod trainer;
mod workers;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use spredict::controller::{Config, Facts};
use spredict::live::versioned::Versioned;

use crate::guard::{Guard, Ledger, Stance};
use crate::switch::wait_for_plugin;
use crate::{Error, Site};
use keeper::Keeper;
use shared::{Shared, TICK};
use trainer::Trainer;
use workers::{Following, Guarding, Users};

const PAUSE_AFTER_PANIC: Duration = Duration::from_secs(2);

trait Worker: Send + 'static {
    /// Returns how long to pause.
    fn round(&mut self, shared: &Shared) -> Duration;
}

/// Runs until a signal ends it, and then leaves no job that depends on it.
pub fn serve() -> Result<(), Error> {
    // Jobs may need the guard now, so a bad configuration must not keep it from starting.
    let shared = Arc::new(Shared::new(Site::find().or_else(|_| Site::with(Config::default()))?));
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&shared.stop)).expect("these signals can be caught");
    }
    let mut keeper = Keeper::default();
    if !keeper.wait_for_turn(&shared) {
        return Ok(());
    }
    let site = shared.site();
    tracing::info!("serving, with state in {}", site.state.root().display());
    *shared.users.lock() = Facts::load(site.state.facts()).unwrap_or_default();
    let guard = Guard { ledger: load_ledger(&site), ..Guard::default() };
    let guarding = start("guard", Guarding(guard), &shared);
    let trainer = start("trainer", Trainer::default(), &shared);
    // These two may hang, and need no tidying up: nobody waits for them.
    start("follower", Following::default(), &shared);
    start("users", Users, &shared);
    let mut turn = Ok(());
    while turn.is_ok() && shared.pause(TICK) {
        turn = keeper.round(&shared);
    }
    shared.ask_to_stop();
    drop(trainer.join());
    turn?;

    tracing::info!("stopping: restoring filled limits");
    keeper.take_back_heartbeat(&shared.site());
    let Guarding(mut guard) = guarding.join().expect("its rounds' panics are caught");
    wait_for_plugin();
    let site = shared.site();
    let restored = guard.finish(&site.slurm, &site.config, Stance::Leaving);
    if restored.is_ok() {
        shared.activity.lock().guarded_jobs = 0;
    }
    shared.activity.lock().tally = guard.tally;
    keeper.sign_off(&site, &shared, &guard.ledger);
    for job in restored.map_err(Error::NotUndone)? {
        tracing::warn!("job {job} is still completing, and keeps spredict's changes if it is requeued");
    }
    Ok(())
}

fn load_ledger(site: &Site) -> Ledger {
    let path = site.ledger_file();
    Ledger::load(&path).unwrap_or_else(|error| {
        if path.exists() {
            tracing::warn!("{}: {error}; going by the jobs' AdminComment alone", path.display());
        }
        Ledger::default()
    })
}

fn start<W: Worker>(name: &str, mut worker: W, shared: &Arc<Shared>) -> JoinHandle<W> {
    let shared = Arc::clone(shared);
    let run = move || {
        while shared.pause(catch_unwind(AssertUnwindSafe(|| worker.round(&shared))).unwrap_or(PAUSE_AFTER_PANIC)) {}
        worker
    };
    thread::Builder::new().name(name.to_owned()).spawn(run).expect("a thread starts")
}
