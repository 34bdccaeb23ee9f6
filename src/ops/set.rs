//! Set functions.
//!
//! The order of unique values is free, so results are checked against the input and each other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Op, ParamKind, Scope, cases,
    rearranging::{flushed, smallest_normal},
    searching::probes,
};
use crate::{
    DTypeSet, HostArray, Result, Scalar, Shape,
    array::{Call, Value},
    engine::Source,
    verdict::{Check, Expected, ExpectedArray, FindingKind, Judgement, Mismatch, judge},
};

pub(super) fn ops() -> Vec<Op> {
    vec![
        isin(),
        unique("unique_all", &["values", "indices", "inverse_indices", "counts"]),
        unique("unique_counts", &["values", "counts"]),
        unique("unique_inverse", &["values", "inverse_indices"]),
        unique("unique_values", &["values"]),
    ]
}

fn isin() -> Op {
    Op::new("isin")
        .since(2025)
        .param("x1", ParamKind::ArrayLike)
        .param("x2", ParamKind::ArrayLike)
        .keyword("invert", "False")
        .dtypes(DTypeSet::INTEGER)
        .generator(isin_case)
        .reference(|call, _| {
            let (x1, x2) = (call.args.first()?, call.args.get(1)?);
            let dtype = cases::promoted(&[x1, x2]).filter(|dtype| dtype.is_integer())?;
            let (x1, x2, invert) =
                (x1.to_array(dtype)?, x2.to_array(dtype)?, call.flag("invert", false));
            let members: FxHashSet<_> = x2.iter().map(Scalar::to_int).collect();
            let found: Vec<_> =
                x1.iter().map(|it| members.contains(&it.to_int()) != invert).collect();
            Some(HostArray::new(x1.shape().clone(), found).into())
        })
        .bench_on(|call, x| {
            let row = x.take(0, &[0]);
            vec![call.arg(x).arg(row)]
        })
}

fn isin_case(source: &mut dyn Source, op: &Op, scope: &Scope) -> Result<Call> {
    // Some libraries compare every pair.
    const MOST_PAIRS: usize = 1 << 20;
    let dtype = cases::dtype(source, scope, op.dtypes)?;
    let shape = cases::shape(source, scope, 0..=3)?;
    let first = cases::tied(source, scope, dtype, shape)?;
    let second: Value = if source.chance(0.15)? {
        probes(source, &first, dtype, Shape::default())?.get(0).into()
    } else {
        let other = cases::promotable(source, scope, dtype, op.dtypes)?;
        let shape = cases::shape_within(source, scope, 0..=3, MOST_PAIRS / first.size().max(1))?;
        let second = probes(source, &first, other, shape)?;
        cases::laid_out(source, scope, second)?.into()
    };
    let (x1, x2) =
        if source.chance(0.5)? { (second, first.into()) } else { (first.into(), second) };
    cases::flag(source, scope, op.call().arg(x1).arg(x2), "invert")
}

fn unique(name: &str, fields: &'static [&'static str]) -> Op {
    Op::new(name)
        .array("x")
        .slow_to_compile()
        .generator(|source, op, scope| {
            let dtype = cases::dtype(source, scope, op.dtypes)?;
            let shape = cases::shape_with_lanes(source, scope, 0..=4)?;
            Ok(op.call().arg(cases::deciding_shape(source, scope, dtype, shape, cases::tied)?))
        })
        .reference(move |call, scope| {
            let x = call.array(0)?;
            let mut readings = vec![0.0];
            let normal = smallest_normal(x.dtype());
            if normal > 0.0 && x.iter().any(|value| flushed(value, normal) != value) {
                readings.push(normal);
            }
            let options =
                readings.into_iter().map(|normal| Classes::new(x, normal).expected(fields, scope));
            Some(Expected::OneOf(options.collect()))
        })
        .bench_plain()
}

/// An array's elements, grouped by equal value. Each NaN is a group of its own.
struct Classes {
    x: HostArray,
    /// Parts below this count as zero.
    normal: f64,
    /// The first position and the count of each value that is not NaN.
    numbers: FxHashMap<u128, (usize, usize)>,
    nans: usize,
}

/// The Python that each assertion starts with. `key` maps equal values to one, and NaNs to `None`.
const PRELUDE: &str = "\
flat = lambda a: [v for b in a for v in flat(b)] if isinstance(a, list) else [a]
part = lambda p: 0 if abs(p) < NORMAL else p
key = lambda v: (part(v.real), part(v.imag)) if v == v else None
x = [key(v) for v in flat(args[0])]
";

impl Classes {
    fn new(x: &HostArray, normal: f64) -> Self {
        let mut classes = Self { x: x.clone(), normal, numbers: FxHashMap::default(), nans: 0 };
        for (at, value) in x.iter().enumerate() {
            match classes.key(value) {
                Some(key) => classes.numbers.entry(key).or_insert((at, 0)).1 += 1,
                None => classes.nans += 1,
            }
        }
        classes
    }

