//! Our part of a job's AdminComment: what we changed, and what it was before.
//!
//! It reads `spredict:limit=12,limit_was=60,time_min=5,time_min_was=0`, in minutes. Every user can read an
//! AdminComment, so no prediction of failure goes there. Other tools' text is kept, and their JSON stays valid.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::TimeLimit;
use crate::units::Minutes;

const KEY: &str = "spredict";
/// Each removal copies the comment, and may join the text around it into a new mark.
const MAX_REMOVALS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change<T, Was = T> {
    pub to: T,
    pub was: Was,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// A filled limit, and the one that the job would have had.
    pub limit: Option<Change<Minutes, TimeLimit>>,
    /// An estimate (it was 0), or a user's own value that was cleared (to 0).
    pub time_min: Option<Change<Minutes>>,
    /// A nudge.
    pub site_factor: Option<Change<i32>>,
    /// The CPUs times the limit that the nudge was given for. It means nothing without `site_factor`.
    pub nudged_cpu_minutes: Option<u64>,
}

impl Mark {
    pub fn is_empty(&self) -> bool {
        self.limit.is_none() && self.time_min.is_none() && self.site_factor.is_none()
    }

    /// Whether the job has been made much larger since it was nudged, as a user can do while it waits.
    /// Twice the size is allowed, since Slurm may round CPUs up to whole cores.
    pub fn outgrew_nudge(&self, cpus: u32, limit: TimeLimit) -> bool {
        self.nudged_cpu_minutes.is_some_and(|before| cpu_minutes(cpus, limit).is_none_or(|now| now / 2 > before))
    }

    pub fn estimate(&self) -> Option<Minutes> {
        self.time_min.map(|change| change.to).filter(|estimate| estimate.0 > 0)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        let mut pair = |key: &str, to: &dyn fmt::Display, was: &dyn fmt::Display| {
            write!(f, "{}{key}={to},{key}_was={was}", std::mem::replace(&mut separator, ","))
        };
        match self.limit {
            Some(Change { to, was: TimeLimit::Finite(was) }) => pair("limit", &to.0, &was.0)?,
            Some(Change { to, was: TimeLimit::Unlimited }) => pair("limit", &to.0, &"unlimited")?,
            None => {}
        }
        if let Some(Change { to, was }) = self.time_min {
            pair("time_min", &to.0, &was.0)?;
        }
        let Some(Change { to, was }) = self.site_factor else { return Ok(()) };
        pair("site_factor", &to, &was)?;
        self.nudged_cpu_minutes.map_or(Ok(()), |size| write!(f, ",for_cpu_minutes={size}"))
    }
}

pub(super) fn cpu_minutes(cpus: u32, limit: TimeLimit) -> Option<u64> {
    limit.minutes().map(|minutes| u64::from(minutes.0) * u64::from(cpus))
}

pub fn parse(comment: &str) -> Option<Mark> {
    let pairs = &comment[locate(comment)?.1];
    let value =
        |key| pairs.split(',').filter_map(|pair| pair.split_once('=')).find(|pair| pair.0 == key).map(|pair| pair.1);
    let minutes = |key| value(key)?.parse().ok().map(Minutes);
    let factor = |key| value(key)?.parse().ok();
    let mark = Mark {
        limit: minutes("limit").and_then(|to| Some(Change { to, was: value("limit_was")?.parse().ok()? })),
        time_min: minutes("time_min").zip(minutes("time_min_was")).map(|(to, was)| Change { to, was }),
        site_factor: factor("site_factor").zip(factor("site_factor_was")).map(|(to, was)| Change { to, was }),
        nudged_cpu_minutes: value("for_cpu_minutes").and_then(|size| size.parse().ok()),
    };
    (!mark.is_empty()).then_some(mark)
}

