//! Fuzzing: cases for each op, findings grouped by cause, and a shrunk example of each.
//!
//! [`Check`] runs in this process, and suits a `#[test]`. With the `cli` feature, `Plan` runs in
//! worker processes, which survives a backend that crashes or hangs.

mod campaign;
mod check;
mod diagnosis;
mod draw;
mod examine;
mod select;
mod settings;
mod variation;
mod wording;

#[cfg(feature = "cli")]
mod plan;
#[cfg(feature = "cli")]
mod replay;
#[cfg(feature = "cli")]
mod workers;

pub use check::Check;
#[cfg(feature = "cli")]
pub use plan::{Plan, Progress, Watcher};
pub use select::select_ops;
pub use settings::{SETTINGS_FILE, Seconds, Seed, Settings, Shard};
#[cfg(feature = "cli")]
pub use workers::{Executor, Host, Pending, load_plugins, run_job, serve};
