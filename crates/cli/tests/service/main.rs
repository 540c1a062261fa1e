//! `spredict serve` and the admins' commands, on real clusters.

mod admin;
mod faults;
mod follow;
mod guard;
mod load;
mod site;

/// Slurm's limits are whole minutes, so scenarios that wait for one do so together, each on its own cluster.
#[test]
fn scenarios_that_outlast_a_filled_limit() {
    let scenarios: [(&str, fn()); 8] = [
        ("service killed", faults::the_service_is_killed_again_and_again),
        ("two services", faults::two_services_run_at_once),
        ("slurmdbd", faults::slurmdbd_hangs_and_goes_down),
        ("slurmctld", faults::slurmctld_is_restarted_and_reconfigured),
        ("spoilt files", faults::every_file_is_spoilt),
        ("full disk", faults::the_disk_fills_up),
        ("clock", faults::the_clock_steps),
        ("dead guard", faults::the_guard_stays_dead),
    ];
    let only = std::env::var("SPREDICT_SCENARIO").unwrap_or_default();
    std::thread::scope(|scope| {
        for (name, scenario) in scenarios.into_iter().filter(|(name, _)| name.contains(&only)) {
            std::thread::Builder::new().name(name.into()).spawn_scoped(scope, scenario).expect("a thread starts");
        }
    });
}
