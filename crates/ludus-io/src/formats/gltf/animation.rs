//! The nodes as the animations have them at one time. The formulas are those of glTF 2.0, appendix C.

use super::document::{Document, EXPORT_AGAIN, Extensions, Place};
use super::tree::VISIBILITY;
use crate::LoadOptions;
use crate::report::Report;
use glam::DQuat;
use gltf::json::scene::UnitQuaternion;
use gltf::json::{Accessor, Index, Node};
use ludus_core::{Error, ErrorCode, Result};
use serde::Deserialize;
use std::collections::HashSet;

#[derive(Deserialize)]
struct Animation {
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Channel {
    sampler: Index<Sampler>,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<Index<Node>>,
    path: String,
    #[serde(default)]
    extensions: Extensions,
}

impl Target {
    /// The node that it moves, if any, and the path to the property. `KHR_animation_pointer` can name any property.
    fn property(&self) -> (Option<Index<Node>>, &str) {
        let pointer = self.extensions.get("KHR_animation_pointer").and_then(|it| it["pointer"].as_str());
        let Some(pointer) = pointer.filter(|_| self.path == "pointer") else { return (self.node, &self.path) };
        let of_node = || {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            Some((Some(Index::new(node.parse().ok()?)), path))
        };
        of_node().unwrap_or((None, pointer))
    }
}

#[derive(Deserialize)]
struct Sampler {
    input: Index<Accessor>,
    output: Index<Accessor>,
    #[serde(default)]
    interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

/// Unless one is named, every animation plays that moves nothing which an earlier one does.
pub fn pose_nodes(document: &mut Document, options: &LoadOptions, report: &mut Report) -> Result<()> {
    let mut nodes = std::mem::take(&mut document.root.nodes);
    pose(&mut nodes, document, options, report).map(|()| document.root.nodes = nodes)
}

fn pose(nodes: &mut [Node], document: &Document, options: &LoadOptions, report: &mut Report) -> Result<()> {
    let (all, mut moved) = (&document.root.animations, HashSet::new());
    let Some(seconds) = options.seconds.or(options.animation.as_ref().map(|_| 0.0)) else {
        if !all.is_empty() {
            report.note(&document.at("animations"), "the scene is at rest; --time poses its animations");
        }
        return Ok(());
    };
    let names = Vec::from_iter(
        all.iter().enumerate().map(|(it, own)| own["name"].as_str().map_or(it.to_string(), String::from)),
    );
    let find = |name: &String| {
        names.iter().position(|it| it == name).or(name.parse().ok().filter(|&it| it < all.len())).ok_or_else(|| {
            let help =
                if all.is_empty() { "it has none".into() } else { format!("it has \"{}\"", names.join("\", \"")) };
            Error::new(ErrorCode::InvalidSettings, format!("the file has no animation \"{name}\""), help)
        })
    };
    let chosen = options.animation.as_ref().map(find).transpose()?;
    if all.is_empty() {
        report.note(&document.at("animations"), "the file has no animation to pose");
    }
    for index in chosen.map_or(0..all.len(), |it| it..it + 1) {
        let place = document.at(format!("animations/{index}"));
        let Animation { channels, samplers } = Animation::deserialize(&all[index])
            .map_err(|error| place.error(format!("cannot read it: {error}"), EXPORT_AGAIN))?;
        let properties = channels.iter().map(|it| it.target.property());
        let targets = Vec::from_iter(properties.filter_map(|(node, path)| Some((node?.value(), path.to_owned()))));
        if targets.iter().any(|it| moved.contains(it)) {
            let name = &names[index];
            report.note(&place, format!("the animation \"{name}\" is left out, since an earlier one moves the same nodes; --animation chooses it"));
            continue;
        }
        moved.extend(targets);
        for Channel { sampler, target } in channels {
            let keys = Keys { document, sampler: place.follow(&samplers, sampler, "sampler")?, seconds, place: &place };
            let (node, path) = target.property();
            node.map(|it| place.follow(nodes, it, "node")).transpose()?;
            let narrowed = |values: Vec<f64>| Vec::from_iter(values.into_iter().map(|it| it as f32));
            match (node.map(|it| &mut nodes[it.value()]), path) {
                (Some(node), "translation") => node.translation = narrowed(keys.value::<3>()?).try_into().ok(),
                (Some(node), "scale") => node.scale = narrowed(keys.value::<3>()?).try_into().ok(),
                (Some(node), "rotation") => {
                    node.rotation = narrowed(keys.value::<4>()?).try_into().ok().map(UnitQuaternion)
                }
                (Some(node), "weights") => node.weights = Some(narrowed(keys.value::<1>()?)),
                (Some(node), "extensions/KHR_node_visibility/visible") => {
                    let own = serde_json::json!({"visible": keys.value::<1>()?[0] != 0.0});
                    node.extensions.get_or_insert_default().others.insert(VISIBILITY.into(), own);
                }
                // glTF ignores a channel that has no node.
                (None, "translation" | "scale" | "rotation" | "weights") => {}
                (_, path) => report.loss(&place, format!("an animation of \"{path}\" is not played")),
            }
        }
    }
    Ok(())
}

struct Keys<'a> {
    document: &'a Document<'a>,
    sampler: &'a Sampler,
    seconds: f64,
    place: &'a Place<'a>,
}

impl Keys<'_> {
    /// Before the first key and after the last, it is that key's. Four components are a rotation.
    fn value<const N: usize>(&self) -> Result<Vec<f64>> {
        let &Sampler { input, output, interpolation } = self.sampler;
        let times = self.document.read::<1>(input, self.place)?.into_flattened();
        let values = self.document.read::<N>(output, self.place)?.into_flattened();
        // A spline has a tangent before each value, and one after it.
        let rows = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = if N == 1 { values.len() / (rows * times.len()).max(1) } else { N };
        if values.is_empty() || values.len() != times.len() * rows * width || !times.is_sorted() {
            let message = format!(
                "a sampler's {} times are out of order, or do not go with its {} numbers",
                times.len(),
                values.len()
            );
            return Err(self.place.error(message, EXPORT_AGAIN));
        }
        let row = |key: usize, row: usize| &values[(key * rows + row) * width..][..width];
        let next = times.partition_point(|&time| time <= f64::from(self.seconds as f32));
        if next == 0 || next == times.len() || interpolation == Interpolation::Step {
            return Ok(row(next.saturating_sub(1), rows / 2).into());
        }
        let span = times[next] - times[next - 1];
        let (t, [before, after]) =
            ((self.seconds - times[next - 1]) / span, [next - 1, next].map(|key| row(key, rows / 2)));
        let terms = match interpolation {
            Interpolation::CubicSpline => vec![
                (before, (2.0 * t - 3.0) * t * t + 1.0),
                (row(next - 1, 2), span * t * (t - 1.0) * (t - 1.0)),
                (after, (3.0 - 2.0 * t) * t * t),
                (row(next, 0), span * t * t * (t - 1.0)),
            ],
            _ if N == 4 => return Ok(DQuat::from_slice(before).slerp(DQuat::from_slice(after), t).to_array().into()),
            _ => vec![(before, 1.0 - t), (after, t)],
        };
        Ok((0..width).map(|place| terms.iter().map(|(row, weight)| row[place] * weight).sum()).collect())
    }
}
