//! The syntax of slurm.conf: `Key=value` pairs, comments, continued lines and `Include`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

/// Deeper than this, files are taken to include each other.
const MAX_INCLUDE_DEPTH: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum SlurmConfError {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: std::io::Error },
    #[error("{}, line {line}: {message}", path.display())]
    Line { path: PathBuf, line: usize, message: String },
}

#[derive(Clone, Default)]
pub struct Line {
    path: PathBuf,
    number: usize,
    pairs: Vec<(String, String)>,
}

impl Line {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.pairs.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Result<Option<T>, SlurmConfError> {
        let parse = |text: &str| text.parse().map_err(|_| self.error(format!("{key} cannot be {text:?}")));
        self.get(key).map(parse).transpose()
    }

    /// The value of the first pair, if its key is `kind`.
    pub fn declares(&self, kind: &str) -> Option<&str> {
        self.pairs.first().filter(|(key, _)| key.eq_ignore_ascii_case(kind)).map(|(_, name)| name.as_str())
    }

    /// This line, with whatever it leaves out taken from `defaults`.
    pub fn over(&self, defaults: &Self) -> Self {
        let inherited = defaults.pairs.iter().filter(|(key, _)| self.get(key).is_none());
        Self { pairs: self.pairs.iter().chain(inherited).cloned().collect(), ..self.clone() }
    }

    pub fn error(&self, message: String) -> SlurmConfError {
        SlurmConfError::Line { path: self.path.clone(), line: self.number, message }
    }
}

/// Of a repeated setting, the last holds.
pub fn last_value<'a>(lines: &'a [Line], key: &str) -> Option<&'a str> {
    lines.iter().rev().find_map(|line| line.get(key))
}

pub fn read_lines(path: &Path) -> Result<Vec<Line>, SlurmConfError> {
    let mut lines = Vec::new();
    read_into(&mut lines, path, 0)?;
    Ok(lines)
}

fn read_into(lines: &mut Vec<Line>, path: &Path, depth: usize) -> Result<(), SlurmConfError> {
    let bytes = std::fs::read(path).map_err(|source| SlurmConfError::Read { path: path.into(), source })?;
    let text = String::from_utf8_lossy(&bytes);
    let mut physical = text.trim_start_matches('\u{feff}').lines().map(without_comment).zip(1..);
    while let Some((first, number)) = physical.next() {
        let mut line = Line { path: path.into(), number, pairs: Vec::new() };
        let mut text = first.to_owned();
        while text.ends_with('\\') {
            text.pop();
            text += physical.next().map_or("", |(next, _)| next);
        }
        match text.trim().split_once(char::is_whitespace).filter(|(word, _)| word.eq_ignore_ascii_case("Include")) {
            Some(_) if depth == MAX_INCLUDE_DEPTH => return Err(line.error("the files include each other".into())),
            Some((_, name)) => {
                let cluster = lines.iter().find_map(|line| line.get("ClusterName")).unwrap_or_default();
                read_into(lines, &path.with_file_name(name.trim().replace("%c", cluster)), depth + 1)?;
            }
            None => {
                line.pairs = pairs(&text).ok_or_else(|| line.error("expected Key=value".into()))?;
                lines.push(line);
            }
        }
    }
    Ok(())
}

fn without_comment(line: &str) -> &str {
    let comment = line.match_indices('#').find(|&(at, _)| !line[..at].ends_with('\\'));
    comment.map_or(line, |(at, _)| &line[..at]).trim_end()
}

fn pairs(text: &str) -> Option<Vec<(String, String)>> {
    let (mut pairs, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (key, after) = rest.split_once('=')?;
        let (key, after) = (key.trim_end(), after.trim_start());
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return None;
        }
        let (value, after) = match after.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => after.split_once(char::is_whitespace).unwrap_or((after, "")),
        };
        pairs.push((key.to_owned(), value.to_owned()));
        rest = after.trim_start();
    }
    Some(pairs)
}
