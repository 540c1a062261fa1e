//! Reads a site from slurm.conf: its nodes, partitions, priority weights and backfill settings.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use spredict::Seconds;
use spredict::controller::TimeLimit;
use spredict_slurm::conf_lines::{Line, SlurmConfError, last_value, read_lines};

use super::{Backfill, DAY, Partition, Priority, Site, host_list};

type Result<T> = std::result::Result<T, SlurmConfError>;

/// What a slurm.conf says. It may lack nodes, as where they are dynamic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlurmConf {
    /// Has no CPUs if the file names no nodes.
    pub site: Site,
    /// SchedulerParameters, as written.
    pub scheduler_parameters: String,
    /// Whether SelectType is `select/cons_tres`, or left to its default, which is that wherever soft limits work.
    pub cons_tres: bool,
}

impl SlurmConf {
    pub fn read(path: &Path) -> Result<Self> {
        let lines = read_lines(path)?;
        let settings = Settings(&lines);
        let nodes = Nodes::of(&lines)?;
        let site = Site {
            cpus: nodes.cpus_of(0..nodes.cpus.len()),
            partitions: nodes.partitions(&lines)?,
            priority: settings.priority()?,
            backfill: settings.backfill()?,
        };
        Ok(Self {
            site,
            scheduler_parameters: settings.text("SchedulerParameters").unwrap_or_default().to_owned(),
            cons_tres: settings.text("SelectType").is_none_or(|select| select.ends_with("cons_tres")),
        })
    }
}

/// The settings of the cluster as a whole. Of a repeated one, the last holds.
struct Settings<'a>(&'a [Line]);

impl Settings<'_> {
    fn line(&self, key: &str) -> Option<&Line> {
        self.0.iter().rfind(|line| line.get(key).is_some())
    }

    fn text(&self, key: &str) -> Option<&str> {
        last_value(self.0, key)
    }

    fn weight(&self, key: &str) -> Result<u32> {
        Ok(self.line(key).map(|line| line.number(key)).transpose()?.flatten().unwrap_or(0))
    }

    fn duration(&self, key: &str, default: Seconds) -> Result<Seconds> {
        let Some(line) = self.line(key) else { return Ok(default) };
        match line.get(key).unwrap_or_default().parse::<TimeLimit>() {
            Ok(time) => Ok(time.seconds()),
            Err(error) => Err(line.error(format!("{key}: {error}"))),
        }
    }

    fn priority(&self) -> Result<Priority> {
        let favor_small = self.text("PriorityFavorSmall").unwrap_or_default().to_ascii_lowercase();
        let priority = Priority {
            configured: true,
            age_weight: self.weight("PriorityWeightAge")?,
            fair_share_weight: self.weight("PriorityWeightFairshare")?,
            size_weight: self.weight("PriorityWeightJobSize")?,
            partition_weight: self.weight("PriorityWeightPartition")?,
            favor_small: matches!(favor_small.as_str(), "yes" | "true" | "up" | "1"),
            max_age: self.duration("PriorityMaxAge", Seconds(7 * DAY))?.max(Seconds(1)),
            half_life: self.duration("PriorityDecayHalfLife", Seconds(7 * DAY))?,
        };
        let weights =
            [priority.age_weight, priority.fair_share_weight, priority.size_weight, priority.partition_weight];
        let basic = self.text("PriorityType").is_some_and(|plugin| plugin.ends_with("basic"));
        Ok(if basic || weights == [0; 4] { Priority::default() } else { priority })
    }

    fn backfill(&self) -> Result<Backfill> {
        let parameter = |key: &str, default: u32| -> Result<i64> {
            let Some(line) = self.line("SchedulerParameters") else { return Ok(default.into()) };
            let mut pairs =
                line.get("SchedulerParameters").unwrap_or_default().split(',').flat_map(|it| it.split_once('='));
            pairs.find(|(name, _)| name.eq_ignore_ascii_case(key)).map_or(Ok(default.into()), |(_, value)| {
                value.parse::<i32>().map(i64::from).map_err(|_| line.error(format!("{key} must be a number")))
            })
        };
        let seconds = |count: i64| Seconds(count.clamp(1, u32::MAX.into()) as u32);
        let usual = Backfill::default();
        let interval = parameter("bf_interval", usual.interval.0)?;
        let off = interval < 0 || self.text("SchedulerType").is_some_and(|plugin| plugin.ends_with("builtin"));
        Ok(Backfill {
            interval: seconds(interval),
            resolution: seconds(parameter("bf_resolution", usual.resolution.0)?),
            window: seconds(60 * parameter("bf_window", DAY / 60)?),
            depth: if off { 0 } else { parameter("bf_max_job_test", usual.depth as u32)?.max(1) as usize },
        })
    }
}

