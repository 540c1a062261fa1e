//! Numbers and names as a reader wants them.

use spredict_history::Printable;

/// Longer names are cut.
const NAME_CHARACTERS: usize = 48;

/// A whole number with its thousands set apart.
pub fn count(value: f64) -> String {
    let digits: Vec<_> = format!("{:.0}", value.abs()).chars().collect();
    let groups: Vec<String> = digits.rchunks(3).rev().map(String::from_iter).collect();
    format!("{}{}", if value <= -0.5 { "\u{2212}" } else { "" }, groups.join(","))
}

pub fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(0.0 < share && share < 0.095), 100.0 * share)
}

/// In the largest unit that gives two digits or so.
pub fn duration(seconds: f64) -> String {
    let units = [(172_800.0, 86_400.0, "days"), (3600.0, 3600.0, "h"), (60.0, 60.0, "min")];
    let (_, length, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((0.0, 1.0, "s"));
    let amount = format!("{:.*}", usize::from(seconds / length < 10.0), seconds / length);
    format!("{}\u{a0}{unit}", amount.trim_end_matches(".0"))
}

/// Users' bytes as text, with controls and whatever could reorder the page spelt out.
pub fn name(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut characters = text.chars();
    let shown: String = characters.by_ref().take(NAME_CHARACTERS).collect();
    Printable(shown.as_bytes()).to_string() + characters.next().map_or("", |_| "\u{2026}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_naturally() {
        assert_eq!([0.2, 999.6, 1_234_567.0, -4321.0].map(count), ["0", "1,000", "1,234,567", "\u{2212}4,321"]);
        assert_eq!([0.0, 0.012, 0.5].map(percent), ["0%", "1.2%", "50%"]);
        let durations = [0.0, 45.0, 600.0, 9000.0, 259_200.0].map(|seconds| duration(seconds).replace('\u{a0}', " "));
        assert_eq!(durations, ["0 s", "45 s", "10 min", "2.5 h", "3 days"]);
    }

    #[test]
    fn names_keep_their_letters_and_show_their_controls() {
        assert_eq!(name("模拟 \"é\"\u{202e}\n".as_bytes()), "模拟 \"é\"\\u{202e}\\n");
        assert_eq!(name(&[b'x'; 1000]).chars().count(), NAME_CHARACTERS + 1);
    }
}
