//! Equations between the factors of a decomposition, where the factors themselves are not unique.
//!
//! Each side of an equation is a [`Term`], which is both evaluated here and written as Python for
//! the reproducer.

use num_complex::Complex64;

use super::stack::{Member, Stack};
use crate::{
    HostArray,
    array::{Matrix, Value},
    verdict::{Check, Expected, FindingKind, Judgement, Mismatch},
};

/// A matrix made from one member of the stack and its share of the result's arrays.
#[derive(Clone)]
pub enum Term {
    /// The member, divided by its scale.
    Input,
    /// An array of the result.
    Factor(usize),
    /// An array of the result that grows with the member, divided by the member's scale.
    Scaled(usize),
    /// Such an array of vectors, on the diagonal of a matrix with these sides.
    Diagonal(usize, [usize; 2]),
    /// Such an array of real vectors, as one row in descending order.
    Sorted(usize),
    /// Such an array of vectors, as one row.
    Row(usize),
    /// The sums of the first so many powers of such a vector's entries, as one row.
    PowerSums(usize, usize),
    Identity(usize),
    /// One row of known values.
    Known(Vec<Complex64>),
    Adjoint(Box<Term>),
    /// Each column divided by its largest magnitude.
    UnitColumns(Box<Term>),
    Product(Box<[Term; 2]>),
}

impl Term {
    pub fn adjoint(self) -> Self {
        Self::Adjoint(Box::new(self))
    }

    pub fn times(self, right: Self) -> Self {
        Self::Product(Box::new([self, right]))
    }

    fn value(&self, place: &Place) -> Matrix {
        let scaled = |matrix: Matrix| matrix.map(|cell| cell / place.member.scale);
        let row = |cells: Vec<Complex64>| Matrix { rows: 1, cols: cells.len(), cells };
        match *self {
            Self::Input => place.member.unit.clone(),
            Self::Factor(part) => place.matrix(part),
            Self::Scaled(part) => scaled(place.matrix(part)),
            Self::Row(part) => scaled(place.vector(part)),
            Self::Diagonal(part, [rows, cols]) => {
                let values = Self::Row(part).value(place).cells;
                Matrix::from_fn(rows, cols, |i, j| if i == j { values[i] } else { Complex64::ZERO })
            }
            Self::Sorted(part) => {
                let mut values = Self::Row(part).value(place);
                values.cells.sort_by(|a, b| b.re.total_cmp(&a.re));
                values
            }
            Self::PowerSums(part, count) => {
                let values = Self::Row(part).value(place).cells;
                row((1..=count as u32).map(|k| values.iter().map(|it| it.powu(k)).sum()).collect())
            }
            Self::Identity(side) => Matrix::eye(side, side),
            Self::Known(ref values) => row(values.clone()),
            Self::Adjoint(ref term) => term.value(place).adjoint(),
            Self::UnitColumns(ref term) => {
                let matrix = term.value(place);
                let size =
                    |col| (0..matrix.rows).map(|i| matrix[(i, col)].norm()).fold(0.0, f64::max);
                let sizes: Vec<_> = (0..matrix.cols).map(size).collect();
                Matrix::from_fn(matrix.rows, matrix.cols, |i, j| matrix[(i, j)] / sizes[j])
            }
            Self::Product(ref factors) => factors[0].value(place).times(&factors[1].value(place)),
        }
    }

    fn python(&self) -> String {
        match self {
            Self::Input => "scaled(x)".into(),
            Self::Factor(part) => format!("parts[{part}]"),
            Self::Scaled(part) => format!("scaled(parts[{part}])"),
            Self::Row(part) => format!("scaled([parts[{part}]])"),
            Self::Diagonal(part, [rows, cols]) => {
                format!("diagonal(scaled([parts[{part}]])[0], {rows}, {cols})")
            }
            Self::Sorted(part) => {
                format!("scaled([sorted(parts[{part}], key=lambda v: -v.real)])")
            }
            Self::PowerSums(part, count) => format!(
                "[[sum((v / scale) ** (k + 1) for v in parts[{part}]) for k in range({count})]]"
            ),
            Self::Identity(side) => format!("diagonal([1] * {side}, {side}, {side})"),
            Self::Known(values) => {
                let values = values.iter().map(|value| match value.im {
                    0.0 => format!("{:?}", value.re),
                    _ => format!("complex({:?}, {:?})", value.re, value.im),
                });
                format!("[[{}]]", values.collect::<Vec<_>>().join(", "))
            }
            Self::Adjoint(term) => format!("adjoint({})", term.python()),
            Self::UnitColumns(term) => format!("unit_columns({})", term.python()),
            Self::Product(both) => format!("times({}, {})", both[0].python(), both[1].python()),
        }
    }
}

