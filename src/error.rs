//! The one error type of the crate.

use std::fmt::Display;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The message gives the value, the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
#[error(transparent)]
pub struct Error(std::sync::Arc<Cause>);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Backend(String),
    #[error("{0}")]
    Rejected(String),
    #[error(transparent)]
    Foreign(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// The caller asked for something impossible.
    pub fn invalid(message: impl Display) -> Self {
        Self(Cause::Invalid(message.to_string()).into())
    }

    /// A backend failed to load, or to take or give back an array.
    pub fn backend(message: impl Display) -> Self {
        Self(Cause::Backend(message.to_string()).into())
    }

    /// This one example is unwanted; the driver draws another.
    pub fn rejected(reason: impl Display) -> Self {
        Self(Cause::Rejected(reason.to_string()).into())
    }

    /// Carries another library's error, such as a Python exception, through unchanged.
    pub fn foreign(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self(Cause::Foreign(Box::new(error)).into())
    }

    /// Whether this came from [`Error::invalid`].
    pub fn is_invalid(&self) -> bool {
        matches!(*self.0, Cause::Invalid(_))
    }

    /// Whether this came from [`Error::rejected`].
    pub fn is_rejection(&self) -> bool {
        matches!(*self.0, Cause::Rejected(_))
    }

    /// Whether this came from [`Error::foreign`].
    pub fn is_foreign(&self) -> bool {
        matches!(*self.0, Cause::Foreign(_))
    }

    /// The error given to [`Error::foreign`], if it has type `E`.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        match &*self.0 {
            Cause::Foreign(error) => error.downcast_ref(),
            _ => None,
        }
    }
}

/// The message of a panic that was caught.
#[cfg(feature = "check")]
pub(crate) fn panic_text(panic: &(dyn std::any::Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref().copied()).unwrap_or("panic")
}

/// Returns [`Error::invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::invalid(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;
