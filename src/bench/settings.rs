//! The settings of a benchmark. Rust, Python and the command line give the same ones.

use serde::{Deserialize, Deserializer};

use crate::{DType, Shape, report::Pass};

/// Where the shapes and dtypes of a benchmark come from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Sizes {
    /// Each shape in each dtype.
    #[default]
    Fixed,
    /// Shapes and dtypes drawn from the strategies, by the seed.
    Random,
}

/// What to time, and how.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default, deny_unknown_fields)]
pub struct Bench {
    /// Time the op alone, or with its gradient
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub mode: Pass,
    /// Where shapes and dtypes come from
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t))]
    pub sizes: Sizes,
    /// The fixed sizes (default: 1x28x28,64x28x28,32x3x224x224,64x3x224x224)
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_parser = parse_shape))]
    #[serde(deserialize_with = "read_shapes")]
    pub shapes: Vec<Shape>,
    /// The random sizes per op
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().samples))]
    pub samples: usize,
    /// The dtypes (default: float32 if the op takes it; with random sizes, any)
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ','))]
    pub dtypes: Vec<DType>,
    /// The seed of the values, and of random sizes
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t))]
    pub seed: u64,
    /// The untimed calls between the first, which may compile, and the runs
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().warmup))]
    pub warmup: usize,
    /// The timed runs of each call
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().runs))]
    pub runs: usize,
    /// The backend that ratios refer to (default: the first)
    #[cfg_attr(feature = "cli", arg(long, value_name = "BACKEND"))]
    pub baseline: Option<String>,
    /// Do not time through a library's compiler as well
    #[cfg_attr(feature = "cli", arg(long))]
    pub eager_only: bool,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            mode: Pass::Forward,
            sizes: Sizes::Fixed,
            shapes: Vec::new(),
            samples: 4,
            dtypes: Vec::new(),
            seed: 0,
            warmup: 2,
            runs: 11,
            baseline: None,
            eager_only: false,
        }
    }
}

#[cfg(feature = "cli")]
fn parse_shape(text: &str) -> Result<Shape, &'static str> {
    let sides = text.split('x').map(|side| side.parse::<usize>());
    sides
        .collect::<Result<_, _>>()
        .map_err(|_| "a shape is whole numbers with x between, as in 64x28x28")
}

fn read_shapes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Shape>, D::Error> {
    Ok(Vec::<Vec<usize>>::deserialize(deserializer)?.into_iter().map(Shape::from).collect())
}
