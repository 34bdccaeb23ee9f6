//! Valid calls of elementwise functions and operators.

use rand::RngExt;

use super::{
    function::{Function, Output, Second},
    values,
};
use crate::{
    DType, DTypeSet, HostArray, Layout, Result, Scalar, Shape,
    array::{Call, Data, Kind, Value},
    engine::{Domain, Rng, Source},
    ops::{Op, Scope, cases},
    strategies::Profile,
};

/// How a function is called.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Function,
    /// With two optional bounds, by position or by keyword.
    Clip,
    Operator,
    /// The array is the right operand, and still the first argument.
    Reflected,
    InPlace,
}

pub fn generate(
    source: &mut dyn Source,
    function: &Function,
    form: Form,
    call: Call,
    scope: &Scope,
) -> Result<Call> {
    let too_new = if scope.since(function.real_since) { DTypeSet::EMPTY } else { cases::REALS };
    let dtype = cases::dtype(source, scope, function.dtypes.without(too_new))?;
    let short_cuts = match function.second {
        _ if function.arity != 2 => 0,
        Second::Exponent => 12,
        _ => 3,
    };
    let focuses = [
        Focus::None,
        Focus::SpecialCases,
        Focus::ShortCuts,
        Focus::Quotients,
        Focus::Thresholds,
        Focus::Neighbours,
    ];
    let neighbours = if function.arity == 2 && function.output == Output::Bool { 10 } else { 0 };
    let quotients = if function.second == Second::Divisor { 6 } else { 0 };
    let focus = focuses[source.weighted(&[25, 3, short_cuts, quotients, 3, neighbours])?];
    let shape = match focus {
        Focus::None => cases::shape(source, scope, 0..=4)?,
        _ if scope.shape_pool.is_some() => cases::shape_with(source, scope, 0..=4, |_| vec![200])?,
        _ => cases::shape_with(source, scope, 0..=4, |rng| vec![rng.random_range(32..300)])?,
    };
    let mut maker = Maker { source, function, scope, focus, dtype, shape };
    Ok(match (form, function.arity) {
        (Form::Clip, _) => maker.clip(call)?,
        (_, 1) => {
            let x = maker.array(dtype, maker.shape.clone(), Second::Any)?;
            call.arg(maker.lay_out(x)?)
        }
        (Form::Reflected, _) => {
            let (left, right) = maker.pair(form)?;
            call.arg(right).arg(left)
        }
        _ => {
            let (left, right) = maker.pair(form)?;
            call.arg(left).arg(right)
        }
    })
}

/// Combinations that independent draws would seldom reach. A focus changes only how likely
/// values are, never which choices are made, so that a case keeps its values as it shrinks.
#[derive(Clone, Copy, PartialEq)]
enum Focus {
    None,
    /// Enough special values in each operand that every pair of them meets.
    SpecialCases,
    /// Special values beside a scalar that libraries have a short cut for, as in `x ** 0.5`.
    ShortCuts,
    /// Quotients that use every digit of the dtype, or overflow it.
    Quotients,
    /// Many values at the points where a function changes its method, or overflows.
    Thresholds,
    /// Operands of any size that differ in their last digit, which a comparison must see.
    Neighbours,
}

/// Makes the operands of one call, of about one dtype and one shape.
struct Maker<'a> {
    source: &'a mut dyn Source,
    function: &'a Function,
    scope: &'a Scope,
    focus: Focus,
    dtype: DType,
    shape: Shape,
}