#[derive(Default)]
struct Nodes {
    cpus: Vec<u32>,
    /// The nodes that a name stands for: a node's own, or a node set's.
    named: HashMap<String, Vec<usize>>,
    with_feature: HashMap<String, Vec<usize>>,
}

/// The lines that declare a `kind` of thing, each with the `DEFAULT` lines before it filled in.
fn declarations<'a>(lines: &'a [Line], kind: &'a str) -> impl Iterator<Item = (&'a str, Line)> {
    let mut defaults = Line::default();
    lines.iter().filter_map(move |line| {
        let (name, line) = (line.declares(kind)?, line.over(&defaults));
        if name.eq_ignore_ascii_case("DEFAULT") {
            defaults = line;
            return None;
        }
        Some((name, line))
    })
}

fn hosts(line: &Line, list: &str) -> Result<Vec<String>> {
    let limit = host_list::MAX_NODES;
    host_list::expand(list).ok_or_else(|| line.error(format!("{list:?} is not a list of at most {limit} nodes")))
}

impl Nodes {
    fn of(lines: &[Line]) -> Result<Self> {
        let mut nodes = Self::default();
        for (list, line) in declarations(lines, "NodeName") {
            let is_future = line.get("State").is_some_and(|state| state.eq_ignore_ascii_case("FUTURE"));
            let cpus = if is_future { 0 } else { cpus_of_node(&line)? };
            let features = line.get("Features").or(line.get("Feature")).unwrap_or_default();
            for host in hosts(&line, list)? {
                let node = nodes.cpus.len();
                if node == host_list::MAX_NODES {
                    return Err(line.error(format!("there are more than {node} nodes")));
                }
                features.split(',').for_each(|name| nodes.with_feature.entry(name.into()).or_default().push(node));
                nodes.named.insert(host, vec![node]);
                nodes.cpus.push(cpus);
            }
        }
        for (name, line) in declarations(lines, "NodeSet") {
            let mut members = nodes.listed_in(&line)?;
            members.extend(line.get("Feature").and_then(|name| nodes.with_feature.get(name)).into_iter().flatten());
            nodes.named.insert(name.into(), members.into_iter().collect());
        }
        Ok(nodes)
    }

    fn listed_in(&self, line: &Line) -> Result<BTreeSet<usize>> {
        let mut listed = BTreeSet::new();
        for name in hosts(line, line.get("Nodes").unwrap_or_default().trim())? {
            match self.named.get(&name) {
                Some(nodes) => listed.extend(nodes),
                None if name.eq_ignore_ascii_case("ALL") => listed.extend(0..self.cpus.len()),
                None => return Err(line.error(format!("no NodeName or NodeSet line declares {name:?}"))),
            }
        }
        Ok(listed)
    }

    fn cpus_of(&self, nodes: impl Iterator<Item = usize>) -> u32 {
        nodes.map(|node| self.cpus[node]).fold(0, u32::saturating_add)
    }

    fn partitions(&self, lines: &[Line]) -> Result<Vec<Partition>> {
        let (mut partitions, mut members) = (Vec::new(), Vec::new());
        for (name, line) in declarations(lines, "PartitionName") {
            let nodes = self.listed_in(&line)?;
            let both = line.number("Priority")?;
            let partition = Partition {
                name: name.into(),
                cpus: self.cpus_of(nodes.iter().copied()),
                within: Vec::new(),
                tier: line.number("PriorityTier")?.or(both).unwrap_or(1),
                job_factor: line.number("PriorityJobFactor")?.or(both).unwrap_or(1),
            };
            // One without nodes in the file gets them at run time.
            if partition.cpus > 0 {
                partitions.push(partition);
                members.push(nodes);
            }
        }
        for (index, partition) in partitions.iter_mut().enumerate() {
            let holds_it = |&other: &usize| other != index && members[index].is_subset(&members[other]);
            partition.within = (0..members.len()).filter(holds_it).collect();
        }
        Ok(partitions)
    }
}

fn cpus_of_node(line: &Line) -> Result<u32> {
    let count = |key| Ok(line.number::<u32>(key)?.unwrap_or(1));
    let sockets = match line.number::<u32>("SocketsPerBoard")? {
        Some(each) => each.saturating_mul(count("Boards")?),
        None => count("Sockets")?,
    };
    let threads = sockets.saturating_mul(count("CoresPerSocket")?).saturating_mul(count("ThreadsPerCore")?);
    Ok(line.number("CPUs")?.or(line.number("Procs")?).unwrap_or(threads))
}
