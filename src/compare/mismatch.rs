//! What a user reads when two sides disagree.

use std::fmt;

use crate::{Scalar, array::Value, verdict::describe};

/// The smallest input found on which two sides disagree by more than rounding can explain.
#[derive(Debug, Clone)]
pub struct Mismatch {
    /// The arguments.
    pub inputs: Vec<Value>,
    /// The name of each side, and its answer or the error that it raised.
    pub answers: Vec<(String, Result<Value, String>)>,
    /// The names of the two sides that disagree.
    pub between: [String; 2],
    /// How they disagree.
    pub difference: Difference,
}

/// How two answers differ.
#[derive(Debug, Clone, PartialEq)]
pub enum Difference {
    /// One side raised an error.
    Raises,
    /// In what they hold apart from numbers, or in a shape.
    Shape,
    /// In a dtype.
    DType,
    /// In an element.
    Element {
        /// Which element, as in `result[0, 2]`.
        place: String,
        /// Each side's value.
        values: [Scalar; 2],
        /// Their distance in units of the last place; infinite if one is not finite.
        ulps: f64,
        /// The value in double precision, if the inputs have less.
        truth: Option<Scalar>,
        /// The side that is nearer the truth, where that is known.
        nearer: Option<String>,
    },
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [first, second] = &self.between;
        write!(f, "{first} and {second} disagree: ")?;
        match &self.difference {
            Difference::Raises => f.write_str("only one of them raises")?,
            Difference::Shape => f.write_str("the results differ in form or shape")?,
            Difference::DType => f.write_str("the results differ in dtype")?,
            Difference::Element { place, values: [a, b], ulps, .. } => {
                write!(f, "{place} is {a} and {b}")?;
                match a {
                    Scalar::Bool(_) | Scalar::Int(_) => {}
                    _ if ulps.is_infinite() => f.write_str(", infinitely many ULPs apart")?,
                    _ if *ulps < 1e6 => write!(f, ", {ulps:.0} ULPs apart")?,
                    _ => write!(f, ", {ulps:.1e} ULPs apart")?,
                }
            }
        }
        for (place, input) in self.inputs.iter().enumerate() {
            write!(f, "\n  input {}: {}", place + 1, describe(input))?;
        }
        for (name, answer) in &self.answers {
            match answer {
                Ok(value) => write!(f, "\n  {name}: {}", describe(value))?,
                Err(error) => write!(f, "\n  {name} raises {error}")?,
            }
        }
        match &self.difference {
            Difference::Element { nearer: Some(name), truth: Some(truth), .. } => {
                write!(f, "\n  {name} is nearer the truth, which in double precision is {truth}")
            }
            Difference::Element { nearer: Some(name), .. } => {
                write!(
                    f,
                    "\n  {name} is taken for the truth, since there is no higher precision to ask"
                )
            }
            Difference::Element { .. } => {
                f.write_str("\n  which side is nearer the truth is unknown; give a reference")
            }
            _ => Ok(()),
        }
    }
}
