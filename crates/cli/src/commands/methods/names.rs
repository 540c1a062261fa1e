//! `spredict names`.

use std::fmt;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Serialize, Serializer};
use spredict::Seconds;
use spredict_history::{Printable, open_text};
use spredict_methods::names::{ClusterSummary, Clustering, summarise};

use crate::commands::history::HistoryArgs;
use crate::output::{Format, note};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: HistoryArgs,
    /// Read one name a line, or - for standard input, and print each after its cluster and a tab
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "top"])]
    list: Option<PathBuf>,
    /// How to cluster: lsn, raw, affinity or lcs
    #[arg(long, value_name = "CLUSTERING", default_value_t)]
    by: Clustering,
    /// Show only the N largest clusters
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    #[command(flatten)]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.by.sampling().inspect(|sampling| note(format_args!("spredict: {sampling}")));
        if let Some(path) = &self.list {
            return self.list(path);
        }
        let history = self.history.load()?;
        let clusters = self.by.fit(history.jobs().iter().map(|job| history.text(job.name)));
        let all = summarise(&history, &clusters);
        let (jobs, names, count) = (history.jobs().len(), all.iter().map(|cluster| cluster.names).sum(), all.len());
        let clusters = all.into_iter().take(self.top.unwrap_or(count)).map(Cluster::from).collect();
        self.format.print(&Clusters { jobs, names, cluster_count: count, clusters })
    }

    fn list(&self, path: &Path) -> anyhow::Result<()> {
        let mut text = Vec::new();
        open_text(path)?.read_to_end(&mut text).with_context(|| path.display().to_string())?;
        let lines = text.split(|byte| matches!(byte, b'\n' | b'\r'));
        // A space would change the cluster, and at the end of a line it is seldom meant.
        let names = lines.map(<[u8]>::trim_ascii_end).filter(|name| !name.is_empty());
        let clusters = self.by.fit(names.clone());
        let mut members = names.map(|name| Member { cluster: Id(clusters.key(name)), name: Name(name) });
        let mut output = BufWriter::new(io::stdout().lock());
        if self.format.json {
            writeln!(output, "{}", serde_json::to_string_pretty(&Vec::from_iter(members))?)?;
        } else {
            members.try_for_each(|Member { cluster, name }| writeln!(output, "{cluster}\t{name}"))?;
        }
        Ok(output.flush()?)
    }
}

/// Printed in hexadecimal, in JSON too, whose readers lose the low bits of large numbers.
struct Id(u64);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Escaped in text, and left to JSON's own escapes in JSON.
struct Name<'a>(&'a [u8]);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printable(self.0).fmt(f)
    }
}

impl Serialize for Name<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&String::from_utf8_lossy(self.0))
    }
}

#[derive(Serialize)]
struct Member<'a> {
    cluster: Id,
    name: Name<'a>,
}

#[derive(Serialize)]
struct Clusters<'a> {
    jobs: usize,
    names: usize,
    cluster_count: usize,
    clusters: Vec<Cluster<'a>>,
}

#[derive(Serialize)]
struct Cluster<'a> {
    cluster: Id,
    jobs: usize,
    names: usize,
    users: usize,
    p10_s: Option<Seconds>,
    median_s: Option<Seconds>,
    p90_s: Option<Seconds>,
    examples: Vec<Name<'a>>,
}

impl<'a> From<ClusterSummary<'a>> for Cluster<'a> {
    fn from(ClusterSummary { key, jobs, names, users, examples, runtimes }: ClusterSummary<'a>) -> Self {
        let [p10_s, median_s, p90_s] = [0, 1, 2].map(|at| runtimes.map(|runtimes| runtimes[at]));
        Self {
            cluster: Id(key),
            jobs,
            names,
            users,
            p10_s,
            median_s,
            p90_s,
            examples: examples.into_iter().map(Name).collect(),
        }
    }
}

impl fmt::Display for Clusters<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { jobs, names, cluster_count, clusters } = self;
        writeln!(
            f,
            "Jobs: {jobs}. Names: {names}. Clusters: {cluster_count}. Runtimes are those of completed jobs.\n"
        )?;
        writeln!(
            f,
            "{:16} {:>8} {:>7} {:>6} {:>11} {:>11} {:>11}  examples",
            "cluster", "jobs", "names", "users", "10%", "median", "90%"
        )?;
        for Cluster { cluster, jobs, names, users, p10_s, median_s, p90_s, examples } in clusters {
            let [low, median, high] =
                [p10_s, median_s, p90_s].map(|time| time.map_or("-".into(), |time| time.to_string()));
            let example = |name: &Name| if name.0.is_empty() { "(no name)".into() } else { name.to_string() };
            let examples = Vec::from_iter(examples.iter().map(example)).join(", ");
            writeln!(f, "{cluster} {jobs:8} {names:7} {users:6} {low:>11} {median:>11} {high:>11}  {examples}")?;
        }
        Ok(())
    }
}