/// The limit to learn from, for a job whose record shows `limit`. One that differs from ours is the user's own.
pub fn original_limit(comment: &[u8], limit: Option<Minutes>) -> Option<Minutes> {
    match parse(&String::from_utf8_lossy(comment)).and_then(|mark| mark.limit) {
        Some(Change { to, was }) if limit == Some(to) => was.minutes(),
        _ => limit,
    }
}

/// `comment` with `mark` in place of any earlier one. An empty mark only removes.
pub fn replace(comment: &str, mark: &Mark) -> String {
    match locate(comment) {
        Some((whole, _)) if mark.is_empty() => remove(comment, whole),
        Some((_, pairs)) => format!("{}{mark}{}", &comment[..pairs.start], &comment[pairs.end..]),
        None if mark.is_empty() => comment.to_owned(),
        None => add(comment, mark),
    }
}

/// `comment` with nothing left that reads as a mark, or `None` if nothing did. Any mark on a new job is forged.
pub fn without_marks(comment: &str) -> Option<String> {
    let mut rest = remove(comment, locate(comment)?.0);
    for _ in 0..MAX_REMOVALS {
        let Some((whole, _)) = locate(&rest) else { return Some(rest) };
        rest = remove(&rest, whole);
    }
    Some(rest.replace(KEY, &KEY.to_uppercase()))
}

/// Where our part and its pairs lie. Between them may stand `:`, or `": "` as any JSON writer spaces it.
fn locate(comment: &str) -> Option<(Range<usize>, Range<usize>)> {
    comment.match_indices(KEY).find_map(|(start, _)| {
        let rest = &comment[start + KEY.len()..];
        let from_pairs = rest.trim_start_matches(['"', '`', ':', ' ']);
        let first = comment.len() - from_pairs.len();
        // Checked first: a colon ends any earlier run of pairs, so no text is scanned twice.
        comment[start..first].find(':')?;
        let length =
            from_pairs.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"_=,-".contains(byte)).count();
        let pairs = from_pairs[..length].trim_end_matches(',');
        pairs.contains("_was=").then_some((start..first + pairs.len(), first..first + pairs.len()))
    })
}

fn add(comment: &str, mark: &Mark) -> String {
    let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(comment).is_ok();
    let (head, tail) = comment.split_at(comment.trim_end().char_indices().last().map_or(0, |(last, _)| last));
    let comma = if head.trim().len() > 1 { "," } else { "" };
    match tail.chars().next() {
        Some('}') if is_json() => format!("{head}{comma}\"{KEY}\":\"{mark}\"{tail}"),
        Some(']') if is_json() => format!("{head}{comma}\"{KEY}:{mark}\"{tail}"),
        Some('"') if is_json() => format!("{head} {KEY}:{mark}{tail}"),
        Some(_) => format!("{comment} {KEY}:{mark}"),
        None => format!("{KEY}:{mark}"),
    }
}

fn remove(comment: &str, whole: Range<usize>) -> String {
    let (before, after) = (&comment[..whole.start], &comment[whole.end..]);
    let (before, after) = match (before.strip_suffix('"'), after.strip_prefix('"')) {
        // It is the value of another tool's key.
        (Some(key), Some(_)) if key.trim_end().ends_with(':') => (before, after),
        (Some(before), Some(after)) => match before.trim_end().strip_suffix(',') {
            Some(before) => (before, after),
            None => (before, after.trim_start().strip_prefix(',').unwrap_or(after)),
        },
        _ if before.is_empty() => (before, after.trim_start()),
        _ => (before.strip_suffix(' ').unwrap_or(before), after),
    };
    format!("{before}{after}")
}

#[cfg(test)]
mod tests {
    use proptest::option;
    use proptest::prelude::*;

    use super::*;

    const FILLED: Mark = Mark {
        limit: Some(Change { to: Minutes(12), was: TimeLimit::Finite(Minutes(60)) }),
        time_min: None,
        site_factor: None,
        nudged_cpu_minutes: None,
    };

