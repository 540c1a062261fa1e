//! Tests of the schedulers, the reading of slurm.conf, and the replays built on them.

mod easy;
mod slurm;
mod slurm_conf;
mod tasks;
