//! Which parts of a request a model's history had.

use serde::{Deserialize, Serialize};

use crate::request::JobRequest;

/// The hook sees fields that a history may lack. They are blanked, or no new job would match any old one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields {
    pub name: bool,
    pub account: bool,
    pub partition: bool,
    pub qos: bool,
    pub work_dir: bool,
    pub submit_line: bool,
    pub nodes: bool,
    pub memory: bool,
    pub gpus: bool,
}

impl Fields {
    /// Names count if there are any; the other fields only if they tell some jobs apart.
    pub fn found_in<'a>(mut requests: impl Iterator<Item = JobRequest<'a>>) -> Self {
        let first = requests.next().unwrap_or_default();
        requests.fold(Self { name: !first.name.is_empty(), ..Self::default() }, |found, request| Self {
            name: found.name || !request.name.is_empty(),
            account: found.account || request.account != first.account,
            partition: found.partition || request.partition != first.partition,
            qos: found.qos || request.qos != first.qos,
            work_dir: found.work_dir || request.work_dir != first.work_dir,
            submit_line: found.submit_line || request.submit_line != first.submit_line,
            nodes: found.nodes || request.nodes != first.nodes,
            memory: found.memory || request.memory != first.memory,
            gpus: found.gpus || request.gpus != first.gpus,
        })
    }

    pub fn keep<'a>(&self, request: &JobRequest<'a>) -> JobRequest<'a> {
        fn keep<T: Default>(known: bool, value: T) -> T {
            if known { value } else { T::default() }
        }
        JobRequest {
            name: keep(self.name, request.name),
            account: keep(self.account, request.account),
            partition: keep(self.partition, request.partition),
            qos: keep(self.qos, request.qos),
            work_dir: keep(self.work_dir, request.work_dir),
            submit_line: keep(self.submit_line, request.submit_line),
            nodes: keep(self.nodes, request.nodes),
            memory: keep(self.memory, request.memory),
            gpus: keep(self.gpus, request.gpus),
            time_limit: request.time_limit.filter(|limit| limit.0 > 0),
            ..*request
        }
    }
}
