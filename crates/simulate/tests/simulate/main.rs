//! Tests of the schedulers, the reading of slurm.conf, and the replays built on them.

mod closed_loop;
mod easy;
mod replays;
mod slurm;
mod slurm_conf;
mod tasks;
