//! Damaged files, as the fuzzer makes them.

use proptest::prelude::*;
use proptest::sample::Index;
use spredict_history::{History, read, synthetic, write_sacct};

use crate::dialects::{csv, fixed_width, jobcomp, parsable, sacct_json, swf};
use crate::same_jobs::seeded;
use crate::{load, utc};

/// The input is refused, or gives jobs that are in order and can be exported.
fn check(input: &[u8]) {
    let Ok((history, _)) = read(input, &utc()) else { return };
    let mut text = Vec::new();
    write_sacct(&history, &mut text).unwrap();
    assert_eq!(load(text).1.lost_rows(), 0);
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damage_is_refused_or_contained(
        dialect in 0..6usize,
        edits in proptest::collection::vec((any::<Index>(), 0..40usize, "[|,\"\n\r {}\\[\\]+_.:9-]{0,12}"), 1..4),
    ) {
        let history = synthetic(4, 1);
        let dialects: [fn(&History) -> String; 6] =
            [|h| parsable(h, "|", false), |h| csv(h, ","), fixed_width, |h| sacct_json(h, true), jobcomp, swf];
        let mut text = dialects[dialect](&history).into_bytes();
        for (place, removed, inserted) in edits {
            let at = place.index(text.len());
            text.splice(at..text.len().min(at + removed), inserted.bytes());
        }
        check(&text);
    }
}
