//! Slurm's Fair Tree, with equal shares: accounts are ranked by their decayed usage, and users within each account.

use std::f64::consts::LN_2;

use spredict::{Seconds, Timestamp};

/// A user in an account. A task's `group` is an index into a list of these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Association {
    /// Accounts are numbered from zero.
    pub account: usize,
    /// CPU-seconds before the replay, decayed.
    pub usage: f64,
}

impl Association {
    /// Lets `time` pass while `cpus` are in use.
    pub fn accrue(&mut self, cpus: u32, time: Seconds, half_life: Seconds) {
        let (cpus, time) = (f64::from(cpus), f64::from(time.0));
        if half_life.0 == 0 {
            self.usage += cpus * time;
        } else {
            let rate = LN_2 / f64::from(half_life.0);
            let kept = (-rate * time).exp();
            self.usage = self.usage * kept + cpus * (1.0 - kept) / rate;
        }
    }
}

struct Meter {
    association: Association,
    cpus: u32,
    read: Timestamp,
}

pub struct FairShare {
    half_life: Seconds,
    meters: Vec<Meter>,
    /// Indices into `meters`, the most deserving first. Kept because it is nearly sorted the next time.
    ranking: Vec<usize>,
    factors: Vec<f64>,
}

impl FairShare {
    pub fn new(associations: &[Association], half_life: Seconds, start: Timestamp) -> Self {
        let meters = associations.iter().map(|&association| Meter { association, cpus: 0, read: start }).collect();
        Self { half_life, meters, ranking: (0..associations.len()).collect(), factors: vec![1.0; associations.len()] }
    }

    /// Between 0 and 1, as of the last `rank`.
    pub fn factor(&self, association: usize) -> f64 {
        self.factors[association]
    }

    pub fn start(&mut self, association: usize, cpus: u32, now: Timestamp) {
        self.read(association, now).cpus += cpus;
    }

    pub fn end(&mut self, association: usize, cpus: u32, now: Timestamp) {
        self.read(association, now).cpus -= cpus;
    }

    pub fn rank(&mut self, now: Timestamp) {
        let count = self.meters.len();
        let mut accounts = vec![0.0; count];
        for index in 0..count {
            let Association { account, usage } = self.read(index, now).association;
            accounts[account] += usage;
        }
        // The bits of floats that are not negative sort as the floats do.
        let usage = |index: &usize| {
            let Association { account, usage } = self.meters[*index].association;
            (f64::to_bits(accounts[account]), usage.to_bits())
        };
        self.ranking.sort_by_key(usage);
        let mut ahead = 0;
        for equals in self.ranking.chunk_by(|a, b| usage(a) == usage(b)) {
            equals.iter().for_each(|&index| self.factors[index] = (count - ahead) as f64 / count as f64);
            ahead += equals.len();
        }
    }

    fn read(&mut self, association: usize, now: Timestamp) -> &mut Meter {
        let meter = &mut self.meters[association];
        meter.association.accrue(meter.cpus, now.since(meter.read), self.half_life);
        meter.read = now;
        meter
    }
}
