//! The cases of an op that is registered from Python.

use crate::{
    DType, Error, HostArray, Result, Shape,
    array::{Call, Value},
    engine::{Generate, Source},
    error::require,
    ops::{Op, Param, ParamKind, Scope, cases},
    strategies::{Elements, edge_side, signature_shapes},
};

/// What a user says of the arguments. All arrays of a case have one dtype.
pub(super) struct OwnCases {
    /// The signature of a generalised ufunc. Without one, the arrays broadcast together.
    signature: Option<String>,
    bounds: Option<(f64, f64)>,
    /// The values to try for parameters that are not arrays.
    choices: Vec<(String, Vec<Value>)>,
}

/// Picks one of a parameter's values, or leaves the parameter out.
type Chooser<'a> = dyn FnMut(&Param, &[Value]) -> Result<Option<Value>> + 'a;

fn inputs(op: &Op) -> impl Iterator<Item = &Param> {
    op.params.iter().filter(|param| matches!(param.kind, ParamKind::ArrayLike | ParamKind::Array))
}

impl OwnCases {
    /// Checks the description against the op's parameters.
    pub fn new(
        op: &Op,
        signature: Option<String>,
        bounds: Option<(f64, f64)>,
        choices: Vec<(String, Vec<Value>)>,
    ) -> Result<Self> {
        let (name, count) = (&op.name, inputs(op).count());
        require!(count > 0, "op {name} takes no array; annotate a parameter ArrayLike or Array");
        let others = || op.params.iter().filter(|param| param.kind == ParamKind::Other);
        for (key, options) in &choices {
            require!(
                others().any(|param| param.name == *key) && !options.is_empty(),
                "op {name}: `choices` has {key:?}; give values to the parameters that are no arrays"
            );
        }
        for Param { name: key, .. } in others().filter(|param| param.default.is_none()) {
            require!(
                choices.iter().any(|(name, _)| name == key),
                "op {name}: nothing is known of `{key}`; annotate it ArrayLike or Array, give it \
                 a default, or list values for it in `choices`"
            );
        }
        if let Some(signature) = &signature {
            let found = signature_shapes(signature).example(0)?.input_shapes.len();
            require!(
                found == count,
                "op {name} takes {count} arrays, and {signature:?} has {found}"
            );
        }
        let cases = Self { signature, bounds, choices };
        op.dtypes.iter().try_for_each(|dtype| cases.elements(dtype).domain().map(drop))?;
        Ok(cases)
    }

    /// A case to check.
    pub fn generate(&self, source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
        let dtype = cases::dtype(source, scope, op.dtypes)?;
        let shapes = match &self.signature {
            Some(signature) => {
                let rank = self.cores(source, 1)?.iter().map(|core| core.len()).max().unwrap_or(0);
                let longest = 4096f64.powf(1.0 / rank.max(1) as f64) as usize;
                let side = edge_side(source, 1..=longest)?;
                let batches = if side > 8 { 0..=0 } else { 0..=2 };
                signature_shapes(signature)
                    .dims(batches)
                    .sides(1..=side)
                    .generate(source)?
                    .input_shapes
            }
            None => {
                let first = cases::shape(source, scope, 0..=4)?;
                let rest = inputs(op).skip(1).map(|_| cases::broadcastable(source, scope, &first));
                std::iter::once(Ok(first.clone())).chain(rest).collect::<Result<_>>()?
            }
        };
        let mut arrays = Vec::new();
        for shape in shapes {
            let array = self.elements(dtype).array(source, shape)?;
            arrays.push(cases::laid_out(source, scope, array)?);
        }
        self.call(op, arrays, &mut |param, options| {
            let left_out =
                param.default.is_some() && !(scope.allows(&param.name) && source.chance(0.5)?);
            Ok(if left_out {
                None
            } else {
                Some(options[source.integer(0..=options.len() - 1)?].clone())
            })
        })
    }

    /// A case to time. Each axis of the signature is as long as the shape's last.
    pub fn to_time(
        &self,
        source: &mut dyn Source,
        op: &Op,
        shape: &Shape,
        dtype: DType,
    ) -> Result<Vec<Call>> {
        let cores = match self.signature {
            Some(_) => self.cores(source, shape.last().copied().unwrap_or(1))?,
            None => inputs(op).map(|_| Shape::default()).collect(),
        };
        let rank = cores.iter().map(|core| core.len()).max().unwrap_or(0);
        let batch = &shape[..shape.len().saturating_sub(rank)];
        let array = |core: &Shape| {
            let shape: Shape = batch.iter().chain(&**core).copied().collect();
            match self.bounds {
                Some((low, high)) if !(low <= 0.5 && high >= 8.0) => {
                    let low = if low.is_finite() { low } else { high - 1.0 };
                    cases::uniform(source, dtype, shape, (low, high.min(low + 8.0)))
                }
                _ => cases::ordinary(source, dtype, shape),
            }
        };
        let arrays = cores.iter().map(array).collect::<Result<_>>()?;
        let first = &mut |param: &Param, options: &[Value]| {
            Ok(param.default.is_none().then(|| options[0].clone()))
        };
        Ok(vec![self.call(op, arrays, first)?])
    }

    /// The shapes without batch axes, with every named axis at one length.
    fn cores(&self, source: &mut dyn Source, side: usize) -> Result<Vec<Shape>> {
        let signature = signature_shapes(self.signature.as_deref().unwrap_or_default());
        Ok(signature.dims(0..=0).sides(side..=side).generate(source)?.input_shapes)
    }

    fn elements(&self, dtype: DType) -> Elements {
        match self.bounds {
            Some((low, high)) => Elements::of(dtype).min_value(low).max_value(high),
            None => Elements::of(dtype),
        }
    }

    /// The leading arrays go by position, and all that follows by name.
    fn call(&self, op: &Op, arrays: Vec<HostArray>, choose: &mut Chooser<'_>) -> Result<Call> {
        let (mut call, mut arrays) = (op.call(), arrays.into_iter());
        for (position, param) in op.params.iter().enumerate() {
            let options = self.choices.iter().find(|(name, _)| *name == param.name);
            let value = match (param.kind, options) {
                (ParamKind::ArrayLike | ParamKind::Array, _) => {
                    let missing = || Error::invalid("the signature has too few arrays");
                    Some(arrays.next().ok_or_else(missing)?.into())
                }
                (_, Some((_, options))) => choose(param, options)?,
                _ => None,
            };
            call = match value {
                Some(array @ Value::Array(_)) if position == call.args.len() => call.arg(array),
                Some(value) => call.kwarg(&param.name, value),
                None => call,
            };
        }
        Ok(call)
    }
}
