//! Values as Python source, exact to the bit but for the payload of a NaN.

use std::fmt::Write;

use pyo3::prelude::*;

use super::{Script, callee};
use crate::{
    array::{DType, HostArray, Kind, Scalar, Slice, Value, View},
    backends::python::{dtype_source, views::chunk_sides},
};

/// Up to this size, an array is written as nested lists.
const MAX_NESTED: usize = 32;

/// Past this many characters, a list is compressed if that makes it shorter.
const MAX_READABLE: usize = 1500;

impl Script<'_> {
    /// The statements that set a variable to an array. The base of a view may be kept as well.
    pub(super) fn array(
        &self,
        py: Python<'_>,
        name: &str,
        array: &HostArray,
        keeps_base: bool,
    ) -> String {
        let has_layout = self.runtime.backend.laid_out(py, array).is_ok_and(|it| it.is_some());
        let Some((base, view)) = array.base_and_view().filter(|_| has_layout) else {
            return format!("{name} = {}\n", self.contiguous(py, array));
        };
        let base_name = if keeps_base { &format!("{name}_base") } else { name };
        let view = match view {
            View::PermuteDims(axes) => {
                format!(
                    "{}({base_name}, {})",
                    self.function(self.runtime.backend.permute_name(py)),
                    tuple(axes)
                )
            }
            View::BroadcastTo(shape) => {
                format!("{}({base_name}, {shape})", self.function("broadcast_to"))
            }
            View::Rechunk(sides) => {
                format!("{base_name}.rechunk({})", tuple(chunk_sides(base.shape(), &sides)))
            }
            View::Slice { axis, slice } => {
                let mut key = vec![Value::Slice(Slice::default()); axis];
                key.push(Value::Slice(slice));
                key.extend((axis + 1 < base.ndim()).then_some(Value::Ellipsis));
                format!("{base_name}[{}]", self.key(&Value::Tuple(key)).trim_end_matches(','))
            }
        };
        format!("{base_name} = {}\n{name} = {view}\n", self.contiguous(py, &base))
    }

    fn contiguous(&self, py: Python<'_>, array: &HostArray) -> String {
        let (library, shape) = (self.library(), array.shape());
        let mut keywords = format!("dtype={}", dtype_source(&library.adapter, array.dtype()));
        if self.runtime.backend.0.device.is_some() {
            keywords += &format!(", {}=device", library.keyword("asarray", "device"));
        }
        let special = library.adapter.literals.get(array.dtype().name());
        let flat = match special {
            _ if array.size() == 0 => {
                return format!("{}({shape}, {keywords})", self.function("zeros"));
            }
            Some(template) => template.replace("{values}", &flat_list(py, array)),
            None if array.size() <= MAX_NESTED => {
                let values = nested(&mut array.iter(), shape);
                return format!("{}({values}, {keywords})", self.function("asarray"));
            }
            None => format!("{}({}, {keywords})", self.function("asarray"), flat_list(py, array)),
        };
        if shape.len() == 1 {
            flat
        } else {
            format!("{}({flat}, {shape})", self.function("reshape"))
        }
    }

    fn function(&self, name: &str) -> String {
        callee(&self.library().function_source(name))
    }
}

pub fn float(value: f64) -> String {
    match value {
        _ if !value.is_nan() => format!("{value:?}"),
        _ if value.is_sign_negative() => "-nan".into(),
        _ => "nan".into(),
    }
}

pub fn scalar(value: Scalar) -> String {
    match value {
        Scalar::Bool(value) => if value { "True" } else { "False" }.into(),
        Scalar::Int(value) => value.to_string(),
        Scalar::Float(value) => float(value),
        // `a + bj` is a sum, which loses infinities and the signs of zeros.
        Scalar::Complex(value) => format!("complex({}, {})", float(value.re), float(value.im)),
    }
}

