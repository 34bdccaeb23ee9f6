//! From the standard's calls to variables: defaults filled in, axes counted from the front, and
//! dtypes promoted. `None` means that no recipe can express the call.

use super::{
    Merge, Operand,
    Variable::{self, Flag, Float, Offset, Size, Sizes},
    Variables,
};
use crate::{
    DType, Scalar, Shape,
    array::{Call, Kind, Value},
};

/// Where an operand's values come from.
pub(super) enum Source<'a, A> {
    Array(&'a A),
    Scalar(Scalar),
    /// A boolean array that takes no part in promotion.
    Mask(&'a A),
}

/// A call in the terms of recipes.
pub(super) struct Lowered<'a, A> {
    /// The promoted dtype of the operands.
    pub dtype: DType,
    pub variables: Variables<Source<'a, A>>,
    /// Whether a wider dtype may stand in. It may not for elementwise ops such as `nextafter`.
    pub may_widen: bool,
    /// The dtype of the result.
    pub result: DType,
    /// The shape of the result, where a recipe may leave out or merge axes.
    pub shape: Option<Shape>,
}

pub(super) fn lower<A: Operand>(call: &Call<A>) -> Option<Lowered<'_, A>> {
    let first = *call.arrays().first()?;
    let (dtype, variables) = (first.element_dtype(), Variables { named: Vec::new(), merge: None });
    let mut lowering = Lowering {
        call,
        sides: first.sides().into(),
        out: Lowered { dtype, variables, may_widen: true, result: dtype, shape: None },
    };
    match &*call.op {
        "sum" | "prod" | "mean" | "var" | "std" | "max" | "min" | "argmax" | "argmin" | "all"
        | "any" | "count_nonzero" => lowering.reduction(),
        "cumulative_sum" | "cumulative_prod" | "diff" | "sort" | "argsort" => lowering.lanes(),
        "matmul" => lowering.matmul(),
        "clip" => lowering.clip(),
        "where" | "searchsorted" | "nonzero" => lowering.searching(),
        "concat" | "stack" | "broadcast_arrays" => lowering.joining(),
        "take" | "repeat" | "roll" | "tile" => lowering.selecting(),
        "broadcast_to" | "reshape" | "expand_dims" | "squeeze" | "flip" | "permute_dims"
        | "moveaxis" | "matrix_transpose" | "unstack" | "tril" | "triu" => lowering.rearranging(),
        _ => lowering.elementwise(),
    }?;
    Some(lowering.out)
}

struct Lowering<'a, A> {
    call: &'a Call<A>,
    /// The shape of the first array.
    sides: Shape,
    out: Lowered<'a, A>,
}

