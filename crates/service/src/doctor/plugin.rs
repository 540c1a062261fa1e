//! Whether slurmctld loads the plugin, and whether it still will at its next start.

use std::path::Path;

use memchr::memmem;
use spredict::controller::SlurmVersion;
use spredict_slurm::{Slurm, SlurmError, SlurmSettings};

use super::Check;

const FILE: &str = "job_submit_spredict.so";
/// `SLURM_VERSION_NUMBER` follows this in a plugin's file. The packages' loader, which suits every version, lacks it.
const BUILT_FOR: &[u8] = b"spredict plugin for Slurm 0x";
const REBUILD: &str =
    "run `spredict-build-plugin` as root (in a checkout: `make -C slurm-plugin`, and copy the result)";

pub fn listed(settings: &SlurmSettings) -> Check {
    let plugins = settings.get("JobSubmitPlugins").split(',').map(|name| name.trim().trim_start_matches("job_submit/"));
    let plugins = Vec::from_iter(plugins.filter(|name| !name.is_empty()));
    let wanted = plugins.iter().copied().filter(|&name| name != "spredict").chain(["spredict"]);
    let fix =
        format!("in slurm.conf, and then restart slurmctld:\nJobSubmitPlugins={}", Vec::from_iter(wanted).join(","));
    match plugins.iter().rev().position(|&name| name == "spredict") {
        Some(0) => Check::ok("slurm.conf", "spredict is last in JobSubmitPlugins"),
        Some(_) => Check::warning("slurm.conf", "spredict is not last in JobSubmitPlugins, so it only watches", fix),
        None => Check::problem("slurm.conf", "spredict is not in JobSubmitPlugins", fix),
    }
}

pub fn built(slurm: &Slurm, settings: &SlurmSettings, running: SlurmVersion) -> Check {
    let folders = settings.get("PluginDir");
    let Some(path) = folders.split(':').map(|folder| Path::new(folder).join(FILE)).find(|path| path.exists()) else {
        return Check::problem("plugin", format!("{FILE} is not in PluginDir ({folders})"), REBUILD);
    };
    let name = path.display();
    let file = match std::fs::read(&path) {
        Ok(file) => file,
        Err(error) => return Check::problem("plugin", format!("{name}: {error}"), format!("chmod 755 {name}")),
    };
    // After an upgrade, the commands are already of the version that slurmctld will start as.
    let installed = slurm.run("scontrol", &["--version"]).ok();
    let installed = installed.and_then(|text| text.split_whitespace().last()?.parse().ok()).unwrap_or(running);
    match built_for(&file) {
        Some(version) if version == installed => Check::ok("plugin", format!("{name} is built for Slurm {version}")),
        Some(version) => Check::problem(
            "plugin",
            format!("{name} is built for Slurm {version}, so slurmctld {installed} will not start with it"),
            REBUILD,
        ),
        None => match slurm.run("spredict-build-plugin", &["--check"]) {
            Ok(verdict) => Check::ok("plugin", verdict.trim()),
            Err(SlurmError::Failed { output, .. }) => Check::problem("plugin", output, REBUILD),
            Err(error) => Check::problem("plugin", format!("{name} names no version of Slurm, and {error}"), REBUILD),
        },
    }
}

fn built_for(file: &[u8]) -> Option<SlurmVersion> {
    let digits = file[memmem::find(file, BUILT_FOR)? + BUILT_FOR.len()..].get(..6)?;
    let [_, year, month, micro] = u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?.to_be_bytes();
    Some(SlurmVersion(year, month, micro))
}
