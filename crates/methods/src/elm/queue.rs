//! Orders a simulated queue by what is known of each array's size.

use spredict::Timestamp;
use spredict::methods::elm::{ElmModel, Machine, Seen};
use spredict_simulate::scheduler::{Order, Task, replay_in_order};

use super::{AT_EVERY_TENTH, AT_HALF, Array, Classes, machine};
use crate::error::Result;
use crate::statistics::quantile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Policy {
    Fifo,
    /// By the class of the service so far.
    DClas,
    /// By the class of the width times the longest task so far.
    Mcs,
    /// By the class that the machines give: one for the request, and one that was trained on halves, as in the paper.
    Elm,
    /// The same, but trained on every share of tasks seen.
    ElmOnEveryShare,
    /// By the true size, which no scheduler knows.
    Oracle,
}

impl Policy {
    pub const ALL: [(Self, &str); 6] = [
        (Self::Fifo, "FIFO"),
        (Self::DClas, "D-CLAS"),
        (Self::Mcs, "MCS"),
        (Self::Elm, "ELM"),
        (Self::ElmOnEveryShare, "ELM, every share"),
        (Self::Oracle, "true size"),
    ];
}

/// What the policies learned from earlier arrays. All of them use the same classes as their queues.
pub struct Ranking<'a> {
    classes: Classes<'a>,
    from_request: ElmModel,
    from_halves: Machine,
    from_any_share: Machine,
    median_task: f32,
}

impl<'a> Ranking<'a> {
    pub fn learn(earlier: &'a [&'a Array]) -> Result<Self> {
        let classes = Classes::of(earlier)?;
        let wide: Vec<&Array> = earlier.iter().copied().filter(|array| array.group.width > 1).collect();
        let trained = |stages| {
            let (rows, labels) = classes.examples(&wide, stages);
            machine(&rows, &labels)
        };
        let (from_request, from_halves, from_any_share) =
            (classes.model()?, trained(AT_HALF)?, trained(AT_EVERY_TENTH)?);
        let mut tasks: Vec<f32> = earlier.iter().map(|array| array.size() / array.group.width as f32).collect();
        tasks.sort_unstable_by(f32::total_cmp);
        Ok(Self { classes, from_request, from_halves, from_any_share, median_task: quantile(&tasks, 0.5) })
    }

    fn rank(&self, policy: Policy, array: &Array, seen: &Seen) -> f64 {
        let (width, row) = (array.group.width as f32, || array.group.row(seen, &self.classes.job_types));
        let class = match (policy, seen.tasks) {
            (Policy::Fifo, _) => 0,
            (Policy::DClas, _) => self.classes.class(seen.total as f32),
            (Policy::Mcs, 0) => self.classes.class(width * self.median_task),
            (Policy::Mcs, _) => self.classes.class(width * seen.longest),
            (Policy::Elm | Policy::ElmOnEveryShare, 0) => self.from_request.class(&array.group),
            (Policy::Elm, _) => self.from_halves.class(&row()),
            (Policy::ElmOnEveryShare, _) => self.from_any_share.class(&row()),
            (Policy::Oracle, _) => return array.size().into(),
        };
        class as f64
    }

    /// For each array, the seconds from its submission to its last task's end. Each task must fit in `cpus`.
    pub fn completion_times(&self, policy: Policy, arrays: &[&Array], cpus: u32) -> Vec<f32> {
        let tasks = arrays.iter().enumerate().flat_map(|(group, array)| {
            let task = Task { submitted: array.submitted, cpus: array.group.cpus.max(1), group, ..Task::default() };
            array.runtimes.iter().map(move |&runtime| Task { runtime, ..task })
        });
        let tasks: Vec<Task> = tasks.collect();
        let unseen = |array: &&Array| (Seen::default(), self.rank(policy, array, &Seen::default()));
        let mut order =
            ByClass { ranking: self, policy, arrays, tasks: &tasks, known: arrays.iter().map(unseen).collect() };
        let mut times = vec![0.0f32; arrays.len()];
        for (task, run) in tasks.iter().zip(replay_in_order(&tasks, cpus, &mut order)) {
            times[task.group] = times[task.group].max(run.ended().since(task.submitted).0 as f32);
        }
        times
    }
}

struct ByClass<'a> {
    ranking: &'a Ranking<'a>,
    policy: Policy,
    arrays: &'a [&'a Array],
    tasks: &'a [Task],
    /// For each array, its ended tasks and the rank that they give it.
    known: Vec<(Seen, f64)>,
}

impl Order for ByClass<'_> {
    fn rank(&self, group: usize) -> f64 {
        self.known[group].1
    }

    fn ended(&mut self, task: usize, _: Timestamp) {
        let Task { group, runtime, .. } = self.tasks[task];
        let seen = self.known[group].0.with(runtime.0 as f32);
        self.known[group] = (seen, self.ranking.rank(self.policy, self.arrays[group], &seen));
    }
}

#[cfg(test)]
mod tests {
    use spredict::Seconds;

    use super::*;

    #[test]
    fn each_policy_lets_a_small_array_pass_a_large_one_as_soon_as_it_can_know() {
        let array = |at, width, runtime| Array::in_order(Timestamp(at), vec![Seconds(runtime); width]);
        let earlier: Vec<Array> = (0..400).map(|at| array(0, 2 << (at % 8), 10 + at % 3)).collect();
        let earlier: Vec<&Array> = earlier.iter().collect();
        let ranking = Ranking::learn(&earlier).unwrap();
        let (large, small) = (array(0, 128, 11), array(0, 2, 11));
        let times = Policy::ALL.map(|(policy, _)| ranking.completion_times(policy, &[&large, &small], 1));
        // The smallest class goes up to 40 s, so D-CLAS lets four of the large array's tasks run first.
        assert_eq!(times.each_ref().map(|times| times[1]), [1430.0, 66.0, 22.0, 22.0, 22.0, 22.0]);
        assert_eq!(times.each_ref().map(|times| times[0]), [1408.0, 1430.0, 1430.0, 1430.0, 1430.0, 1430.0]);
    }
}
