//! Asks the cluster for its facts.

use std::collections::{BTreeMap, HashSet};

use spredict::Timestamp;
use spredict::controller::Facts;
use spredict::controller::facts::Accounting;

use crate::records::{self, Nodes, Record};
use crate::{Slurm, SlurmError, SlurmSettings, accounting, has_flag};

const NAMES_PER_LOOKUP: usize = 500;

impl Slurm {
    pub fn settings(&self) -> Result<SlurmSettings, SlurmError> {
        Ok(SlurmSettings::parse(&self.run("scontrol", &["show", "config"])?))
    }

    /// All the facts, afresh.
    pub fn facts(&self) -> Result<Facts, SlurmError> {
        let settings = self.settings()?;
        let mut facts = self.controller_facts(&settings, &Facts::default())?;
        self.add_users(&settings, &mut facts)?;
        Ok(facts)
    }

    /// Partitions, reservations and the scheduler afresh, with accounting and users as in `previous`.
    /// It asks only the controller, so it does not wait for a slurmdbd that hangs.
    pub fn controller_facts(&self, settings: &SlurmSettings, previous: &Facts) -> Result<Facts, SlurmError> {
        let mut facts = Facts {
            gathered: Timestamp::now(),
            scheduler: settings.scheduler()?,
            federated: !self.run("scontrol", &["show", "federation"])?.trim().is_empty(),
            user_names: previous.user_names.clone(),
            // Until it has been read, accounting is there and stale.
            accounting: settings.has_accounting().then(|| previous.accounting.clone().unwrap_or_default()),
            ..Facts::default()
        };
        let sinfo = self.run("sinfo", &Nodes::SINFO_ARGUMENTS)?;
        let nodes = Nodes::parse(&sinfo)?;
        let show = |what| self.run("scontrol", &["--all", "--local", "--oneliner", "show", what]);
        for record in Record::all(&show("partition")?, "PartitionName") {
            let name = record.get("PartitionName");
            facts.partitions.insert(name.into(), records::partition(record, &nodes, settings)?);
            if record.get("Default") == "YES" {
                facts.default_partition = name.into();
            }
        }
        for record in Record::all(&show("reservation")?, "ReservationName") {
            let hosts = match record.get("Nodes") {
                "" => String::new(),
                list => self.run("scontrol", &["show", "hostnames", list])?,
            };
            facts.reservations.push(records::reservation(record, &hosts, &nodes)?);
        }
        Ok(facts)
    }

    /// Asks slurmdbd and the user directory: reads accounting afresh, and adds to the users' names.
    pub fn add_users(&self, settings: &SlurmSettings, facts: &mut Facts) -> Result<(), SlurmError> {
        let enforced = settings.get("AccountingStorageEnforce");
        if !has_flag(enforced, "associations") {
            // Anyone may submit. A directory may refuse to list its users, but the queue shows those who have.
            facts.user_names.extend(self.look_up_users(&[])?);
            let queue = self.run("squeue", &["--all", "--local", "--noheader", "--states=all", "--format=%u::%U"])?;
            facts.user_names.extend(user_names(&queue));
        }
        if settings.has_accounting() {
            let accounting = self.accounting(settings.get("ClusterName"), has_flag(enforced, "limits"))?;
            let known: HashSet<_> = facts.user_names.values().collect();
            let new: Vec<_> =
                accounting.users.keys().filter(|name| !known.contains(name)).map(String::as_str).collect();
            for names in new.chunks(NAMES_PER_LOOKUP) {
                facts.user_names.extend(self.look_up_users(names)?);
            }
            facts.accounting = Some(accounting);
        }
        Ok(())
    }

    fn accounting(&self, cluster: &str, enforces_limits: bool) -> Result<Accounting, SlurmError> {
        let (gathered, cluster) = (Timestamp::now(), format!("cluster={cluster}"));
        let show = |words: &[&str]| self.run("sacctmgr", &[&["--noheader", "--parsable2", "show"], words].concat());
        let qos = accounting::qos(&show(&["qos", accounting::QOS_FORMAT])?)?;
        let associations = show(&["association", &cluster, accounting::ASSOCIATION_FORMAT])?;
        let users = accounting::users(&associations, &show(&["user", &cluster, accounting::USER_FORMAT])?)?;
        Ok(Accounting { gathered, enforces_limits, qos, users })
    }

    /// Those of `names` that exist, by uid; with no names, every user that the directory lists.
    pub(crate) fn look_up_users(&self, names: &[&str]) -> Result<BTreeMap<u32, String>, SlurmError> {
        // getent's status is a failure if any one name is unknown.
        let found = self.attempt("getent", &[&["passwd", "--"], names].concat())?.stdout;
        Ok(user_names(&String::from_utf8_lossy(&found)))
    }
}

/// From lines that begin `name:anything:uid`. Of several names for one uid, the first counts, as it does for Slurm.
fn user_names(lines: &str) -> BTreeMap<u32, String> {
    let user = |line: &str| {
        let mut fields = line.split(':');
        let (name, uid) = (fields.next()?, fields.nth(1)?.parse().ok()?);
        // Slurm prints "nobody" for a uid that it cannot look up, which must not join strangers' histories.
        (name != "nobody" || uid == 65_534).then(|| (uid, name.to_owned()))
    };
    lines.lines().rev().filter_map(user).collect()
}
