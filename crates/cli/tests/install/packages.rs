use std::fs;

use spredict_testbed::{Cluster, Release, each_release, on_release};

use crate::site::{DEB, RPM, assert_passes_through, assert_predicts, assert_runs, bare, enable, is_nudged};

/// Stands in for a new slurm-devel.
const HEADERS_SPEC: &str = "Name: headers\nVersion: 1\nRelease: 1\nSummary: -\nLicense: MIT\nBuildArch: noarch
%description\n%install\ninstall -D -m 644 /dev/null %{buildroot}/usr/include/slurm/new.h\n%files\n/usr/include/slurm/*\n";

/// Installs, predicts, installs again under a running controller, and removes.
fn live_through(cluster: &Cluster, install: &str, remove: &str) {
    let slurm_conf = || fs::read(cluster.path("etc/slurm.conf")).unwrap();
    let before = slurm_conf();
    cluster.root().sh(install);
    assert_eq!(slurm_conf(), before);

    enable(cluster);
    assert_runs(cluster, &assert_predicts(cluster));

    cluster.root().sh(install);
    cluster.restart("slurmctld");
    let queued = assert_predicts(cluster);

    let before = slurm_conf();
    cluster.root().sh(remove);
    assert!(!is_nudged(&queued), "removal undoes what was set");
    assert_eq!(slurm_conf(), before);
    assert_eq!(
        cluster.root().sh("find /usr/bin /usr/sbin /usr/lib64 /usr/lib/*-gnu -maxdepth 1 -name '*spredict*'"),
        ""
    );
    cluster.restart("slurmctld");
    assert_passes_through(cluster);
}

#[test]
fn the_deb_predicts_and_its_removal_leaves_a_controller_that_starts() {
    each_release(|release| live_through(&bare(release), &format!("dpkg -i '{}'", *DEB), "dpkg --purge spredict"));
}

#[test]
fn the_rpm_predicts_and_its_removal_leaves_a_controller_that_starts() {
    // This machine's libraries are not in rpm's database.
    let install = format!("rpm -U --replacepkgs --nodeps '{}'", *RPM);
    on_release(Release::V24_11, |release| live_through(&bare(release), &install, "rpm -e spredict"));
}

#[test]
fn the_rpm_rebuilds_the_plugin_when_headers_arrive() {
    on_release(Release::V24_11, |release| {
        let cluster = bare(release);
        let spec = cluster.write("headers.spec", HEADERS_SPEC);
        cluster.root().sh(&format!(
            "rpm -U --nodeps '{}'; rm -r /usr/lib64/spredict/{}
            rpmbuild --quiet -bb {spec}; rpm -U --nodeps rpmbuild/RPMS/noarch/headers*
            spredict-build-plugin --check",
            *RPM,
            release.version()
        ));
    });
}

#[test]
fn systemd_accepts_the_unit_and_the_drop_in() {
    on_release(Release::Newest, |release| {
        let cluster = bare(release);
        cluster.root().run("dpkg", &["-i", &DEB]);
        let complaints = cluster.root().sh("systemd-analyze verify --man=no spredict.service slurmctld.service 2>&1");
        assert!(!complaints.contains("spredict"), "{complaints}");
        cluster.root().run("man", &["--where", "spredict-serve"]);
    });
}
