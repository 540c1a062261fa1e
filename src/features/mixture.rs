//! The distribution of a job's runtime if it completes: two Laplace bumps, in logs, for each neighbour.

use arrayvec::ArrayVec;

use super::evidence::{Anchors, describe_evidence};
use super::neighbours::Neighbours;
use crate::forest::{Column, ROWS};
use crate::math::{exp, ln, lower, total};
use crate::memory::Recall;
use crate::network::{Activations, Network, OUTPUTS, SLOTS, Slots};
use crate::vectorised;

pub const BUMPS: usize = 2 * SLOTS;
/// Runtimes are never taken to repeat more closely than this.
pub const NARROWEST: f32 = 0.02;
/// Lighter bumps have no say in the most likely runtime.
const NEGLIGIBLE: f32 = 0.002;
const PEAKS: usize = 10;
/// How far peaks lie from each other at least, in logs.
const APART: f32 = 0.04;

/// The first half lie on the neighbours' own times. The network moves the second half, and they start wider.
pub struct Bumps {
    /// They add up to 1.
    pub weight: [f32; BUMPS],
    pub centre: [f32; BUMPS],
    pub width: [f32; BUMPS],
}

impl Bumps {
    #[inline(always)]
    pub fn new(anchors: &Anchors, outputs: &[Slots; OUTPUTS]) -> Self {
        let [weight, width, moved_weight, moved_width, shift] = outputs;
        let mut it = Self { weight: [0.0; BUMPS], centre: [0.0; BUMPS], width: [0.0; BUMPS] };
        for (slot, moved) in (0..SLOTS).zip(SLOTS..) {
            it.weight[slot] = exp(anchors.weight[slot] + weight[slot]);
            it.centre[slot] = lower(anchors.elapsed[slot], anchors.ceiling);
            it.width[slot] = NARROWEST + exp(width[slot] - 2.0);
            it.weight[moved] = exp(anchors.weight[slot] + moved_weight[slot] - 1.0);
            it.centre[moved] = lower(anchors.scaled[slot] + shift[slot], anchors.ceiling);
            it.width[moved] = NARROWEST + exp(moved_width[slot] - 0.5);
        }
        let inverse = total(&it.weight).recip();
        it.weight.iter_mut().for_each(|weight| *weight *= inverse);
        it
    }
}

pub struct Mixture {
    bumps: Bumps,
    /// A bit for each bump that is not negligible.
    counted: u128,
}

impl Mixture {
    pub fn of(recall: &Recall, near: &Neighbours, network: &Network) -> Self {
        vectorised!({
            let mut activations = Activations::ZERO;
            let anchors = describe_evidence(recall, near, &mut activations.inputs);
            network.run(&mut activations);
            let bumps = Bumps::new(&anchors, &activations.outputs);
            let mut halves = [0u64; 2];
            for (bits, weights) in halves.iter_mut().zip(bumps.weight.as_chunks::<SLOTS>().0) {
                (0..SLOTS).for_each(|slot| *bits |= u64::from(weights[slot] > NEGLIGIBLE) << slot);
            }
            Self { bumps, counted: u128::from(halves[1]) << SLOTS | u128::from(halves[0]) }
        })
    }

    /// The centres of the highest bumps that stand apart, in seconds.
    pub(super) fn peaks(&self) -> ArrayVec<f32, PEAKS> {
        let Bumps { weight, centre, width } = &self.bumps;
        vectorised!({
            // A height's last bits give way to its place, so that the highest number also says where it is.
            let mut heights = [0; BUMPS];
            for at in 0..BUMPS {
                let height = if weight[at] > NEGLIGIBLE { weight[at] / (0.5 + width[at]) } else { 0.0 };
                heights[at] = height.to_bits() & !(BUMPS as u32 - 1) | at as u32;
            }
            let mut peaks = ArrayVec::new();
            while let highest = heights.iter().fold(0, |a, &b| a.max(b)) as usize
                && highest >= BUMPS
                && !peaks.is_full()
            {
                let peak = centre[highest % BUMPS];
                peaks.push(exp(peak));
                (0..BUMPS).for_each(|at| heights[at] = if (centre[at] - peak).abs() < APART { 0 } else { heights[at] });
            }
            peaks
        })
    }

    /// The accuracy that each of `times` can expect.
    pub(super) fn fit(&self, times: &Column) -> Column {
        self.mean(
            times,
            self.counted,
            #[inline(always)]
            |width, distance| {
                // The formula has a hole at a width of 1.
                let width = if (width - 1.0).abs() < 0.01 { 1.01 } else { width };
                (exp(-distance.abs()) - width * exp(-distance.abs() * width.recip())) * (1.0 - width * width).recip()
            },
        )
    }

    /// The chance of running for longer than each of `times`. Every bump counts, since rare long runs matter here.
    pub(super) fn chance_past(&self, times: &Column) -> Column {
        self.mean(
            times,
            u128::MAX,
            #[inline(always)]
            |width, distance| {
                let tail = 0.5 * exp(-distance.abs() * width.recip());
                if distance > 0.0 { tail } else { 1.0 - tail }
            },
        )
    }

    fn mean(&self, times: &Column, bumps: u128, judge: impl Fn(f32, f32) -> f32) -> Column {
        let Bumps { weight, centre, width } = &self.bumps;
        vectorised!({
            let (mut logs, mut sums, mut left) = (*times, [0.0; ROWS], bumps);
            logs.iter_mut().for_each(|time| *time = ln(*time));
            while left != 0 {
                let at = left.trailing_zeros() as usize % BUMPS;
                left &= left - 1;
                for row in 0..ROWS {
                    sums[row] += weight[at] * judge(width[at], logs[row] - centre[at]);
                }
            }
            sums
        })
    }
}
