//! A call as it is really made. Running it and writing its reproducer both start from here.

use std::{borrow::Cow, convert::Infallible};

use super::spelling::Spelling;
use crate::{
    array::{Call, HostArray, Kind, Layout, Value},
    ops::Op,
    runtime::Out,
};

/// What `out` holds before the call. The gaps of a strided one hold another value.
const UNWRITTEN: i32 = 5;

/// A call whose arrays are slots, so that one array can stand in two places.
pub(crate) struct Plan<'a> {
    pub call: Call<usize>,
    /// The inputs in the order of [`Call::arrays`], then any fresh arrays for `out`.
    pub arrays: Vec<Cow<'a, HostArray>>,
    /// The slots that are passed as `out`.
    pub outs: Vec<usize>,
    way: Option<Out>,
    /// Whether the call gets `device=`, because no input tells it the device.
    pub on_device: bool,
}

impl<'a> Plan<'a> {
    pub fn new(op: &Op, call: &'a Call, has_device: bool) -> Self {
        let mut arrays: Vec<_> = call.arrays().into_iter().map(Cow::Borrowed).collect();
        if let Some(target) =
            arrays.first_mut().filter(|it| op.in_place && !is_writable(it.layout()))
        {
            *target = Cow::Owned(HostArray::new(target.shape().clone(), target.data().clone()));
        }
        let mut slots = 0..;
        let Ok(call) = call.try_map(|_| Ok::<_, Infallible>(slots.next().unwrap_or_default()));
        let on_device = has_device
            && arrays.is_empty()
            && call.keyword("device").is_none()
            && op.params.iter().any(|param| param.name == "device");
        Self { call, arrays, outs: Vec::new(), way: None, on_device }
    }

    /// The slots that a gradient is taken by.
    pub fn differentiable(&self) -> impl Iterator<Item = usize> {
        (0..self.arrays.len()).filter(|&slot| self.arrays[slot].dtype().kind() == Kind::Float)
    }

    /// Whether a slot is an `out` that takes every second element along its base's last axis.
    pub fn is_strided_out(&self, slot: usize) -> bool {
        self.way == Some(Out::Strided) && self.outs.contains(&slot)
    }

    /// Adds an `out` that fits the plain call's result; `None` if none can be passed in this way.
    pub fn with_out(mut self, spelling: &Spelling, way: Out, plain: &Value) -> Option<Self> {
        self.way = Some(way);
        let offered = spelling.out.as_ref()?;
        for result in plain.as_items().unwrap_or(std::slice::from_ref(plain)) {
            let slot = self.out_slot(way, result.as_array()?)?;
            self.outs.push(slot);
        }
        let mut outs: Vec<_> = self.outs.iter().copied().map(Value::Array).collect();
        if way == Out::Positional {
            for name in offered.preceded_by.as_ref()?.get(self.call.args.len()..)? {
                let given = self.call.kwargs.iter().position(|(key, _)| *key == name.name);
                self.call.args.push(match given {
                    Some(at) => self.call.kwargs.remove(at).1,
                    None => name.defaults_to_none.then_some(Value::None)?,
                });
            }
            self.call.args.extend(outs);
        } else {
            let out = if outs.len() == 1 { outs.pop()? } else { Value::Tuple(outs) };
            self.call.kwargs.push((offered.name.clone(), out));
        }
        (!self.outs.is_empty()).then_some(self)
    }

    fn out_slot(&mut self, way: Out, result: &HostArray) -> Option<usize> {
        let (dtype, shape) = (result.dtype(), result.shape());
        let layout = match way {
            Out::Aliased if self.outs.is_empty() => {
                return self.arrays.iter().position(|input| {
                    input.dtype() == dtype && input.shape() == shape && is_writable(input.layout())
                });
            }
            Out::Strided => Layout::Stepped { axis: shape.len().checked_sub(1)?, step: 2 },
            _ => Layout::Contiguous,
        };
        let fresh = HostArray::full(dtype, shape.clone(), UNWRITTEN.into());
        self.arrays.push(Cow::Owned(fresh.with_layout(layout).ok()?));
        Some(self.arrays.len() - 1)
    }
}

/// Whether writing to an array of this layout is defined.
fn is_writable(layout: &Layout) -> bool {
    !matches!(layout, Layout::Broadcast { .. })
}
