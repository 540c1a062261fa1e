//! The three things that the demo shows, each as a transcript of real commands.

use spredict::Minutes;
use spredict_testbed::{Cluster, Job, Release, Run, Version, wait_until};

use crate::picks::Pick;

const FIRST_WITH_ESTIMATES: Version = Version(25, 5, 4);

/// Root's jobs only set the scene.
const CONFIG: &str = "mode = \"fill\"\n[exclude]\nusers = [\"root\"]\n";

pub fn heading(text: &str) {
    println!("\n== {text}\n");
}

pub struct Demo {
    cluster: Cluster,
    has_estimates: bool,
    cpus: u32,
}

impl Demo {
    /// One node, which has just room for either job beside a job of one CPU.
    pub fn start(release: &Release, model: &[u8], steady: &Pick, failing: &Pick) -> Self {
        let version = release.version();
        heading(&format!("Starting a throw-away Slurm {version} with the plugin in mode \"fill\", and spredict serve"));
        let has_estimates = version >= FIRST_WITH_ESTIMATES;
        let cpus = steady.cpus.max(failing.cpus) + 1;
        let soft_limits = if has_estimates { ",time_min_as_soft_limit" } else { "" };
        let partition =
            |pick: &Pick| format!("PartitionName={} Nodes=ALL DefaultTime={}", pick.partition, pick.limit.0);
        let mut builder = Cluster::of(release)
            .plugin()
            .accounting()
            .cpus(cpus)
            .memory(steady.memory.0.max(failing.memory.0))
            .users(&[steady.user, failing.user])
            .file("spredict.toml", CONFIG)
            .conf(&format!("SchedulerParameters=bf_interval=1,bf_window=43200{soft_limits}"))
            .conf(&format!("{} Default=YES", partition(steady)));
        if failing.partition != steady.partition {
            builder = builder.conf(&partition(failing));
        }
        let cluster = builder.start();
        for pick in [steady, failing] {
            // Either may exist already.
            let add = |what: &[&str]| cluster.root().command("sacctmgr").args(["-i", "add"]).args(what).attempt();
            add(&["account", pick.account]);
            add(&["user", pick.user, &format!("account={}", pick.account)]);
        }

        std::thread::sleep(std::time::Duration::from_secs(1));
        let (copy, installed) = (cluster.write("model", model), cluster.path("state/spredict/model"));
        cluster.slurm().run("install", &["-D", "-m", "600", &copy, &installed.to_string_lossy()]);
        cluster.slurm().spawn("serve", "spredict", &["serve"]);
        for news in ["loaded the model", "loaded the facts", "the guard is alive"] {
            cluster.wait_for_log("slurmctld", news);
        }
        // Facts from the second in which the partitions were made do not count, and the next ones take a moment.
        wait_until("facts that are newer than the partitions", || {
            let before = cluster.log("slurmctld").len();
            cluster.user(steady.user).command("sbatch").args(["--test-only", "--wrap", "true"]).attempt();
            let logged = cluster.log("slurmctld").split_off(before);
            logged.contains("runtime_s=") && !logged.contains("a partition has changed")
        });
        println!("The node has {cpus} fake CPUs. Each job below repeats one from the history, on that one node.");
        Self { cluster, has_estimates, cpus }
    }

    /// Prints a command and what it says.
    fn show(&self, user: &str, words: &[&str]) -> String {
        let quoted =
            |word: &&str| if word.is_empty() || word.contains(' ') { format!("'{word}'") } else { word.to_string() };
        println!("{user}$ {}", words.iter().map(quoted).collect::<Vec<_>>().join(" "));
        let output = self.cluster.user(user).command(words[0]).args(&words[1..]).succeed();
        print!("{}{}", output.stderr, output.stdout);
        output.stdout
    }

    fn submit(&self, pick: &Pick, limit: Option<Minutes>) -> Job<'_> {
        let Pick { user, name, account, partition, cpus, memory, .. } = pick;
        let limit = limit.map(|limit| format!(" -t {}", limit.0)).unwrap_or_default();
        let options = format!("-A {account} -p {partition} -c {cpus} --mem {}{limit}", memory.0);
        let words = [vec!["sbatch", "-J", name], options.split(' ').collect(), vec!["--wrap", "sleep 600"]].concat();
        let answer = self.show(user, &words);
        self.cluster.job(answer.split_whitespace().last().unwrap_or_default())
    }

    /// Whether the plugin set this on the job. If not, prints its reasons.
    fn has_set(&self, job: &Job, key: &str) -> bool {
        let is_set = job.field("AdminComment").contains(&format!("{key}_was="));
        if !is_set {
            let log = self.cluster.log("slurmctld");
            let reasons = log.lines().rfind(|line| line.contains("spredict: predicted")).unwrap_or_default();
            println!("The plugin left that alone, and logged:\n{reasons}");
        }
        is_set
    }

    pub fn fill(&self, pick: &Pick) {
        heading(&format!(
            "A filled TimeLimit: this job gives none, and Slurm alone would give it {} minutes",
            pick.limit.0
        ));
        let job = self.submit(pick, None);
        if self.has_set(&job, "limit") {
            print_fields(&job, &["TimeLimit", "AdminComment"]);
            println!("\nIf it needs longer, the service extends it, up to those {} minutes.", pick.limit.0);
        }
        job.cancel();
    }

    pub fn backfill(&self, pick: &Pick) {
        if !self.has_estimates {
            return heading(&format!("No backfill estimate: before Slurm {FIRST_WITH_ESTIMATES} it would do harm"));
        }
        let gap = pick.prediction.runtime.plan.ceil_minutes().0.midpoint(pick.limit.0);
        heading(&format!(
            "A backfill estimate: a wide job starts in {gap} minutes, and this job asks for {}",
            pick.limit.0
        ));
        let (gap, all_cpus) = (gap.to_string(), self.cpus.to_string());
        let root = self.cluster.root();
        root.sbatch(&["-J", "running", "-t", &gap, "--wrap", "sleep 600"]).wait_for_state("RUNNING");
        root.sbatch(&["-J", "wide", "-c", &all_cpus, "-t", "5", "--priority", "1000000", "--wrap", "true"]);
        let job = self.submit(pick, Some(pick.limit));
        if !self.has_set(&job, "time_min") {
            return;
        }
        job.wait_for_state("RUNNING");
        print_fields(&job, &["TimeLimit", "TimeMin", "Scheduler", "AdminComment"]);
        self.show("root", &["squeue", "--states=PD,R", "-O", "JobID:7,Name,State:10,NumCPUs:7,TimeLimit:13,StartTime"]);
        println!("\nIt fits into the gap by its estimate, TimeMin, and keeps its own TimeLimit.");
    }

    pub fn flag(&self, pick: &Pick) {
        if pick.prediction.failure.flagged {
            heading("A flagged job: its user is warned, and admins can list it");
        } else {
            heading("No recent job is likely enough to fail to be flagged; this is the likeliest");
        }
        self.submit(pick, Some(pick.limit));
        self.show("root", &["spredict", "flagged"]);
    }
}

fn print_fields(job: &Job, names: &[&str]) {
    println!("root$ scontrol show job {job}  (shortened)");
    for name in names {
        println!("   {name}={}", job.field(name));
    }
}