impl Maker<'_> {
    /// The left and the right operand.
    fn pair(&mut self, form: Form) -> Result<(Value, Value)> {
        // The weights of two arrays, of a Python scalar on the right, and of one on the left.
        let arrays = match self.focus {
            Focus::None | Focus::Thresholds => 30,
            Focus::SpecialCases | Focus::Quotients | Focus::Neighbours => 100,
            Focus::ShortCuts => 1,
        };
        let weights = match form {
            Form::Function if self.scope.since(2024) => [arrays, 9, 4],
            Form::Function => [1, 0, 0],
            Form::Reflected => [1, 0, 4],
            _ => [arrays, 10, 0],
        };
        let (dtype, second, in_place) = (self.dtype, self.function.second, form == Form::InPlace);
        let (left, right): (Value, Value) = match self.source.weighted(&weights)? {
            0 => {
                let (left, right) = self.two_arrays(in_place)?;
                (left.into(), right.into())
            }
            1 => {
                let left = self.array(dtype, self.shape.clone(), Second::Any)?;
                (left.into(), self.scalar(second, !in_place)?.into())
            }
            _ => {
                let right = self.array(dtype, self.shape.clone(), second)?;
                (self.scalar(Second::Any, true)?.into(), right.into())
            }
        };
        let mut lay_out = |operand, written: bool| match operand {
            Value::Array(array) if written => self.lay_out_writable(array).map(Value::from),
            Value::Array(array) => self.lay_out(array).map(Value::from),
            scalar => Ok(scalar),
        };
        Ok((lay_out(left, in_place)?, lay_out(right, false)?))
    }

    fn two_arrays(&mut self, in_place: bool) -> Result<(HostArray, HostArray)> {
        let (dtype, shape, second) = (self.dtype, self.shape.clone(), self.function.second);
        let partners = self.function.dtypes.filter(|other| {
            self.function.promotes && !(in_place && dtype.promote(other) != Some(dtype))
        });
        let other = cases::promotable(self.source, self.scope, dtype, partners)?;
        let right_shape = cases::broadcastable(self.source, self.scope, &shape)?;
        // Libraries are tempted to promote a 0-d array as they do a Python scalar.
        let lone = self.source.chance(if other == dtype { 0.03 } else { 0.35 })?;
        let right_shape = match self.focus {
            Focus::SpecialCases | Focus::Quotients | Focus::Neighbours => shape.clone(),
            _ if lone => Shape::default(),
            _ => right_shape,
        };
        let left_shape = match self.source.chance(if in_place { 0.0 } else { 0.3 })? {
            true => cases::broadcastable(self.source, self.scope, &shape)?,
            false => shape,
        };
        let left = self.array(dtype, left_shape, Second::Any)?;
        let free = other.is_floating() || matches!(second, Second::Any | Second::Divisor);
        let share = if self.focus == Focus::Neighbours { 0.9 } else { 0.3 };
        let related = cases::of_values(self.source, |source| source.chance(share))?
            && free
            && *left.shape() == right_shape;
        let right = match related {
            true => admissible(cases::related(self.source, &left, other)?, second),
            false => self.array(other, right_shape, second)?,
        };
        Ok((left, right))
    }

    fn array(&mut self, dtype: DType, shape: Shape, role: Second) -> Result<HostArray> {
        let (len, function) = (shape.size(), self.function);
        let focus = self.focus;
        let data = self.source.block(&shape, &Domain::of(dtype), false, &mut |rng| match role {
            _ if focus == Focus::Neighbours => {
                Domain::of(dtype).sample_as(Profile::EveryExponent, rng, len)
            }
            _ if focus == Focus::Thresholds && function.has_steps && dtype.is_floating() => {
                values::steps(rng, dtype, len)
            }
            _ if focus == Focus::Quotients => values::division(rng, dtype, len, role),
            _ if len == 1 && focus == Focus::ShortCuts => {
                Data::full(dtype, 1, values::short_cut(rng, dtype))
            }
            Second::Any | Second::Divisor if focus != Focus::None && !dtype.is_floating() => {
                Domain::of(dtype).sample_as(Profile::Specials, rng, len)
            }
            _ if focus == Focus::Thresholds && dtype.is_floating() => {
                values::thresholds(rng, dtype, len, function.interval)
            }
            _ if focus != Focus::None && dtype.is_floating() => values::special(rng, dtype, len),
            _ if len == 1 && dtype.kind() == Kind::Float && rng.random_bool(0.2) => {
                Data::full(dtype, 1, values::literal(rng).into())
            }
            _ if dtype.is_integer() => integers(rng, dtype, len, role, function.second),
            _ => values::sample(rng, dtype, len, function.interval),
        })?;
        Ok(admissible(HostArray::new(shape, data), role))
    }

    /// A Python scalar of any type that the standard lets stand beside the dtype.
    fn scalar(&mut self, role: Second, may_widen: bool) -> Result<Scalar> {
        let dtype = self.dtype;
        if !dtype.is_floating() {
            let value = self.array(dtype, Shape::default(), role)?.get(0);
            // Python's own integers take minutes to shift or raise by billions.
            let is_count = dtype.is_integer() && matches!(role, Second::Shift | Second::Exponent);
            return Ok(if is_count { Scalar::Int(value.to_int() & 0xffff) } else { value });
        }
        let widens = may_widen
            && self.scope.since(2024)
            && DTypeSet::FLOAT.contains(dtype)
            && self.scope.usable(self.function.dtypes).contains(dtype.complex());
        let complex = if dtype.is_complex() { 8 } else { widens.into() };
        // The standard has no rule for the 16-bit floats, so their scalars need no rounding.
        let literal = if DTypeSet::HALF.contains(dtype) { 0 } else { 4 };
        let exact = if self.focus == Focus::ShortCuts { 12 } else { 4 };
        match self.source.weighted(&[exact, literal, 2, complex])? {
            0 => Ok(self.array(dtype.real(), Shape::default(), role)?.get(0)),
            1 => {
                // Rounding to `float32` must neither overflow nor underflow, also while shrinking.
                let value = self.lone(DType::Float64, |rng| values::literal(rng).into())?.to_f64();
                let rounded = dtype.round(value);
                Ok(Scalar::Float(if (rounded as f32).is_normal() { value } else { rounded }))
            }
            2 => self.lone(DType::Int8, |rng| rng.random_range(-3..=5).into()),
            _ => Ok(self.array(dtype.complex(), Shape::default(), role)?.get(0)),
        }
    }

    fn lone(&mut self, dtype: DType, sample: fn(&mut Rng) -> Scalar) -> Result<Scalar> {
        let sample = &mut |rng: &mut Rng| Data::full(dtype, 1, sample(rng));
        Ok(self.source.block(&Shape::default(), &Domain::of(dtype), false, sample)?.get(0))
    }

    fn lay_out(&mut self, array: HostArray) -> Result<HostArray> {
        cases::laid_out(self.source, self.scope, array)
    }

    fn lay_out_writable(&mut self, array: HostArray) -> Result<HostArray> {
        let array = self.lay_out(array)?;
        match array.layout() {
            Layout::Broadcast { .. } => array.with_layout(Layout::Contiguous),
            _ => Ok(array),
        }
    }

    /// Every lower bound is at most a pivot and every upper bound at least that, so none cross.
    fn clip(&mut self, call: Call) -> Result<Call> {
        let (dtype, shape) = (self.dtype, self.shape.clone());
        let own_shape = match self.source.chance(0.2)? {
            true => cases::broadcastable(self.source, self.scope, &shape)?,
            false => shape.clone(),
        };
        let x = self.array(dtype, own_shape, Second::Any)?;
        let mut call = call.arg(self.lay_out(x)?);
        let pivot = self.array(dtype, Shape::default(), Second::Any)?.get(0);
        let pivot = if pivot.is_nan() { Scalar::Float(0.0) } else { pivot };
        let by_keyword = self.source.chance(0.5)?;
        for (name, upper) in [("min", false), ("max", true)] {
            let kind = self.source.weighted(&[2, 4, 4, 1])?;
            let bound_shape = match kind {
                2 => cases::broadcastable(self.source, self.scope, &shape)?,
                _ => Shape::default(),
            };
            let bound = self.array(dtype, bound_shape.clone(), Second::Any)?;
            let bound = bound.iter().map(|bound| {
                let key = |value: Scalar| (value.to_f64(), value.to_int());
                let crosses = if upper { key(bound) < key(pivot) } else { key(bound) > key(pivot) };
                if crosses { pivot } else { bound }
            });
            let bound = HostArray::from_scalars(dtype, bound_shape, bound);
            let value = match kind {
                1 => bound.get(0).into(),
                2 => self.lay_out(bound)?.into(),
                _ => Value::None,
            };
            if !(by_keyword && self.scope.allows("min") && self.scope.allows("max")) {
                call = call.arg(value);
            } else if kind != 0 {
                call = call.kwarg(name, value);
            }
        }
        Ok(call)
    }
}

