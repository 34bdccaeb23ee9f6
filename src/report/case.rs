//! A call as it is stored: bit for bit, on any machine, and short where values repeat.

use std::fmt::{self, Write};

use num_complex::Complex64;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

use crate::{
    Error, Result,
    array::{Call, DType, DTypeSet, Data, HostArray, Layout, Scalar, Shape, Slice, Value},
    error::require,
    runtime::{Mode, Out},
    verdict::describe,
};

/// A call, and how it is made.
#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    /// The op and its arguments.
    pub call: Call,
    /// Plain, with `out`, or for the gradient.
    pub mode: Mode,
}

impl Case {
    /// The dtypes of the input arrays, and those that arguments ask for.
    pub fn dtypes(&self) -> DTypeSet {
        fn of(value: &Value) -> DTypeSet {
            match value {
                Value::Array(array) => array.dtype().into(),
                Value::DType(dtype) => (*dtype).into(),
                Value::Tuple(items) | Value::List(items) => all(&mut items.iter()),
                _ => DTypeSet::EMPTY,
            }
        }
        fn all(values: &mut dyn Iterator<Item = &Value>) -> DTypeSet {
            values.map(of).fold(DTypeSet::EMPTY, DTypeSet::union)
        }
        all(&mut self.call.values())
    }

