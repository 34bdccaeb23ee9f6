//! The `backends` command.

use super::{Common, print};
use crate::{
    DTypeSet, Result,
    fuzz::{Host, Plan, Settings},
    report::{BackendInfo, printable},
};

#[derive(clap::Args)]
pub(super) struct Backends {
    /// Registered names or importable modules (default: all that are registered)
    #[arg(value_name = "BACKEND")]
    names: Vec<String>,
}

impl Backends {
    pub fn run(self, host: &Host, common: &Common) -> Result<u8> {
        let settings = Settings { plugins: common.settings()?.plugins, ..Settings::default() };
        let mut plan = Plan::new(host, settings)?;
        plan.verbose = common.verbose;
        for name in &self.names {
            print(&describe(&plan.describe(name)?));
        }
        if !self.names.is_empty() {
            return Ok(0);
        }
        // Each loads in a process of its own: some cannot share one, and some do not load at all.
        let mut missing = String::new();
        for entry in (host.registry)().entries() {
            match plan.describe(&entry.name) {
                Ok(info) => print(&describe(&info)),
                Err(error) => {
                    missing += &format!("  {:17} {}\n", entry.name, entry.install);
                    if common.verbose {
                        eprintln!("{}", printable(&error.to_string()));
                    }
                }
            }
        }
        if !missing.is_empty() {
            print(&format!(
                "\nNot available (`xpcheck backends NAME` says why). To get them:\n{missing}"
            ));
        }
        Ok(0)
    }
}

fn describe(info: &BackendInfo) -> String {
    let standard = info.api_version.as_ref().map(|version| format!(" (Array API {version})"));
    let mut text = format!("{} {}{}\n", info.name, info.version, standard.unwrap_or_default());
    text += &format!("  dtypes   {}\n", info.dtypes.iter().copied().collect::<DTypeSet>());
    text += &format!("  devices  {}\n", info.devices.join(", "));
    text.extend(info.notes.iter().map(|note| format!("  note     {note}\n")));
    printable(&text)
}
