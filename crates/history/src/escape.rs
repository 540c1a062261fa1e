//! Percent-encoding, which keeps any job name inside its field and makes it plain text to terminals and spreadsheets.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode, percent_encode_byte};

const RESERVED: &AsciiSet = &CONTROLS.add(b'|').add(b'%').add(b'"');

pub(crate) fn escape(text: &[u8]) -> Cow<'_, str> {
    match text {
        // A spreadsheet would take these for a formula.
        [first @ (b'=' | b'+' | b'-' | b'@' | b' '), rest @ ..] => {
            format!("{}{}", percent_encode_byte(*first), percent_encode(rest, RESERVED)).into()
        }
        _ => percent_encode(text, RESERVED).into(),
    }
}

pub(crate) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    percent_decode(text).into()
}
