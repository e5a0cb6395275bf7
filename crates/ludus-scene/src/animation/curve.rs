//! Animations, which are curves of keyframes on the properties of nodes.

use super::node::{LocalTransform, Pose};
use glam::DQuat;
use ludus_core::{Error, Result};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Animation {
    pub name: String,
    /// Its curves, or why they could not be read. A damaged animation fails only when it is played.
    pub curves: Result<Vec<Curve>>,
    /// Whether it plays when no animation is chosen.
    pub plays_by_default: bool,
}

impl Animation {
    /// Sets the properties that it animates to their values at a time, and leaves the others.
    pub fn apply(&self, seconds: f64, pose: &mut Pose) -> Result<()> {
        self.curves.as_ref().map_err(Error::clone)?.iter().try_for_each(|curve| curve.apply(seconds, pose))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Translation,
    /// A quaternion, with its real part last.
    Rotation,
    Scale,
    /// One number for each morph target.
    Weights,
    /// The node is hidden where the number is zero.
    Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    /// Rotations are interpolated spherically.
    Linear,
    /// A cubic Hermite spline. Each key holds its in-tangent, its value and its out-tangent, in that order.
    Cubic,
}

/// The keyframes of one property of one node.
#[derive(Clone, Debug)]
pub struct Curve {
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// The time of each key in seconds, in rising order. Curves often share them.
    pub times: Arc<[f64]>,
    /// The numbers of all keys, one key after another.
    pub values: Arc<[f64]>,
}

impl Curve {
    /// Whether there are keys, in order, and each has all of its numbers.
    pub fn is_well_formed(&self) -> bool {
        self.layout().is_some() && self.times.is_sorted()
    }

    /// The rows of a key and the numbers of a row, if the arrays go together.
    fn layout(&self) -> Option<(usize, usize)> {
        let rows = if self.interpolation == Interpolation::Cubic { 3 } else { 1 };
        let width = match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights | Property::Visibility => self.values.len() / (rows * self.times.len()).max(1),
        };
        (!self.values.is_empty() && self.values.len() == self.times.len() * rows * width).then_some((rows, width))
    }

    /// The value at a time. Before the first key and after the last, it is that key's.
    ///
    /// glTF 2.0, section 3.11, "Animations", and appendix C, "Animation Sampler Interpolation Modes".
    fn sample(&self, seconds: f64) -> Option<Vec<f64>> {
        let (times, (rows, width)) = (&self.times, self.layout()?);
        let row = |key: usize, row: usize| &self.values[(key * rows + row) * width..][..width];
        // Files hold their times in single precision, and a time such as 0.1 must reach the key that stands for it.
        let next = times.partition_point(|&time| time <= f64::from(seconds as f32));
        if next == 0 || next == times.len() || self.interpolation == Interpolation::Step {
            return Some(row(next.saturating_sub(1), rows / 2).into());
        }
        let span = times[next] - times[next - 1];
        let (t, [before, after]) = ((seconds - times[next - 1]) / span, [next - 1, next].map(|key| row(key, rows / 2)));
        let terms: &[(&[f64], f64)] = match self.interpolation {
            Interpolation::Cubic => &[
                (before, (2.0 * t - 3.0) * t * t + 1.0),
                (row(next - 1, 2), span * t * (t - 1.0) * (t - 1.0)),
                (after, (3.0 - 2.0 * t) * t * t),
                (row(next, 0), span * t * t * (t - 1.0)),
            ],
            _ if self.property == Property::Rotation => {
                return Some(DQuat::from_slice(before).slerp(DQuat::from_slice(after), t).to_array().into());
            }
            _ => &[(before, 1.0 - t), (after, t)],
        };
        Some((0..width).map(|place| terms.iter().map(|(row, weight)| row[place] * weight).sum()).collect())
    }

    /// Sets its property to the value at a time.
    pub fn apply(&self, seconds: f64, pose: &mut Pose) -> Result<()> {
        let (Some(node), Some(value)) = (pose.nodes.get_mut(self.node), self.sample(seconds)) else {
            return Err(self.misfit());
        };
        match (self.property, &mut node.transform) {
            (Property::Translation, LocalTransform::Trs { translation: vector, .. })
            | (Property::Scale, LocalTransform::Trs { scale: vector, .. }) => {
                *vector = rounded(&value, vector.to_array()).into()
            }
            (Property::Rotation, LocalTransform::Trs { rotation, .. }) => {
                *rotation = DQuat::from_array(rounded(&value, rotation.to_array()))
            }
            (Property::Weights, _) => node.weights = Some(value.iter().map(|&it| it as f32).collect()),
            (Property::Visibility, _) => node.is_visible = value[0] != 0.0,
            (_, LocalTransform::Matrix(_)) => {}
        }
        Ok(())
    }

    pub(super) fn misfit(&self) -> Error {
        Error::invalid_scene(
            format!("a curve of node {} has no such node, or its times do not go with its numbers", self.node),
            "name one of the rig's nodes, and give rising times with a whole key for each",
        )
    }
}

/// A sample in single precision, which is all that keys are exported in. If the present value rounds to the same, it
/// stays, so that a node in map coordinates keeps its digits while a curve holds it still.
fn rounded<const N: usize>(sample: &[f64], present: [f64; N]) -> [f64; N] {
    let single: [f32; N] = std::array::from_fn(|k| sample[k] as f32);
    if single.map(f32::to_bits) == present.map(|it| (it as f32).to_bits()) { present } else { single.map(f64::from) }
}
