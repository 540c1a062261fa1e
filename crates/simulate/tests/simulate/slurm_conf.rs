use spredict::Seconds;
use spredict_simulate::site::{Backfill, Priority, SlurmConf};

const CONF: &str = "\
ClusterName=north
PriorityWeightAge=1 # replaced below
priorityweightage = 1000 PriorityWeightFairShare=20000
PriorityMaxAge=14-0
SchedulerParameters=bf_continue,bf_window=4320,\\
bf_max_job_test=900
Include %c-nodes.conf
NodeSet=accelerated Feature=a100
PartitionName=DEFAULT PriorityJobFactor=5
PartitionName=batch Nodes=n[01-10] Default=YES
PartitionName=debug Nodes=n[09-10] PriorityTier=2
PartitionName=gpu Nodes=accelerated
PartitionName=all Nodes=ALL
PartitionName=cloud Nodes=\"\"
";

const NODES: &str = "\
NodeName=DEFAULT Sockets=2 CoresPerSocket=8
NodeName=n[01-10] ThreadsPerCore=2 Reason=\"new racks\"
NodeName=g[1-2] CPUs=10 Features=ib,a100
NodeName=later[1-99] State=FUTURE
";

fn read(conf: impl AsRef<[u8]>) -> Result<SlurmConf, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("north-nodes.conf"), NODES).unwrap();
    std::fs::write(folder.path().join("slurm.conf"), conf).unwrap();
    SlurmConf::read(&folder.path().join("slurm.conf")).map_err(|error| error.to_string())
}

#[test]
fn reads_nodes_partitions_weights_and_backfill() {
    let site = read(CONF).unwrap().site;
    assert_eq!(site.cpus, 340);
    let partitions =
        site.partitions.iter().map(|it| (it.name.as_str(), it.cpus, &it.within[..], it.tier, it.job_factor));
    let expected: [(_, _, &[usize], _, _); 4] =
        [("batch", 320, &[3], 1, 5), ("debug", 64, &[0, 3], 2, 5), ("gpu", 20, &[3], 1, 5), ("all", 340, &[], 1, 5)];
    assert_eq!(partitions.collect::<Vec<_>>(), expected);
    let Priority { age_weight, fair_share_weight, max_age, .. } = site.priority;
    assert_eq!((age_weight, fair_share_weight, max_age), (1000, 20_000, Seconds(14 * 86_400)));
    assert_eq!(site.backfill, Backfill { window: Seconds(3 * 86_400), depth: 900, ..Backfill::default() });
}

#[test]
fn a_file_saved_on_windows_or_with_latin_1_comments_reads_the_same() {
    let windows = format!("\u{feff}{}", CONF.replace('\n', "\r\n"));
    assert_eq!(read(windows).unwrap(), read(CONF).unwrap());
    assert_eq!(read([b"# Jos\xe9\n", CONF.as_bytes()].concat()).unwrap(), read(CONF).unwrap());
}

#[test]
fn without_weights_or_without_multifactor_the_order_is_that_of_submission() {
    for conf in ["ClusterName=x", "PriorityType=priority/basic\nPriorityWeightFairshare=9"] {
        assert_eq!(read(conf).unwrap().site.priority, Priority::default());
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (conf, expected) in [
        ("\nNodeName=a CPUs=many", "line 2: CPUs cannot be \"many\""),
        ("NodeName=a[1-99999999]", "line 1: \"a[1-99999999]\" is not a list of at most 1048576 nodes"),
        ("PartitionName=p Nodes=ghost", "line 1: no NodeName or NodeSet line declares \"ghost\""),
        ("JobID|User|State", "line 1: expected Key=value"),
        ("Include slurm.conf", "line 1: the files include each other"),
        ("Include missing.conf", "missing.conf"),
    ] {
        let error = read(conf).unwrap_err();
        assert!(error.ends_with(expected), "{error}");
    }
}
