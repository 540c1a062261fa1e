//! The service, and the commands with which admins watch and steer it.

mod flagged;

use std::fmt;

use anyhow::ensure;
use serde::Serialize;
use spredict_service::doctor::Diagnosis;
use spredict_service::status::Status;
use spredict_service::{Site, retrain, switch};

use crate::output::{Format, Progress};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the service: follow jobs, guard filled limits, retrain
    Serve,
    /// List queued and running jobs that are likely to fail or time out
    Flagged(flagged::Args),
    /// Show the model's age, how fresh its history is, and live figures
    Status(Format),
    /// Check the installation, and say which features are active and how to get the others
    Doctor(Format),
    /// Stop changing jobs, and undo the changes on queued and running ones
    Off(Format),
    /// Resume after `spredict off`
    On(Format),
    /// Retrain now from the service's journal; the new model is used only if it is no worse
    Retrain(Format),
    /// Go back to the model that retraining last replaced
    Rollback(Format),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        if !matches!(self, Self::Doctor(_)) {
            Site::act_as_slurm_user()?;
        }
        match self {
            Self::Serve => {
                // A log that cannot be written must not stop the guard.
                tracing_subscriber::fmt()
                    .with_writer(std::io::stderr)
                    .with_target(false)
                    .log_internal_errors(false)
                    .init();
                Ok(spredict_service::serve()?)
            }
            Self::Flagged(args) => args.run(),
            Self::Status(format) => format.print(&Status::of(&Site::find()?)),
            Self::Doctor(format) => {
                let diagnosis = Diagnosis::make();
                format.print(&diagnosis)?;
                ensure!(diagnosis.problems() == 0, "problems found: {}", diagnosis.problems());
                Ok(())
            }
            Self::Off(format) => format.print(&switch::off()?),
            Self::On(format) => format.print(&SwitchedOn { was_off: switch::on(&Site::find()?)? }),
            Self::Retrain(format) => {
                retrain::yield_to_everything()?;
                let progress = Progress::start();
                let training = retrain::retrain(&Site::find()?, &|stage| progress.stage(stage))?;
                drop(progress);
                format.print(&training)
            }
            Self::Rollback(format) => format.print(&retrain::roll_back(&Site::find()?)?),
        }
    }
}

#[derive(Serialize)]
struct SwitchedOn {
    was_off: bool,
}

impl fmt::Display for SwitchedOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.was_off {
            "spredict is on again, for jobs submitted from now."
        } else {
            "spredict was not off."
        })
    }
}
