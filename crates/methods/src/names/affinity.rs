//! Affinity propagation (Frey and Dueck) on edit distance.

use rand::Rng;
use rapidfuzz::distance::levenshtein;
use spredict::methods::subsequence::MAX_COMPARED;

use crate::sampling::{rng, sample};
use crate::statistics::quantile;

pub const SAMPLE: usize = 1000;
const DAMPING: f32 = 0.9;
const MAX_ROUNDS: usize = 400;
/// It has converged when the exemplars stay the same for this many rounds.
const STABLE_ROUNDS: usize = 30;

pub fn compared(name: &[u8]) -> impl DoubleEndedIterator<Item = u8> + Clone {
    name.iter().copied().take(MAX_COMPARED)
}

pub fn exemplars<'a>(distinct: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let names: Vec<&[u8]> = sample(distinct, SAMPLE).copied().collect();
    if names.len() < 2 {
        return names;
    }
    let mut messages = Messages::new(similarities(&names), names.len());
    let (mut exemplars, mut stable) = (Vec::new(), 0);
    for _ in 0..MAX_ROUNDS {
        messages.send_responsibilities();
        messages.send_availabilities();
        let now = messages.exemplars();
        stable = if now == exemplars && !now.is_empty() { stable + 1 } else { 0 };
        exemplars = now;
        if stable == STABLE_ROUNDS {
            break;
        }
    }
    exemplars.into_iter().map(|at| names[at]).collect()
}

/// Each name prefers itself by the median similarity. Edit distances tie a lot, so a little noise decides.
fn similarities(names: &[&[u8]]) -> Vec<f32> {
    let mut similarities = Vec::new();
    for name in names {
        let distance = levenshtein::BatchComparator::new(compared(name));
        similarities.extend(names.iter().map(|other| -(distance.distance(compared(other)) as f32)));
    }
    let mut sorted = similarities.clone();
    sorted.sort_unstable_by(f32::total_cmp);
    similarities.iter_mut().step_by(names.len() + 1).for_each(|own| *own = quantile(&sorted, 0.5));
    let mut rng = rng();
    similarities.iter_mut().for_each(|similarity| *similarity += rng.random_range(0.0..0.01f32));
    similarities
}

/// Square matrices, with a row for each name and a column for each candidate exemplar.
struct Messages {
    size: usize,
    similarity: Vec<f32>,
    responsibility: Vec<f32>,
    availability: Vec<f32>,
}

impl Messages {
    fn new(similarity: Vec<f32>, size: usize) -> Self {
        Self { size, similarity, responsibility: vec![0.0; size * size], availability: vec![0.0; size * size] }
    }

    fn send_responsibilities(&mut self) {
        let rows = self.similarity.chunks(self.size).zip(self.availability.chunks(self.size));
        for ((similarity, availability), responsibility) in rows.zip(self.responsibility.chunks_mut(self.size)) {
            let (mut best, mut second, mut best_at) = (f32::MIN, f32::MIN, 0);
            for (at, appeal) in similarity.iter().zip(availability).map(|(s, a)| s + a).enumerate() {
                if appeal > best {
                    (second, best, best_at) = (best, appeal, at);
                } else if appeal > second {
                    second = appeal;
                }
            }
            for (at, (message, similarity)) in responsibility.iter_mut().zip(similarity).enumerate() {
                damp(message, similarity - if at == best_at { second } else { best });
            }
        }
    }

    fn send_availabilities(&mut self) {
        let support =
            |name: usize, candidate: usize, value: f32| if name == candidate { value } else { value.max(0.0) };
        let mut totals = vec![0.0; self.size];
        for (name, row) in self.responsibility.chunks(self.size).enumerate() {
            totals.iter_mut().zip(row).enumerate().for_each(|(at, (total, &value))| *total += support(name, at, value));
        }
        let rows = self.availability.chunks_mut(self.size).zip(self.responsibility.chunks(self.size));
        for (name, (availability, responsibility)) in rows.enumerate() {
            for (at, (message, &value)) in availability.iter_mut().zip(responsibility).enumerate() {
                let from_others = totals[at] - support(name, at, value);
                damp(message, if name == at { from_others } else { from_others.min(0.0) });
            }
        }
    }

    fn exemplars(&self) -> Vec<usize> {
        let own = |matrix: &[f32], name: usize| matrix[name * (self.size + 1)];
        (0..self.size).filter(|&name| own(&self.responsibility, name) + own(&self.availability, name) > 0.0).collect()
    }
}

fn damp(message: &mut f32, update: f32) {
    *message = DAMPING * *message + (1.0 - DAMPING) * update;
}