    /// The number of elements in all input arrays.
    pub fn size(&self) -> usize {
        self.call.arrays().iter().map(|array| array.size()).sum()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let args = self.call.args.iter().map(describe);
        let kwargs =
            self.call.kwargs.iter().map(|(name, value)| format!("{name}={}", describe(value)));
        write!(f, "{}({})", self.call.op, args.chain(kwargs).collect::<Vec<_>>().join(", "))?;
        f.write_str(match self.mode {
            Mode::Plain => "",
            Mode::Gradient => ", the gradient of its sum",
            Mode::Out(Out::Keyword) => ", with out=",
            Mode::Out(Out::Positional) => ", with out by position",
            Mode::Out(Out::Strided) => ", with a strided out=",
            Mode::Out(Out::Aliased) => ", with an input as out=",
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredCase {
    op: String,
    args: Vec<Stored>,
    kwargs: Vec<(String, Stored)>,
    mode: Mode,
}

/// Numbers are text, since JSON has no NaN and many readers round integers to 53 bits.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stored {
    None,
    Ellipsis,
    Bool(bool),
    Int(String),
    Float(String),
    Complex(String, String),
    Str(String),
    DType(DType),
    Slice([Option<String>; 3]),
    Array { dtype: DType, shape: Vec<usize>, layout: Layout, bits: String },
    Tuple(Vec<Stored>),
    List(Vec<Stored>),
    Record(Vec<(String, Stored)>),
}

impl Serialize for Case {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Call { op, args, kwargs } = &self.call;
        let args = args.iter().map(store).collect();
        StoredCase { op: op.clone(), args, kwargs: store_fields(kwargs), mode: self.mode }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Case {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredCase { op, args, kwargs, mode } = StoredCase::deserialize(deserializer)?;
        let args = restore_items(args).map_err(D::Error::custom)?;
        let kwargs = restore_fields(kwargs).map_err(D::Error::custom)?;
        Ok(Self { call: Call { op, args, kwargs }, mode })
    }
}

fn store(value: &Value) -> Stored {
    let bits = |part: f64| format!("{:016x}", part.to_bits());
    match value {
        Value::None => Stored::None,
        Value::Ellipsis => Stored::Ellipsis,
        Value::Scalar(Scalar::Bool(flag)) => Stored::Bool(*flag),
        Value::Scalar(Scalar::Int(number)) => Stored::Int(number.to_string()),
        Value::Scalar(Scalar::Float(number)) => Stored::Float(bits(*number)),
        Value::Scalar(Scalar::Complex(number)) => Stored::Complex(bits(number.re), bits(number.im)),
        Value::Str(text) => Stored::Str(text.clone()),
        Value::DType(dtype) => Stored::DType(*dtype),
        Value::Slice(Slice { start, stop, step }) => {
            Stored::Slice([start, stop, step].map(|part| part.map(|part| part.to_string())))
        }
        Value::Array(array) => Stored::Array {
            dtype: array.dtype(),
            shape: array.shape().to_vec(),
            layout: array.layout().clone(),
            bits: encode(array.data()),
        },
        Value::Tuple(items) => Stored::Tuple(items.iter().map(store).collect()),
        Value::List(items) => Stored::List(items.iter().map(store).collect()),
        Value::Record(fields) => Stored::Record(store_fields(fields)),
    }
}

fn store_fields(fields: &[(String, Value)]) -> Vec<(String, Stored)> {
    fields.iter().map(|(name, value)| (name.clone(), store(value))).collect()
}

fn restore(stored: Stored) -> Result<Value> {
    let float = |text: &str| word(text, 8).map(f64::from_bits);
    Ok(match stored {
        Stored::None => Value::None,
        Stored::Ellipsis => Value::Ellipsis,
        Stored::Bool(flag) => flag.into(),
        Stored::Int(text) => Scalar::Int(integer(&text)?).into(),
        Stored::Float(text) => float(&text)?.into(),
        Stored::Complex(re, im) => Scalar::Complex(Complex64::new(float(&re)?, float(&im)?)).into(),
        Stored::Str(text) => Value::Str(text),
        Stored::DType(dtype) => dtype.into(),
        Stored::Slice(parts) => {
            let [start, stop, step] = parts.map(|part| part.as_deref().map(integer).transpose());
            Value::Slice(Slice { start: start?, stop: stop?, step: step? })
        }
        Stored::Array { dtype, shape, layout, bits } => {
            let shape = Shape::from(shape);
            let data = decode(&bits, dtype, shape.checked_size()?)?;
            HostArray::new(shape, data).with_layout(layout)?.into()
        }
        Stored::Tuple(items) => Value::Tuple(restore_items(items)?),
        Stored::List(items) => Value::List(restore_items(items)?),
        Stored::Record(fields) => Value::Record(restore_fields(fields)?),
    })
}

fn restore_items(items: Vec<Stored>) -> Result<Vec<Value>> {
    items.into_iter().map(restore).collect()
}

fn restore_fields(fields: Vec<(String, Stored)>) -> Result<Vec<(String, Value)>> {
    fields.into_iter().map(|(name, value)| Ok((name, restore(value)?))).collect()
}

fn integer<I: std::str::FromStr>(text: &str) -> Result<I> {
    text.parse().map_err(|_| Error::invalid(format_args!("{text:?} is not an integer in range")))
}

/// Reads exactly `width` bytes of hexadecimal digits.
fn word(text: &str, width: usize) -> Result<u64> {
    let digits = 2 * width;
    u64::from_str_radix(text, 16)
        .ok()
        .filter(|_| text.len() == digits)
        .ok_or_else(|| Error::invalid(format_args!("{text:?} is not {digits} hexadecimal digits")))
}

/// The places of a number's bytes in memory, from the most significant on.
fn significance(width: usize) -> impl Iterator<Item = usize> {
    (0..width).map(move |byte| if cfg!(target_endian = "big") { byte } else { width - 1 - byte })
}

/// Elements in hexadecimal, such as `3f800000 00000000*7`. A comma joins complex parts.
fn encode(data: &Data) -> String {
    let (dtype, mut text) = (data.dtype(), String::new());
    let elements: Vec<_> = data.as_bytes().chunks_exact(dtype.itemsize()).collect();
    for run in elements.chunk_by(|a, b| a == b) {
        for (place, part) in run[0].chunks_exact(dtype.real().itemsize()).enumerate() {
            let bits = significance(part.len()).fold(0, |bits, at| bits << 8 | u64::from(part[at]));
            let gap = if place > 0 {
                ","
            } else if text.is_empty() {
                ""
            } else {
                " "
            };
            let _ = write!(text, "{gap}{bits:0digits$x}", digits = 2 * part.len());
        }
        if run.len() > 1 {
            let _ = write!(text, "*{}", run.len());
        }
    }
    text
}

fn decode(text: &str, dtype: DType, size: usize) -> Result<Data> {
    let (width, mut bytes, mut missing) = (dtype.real().itemsize(), Vec::new(), size);
    for run in text.split_whitespace() {
        let (parts, count) = run.split_once('*').unwrap_or((run, "1"));
        let (count, mut element): (usize, _) = (integer(count)?, Vec::new());
        for part in parts.split(',') {
            let big_endian = word(part, width)?.to_be_bytes();
            element.extend(significance(width).map(|at| big_endian[8 - width + at]));
        }
        require!(element.len() == dtype.itemsize(), "{parts:?} is not one {dtype} element");
        require!(count <= missing, "the bits hold more than the {size} elements of the shape");
        missing -= count;
        bytes.extend(element.repeat(count));
    }
    require!(missing == 0, "the bits lack {missing} of the {size} elements of the shape");
    Data::from_bytes(dtype, &bytes)
}
