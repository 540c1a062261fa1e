//! How one file writes its times.

use jiff::fmt::strtime;
use spredict::Timestamp;

use super::number;
use crate::read::error::{Problem, excerpt};
use crate::time::{FIRST_EPOCH, LAST_EPOCH, Moment, Zone};

/// The dates that spreadsheets write, apart from ISO's.
const DATES: [&str; 8] =
    ["%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%d-%m-%Y"];
const CLOCKS: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[derive(Clone, Debug)]
pub struct TimeStyle {
    pub zone: Zone,
    /// strftime formats, to try before epoch seconds and ISO 8601.
    pub formats: Vec<String>,
    /// Whether small numbers are seconds since a trace began. Unasked, they might as well be a spreadsheet's days.
    pub relative: bool,
}

impl TimeStyle {
    pub fn parse(&self, text: &[u8]) -> Option<Moment> {
        let formatted = |format: &String| {
            let parsed = strtime::parse(format, text).ok()?;
            self.zone.at(parsed.to_datetime().ok()?, parsed.offset())
        };
        match self.formats.iter().find_map(formatted) {
            None if text.get(4) == Some(&b'-') => self.zone.iso(text),
            None => self.epoch(number(text)?),
            moment => moment,
        }
    }

    fn epoch(&self, number: f64) -> Option<Moment> {
        let in_milliseconds = number >= 1000.0 * FIRST_EPOCH as f64;
        let seconds = if in_milliseconds { number / 1000.0 } else { number } as i64;
        (seconds <= LAST_EPOCH && (self.relative || seconds >= FIRST_EPOCH)).then(|| Timestamp(seconds).into())
    }

    /// Adopts the way of writing dates that reads the most of `samples`, unless the user has given one.
    pub fn learn(&mut self, samples: &[Vec<u8>]) -> Result<(), Problem> {
        if !self.formats.is_empty() {
            return Ok(());
        }
        let mut styles = DATES.map(|date| {
            let style = Self { formats: CLOCKS.map(|clock| format!("{date} {clock}")).into(), ..self.clone() };
            (samples.iter().filter(|sample| style.parse(sample).is_some()).count(), style)
        });
        styles.sort_by_key(|&(read, _)| read);
        match styles {
            [.., (0, _)] => {}
            [.., (second, _), (best, _)] if second == best => {
                return Err(Problem::AmbiguousDates(excerpt(&samples[0])));
            }
            [.., (_, best)] => *self = best,
        }
        Ok(())
    }
}
