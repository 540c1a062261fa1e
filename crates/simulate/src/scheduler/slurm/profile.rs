//! The free CPUs of one pool over the time to come.

use spredict::Timestamp;

#[derive(Clone, Copy)]
struct Step {
    from: Timestamp,
    free: u32,
}

#[derive(Clone, Default)]
pub struct Profile {
    /// In order of time; the last holds for ever.
    steps: Vec<Step>,
}

impl Profile {
    pub fn reset(&mut self, now: Timestamp, free: u32) {
        self.steps.clear();
        self.steps.push(Step { from: now, free });
    }

    /// Calls come in order of time, after `reset` and before any `take`.
    pub fn release(&mut self, at: Timestamp, cpus: u32) {
        match self.steps.last_mut().expect("the profile was reset") {
            last if last.from == at => last.free += cpus,
            &mut Step { free, .. } => self.steps.push(Step { from: at, free: free + cpus }),
        }
    }

    /// If `cpus` are not free throughout `from..until`: when the first shortage there is over.
    pub fn shortage(&self, cpus: u32, from: Timestamp, until: Timestamp) -> Option<Timestamp> {
        let steps = &self.steps[self.index_at(from)..];
        let short = steps.iter().take_while(|step| step.from < until).position(|step| step.free < cpus)?;
        Some(steps[short..].iter().find(|step| step.free >= cpus).expect("in the end every CPU is free").from)
    }

    pub fn is_free(&self, cpus: u32, until: Timestamp) -> bool {
        self.steps.iter().take_while(|step| step.from < until).all(|step| step.free >= cpus)
    }

    pub fn take(&mut self, cpus: u32, from: Timestamp, until: Timestamp) {
        let first = self.cut_at(from);
        let last = self.cut_at(until);
        self.steps[first..last].iter_mut().for_each(|step| step.free -= cpus);
    }

    fn index_at(&self, time: Timestamp) -> usize {
        self.steps.partition_point(|step| step.from <= time) - 1
    }

    fn cut_at(&mut self, time: Timestamp) -> usize {
        let index = self.index_at(time);
        let step = self.steps[index];
        if step.from == time {
            return index;
        }
        self.steps.insert(index + 1, Step { from: time, ..step });
        index + 1
    }
}
