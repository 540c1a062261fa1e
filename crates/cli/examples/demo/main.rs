//! `make demo`: trains a model, loads it into a throw-away Slurm, and submits jobs. Takes a history's path, or none.

mod picks;
mod show;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use spredict::Model;
use spredict_history::{ReadOptions, read_files};
use spredict_testbed::{Release, spredict};

use crate::picks::Picks;
use crate::show::{Demo, heading};

fn main() -> anyhow::Result<()> {
    let release = newest_release()?;
    let folder = tempfile::tempdir()?;
    let history_file = match std::env::args_os().nth(1) {
        Some(path) => PathBuf::from(path),
        None => synthesise(folder.path())?,
    };

    heading("Training");
    let model_file = folder.path().join("model");
    run(Command::new(spredict()).arg("train").arg("--output").arg(&model_file).arg("--").arg(&history_file))?;
    let (history, _) = read_files(&[history_file], &ReadOptions::default())?;
    let picks = Picks::of(&history, &Model::load(&model_file)?);
    let failing = picks.failing.context("no recent job has a user and a size that the throw-away cluster can take")?;

    let demo = Demo::start(&release, &fs::read(&model_file)?, picks.steady.as_ref().unwrap_or(&failing), &failing);
    match &picks.steady {
        Some(steady) => {
            demo.fill(steady);
            demo.backfill(steady);
        }
        None => heading("No recent job is predicted far enough below its limit to show a filled limit or an estimate"),
    }
    demo.flag(&failing);

    drop(demo);
    heading("The cluster is gone. docs/rollout.md takes it from here to your own");
    Ok(())
}

fn newest_release() -> anyhow::Result<Release> {
    let pointed_to = std::env::var_os("SPREDICT_SLURM").map(|_| Release::Local);
    let mut wanted = pointed_to.into_iter().chain([Release::Newest, Release::V24_11, Release::Local]);
    let fetched = |release: &Release| release.fetch().inspect_err(|why| eprint!("{why}")).is_ok();
    println!("Fetching Slurm, unless it is in the cache.");
    wanted.find(fetched).context("no Slurm can be had: set SPREDICT_SLURM to the prefix of an installation")
}

fn synthesise(folder: &Path) -> anyhow::Result<PathBuf> {
    heading("Making a synthetic history; `make demo HISTORY=FILE` takes a real one");
    let path = folder.join("synthetic.sacct");
    run(Command::new(spredict()).args(["synthetic", "--until", "now"]).stdout(File::create(&path)?))?;
    Ok(path)
}

fn run(command: &mut Command) -> anyhow::Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
