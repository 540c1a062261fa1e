//! Moves an installed system from Slurm 24.11 to the newest, with the distribution's real packages.

use std::fs;

use spredict_testbed::{Cluster, Release, Run, on_release, wait_until};

use crate::site::{DEB, NO_PLUGIN, assert_passes_through, assert_predicts, assert_runs, bare, enable, submit};

const DROP_IN: &str = "/usr/lib/systemd/system/slurmctld.service.d/spredict.conf";

/// Unpacks Slurm's packages but those matching `held_back`, and returns what dpkg and its triggers said. They are not
/// configured, which would only start services.
fn unpack_slurm(cluster: &Cluster, release: &Release, held_back: &str) -> String {
    let debs = format!("find '{}/debs' -name '*.deb' ! -name '{held_back}' -print0", release.tree().display());
    cluster.root().sh(&format!("{debs} | xargs -0 dpkg --force-all --unpack 2>&1"))
}

/// Runs `test` on a predicting 24.11, which stands on the newest release's libraries so that either can run.
fn from_old_slurm(test: impl FnOnce(&Cluster)) {
    on_release(Release::V24_11, |old| {
        on_release(Release::Newest, |new| {
            let cluster = bare(new);
            cluster.signal("node1", "KILL"); // It would wait for a controller before stopping.
            cluster.root().sh("rm -r /usr/lib/*/slurm-wlm /usr/include/slurm $SPREDICT_CLUSTER/spool/*");
            unpack_slurm(&cluster, old, "");
            cluster.root().run("dpkg", &["-i", &DEB]);
            enable(&cluster);
            cluster.start("node1");
            assert!(runs(&cluster, old));
            assert_predicts(&cluster);
            test(&cluster);
        });
    });
}

fn runs(cluster: &Cluster, release: &Release) -> bool {
    let config = cluster.root().command("scontrol").args(["show", "config"]).attempt().stdout;
    config.lines().any(|line| line.starts_with("SLURM_VERSION") && line.ends_with(&release.version().to_string()))
}

/// As `systemctl reload` does. The new scontrol cannot talk to the old controller.
fn reconfigure_into_newest(cluster: &Cluster) {
    cluster.signal("slurmctld", "HUP");
    wait_until("the new slurmctld", || runs(cluster, &Release::Newest));
    cluster.restart("node1");
}

/// As systemd does with the drop-in: its command runs as root, and may fail.
fn restart_with_drop_in(cluster: &Cluster) {
    let drop_in = fs::read_to_string(cluster.inside(DROP_IN)).unwrap();
    let command = drop_in.lines().find_map(|line| line.strip_prefix("ExecStartPre=-+")).unwrap();
    cluster.stop("slurmctld");
    cluster.root().command("sh").args(["-c", command]).attempt();
    cluster.start("slurmctld");
    assert!(runs(cluster, &Release::Newest));
    cluster.restart("node1");
}

#[test]
fn the_trigger_rebuilds_before_a_reconfigure() {
    from_old_slurm(|cluster| {
        let queued = submit(cluster);
        unpack_slurm(cluster, &Release::Newest, "");
        reconfigure_into_newest(cluster);
        assert_predicts(cluster);
        assert_runs(cluster, &queued);
        assert!(!cluster.log("slurmctld").contains(NO_PLUGIN));
    });
}

#[test]
fn the_drop_in_rebuilds_before_a_restart() {
    from_old_slurm(|cluster| {
        let queued = submit(cluster);
        // As for a Slurm installed from source, of which no package manager hears.
        cluster.root().sh(": >/var/lib/dpkg/triggers/File");
        unpack_slurm(cluster, &Release::Newest, "");
        let check = cluster.root().command("spredict-build-plugin").arg("--check").attempt();
        assert!(check.stderr.contains("is not built for"), "{check:?}");

        restart_with_drop_in(cluster);
        assert_predicts(cluster);
        assert_runs(cluster, &queued);
        assert!(!cluster.log("slurmctld").contains(NO_PLUGIN));
    });
}

#[test]
fn without_a_compiler_a_reconfigure_passes_jobs_through_until_the_plugin_is_built() {
    from_old_slurm(|cluster| {
        cluster.root().sh("mv /usr/bin/cc /usr/bin/cc.away");
        assert!(unpack_slurm(cluster, &Release::Newest, "").contains("cannot compile the plugin"));
        reconfigure_into_newest(cluster);
        assert_passes_through(cluster);

        cluster.root().sh("mv /usr/bin/cc.away /usr/bin/cc; spredict-build-plugin");
        cluster.reconfigure();
        assert_predicts(cluster);
    });
}

#[test]
fn with_old_headers_a_restart_passes_jobs_through() {
    from_old_slurm(|cluster| {
        assert!(unpack_slurm(cluster, &Release::Newest, "libslurm-dev.deb").contains("but the headers"));
        restart_with_drop_in(cluster);
        assert_passes_through(cluster);
    });
}

#[test]
fn a_build_for_another_version_is_never_called() {
    from_old_slurm(|cluster| {
        unpack_slurm(cluster, &Release::Newest, "");
        let (old, new) = (Release::V24_11.version(), Release::Newest.version());
        cluster.root().sh(&format!("cd /usr/lib/*/spredict; cp {old}/* {new}/"));
        reconfigure_into_newest(cluster);
        assert_passes_through(cluster);
    });
}

#[test]
fn slurm_can_still_be_upgraded_after_the_package_is_gone() {
    from_old_slurm(|cluster| {
        cluster.root().run("dpkg", &["--purge", "spredict"]);
        unpack_slurm(cluster, &Release::Newest, "");
        reconfigure_into_newest(cluster);
        assert_passes_through(cluster);
    });
}
