//! What ray passes keep from frame to frame, and the changes that make them start over.

use crate::ray_pass::{Launch, Sampling};
use crate::runner::{Frame, Host};
use ludus_accel::RayScene;
use ludus_core::{ErrorCode, Result};
use ludus_graph::document::{Format, Traversal};
use ludus_graph::link::step::Linked;
use ludus_raster::{Context, Mapping};
use ludus_scene::{Camera, Scene};
use ludus_trace_gpu::{GraphScene, Needs};
use std::sync::Arc;

/// Four for the scene, the status and the film.
const MIN_STORAGE_BUFFERS: u32 = 6;

#[derive(Debug, Default)]
pub struct Progress {
    /// Of the last frame that was recorded.
    last: Option<(Scene, Vec<Camera>, Mapping, Sampling, u64)>,
    /// The frames since the last restart.
    pub age: u32,
    restarts: u32,
    revision: u32,
    history_stamp: u32,
    /// These three hold from a frame's plan until one is recorded.
    pub must_restart: bool,
    pub loses_history: bool,
    pub has_new_scene: bool,
}

impl Progress {
    /// Notices what has changed.
    pub fn plan(&mut self, host: &Host, frame: &Frame, is_resized: bool) {
        self.has_new_scene |= self.last.as_ref().is_none_or(|(scene, ..)| !scene.is(frame.scene));
        self.loses_history |= is_resized
            || self.has_new_scene
            || self.last.as_ref().is_some_and(|(_, _, mapping, sampling, inputs)| {
                (*mapping, *sampling, *inputs) != (frame.mapping, host.sampling, host.input_revision)
            });
        self.must_restart |= self.loses_history
            || self
                .last
                .as_ref()
                .is_some_and(|(_, cameras, ..)| !cameras.iter().eq((0..frame.cameras.0).map(frame.cameras.1)));
    }

    /// Begins a frame, and returns what all of its launches share.
    pub fn begin(&mut self, host: &Host, frame: &Frame) -> Launch {
        let (sampling, is_first) = (host.sampling, self.last.is_none());
        if self.must_restart {
            let cameras = (0..frame.cameras.0).map(frame.cameras.1).cloned().collect();
            self.last = Some((frame.scene.clone(), cameras, frame.mapping, sampling, host.input_revision));
            // New numbers after each restart keep the noise from clinging to the screen. A capture begins with its seed alone.
            let begins = is_first || (self.loses_history && sampling.warm_up.is_some());
            (self.age, self.restarts) = (0, if begins { 0 } else { self.restarts.wrapping_add(1) });
            self.revision = self.revision.wrapping_add(self.has_new_scene.into());
        }
        self.history_stamp = self.history_stamp.wrapping_add(1 + u32::from(self.loses_history)).max(2);
        let is_collecting = self.age >= sampling.warm_up.unwrap_or(0);
        Launch {
            has_moved: (self.has_new_scene && !is_first).into(),
            seconds: frame.seconds,
            gain: host.gain(frame),
            seed: [sampling.seed as u32, (sampling.seed >> 32) as u32 ^ self.restarts],
            jitter: frame.jitter.pixels.into(),
            watched: sampling.watched.filter(|_| is_collecting).unwrap_or([u32::MAX; 2]),
            sample_index: sampling.first_sample.wrapping_add(self.age),
            age: self.age,
            depth: sampling.depth,
            revision: self.revision,
            history_stamp: self.history_stamp,
            two: 2,
            ..Launch::default()
        }
    }

    pub fn end(&mut self) {
        self.age = self.age.wrapping_add(1).max(1);
        (self.must_restart, self.loses_history, self.has_new_scene) = (false, false, false);
    }
}

fn needs(linked: &Linked) -> Option<Needs> {
    let mut rays = linked.steps.iter().filter_map(|step| step.ray());
    let needs = Needs {
        ray_queries: rays.clone().any(|ray| ray.traversal == Traversal::NativeQuery),
        hierarchy: rays.clone().any(|ray| ray.uses_hierarchy),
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

/// The scene as a graph's ray passes need it, or `None` if it has none. It is `last` if that serves.
pub fn traced_scene(
    context: &Context,
    linked: &Linked,
    scene: &Scene,
    last: Option<&Arc<GraphScene>>,
) -> Result<Option<Arc<GraphScene>>> {
    let Some(needs) = needs(linked) else { return Ok(None) };
    let same = last.filter(|last| last.rays.source.is(scene));
    if let Some(same) =
        same.filter(|it| (it.needs.ray_queries || !needs.ray_queries) && (it.needs.hierarchy || !needs.hierarchy))
    {
        return Ok(Some(same.clone()));
    }
    check_materials(linked, scene)?;
    let rays = match same {
        Some(same) => same.rays.clone(),
        None => RayScene::after(last.map(|last| &*last.rays), scene)?.into(),
    };
    Ok(Some(GraphScene::new(&context.gpu, rays, last.map(Arc::as_ref), needs)?.into()))
}
