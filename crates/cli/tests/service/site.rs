//! A cluster with the plugin in `fill` mode, and a model that fills alice's `quick` jobs with one minute.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::{Deref, Range};
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::Value;
use spredict::live::journal::Reader;
use spredict::{JobEvent, JobId, Minutes, Model, Outcome, Seconds, Timestamp};
use spredict_history::{End, History, ReadOptions, Texts, Zone};
use spredict_testbed::{Builder, Cluster, Job, Process, Release, Run, wait_until};
use spredict_train::{Options, Timeline, fit};

pub const CONFIG: &str = "mode = 'fill'\nfill_min_minutes = 1\n\
                          [service]\npoll_seconds = 2\nextend_ahead_minutes = 1\nimport_days = 1\n";
/// A name that must not reach a terminal as it is.
pub const CRASH: &str = "crash\u{1b}[2J";
const JOB_LOG: &str = "/var/lib/spredict/jobcomp";
/// Slurm looks for jobs that are over their limit every half minute.
const SURELY_OVER_A_MINUTE: Seconds = Seconds(95);

pub static MODEL: LazyLock<Model> = LazyLock::new(|| model_of(&habits(0..1800, as_usual)));

/// With a wide budget for overruns, its safe limits stay short whatever a test's jobs do.
pub fn model_of(history: &History) -> Model {
    let options = Options { overrun_budget: 0.3, ..Options::default() };
    let last = history.jobs().last().unwrap().submitted;
    fit(history, last.plus(Seconds(4000)), &options, &|_| {}).unwrap()
}

/// An outcome and a runtime in seconds.
type Ending = (Outcome, u32);

pub fn as_usual(_number: u32, ending: Ending) -> Ending {
    ending
}

/// Synthetic jobs of alice's, up to a few hours ago: `quick` takes seconds, `crash` fails, `overrun` times out.
pub fn habits(numbers: Range<u32>, ending: fn(u32, Ending) -> Ending) -> History {
    static NOW: LazyLock<Timestamp> = LazyLock::new(Timestamp::now);
    let mut texts = Texts::default();
    let mut job = |number: u32| {
        // Neither order nor timing may tell the habits apart.
        let random = |salt: u8| BuildHasherDefault::<DefaultHasher>::default().hash_one((number, salt)) as u32;
        let (name, outcome, runtime) = match random(0) % 5 {
            0 => (CRASH, Outcome::Failed, 2),
            1 => ("overrun", Outcome::Timeout, 3600),
            _ => ("quick", Outcome::Completed, 3 + random(1) % 3),
        };
        let (outcome, runtime) = ending(number, (outcome, runtime));
        let (submitted, runtime) =
            (NOW.minus(Seconds(7200 + 1000 * (1800 - number) - random(2) % 900)), Seconds(runtime));
        spredict_history::Job {
            id: JobId::whole(1_000_000 + number),
            submitted,
            started: Some(submitted),
            end: Some(End { at: submitted.plus(runtime), outcome, runtime }),
            user: texts.intern(b"alice"),
            name: texts.intern(name.as_bytes()),
            time_limit: Some(Minutes(if name == "quick" && random(3) % 3 == 0 { 10 } else { 60 })),
            cpus: 1,
            nodes: 1,
            ..Default::default()
        }
    };
    let jobs = numbers.map(&mut job).collect();
    History::new(jobs, texts)
}

/// A model of these jobs cannot tell the habits apart.
pub fn without_names(history: &History) -> History {
    let mut texts = Texts::default();
    let user = texts.intern(b"alice");
    let jobs = history.jobs().iter().map(|&job| spredict_history::Job { user, name: Default::default(), ..job });
    History::new(jobs.collect(), texts)
}

pub fn plain(release: &Release) -> Builder {
    let partition = "PartitionName=main Nodes=ALL Default=YES DefaultTime=60 MaxTime=120";
    Cluster::of(release).cpus(16).plugin().conf(partition).file("spredict.toml", CONFIG)
}

pub fn with_job_log(release: &Release) -> Builder {
    plain(release).conf("JobCompType=jobcomp/filetxt").conf(&format!("JobCompLoc={JOB_LOG}"))
}

pub struct Site {
    cluster: Cluster,
    /// As the cluster sees it.
    state: PathBuf,
}

impl Deref for Site {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl Site {
    pub fn start(builder: Builder) -> Self {
        let site = Self::without_model(builder.start());
        site.install(&MODEL);
        site
    }

    pub fn without_model(cluster: Cluster) -> Self {
        let site = Self { state: cluster.path("state/spredict"), cluster };
        site.slurm().run("mkdir", &["-m", "700", site.state.to_str().unwrap()]);
        site
    }

    pub fn install(&self, model: &Model) {
        model.save(&self.state("model"), Some(self.slurm().uid())).unwrap();
    }

    pub fn state(&self, name: &str) -> PathBuf {
        self.inside(self.state.join(name))
    }

    pub fn spawn_service(&self, name: &str) -> Process<'_> {
        self.slurm().spawn(name, "spredict", &["serve"])
    }

