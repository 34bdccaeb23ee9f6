//! Reports as JSON files.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use serde::Deserialize;

use super::{FORMAT, Report};
use crate::{Error, Result, error::require};

impl Report {
    /// The report as indented JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report holds only plain data") + "\n"
    }

    /// Reads a report. Keys that this version does not know are ignored.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        let malformed = |error| Error::invalid(format_args!("not a valid xpcheck report: {error}"));
        let Header { format } = serde_json::from_str(text).map_err(malformed)?;
        require!(
            format <= FORMAT.into(),
            "the report has format {format}, which is newer than format {FORMAT} of this xpcheck; \
             upgrade xpcheck to read it"
        );
        serde_json::from_str(text).map_err(malformed)
    }

    /// Reads a report from a JSON file.
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).map_err(Error::invalid);
        text.and_then(|text| Self::from_json(&text))
            .map_err(|error| Error::invalid(format_args!("{}: {error}", path.display())))
    }
}

/// Writes a file so that a reader sees the old contents or the new ones, never a part.
pub fn write_atomically(path: &Path, text: &str) -> Result<()> {
    replace(path, text)
        .map_err(|error| Error::invalid(format_args!("cannot write {}: {error}", path.display())))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device, such as /dev/stdout, must stay what it is.
        return fs::write(path, text);
    }
    let target = if old.is_some() { fs::canonicalize(path)? } else { path.into() };
    let draft = target.with_added_extension(format!("{}.tmp", std::process::id()));
    let mut file = fs::File::create(&draft)?;
    file.write_all(text.as_bytes())
        .and_then(|()| old.map_or(Ok(()), |old| file.set_permissions(old.permissions())))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&draft, &target))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
