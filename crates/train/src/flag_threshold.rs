//! Picks the probability from which jobs are flagged.

use spredict::forests::probability;

use crate::examples::Target;

/// The lowest probability from which flags reach the wanted `precision` on held-out scores. Sure failures could
/// carry unlikely ones along, so a job that will probably complete is not flagged.
pub fn flag_threshold(held_out: impl Iterator<Item = (f32, Target)>, precision: f32) -> f32 {
    let mut jobs: Vec<_> = held_out.map(|(score, target)| (probability(score), target)).collect();
    jobs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut failed, mut flagged, mut lowest) = (0.0, 0.0, None);
    for ties in jobs.chunk_by(|a, b| a.0 == b.0).take_while(|ties| ties[0].0 >= precision.min(0.5)) {
        failed += ties.iter().map(|(_, target)| target.label * target.weight).sum::<f32>();
        flagged += ties.iter().map(|(_, target)| target.weight).sum::<f32>();
        if failed >= precision * flagged {
            lowest = Some(ties[0].0);
        }
    }
    // A job that is itself as likely to fail as the precision asks is flagged too, unless no threshold held.
    lowest.map_or(precision.midpoint(1.0), |lowest| lowest.min(precision))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn threshold(groups: &[(f32, usize, usize)], precision: f32) -> f32 {
        let job = |chance: f32, label| ((chance / (1.0 - chance)).ln(), Target { prior: 0.0, label, weight: 1.0 });
        let group =
            |&(chance, failed, all): &(f32, usize, usize)| (0..all).map(move |n| job(chance, f32::from(n < failed)));
        flag_threshold(groups.iter().flat_map(group), precision)
    }

    #[test]
    fn it_goes_as_low_as_the_precision_allows() {
        let groups = [(0.9, 9, 10), (0.6, 6, 10), (0.55, 2, 10), (0.3, 10, 10)];
        assert!((threshold(&groups, 0.7) - 0.6).abs() < 1e-6);
        assert!((threshold(&groups, 0.56) - 0.55).abs() < 1e-6);
        assert!(threshold(&groups, 0.95) > 0.95);
    }
}
