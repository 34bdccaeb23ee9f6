//! Ops of Rust libraries that do not follow the standard, each written once as an expression.
//!
//! A call is lowered to named variables ([`lower`]). A [`Recipe`] is an expression over them, kept
//! both compiled and as text, so a reproducer holds the very code that ran ([`program`]).

mod assertion;
mod literal;
mod lower;
mod program;
mod variables;

use std::{borrow::Cow, hint::black_box};

use rustc_hash::FxHashMap;

pub(super) use literal::{element_type, elements};
use lower::{Lowered, Source, lower};
#[cfg(feature = "candle")]
pub(super) use program::GradientSyntax;
pub(super) use program::{Syntax, program};
pub(super) use variables::{Merge, Variable, Variables};

use crate::{
    Backend, DType, DTypeSet, HostArray, Shape,
    array::{Call, Value},
    runtime::{Prepared, Refusal},
};

/// The variables of a call, ready for a recipe.
pub(super) type Arguments<'a, A> = Variables<Cow<'a, A>>;

/// One op of a library, for some dtypes.
pub(super) struct Recipe<A: Clone> {
    pub op: &'static str,
    pub dtypes: DTypeSet,
    /// The variables that the expression uses.
    pub names: &'static [&'static str],
    /// The expression.
    pub code: &'static str,
    pub run: fn(&Arguments<'_, A>) -> Result<Value<A>, Refusal>,
}

/// What lowering needs to know of an array.
pub(super) trait Operand: Clone {
    fn element_dtype(&self) -> DType;
    fn sides(&self) -> &[usize];
    /// A copy in host memory, for arrays that hold indices or counts.
    fn values(&self) -> Option<HostArray>;
}

impl Operand for HostArray {
    fn element_dtype(&self) -> DType {
        self.dtype()
    }

    fn sides(&self) -> &[usize] {
        self.shape()
    }

    fn values(&self) -> Option<HostArray> {
        Some(self.clone())
    }
}

/// A library's recipes by op.
pub(super) struct Cookbook<A: Clone + 'static> {
    recipes: FxHashMap<&'static str, Vec<&'static Recipe<A>>>,
    /// The dtype, no narrower, in which an op runs if it has no recipe for a dtype.
    carrier: fn(DType) -> DType,
}

/// A call matched with its recipe. `O` is the type of the call's arrays.
pub(super) struct Plan<'a, O, A: Clone + 'static> {
    pub recipe: &'static Recipe<A>,
    /// The dtype in which the recipe runs.
    pub dtype: DType,
    lowered: Lowered<'a, O>,
}

impl<A: Clone> Cookbook<A> {
    pub fn new(
        recipes: impl IntoIterator<Item = &'static Recipe<A>>,
        carrier: fn(DType) -> DType,
    ) -> Self {
        let mut by_op = FxHashMap::<_, Vec<_>>::default();
        recipes.into_iter().for_each(|recipe| by_op.entry(recipe.op).or_default().push(recipe));
        Self { recipes: by_op, carrier }
    }

    pub fn has(&self, op: &str) -> bool {
        self.recipes.contains_key(op)
    }

    pub fn plan<'a, O: Operand>(&self, call: &'a Call<O>) -> Result<Plan<'a, O, A>, Refusal> {
        let lacking = |what: String| Refusal::Unsupported(format!("no {}{what}", call.op));
        let recipes = self.recipes.get(&*call.op).ok_or_else(|| lacking(String::new()))?;
        let lowered = lower(call).ok_or_else(|| lacking(" with these arguments".into()))?;
        let wider = lowered.may_widen.then(|| (self.carrier)(lowered.dtype));
        let found = [lowered.dtype].into_iter().chain(wider).find_map(|dtype| {
            Some((*recipes.iter().find(|recipe| recipe.dtypes.contains(dtype))?, dtype))
        });
        let (recipe, dtype) = found.ok_or_else(|| lacking(format!(" for {}", lowered.dtype)))?;
        Ok(Plan { recipe, dtype, lowered })
    }
}

impl<'a, O: Operand, A: Clone> Plan<'a, O, A> {
    /// Whether the recipe runs in a wider dtype than the call's.
    pub fn is_widened(&self) -> bool {
        self.dtype != self.lowered.dtype
    }

    /// The variables, with each operand promoted as the standard says. Rust libraries leave
    /// promotion to their users. `make` turns a promoted operand into an array.
    fn variables(
        &self,
        make: &dyn Fn(HostArray) -> crate::Result<O>,
    ) -> Result<Variables<Cow<'a, O>>, Refusal> {
        let (dtype, target) = (self.lowered.dtype, self.dtype);
        self.lowered.variables.try_map(&mut |source| {
            let values = match *source {
                Source::Mask(mask) => return Ok(Cow::Borrowed(mask)),
                Source::Array(array) if array.element_dtype() == target && target == dtype => {
                    return Ok(Cow::Borrowed(array));
                }
                Source::Array(array) => array.values(),
                Source::Scalar(scalar) => Some(HostArray::full(dtype, [], scalar)),
            };
            let array = values.and_then(|values| make(values.cast(dtype).cast(target)).ok());
            array.map(Cow::Owned).ok_or_else(|| Refusal::Unsupported(format!("no {target}")))
        })
    }
}

impl<'a, A: Operand + 'static> Plan<'a, A, A> {
    /// The recipe's arguments.
    pub fn arguments(
        &self,
        backend: &impl Backend<Array = A>,
    ) -> Result<Arguments<'a, A>, Refusal> {
        self.variables(&|values| backend.asarray(values))
    }

    /// The recipe alone, for timing.
    pub fn prepare(&self, backend: &impl Backend<Array = A>) -> Result<Prepared<'static>, Refusal> {
        only_if(!self.is_widened(), "the op is compiled for this very dtype")?;
        let owned = &mut |array: &Cow<'_, A>| Ok::<_, Refusal>(Cow::Owned(array.as_ref().clone()));
        let (arguments, run) = (self.arguments(backend)?.try_map(owned)?, self.recipe.run);
        Ok(Box::new(move || {
            black_box(run(black_box(&arguments))).map(drop).map_err(Refusal::into_error)
        }))
    }

    /// Runs the recipe, and gives its result the dtype and the axes that the standard asks for.
    pub fn run(&self, backend: &impl Backend<Array = A>) -> Result<Value<A>, Refusal> {
        let finish = |array: A| -> Result<A, Refusal> {
            let size = array.sides().iter().product::<usize>();
            let shape = self.lowered.shape.as_ref();
            let shape = shape.filter(|shape| shape.size() == size && ***shape != *array.sides());
            if shape.is_none() && array.element_dtype() == self.lowered.result {
                return Ok(array);
            }
            let shape = shape.cloned().unwrap_or_else(|| Shape::from(array.sides()));
            let values = backend.to_host(&array)?.cast(self.lowered.result);
            Ok(backend.asarray(values.reshape(shape))?)
        };
        match (self.recipe.run)(&self.arguments(backend)?)? {
            Value::Array(array) => Ok(Value::Array(finish(array)?)),
            several => several.try_map(&mut |array| finish(array.clone())),
        }
    }
}

/// Refuses a call that lies outside what the library documents for an op.
pub(super) fn only_if(holds: bool, condition: &str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal::Unsupported(format!("only if {condition}"))) }
}
