//! The passes of a graph on a device. A [`Pass`] is one compiled step, with its share of a frame's plan.

pub mod denoising;
pub mod frame_record;
pub mod limits;
pub mod pipelines;
pub mod ray;
pub mod times;

use crate::host::Host;
use crate::host::frame::Frame;
use crate::pass::frame_record::Sight;
use crate::pass::limits::check_groups;
use crate::pass::pipelines::Work;
use crate::pass::ray::progress::Progress;
use crate::pass::ray::ray_pass::RayPass;
use crate::pass::times::Times;
use crate::resources::Resources;
use ludus_core::Result;
use ludus_graph::document::Format;
use ludus_graph::link::step::{Action, Linked, Step};
use ludus_graph::lower::plan::{Plan, Size};
use ludus_raster::{Bound, Eye, Mapping, RasterSettings, Selection, ViewPlan, Viewport};
use ludus_trace_gpu::GraphScene;
use std::sync::Arc;

/// A set of resources, the uniforms' buffer, and the images and the film that a pass keeps itself.
type Bindings = (u64, wgpu::Buffer, Option<[wgpu::TextureView; 2]>, Option<wgpu::Buffer>);

#[derive(Debug)]
pub struct Pass {
    pub layout: wgpu::BindGroupLayout,
    pub work: Work,
    /// For even frames and for odd ones.
    pub bound: [Bound<Bindings>; 2],
    pub sight: Option<Sight>,
    pub last_sight: Option<Sight>,
    pub lit_plan: Option<ViewPlan>,
    pub threads: [u32; 3],
}

impl Pass {
    pub fn new(layout: wgpu::BindGroupLayout, work: Work) -> Self {
        Self { layout, work, bound: Default::default(), sight: None, last_sight: None, lit_plan: None, threads: [0; 3] }
    }

    pub fn ray(&self) -> Option<&RayPass> {
        if let Work::Ray(pass) = &self.work { Some(pass) } else { None }
    }

    pub fn plan_rays(
        &mut self,
        host: &Host,
        frame: &Frame,
        (plan, step, resources, traced): (&Plan, &Step, &Resources, &Arc<GraphScene>),
        (progress, times): (&mut Progress, &mut Times),
    ) -> Result<()> {
        match (&mut self.work, step.ray()) {
            (Work::Ray(pass), Some(ray)) => {
                let target = ray.color.or(step.camera.map(|camera| plan.cameras[camera].target));
                let size = ray.threads.or(target.map(|it| resources.sizes[it])).unwrap_or(resources.view_size);
                pass.compile(&host.context, (step, ray), &self.layout, traced, times)?;
                progress.must_restart |= pass.resize(&host.context, (step, ray), size)?;
                pass.check_lights((step, ray), &host.sampling)
            }
            (Work::Denoise(denoising, _), _) if progress.must_restart => {
                let (camera, size) =
                    (frame.shot(step.camera.unwrap_or(0)).camera, resources.sizes[step.outputs[0].resource]);
                denoising.restart(&host.context.gpu, traced, &host.sampling.integral(camera, size));
                Ok(())
            }
            (Work::Denoise(denoising, _), _) => denoising.check(),
            _ => Ok(()),
        }
    }

    pub fn plan(
        &mut self,
        host: &Host,
        frame: &Frame,
        (linked, step, index): (&Linked, &Step, usize),
        sizes: &[[u32; 2]],
    ) -> Result<()> {
        let resources = &linked.plan.resources;
        if let Action::Compute { threads, group_size, .. } = step.action {
            let [width, height] = step
                .outputs
                .iter()
                .find(|it| resources[it.resource].format != Format::Bytes)
                .map_or([0; 2], |it| sizes[it.resource]);
            self.threads = threads.unwrap_or([width, height, 1]);
            check_groups(&host.context, step, self.threads, group_size)?;
        }
        let Some(camera) = step.camera else { return Ok(()) };
        // A pass that draws no meshes looks as the last one that did, so that it can read that one's depth.
        let earlier =
            linked.steps[..=index].iter().rev().filter(|it| it.camera == step.camera).flat_map(|it| &it.outputs);
        let depth = earlier.map(|it| it.resource).find(|&it| resources[it].format == Format::Depth32Float);
        let target = depth.unwrap_or(linked.plan.cameras[camera].target);
        let ([width, height], shot, is_reversed) = (sizes[target], frame.shot(camera), resources[target].reverse_z);
        let own = Viewport::new(width, height).mapping()?.filter(|_| matches!(resources[target].size, Size::Fixed(_)));
        let mapping = own.unwrap_or(Mapping { render_size: [width, height].into(), ..frame.mapping });
        let eye = Eye::of_camera(shot.camera, &mapping, &RasterSettings::default(), frame.stage, !is_reversed);
        let scene_origin = frame.scene.render_origin();
        self.sight = Some(Sight { eye, is_reversed, scene_origin });
        match (&mut self.work, &step.action) {
            (Work::Lit(view, _), _) => {
                view.excluded.clone_from(&host.excluded);
                self.lit_plan = Some(view.plan(&shot, mapping)?);
            }
            (Work::Meshes(_, draws), &Action::Meshes { families, numbers_triangles, .. }) => {
                let selection = Selection { families, excluded: &host.excluded, is_authored: true };
                draws.plan(frame.stage, &eye.shifted(frame.jitter.pixels), &selection, numbers_triangles)?;
            }
            (Work::Ray(pass), _) => pass.aim(&host.sampling, shot.camera, &mapping, scene_origin),
            _ => {}
        }
        Ok(())
    }
}