impl<'a, A: Operand> Lowering<'a, A> {
    /// An argument given by position or by keyword, unless it is `None`.
    fn argument(&self, position: usize, name: &str) -> Option<&'a Value<A>> {
        let value = self.call.args.get(position).or(self.call.keyword(name));
        value.filter(|value| !matches!(value, Value::None))
    }

    fn keyword(&self, name: &str) -> Option<&'a Value<A>> {
        self.argument(usize::MAX, name)
    }

    fn flag(&self, name: &str) -> bool {
        self.keyword(name).and_then(Value::as_scalar).is_some_and(Scalar::to_bool)
    }

    fn set(&mut self, name: &'static str, variable: Variable<Source<'a, A>>) {
        self.out.variables.named.push((name, variable));
    }

    fn set_dtype(&mut self, dtype: DType) {
        (self.out.dtype, self.out.result) = (dtype, dtype);
    }

    fn operand(&mut self, name: &'static str, value: &'a Value<A>) -> Option<()> {
        let source = value.as_array().map(Source::Array).or(value.as_scalar().map(Source::Scalar));
        self.set(name, Variable::Array(source?));
        Some(())
    }

    fn first_operand(&mut self) -> Option<()> {
        self.operand("x", self.call.args.first()?)
    }

    /// Makes the operands' promoted dtype that of the call.
    fn promote(&mut self, operands: &[Value<A>]) -> Option<()> {
        let mut dtypes = operands.iter().filter_map(Value::as_array).map(A::element_dtype);
        let dtype = dtypes.next().and_then(|first| dtypes.try_fold(first, DType::promote))?;
        let complex = operands.iter().any(|it| matches!(it, Value::Scalar(Scalar::Complex(_))));
        self.set_dtype(if complex { dtype.complex() } else { dtype });
        Some(())
    }

    fn pair(&mut self, operands: &'a [Value<A>]) -> Option<()> {
        let [x1, x2] = operands else { return None };
        self.promote(operands)?;
        self.operand("x1", x1)?;
        self.operand("x2", x2)
    }

    fn broadcast_shape(&mut self) -> Option<()> {
        let mut shapes = self.call.arrays().into_iter().map(A::sides);
        let shape = shapes.try_fold(Shape::default(), |shape, other| shape.broadcast(other))?;
        self.set("shape", Sizes(shape.to_vec()));
        Some(())
    }

    fn axis(&self, value: Option<&Value<A>>, default: i64) -> Option<usize> {
        self.sides.axis(value.map_or(Some(default), Value::as_int)?)
    }

    /// The named axes, or all.
    fn axes(&self, value: Option<&Value<A>>) -> Option<Vec<usize>> {
        let rank = self.sides.len();
        value.map_or(Some((0..rank).collect()), |value| positions(&value.as_ints()?, rank))
    }

    /// The one axis along which to work; several are first merged into a last one.
    fn merged_axis(&mut self, axes: &[usize]) -> usize {
        if let [axis] = *axes {
            return axis;
        }
        let (merged, mut order): (Vec<_>, Vec<_>) =
            (0..self.sides.len()).partition(|axis| axes.contains(axis));
        let mut shape: Vec<_> = order.iter().map(|&axis| self.sides[axis]).collect();
        shape.push(merged.iter().map(|&axis| self.sides[axis]).product());
        order.extend(merged);
        self.sides = shape[..].into();
        self.out.variables.merge = Some(Merge { order, shape });
        self.sides.len() - 1
    }

    /// Sums and products widen integers, unless the call names a dtype.
    fn accumulate(&mut self) {
        let default = match self.out.dtype.kind() {
            Kind::Bool | Kind::Signed => DType::Int64,
            Kind::Unsigned => DType::UInt64,
            Kind::Float | Kind::Complex => self.out.dtype,
        };
        self.set_dtype(self.keyword("dtype").and_then(Value::as_dtype).unwrap_or(default));
    }

    fn elementwise(&mut self) -> Option<()> {
        self.out.may_widen = false;
        match &self.call.args[..] {
            [_] => self.first_operand()?,
            operands => self.pair(operands).and_then(|()| self.broadcast_shape())?,
        }
        self.out.result = match &*self.call.op {
            "abs" | "real" | "imag" => self.out.dtype.real(),
            "equal" | "not_equal" | "less" | "less_equal" | "greater" | "greater_equal"
            | "isnan" | "isinf" | "isfinite" | "signbit" => DType::Bool,
            _ => self.out.dtype,
        };
        Some(())
    }

    fn clip(&mut self) -> Option<()> {
        let dtype = self.out.dtype;
        let (least, greatest) = match dtype.integer_range() {
            Some((least, greatest)) => (Scalar::Int(least), Scalar::Int(greatest)),
            None => (f64::NEG_INFINITY.into(), f64::INFINITY.into()),
        };
        self.first_operand()?;
        for (position, name, default) in [(1, "min", least), (2, "max", greatest)] {
            match self.argument(position, name) {
                Some(Value::Array(bound)) if bound.element_dtype().promote(dtype)? != dtype => {
                    return None;
                }
                Some(bound) => self.operand(name, bound)?,
                None => self.set(name, Variable::Array(Source::Scalar(default))),
            }
        }
        self.broadcast_shape()
    }

    fn reduction(&mut self) -> Option<()> {
        match &*self.call.op {
            "sum" | "prod" => self.accumulate(),
            "all" | "any" => self.out.result = DType::Bool,
            "argmax" | "argmin" | "count_nonzero" => self.out.result = DType::Int64,
            _ => {}
        }
        let (axes, keep) = (self.axes(self.keyword("axis"))?, self.flag("keepdims"));
        let sides = self.sides.iter().enumerate();
        let left = sides.filter_map(|(axis, &side)| match axes.contains(&axis) {
            true => keep.then_some(1),
            false => Some(side),
        });
        self.out.shape = keep.then(|| left.collect());
        let axis = self.merged_axis(&axes);
        self.set("axis", Size(axis));
        let correction = self.keyword("correction").and_then(Value::as_scalar);
        self.set("correction", Float(correction.map_or(0.0, Scalar::to_f64)));
        self.first_operand()
    }

    fn lanes(&mut self) -> Option<()> {
        let extended = self.keyword("prepend").or(self.keyword("append")).is_some();
        if extended || self.flag("include_initial") {
            return None;
        }
        match &*self.call.op {
            "cumulative_sum" | "cumulative_prod" => self.accumulate(),
            "argsort" => self.out.result = DType::Int64,
            _ => {}
        }
        self.set("axis", Size(self.axis(self.keyword("axis"), -1)?));
        self.set("descending", Flag(self.flag("descending")));
        self.set("n", Size(self.keyword("n").map_or(Some(1), Value::as_int)?.try_into().ok()?));
        self.first_operand()
    }

    /// `left` and `right` are the operands' shapes as stacks of matrices, broadcast together.
    fn matmul(&mut self) -> Option<()> {
        self.pair(&self.call.args)?;
        let (x1, x2) =
            (self.call.args[0].as_array()?.sides(), self.call.args[1].as_array()?.sides());
        let (stack1, matrix1) = x1.split_at(x1.len().saturating_sub(2));
        let (stack2, matrix2) = x2.split_at(x2.len().saturating_sub(2));
        let stack = Shape::from(stack1).broadcast(stack2)?;
        let ((&inner, rows), (_, columns)) = (matrix1.split_last()?, matrix2.split_first()?);
        self.out.shape = Some([&stack[..], rows, columns].concat()[..].into());
        self.set("left", Sizes([&stack[..], matrix1].concat()));
        self.set("right", Sizes([&stack[..], matrix2].concat()));
        self.set("count", Size(stack.size()));
        self.set("m", Size(rows.iter().product()));
        self.set("k", Size(inner));
        self.set("n", Size(columns.iter().product()));
        Some(())
    }

    fn searching(&mut self) -> Option<()> {
        let args = &self.call.args;
        match &*self.call.op {
            "where" => {
                let (condition, operands) = args.split_first()?;
                self.pair(operands)?;
                self.set("condition", Variable::Array(Source::Mask(condition.as_array()?)));
                return self.broadcast_shape();
            }
            "searchsorted" if self.keyword("sorter").is_some() => return None,
            "searchsorted" => self.pair(args)?,
            _ => self.first_operand()?,
        }
        self.set("right", Flag(self.keyword("side").and_then(Value::as_str) == Some("right")));
        self.out.result = DType::Int64;
        Some(())
    }

    fn joining(&mut self) -> Option<()> {
        let args = &self.call.args;
        let operands = args.first()?.as_items().unwrap_or(args);
        self.promote(operands)?;
        let arrays: Vec<_> = operands.iter().filter_map(Value::as_array).collect();
        let axis = self.call.keyword("axis");
        match &*self.call.op {
            "broadcast_arrays" if arrays.iter().any(|it| it.element_dtype() != self.out.dtype) => {
                return None;
            }
            "broadcast_arrays" => self.broadcast_shape()?,
            "concat" => {
                let flat = matches!(axis, Some(Value::None));
                self.set("flat", Flag(flat));
                self.set("axis", Size(if flat { 0 } else { self.axis(axis, 0)? }));
            }
            _ => {
                self.sides.push(operands.len());
                self.set("axis", Size(self.axis(axis, 0)?));
            }
        }
        let arrays = arrays.into_iter().map(Source::Array);
        self.set("arrays", Variable::Arrays(arrays.collect()));
        Some(())
    }

    fn selecting(&mut self) -> Option<()> {
        self.first_operand()?;
        let (op, named) = (&*self.call.op, self.keyword("axis"));
        let name = match op {
            "take" => "indices",
            "repeat" => "repeats",
            "roll" => "shift",
            _ => "repetitions",
        };
        let numbers = integers(self.argument(1, name)?)?;
        let mut axes = self.axes(named)?;
        if op == "roll" && named.is_none() {
            self.out.shape = Some(self.sides.clone());
        }
        if op != "tile" && named.is_none() {
            axes = vec![self.merged_axis(&axes)];
        }
        let counts = || numbers.iter().map(|&it| it.try_into().ok()).collect::<Option<Vec<_>>>();
        let sizes = match op {
            "take" => positions(&numbers, self.sides[*axes.first()?])?,
            "repeat" => counts()?.into_iter().cycle().take(self.sides[*axes.first()?]).collect(),
            "roll" => {
                let sides = axes.iter().map(|&axis| self.sides[axis].max(1) as i64);
                sides
                    .zip(numbers.iter().cycle())
                    .map(|(side, by)| by.rem_euclid(side) as usize)
                    .collect()
            }
            _ => {
                let missing = self.sides.len().saturating_sub(numbers.len());
                [vec![1; missing], counts()?].concat()
            }
        };
        self.set(name, Sizes(sizes));
        self.set("axis", Size(axes.first().copied().unwrap_or_default()));
        self.set("axes", Sizes(axes));
        Some(())
    }

    fn rearranging(&mut self) -> Option<()> {
        self.first_operand()?;
        let rank = self.sides.len();
        let (name, variable) = match &*self.call.op {
            "broadcast_to" | "reshape" => {
                let sides = self.argument(1, "shape")?.as_ints()?;
                let known = sides.iter().filter(|&&side| side >= 0).product::<i64>() as usize;
                let side =
                    |&side: &i64| side.try_into().ok().or(self.sides.size().checked_div(known));
                ("shape", Sizes(sides.iter().map(side).collect::<Option<_>>()?))
            }
            "expand_dims" | "squeeze" => {
                let axes = self.argument(1, "axis").map_or(Some(vec![0]), Value::as_ints)?;
                let added = if self.call.op == "squeeze" { 0 } else { axes.len() };
                let mut axes = positions(&axes, rank + added)?;
                axes.sort_unstable();
                ("axes", Sizes(axes))
            }
            "flip" => ("axes", Sizes(self.axes(self.keyword("axis"))?)),
            "permute_dims" => ("axes", Sizes(self.axes(self.argument(1, "axes"))?)),
            "moveaxis" => {
                let from = self.axes(self.argument(1, "source"))?;
                let to = self.axes(self.argument(2, "destination"))?;
                let mut staying = (0..rank).filter(|axis| !from.contains(axis));
                let moved = |place| to.iter().position(|&it| it == place).map(|at| from[at]);
                let order = (0..rank).map(|place| moved(place).or_else(|| staying.next()));
                ("axes", Sizes(order.collect::<Option<_>>()?))
            }
            "matrix_transpose" => {
                let last = rank.checked_sub(2)?;
                ("axes", Sizes((0..last).chain([last + 1, last]).collect()))
            }
            "unstack" => ("axis", Size(self.axis(self.keyword("axis"), 0)?)),
            _ => ("k", Offset(self.keyword("k").map_or(Some(0), Value::as_int)? as isize)),
        };
        self.set(name, variable);
        Some(())
    }
}

/// The integers of a number, a tuple or an array.
fn integers<A: Operand>(value: &Value<A>) -> Option<Vec<i64>> {
    match value {
        Value::Array(array) => Some(array.values()?.iter().map(|it| it.to_int() as i64).collect()),
        other => other.as_ints(),
    }
}

/// Positions among `len`, with the negative ones counted from the end.
fn positions(numbers: &[i64], len: usize) -> Option<Vec<usize>> {
    let position = |&number: &i64| {
        let position = if number < 0 { number + len as i64 } else { number };
        usize::try_from(position).ok().filter(|&position| position < len)
    };
    numbers.iter().map(position).collect()
}
