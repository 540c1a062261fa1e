//! The fields that spredict reads, and the headers under which they appear.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    JobId,
    ArrayJob,
    ArrayTask,
    Cluster,
    User,
    Account,
    Partition,
    Qos,
    Name,
    WorkDir,
    SubmitLine,
    AdminComment,
    Submit,
    Start,
    End,
    Elapsed,
    State,
    Limit,
    LimitSeconds,
    Cpus,
    AllocatedCpus,
    Nodes,
    AllocatedNodes,
    Memory,
    Gpus,
    Gres,
    Tres,
    Escaped,
}

/// In the order of [`Field`]: its own name, then other headers from the most to the least trusted.
const HEADERS: [(Field, &[&str]); Field::COUNT] = [
    (Field::JobId, &["JobID", "JobIDRaw", "id_job", "job_number"]),
    (Field::ArrayJob, &["ArrayJobID", "id_array_job"]),
    (Field::ArrayTask, &["ArrayTaskID", "id_array_task"]),
    (Field::Cluster, &["Cluster"]),
    (Field::User, &["User", "username", "UID", "user_id", "id_user"]),
    (Field::Account, &["Account", "project"]),
    (Field::Partition, &["Partition", "queue"]),
    (Field::Qos, &["QOS"]),
    (Field::Name, &["JobName", "name"]),
    (Field::WorkDir, &["WorkDir", "working_directory"]),
    (Field::SubmitLine, &["SubmitLine"]),
    (Field::AdminComment, &["AdminComment"]),
    (Field::Submit, &["Submit", "submit_time", "time_submit", "submission_time", "submitted"]),
    (Field::Start, &["Start", "start_time", "time_start", "started"]),
    (Field::End, &["End", "end_time", "time_end", "ended"]),
    (Field::Elapsed, &["Elapsed", "ElapsedRaw", "run_time", "elapsed_time"]),
    (Field::State, &["State", "job_state", "status"]),
    // A fixed-width header is cut to its column.
    (Field::Limit, &["Timelimit", "TimelimitRaw", "TimelimitR"]),
    (Field::LimitSeconds, &["TimelimitSeconds", "wallclock_req"]),
    (Field::Cpus, &["ReqCPUS", "processors_req", "cpus_req", "num_cores_req", "cpus"]),
    (Field::AllocatedCpus, &["NCPUS", "AllocCPUS", "ProcCnt"]),
    (Field::Nodes, &["ReqNodes", "nodes_req", "num_nodes_req"]),
    (Field::AllocatedNodes, &["NNodes", "AllocNodes", "NodeCnt"]),
    (Field::Memory, &["ReqMem", "mem_req"]),
    (Field::Gpus, &["ReqGPUS", "gpus_req", "num_gpus_req", "gpus"]),
    (Field::Gres, &["ReqGRES", "Gres"]),
    (Field::Tres, &["ReqTRES", "Tres", "AllocTRES"]),
    (Field::Escaped, &["Escaped"]),
];

impl Field {
    pub(super) const COUNT: usize = Self::Escaped as usize + 1;

    pub fn name(self) -> &'static str {
        HEADERS[self as usize].1[0]
    }

    /// The field under this header, and the header's rank among that field's: the lower, the more trusted.
    pub(super) fn of_header(header: &[u8]) -> Option<(Self, usize)> {
        HEADERS.iter().find_map(|&(field, names)| Some((field, names.iter().position(|name| is_named(header, name))?)))
    }
}

/// Compares headers without regard to case, quotes and word breaks.
pub(super) fn is_named(header: &[u8], name: &str) -> bool {
    fn letters(text: &[u8]) -> impl Iterator<Item = u8> {
        text.iter().filter(|byte| !b" \t_-\"#".contains(byte)).map(u8::to_ascii_lowercase)
    }
    letters(header).eq(letters(name.as_bytes()))
}

/// The user's word on a table's columns, as a list of
/// - `FIELD=HEADER`, for a header that spredict does not know;
/// - `FIELD=`, for a field to do without;
/// - bare names, which are the header of a file that has none. Any other word than a field's name skips a column.
#[derive(Clone, Debug, Default)]
pub struct ColumnMap {
    pub(super) header: Vec<String>,
    pub(super) renamed: Vec<(Field, String)>,
    pub(super) absent: Vec<Field>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a field; the fields are {fields}", fields = HEADERS.map(|(field, _)| field.name()).join(", "))]
pub struct UnknownField(String);

impl ColumnMap {
    pub(super) fn is_empty(&self) -> bool {
        self.header.is_empty() && self.renamed.is_empty() && self.absent.is_empty()
    }

    /// As [`Field::of_header`], with the user's names ranking first.
    pub(super) fn field_of(&self, header: &[u8]) -> Option<(Field, usize)> {
        match self.renamed.iter().find(|(_, name)| is_named(header, name)) {
            Some(&(field, _)) => Some((field, 0)),
            None => Field::of_header(header).map(|(field, rank)| (field, rank + 1)),
        }
    }
}

impl FromStr for ColumnMap {
    type Err = UnknownField;

    fn from_str(list: &str) -> Result<Self, UnknownField> {
        let mut map = Self::default();
        for item in list.split(',') {
            let Some((name, header)) = item.split_once('=') else {
                map.header.push(item.to_owned());
                continue;
            };
            let (field, _) = Field::of_header(name.as_bytes()).ok_or_else(|| UnknownField(name.to_owned()))?;
            match header.trim() {
                "" => map.absent.push(field),
                header => map.renamed.push((field, header.to_owned())),
            }
        }
        Ok(map)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_header_leads_to_its_own_field() {
        for (position, (field, names)) in HEADERS.into_iter().enumerate() {
            assert_eq!(field as usize, position);
            for (rank, name) in names.iter().enumerate() {
                assert_eq!(Field::of_header(name.as_bytes()), Some((field, rank)));
            }
        }
    }
}
