//! Arithmetic that compilers can put in vectors, and that gives the same bits on every processor.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Unlike [`f32::min`], one instruction. It gives `b` if either is NaN.
#[inline(always)]
pub fn lower(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Gives `b` if either is NaN.
#[inline(always)]
pub fn higher(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The accuracy of predicting one runtime when the other is true.
#[inline(always)]
pub fn likeness(a: f32, b: f32) -> f32 {
    let (low, high) = if a < b { (a, b) } else { (b, a) };
    low / high
}

/// Good to five digits between 2^-36 and 2^36, and held there, so that products stay clear of slow subnormals.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    /// Adding this leaves the nearest whole number in the low bits.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
    let power = lower(higher(x * LOG2_E, -36.0), 36.0);
    let rounded = power + ROUNDER;
    let rest = (power - (rounded - ROUNDER)) * LN_2;
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// Of a positive number, to five decimals.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    let power = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let near_one = f32::from_bits(x.to_bits().wrapping_sub((power << 23) as u32));
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let square = ratio * ratio;
    power as f32 * LN_2 + ratio * (2.0 + square * (2.0 / 3.0 + square * 0.4))
}

/// Adds lane by lane, then in halves. A plain sum must keep its order, and so takes one number at a time.
#[inline(always)]
pub fn total<const N: usize>(values: &[f32; N]) -> f32 {
    const { assert!(N.is_multiple_of(16)) };
    let mut sums = [0.0; 16];
    for chunk in values.as_chunks::<16>().0 {
        sums.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value);
    }
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| sums[lane] += sums[lane + half]);
    }
    sums[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_standard_library() {
        for x in (-24_000..24_000).map(|thousandths| thousandths as f32 / 1000.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
            assert!((ln(x.exp()) - x).abs() < 1e-5, "{x}");
        }
        assert_eq!([f32::NAN, -1e30, f32::INFINITY].map(exp), [2f32.powi(-36), 2f32.powi(-36), 2f32.powi(36)]);
        assert_eq!(total::<32>(&std::array::from_fn(|at| at as f32)), 496.0);
    }
}
