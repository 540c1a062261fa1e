//! The values whose JSON type changes from one Slurm version to the next.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use spredict::Outcome;

use crate::read::value::state::{State, state};
use crate::read::value::{NO_VALUE, digits};

/// A number, null, or `{"set": true, "infinite": false, "number": 5}`. `None` if unset or infinite.
#[derive(Clone, Copy, Default)]
pub(super) struct Number(pub Option<u64>);

impl Number {
    pub fn small(self) -> Option<u32> {
        self.0?.try_into().ok().filter(|&number| number < NO_VALUE)
    }
}

#[derive(Deserialize)]
struct Wrapped {
    set: bool,
    #[serde(default)]
    infinite: bool,
    #[serde(default)]
    number: Number,
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Number(None))
    }
}

impl<'de> Visitor<'de> for Number {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self(Some(number)))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Self, E> {
        Ok(Self(number.try_into().ok()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Self, E> {
        Ok(Self((number >= 0.0).then_some(number as u64)))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        digits(text.as_bytes()).map(|number| Self(Some(number))).ok_or_else(|| E::custom("text in place of a number"))
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(Self(None))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        let Wrapped { set, infinite, number } = Wrapped::deserialize(MapAccessDeserializer::new(map))?;
        Ok(if set && !infinite { number } else { Self(None) })
    }
}

/// A string that need not be UTF-8, or null.
#[derive(Default)]
pub(super) struct Bytes<'a>(pub Cow<'a, [u8]>);

impl<'de: 'a, 'a> Deserialize<'de> for Bytes<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Bytes::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Bytes<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_none<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self, E> {
        Ok(Self(bytes.into()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.to_vec().into()))
    }
}

/// A state, or a list of a state and its flags such as `["PENDING", "REQUEUED"]`. `None` if unknown.
#[derive(Clone, Copy, Default)]
pub(super) struct States(pub Option<State>);

impl<'de> Deserialize<'de> for States {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(States(None))
    }
}

impl<'de> Visitor<'de> for States {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a job state")
    }

    fn visit_str<E>(self, word: &str) -> Result<Self, E> {
        Ok(Self(state(word.trim().as_bytes())))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut words: A) -> Result<Self, A::Error> {
        while let Some(Self(word)) = words.next_element()? {
            // These flags overrule the state, as they do in sacct's text.
            if self.0.is_none() || matches!(word, Some(State::Revoked | State::Ended(Outcome::Interrupted))) {
                self.0 = word;
            }
        }
        Ok(self)
    }
}