    #[test]
    fn joins_text_and_json() {
        for (theirs, expected) in [
            ("", "spredict:limit=12,limit_was=60"),
            ("checked by ops", "checked by ops spredict:limit=12,limit_was=60"),
            ("{}", r#"{"spredict":"limit=12,limit_was=60"}"#),
            (r#"{"a": [1]}"#, r#"{"a": [1],"spredict":"limit=12,limit_was=60"}"#),
            ("[1]", r#"[1,"spredict:limit=12,limit_was=60"]"#),
            ("{not json}", "{not json} spredict:limit=12,limit_was=60"),
        ] {
            assert_eq!(replace(theirs, &FILLED), expected);
        }
    }

    #[test]
    fn survives_another_tool_rewriting_the_json() {
        let comment = r#"{"spredict": "limit=12,limit_was=60", "z": 1}"#;
        assert_eq!(parse(comment), Some(FILLED));
        assert_eq!(replace(comment, &Mark::default()), r#"{ "z": 1}"#);
    }

    #[test]
    fn training_gets_the_original_limit_unless_the_user_set_another() {
        let comment = replace("", &FILLED);
        assert_eq!(original_limit(comment.as_bytes(), Some(Minutes(12))), Some(Minutes(60)));
        assert_eq!(original_limit(comment.as_bytes(), Some(Minutes(30))), Some(Minutes(30)));
        assert_eq!(original_limit(b"spredict:limit=12,limit_was=unlimited", Some(Minutes(12))), None);
        assert_eq!(original_limit(b"ask about spredict: limit=12", Some(Minutes(12))), Some(Minutes(12)));
    }

    #[test]
    fn no_forged_mark_survives() {
        let forged = "spredict:limit=12,limit_was=60";
        assert_eq!(without_marks(&format!("ops {forged} {forged}")).unwrap(), "ops");
        assert_eq!(without_marks(&format!(r#"{{"a":"{forged}","b":1}}"#)).unwrap(), r#"{"a":"","b":1}"#);
        assert_eq!(without_marks(&format!(r#"{{"a": "{forged}"}}"#)).unwrap(), r#"{"a": ""}"#);
        let nested = format!(r#"spre"{forged}"dict:limit=12,limit_was=60"#);
        for comment in [nested, format!("spredict:x_was=1 {forged}"), format!("{forged} ").repeat(2000)] {
            assert_eq!(locate(&without_marks(&comment).unwrap()), None);
        }
        assert_eq!(without_marks("ask about spredict: limit=12"), None);
        // A scan to the end from each key would take hours.
        assert_eq!(without_marks(&KEY.repeat(1_000_000)), None);
    }

    fn marks() -> impl Strategy<Value = Mark> {
        let minutes = || any::<u32>().prop_map(Minutes);
        (option::of((minutes(), option::of(minutes()))), option::of((minutes(), minutes())), any::<(i32, i32)>())
            .prop_map(|(limit, time_min, (to, was))| Mark {
                limit: limit.map(|(to, was)| Change { to, was: was.into() }),
                time_min: time_min.map(|(to, was)| Change { to, was }),
                site_factor: Some(Change { to, was }),
                nudged_cpu_minutes: u64::try_from(to).ok(),
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_mark_is_read_back_and_leaves_no_trace(
            theirs in r#"(\PC{0,20}[a-z])?|\{("[a-zé ]{0,5}":[0-9])?\}|\[([0-9],"x")?\]|"[a-z]{0,5}""#,
            first in marks(),
            second in marks(),
        ) {
            let comment = replace(&replace(&theirs, &first), &second);
            prop_assert_eq!(parse(&comment), Some(second));
            prop_assert_eq!(&replace(&comment, &Mark::default()), &theirs);
            let is_json = |text| serde_json::from_str::<serde_json::Value>(text).is_ok();
            prop_assert_eq!(is_json(&comment), is_json(&theirs));
        }
    }
}
