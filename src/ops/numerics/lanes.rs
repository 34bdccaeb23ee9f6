//! An array seen as lanes: the runs of elements that are reduced or transformed together.

use super::gradient_by;
use crate::{
    HostArray, Scalar, Shape,
    array::{Call, Offsets},
    verdict::{Accept, Expected},
};

pub struct Lanes {
    shape: Shape,
    /// The axes that a lane runs along, the slowest first.
    axes: Vec<usize>,
}

impl Lanes {
    /// `None` if an axis is out of range or named twice.
    pub fn new(shape: &Shape, axes: &[i64]) -> Option<Self> {
        let axes: Vec<_> = axes.iter().map(|&axis| shape.axis(axis)).collect::<Option<_>>()?;
        let distinct = (0..axes.len()).all(|at| !axes[..at].contains(&axes[at]));
        distinct.then(|| Self { shape: shape.clone(), axes })
    }

    /// The lanes that a call's `axis` names, and the result's shape under its `keepdims`.
    pub fn of_reduction(x: &HostArray, call: &Call) -> Option<(Self, Shape)> {
        let every = || Some((0..x.ndim() as i64).collect());
        let lanes =
            Self::new(x.shape(), &call.given("axis").map_or_else(every, |it| it.as_ints())?)?;
        let shape = if call.flag("keepdims", false) { lanes.collapsed() } else { lanes.kept() };
        Some((lanes, shape))
    }

    fn kept_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.shape.len()).filter(|axis| !self.axes.contains(axis))
    }

    /// The shape without the lanes' axes.
    pub fn kept(&self) -> Shape {
        self.kept_axes().map(|axis| self.shape[axis]).collect()
    }

    /// The shape with the lanes' axes at length 1.
    pub fn collapsed(&self) -> Shape {
        self.axes.iter().fold(self.shape.clone(), |shape, &axis| shape.with_side(axis, 1))
    }

    /// The shape of one lane.
    pub fn sides(&self) -> Shape {
        self.axes.iter().map(|&axis| self.shape[axis]).collect()
    }

    /// The elements in one lane.
    pub fn length(&self) -> usize {
        self.sides().size()
    }

    /// The row-major position of every element, lane after lane.
    pub fn positions(&self) -> Offsets {
        let strides = self.shape.strides();
        let order = self.kept_axes().chain(self.axes.iter().copied());
        let (sides, strides): (Vec<_>, Vec<_>) =
            order.map(|axis| (self.shape[axis], strides[axis])).unzip();
        Shape::from(sides).offsets(0, &strides)
    }

    /// Calls `visit` with the elements of each lane in turn.
    pub fn for_each(&self, x: &HostArray, visit: &mut dyn FnMut(&[Scalar])) {
        let (mut positions, length) = (self.positions(), self.length());
        let mut lane = Vec::with_capacity(length);
        for _ in 0..self.kept().size() {
            lane.clear();
            lane.extend(positions.by_ref().take(length).map(|position| x.get(position)));
            visit(&lane);
        }
    }

    /// One verdict for each lane.
    pub fn reduce(&self, x: &HostArray, mut rule: impl FnMut(&[Scalar]) -> Accept) -> Vec<Accept> {
        let mut each = Vec::new();
        self.for_each(x, &mut |lane| each.push(rule(lane)));
        each
    }

    /// The gradient by `x`, from that by each lane. `None` leaves a lane unjudged.
    pub fn gradient(
        &self,
        x: &HostArray,
        rule: &dyn Fn(&[f64]) -> Option<Vec<Accept>>,
    ) -> Expected {
        let (mut each, mut positions) = (vec![Accept::Unspecified; x.size()], self.positions());
        self.for_each(x, &mut |lane| {
            let lane: Vec<_> = lane.iter().map(|value| value.to_f64()).collect();
            let mut slopes = rule(&lane).into_iter().flatten();
            for position in positions.by_ref().take(lane.len()) {
                each[position] = slopes.next().unwrap_or(Accept::Unspecified);
            }
        });
        Expected::Tuple(vec![gradient_by(x, each)])
    }
}
