//! Draws marks between two axes, as SVG. No text of users' ever goes into a plot.

use std::ops::Range;

use plotters::coord::combinators::WithKeyPoints;
use plotters::coord::types::RangedCoordi32;
use plotters::prelude::*;

use crate::ReportError;

/// The page's style sheet has the same three.
pub const OURS: RGBColor = RGBColor(0x0b, 0x63, 0xb6);
pub const BASELINE: RGBColor = RGBColor(0x8a, 0x94, 0xa0);
pub const OTHER: RGBColor = RGBColor(0xd9, 0x82, 0x2b);

const SIZE: (u32, u32) = (440, 310);
/// plotters takes ticks of one's own only on an axis of integers, so each axis is cut into this many steps.
const STEPS: i32 = 10_000;

pub type Point = (f64, f64);

pub enum Mark {
    Line(Vec<Point>, RGBColor),
    Dot(Point, RGBColor),
    Area([Point; 2], RGBAColor),
}

pub struct Axis {
    pub title: &'static str,
    pub range: Range<f64>,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    fn step(&self, value: f64) -> i32 {
        let along = (value - self.range.start) / (self.range.end - self.range.start);
        (along.clamp(0.0, 1.0) * f64::from(STEPS)).round() as i32
    }

    fn coordinates(&self) -> WithKeyPoints<RangedCoordi32> {
        (0..STEPS).with_key_points(self.ticks.iter().map(|tick| self.step(tick.0)).collect())
    }

    fn label(&self, step: i32) -> String {
        self.ticks.iter().find(|tick| self.step(tick.0) == step).map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

pub fn plot(x: &Axis, y: &Axis, marks: impl IntoIterator<Item = Mark>) -> Result<String, ReportError> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&canvas)
            .margin_top(10)
            .margin_right(24)
            .x_label_area_size(46)
            .y_label_area_size(72)
            .build_cartesian_2d(x.coordinates(), y.coordinates())?;
        chart
            .configure_mesh()
            .bold_line_style(RGBColor(0xe6, 0xe9, 0xed))
            .light_line_style(TRANSPARENT)
            .axis_style(BASELINE)
            .label_style(("sans-serif", 16).into_font().color(&RGBColor(0x4a, 0x54, 0x60)))
            .x_desc(x.title)
            .y_desc(y.title)
            .x_label_formatter(&|&step| x.label(step))
            .y_label_formatter(&|&step| y.label(step))
            .draw()?;
        let area = chart.plotting_area();
        let place = |point: Point| (x.step(point.0), y.step(point.1));
        for mark in marks {
            match mark {
                Mark::Line(points, colour) => {
                    area.draw(&PathElement::new(Vec::from_iter(points.into_iter().map(place)), colour.stroke_width(2)))
                }
                Mark::Dot(point, colour) => area.draw(&Circle::new(place(point), 4, colour.filled())),
                Mark::Area(corners, colour) => area.draw(&Rectangle::new(corners.map(place), colour.filled())),
            }?;
        }
        canvas.present()?;
    }
    Ok(svg)
}
