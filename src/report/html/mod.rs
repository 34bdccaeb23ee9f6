//! The report as one page that needs no network. Maud escapes all text.

mod findings;
mod measures;
mod plot;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Report;

/// Nothing on the page may load anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

impl Report {
    /// A self-contained page with the ops, findings, accuracy, coverage and timings.
    pub fn to_html(&self) -> String {
        let has_ulps = self.ops.iter().any(|row| row.max_ulps.is_some());
        let sections = [
            ("Ops", !self.ops.is_empty(), findings::matrix as fn(&Self) -> Markup),
            ("Findings", !self.findings.is_empty(), findings::list),
            ("Accuracy", has_ulps, measures::accuracy),
            ("Coverage", !self.coverage.is_empty(), measures::coverage),
            ("Timings", !self.timings.is_empty() || !self.untimed.is_empty(), measures::timings),
        ];
        let sections: Vec<_> = sections.iter().filter(|(_, shown, _)| *shown).collect();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { "xpcheck report" }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    header {
                        h1 { "xpcheck" }
                        nav { @for (title, ..) in &sections { a href={ "#" (title) } { (title) } } }
                        (self.filters())
                    }
                    main {
                        (self.summary())
                        @for (title, _, content) in &sections {
                            section id=(title) { h2 { (title) } (content(self)) }
                        }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        super::printable(&page.into_string())
    }

    fn filters(&self) -> Markup {
        let mut kinds: Vec<_> = self.findings.iter().map(|finding| finding.kind).collect();
        kinds.sort();
        kinds.dedup();
        html! {
            form #filters {
                input name="op" type="search" placeholder="Filter ops" aria-label="Filter ops";
                select name="backend" aria-label="Backend" {
                    option value="" { "All backends" }
                    @for backend in &self.backends { option value=(backend.name) { (backend.name) } }
                }
                select name="kind" aria-label="Kind of finding" hidden[kinds.is_empty()] {
                    option value="" { "All ops" }
                    option value="*" { "Ops with findings" }
                    option value="new" { "New findings" }
                    @for kind in kinds { option value=(kind) { (kind) } }
                }
            }
        }
    }

    fn summary(&self) -> Markup {
        html! {
            @if self.interrupted { p.warning { "The run was interrupted. This is the work up to then." } }
            div.cards {
                @for backend in &self.backends {
                    @let rows = self.ops.iter().filter(|row| row.backend == backend.name);
                    @let found = self.findings.iter().filter(|found| found.backend == backend.name);
                    div.card data-backend=(backend.name) {
                        b { (backend.name) } " " (backend.version)
                        @if let Some(device) = &backend.device { " on " (device) }
                        @if rows.clone().next().is_some() {
                            p {
                                (rows.clone().filter(|row| row.judged > 0).count()) " ops checked in "
                                (rows.map(|row| row.cases).sum::<u64>()) " cases" br;
                                (found.clone().filter(|found| !found.known).count()) " new findings, "
                                (found.filter(|found| found.known).count()) " known"
                            }
                        }
                        @for note in &backend.notes { p.muted { (note) } }
                    }
                }
            }
            @for note in &self.notes { p.muted { (note) } }
            @if !self.stale.is_empty() { p.warning { "Known findings that did not occur: " (self.stale.join(", ")) } }
        }
    }

    fn backend_names(&self) -> Vec<String> {
        self.backends.iter().map(|backend| backend.name.clone()).collect()
    }
}

/// Each distinct name once, in order.
fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> std::collections::BTreeSet<&'a String> {
    names.collect()
}
