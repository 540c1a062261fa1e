//! Golden-section search over whole numbers.

use std::ops::RangeInclusive;

use crate::error::Result;

/// 1 - 1/φ.
const SECTION: f64 = 0.381_966;
/// The search ends when the bracket is this narrow.
const TOLERANCE: usize = 6;

/// The point of least loss among those tried, and all of those in the order of trying.
pub fn golden_section(
    range: RangeInclusive<usize>,
    mut loss: impl FnMut(usize) -> Result<f32>,
) -> Result<(usize, Vec<(usize, f32)>)> {
    let section = |length: usize| (length as f64 * SECTION).round() as usize;
    let (mut low, mut high) = range.into_inner();
    let first = low + section(high - low);
    let mut best = (first, loss(first)?);
    let mut tried = vec![best];
    while high - low > TOLERANCE {
        let (below, above) = (best.0 - low, high - best.0);
        let point = if above > below { best.0 + section(above) } else { best.0 - section(below) };
        let mut other = (point, loss(point)?);
        tried.push(other);
        if other.1 < best.1 {
            std::mem::swap(&mut best, &mut other);
        }
        if other.0 < best.0 { low = other.0 } else { high = other.0 }
    }
    Ok((best.0, tried))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_closes_in_on_any_minimum_in_a_few_tries() {
        for minimum in 4..=48usize {
            let (found, tried) = golden_section(4..=48, |width| Ok(width.abs_diff(minimum) as f32)).unwrap();
            assert!(found.abs_diff(minimum) <= 4 && tried.len() <= 6, "{minimum}: {tried:?}");
        }
    }
}
