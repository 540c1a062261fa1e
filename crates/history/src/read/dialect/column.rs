//! What a column can hold, which is all there is to go by when sacct prints a delimiter inside a value.

use bstr::ByteSlice;

use crate::read::field::{Field, is_named};
use crate::read::value::id;
use crate::read::value::is_blank;
use crate::read::value::state::state;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// Whatever a user typed.
    Text,
    Path,
    Command,
    /// Words and commas.
    List,
    Tres,
    Id,
    State,
    /// A number, time, duration or size.
    Numeric,
    /// One that sacct never leaves empty.
    Clock,
    /// What follows the trailing delimiter of `sacct -p`.
    Nothing,
    Word,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    /// The field that is read from this column, if any.
    pub field: Option<Field>,
    pub content: Content,
}

impl Content {
    /// `field` is what the header stands for, even if another column supplies it.
    pub fn of(header: &[u8], field: Option<Field>) -> Self {
        let among = |names: &str| names.split(' ').any(|name| is_named(header, name));
        match field {
            Some(Field::Name | Field::AdminComment) => Self::Text,
            Some(Field::WorkDir) => Self::Path,
            Some(Field::SubmitLine) => Self::Command,
            Some(Field::Partition | Field::Gres) => Self::List,
            Some(Field::Tres) => Self::Tres,
            Some(Field::JobId) => Self::Id,
            Some(Field::State) => Self::State,
            Some(Field::Cluster | Field::User | Field::Account | Field::Qos) => Self::Word,
            Some(_) => Self::Numeric,
            None if among("Comment SystemComment Constraints Extra Container StdIn StdOut StdErr") => Self::Text,
            None if among("NodeList Flags") => Self::List,
            None if among("Eligible ExitCode DerivedExitCode GID Priority") => Self::Numeric,
            None if among("Suspended CPUTime SystemCPU TotalCPU UserCPU") => Self::Clock,
            None if header.trim_ascii().is_empty() => Self::Nothing,
            None => Self::Word,
        }
    }

    /// Whether it can hold delimiters and line breaks.
    pub fn is_free(self) -> bool {
        matches!(self, Self::Text | Self::Path | Self::Command)
    }

    pub fn can_hold(self, delimiter: &[u8]) -> bool {
        match self {
            Self::List | Self::Tres | Self::Id => delimiter == b",",
            Self::State => delimiter == b" ",
            _ => self.is_free(),
        }
    }

    pub fn fits(self, value: &[u8]) -> bool {
        if !self.is_free() && value.contains(&b'\n') {
            return false;
        }
        let value = value.trim_ascii();
        match self {
            _ if value.is_empty() => !matches!(self, Self::Id | Self::Clock),
            Self::Text | Self::Word => true,
            Self::Path => value.starts_with(b"/"),
            Self::Command => {
                let program = value.split(|byte| b" |,;\t".contains(byte)).next().unwrap_or_default();
                ["sbatch", "srun", "salloc", "scrontab"].iter().any(|name| program.contains_str(name))
            }
            Self::List => value.split_str(",").all(|item| !item.is_empty() && !item.contains(&b'=')),
            Self::Tres => is_one_tres_list(value),
            Self::Id => id::ids(value).is_some() || id::is_step(value),
            // sacct prints no short forms, and a piece of a name could pass for one.
            Self::State => value.len() > "OOM".len() && state(value).is_some(),
            Self::Numeric | Self::Clock => value[0].is_ascii_digit() || is_blank(value),
            Self::Nothing => false,
        }
    }
}

/// A repeated name shows that ReqTRES has run on into AllocTRES.
fn is_one_tres_list(value: &[u8]) -> bool {
    let names: Option<Vec<_>> = value.split_str(",").map(|item| Some(item.split_once_str("=")?.0)).collect();
    names.is_some_and(|mut names| {
        names.sort_unstable();
        names.windows(2).all(|pair| pair[0] != pair[1])
    })
}
