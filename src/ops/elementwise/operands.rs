//! A call's operands, promoted and broadcast.

use super::{calls::Form, function::Function};
use crate::{
    DType, HostArray, Scalar, Shape,
    array::{Call, Value},
    ops::cases,
};

/// The most operands that a function has.
pub const MAX_ARITY: usize = 3;

/// A call's operands, in the order of the function's parameters.
pub struct Operands {
    /// The dtype that they promote to.
    pub dtype: DType,
    /// The shape that they broadcast to.
    pub shape: Shape,
    /// Each has that shape, or else just one element. A Python scalar has become a 0-d array.
    pub arrays: Vec<HostArray>,
}

/// The arguments that stand for a function's parameters, with `None` for one that is absent.
pub fn arguments<'a>(function: &Function, form: Form, call: &'a Call) -> Option<Vec<&'a Value>> {
    let mut values: Vec<_> = call.args.iter().collect();
    match form {
        Form::Reflected => values.reverse(),
        Form::Clip => {
            let absent = ["min", "max"].iter().skip(values.len().checked_sub(1)?);
            values.extend(absent.map(|name| call.keyword(name).unwrap_or(&Value::None)));
        }
        _ => {}
    }
    (values.len() == function.arity).then_some(values)
}

impl Operands {
    /// `None` if the standard does not say how these arguments promote or broadcast.
    pub fn new(function: &Function, arguments: &[&Value]) -> Option<Self> {
        let dtype = cases::promoted(arguments)?;
        let given = || arguments.iter().filter_map(|argument| argument.as_array());
        if !function.promotes && given().any(|array| array.dtype() != dtype) {
            return None;
        }
        let shape =
            given().try_fold(Shape::default(), |shape, array| shape.broadcast(array.shape()))?;
        let lone = |value| Some(HostArray::full(dtype, Shape::default(), value));
        let arrays = arguments.iter().enumerate().map(|(place, argument)| match argument {
            Value::Array(array) if array.size() == 1 || *array.shape() == shape => {
                Some(array.clone())
            }
            Value::Array(array) => Some(array.broadcast_to(&shape)),
            Value::Scalar(scalar) => lone(*scalar),
            Value::None if function.arity == MAX_ARITY => lone(end(dtype, place == 2)),
            _ => None,
        });
        Some(Self { dtype, arrays: arrays.collect::<Option<_>>()?, shape })
    }

    /// Each operand's element at a position of the result. Places past the last hold `false`.
    #[inline]
    pub fn at(&self, position: usize) -> [Scalar; MAX_ARITY] {
        let mut elements = [Scalar::Bool(false); MAX_ARITY];
        for (element, array) in elements.iter_mut().zip(&self.arrays) {
            *element = array.get(if array.ndim() == 0 || array.size() == 1 { 0 } else { position });
        }
        elements
    }
}

/// The least or the greatest value of a dtype.
fn end(dtype: DType, upper: bool) -> Scalar {
    match dtype.integer_range() {
        Some((min, max)) => Scalar::Int(if upper { max } else { min }),
        None => Scalar::Float(if upper { f64::INFINITY } else { f64::NEG_INFINITY }),
    }
}