    #[inline]
    fn key(&self, value: Scalar) -> Option<u128> {
        match value {
            Scalar::Bool(_) | Scalar::Int(_) => Some(value.to_int() as u128),
            _ if value.is_nan() => None,
            // Adding zero turns -0.0 into 0.0. Floats differ in their high bits, which hash badly.
            _ => {
                let parts = flushed(value, self.normal).to_complex();
                let bits = |part: f64| u128::from((part + 0.0).to_bits().swap_bytes());
                Some(bits(parts.im) << 64 | bits(parts.re))
            }
        }
    }

    fn expected(self, fields: &'static [&'static str], scope: &Scope) -> Expected {
        let len = Shape::from([self.numbers.len() + self.nans]);
        let cause = if self.nans > 1 { "several-nans" } else { "" };
        let form = |field: &str| -> Expected {
            match field {
                "values" => ExpectedArray::unspecified(self.x.dtype(), len.clone()).cause(cause),
                "inverse_indices" => {
                    ExpectedArray::unspecified(scope.defaults.index, self.x.shape().clone())
                        .cause("inverse")
                }
                _ => ExpectedArray::unspecified(scope.defaults.index, len.clone()).cause(cause),
            }
            .into()
        };
        let form = match fields {
            [only] => form(only),
            _ => Expected::record(fields.iter().map(|&field| (field, form(field)))),
        };
        form.then(move |got| self.check(fields, got))
    }

    /// Checks a result whose fields and shapes are right.
    fn check(&self, fields: &[&str], got: &Value) -> Judgement {
        let arrays = got.arrays();
        let mut judgement = Judgement::passed(arrays.iter().map(|array| array.size()).sum());
        if let Value::Record(named) = got {
            // The standard fixes each field's place as well as its name.
            let places = fields.iter().map(|field| named.iter().find(|it| it.0 == *field));
            if !named.iter().map(|it| &it.0).eq(fields) {
                let wanted = places.flatten().map(|it| Expected::exactly(it.1.clone()));
                return judge(&Expected::Tuple(wanted.collect()), got);
            }
        }
        let Some(values) = arrays.first() else { return judgement };
        let keys: Vec<_> = values.iter().map(|value| self.key(value)).collect();
        for (place, (&field, array)) in fields.iter().zip(&arrays).enumerate() {
            let (right, wanted, assertion) = self.rule(field, &keys, array);
            if !right {
                let result = if fields.len() == 1 { "[result]" } else { "result" };
                let formula = format!(
                    "{}values, r = [key(v) for v in {result}[0]], flat({result}[{place}])\n{assertion}",
                    PRELUDE.replace("NORMAL", &format!("{:?}", self.normal))
                );
                let shown = format!("{field} {array}");
                judgement.push(Mismatch::new(
                    FindingKind::Value,
                    field,
                    shown,
                    wanted,
                    Check::Formula(formula),
                ));
                if place == 0 {
                    break;
                }
            }
        }
        judgement
    }

    /// Whether one field is right for the keys of the returned values; the rule; and its Python.
    fn rule(
        &self,
        field: &str,
        keys: &[Option<u128>],
        array: &HostArray,
    ) -> (bool, &'static str, &'static str) {
        let numbers = || array.iter().map(|it| usize::try_from(it.to_int()).unwrap_or(usize::MAX));
        let class = |key: &Option<u128>| key.and_then(|key| self.numbers.get(&key));
        let is_nan = |at: usize| at < self.x.size() && self.x.get(at).is_nan();
        let mut seen = FxHashSet::default();
        let mut is_new = |number: usize| seen.insert(number);
        match field {
            "values" => (
                keys.iter().filter(|key| key.is_none()).count() == self.nans
                    && keys
                        .iter()
                        .flatten()
                        .all(|key| self.numbers.get(key).is_some_and(|it| is_new(it.0))),
                "each of the input's values once, and each of its NaNs",
                "assert set(values) == set(x) and values.count(None) == x.count(None), r",
            ),
            "indices" => (
                numbers().zip(keys).all(|(at, key)| match class(key) {
                    Some(&(first, _)) => at == first,
                    None => is_nan(at) && is_new(at),
                }),
                "the first position of each value",
                "first = {v: i for i, v in reversed(list(enumerate(x)))}\n\
                 assert len(set(r)) == len(r), r\n\
                 assert all(i >= 0 and x[i] == v and (not v or first[v] == i) for i, v in zip(r, values)), r",
            ),
            "inverse_indices" => (
                numbers()
                    .zip(self.x.iter())
                    .all(|(at, value)| keys.get(at) == Some(&self.key(value))),
                "positions in the values that rebuild the input",
                "assert min(r) >= 0 and [values[i] for i in r] == x, r",
            ),
            _ => (
                numbers().zip(keys).all(|(count, key)| count == class(key).map_or(1, |it| it.1)),
                "the number of times that each value occurs",
                "counts = dict.fromkeys(x, 0)\n\
                 for v in x: counts[v] += 1\n\
                 assert r == [counts[v] if v else 1 for v in values], r",
            ),
        }
    }
}
