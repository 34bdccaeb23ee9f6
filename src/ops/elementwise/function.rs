//! What describes one elementwise function.

use std::sync::Arc;

use num_complex::Complex64;

use crate::{
    DType, DTypeSet, Scalar,
    array::{FloatInfo, Kind},
    ops::{Version, cases},
    verdict::Accept,
};

/// What a rule for one element depends on, besides its operands.
#[derive(Clone, Copy)]
pub struct Context {
    /// The dtype that the operands promote to.
    pub dtype: DType,
    /// Its limits, or those of `float64` if it is not a floating-point dtype.
    pub info: FloatInfo,
    pub version: Version,
    /// Whether to compute in high precision, and not just to screen.
    pub precise: bool,
}

/// The acceptable results for one element of each operand.
pub type Rule = Arc<dyn Fn(&[Scalar], &Context) -> Accept + Send + Sync>;

/// The partial derivatives at a point; NaN where there is none.
pub type Slopes = Arc<dyn Fn([f64; 3]) -> [f64; 3] + Send + Sync>;

/// The dtype of the result, given the one that the operands promote to.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Same,
    Bool,
    Real,
}

/// What an integer second operand may hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Second {
    Any,
    Divisor,
    Exponent,
    Shift,
}

/// An elementwise function: its dtypes, and for each kind of dtype its rule.
#[derive(Clone)]
pub struct Function {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// The year that the standard added it; `None` for NumPy's own.
    pub since: Option<u16>,
    pub arity: usize,
    pub dtypes: DTypeSet,
    pub output: Output,
    pub second: Second,
    /// Whether its operands may differ in dtype.
    pub promotes: bool,
    /// Whether its value jumps at whole numbers or halfway between them.
    pub has_steps: bool,
    /// The year from which it takes dtypes that are not complex.
    pub real_since: u16,
    /// An interval of ordinary real arguments.
    pub interval: (f64, f64),
    /// The name of its operator without the underscores, such as `truediv`.
    pub operator: Option<&'static str>,
    pub slopes: Option<Slopes>,
    integer: Option<Rule>,
    real: Option<Rule>,
    complex: Option<Rule>,
}

/// An operand that a rule ignores reads as the first.
#[inline]
fn operand(operands: &[Scalar], place: usize) -> Scalar {
    *operands.get(place).unwrap_or(&operands[0])
}

impl Function {
    pub fn unary(name: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            since: Some(2021),
            arity: 1,
            dtypes: DTypeSet::EMPTY,
            output: Output::Same,
            second: Second::Any,
            promotes: true,
            has_steps: false,
            real_since: 2021,
            interval: (-8.0, 8.0),
            operator: None,
            slopes: None,
            integer: None,
            real: None,
            complex: None,
        }
    }

    pub fn binary(name: &'static str) -> Self {
        Self { arity: 2, ..Self::unary(name) }
    }

    pub fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub fn since(self, year: u16) -> Self {
        Self { since: Some(year), ..self }
    }

    pub fn numpy_only(self) -> Self {
        Self { since: None, ..self }
    }

    pub fn operator(self, name: &'static str) -> Self {
        Self { operator: Some(name), ..self }
    }

    pub fn output(self, output: Output) -> Self {
        Self { output, ..self }
    }

    pub fn second(self, second: Second) -> Self {
        Self { second, ..self }
    }

    pub fn interval(self, low: f64, high: f64) -> Self {
        Self { interval: (low, high), ..self }
    }

    /// Sets the derivative of a function of one argument.
    pub fn slope(self, slope: fn(f64) -> f64) -> Self {
        Self { slopes: Some(Arc::new(move |[x, ..]| [slope(x), 0.0, 0.0])), ..self }
    }

    /// Sets the partial derivatives of a function of two arguments.
    pub fn slopes(self, slopes: fn(f64, f64) -> (f64, f64)) -> Self {
        let both = move |[x, y, _]: [f64; 3]| {
            let (by_x, by_y) = slopes(x, y);
            [by_x, by_y, 0.0]
        };
        Self { slopes: Some(Arc::new(both)), ..self }
    }

    /// Adds dtypes, and sets the rule of their kinds.
    pub fn rule(mut self, dtypes: DTypeSet, rule: Rule) -> Self {
        self.dtypes = self.dtypes.union(dtypes);
        for dtype in dtypes.iter() {
            *match dtype.kind() {
                Kind::Float => &mut self.real,
                Kind::Complex => &mut self.complex,
                _ => &mut self.integer,
            } = Some(rule.clone());
        }
        self
    }

    /// Sets the exact result on integers or booleans. `None`, and overflow, are unspecified.
    pub fn exact(self, dtypes: DTypeSet, value: fn(i128, i128, DType) -> Option<i128>) -> Self {
        let rule = move |operands: &[Scalar], context: &Context| {
            let (low, high) = context.dtype.integer_range().unwrap_or_default();
            match value(operands[0].to_int(), operand(operands, 1).to_int(), context.dtype) {
                Some(value) if context.dtype == DType::Bool => Accept::exactly(value != 0),
                Some(value) if (low..=high).contains(&value) => Accept::Exactly(Scalar::Int(value)),
                _ => Accept::Unspecified,
            }
        };
        self.rule(dtypes, Arc::new(rule))
    }

    /// [`Function::exact`] on the integers.
    pub fn integer(self, value: fn(i128, i128, DType) -> Option<i128>) -> Self {
        self.exact(DTypeSet::INTEGER, value)
    }

    /// Sets the rule on real floats.
    pub fn real(self, rule: impl Fn(f64, f64, &Context) -> Accept + Send + Sync + 'static) -> Self {
        let rule = move |operands: &[Scalar], context: &Context| {
            rule(operands[0].to_f64(), operand(operands, 1).to_f64(), context)
        };
        self.rule(cases::FLOATS, Arc::new(rule))
    }

    /// Sets the rule on complex numbers.
    pub fn complex(
        self,
        rule: impl Fn(Complex64, Complex64, &Context) -> Accept + Send + Sync + 'static,
    ) -> Self {
        let rule = move |operands: &[Scalar], context: &Context| {
            rule(operands[0].to_complex(), operand(operands, 1).to_complex(), context)
        };
        self.rule(DTypeSet::COMPLEX, Arc::new(rule))
    }

    /// Makes it a test, with a boolean result.
    pub fn test(self, dtypes: DTypeSet, holds: fn(Scalar, Scalar) -> bool) -> Self {
        let rule = move |operands: &[Scalar], _: &Context| {
            Accept::exactly(holds(operands[0], operand(operands, 1)))
        };
        self.output(Output::Bool).rule(dtypes, Arc::new(rule))
    }

    /// The rule for operands that promote to a dtype.
    pub fn rule_for(&self, dtype: DType) -> Option<&Rule> {
        let rule = match dtype.kind() {
            Kind::Float => &self.real,
            Kind::Complex => &self.complex,
            _ => &self.integer,
        };
        rule.as_ref().filter(|_| self.dtypes.contains(dtype))
    }
}
