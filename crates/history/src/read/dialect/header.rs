//! Finds a table's header and what separates its columns.

use std::cmp::Reverse;

use bstr::ByteSlice;

use super::{OPENING_LINES, quoted};
use crate::read::error::Problem;
use crate::read::field::ColumnMap;
use crate::read::stream::{Lines, is_filler};
use crate::read::value::state::state;

const COMMON_DELIMITERS: [&[u8]; 6] = [b"|", b",", b";", b"\t", b"\x1f", b" "];
const LONGEST_DELIMITER: usize = 40;
/// All of sacct's fields take a tenth of this.
const LONGEST_HEADER: usize = 16 << 10;

/// What Open XDMoD has sacct print, without a header.
const XDMOD: &str = "JobID JobIDRaw Cluster Partition QOS Account Group GID User UID Submit Eligible Start End Elapsed \
                     ExitCode State NNodes NCPUS ReqCPUS ReqMem ReqTRES AllocTRES Timelimit NodeList JobName";

pub(super) enum Separation {
    Delimiter(Vec<u8>),
    Widths(Vec<usize>),
}

pub(super) struct Header<'a> {
    pub names: Vec<Vec<u8>>,
    pub separation: Separation,
    /// 0 if the file has no header.
    pub line: u64,
    pub body: Lines<'a>,
}

impl<'a> Header<'a> {
    /// The first line that names several fields.
    pub fn find(head: &Lines<'a>, map: &ColumnMap) -> Option<Self> {
        let mut body = head.clone();
        let mut chances = if map.header.is_empty() { OPENING_LINES } else { 0 };
        while chances > 0 {
            let (line, text) = body.next()?;
            if is_filler(text) {
                continue;
            }
            chances -= 1;
            let mut below = body.clone();
            if let Some(widths) = below.next().and_then(|(_, rule)| widths(rule)) {
                let names = words(text);
                if names.len() == widths.len() && known_names(&names, map) >= 2 {
                    return Some(Self { names, separation: Separation::Widths(widths), line, body: below });
                }
            }
            if let Some((delimiter, names)) = best_delimiter(text, map) {
                return Some(Self { names, separation: Separation::Delimiter(delimiter.to_vec()), line, body });
            }
        }
        None
    }

    /// The user's names for a file without a header.
    pub fn given(head: &Lines<'a>, names: &[String]) -> Result<Self, Problem> {
        let counts = |delimiter| {
            let rows = head.clone().filter(|(_, line)| !is_filler(line)).take(OPENING_LINES);
            rows.map(move |(_, line)| quoted::split_line(line, delimiter).len())
        };
        let fitting = |delimiter| counts(delimiter).filter(|&count| count == names.len()).count();
        match COMMON_DELIMITERS.into_iter().min_by_key(|delimiter| Reverse(fitting(delimiter))) {
            Some(delimiter) if fitting(delimiter) > 0 => Ok(Self::absent(head, names, delimiter)),
            _ => {
                let found = COMMON_DELIMITERS.into_iter().filter_map(|delimiter| counts(delimiter).next()).max();
                Err(Problem::ColumnCount { listed: names.len(), found: found.unwrap_or(0) })
            }
        }
    }

    pub fn xdmod(head: &Lines<'a>) -> Option<Self> {
        let names: Vec<_> = XDMOD.split(' ').collect();
        let state_column = names.iter().position(|&name| name == "State")?;
        let fits = |(_, line): (u64, &[u8])| {
            let fields: Vec<_> = line.split_str("|").collect();
            fields.len() == names.len() && state(fields[state_column]).is_some()
        };
        head.clone().take(OPENING_LINES).any(fits).then(|| Self::absent(head, &names, b"|"))
    }

    fn absent(head: &Lines<'a>, names: &[impl AsRef<[u8]>], delimiter: &[u8]) -> Self {
        let names = names.iter().map(|name| name.as_ref().trim_ascii().to_vec()).collect();
        Self { names, separation: Separation::Delimiter(delimiter.to_vec()), line: 0, body: head.clone() }
    }
}

/// The column widths of a rule such as `------ ---- `.
pub(super) fn widths(rule: &[u8]) -> Option<Vec<usize>> {
    let columns = || rule.trim_ascii_end().split_str(" ");
    let is_rule = columns().all(|column| !column.is_empty() && column.iter().all(|&byte| byte == b'-'));
    is_rule.then(|| columns().map(<[u8]>::len).collect())
}

/// The names in a fixed-width header. They hold no spaces, so it does no harm if the line has lost its indent.
pub(super) fn words(line: &[u8]) -> Vec<Vec<u8>> {
    line.fields_with(char::is_whitespace).map(Vec::from).collect()
}

fn known_names(names: &[Vec<u8>], map: &ColumnMap) -> usize {
    names.iter().filter(|name| map.field_of(name).is_some()).count()
}

/// The delimiter that uncovers the most known names in the fewest columns, if `line` is a header.
///
/// `sacct --delimiter` takes any string, so whatever follows one of the usual names is a candidate.
pub(super) fn best_delimiter<'a>(line: &'a [u8], map: &ColumnMap) -> Option<(&'a [u8], Vec<Vec<u8>>)> {
    if line.len() > LONGEST_HEADER {
        return None;
    }
    let lower = line.to_ascii_lowercase();
    let after_names = ["jobid", "user", "state"].into_iter().filter_map(|name| Some(lower.find(name)? + name.len()));
    let unusual =
        after_names.flat_map(|at| (1..=LONGEST_DELIMITER).filter_map(move |length| line.get(at..at + length)));
    let recurring =
        COMMON_DELIMITERS.into_iter().chain(unusual).filter(|delimiter| line.find_iter(delimiter).nth(1).is_some());
    let candidates = recurring.map(|delimiter| {
        let names: Vec<_> = quoted::split_line(line, delimiter).into_iter().map(Vec::from).collect();
        (known_names(&names, map), delimiter, names)
    });
    // Words of a title are also separated by spaces, and it may well speak of a user, a start and an end.
    let plausible = candidates.filter(|(known, delimiter, names)| match *delimiter {
        b" " => *known >= 4 && *known * 4 >= names.len(),
        _ => *known >= 3 || (*known == 2 && map.renamed.len() >= 2),
    });
    let (_, delimiter, names) = plausible.min_by_key(|(known, _, names)| (Reverse(*known), names.len()))?;
    Some((delimiter, names))
}
