//! Checks that a device and a scene suit a graph's ray passes, and uploads the scene for them.

use ludus_accel::RayScene;
use ludus_core::{ErrorCode, Result};
use ludus_graph::document::{Format, Traversal};
use ludus_graph::link::step::Linked;
use ludus_raster::Context;
use ludus_scene::Scene;
use ludus_trace_gpu::{GraphScene, Needs};
use std::sync::Arc;

/// The scene takes four storage buffers, and the status and the film take one each.
const MIN_STORAGE_BUFFERS: u32 = 6;

fn needs(linked: &Linked) -> Option<Needs> {
    let mut rays = linked.steps.iter().filter_map(|step| step.ray());
    let needs = Needs {
        ray_queries: rays.clone().any(|ray| ray.traversal == Traversal::NativeQuery),
        bvh: rays.clone().any(|ray| ray.uses_bvh),
    };
    rays.next().map(|_| needs)
}

/// Refuses a ray pass that the device could run for no scene.
pub fn check_device(context: &Context, linked: &Linked) -> Result<()> {
    let (device, name) = (&context.gpu.device, &context.gpu.info.name);
    let has_wide_texture = linked.plan.resources.iter().any(|it| it.format == Format::RGBA32Float);
    for (step, ray) in linked.steps.iter().filter_map(|step| Some((step, step.ray()?))) {
        let (lack, help) = if device.limits().max_storage_buffers_per_shader_stage < MIN_STORAGE_BUFFERS {
            ("too few storage buffers for a ray pass", "use a raster graph, or another adapter")
        } else if has_wide_texture && context.gpu.info.backend == wgpu::Backend::Gl {
            ("only OpenGL, with no RGBA32Float targets", "install a Vulkan driver, such as Mesa's lavapipe")
        } else if ray.traversal == Traversal::NativeQuery && !device.features().contains(ludus_gpu::RAY_QUERIES) {
            ("no ray queries, which the traversal NativeQuery needs", "use the traversal ComputeBvh")
        } else {
            continue;
        };
        return Err(step.error(ErrorCode::RenderGraphCapability, format_args!("\"{name}\" has {lack}"), help));
    }
    Ok(())
}

/// Refuses the first slot whose material lacks a guarantee that a pass needs.
pub fn check_materials(linked: &Linked, scene: &Scene) -> Result<()> {
    let needs = linked
        .steps
        .iter()
        .flat_map(|step| step.ray().into_iter().flat_map(|it| &it.guarantees).map(move |it| (step, it)));
    for (step, guarantee) in needs {
        let lacking = scene.used_materials().into_iter().find_map(|id| Some((id, guarantee.lack(scene, id)?)));
        let Some((id, lack)) = lacking else { continue };
        let mut users = scene.instances.iter().flat_map(|(number, instance)| {
            let slots = scene.materials_of(instance).enumerate().filter(move |&(_, own)| own == id);
            slots.map(move |(slot, _)| format!("slot {slot} of {}", number.described(&instance.name)))
        });
        let (material, user) = (id.described(&scene.materials[id].name), users.next().unwrap_or_default());
        let others = Some(users.count())
            .filter(|&count| count > 0)
            .map(|count| format!(" and {count} more"))
            .unwrap_or_default();
        let message =
            format!("{} needs the guarantee {guarantee:?}, and {material}, in {user}{others}, {lack}", step.name);
        return Err(step.error(
            ErrorCode::RenderGraphCoverage,
            message,
            "change that material, or use a graph that takes any, such as the template path-tracer",
        ));
    }
    Ok(())
}

/// The scene as a graph's ray passes need it, or `None` if it has none. `last` is reused if it is the same
/// scene and has all that they need.
pub fn traced_scene(
    context: &Context,
    linked: &Linked,
    scene: &Scene,
    last: Option<&Arc<GraphScene>>,
) -> Result<Option<Arc<GraphScene>>> {
    let Some(needs) = needs(linked) else { return Ok(None) };
    let same = last.filter(|last| last.rays.source.is(scene));
    if let Some(same) = same.filter(|it| (it.needs.ray_queries || !needs.ray_queries) && (it.needs.bvh || !needs.bvh)) {
        return Ok(Some(same.clone()));
    }
    check_materials(linked, scene)?;
    let rays = match same {
        Some(same) => same.rays.clone(),
        None => {
            RayScene::uncut(last.map(|last| &*last.rays), scene, ludus_accel::bvh::geometry::FLATTENING_BUDGET)?.into()
        }
    };
    Ok(Some(GraphScene::new(&context.gpu, rays, last.map(Arc::as_ref), needs)?.into()))
}
