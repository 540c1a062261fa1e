//! Slurm's job states.

use spredict::Outcome;

use super::starts_like;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    #[default]
    Pending,
    Running,
    Ended(Outcome),
    /// A federation's copy of a job that ran elsewhere.
    Revoked,
}

const INTERRUPTED: State = State::Ended(Outcome::Interrupted);

/// Each with its short form. The common ones come first.
const STATES: [(&str, &str, State); 25] = [
    ("COMPLETED", "CD", State::Ended(Outcome::Completed)),
    ("FAILED", "F", State::Ended(Outcome::Failed)),
    ("CANCELLED", "CA", State::Ended(Outcome::Cancelled)),
    ("TIMEOUT", "TO", State::Ended(Outcome::Timeout)),
    ("OUT_OF_MEMORY", "OOM", State::Ended(Outcome::OutOfMemory)),
    ("PENDING", "PD", State::Pending),
    ("RUNNING", "R", State::Running),
    ("NODE_FAIL", "NF", INTERRUPTED),
    ("PREEMPTED", "PR", INTERRUPTED),
    ("REQUEUED", "RQ", INTERRUPTED),
    ("BOOT_FAIL", "BF", INTERRUPTED),
    ("DEADLINE", "DL", INTERRUPTED),
    ("RESIZING", "RS", INTERRUPTED),
    ("REQUEUE_HOLD", "RH", INTERRUPTED),
    ("REQUEUE_FED", "RF", INTERRUPTED),
    ("SPECIAL_EXIT", "SE", INTERRUPTED),
    ("INTERRUPTED", "INTERRUPTED", INTERRUPTED),
    ("CANCELED", "CANCELED", State::Ended(Outcome::Cancelled)),
    ("SUSPENDED", "S", State::Running),
    ("COMPLETING", "CG", State::Running),
    ("CONFIGURING", "CF", State::Running),
    ("STOPPED", "ST", State::Running),
    ("STAGE_OUT", "SO", State::Running),
    ("RESV_DEL_HOLD", "RD", State::Pending),
    ("REVOKED", "RV", State::Revoked),
];

/// `COMPLETED`, `CD`, `CANCELLED by 1060117917`, or `OUT_OF_ME+` from a narrow column.
#[inline]
pub fn state(text: &[u8]) -> Option<State> {
    if text == b"COMPLETED" { Some(State::Ended(Outcome::Completed)) } else { look_up(text) }
}

fn look_up(text: &[u8]) -> Option<State> {
    let whole = |word: &[u8]| {
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        STATES.iter().find(|(long, short, _)| is(long) || is(short)).map(|&(_, _, state)| state)
    };
    whole(text).or_else(|| match text.strip_suffix(b"+") {
        _ if text.get(..10).is_some_and(|start| start.eq_ignore_ascii_case(b"CANCELLED ")) => whole(b"CANCELLED"),
        Some(cut @ [_, _, _, ..]) => {
            STATES.iter().find(|(long, ..)| starts_like(long, cut)).map(|&(_, _, state)| state)
        }
        _ => None,
    })
}
