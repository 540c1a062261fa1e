//! The page's plots. One is `None` where the history cannot give it, as when no job failed.

use std::collections::BTreeMap;

use plotters::style::{Color, RGBColor};
use spredict::{Outcome, Seconds, Timestamp};
use spredict_simulate::{Policy, SizeClass};
use spredict_train::figures::{FailureFigures, accuracy, mean};

use crate::plot::{Axis, BASELINE, Mark, OTHER, OURS, plot};
use crate::{Findings, ReportError, wording};

type Chart = Result<Option<String>, ReportError>;

/// Cells of the density plot for each factor of ten.
const CELLS_PER_DECADE: f64 = 7.0;
/// Accuracy over time has a point for each of this many equal parts of the jobs.
const PERIODS: usize = 16;

impl Findings<'_> {
    /// The submit time, limit, predicted and real runtime of each completed test job.
    fn completed(&self) -> impl Iterator<Item = (Timestamp, Option<Seconds>, f64, f64)> {
        self.cases().filter(|(_, end, _)| end.outcome == Outcome::Completed).filter_map(|(job, end, forecast)| {
            let limit = job.time_limit.map(|limit| limit.seconds());
            Some((job.submitted, limit, forecast.runtime?.0.into(), end.runtime.0.into()))
        })
    }

    fn failure_figures(&self) -> Option<&FailureFigures> {
        self.evaluation.spredict.overall.failure.as_ref().filter(|figures| figures.auc.is_some())
    }

    pub(crate) fn predicted_against_real(&self) -> Chart {
        let cell = |seconds: f64| (seconds.max(1.0).log10() * CELLS_PER_DECADE) as u32;
        let mut cells = BTreeMap::<_, u32>::new();
        self.completed()
            .for_each(|(.., predicted, real)| *cells.entry((cell(real), cell(predicted))).or_default() += 1);
        let Some(&fullest) = cells.values().max() else { return Ok(None) };
        let edge = |cell: u32| f64::from(cell) / CELLS_PER_DECADE;
        let end = edge(cells.keys().map(|&(x, y)| x.max(y)).fold(0, u32::max) + 1);
        let axis = |title| {
            let ticks = [(1.0, "1 s"), (60.0, "1 min"), (3600.0, "1 h"), (86_400.0, "1 day")];
            let ticks = ticks.map(|(seconds, label): (f64, _)| (seconds.log10(), label.to_owned()));
            Axis { title, range: 0.0..end, ticks: ticks.into_iter().filter(|tick| tick.0 <= end).collect() }
        };
        let areas = cells.iter().map(|(&(x, y), &jobs)| {
            let darkness = 0.05 + 0.95 * (f64::from(jobs) / f64::from(fullest)).sqrt();
            Mark::Area([(edge(x), edge(y)), (edge(x + 1), edge(y + 1))], OURS.mix((darkness * 100.0).round() / 100.0))
        });
        plot(&axis("real runtime"), &axis("predicted runtime"), diagonal(end).into_iter().chain(areas)).map(Some)
    }

    pub(crate) fn accuracy_over_time(&self) -> Chart {
        let jobs: Vec<_> = self.completed().collect();
        let (Some(first), Some(last)) = (jobs.first(), jobs.last()) else { return Ok(None) };
        let (start, length) = (first.0.0, (last.0.0 - first.0.0).max(1));
        let (mut ours, mut limits) = (Vec::new(), Vec::new());
        for period in jobs.chunks(jobs.len().div_ceil(PERIODS)) {
            let at = (period[period.len() / 2].0.0 - start) as f64 / length as f64;
            ours.extend(mean(period.iter().map(|&(.., predicted, real)| accuracy(predicted, real))).map(|it| (at, it)));
            let of_limits = period.iter().filter_map(|&(_, limit, _, real)| Some(accuracy(limit?.0.into(), real)));
            limits.extend(mean(of_limits).map(|it| (at, it)));
        }
        let tick = |along: f64| (along, self.date(Timestamp(start + (along * length as f64) as i64)));
        let time = Axis { title: "submitted", range: 0.0..1.0, ticks: [0.1, 0.5, 0.9].map(tick).into() };
        plot(&time, &shares("accuracy"), [Mark::Line(limits, BASELINE), Mark::Line(ours, OURS)]).map(Some)
    }

    pub(crate) fn calibration(&self) -> Chart {
        let Some(figures) = self.failure_figures() else { return Ok(None) };
        let points = || figures.calibration.iter().map(|bin| (bin.predicted, bin.observed));
        let marks = diagonal(1.0).into_iter().chain([Mark::Line(points().collect(), OURS)]);
        let marks = marks.chain(points().map(|point| Mark::Dot(point, OURS)));
        plot(&shares("predicted chance of failure"), &shares("jobs that failed"), marks).map(Some)
    }

    pub(crate) fn precision_and_recall(&self) -> Chart {
        let Some(figures) = self.failure_figures() else { return Ok(None) };
        let curve = |figures: &FailureFigures, colour| {
            Mark::Line(figures.precision_recall.iter().map(|point| (point.recall, point.precision)).collect(), colour)
        };
        let rule = self.evaluation.recent_jobs.overall.failure.as_ref().map(|figures| curve(figures, OTHER));
        let flags = figures.sensitivity.zip(figures.precision).map(|point| Mark::Dot(point, OURS));
        let marks = rule.into_iter().chain([curve(figures, OURS)]).chain(flags);
        plot(&shares("failures caught (recall)"), &shares("flags that were right (precision)"), marks).map(Some)
    }

    pub(crate) fn waits_by_size(&self) -> Chart {
        let [before, after] = [Policy::User, Policy::Spredict].map(|it| &self.comparison.policies[&it].mean.by_size);
        let longest = before.iter().chain(after).map(|class| class.wait_mean_s).fold(0.0, f64::max);
        let label = |(class, index): (&SizeClass, u32)| {
            let most = wording::count(class.max_cpus.into());
            (f64::from(index), if class.min_cpus == class.max_cpus { most } else { format!("\u{2264}{most}") })
        };
        let ticks = before.iter().zip(0..).map(label).collect();
        let sizes = Axis { title: "CPUs of the job", range: -0.5..before.len() as f64 - 0.5, ticks };
        let bars = |classes: &[SizeClass], offset: f64, colour: RGBColor| {
            let bar = |(class, index): (&SizeClass, u32)| {
                let left = f64::from(index) + offset;
                Mark::Area([(left, 0.0), (left + 0.34, class.wait_mean_s)], colour.to_rgba())
            };
            Vec::from_iter(classes.iter().zip(0..).map(bar))
        };
        let marks = bars(before, -0.35, BASELINE).into_iter().chain(bars(after, 0.01, OURS));
        plot(&sizes, &durations("mean wait", longest), marks).map(Some)
    }
}

fn diagonal(end: f64) -> [Mark; 1] {
    [Mark::Line(vec![(0.0, 0.0), (end, end)], RGBColor(0xcf, 0xd5, 0xdc))]
}

fn shares(title: &'static str) -> Axis {
    Axis { title, range: 0.0..1.0, ticks: [0.0, 0.25, 0.5, 0.75, 1.0].map(|it| (it, wording::percent(it))).into() }
}

/// From zero to at least `longest` seconds, in at most five round steps.
fn durations(title: &'static str, longest: f64) -> Axis {
    let round = [1, 10, 30, 60, 300, 600, 1800, 3600, 7200, 21_600, 43_200].map(f64::from);
    let in_days = (longest / 5.0 / 86_400.0).ceil() * 86_400.0;
    let step = round.into_iter().find(|step| 5.0 * step >= longest).unwrap_or(in_days);
    let steps = (longest / step).ceil().max(1.0);
    let ticks = (0..=steps as u32).map(|count| f64::from(count) * step).map(|at| (at, wording::duration(at)));
    Axis { title, range: 0.0..steps * step, ticks: ticks.collect() }
}
