//! The state folder, the model and the facts, as Slurm's user finds them.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{Access, access};
use spredict::Seconds;
use spredict::live::journal::MAX_SEGMENT_BYTES;

use super::Check;
use crate::Site;
use crate::disk::ensure_room;
use crate::status::Status;

const OLD_MODEL: Seconds = Seconds(90 * 86_400);

pub fn permissions(site: &Site) -> Check {
    let (state, uid) = (&site.state, rustix::process::geteuid().as_raw());
    let problem = |path: &Path, finding: &str, command: &str| {
        Check::problem("permissions", format!("{finding} {}", path.display()), format!("{command} {}", path.display()))
    };
    let root = state.root();
    if !root.exists() {
        return Check::warning("permissions", format!("{} does not exist yet", root.display()), "spredict facts");
    }
    if access(root, Access::READ_OK | Access::WRITE_OK | Access::EXEC_OK).is_err() {
        return problem(root, "Slurm's user cannot write to", &format!("chown -R {uid}"));
    }
    for file in [state.model(), state.facts(), &state.journal()].into_iter().filter(|file| file.exists()) {
        if access(file, Access::READ_OK).is_err() {
            return problem(file, "Slurm's user cannot read", &format!("chown -R {uid}"));
        }
        if file.ancestors().all(|step| step.metadata().is_ok_and(|step| step.mode() & 0o005 != 0)) {
            return problem(file, "every user can read", "chmod go-rwx");
        }
    }
    let model_folder = site.model_folder();
    if site.config.service.retrain_hours > 0 && access(model_folder, Access::WRITE_OK).is_err() {
        let finding = format!("Slurm's user cannot write to {}, so retraining fails", model_folder.display());
        return Check::warning("permissions", finding, "move the model to the state folder, or set retrain_hours = 0");
    }
    match ensure_room(root, MAX_SEGMENT_BYTES) {
        Ok(()) => Check::ok("permissions", format!("Slurm's user can use {}, and it is private", root.display())),
        Err(error) => Check::problem("disk", error, "free some space, or lower journal_mib"),
    }
}

pub fn model(site: &Site, status: &Status) -> Check {
    let train = format!("spredict train --output {}", site.state.model().display());
    match status.model.as_ref().zip(status.model_age_s) {
        Some((_, age)) if age > OLD_MODEL => {
            Check::warning("model", format!("it has learnt nothing from the last {} days", age.0 / 86_400), train)
        }
        Some((about, age)) => Check::ok("model", format!("{age} old, trained on {} jobs", about.jobs)),
        None => {
            let fix = if site.beside_model(".previous").exists() { "spredict rollback".to_owned() } else { train };
            let problem = status.model_problem.as_deref().unwrap_or_default();
            Check::problem("model", problem, format!("{fix}\nor wait: the service trains one when it has enough jobs"))
        }
    }
}

pub fn facts(status: &Status) -> Check {
    let fix = "start the service, and see that slurmdbd answers; or run `spredict facts` every few minutes";
    match status.facts_age_s {
        Some(age) if status.facts_fresh => Check::ok("facts", format!("{age} old")),
        Some(age) => Check::warning("facts", format!("stale ({age} old), so nothing is estimated or filled"), fix),
        None => Check::problem("facts", "there are none that can be read, so the plugin passes jobs through", fix),
    }
}
