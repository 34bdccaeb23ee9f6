//! The report as text for a terminal or a log.

use std::fmt;

use super::{BackendInfo, Finding, Report, Status};
use crate::array::DTypeSet;

/// The lines that a summary aims to stay within, and the most that one list in it takes.
const SCREEN_LINES: usize = 40;
const LIST_LINES: usize = 10;
const LINE_WIDTH: usize = 120;

/// How much of a report to print.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// About a screenful, with the gravest findings.
    Summary,
    /// Everything.
    Full,
}

/// Text in which characters that would steer a terminal, or that XML forbids, are escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                shown.extend(character.escape_default());
            }
            _ => shown.push(character),
        }
    }
    shown
}

/// The text on one line of at most `width` characters.
pub(crate) fn clipped(text: &str, width: usize) -> String {
    let line = text.trim_end().replace('\n', " ");
    if line.chars().count() <= width {
        return line;
    }
    line.chars().take(width - 3).chain("...".chars()).collect()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Finding {
    fn standing(&self) -> &'static str {
        if self.known { "known" } else { "new" }
    }
}

impl fmt::Display for Finding {
    /// Writes the input, each backend's answer, the acceptable answer and the reproducer.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hits = counted(self.hits as usize, "case");
        write!(f, "{} ({}, {hits}", self.id, self.standing())?;
        if !self.dtypes.is_empty() {
            write!(f, " of {}", self.dtypes.iter().copied().collect::<DTypeSet>())?;
        }
        writeln!(f, ")")?;
        let mut rows = vec![("fault", self.message.clone()), ("input", self.input.clone())];
        for answer in &self.answers {
            let mark = match answer.status {
                Status::Passed => "  (acceptable)",
                Status::Failed => "  (wrong)",
                Status::Unsupported => "",
            };
            rows.push((&answer.backend, format!("{}{mark}", answer.answer)));
        }
        rows.push(("acceptable", self.expected.clone()));
        rows.push(("reproducer", String::new()));
        let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
        for (label, text) in rows {
            writeln!(f, "{}", clipped(&format!("  {label:width$}  {text}"), 1000))?;
        }
        self.reproducer
            .lines()
            .try_for_each(|line| writeln!(f, "{}", format!("    {line}").trim_end()))
    }
}

impl Report {
    /// The timings, the coverage and the findings, as far as the report has them.
    pub fn to_text(&self, detail: Detail) -> String {
        let mut parts = Vec::new();
        if !self.machines.is_empty() {
            parts.push(self.timings_text());
        }
        if !self.coverage.is_empty() {
            parts.push(self.coverage_text(detail == Detail::Full));
        }
        if parts.is_empty() || !self.ops.is_empty() {
            parts.push(self.findings_text(detail));
        }
        parts.join("\n")
    }

    /// The findings, the gravest first, and then the totals.
    fn findings_text(&self, detail: Detail) -> String {
        let list = |mut lines: Vec<String>, noun: &str| {
            if detail == Detail::Summary {
                if lines.len() > LIST_LINES {
                    let more = lines.drain(LIST_LINES - 1..).count();
                    lines.push(format!("... and {more} more {noun}"));
                }
                lines.iter_mut().for_each(|line| *line = clipped(line, LINE_WIDTH));
            }
            lines.iter().map(|line| format!("{line}\n")).collect::<String>()
        };
        let headline = |f: &Finding| format!("{:5}  {}  {}", f.standing(), f.id, f.message);
        let headlines = list(self.findings.iter().map(headline).collect(), "findings");
        let totals: String = self.backends.iter().map(|backend| self.totals(backend)).collect();
        let remarks = list(self.remarks(detail), "remarks");

        let fixed = [&headlines, &totals, &remarks].map(|part| part.lines().count());
        let mut room = SCREEN_LINES.saturating_sub(fixed.iter().sum::<usize>() + 3);
        let mut examples = Vec::new();
        for finding in &self.findings {
            let example = finding.to_string();
            let lines = 1 + example.lines().map(|line| 1 + line.len() / LINE_WIDTH).sum::<usize>();
            if detail == Detail::Summary && lines > room {
                if examples.is_empty() {
                    let reproducer = "(too long for this summary; --details prints it)".into();
                    examples.push(Finding { reproducer, ..finding.clone() }.to_string());
                }
                break;
            }
            room = room.saturating_sub(lines);
            examples.push(example);
        }
        let mut verdict = self.verdict();
        if examples.len() < self.findings.len() {
            verdict += " Add --details to see each with its reproducer.";
        }
        let mut parts = vec![headlines];
        parts.extend(examples);
        parts.push(format!("{totals}{remarks}{verdict}\n"));
        parts.retain(|part| !part.is_empty());
        printable(&parts.join("\n"))
    }

    fn totals(&self, backend: &BackendInfo) -> String {
        let rows: Vec<_> = self.ops.iter().filter(|row| row.backend == backend.name).collect();
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let (cases, judged, unjudged) = rows.iter().fold((0, 0, 0), |sum, row| {
            (sum.0 + row.cases, sum.1 + row.judged, sum.2 + row.unjudged)
        });
        format!(
            "{} {}: {} passed, {} failed, {} unsupported; {cases} cases; \
             {judged} elements judged, {unjudged} unjudged\n",
            backend.name,
            backend.version,
            counted(count(Status::Passed), "op"),
            count(Status::Failed),
            count(Status::Unsupported),
        )
    }

    fn remarks(&self, detail: Detail) -> Vec<String> {
        let mut lines = Vec::new();
        for row in &self.ops {
            lines.extend(
                row.error.iter().map(|why| format!("error: {}:{}: {why}", row.backend, row.op)),
            );
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines.extend(self.stale.iter().map(|id| format!("stale: the known {id} no longer occurs")));
        let explain_all = detail == Detail::Full || self.checked_nothing();
        for row in self.ops.iter().filter(|row| explain_all || row.status != Status::Unsupported) {
            lines.extend(
                row.reason.iter().map(|why| format!("note: {}:{}: {why}", row.backend, row.op)),
            );
        }
        lines
    }

    fn verdict(&self) -> String {
        let start = if self.interrupted { "Interrupted. " } else { "" };
        if self.checked_nothing() {
            return format!("{start}Nothing was checked.");
        }
        let new = self.new_findings().count();
        let known = self.findings.len() - new;
        format!("{start}{}, {known} known (seed {}).", counted(new, "new finding"), self.seed)
    }
}