/// Integers for one operand of a function whose second operand is `second`.
fn integers(rng: &mut Rng, dtype: DType, len: usize, role: Second, second: Second) -> Data {
    let (bits, (min, _)) = (i128::from(dtype.bits()), dtype.integer_range().unwrap_or_default());
    let range = match (role, second, rng.random_range(0..10)) {
        (Second::Shift, _, 0..2) => 0..=4,
        (Second::Shift, _, 2..7) => 0..=bits - 1,
        (Second::Shift, _, 7) => bits - 2..=bits + 1,
        (Second::Exponent, _, 0..5) => 0..=4,
        (Second::Exponent, _, 5..9) => 0..=bits + 2,
        // Powers and shifts of most integers overflow, and would go unjudged.
        (Second::Any, Second::Exponent, 0..6) | (Second::Any, Second::Shift, 0..5) => {
            min.max(-3)..=3
        }
        _ => return Domain::of(dtype).sample(rng, len),
    };
    Data::from_scalars(dtype, (0..len).map(|_| Scalar::Int(rng.random_range(range.clone()))))
}

/// Replaces the integers that the standard forbids or leaves open as a second operand.
fn admissible(array: HostArray, role: Second) -> HostArray {
    if !array.dtype().is_integer() || role == Second::Any {
        return array;
    }
    let replaced = array.iter().map(|value| match (role, value.to_int()) {
        (Second::Divisor, 0) => Scalar::Int(1),
        (Second::Exponent | Second::Shift, negative @ ..0) => Scalar::Int(!negative),
        _ => value,
    });
    HostArray::from_scalars(array.dtype(), array.shape().clone(), replaced)
}

