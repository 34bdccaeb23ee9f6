//! A failing example as text, to be tried first in a later run.
//!
//! It holds the choices and not a seed, so that it outlives changes to how values are sampled.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Run, Shrinker};
use crate::{
    Error, Result,
    array::{DType, Data, HostArray, Shape},
    engine::{
        Domain,
        recording::{Block, Choice, Pick, Recorder, Recording},
        window::Window,
    },
    error::require,
};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<Choices> {
    format: u32,
    choices: Choices,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum SavedChoice {
    Pick(i128),
    /// The elements' bytes in little-endian order, as hexadecimal digits.
    Block {
        dtype: DType,
        shape: Vec<usize>,
        bytes: String,
    },
    Open,
    Close,
}

impl From<&Choice> for SavedChoice {
    fn from(choice: &Choice) -> Self {
        match choice {
            Choice::Pick(pick) => Self::Pick(pick.value),
            Choice::Block(block) => Self::Block {
                dtype: block.array.dtype(),
                shape: block.array.shape().to_vec(),
                bytes: hex::encode(block.array.data().as_bytes()),
            },
            Choice::Open => Self::Open,
            Choice::Close => Self::Close,
        }
    }
}

impl TryFrom<SavedChoice> for Choice {
    type Error = Error;

    fn try_from(saved: SavedChoice) -> Result<Self> {
        Ok(match saved {
            SavedChoice::Pick(value) => Self::Pick(Pick { value, min: value, max: value }),
            SavedChoice::Block { dtype, shape, bytes } => {
                let data = Data::from_bytes(dtype, &hex::decode(bytes).map_err(Error::invalid)?)?;
                let shape = Shape::from(shape);
                require!(
                    shape.checked_size()? == data.len(),
                    "{} elements do not fill shape {shape}",
                    data.len()
                );
                Self::Block(Block::new(HostArray::new(shape, data), Domain::of(dtype), false))
            }
            SavedChoice::Open => Self::Open,
            SavedChoice::Close => Self::Close,
        })
    }
}

impl Shrinker {
    /// The smallest failing example, as JSON.
    pub(crate) fn save(&self) -> String {
        let choices: Vec<SavedChoice> = self.best.choices.iter().map(Into::into).collect();
        serde_json::to_string(&Saved { format: FORMAT, choices }).expect("plain data serialises")
    }

    /// Starts from a saved example. If the generator has changed, from the nearest one it can make.
    pub(crate) fn load<T>(text: &str, generate: Run<'_, T>) -> Result<Self> {
        let Saved::<serde::de::IgnoredAny> { format, .. } =
            serde_json::from_str(text).map_err(Error::invalid)?;
        require!(
            format <= FORMAT,
            "it has format {format}, and this xpcheck reads format {FORMAT}"
        );
        let saved: Saved<Vec<SavedChoice>> = serde_json::from_str(text).map_err(Error::invalid)?;
        let choices = saved.choices.into_iter().map(Choice::try_from).collect::<Result<_>>()?;
        let script = Recording { choices, ..Recording::default() };
        let mut recorder = Recorder::replay(&script, Window::FRONT);
        generate(&mut recorder)?;
        Ok(Self::from_recording(Rc::new(recorder.recording)))
    }
}
