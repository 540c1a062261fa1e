//! How one file writes its times.

use std::sync::Arc;

use jiff::fmt::strtime;
use jiff::tz::Offset;
use spredict::Timestamp;

use super::calendar::Calendar;
use super::number;
use crate::read::error::{Problem, excerpt};
use crate::time::{FIRST_EPOCH, LAST_EPOCH, Moment, Zone};

/// The dates that spreadsheets write, apart from ISO's.
const DATES: [&str; 11] = [
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%m/%d/%y",
    "%d/%m/%y",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%Y/%m/%d",
    "%d-%m-%Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
];
const CLOCKS: [&str; 4] = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

#[derive(Clone, Debug)]
pub struct TimeStyle {
    pub zone: Zone,
    /// strftime formats, to try before epoch seconds and ISO 8601.
    pub formats: Vec<String>,
    /// Whether small numbers are seconds since a trace began. Unasked, they are more likely a mistake.
    pub relative: bool,
    /// Whether numbers are a spreadsheet's days.
    pub in_days: bool,
    pub calendar: Arc<Calendar>,
}

impl TimeStyle {
    #[inline]
    pub fn parse(&self, text: &[u8]) -> Option<Moment> {
        let standard = if self.formats.is_empty() { self.calendar.read(text, &self.zone) } else { None };
        standard.map(Moment::from).or_else(|| self.parse_unusual(text))
    }

    fn parse_unusual(&self, text: &[u8]) -> Option<Moment> {
        let formatted = |format: &String| {
            let parsed = strtime::parse(format, text).ok()?;
            self.zone.at(parsed.to_datetime().ok()?, parsed.offset())
        };
        match self.formats.iter().find_map(formatted) {
            None if text.get(4) == Some(&b'-') => self.zone.iso(text),
            None if self.in_days => self.spreadsheet_day(number(text)?),
            None => self.epoch(number(text)?),
            moment => moment,
        }
    }

    fn spreadsheet_day(&self, days: f64) -> Option<Moment> {
        const DAYS_TO_1970: f64 = 25_569.0;
        let wall_clock = jiff::Timestamp::from_second(((days - DAYS_TO_1970) * 86_400.0).round() as i64).ok()?;
        self.zone.at(Offset::UTC.to_datetime(wall_clock), None)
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
