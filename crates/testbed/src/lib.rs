//! Drives a throw-away Slurm cluster from tests.
