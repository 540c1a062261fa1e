//! CSV's quoting, strictly.
//!
//! sacct prints the same delimiters without any quoting, and its quotes are just text. So quoting is tried row by row,
//! and anything irregular is left to be read as sacct's. A lenient CSV reader would let a stray quote swallow rows.

use std::borrow::Cow;

use bstr::ByteSlice;
use memchr::{memchr, memchr2};

/// The fields of the row at the start of `text` and its length, if it is well-formed and has at most `most` fields.
pub(super) fn split(text: &[u8], delimiter: u8, most: usize) -> Option<(Vec<Cow<'_, [u8]>>, usize)> {
    let (mut fields, mut at) = (Vec::with_capacity(most.min(64)), 0);
    let padding = |at: usize| text[at..].iter().take_while(|&&byte| byte == b' ' && byte != delimiter).count();
    while fields.len() < most {
        let opening = at + padding(at);
        if text.get(opening) == Some(&b'"') {
            let closing = closing_quote(text, opening + 1)?;
            let field = &text[opening + 1..closing];
            fields.push(if field.contains(&b'"') { field.replace("\"\"", "\"").into() } else { field.into() });
            at = closing + 1 + padding(closing + 1);
        } else {
            let length = memchr2(delimiter, b'\n', &text[at..]).unwrap_or(text.len() - at);
            fields.push(text[at..at + length].into());
            at += length;
        }
        match text.get(at) {
            None | Some(b'\n') => return Some((fields, at)),
            Some(&byte) if byte == delimiter => at += 1,
            Some(_) => return None,
        }
    }
    None
}

fn closing_quote(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr(b'"', &text[at..])?;
        if text.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 2;
    }
}

/// The fields of one line, quoted or not.
pub(super) fn split_line<'a>(line: &'a [u8], delimiter: &[u8]) -> Vec<Cow<'a, [u8]>> {
    let quoted = if let &[delimiter] = delimiter { split(line, delimiter, usize::MAX) } else { None };
    quoted.map_or_else(|| line.split_str(delimiter).map(Cow::from).collect(), |(fields, _)| fields)
}
