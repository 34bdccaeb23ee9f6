//! Findings that a project accepts for now.

use std::{fs, io::ErrorKind, path::Path};

use serde::Deserialize;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Table, value};

use super::{Finding, Report, Status, write_atomically};
use crate::{
    Error, Result,
    array::{DType, DTypeSet},
};

/// A rare fault misses some of its dtypes under any one seed. So a known finding has spread to a
/// dtype only if this many cases show it there, and at least one in `SPREAD_RARITY` of all cases.
const SPREAD_HITS: u64 = 8;
const SPREAD_RARITY: u64 = 200;

/// One `[[known_finding]]` table of a TOML file.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KnownFinding {
    /// The finding's id.
    pub id: String,
    /// The dtypes on which it is accepted. Without any, it is accepted on all.
    #[serde(default)]
    pub dtypes: Vec<DType>,
    /// Whether it shows only on some seeds or platforms, so that its absence says nothing.
    #[serde(default)]
    pub rare: bool,
    /// Any text, such as the address of a bug report.
    #[serde(default)]
    pub note: String,
}

impl KnownFinding {
    /// The dtypes on which a finding of this id is clearly present and not accepted.
    fn spread(&self, finding: &Finding, cases: u64) -> DTypeSet {
        let least = SPREAD_HITS.max(cases / SPREAD_RARITY);
        let common = finding.hits_by_dtype.iter().filter(|(_, hits)| **hits >= least);
        let unlisted = |dtype: &DType| !self.dtypes.is_empty() && !self.dtypes.contains(dtype);
        common.map(|(dtype, _)| *dtype).filter(unlisted).collect()
    }
}

impl Report {
    /// Marks the findings that the list accepts, and notes its entries that no longer occur.
    /// `dtypes` are those that the run was asked to check.
    pub fn apply_known(&mut self, known: &[KnownFinding], dtypes: DTypeSet) {
        for finding in &mut self.findings {
            let row = self.ops.iter().find(|r| r.backend == finding.backend && r.op == finding.op);
            let entry = known.iter().find(|entry| entry.id == finding.id);
            let spread = entry.map(|entry| entry.spread(finding, row.map_or(0, |row| row.cases)));
            finding.known = spread.is_some_and(DTypeSet::is_empty);
            if let Some(spread) = spread.filter(|spread| !spread.is_empty()) {
                self.notes.push(format!("{} is known, but not on {spread}", finding.id));
            }
        }
        let was_sought = |entry: &&KnownFinding| {
            !entry.rare
                && entry.dtypes.iter().all(|&dtype| dtypes.contains(dtype))
                && (!entry.dtypes.is_empty() || dtypes == DTypeSet::ALL)
                && self.ops.iter().any(|row| {
                    (row.status != Status::Unsupported && row.error.is_none())
                        && entry.id.starts_with(&format!("{}:{}:", row.backend, row.op))
                })
        };
        let absent = known.iter().filter(|entry| self.findings.iter().all(|f| f.id != entry.id));
        if !self.interrupted {
            self.stale = absent.filter(was_sought).map(|entry| entry.id.clone()).collect();
        }
        self.sort();
    }

    /// Makes a TOML file accept every finding, and drops its stale entries.
    /// The file's settings, comments, notes and other entries stay.
    pub fn update_known(&mut self, path: &Path) -> Result<()> {
        let fail = |cause: &dyn std::fmt::Display| {
            Error::invalid(format_args!("cannot update {}: {cause}", path.display()))
        };
        let text = match fs::read_to_string(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|error| fail(&error))?,
        };
        let mut document: DocumentMut = text.parse().map_err(|error| fail(&error))?;
        let entries = document.entry("known_finding").or_insert(ArrayOfTables::new().into());
        let entries = entries
            .as_array_of_tables_mut()
            .ok_or_else(|| fail(&"write each known_finding as a [[known_finding]] table"))?;
        let has_id =
            |entry: &Table, id: &str| entry.get("id").and_then(|id| id.as_str()) == Some(id);
        entries.retain(|entry| !self.stale.iter().any(|id| has_id(entry, id)));
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| &finding.id);
        for finding in findings {
            if !entries.iter().any(|entry| has_id(entry, &finding.id)) {
                entries.push(Table::from_iter([
                    ("id", value(&finding.id)),
                    ("dtypes", value(Array::from_iter(finding.dtypes.iter().map(|d| d.name())))),
                    ("note", value(super::text::clipped(&finding.message, 160))),
                ]));
            }
            let own = entries.iter_mut().filter(|entry| has_id(entry, &finding.id));
            let lists = own.filter_map(|entry| entry.get_mut("dtypes")?.as_array_mut());
            for listed in lists.filter(|listed| !listed.is_empty()) {
                for dtype in &finding.dtypes {
                    if !listed.iter().any(|name| name.as_str() == Some(dtype.name())) {
                        listed.push(dtype.name());
                    }
                }
            }
        }
        write_atomically(path, &document.to_string())?;
        let (added, dropped) = (self.new_findings().count(), std::mem::take(&mut self.stale).len());
        self.notes.push(format!("{}: {added} accepted, {dropped} dropped", path.display()));
        self.findings.iter_mut().for_each(|finding| finding.known = true);
        self.sort();
        Ok(())
    }
}
