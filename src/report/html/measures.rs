//! The sections on accuracy, coverage and timings.

use maud::{Markup, html};

use super::{
    distinct,
    plot::{Dot, dots, legend},
};
use crate::report::{Checked, FunctionCoverage, Report, Timing, ULP_BINS, timing::duration};

/// Errors are drawn within these limits, so that one wild result does not squeeze the rest.
const ULP_RANGE: (f64, f64) = (0.12, 8e5);

pub(super) fn accuracy(report: &Report) -> Markup {
    let names = report.backend_names();
    let series = |backend: &String| names.iter().position(|name| name == backend).unwrap_or(0);
    let mut rows: Vec<_> = report.ops.iter().filter(|row| row.max_ulps.is_some()).collect();
    rows.sort_by_key(|row| &row.op);
    let by_op: Vec<_> = rows.chunk_by(|a, b| a.op == b.op).collect();
    let bin = |at: usize| ULP_BINS.get(at).map_or("more".into(), |end| format!("up to {end} ULP"));
    html! {
        p {
            "The largest error of each function, in units in the last place (ULP), drawn between 0.1 and a million. \
             A sum that cancels can be many ULP off and still lie within its error bound."
        }
        (legend(&names))
        div.plots {
            @for part in by_op.chunks(by_op.len().div_ceil(2).clamp(1, 40)) {
                @let worst = part.iter().copied().flatten().filter_map(|row| {
                    Some(Dot::new(&row.op, series(&row.backend), row.max_ulps?.clamp(ULP_RANGE.0, ULP_RANGE.1)))
                });
                figure { (dots(&worst.collect::<Vec<_>>(), "largest error, ULP", |it| it.to_string())) }
            }
        }
        details {
            summary { "Each function's cases, by their largest error" }
            div.plots {
                @for rows in &by_op {
                    @let counts = (0..=ULP_BINS.len()).flat_map(|at| rows.iter().filter_map(move |row| {
                        Some(Dot::new(bin(at), series(&row.backend), *row.ulp_histogram.get(at)? as f64))
                    }));
                    figure data-op=(rows[0].op) {
                        figcaption { (rows[0].op) }
                        (dots(&counts.collect::<Vec<_>>(), "cases", |it| it.to_string()))
                    }
                }
            }
        }
    }
}

pub(super) fn coverage(report: &Report) -> Markup {
    let all = &report.coverage;
    let heading = |first: &str| {
        html! {
            thead { tr { th { (first) } @for it in all { th data-backend=(it.backend) { (it.backend) } } } }
        }
    };
    let functions = distinct(all.iter().flat_map(|it| &it.functions).map(|function| &function.op));
    let numpy =
        distinct(all.iter().flat_map(|it| it.numpy_present.iter().chain(&it.numpy_missing)));
    html! {
        table.matrix {
            (heading(""))
            tr { th { "standard: exist" } @for it in all { td data-backend=(it.backend) { (it.counts().0) " of " (it.functions.len()) } } }
            tr { th { "standard: work for each dtype" } @for it in all { td data-backend=(it.backend) { (it.counts().1) } } }
            tr { th { "missing dtypes" } @for it in all {
                td data-backend=(it.backend) { (it.missing_dtypes.iter().copied().collect::<crate::DTypeSet>()) }
            } }
            @for (at, (module, ..)) in all[0].numpy_modules().iter().enumerate() {
                tr { th { "NumPy: " (module) } @for it in all {
                    @let (_, present, total) = it.numpy_modules()[at];
                    td data-backend=(it.backend) { meter value=(present) max=(total) {} " " (present) " of " (total) }
                } }
            }
        }
        details {
            summary { "The standard's functions" }
            table.matrix {
                (heading("function"))
                @for op in functions {
                    tr data-op=(op) { th { (op) } @for it in all {
                        @let (class, text) = standing(it.functions.iter().find(|function| function.op == *op));
                        td class=(class) data-backend=(it.backend) { (text) }
                    } }
                }
            }
        }
        details {
            summary { "NumPy's functions" }
            table.matrix {
                (heading("function"))
                @for name in numpy {
                    tr data-op=(name) { th { (name) } @for it in all {
                        @if it.numpy_present.contains(name) { td.good data-backend=(it.backend) { "exists" } }
                        @else { td.absent data-backend=(it.backend) { "missing" } }
                    } }
                }
            }
        }
    }
}

fn standing(function: Option<&FunctionCoverage>) -> (&'static str, String) {
    match function {
        None => ("", String::new()),
        Some(function) if !function.exists => ("absent", "missing".into()),
        Some(function) if function.works_fully() => ("good", "works".into()),
        Some(function) if function.gaps().is_empty() => ("absent", "no dtype to try".into()),
        Some(function) if function.works.is_empty() => ("bad", function.gaps()),
        Some(function) => ("partly", function.gaps()),
    }
}

pub(super) fn timings(report: &Report) -> Markup {
    let mut names: Vec<String> = Vec::new();
    for name in report.timings.iter().map(Timing::series) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    let dot = |timing: &&Timing| {
        let series = names.iter().position(|name| *name == timing.series()).unwrap_or(0);
        Dot {
            range: (timing.lower_quartile_seconds, timing.upper_quartile_seconds),
            wrong: timing.check == Checked::Wrong,
            ..Dot::new(timing.workload.variant(), series, timing.median_seconds)
        }
    };
    html! {
        p { "The median time of one call, with a line between the quartiles. A cross marks a wrong result." }
        @for machine in &report.machines { p.muted { (machine) } }
        (legend(&names))
        div.plots {
            @for op in distinct(report.timings.iter().map(|timing| &timing.workload.op)) {
                @let timings: Vec<_> = report.timings.iter().filter(|timing| timing.workload.op == *op).collect();
                figure data-op=(op) {
                    figcaption { (op) }
                    (dots(&timings.iter().map(dot).collect::<Vec<_>>(), "time per call", |it| duration(it * 1.0001).replace(".00", "").replace(".0", "")))
                    details { summary { "Figures" } (figures(&timings)) }
                }
            }
        }
        @if !report.untimed.is_empty() {
            details {
                summary { "Not timed" }
                table {
                    @for untimed in &report.untimed {
                        tr data-op=(untimed.op) data-backend=(untimed.backend) {
                            th { (untimed.op) } td { (untimed.backend) } td { (untimed.reason) }
                        }
                    }
                }
            }
        }
    }
}

fn figures(timings: &[&Timing]) -> Markup {
    html! {
        table {
            tr { @for title in ["call", "backend", "median", "spread", "ratio", ""] { th { (title) } } }
            @for timing in timings {
                tr.bad[timing.check == Checked::Wrong] data-backend=(timing.backend) {
                    td { (timing.workload.variant()) }
                    td { (timing.series()) }
                    td { (duration(timing.median_seconds)) }
                    td { (format!("±{:.0}%", timing.spread())) }
                    td { @if let Some(ratio) = timing.ratio { (format!("{ratio:.2}x")) } }
                    td { (timing.remark()) }
                }
            }
        }
    }
}
