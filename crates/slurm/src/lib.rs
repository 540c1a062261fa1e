//! Runs Slurm's commands and parses what they print.
