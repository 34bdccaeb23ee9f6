//! Backends by name.

use std::sync::Arc;

use super::{Options, Runtime};
use crate::{Error, Result};

type Loader = dyn Fn(&str, &Options) -> Result<Box<dyn Runtime>> + Send + Sync;

/// A backend that has a name of its own.
#[derive(Clone)]
pub struct Entry {
    /// The name on the command line.
    pub name: String,
    /// How to get the backend, such as `pip install numpy`.
    pub install: String,
    load: Arc<Loader>,
}

/// Loads backends by name. `backends::registry()` holds the built-in ones.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Entry>,
    fallback: Option<Arc<Loader>>,
}

impl Registry {
    /// Adds a backend, in place of any of the same name.
    pub fn register(
        &mut self,
        name: &str,
        install: &str,
        load: impl Fn(&Options) -> Result<Box<dyn Runtime>> + Send + Sync + 'static,
    ) {
        self.entries.retain(|entry| entry.name != name);
        let load = Arc::new(move |_: &str, options: &Options| load(options));
        self.entries.push(Entry { name: name.into(), install: install.into(), load });
    }

    /// Sets what loads a name that is not registered.
    pub fn set_fallback(
        &mut self,
        load: impl Fn(&str, &Options) -> Result<Box<dyn Runtime>> + Send + Sync + 'static,
    ) {
        self.fallback = Some(Arc::new(load));
    }

    /// The registered backends, whether installed or not.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Loads a backend. The error says how to install one that is missing.
    pub fn load(&self, name: &str, options: &Options) -> Result<Box<dyn Runtime>> {
        let entry = self.entries.iter().find(|entry| entry.name == name);
        let Some(load) = entry.map(|entry| &entry.load).or(self.fallback.as_ref()) else {
            let names: Vec<_> = self.entries.iter().map(|entry| entry.name.as_str()).collect();
            return Err(Error::backend(format_args!(
                "{name:?} is not a backend of this build; use one of {}. Python libraries need \
                 the wheel or the `python` feature",
                names.join(", ")
            )));
        };
        load(name, options)
    }
}
