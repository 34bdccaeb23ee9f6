//! Shapes that fit the signature of a generalised ufunc.

use std::{ops::RangeBounds, sync::Arc};

use super::{
    BroadcastShapes, MutuallyBroadcastableShapes, mutually_broadcastable_shapes, shapes::side,
};
use crate::{
    Error, Result,
    array::Shape,
    engine::{Generate, Source, impl_strategy},
};

/// Operand shapes for a signature such as matmul's `(n?,k),(k,m?)->(n?,m?)`.
///
/// A name is a side shared wherever it stands, a number is that side, and a name with `?` may be
/// absent. Batch axes that broadcast come in front, except on an operand that lacks an axis.
///
/// ```
/// use xpcheck::{Generate, strategies::signature_shapes};
///
/// let shapes = signature_shapes("(n,k),(k,m)->(n,m)").dims(0..=0).example(0)?;
/// assert_eq!(shapes.input_shapes[0][1], shapes.input_shapes[1][0]);
/// # Ok::<(), xpcheck::Error>(())
/// ```
pub fn signature_shapes(signature: &str) -> SignatureShapes {
    let parsed = Signature::parse(signature).map(Arc::new).map_err(|cause| {
        Error::invalid(format_args!(
            "the signature {signature:?} {cause}; write it like \"(n?,k),(k,m?)->(n?,m?)\""
        ))
    });
    let count = parsed.as_ref().map_or(1, |parsed| parsed.inputs.len());
    SignatureShapes { signature: parsed, batches: mutually_broadcastable_shapes(count) }
}

/// The strategy of [`signature_shapes`].
#[derive(Debug, Clone)]
#[must_use = "strategies do nothing unless used"]
pub struct SignatureShapes {
    signature: Result<Arc<Signature>>,
    batches: MutuallyBroadcastableShapes,
}

impl SignatureShapes {
    /// The number of batch axes; by default 0 to 2.
    pub fn dims(self, range: impl RangeBounds<usize>) -> Self {
        Self { batches: self.batches.dims(range), ..self }
    }

    /// The length of each named or batch axis; by default 1 to 3.
    pub fn sides(self, range: impl RangeBounds<usize>) -> Self {
        Self { batches: self.batches.sides(range), ..self }
    }
}

#[derive(Debug)]
struct Signature {
    /// Each distinct axis as it is written.
    axes: Vec<String>,
    /// For each operand, positions in `axes`.
    inputs: Vec<Vec<usize>>,
    output: Vec<usize>,
}

impl Signature {
    fn parse(text: &str) -> Result<Self, String> {
        let text: String = text.split_whitespace().collect();
        let (inputs, output) = text.split_once("->").ok_or("has no `->`")?;
        let mut axes: Vec<String> = Vec::new();
        let mut operands = |text: &str, may_introduce: bool| -> Result<Vec<Vec<usize>>, String> {
            let inner = text
                .strip_prefix('(')
                .and_then(|text| text.strip_suffix(')'))
                .ok_or("lacks a bracket")?;
            let mut position = |axis: &str| {
                let name = axis.strip_suffix('?').unwrap_or(axis);
                if name.is_empty()
                    || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
                {
                    return Err(format!("has {axis:?} where a name or number belongs"));
                }
                match axes.iter().position(|known| known.trim_end_matches('?') == name) {
                    Some(known) if axes[known] == axis => return Ok(known),
                    Some(_) => return Err(format!("has {name} both with and without `?`")),
                    None if may_introduce || name.parse::<usize>().is_ok() => {
                        axes.push(axis.into())
                    }
                    None => return Err(format!("has {name} in its result only")),
                }
                Ok(axes.len() - 1)
            };
            inner
                .split("),(")
                .map(|operand| operand.split_terminator(',').map(&mut position).collect())
                .collect()
        };
        let inputs = operands(inputs, true)?;
        let [output] =
            operands(output, false)?.try_into().map_err(|_| "has more than one result")?;
        Ok(Self { axes, inputs, output })
    }
}

impl Generate for SignatureShapes {
    type Value = BroadcastShapes;

    fn generate(&self, source: &mut dyn Source) -> Result<BroadcastShapes> {
        let signature = self.signature.clone()?;
        let (min_side, max_side) = self.batches.side_range()?;
        let may_lack = self.batches.dims.ranks(|min| min)?.0 == 0;
        let mut sides = Vec::new();
        for axis in &signature.axes {
            let name = axis.trim_end_matches('?');
            let side = name.parse().or_else(|_| side(source, min_side, max_side))?;
            let present = name == axis || !may_lack || source.chance(0.75)?;
            sides.push(present.then_some(side));
        }
        let mut inputs = self.batches.generate(source)?.input_shapes;
        let mut result = Shape::default();
        for (shape, axes) in inputs.iter_mut().zip(&signature.inputs) {
            if axes.iter().any(|&axis| sides[axis].is_none()) {
                *shape = Shape::default();
            }
            result = result.broadcast(shape).expect("the batch axes broadcast");
            axes.iter().filter_map(|&axis| sides[axis]).for_each(|side| shape.push(side));
        }
        signature.output.iter().filter_map(|&axis| sides[axis]).for_each(|side| result.push(side));
        Ok(BroadcastShapes { input_shapes: inputs, result_shape: result })
    }
}

impl_strategy!(SignatureShapes);
