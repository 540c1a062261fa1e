//! What a forest's scores should mean, as the slopes of a loss.

use spredict::forests::probability;

use crate::examples::{Examples, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// The log odds of a label between 0 and 1.
    Chance,
    /// Highest for the row of its group with the highest expected label. It is squared error after taking out each
    /// group's mean, so that no split is spent on how predictable a job is.
    BestOfGroup,
}

impl Goal {
    pub fn slopes(self, examples: &Examples, corrections: &[f64], gradients: &mut [f32], hessians: &mut [f32]) {
        let targets = &examples.targets;
        for (score, (target, &correction)) in gradients.iter_mut().zip(targets.iter().zip(corrections)) {
            *score = target.prior + correction as f32;
        }
        let (mut start, one_group) = (0, vec![targets.len()]);
        for &end in if self == Self::Chance { &one_group } else { &examples.group_ends } {
            self.group_slopes(&targets[start..end], &mut gradients[start..end], &mut hessians[start..end]);
            start = end;
        }
    }

    /// Turns `scores` into gradients in place.
    fn group_slopes(self, targets: &[Target], scores: &mut [f32], hessians: &mut [f32]) {
        let mut set = |scores: &mut [f32], slopes: &dyn Fn(f32, f32) -> (f32, f32)| {
            for ((score, hessian), target) in scores.iter_mut().zip(&mut *hessians).zip(targets) {
                let (first, second) = slopes(*score, target.label);
                (*score, *hessian) = (target.weight * first, target.weight * second);
            }
        };
        match self {
            Self::Chance => set(scores, &|score, label| {
                let chance = probability(score);
                (chance - label, chance * (1.0 - chance))
            }),
            Self::BestOfGroup => {
                let errors = scores.iter().zip(targets).map(|(score, target)| score - target.label);
                let mean = errors.sum::<f32>() / targets.len() as f32;
                set(scores, &|score, label| (score - label - mean, 1.0));
            }
        }
    }
}
