//! The matrix of ops by backends, and the findings that its cells lead to.

use maud::{Markup, html};

use super::distinct;
use crate::{
    DTypeSet,
    report::{Finding, OpResult, Report, Status},
};

/// The words that the filter by kind looks for.
fn tags<'a>(findings: impl Iterator<Item = &'a Finding>) -> String {
    let tags =
        findings.map(|it| format!("* {} {}", it.kind, if it.known { "known" } else { "new" }));
    tags.collect::<Vec<_>>().join(" ")
}

pub(super) fn matrix(report: &Report) -> Markup {
    let tried =
        report.ops.iter().filter(|row| row.status != Status::Unsupported || row.error.is_some());
    let shown = distinct(tried.map(|row| &row.op));
    let others = &distinct(report.ops.iter().map(|row| &row.op)) - &shown;
    html! {
        table.matrix {
            thead { tr { th { "op" } @for backend in &report.backends { th data-backend=(backend.name) { (backend.name) } } } }
            tbody {
                @for op in shown {
                    tr data-op=(op) {
                        th { (op) }
                        @for backend in &report.backends {
                            @match report.ops.iter().find(|row| row.op == *op && row.backend == backend.name) {
                                Some(row) => (cell(report, row)),
                                None => td data-backend=(backend.name) data-tags="" {},
                            }
                        }
                    }
                }
            }
        }
        @if !others.is_empty() {
            details {
                summary { "Unsupported on every backend: " (others.len()) }
                @for op in others { code data-op=(op) { (op) } " " }
            }
        }
    }
}

fn cell(report: &Report, row: &OpResult) -> Markup {
    let own = |found: &Finding| found.backend == row.backend && found.op == row.op;
    let found: Vec<_> =
        report.findings.iter().enumerate().filter(|(_, found)| own(found)).collect();
    let class = match row.status {
        _ if row.error.is_some() => "bad",
        Status::Passed => "good",
        Status::Failed if found.iter().all(|(_, found)| found.known) => "partly",
        Status::Failed => "bad",
        Status::Unsupported => "absent",
    };
    let counts =
        format!("{} cases; {} elements judged, {} unjudged", row.cases, row.judged, row.unjudged);
    let title = [Some(&counts), row.reason.as_ref(), row.error.as_ref()].into_iter().flatten();
    let mut by_kind = found.clone();
    by_kind.sort_by_key(|(_, found)| found.kind);
    html! {
        td class=(class) data-backend=(row.backend) data-tags=(tags(found.iter().map(|it| it.1)))
            title=(title.cloned().collect::<Vec<_>>().join("; ")) {
            @match row.status {
                _ if row.error.is_some() => "not checked",
                Status::Passed => "passed",
                Status::Unsupported => "unsupported",
                Status::Failed => @for same in by_kind.chunk_by(|a, b| a.1.kind == b.1.kind) {
                    a href={ "#finding-" (same[0].0) } { (same[0].1.kind) @if same.len() > 1 { " ×" (same.len()) } } " "
                },
            }
        }
    }
}

pub(super) fn list(report: &Report) -> Markup {
    html! {
        @for (number, finding) in report.findings.iter().enumerate() {
            details.finding id={ "finding-" (number) } data-op=(finding.op) data-backend=(finding.backend)
                data-tags=(tags([finding].into_iter())) {
                summary {
                    @if finding.known { span.badge.partly { "known" } } @else { span.badge.bad { "new" } }
                    b { (finding.id) } " " span.muted { (finding.message) }
                }
                dl {
                    dt { "dtypes" } dd { (finding.dtypes.iter().copied().collect::<DTypeSet>()) }
                    dt { "input" } dd { code { (finding.input) } }
                    @for answer in &finding.answers {
                        dt { (answer.backend) }
                        dd {
                            code { (answer.answer) } " "
                            @match answer.status {
                                Status::Passed => span.badge.good { "acceptable" },
                                Status::Failed => span.badge.bad { "wrong" },
                                Status::Unsupported => {},
                            }
                        }
                    }
                    dt { "acceptable" } dd { code { (finding.expected) } }
                }
                button.copy type="button" { "Copy reproducer" }
                pre { (finding.reproducer) }
            }
        }
    }
}
