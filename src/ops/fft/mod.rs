//! The `fft` extension.

mod cases;
mod helpers;
mod transform;

use super::Op;
use crate::DTypeSet;

/// Which side of a transform is real. Its other side holds half of a symmetric spectrum.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Real {
    Neither,
    Input,
    Output,
}

#[derive(Debug, Clone, Copy)]
struct Transform {
    real: Real,
    /// Whether the exponent is positive, and `norm="backward"` divides by the length.
    inverse: bool,
    /// Whether it takes `s` and `axes` in place of `n` and `axis`.
    many_axes: bool,
}

pub fn ops() -> Vec<Op> {
    let transforms = [
        ("fft", Real::Neither, false, false),
        ("ifft", Real::Neither, true, false),
        ("fftn", Real::Neither, false, true),
        ("ifftn", Real::Neither, true, true),
        ("rfft", Real::Input, false, false),
        ("irfft", Real::Output, true, false),
        ("rfftn", Real::Input, false, true),
        ("irfftn", Real::Output, true, true),
        ("hfft", Real::Output, false, false),
        ("ihfft", Real::Input, true, false),
    ];
    let transforms = transforms
        .map(|(name, real, inverse, many_axes)| Transform { real, inverse, many_axes }.op(name));
    transforms.into_iter().chain(helpers::ops()).map(|op| op.since(2022)).collect()
}

impl Transform {
    /// The names of the keywords for the lengths and for the axes.
    fn keywords(self) -> [&'static str; 2] {
        if self.many_axes { ["s", "axes"] } else { ["n", "axis"] }
    }

    fn op(self, name: &str) -> Op {
        let [lengths, axes] = self.keywords();
        Op::new(format!("fft.{name}"))
            .array("x")
            .keyword(lengths, "None")
            .keyword(axes, if self.many_axes { "None" } else { "-1" })
            .keyword("norm", "'backward'")
            .out_when(match self.real {
                Real::Output => |_| true,
                // NumPy documents that `out` must fit the result after every axis.
                _ => |call| call.given("s").is_none(),
            })
            .dtypes(if self.real == Real::Input { DTypeSet::FLOAT } else { DTypeSet::COMPLEX })
            .generator(move |source, op, scope| self.case(source, op, scope))
            .reference(move |call, _| self.expected(call))
            .bench(move |source, op, shape, dtype| self.bench(source, op, shape, dtype))
    }
}
