//! The settings of a run. The command line, `xpcheck.toml` and Python give the same ones.

use std::{
    fmt, fs,
    hash::{BuildHasher, RandomState},
    num::{NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use serde::{Deserialize, Deserializer, de};

use crate::{DType, DTypeSet, Error, Result, error::require, report::KnownFinding};

/// The file that the command line reads settings from, in the current folder.
pub const SETTINGS_FILE: &str = "xpcheck.toml";

pub(super) const DEFAULT_CASES: u64 = 1000;
pub(super) const DEFAULT_SHRINK: u64 = 1000;

/// What to check, and how. Whatever is unset has its default.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Registered names or importable modules (default: ndarray)
    #[cfg_attr(feature = "cli", arg(value_name = "BACKEND"))]
    pub backends: Vec<String>,
    /// The ops to check, such as add,linalg.*,!linalg.eig (default: all)
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ','))]
    pub ops: Vec<String>,
    /// The dtypes of the inputs (default: all)
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ','))]
    pub dtypes: Vec<DType>,
    /// Cases per op (default: 1000)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", conflicts_with = "time"))]
    pub cases: Option<NonZeroU64>,
    /// Draw cases for this long, such as 90s or 10m
    #[cfg_attr(feature = "cli", arg(long, value_name = "DURATION"))]
    pub time: Option<Seconds>,
    /// The seed, which alone decides the cases (default: 0)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N|random"))]
    pub seed: Option<Seed>,
    /// Worker processes (default: one per core)
    #[cfg_attr(feature = "cli", arg(long, short, value_name = "N"))]
    pub jobs: Option<NonZeroUsize>,
    /// The time after which one call counts as a hang (default: 30)
    #[cfg_attr(feature = "cli", arg(long, value_name = "SECONDS"))]
    pub timeout: Option<Seconds>,
    /// The growth in memory at which one call counts as a crash (default: 1024)
    #[cfg_attr(feature = "cli", arg(long, value_name = "MIB"))]
    pub memory: Option<NonZeroU64>,
    /// The calls that shrinking one finding may take; slow calls count for more (default: 1000)
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub shrink: Option<u64>,
    /// The device for all arrays
    #[cfg_attr(feature = "cli", arg(long))]
    pub device: Option<String>,
    /// The list of known findings (default: the settings file)
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub known: Option<PathBuf>,
    /// Check only part I of N of the ops, counted from 1
    #[cfg_attr(feature = "cli", arg(long, value_name = "I/N"))]
    pub shard: Option<Shard>,
    /// Run on the Dask cluster of this scheduler
    #[cfg_attr(feature = "cli", arg(long, value_name = "ADDRESS"))]
    pub scheduler: Option<String>,
    /// Python modules or files that register ops and backends.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub plugins: Vec<String>,
    /// Where the command line writes the report as JSON.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub json: Option<PathBuf>,
    /// Where the command line writes the report as JUnit XML.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub junit: Option<PathBuf>,
    /// Where the command line writes the report as a page.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub html: Option<PathBuf>,
    /// The file's `[[known_finding]]` tables.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub known_finding: Vec<KnownFinding>,
    /// The file and line of `ops`, which can be checked only once the plugins are loaded.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub ops_place: Option<String>,
}

