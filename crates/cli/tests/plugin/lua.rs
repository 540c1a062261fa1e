//! Beside a site's own `job_submit/lua`.

use spredict::controller::admin_comment;
use spredict_testbed::{Cluster, Version, each_release};

use crate::site::{SOFT_LIMITS, Site, assert_untouched, value};

const SCRIPT: &str = r#"
function slurm_job_submit(job, partitions, uid)
    if job.comment == "reroute" then job.partition = "small" end
    if job.time_limit ~= slurm.NO_VAL and job.time_limit > 60 then job.time_limit = 60 end
    if job.comment and job.comment:find("spredict") then job.admin_comment = job.comment end
    if job.comment == "annotate" then
        job.admin_comment = '{"cost": 3}'
        slurm.log_user("from lua")
    end
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid) return slurm.SUCCESS end
"#;

#[test]
fn acts_on_the_job_as_lua_left_it_and_only_when_last() {
    each_release(|release| {
        let cluster = Cluster::of(release)
            .lua(SCRIPT)
            .conf(SOFT_LIMITS)
            .conf("PartitionName=main Nodes=ALL Default=YES DefaultTime=12:00:00")
            .conf("PartitionName=small Nodes=ALL DefaultTime=4:00:00");
        let site = Site::start(cluster, "mode = 'fill'\nfill_without_guard = true");

        let rerouted = site.submit("alice", "-J steady_900 --comment reroute");
        assert_eq!(rerouted.job.field("Partition"), "small");
        rerouted.assert_logged("limit_was=240");

        let capped = site.submit("alice", "-J steady_900 -t 600");
        assert_eq!([value(&capped.logged, "time_limit_minutes"), &capped.job.field("TimeLimit")], ["60", "01:00:00"]);
        assert_eq!(capped.job.field("TimeMin") == "00:01:00", release.version() >= Version(25, 5, 4));

        let annotated = site.submit("alice", "-J steady_900 --comment annotate");
        let comment = annotated.job.field("AdminComment");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&comment).unwrap()["cost"], 3);
        assert!(admin_comment::parse(&comment).unwrap().limit.is_some());
        let lines: Vec<_> = annotated.message.lines().collect();
        assert!(
            matches!(lines[..], [lua, ours] if lua.ends_with("from lua") && ours.contains("limit set")),
            "{lines:?}"
        );

        a_mark_copied_from_a_users_text_is_removed(&site);

        site.restart_with("JobSubmitPlugins=spredict,lua");
        let first = site.submit("alice", "-J steady_900");
        first.assert_logged("spredict is not last in JobSubmitPlugins");
        assert_untouched(&first.job, "12:00:00");
        assert_eq!(first.message, "");
    });
}

fn a_mark_copied_from_a_users_text_is_removed(site: &Site) {
    let forged = "-J steady_900 --comment spredict:site_factor=1,site_factor_was=9999";
    let mark = admin_comment::parse(&site.submit("alice", forged).job.field("AdminComment")).unwrap();
    assert!(mark.limit.is_some() && mark.site_factor.is_none(), "{mark:?}");
    site.configure("mode = 'watch'");
    assert_untouched(&site.hold("alice", forged).0, "12:00:00");
    site.expect_log("unknown variant", || drop(site.write("etc/spredict.toml", "mode = 'none'")));
    assert_untouched(&site.hold("alice", forged).0, "12:00:00");
    site.configure("mode = 'fill'\nfill_without_guard = true");
}
