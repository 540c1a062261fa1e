//! Users' text, made fit to show.

use std::fmt::{self, Write};

/// Displays as it is, but for characters that could steer a terminal or break a line or column.
pub struct Printable<'a>(pub &'a [u8]);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        String::from_utf8_lossy(self.0).chars().try_for_each(|character| match steers(character) {
            true => character.escape_default().fmt(f),
            false => f.write_char(character),
        })
    }
}

fn steers(character: char) -> bool {
    let breaks_line = matches!(character, '\u{2028}' | '\u{2029}');
    let sets_direction =
        matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || breaks_line || sets_direction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_marks_and_joiners_stay() {
        for text in ["bob's \"a\\b\"", "e\u{301}", "हिन्दी 模拟", "👩\u{200d}🔬"] {
            assert_eq!(Printable(text.as_bytes()).to_string(), text);
        }
    }

    #[test]
    fn controls_are_spelt_out() {
        let text = "\x1b[2J\t\r\n\x7f\u{9b}\u{2028}\u{202e}\u{2066}";
        assert_eq!(Printable(text.as_bytes()).to_string(), r"\u{1b}[2J\t\r\n\u{7f}\u{9b}\u{2028}\u{202e}\u{2066}");
        assert_eq!(Printable(b"a\x9b").to_string(), "a\u{fffd}");
    }
}