impl Settings {
    /// Reads a TOML file. Its paths count from its own folder.
    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display();
        let text = fs::read_to_string(path)
            .map_err(|error| Error::invalid(format_args!("cannot read {file}: {error}")))?;
        let place = |span: Option<std::ops::Range<usize>>| {
            let before = text.bytes().take(span.map_or(0, |span| span.start));
            format!("{file}, line {}", 1 + before.filter(|&byte| byte == b'\n').count())
        };
        let mistake = |span, cause: &str| Error::invalid(format_args!("{}: {cause}", place(span)));
        let document = toml_edit::Document::parse(&*text)
            .map_err(|error| mistake(error.span(), error.message()))?;
        let span_of = |key: &str| document.key(key).and_then(toml_edit::Key::span);
        let mut settings: Self =
            toml::from_str(&text).map_err(|error| mistake(error.span(), error.message()))?;
        if settings.cases.is_some() && settings.time.is_some() {
            return Err(mistake(
                span_of("time"),
                "`time` and `cases` exclude each other; keep one",
            ));
        }
        settings.ops_place = span_of("ops").map(|span| place(Some(span)));
        let folder = path.parent().unwrap_or(Path::new(""));
        let paths =
            [&mut settings.known, &mut settings.json, &mut settings.junit, &mut settings.html];
        paths.into_iter().flatten().for_each(|path| *path = folder.join(&path));
        for plugin in settings.plugins.iter_mut().filter(|plugin| plugin.ends_with(".py")) {
            *plugin = folder.join(&plugin).display().to_string();
        }
        Ok(settings)
    }

    /// These settings, with those of a file wherever these are unset.
    pub fn or(self, file: Self) -> Self {
        fn either<T>(own: Vec<T>, other: Vec<T>) -> Vec<T> {
            if own.is_empty() { other } else { own }
        }
        let has_budget = self.cases.is_some() || self.time.is_some();
        let (cases, time) =
            if has_budget { (self.cases, self.time) } else { (file.cases, file.time) };
        Self {
            backends: either(self.backends, file.backends),
            ops_place: if self.ops.is_empty() { file.ops_place } else { self.ops_place },
            ops: either(self.ops, file.ops),
            dtypes: either(self.dtypes, file.dtypes),
            cases,
            time,
            seed: self.seed.or(file.seed),
            jobs: self.jobs.or(file.jobs),
            timeout: self.timeout.or(file.timeout),
            memory: self.memory.or(file.memory),
            shrink: self.shrink.or(file.shrink),
            device: self.device.or(file.device),
            known: self.known.or(file.known),
            shard: self.shard.or(file.shard),
            scheduler: self.scheduler.or(file.scheduler),
            plugins: [file.plugins, self.plugins].concat(),
            json: self.json.or(file.json),
            junit: self.junit.or(file.junit),
            html: self.html.or(file.html),
            known_finding: either(self.known_finding, file.known_finding),
        }
    }

    /// The known findings: those in the file that `known` names, or else the settings' own.
    pub fn known_findings(&self) -> Result<Vec<KnownFinding>> {
        match &self.known {
            Some(path) => Ok(Self::read(path)?.known_finding),
            None => Ok(self.known_finding.clone()),
        }
    }

    /// The dtypes asked for.
    pub fn dtype_set(&self) -> DTypeSet {
        if self.dtypes.is_empty() { DTypeSet::ALL } else { self.dtypes.iter().copied().collect() }
    }
}

/// A seed, or the wish for a new one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Seed {
    Fixed(u64),
    Random,
}

impl Seed {
    /// The seed to use. A random one is short enough to retype.
    pub fn resolve(self) -> u64 {
        match self {
            Self::Fixed(seed) => seed,
            Self::Random => RandomState::new().hash_one(()) >> 32,
        }
    }
}

impl FromStr for Seed {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "random" {
            return Ok(Self::Random);
        }
        text.parse().map(Self::Fixed).map_err(|_| {
            Error::invalid(format_args!(
                "{text:?} is not a seed; give a whole number from 0 up, or \"random\""
            ))
        })
    }
}

/// A positive length of time: a number of seconds, or text such as `1h 30m`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seconds(pub Duration);

impl FromStr for Seconds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
        let duration = match text.parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(text).ok(),
        };
        duration.filter(|duration| !duration.is_zero() && *duration <= YEAR).map(Self).ok_or_else(|| {
            Error::invalid(format_args!(
                "{text:?} is not a time above zero and up to a year; write it as 90, 90s, 10m or 2h"
            ))
        })
    }
}

/// One of several equal parts of the ops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Whether the op at this place in the list belongs to the shard.
    pub fn holds(self, place: usize) -> bool {
        place % self.count == self.index - 1
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| Some((i.parse().ok()?, n.parse().ok()?)));
        let (index, count) = numbers.unwrap_or((0, 0));
        require!(
            (1..=count).contains(&index),
            "{text:?} is not a shard; write I/N with I from 1 to N, such as 2/4"
        );
        Ok(Self { index, count })
    }
}

/// Reads a number or text as the command line would read it.
struct AsWritten<T>(std::marker::PhantomData<T>);

impl<T: FromStr<Err = Error>> de::Visitor<'_> for AsWritten<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number or text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}

macro_rules! deserialize_as_written {
    ($($type:ty),*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(AsWritten(std::marker::PhantomData))
            }
        }
    )*};
}
deserialize_as_written!(Seed, Seconds, Shard);
