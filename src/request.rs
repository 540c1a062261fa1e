//! The one normalised request that both the submit hook and accounting can produce.

use crate::units::{Mebibytes, Minutes};

/// Longest text field that is accepted. Slurm itself refuses job names over 1,024 bytes.
pub const MAX_TEXT_BYTES: usize = 65_536;

/// What a job asks for, with the cluster's defaults applied. Text is raw bytes; empty means unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JobRequest<'a> {
    /// The user's name, not the uid.
    pub user: &'a [u8],
    pub name: &'a [u8],
    pub account: &'a [u8],
    pub partition: &'a [u8],
    pub qos: &'a [u8],
    pub work_dir: &'a [u8],
    pub submit_line: &'a [u8],
    /// The limit that the job has without spredict: the user's, or else the default. `None` if unlimited or unknown.
    pub time_limit: Option<Minutes>,
    /// As sacct's ReqCPUS.
    pub cpus: u32,
    /// As sacct's ReqNodes: 1 unless more were asked for.
    pub nodes: u32,
    /// For the whole job.
    pub memory: Option<Mebibytes>,
    /// For the whole job.
    pub gpus: u32,
    /// How many tasks the job's array has; 0 if it is not an array.
    pub array_tasks: u32,
}
