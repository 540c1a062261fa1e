//! Job ids, and the ranges in which sacct lists the tasks of an array that have not started.

use std::ops::RangeInclusive;

use spredict::{JobId, JobPart};

use super::{digits, split_at_mark};

/// Slurm numbers tasks below this.
pub const TASK_IDS: u32 = 4_000_001;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ids {
    One(JobId),
    Range {
        number: u32,
        tasks: Tasks,
    },
    /// A task of this array, whose own number was cut off.
    CutTask(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tasks {
    /// Each with its step.
    spans: Vec<(RangeInclusive<u32>, u32)>,
    /// Whether sacct cut the list short.
    pub cut: bool,
}

impl Tasks {
    pub fn count(&self) -> u64 {
        self.spans.iter().map(|(span, step)| u64::from((span.end() - span.start()) / step + 1)).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.spans.iter().flat_map(|(span, step)| span.clone().step_by(*step as usize))
    }

    /// `1-9:2,20%5`, or the bit mask `0x3FE` that JSON has.
    pub fn parse(text: &[u8]) -> Option<Self> {
        if let Some(mask) = text.strip_prefix(b"0x") {
            return Self::from_mask(mask);
        }
        let list = split_at_mark(text, b'%').map_or(text, |(list, _throttle)| list);
        let cut = list.ends_with(b"...") || list.ends_with(b"+");
        let mut items = list.split(|&byte| byte == b',');
        let mut spans = Vec::new();
        if cut {
            // Of `9201-100+` only the first number is certain.
            let first = split_at_mark(items.next_back()?, b'-').and_then(|(first, _)| task(first));
            spans.extend(first.map(|first| (first..=first, 1)));
        }
        for item in items {
            let (span, step) = split_at_mark(item, b':').unwrap_or((item, b"1"));
            let (first, last) = split_at_mark(span, b'-').unwrap_or((span, span));
            let (span, step) = (task(first)?..=task(last)?, task(step)?);
            spans.push((!span.is_empty() && step > 0).then_some((span, step))?);
        }
        (!spans.is_empty()).then_some(Self { spans, cut })
    }

    fn from_mask(mask: &[u8]) -> Option<Self> {
        let mut spans: Vec<(RangeInclusive<u32>, u32)> = Vec::new();
        for (position, &digit) in mask.iter().rev().enumerate() {
            let bits = char::from(digit).to_digit(16)?;
            for bit in (0..4).filter(|bit| bits >> bit & 1 == 1) {
                let task = u32::try_from(position * 4 + bit).ok().filter(|&task| task < TASK_IDS)?;
                match spans.last_mut() {
                    Some((span, _)) if span.end() + 1 == task => *span = *span.start()..=task,
                    _ => spans.push((task..=task, 1)),
                }
            }
        }
        (!spans.is_empty()).then_some(Self { spans, cut: false })
    }
}

fn task(text: &[u8]) -> Option<u32> {
    small(text).filter(|&task| task < TASK_IDS)
}

fn small(text: &[u8]) -> Option<u32> {
    digits(text)?.try_into().ok()
}

/// `123`, `123_7`, `24+1` or `123_[9201-10000%500]`.
#[inline]
pub fn ids(text: &[u8]) -> Option<Ids> {
    let (number, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()));
    let number = small(number)?;
    let part = match rest {
        [] => JobPart::Whole,
        [b'_', b'[', list @ ..] => {
            let list = list.strip_suffix(b"]").or(list.ends_with(b"+").then_some(list))?;
            return Some(Ids::Range { number, tasks: Tasks::parse(list)? });
        }
        [b'_', known @ .., b'+'] if known.iter().all(u8::is_ascii_digit) => return Some(Ids::CutTask(number)),
        [b'_', task @ ..] => JobPart::ArrayTask(small(task)?),
        [b'+', offset @ ..] => JobPart::Component(small(offset)?),
        _ => return None,
    };
    Some(Ids::One(JobId { number, part }))
}

/// `5.batch`, `5.0`, `24+1.0+1`, and any of them cut short.
pub fn is_step(text: &[u8]) -> bool {
    split_at_mark(text, b'.').is_some_and(|(job, step)| {
        let named = [&b"batch"[..], b"extern", b"interactive"].contains(&step);
        (named || step.ends_with(b"+") || matches!(ids(step), Some(Ids::One(_)))) && ids(job).is_some()
    })
}
