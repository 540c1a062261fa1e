//! The groups of earlier jobs that a request is compared with.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::table::Key;
use crate::key_hasher::KeyHasher;
use crate::lsn::NameCluster;
use crate::request::JobRequest;

/// What earlier jobs share with a request, nearest first. Those before `Site` hold one user's jobs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The name and everything asked for.
    Exact,
    /// The name cluster, limit and CPUs.
    Kind,
    /// The name, working directory and submit line.
    Script,
    /// The name cluster and limit.
    Limit,
    /// The limit and CPUs.
    Shape,
    /// The name cluster and CPUs.
    Size,
    /// The working directory and limit.
    Folder,
    Cluster,
    User,
    /// The name cluster and limit, whoever the user is.
    Site,
    /// The account.
    Group,
    /// The partition.
    Everyone,
}

impl Scope {
    pub const COUNT: usize = 12;
    pub const ALL: [Self; Self::COUNT] = {
        use Scope::*;
        [Exact, Kind, Script, Limit, Shape, Size, Folder, Cluster, User, Site, Group, Everyone]
    };

    /// Whether it may hold several users' jobs.
    pub fn is_shared(self) -> bool {
        self as u8 >= Self::Site as u8
    }

    /// The words that end a feature's name.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Exact => "same name and request",
            Self::Kind => "similar name, same limit and CPUs",
            Self::Script => "same script",
            Self::Limit => "similar name, same limit",
            Self::Shape => "same limit and CPUs",
            Self::Size => "similar name, same CPUs",
            Self::Folder => "same folder and limit",
            Self::Cluster => "similar name",
            Self::User => "same user",
            Self::Site => "similar name and limit, all users",
            Self::Group => "same account",
            Self::Everyone => "same partition",
        }
    }
}

/// A request's key in each scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keys {
    user: u64,
    subjects: [u64; Scope::COUNT],
}

impl Keys {
    pub fn of(request: &JobRequest) -> Self {
        let cluster = NameCluster::cached(request.name).0;
        let (name, folder) = (accounted(request.name), accounted(request.work_dir));
        let limit = request.time_limit.map_or(u64::MAX, |limit| limit.0.into());
        let cpus = request.cpus.into();
        let asked = combine(&[
            limit,
            cpus,
            request.nodes.into(),
            request.gpus.into(),
            request.memory.map_or(u64::MAX, |memory| memory.0),
            xxh3_64(request.partition),
            xxh3_64(request.qos),
        ]);
        let subject = |scope: Scope| {
            let parts = match scope {
                Scope::Exact => [name, asked, 0],
                Scope::Kind => [cluster, limit, cpus],
                Scope::Script => [name, folder, accounted(request.submit_line)],
                Scope::Limit | Scope::Site => [cluster, limit, 0],
                Scope::Shape => [limit, cpus, 0],
                Scope::Size => [cluster, cpus, 0],
                Scope::Folder => [folder, limit, 0],
                Scope::Cluster => [cluster, 0, 0],
                Scope::User => [0; 3],
                Scope::Group => [xxh3_64(request.account), 0, 0],
                Scope::Everyone => [xxh3_64(request.partition), 0, 0],
            };
            combine(&[scope as u64, parts[0], parts[1], parts[2]])
        };
        Self { user: xxh3_64(request.user), subjects: Scope::ALL.map(subject) }
    }

    /// A short digest of the user, never 0.
    pub fn user(&self) -> u16 {
        (self.user as u16).max(1)
    }

    /// A short digest of the name and everything asked for.
    pub fn asked(&self) -> u16 {
        self.subjects[Scope::Exact as usize] as u16
    }

    pub fn get(&self, scope: Scope) -> Key {
        Key { owner: if scope.is_shared() { 0 } else { self.user }, subject: self.subjects[scope as usize] }
    }
}

pub fn combine<const N: usize>(parts: &[u64; N]) -> u64 {
    xxh3_64(parts.map(u64::to_le_bytes).as_flattened())
}

/// What survives accounting, which turns `"` into a backtick and may turn other scripts into `?`.
pub fn accounted_bytes(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().copied().filter(|byte| byte.is_ascii() && !matches!(byte, b'?' | b'"' | b'`'))
}

fn accounted(text: &[u8]) -> u64 {
    let mut hasher = KeyHasher::default();
    accounted_bytes(text).for_each(|byte| hasher.push(byte));
    hasher.finish()
}
