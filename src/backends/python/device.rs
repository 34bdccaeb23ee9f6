//! Devices by name.

use pyo3::prelude::*;

use super::{adapter::definition, library::Library};
use crate::{Error, Result};

const STANDARD_LIST: &str = "list(xp.__array_namespace_info__().devices())";

impl Library {
    /// The names of the library's devices.
    pub fn device_names(&self, py: Python<'_>) -> Vec<String> {
        let listed = self.evaluate(py, self.adapter.devices.as_deref().unwrap_or(STANDARD_LIST));
        let devices = listed.and_then(|list| list.extract::<Vec<Bound<'_, PyAny>>>());
        devices.map_or(vec!["cpu".into()], |devices| devices.iter().map(device_name).collect())
    }

    /// Finds a device, and calls it `device` in the scope. A bare `cuda` is the first of its kind.
    pub fn select_device<'py>(&mut self, py: Python<'py>, name: &str) -> Result<Bound<'py, PyAny>> {
        let names = self.device_names(py);
        let is_named = |known: &String| known == name || known.split(':').next() == Some(name);
        let position = names.iter().position(is_named).ok_or_else(|| {
            Error::invalid(format_args!(
                "{} has no device {name:?} here; use one of {}",
                self.name,
                names.join(", ")
            ))
        })?;
        let statements = match &self.adapter.device {
            Some(hook) => {
                let Ok(quoted) = names[position].as_str().into_pyobject(py);
                let finder = definition("find_device", "name", hook);
                format!("{finder}device = find_device({})", quoted.repr()?)
            }
            None if self.evaluate(py, STANDARD_LIST).is_err() => "device = None".into(),
            None => format!("device = {STANDARD_LIST}[{position}]"),
        };
        self.execute(py, &statements)?;
        Ok(self.evaluate(py, "device")?)
    }
}

/// The quoted part of a text such as `Device('device1')`, or else all of it.
fn device_name(device: &Bound<'_, PyAny>) -> String {
    let text = device.to_string();
    text.split('\'').nth(1).unwrap_or(&text).into()
}
