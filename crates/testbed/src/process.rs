//! A command in the background of a cluster.

use std::fs;

use crate::cluster::Cluster;
use crate::user::User;
use crate::wait::{wait_for, wait_until};

/// Detaches the command from this test, so that only the cluster's end or a signal ends it.
const DETACH: &str = r#"
cd "$SPREDICT_CLUSTER"
name=$1 user=$2
shift 2
rm -f "pid/$name" "pid/$name.status"
(
    HOME=$PWD/home/$user USER=$user LOGNAME=$user setpriv --reuid "$user" --regid "$user" --init-groups \
        env --default-signal --chdir "home/$user" "$@" &>>"log/$name.log" &
    echo $! >"pid/$name.new" && mv "pid/$name.new" "pid/$name"
    wait $!
    echo $? >"pid/$name.status"
) </dev/null &>/dev/null &
"#;

/// Both of its outputs go to one log, which a later process of the same name continues.
pub struct Process<'a> {
    cluster: &'a Cluster,
    name: String,
}

impl<'a> Process<'a> {
    pub(crate) fn start(user: User<'a>, name: &str, program: &str, arguments: &[&str]) -> Self {
        let cluster = user.cluster;
        cluster.root().run("bash", &[&["-c", DETACH, "detach", name, user.name, program], arguments].concat());
        wait_until(&format!("{name} to start"), || cluster.path("pid").join(name).exists());
        Self { cluster, name: name.to_owned() }
    }

    /// Its exit status as a shell gives it (128 + N after signal N), once it has ended.
    pub fn status(&self) -> Option<i32> {
        fs::read_to_string(self.cluster.path(format!("pid/{}.status", self.name))).ok()?.trim().parse().ok()
    }

    #[track_caller]
    pub fn wait(&self) -> i32 {
        wait_for(&format!("{} to end", self.name), || self.status())
    }

    /// Sends `STOP`, `CONT`, ...
    #[track_caller]
    pub fn signal(&self, signal: &str) {
        self.cluster.signal(&self.name, signal);
    }

    /// Sends `TERM` or `KILL`, and waits for the exit status.
    #[track_caller]
    pub fn end(&self, signal: &str) -> i32 {
        self.signal(signal);
        self.wait()
    }

    pub fn log(&self) -> String {
        self.cluster.log(&self.name)
    }
}
