//! Cross and outer products, diagonals and traces.

use crate::{
    DTypeSet, HostArray, Result, Shape,
    array::Call,
    engine::Source,
    ops::{
        Op, Scope, cases,
        linear_algebra::{
            contracting, joined, operand_dtypes, operands, product_bench, product_call, side,
            stack_bench, tensor_product, trailing_axis, vectors_case,
        },
        numerics::{
            Accumulator, Contraction, Lanes, Sum, Terms, elements, equal, gradient_by, number,
            stack_shape,
        },
        statistical::{accumulated_in, dtype_keyword},
    },
    verdict::Expected,
};

pub fn ops() -> Vec<Op> {
    let cross = contracting("linalg.cross", cross_product)
        .keyword("axis", "-1")
        .generator(|source, op, scope| {
            // Broadcasting came with 2022.12, as did complex numbers.
            let call = vectors_case(source, op, scope, 3)?;
            let same = operands(&call).is_some_and(|[a, b]| a.shape() == b.shape());
            match same || scope.since(2022) {
                true => Ok(call),
                false => Err(crate::Error::rejected("cross did not broadcast yet")),
            }
        })
        .bench(|source, op, shape, dtype| {
            let vectors = Shape::from([(shape.size() / 3).min(1 << 19), 3]);
            product_bench(source, op, dtype, vec![[vectors.clone(), vectors]])
        });
    let outer =
        contracting("linalg.outer", |call| tensor_product(operands(call)?, [vec![], vec![]]))
            .generator(|source, op, scope| {
                let (dtypes, most) = (operand_dtypes(source, op, scope)?, scope.max_size.min(140));
                let shapes =
                    [[side(source, most, 0.06)?].into(), [side(source, most, 0.06)?].into()];
                product_call(source, op, scope, dtypes, shapes, 1)
            })
            .bench(|source, op, shape, dtype| {
                let vector = Shape::from([shape.size().isqrt()]);
                product_bench(source, op, dtype, vec![[vector.clone(), vector]])
            });
    let along_diagonal = |name: &str| {
        Op::new(name)
            .array("x")
            .keyword("offset", "0")
            .gradient(diagonal_gradient)
            .bench(stack_bench)
    };
    let diagonal = along_diagonal("linalg.diagonal")
        .generator(diagonal_case)
        .reference(|call, _| Some(Expected::exactly(diagonals(call)?)));
    let trace = along_diagonal("linalg.trace")
        .keyword("dtype", "None")
        .dtypes(cases::NUMBERS)
        .generator(|source, op, scope| {
            let call = diagonal_case(source, op, scope)?;
            dtype_keyword(source, scope, call)
        })
        .reference(trace);
    vec![cross, diagonal, outer, trace]
}

/// Component `i` is `a[i + 1] · b[i + 2] - a[i + 2] · b[i + 1]`, a contraction of two terms.
fn cross_product(call: &Call) -> Option<Contraction<'_>> {
    let (arrays, axis) = (operands(call)?, trailing_axis(call)?);
    let shape = arrays[0].shape().broadcast(arrays[1].shape())?;
    let terms = |x: &HostArray, steps: [usize; 2]| {
        let axis = x.shape().axis(axis).filter(|&axis| x.shape()[axis] == 3)?;
        let stride = x.shape().strides()[axis] as usize;
        let positions = x.shape().broadcast_offsets(&shape).flat_map(|position| {
            let component = position / stride % 3;
            steps.map(|step| position - component * stride + (component + step) % 3 * stride)
        });
        Some(positions.collect())
    };
    Some(Contraction {
        arrays,
        positions: [terms(arrays[0], [1, 2])?, terms(arrays[1], [2, 1])?],
        length: 2,
        pairs: (0..shape.size() as u32).map(|lane| [lane; 2]).collect(),
        shape,
        conjugate: false,
        alternate: true,
    })
}

fn diagonal_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let most = scope.max_size.isqrt().min(140);
    let rows = side(source, most, 0.03)?;
    let cols = if source.chance(0.6)? { side(source, most, 0.03)? } else { rows };
    let stack = stack_shape(source, scope.max_size.min(1024) / (rows * cols).max(1))?;
    let shape = joined(&stack, &[rows, cols]);
    let x = match op.dtypes.contains(crate::DType::Bool) {
        true => cases::array(source, scope, dtype, shape)?,
        false => Terms::summands().array(source, scope, dtype, shape)?,
    };
    let offsets = -(rows as i64) - 1..=cols as i64 + 1;
    cases::keyword(source, scope, op.call().arg(x), "offset", |source| source.integer(offsets))
}

/// The shape of a call's diagonals, their first position and their strides.
fn diagonal_view(call: &Call) -> Option<(Shape, usize, Vec<isize>)> {
    let (x, offset) = (call.array(0)?, number(call, "offset").unwrap_or(0.0));
    let &[ref stack @ .., rows, cols] = &x.shape()[..] else { return None };
    let (row, col) = (((-offset) as usize).min(rows), (offset as usize).min(cols));
    let mut strides = x.shape().strides();
    strides.splice(stack.len().., [cols as isize + 1]);
    Some((joined(stack, &[(rows - row).min(cols - col)]), row * cols + col, strides))
}

fn diagonals(call: &Call) -> Option<HostArray> {
    let (shape, start, strides) = diagonal_view(call)?;
    Some(call.array(0)?.strided(shape, start, &strides))
}

fn trace(call: &Call, scope: &Scope) -> Option<Expected> {
    let diagonals = diagonals(call)?;
    let (terms, dtypes) = accumulated_in(&diagonals, call, scope)?;
    let (lanes, start) =
        (Lanes::new(terms.shape(), &[-1])?, Sum::new(terms.dtype(), diagonals.dtype()));
    Some(elements(dtypes, lanes.kept(), lanes.reduce(&terms, |lane| start.over(lane))).into())
}

fn diagonal_gradient(call: &Call, _: &Scope) -> Option<Expected> {
    let x = call.array(0).filter(|x| DTypeSet::FLOAT.contains(x.dtype()))?;
    let (shape, start, strides) = diagonal_view(call).filter(|_| call.given("dtype").is_none())?;
    let mut each = vec![equal(0.0); x.size()];
    shape.offsets(start, &strides).for_each(|position| each[position] = equal(1.0));
    Some(Expected::Tuple(vec![gradient_by(x, each)]))
}