/// Calls to time: on operands of one shape, and with the second broadcast from its last axis.
pub fn bench(
    source: &mut dyn Source,
    function: &Function,
    form: Form,
    op: &Op,
    shape: &Shape,
    dtype: DType,
) -> Result<Vec<Call>> {
    let mut operand = |shape: Shape, interval| {
        let interval = if dtype.is_floating() { interval } else { (1.0, 4.0) };
        cases::uniform(source, dtype, shape, interval)
    };
    let (low, high) = function.interval;
    let call = op.call().arg(operand(shape.clone(), (low, high))?);
    Ok(match form {
        Form::Clip => {
            let (low, high) = if dtype.is_floating() { (-4.0, 4.0) } else { (2.0, 3.0) };
            let bound = |value: f64| Scalar::Float(value).cast(dtype);
            vec![call.arg(bound(low)).arg(bound(high))]
        }
        _ if function.arity == 1 => vec![call],
        _ => {
            let row = Shape::from(&shape[shape.len().saturating_sub(1)..]);
            let shapes =
                [Some(shape.clone()), (row != *shape).then_some(row)].into_iter().flatten();
            let with = |shape| Ok(call.clone().arg(operand(shape, (0.5, 1.5))?));
            shapes.map(with).collect::<Result<_>>()?
        }
    })
}
