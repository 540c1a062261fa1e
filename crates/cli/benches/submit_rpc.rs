//! What a plugin adds to the submit RPC of a real slurmctld, as `sdiag` counts it.
//!
//! Four controllers run side by side and take turns, in an order that rotates, so that drift reaches all alike.
//! The model is trained on a synthetic history. `ROUNDS` sets the number of turns.

use spredict::Timestamp;
use spredict_history::Synthetic;
use spredict_testbed::{Builder, Cluster, Release, on_release, wait_until};
use spredict_train::Options;

const JOBS_PER_ROUND: u32 = 50;
const EMPTY_LUA: &str = "function slurm_job_submit() return slurm.SUCCESS end
                         function slurm_job_modify() return slurm.SUCCESS end";
const EVERYTHING_ON: &str = "mode = 'fill'\nfill_without_guard = true\nnudge_head_start_minutes = 600
                             facts_max_age_minutes = 1440";

fn main() {
    let rounds = std::env::var("ROUNDS").map_or(100, |rounds| rounds.parse().expect("ROUNDS is a number"));
    let now = Timestamp::now();
    let history = Synthetic { until: now, user: "alice".into(), ..Synthetic::new(5000, 1) }.generate().history;
    let model = spredict_train::fit(&history, now, &Options::default(), &|_| {}).expect("the history suffices");
    on_release(Release::Newest, |release| {
        let plain = || Cluster::of(release).conf("SchedulerParameters=time_min_as_soft_limit").conf("MinJobAge=2");
        let ours = |cluster: Builder, config| {
            let cluster = cluster.plugin().file("spredict.toml", config).start();
            cluster.root().run("spredict", &["facts"]);
            model.save(&cluster.path("state/spredict/model"), Some(cluster.slurm().uid())).expect("it is writable");
            cluster.wait_for_log("slurmctld", "spredict: loaded the model");
            cluster
        };
        let clusters = [
            ("no plugin", plain().start()),
            ("empty Lua", plain().lua(EMPTY_LUA).start()),
            ("spredict, watch", ours(plain(), "")),
            ("spredict, fill", ours(plain(), EVERYTHING_ON)),
        ];
        let mut times = clusters.each_ref().map(|_| Vec::new());
        for round in 0..rounds {
            for turn in (0..clusters.len()).map(|turn| (turn + round) % clusters.len()) {
                times[turn].push(microseconds_per_submit(&clusters[turn].1));
            }
        }
        for (_, cluster) in &clusters[2..] {
            let predicted = || cluster.log("slurmctld").matches(" runtime_s=").count();
            wait_until("a line for every job", || predicted() == rounds * JOBS_PER_ROUND as usize);
        }
        println!(
            "Submit RPC on Slurm {}, {rounds} rounds of {JOBS_PER_ROUND} jobs; means with 95% intervals",
            release.version()
        );
        println!("{:<16} {:>16} {:>20} {:>20}", "", "us per submit", "over no plugin", "over empty Lua");
        for ((name, _), own) in clusters.iter().zip(&times) {
            let over =
                |other: &[f64]| interval(&own.iter().zip(other).map(|(own, other)| own - other).collect::<Vec<_>>());
            println!("{name:<16} {:>16} {:>20} {:>20}", interval(own), over(&times[0]), over(&times[1]));
        }
    });
}

fn microseconds_per_submit(cluster: &Cluster) -> f64 {
    cluster.root().run("sdiag", &["--reset"]);
    cluster
        .user("alice")
        .sh(&format!("for n in $(seq {JOBS_PER_ROUND}); do sbatch -Q -H -J steady_$n --wrap true; done"));
    let report = cluster.root().sh("sdiag; scancel --user alice");
    let line = report.lines().find(|line| line.contains("REQUEST_SUBMIT_BATCH_JOB")).expect("sdiag counts submits");
    let total = line.split_whitespace().find_map(|word| word.strip_prefix("total_time:")?.parse::<f64>().ok());
    total.expect("sdiag gives a total") / f64::from(JOBS_PER_ROUND)
}

fn interval(values: &[f64]) -> String {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
    format!("{mean:.1} ± {:.1}", 1.96 * (variance / count).sqrt())
}