/// A string literal in printable ASCII, whatever the text holds.
pub fn string(text: &str) -> String {
    let escape = |letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.into(),
        _ => format!("\\U{:08x}", u32::from(letter)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

pub fn tuple(items: Vec<impl ToString>) -> String {
    let items: Vec<_> = items.iter().map(ToString::to_string).collect();
    format!("({}{})", items.join(", "), if items.len() == 1 { "," } else { "" })
}

fn nested(values: &mut dyn Iterator<Item = Scalar>, shape: &[usize]) -> String {
    let Some((&side, inner)) = shape.split_first() else {
        return values.next().map(scalar).unwrap_or_default();
    };
    format!("[{}]", (0..side).map(|_| nested(values, inner)).collect::<Vec<_>>().join(", "))
}

/// The elements in one list, as briefly as they allow.
fn flat_list(py: Python<'_>, array: &HostArray) -> String {
    let elements: Vec<_> = array.iter().map(scalar).collect();
    let readable = repeated(&elements).unwrap_or_else(|| runs(array, &elements));
    let packed = (readable.len() > MAX_READABLE).then(|| packed(py, array).ok()).flatten();
    packed.filter(|packed| packed.len() < readable.len()).unwrap_or(readable)
}

/// `[a, b] * 100`, if the elements are a short pattern over and over.
fn repeated(elements: &[String]) -> Option<String> {
    let fits = |&period: &usize| {
        elements.len().is_multiple_of(period)
            && elements[period..] == elements[..elements.len() - period]
    };
    let period = (1..=(elements.len() / 4).min(MAX_NESTED)).find(fits)?;
    Some(format!("[{}] * {}", elements[..period].join(", "), elements.len() / period))
}

/// `[a, b] + [c] * 100 + list(range(5, 90)) + [d]`.
fn runs(array: &HostArray, elements: &[String]) -> String {
    let (mut parts, mut loose, mut at) = (Vec::new(), 0, 0);
    let listed = |items: &[String]| (!items.is_empty()).then(|| format!("[{}]", items.join(", ")));
    while at < elements.len() {
        let Some((len, run)) = run_at(array, elements, at) else {
            at += 1;
            continue;
        };
        parts.extend(listed(&elements[loose..at]));
        parts.push(run);
        at += len;
        loose = at;
    }
    parts.extend(listed(&elements[loose..]));
    parts.join(" + ")
}

/// The length and the source of the equal or consecutive values from a position on, if they are many.
fn run_at(array: &HostArray, elements: &[String], at: usize) -> Option<(usize, String)> {
    let equal = elements[at..].iter().take_while(|&element| *element == elements[at]).count();
    if equal > 4 {
        return Some((equal, format!("[{}] * {equal}", elements[at])));
    }
    let first = i128::from(i32::try_from(array.get(at).to_int()).ok()?);
    let counts = |&(position, count): &(usize, i128)| {
        let value = array.get(position);
        value.to_int() == count && value == Scalar::Int(count).cast(array.dtype())
    };
    let len = (at..elements.len()).zip(first..).take_while(counts).count();
    let range = format!("range({first}, {})", first + len as i128);
    (len > 8).then(|| match array.dtype().kind() {
        Kind::Float => (len, format!("list(map(float, {range}))")),
        Kind::Complex => (len, format!("list(map(complex, {range}))")),
        _ => (len, format!("list({range})")),
    })
}

/// The elements' bytes, compressed.
fn packed(py: Python<'_>, array: &HostArray) -> PyResult<String> {
    let stored = match array.dtype() {
        DType::Float16 | DType::BFloat16 => array.cast(DType::Float32),
        _ => array.clone(),
    };
    let part = stored.dtype().real();
    let width = part.itemsize().ilog2() as usize;
    let letter = match part.kind() {
        Kind::Bool => '?',
        Kind::Signed => ['b', 'h', 'i', 'q'][width],
        Kind::Unsigned => ['B', 'H', 'I', 'Q'][width],
        Kind::Float | Kind::Complex => ['f', 'd'][width - 2],
    };
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let compressed = py.import("zlib")?.call_method1("compress", (stored.data().as_bytes(), 9))?;
    let text: Vec<u8> = py.import("base64")?.call_method1("b85encode", (compressed,))?.extract()?;
    let mut bytes = "zlib.decompress(base64.b85decode(\n".to_owned();
    for line in text.chunks(92) {
        let _ = writeln!(bytes, "    \"{}\"", String::from_utf8_lossy(line));
    }
    Ok(if stored.dtype().is_complex() {
        format!("[complex(*z) for z in struct.iter_unpack(\"{order}2{letter}\", {bytes})))]")
    } else {
        format!("list(struct.unpack(\"{order}{}{letter}\", {bytes}))))", stored.size())
    })
}
