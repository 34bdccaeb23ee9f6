//! The page's one kind of chart: labelled rows of dots on a logarithmic axis.

use std::error::Error;

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

/// Okabe and Ito's palette, which stays distinct under colour blindness.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
];
const RULE: RGBColor = RGBColor(226, 229, 234);

pub(super) struct Dot {
    pub row: String,
    /// The place in the list of series.
    pub series: usize,
    pub value: f64,
    /// The ends of a line through the dot.
    pub range: (f64, f64),
    /// Whether to draw a cross in place of the dot.
    pub wrong: bool,
}

impl Dot {
    pub fn new(row: impl Into<String>, series: usize, value: f64) -> Self {
        Self { row: row.into(), series, value, range: (value, value), wrong: false }
    }
}

/// The names of the series beside their colours.
pub(super) fn legend(series: &[String]) -> Markup {
    html! {
        p.legend {
            @for (name, RGBColor(r, g, b)) in series.iter().zip(COLOURS.iter().cycle()) {
                span { i style=(format!("background:rgb({r},{g},{b})")) {} (name) }
            }
        }
    }
}

/// An inline SVG. `label` writes the axis's numbers.
pub(super) fn dots(dots: &[Dot], axis: &str, label: fn(f64) -> String) -> Markup {
    // A report may come from anywhere, and a logarithmic axis has no place for some numbers.
    let fits = |dot: &&Dot| {
        [dot.value, dot.range.0, dot.range.1].iter().all(|it| (1e-15..1e30).contains(it))
    };
    let dots: Vec<_> = dots.iter().filter(fits).collect();
    let mut svg = String::new();
    match draw(&mut svg, &dots, axis, label) {
        // Plotters escapes the text that it writes.
        Ok(()) => PreEscaped(svg),
        Err(error) => html! { p { "No plot: " (error) } },
    }
}

fn draw(
    svg: &mut String,
    dots: &[&Dot],
    axis: &str,
    label: fn(f64) -> String,
) -> Result<(), Box<dyn Error>> {
    let mut rows: Vec<&str> = Vec::new();
    for dot in dots {
        if !rows.contains(&&*dot.row) {
            rows.push(&dot.row);
        }
    }
    let least = dots.iter().map(|dot| dot.range.0).reduce(f64::min).ok_or("nothing to draw")?;
    let most = dots.iter().map(|dot| dot.range.1).fold(least, f64::max);
    let (left, right) = ((least.log10() - 0.05).floor(), (most.log10() + 0.05).ceil());
    let margin =
        16 + 6 * rows.iter().map(|row| row.chars().count().min(60)).max().unwrap_or(0) as u32;
    let size = (600.max(margin + 280), 48 + 22 * rows.len() as u32);
    let series = 1 + dots.iter().map(|dot| dot.series).max().unwrap_or(0);

    let area = SVGBackend::with_string(svg, size).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin(4)
        .margin_right(24)
        .x_label_area_size(38)
        .y_label_area_size(margin)
        .build_cartesian_2d(left..right, rows.len() as f64 - 0.5..-0.5)?;
    let whole = |value: f64| (value - value.round()).abs() < 1e-6;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(RULE)
        .axis_style(RULE)
        .label_style(("sans-serif", 13))
        .x_desc(axis)
        .x_labels(((right - left) as usize + 1).min(7))
        .x_label_formatter(&|&power| {
            if whole(power) { label(10f64.powi(power.round() as i32)) } else { String::new() }
        })
        .y_labels(rows.len() + 1)
        .y_label_formatter(&|&row| {
            let name = rows.get(row.round() as usize).filter(|_| whole(row));
            name.map(|name| super::super::text::clipped(name, 60)).unwrap_or_default()
        })
        .draw()?;
    for dot in dots {
        let row = rows.iter().position(|row| *row == dot.row).unwrap_or(0) as f64;
        // A small step per series keeps equal values apart.
        let y = row + 0.5 * ((dot.series as f64 + 0.5) / series as f64 - 0.5);
        let (colour, at, plot) =
            (COLOURS[dot.series % COLOURS.len()], (dot.value.log10(), y), chart.plotting_area());
        if dot.range.0 < dot.range.1 {
            plot.draw(&PathElement::new(
                [(dot.range.0.log10(), y), (dot.range.1.log10(), y)],
                colour,
            ))?;
        }
        if dot.wrong {
            plot.draw(&Cross::new(at, 4, colour.stroke_width(2)))?;
        } else {
            plot.draw(&Circle::new(at, 4, colour.filled()))?;
        }
    }
    Ok(area.present()?)
}
