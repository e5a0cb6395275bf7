//! Running a graph for a file. A file of radiance wants a result as it was before its ToneMap, and with nothing clipped.

use super::link_without;
use crate::document::{Format, PortType};
use crate::package::Package;
use crate::place::{Place, listed};
use crate::plan::{Plan, Root, Work, is_named};
use crate::step::{Action, Linked, Picture};
use ludus_scene::ErrorCode::RenderGraphConfiguration;
use ludus_scene::Result;

impl Plan {
    /// By its node or its target. With no name: the Present, or else the first colour, or else the first of all.
    pub fn find_root(&self, name: Option<&str>) -> Option<&Root> {
        let Some(name) = name else {
            let format = |root: &Root| self.resources[root.resource].format;
            return self.roots.iter().min_by_key(|it| {
                (it.kind != "Present", format(it).port_type() != PortType::ColorTexture, format(it).is_integer())
            });
        };
        let by_target = || self.roots.iter().find(|it| is_named(&self.resources[it.resource].id, name));
        self.roots.iter().find(|root| is_named(&root.id, name)).or_else(by_target)
    }
}

/// With `is_raw`, authored passes that follow the ToneMap are left out too. Without it, the ToneMap stays if any pass
/// follows it; otherwise frames are averaged first, as every other renderer's are.
pub fn link_picture(package: &Package, export: Option<&str>, is_raw: bool) -> Result<(Linked, Picture)> {
    let mut plan = package.plan.clone();
    let root = plan.find_root(export).cloned().ok_or_else(|| {
        let fault = Place::named(&package.library.root).fault(
            RenderGraphConfiguration,
            "the graph has no such export",
            "name one that it has",
        );
        fault.values(listed(plan.roots.iter().map(|it| &it.id)), export.unwrap_or_default())
    })?;
    let last = plan.writer(root.resource, root.version);
    let tone_map = last.and_then(|last| plan.tone_map_before(last)).filter(|_| root.encoded);
    let mut picture =
        Picture { resource: root.resource, tone_map: None, is_encoded: root.encoded, is_resolved: root.resolved };
    if tone_map.is_some() && tone_map != last && !is_raw {
        return Ok((link_without(package, plan, None)?, picture));
    }
    // Back from the result through Ludus's own filters, to the pass that made it.
    let (mut chain, mut origin) = (vec![root.resource], last);
    while let Some(operation) = origin.map(|it| &plan.operations[it]) {
        origin = match (&operation.work, operation.reads.first(), tone_map) {
            (Work::Upscale { .. }, Some(read), _) if !read.previous => {
                chain.push(read.resource);
                plan.writer(read.resource, read.version)
            }
            (Work::ToneMap { .. }, ..) => plan.writer(operation.writes[0].resource, operation.writes[0].version - 1),
            (_, _, Some(tone_map)) if origin > Some(tone_map) => {
                picture.resource = plan.operations[tone_map].writes[0].resource;
                plan.operations.truncate(tone_map + 1);
                chain = vec![picture.resource];
                Some(tone_map)
            }
            _ => break,
        };
    }
    picture.tone_map =
        tone_map.and_then(|it| plan.operations[it].work.tone_map()).map(|(exposure, curve)| (exposure as f32, curve));
    picture.is_encoded = false;
    let (as_authored, origin) =
        (link_without(package, plan.clone(), tone_map)?, origin.map(|it| &plan.operations[it].id));
    if !as_authored.steps.iter().any(|step| Some(&step.name) == origin && matches!(step.action, Action::Lit { .. })) {
        chain.pop();
    }
    chain.retain(|&resource| plan.resources[resource].format == Format::RGBA8Unorm);
    chain.iter().for_each(|&resource| plan.resources[resource].format = Format::RGBA16Float);
    plan.widened = chain;
    Ok((if plan.widened.is_empty() { as_authored } else { link_without(package, plan, tone_map)? }, picture))
}
