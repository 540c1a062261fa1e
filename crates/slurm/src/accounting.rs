//! QOS, associations and users, as `sacctmgr --noheader --parsable2` prints them.

use std::collections::{BTreeMap, HashMap};

use spredict::controller::TimeLimit;
use spredict::controller::facts::{Association, Limits, Qos, User};

use crate::{ParseError, has_flag, parse};

pub const QOS_FORMAT: &str = "format=Name,Flags,GraceTime,MaxWall,GrpWall,GrpTRESMins,GrpTRESRunMins,MaxTRESMins,\
                              MaxTRESRunMinsPerUser,MaxTRESRunMinsPerAccount";
pub const ASSOCIATION_FORMAT: &str = "format=Account,User,ParentName,Partition,DefaultQOS,QOS,MaxWall,GrpWall,\
                                      GrpTRESMins,GrpTRESRunMins,MaxTRESMins,MaxTRESRunMins";
pub const USER_FORMAT: &str = "format=User,DefaultAccount";

/// Deeper than any site's tree of accounts; it ends the walk if the output holds a cycle.
const MAX_DEPTH: usize = 64;

fn rows<'a, const N: usize>(what: &'static str, output: &'a str) -> Result<Vec<[&'a str; N]>, ParseError> {
    let row = |line: &'a str| line.split('|').collect::<Vec<_>>().try_into().map_err(|_| ParseError::new(what, line));
    output.lines().map(row).collect()
}

fn limits(max_wall: &str, meters: &[&str]) -> Result<Limits, ParseError> {
    let max_wall = if max_wall.is_empty() { TimeLimit::Unlimited } else { parse("MaxWall", max_wall)? };
    Ok(Limits { max_wall, metered: meters.iter().any(|meter| !meter.is_empty()) })
}

pub fn qos(output: &str) -> Result<BTreeMap<String, Qos>, ParseError> {
    let read = |[name, flags, grace, max_wall, meters @ ..]: [&str; 10]| {
        let (no_reserve, over_partition) = (has_flag(flags, "NoReserve"), has_flag(flags, "OverPartQOS"));
        let has_grace_time = grace.contains(|digit| ('1'..='9').contains(&digit));
        Ok((
            name.to_lowercase(),
            Qos { limits: limits(max_wall, &meters)?, no_reserve, has_grace_time, over_partition },
        ))
    };
    rows("a QOS", output)?.into_iter().map(read).collect()
}

pub fn users(associations: &str, defaults: &str) -> Result<BTreeMap<String, User>, ParseError> {
    let rows = rows::<12>("an association", associations)?;
    let mut accounts = HashMap::new();
    for [account, _, parent, _, _, _, max_wall, meters @ ..] in rows.iter().filter(|row| row[1].is_empty()) {
        accounts.insert(*account, (*parent, limits(max_wall, meters)?));
    }
    let mut users = BTreeMap::<String, User>::new();
    for [account, user, _, partition, default_qos, allowed_qos, max_wall, meters @ ..] in rows {
        if user.is_empty() {
            continue;
        }
        // sacctmgr shows an inherited MaxWall, but a group limit only on the account that has it.
        let mut limits = limits(max_wall, &meters)?;
        let above = std::iter::successors(accounts.get(account), |(parent, _)| accounts.get(parent));
        limits.metered |= above.take(MAX_DEPTH).any(|(_, limits)| limits.metered);
        let sole_qos = Some(allowed_qos).filter(|allowed| !allowed.is_empty() && !allowed.contains(','));
        let default_qos = Some(default_qos).filter(|qos| !qos.is_empty()).or(sole_qos).unwrap_or("normal");
        let (account, partition, default_qos) = (account.to_lowercase(), partition.into(), default_qos.to_lowercase());
        users.entry(user.into()).or_default().associations.push(Association {
            account,
            partition,
            default_qos,
            limits,
        });
    }
    for [name, default_account] in self::rows("a user", defaults)? {
        users.entry(name.into()).or_default().default_account = default_account.to_lowercase();
    }
    Ok(users)
}

#[cfg(test)]
mod tests {
    use spredict::Minutes;

    use super::*;

    #[test]
    fn reads_qos() {
        let qos = qos(
            "normal||00:00:00|||||||\nshort|NoReserve,OverPartQOS|00:10:00|00:30:00||||||\nmetered||||||||cpu=100|\n",
        )
        .unwrap();
        let short = Limits { max_wall: Minutes(30).into(), metered: false };
        assert_eq!(qos["normal"], Qos::default());
        assert_eq!(qos["short"], Qos { limits: short, no_reserve: true, has_grace_time: true, over_partition: true });
        assert!(qos["metered"].limits.metered);
    }

    #[test]
    fn a_limit_on_a_distant_parent_reaches_the_user() {
        let associations = "\
root|||||normal||||||
parent||root||short|normal,short|02:00:00|||cpu=1000||
child||parent||short|normal,short|02:00:00|||||
child|alice|||short|normal,short|02:00:00|||||
science||root|||normal||||||
science|alice||b||long||||||
science|alice||||normal,long||||||
";
        let alice = &users(associations, "alice|science\n").unwrap()["alice"];
        let seen: Vec<_> = alice.associations.iter().map(|it| (&*it.partition, &*it.default_qos, it.limits)).collect();
        let inherited = Limits { max_wall: Minutes(120).into(), metered: true };
        assert_eq!(
            seen,
            [("", "short", inherited), ("b", "long", Limits::default()), ("", "normal", Limits::default())]
        );
        assert_eq!(alice.default_account, "science");
    }

    #[test]
    fn a_row_of_another_shape_is_an_error_and_not_a_missing_limit() {
        assert!(qos("normal||\n").is_err());
        assert!(qos("normal|||soon||||||\n").is_err());
    }
}