    /// Returns when the plugin fills limits.
    pub fn serve(&self) -> Process<'_> {
        let service = self.spawn_service("service");
        self.wait_for_fills(true);
        service
    }

    pub fn wait_for_fills(&self, wanted: bool) {
        wait_until(&format!("filling to be {wanted}"), || {
            let before = self.log("slurmctld").len();
            self.user("alice").command("sbatch").args(["--test-only", "-J", "quick", "--wrap", "true"]).attempt();
            wanted == self.log("slurmctld")[before..].contains("set limit=")
        });
    }

    /// A job of alice's that runs until [`Self::finish`].
    pub fn submit(&self, options: &[&str]) -> Job<'_> {
        let script = "until [ -e done.$SLURM_JOB_ID ]; do sleep 1; done";
        self.user("alice").sbatch(&[&["-J", "quick", "--mem=10", "--wrap", script], options].concat())
    }

    /// It is held, with a limit of one minute in place of an hour.
    pub fn filled_job(&self) -> Job<'_> {
        let job = self.submit(&["--hold"]);
        assert_eq!(job.field("TimeLimit"), "00:01:00", "{}", job.show());
        job
    }

    pub fn release(&self, job: &Job) {
        self.root().run("scontrol", &["release", job.id()]);
        job.wait_for_state("RUNNING");
    }

    pub fn finish(&self, job: &Job) {
        self.user("alice").run("touch", &[&format!("done.{job}")]);
        job.wait_for_state("COMPLETED");
    }

    /// The job must still be running when Slurm would have killed it at its filled limit, and then complete.
    pub fn outlast(&self, job: &Job) {
        let started = self.root().sh(&format!("SLURM_TIME_FORMAT=%s squeue -h -j {job} -o %S"));
        let safe = Timestamp(started.parse().unwrap()).plus(SURELY_OVER_A_MINUTE);
        std::thread::sleep(std::time::Duration::from_secs(safe.since(Timestamp::now()).0.into()));
        assert_eq!(job.state(), "RUNNING", "{}", job.show());
        assert!(*job.field("TimeLimit") <= *"01:00:00", "{}", job.show());
        self.finish(job);
    }

    /// Adds these jobs to the job log, as jobcomp/filetxt would have.
    pub fn log_jobs(&self, history: &History) {
        let line = |job: &spredict_history::Job| {
            let (end, time) = (job.end.unwrap(), |time| Zone::default().format_time(time));
            let (name, state) = (String::from_utf8_lossy(history.text(job.name)), end.outcome.as_str());
            let (id, submitted, ended) = (job.id, time(job.submitted), time(end.at));
            format!(
                "JobId={id} UserId=alice(2001) GroupId=alice(2001) Name={name} JobState={state} Partition=main \
                 TimeLimit=60 StartTime={submitted} EndTime={ended} NodeList=node1 NodeCnt=1 ProcCnt=1 WorkDir=/ \
                 ReservationName= Tres=cpu=1 SubmitTime={submitted} \n"
            )
        };
        let lines = self.write("lines", String::from_iter(history.jobs().iter().map(line)));
        self.root().sh(&format!("cat {lines} >>{JOB_LOG}"));
    }

    pub fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.root().run("spredict", &[arguments, &["--json"]].concat())).unwrap()
    }

    pub fn accounting(&self) -> History {
        let columns = "JobID,User,Account,Partition,QOS,ReqCPUS,ReqNodes,ReqTRES,Timelimit,Submit,Start,End,Elapsed,\
                       State,AdminComment,WorkDir,JobName";
        let jobs = Vec::from_iter((1..200).map(|number| number.to_string())).join(",");
        let text =
            self.root().sh(&format!("SLURM_TIME_FORMAT=%s sacct -a -X -D -P -S 2020-01-01 -j {jobs} -o {columns}"));
        spredict_history::read(text.as_bytes(), &ReadOptions::default()).unwrap().0
    }

    /// The journal's events, as `describe` gives them, sorted.
    pub fn journal<T: Ord>(&self, describe: impl Fn(&JobEvent) -> T) -> Vec<T> {
        let mut events = Vec::new();
        Reader::from_start(&self.state("journal")).catch_up(|event| events.push(describe(event))).unwrap();
        events.sort();
        events
    }

    /// Waits until the journal has all that accounting has, each event once and with the limit that Slurm alone gives.
    pub fn journal_must_match_accounting(&self) {
        let describe = |&JobEvent { job, submitted, at, kind, request }: &JobEvent| {
            format!("{job} {submitted:?} {at:?} {kind:?} {:?} {}", request.time_limit, request.name.escape_ascii())
        };
        wait_until("the journal to match accounting", || {
            let (recorded, mut accounted) = (self.journal(describe), Vec::new());
            assert!(recorded.windows(2).all(|pair| pair[0] != pair[1]), "an event came twice: {recorded:#?}");
            Timeline::new(&self.accounting()).advance_to(Timestamp(i64::MAX), |event| accounted.push(describe(event)));
            accounted.sort();
            // A test that fails prints the cluster's logs.
            fs::write(self.path("log/journal.log"), format!("{recorded:?}\n{accounted:?}")).unwrap();
            recorded == accounted && !recorded.is_empty()
        });
    }

    /// Waits until the journal has this job's submission, start and end, each once.
    pub fn journal_must_have(&self, job: &Job) {
        wait_until(&format!("job {job} to be in the journal"), || {
            let events = self.journal(|event| (event.job.to_string(), format!("{:?}", event.kind)));
            let kinds = Vec::from_iter(events.iter().filter(|event| event.0 == job.id()).map(|event| &event.1[..5]));
            kinds == ["Ended", "Start", "Submi"]
        });
    }
}

pub fn wait_for_field(job: &Job, field: &str, value: &str) {
    wait_until(&format!("job {job} to have {field}={value}"), || job.field(field) == value);
}
