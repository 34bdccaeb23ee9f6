//! Worker processes, which keep a misbehaving backend away from the run.
//!
//! A worker normally performs a whole task by itself. If it dies or hangs, the task is performed
//! again here, with each call sent to a worker. That finds the guilty call and can shrink it.

mod cluster;
mod isolated;
mod pool;
mod process;
mod protocol;
mod serve;
mod station;

use std::{ffi::OsString, path::PathBuf};

pub use cluster::{Executor, Pending, run_job};
pub(super) use pool::{Pool, Schedule};
pub(super) use protocol::{Done, Setup, Task};
pub use serve::serve;

use crate::{Error, Result, backends, runtime::Registry};

type Connect = fn(&str) -> Result<Box<dyn Executor>>;

/// The program that the command line runs in.
#[derive(Debug, Clone)]
pub struct Host {
    /// Makes the registry. Set it to put a Rust backend of your own on the command line.
    pub registry: fn() -> Registry,
    /// The program that runs the same command line in another process.
    pub program: PathBuf,
    /// The arguments that go before those of the command line.
    pub arguments: Vec<OsString>,
    /// Variables to set for it.
    pub environment: Vec<(OsString, OsString)>,
    /// Connects to the Dask scheduler at an address.
    pub connect: Connect,
}

impl Host {
    /// The running executable, with the built-in backends.
    pub fn executable() -> Result<Self> {
        Ok(Self::new(std::env::current_exe().map_err(Error::foreign)?))
    }

    /// A program that takes the command line's arguments as they are.
    pub fn new(program: PathBuf) -> Self {
        Self {
            registry: backends::registry,
            program,
            arguments: Vec::new(),
            environment: Vec::new(),
            connect: |address| {
                Err(Error::invalid(format_args!(
                    "this build cannot reach the Dask scheduler {address}; use `python -m xpcheck`"
                )))
            },
        }
    }
}

#[cfg(feature = "python")]
pub use crate::backends::python::load_plugins;

/// Refuses plugins, which are Python modules.
#[cfg(not(feature = "python"))]
pub fn load_plugins(plugins: &[String]) -> Result<()> {
    match plugins {
        [] => Ok(()),
        [first, ..] => Err(Error::invalid(format_args!(
            "this build cannot load the Python plugin {first}; use `python -m xpcheck`"
        ))),
    }
}