/// The functions that [`Term::python`] calls, with their parameters and bodies.
const HELPERS: [(&str, &str, &str); 5] = [
    ("scaled", "a", "[[v / scale for v in row] for row in a]"),
    ("diagonal", "d, m, n", "[[d[i] if i == j else 0 for j in range(n)] for i in range(m)]"),
    ("adjoint", "a", "[[v.conjugate() for v in col] for col in zip(*a)]"),
    ("unit_columns", "a", "list(zip(*([v / max(map(abs, c)) for v in c] for c in zip(*a))))"),
    ("times", "a, b", "[[sum(p * q for p, q in zip(r, c)) for c in zip(*b)] for r in a]"),
];

/// Two matrices whose entries must agree within a bound.
pub struct Relation {
    /// Names the equation in a finding.
    pub cause: &'static str,
    pub sides: [Term; 2],
    pub bound: f64,
}

impl Relation {
    pub fn new(cause: &'static str, left: Term, right: Term, bound: f64) -> Self {
        Self { cause, sides: [left, right], bound }
    }

    /// The `count` columns of a matrix are orthonormal.
    pub fn orthonormal(stack: &Stack, columns: Term, count: usize) -> Self {
        let gram = columns.clone().adjoint().times(columns);
        Self::new("orthogonality", gram, Term::Identity(count), 2.0 * stack.rounding())
    }

    fn mismatch(&self, stack: &Stack, place: &Place, is_record: bool) -> Option<Mismatch> {
        let [left, right] = [0, 1].map(|side| self.sides[side].value(place));
        let gaps = left.cells.iter().zip(&right.cells).map(|(a, b)| (a - b).norm_sqr().sqrt());
        let worst = gaps.max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
        if worst <= self.bound {
            return None;
        }
        let entries = stack.shape.unravel(place.position).into_iter();
        let index: String = entries.map(|entry| format!("[{entry}]")).collect();
        let [left, right] = [0, 1].map(|side| self.sides[side].python());
        let mut lines = vec![format!("x, scale = args[0]{index}, {:?}", place.member.scale)];
        lines.push(match is_record {
            true => format!("parts = [part{index} for part in result]"),
            false => format!("parts = [result{index}]"),
        });
        let used = HELPERS.iter().filter(|(name, ..)| left.contains(name) || right.contains(name));
        lines.extend(
            used.map(|(name, params, body)| format!("def {name}({params}): return {body}")),
        );
        lines.push(format!("left, right = {left}, {right}"));
        lines.push("gaps = [abs(p - q) for a, b in zip(left, right) for p, q in zip(a, b)]".into());
        lines.push(format!("assert all(gap <= {:?} for gap in gaps), max(gaps)", self.bound));
        let cause = Some(stack.cause()).filter(|cause| !cause.is_empty()).unwrap_or(self.cause);
        let got = format!("off by {worst:.1e} in its {}", self.cause);
        let wanted = format!("at most {:.1e}", self.bound);
        Some(Mismatch::new(
            FindingKind::Accuracy,
            cause,
            got,
            wanted,
            Check::Formula(lines.join("\n")),
        ))
    }
}

/// One member of the stack, and the result's arrays.
struct Place<'a> {
    member: &'a Member,
    position: usize,
    parts: &'a [&'a HostArray],
}

impl Place<'_> {
    fn matrix(&self, part: usize) -> Matrix {
        let x = self.parts[part];
        let side = |back: usize| x.shape()[x.ndim() - back];
        Matrix::from_stack(x.data(), self.position, side(2), side(1))
    }

    fn vector(&self, part: usize) -> Matrix {
        let x = self.parts[part];
        Matrix::from_stack(x.data(), self.position, 1, x.shape()[x.ndim() - 1])
    }
}

/// A result of the given form in which each member's relations hold. A member whose norm is not
/// finite in its dtype goes unjudged, and so does one without relations.
pub fn satisfying(
    stack: Stack,
    form: Expected,
    relations: impl Fn(&Stack, &Member) -> Vec<Relation> + 'static,
) -> Expected {
    let names: Vec<_> = match &form {
        Expected::Record(fields) => fields.iter().map(|(name, _)| name.clone()).collect(),
        _ => Vec::new(),
    };
    let own = stack.clone();
    stack.lenient(form.then(move |result| {
        let parts: Vec<_> = match result {
            Value::Record(fields) => {
                let named = |name| fields.iter().find(|(key, _)| key == name)?.1.as_array();
                names.iter().filter_map(named).collect()
            }
            other => other.arrays(),
        };
        let elements =
            parts.iter().map(|part| part.size()).sum::<usize>() / own.members.len().max(1);
        let mut judgement = Judgement::default();
        for (position, member) in own.members.iter().enumerate() {
            let Some(member) = member.as_ref().filter(|it| own.is_finite(it)) else { continue };
            let (place, relations) =
                (Place { member, position, parts: &parts }, relations(&own, member));
            judgement.judged += if relations.is_empty() { 0 } else { elements as u64 };
            let misses =
                relations.iter().filter_map(|it| it.mismatch(&own, &place, !names.is_empty()));
            misses.for_each(|mismatch| judgement.push(mismatch));
        }
        judgement
    }))
}
