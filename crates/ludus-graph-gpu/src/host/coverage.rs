//! Whether a graph draws all of a scene. What is in view makes no difference.

use crate::host::{CoveragePolicy, Host};
use ludus_core::{ErrorCode, Result};
use ludus_graph::link::step::{Linked, Route};
use ludus_raster::{Family, Stage};
use ludus_scene::InstanceId;

/// How a camera's passes treat a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Coverage {
    /// A pass draws it.
    Covered,
    /// No pass draws its kind of material.
    Unsupported,
    /// The host has left its instance out.
    Excluded,
    /// Two passes draw it, which graphs before version 3 do not allow.
    Conflicting,
}

/// One material slot of one instance, as one camera sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoverageRecord {
    /// Its place among the graph's cameras.
    pub camera: usize,
    /// The instance.
    pub instance: InstanceId,
    /// The slot of its mesh.
    pub slot: u32,
    /// The verdict.
    pub coverage: Coverage,
}

fn verdict(route: &Route, family: Family) -> Coverage {
    match route.counts[family as usize] {
        0 => Coverage::Unsupported,
        2.. if !route.allows_repeats => Coverage::Conflicting,
        _ => Coverage::Covered,
    }
}

fn scan<'a>(route: &'a Route, stage: &'a Stage, host: &'a Host) -> impl Iterator<Item = (CoverageRecord, Family)> {
    stage.surfaces().map(|(instance, slot, family)| {
        let coverage =
            if host.excluded.binary_search(&instance).is_ok() { Coverage::Excluded } else { verdict(route, family) };
        (CoverageRecord { camera: route.camera, instance, slot, coverage }, family)
    })
}

pub fn report(linked: &Linked, stage: &Stage, host: &Host) -> Vec<CoverageRecord> {
    linked.routes.iter().flat_map(|route| scan(route, stage, host)).map(|(record, _)| record).collect()
}

pub fn check(linked: &Linked, stage: &Stage, host: &Host) -> Result<()> {
    let is_refused = |coverage| match coverage {
        Coverage::Unsupported => host.settings.coverage == CoveragePolicy::RejectIncomplete,
        other => other == Coverage::Conflicting,
    };
    // Most frames end here, without looking at an instance.
    for route in linked.routes.iter().filter(|route| stage.families().any(|family| is_refused(verdict(route, family))))
    {
        let mut refused = scan(route, stage, host).filter(|(record, _)| is_refused(record.coverage));
        let Some((CoverageRecord { instance, slot, coverage, .. }, family)) = refused.next() else { continue };
        let (name, family) =
            (instance.described(&stage.scene.instances[instance].name), format!("{family:?}").to_lowercase());
        let (problem, repair) = match coverage {
            Coverage::Unsupported => (
                "no pass draws",
                "give a pass the material DefaultMasked or DefaultAll, or mark such surfaces with --coverage diagnostic-color",
            ),
            _ => ("two passes draw", "remove one pass, or set the graph's version to 3, which allows this"),
        };
        let message = format!(
            "{problem} the {family} slot {slot} of {name}, nor {} more, for the camera {}",
            refused.count(),
            linked.plan.cameras[route.camera].id
        );
        let step = linked.steps.iter().find(|step| step.camera == Some(route.camera)).expect("a route has a step");
        return Err(step.error(ErrorCode::RenderGraphCoverage, message.replace(", nor 0 more,", ""), repair));
    }
    Ok(())
}
