//! A ray pass: its kernel for the scene at hand, its film, and what each dispatch is told.

use crate::host::sampling::Sampling;
use crate::pass::frame_record::Sight;
use crate::pass::limits::{check_groups, guarded};
use crate::pass::ray::status;
use crate::pass::times::{Times, timed};
use glam::{DMat4, Vec2};
use ludus_core::{Error, ErrorCode, Result};
use ludus_graph::document::Traversal;
use ludus_graph::link::step::{RayAction, Step};
use ludus_raster::{Buffer, Category, Commands, Context, Mapping};
use ludus_scene::Camera;
use ludus_shader::Source;
use ludus_shading::CameraRays;
use ludus_trace_gpu::{GraphScene, SceneTables};
use std::sync::Arc;
use wgpu::BufferUsages;

/// These must match the constants in `status.wgsl`.
const FILM_PIXEL_BYTES: u64 = 32;
const FILM_ADDS: u32 = 1;
const FILM_REPLAYS: u32 = 2;
/// For a pass that traces a shadow ray to every light: the most such rays in one pixel, and in one frame that is not
/// split into bands.
const MAX_PIXEL_QUERIES: u64 = 4096;
const MAX_FRAME_QUERIES: u64 = 1 << 27;

ludus_shader::records! {
    /// This must match the struct in `launch.wgsl`.
    struct Launch {
        clip_from_world: [[f32; 4]; 4],
        previous_clip_from_world: [[f32; 4]; 4],
        position: [f32; 3],
        has_moved: u32,
        previous_position: [f32; 3],
        seconds: f32,
        size: [u32; 2],
        seed: [u32; 2],
        jitter: [f32; 2],
        watched: [u32; 2],
        sample_index: u32,
        age: u32,
        first_row: u32,
        pass_index: u32,
        collected: u32,
        film_mode: u32,
        surface_queries: u32,
        visibility_queries: u32,
        depth: u32,
        scene_data: u32,
        revision: u32,
        two: u32,
        line_queries: u32,
        history_stamp: u32,
        gain: f32,
    } + 1
}

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Work {
    pub camera: CameraRays,
    pub launch: Launch,
    pub tables: SceneTables,
}

#[derive(Debug)]
pub struct RayPass {
    /// With the scene that it was compiled for.
    kernel: Option<(Arc<GraphScene>, wgpu::ComputePipeline)>,
    pub uniform: Buffer,
    pub status: Buffer,
    pub film: Buffer,
    pub work: Work,
    watches: bool,
}

impl RayPass {
    pub fn new(context: &Context, sampling: &Sampling) -> Result<Self> {
        let (buffer, watches) =
            (|name, bytes, usage| context.buffer(name, Category::Views, bytes, usage), sampling.watched.is_some());
        Ok(Self {
            kernel: None,
            uniform: buffer("launch", size_of::<Work>() as u64, BufferUsages::UNIFORM)?,
            status: buffer("ray status", status::bytes(watches), BufferUsages::STORAGE | BufferUsages::COPY_SRC)?,
            film: buffer("film", FILM_PIXEL_BYTES, BufferUsages::STORAGE)?,
            work: Work::default(),
            watches,
        })
    }

    /// Compiles its kernel, unless the one that it has serves this scene too.
    pub fn compile(
        &mut self,
        context: &Context,
        (step, ray): (&Step, &RayAction),
        layout: &wgpu::BindGroupLayout,
        scene: &Arc<GraphScene>,
        times: &mut Times,
    ) -> Result<()> {
        if ray.loops_over_triangles && !self.kernel.as_ref().is_some_and(|(own, _)| Arc::ptr_eq(own, scene)) {
            let refuse = |error: Error| {
                step.error(ErrorCode::RenderGraphCapability, error.message(), "use the traversal ComputeBvh")
            };
            ludus_trace_gpu::check_traversal(&context.gpu, &scene.rays, ludus_scene::Traversal::Loop)
                .map_err(refuse)?;
        }
        let serves = |own: &Arc<GraphScene>| {
            Arc::ptr_eq(own, scene) || (own.modules == scene.modules && own.needs == scene.needs)
        };
        if let Some((own, _)) = self.kernel.as_mut().filter(|(own, _)| serves(own)) {
            *own = scene.clone();
            return Ok(());
        }
        let switches = format!(
            "#define_import_path scene::switches\nconst WATCHES: bool = {};\nconst SCANS_LINES: bool = {};\n",
            self.watches, ray.scans_lines
        );
        let modules =
            Vec::from_iter(scene.modules.iter().chain([&switches]).map(|text| Source { file: "the scene", text }));
        let Times { total, driver } = times;
        let pipeline = timed(total, || {
            let ((module, _), layouts) = (ray.unit.compile_for(&modules)?, scene.on_device.layouts(layout));
            guarded(context, step, || Ok(timed(driver, || context.gpu.compute_pipeline(&step.name, module, &layouts))))
        })?;
        self.kernel = Some((scene.clone(), pipeline));
        Ok(())
    }

    /// The shadow rays of one pixel whose number depends on the scene's lights.
    fn light_queries(&self, ray: &RayAction) -> u64 {
        self.kernel.as_ref().map_or(0, |(scene, _)| scene.light_parts * u64::from(ray.visibility_queries_per_light))
    }

    /// Refuses a scene with more lights than the pass could visit without nearing a driver's watchdog.
    pub fn check_lights(&self, (step, ray): (&Step, &RayAction), sampling: &Sampling) -> Result<()> {
        let pixels: u64 = self.work.launch.size.map(u64::from).iter().product();
        let is_banded = sampling.warm_up.is_some();
        let most = MAX_PIXEL_QUERIES.min(if is_banded { u64::MAX } else { MAX_FRAME_QUERIES / pixels.max(1) });
        if self.light_queries(ray) <= most {
            return Ok(());
        }
        let [count, most] = [self.light_queries(ray), most].map(|it| it / u64::from(ray.visibility_queries_per_light));
        let message = format!(
            "{} visits every light, and can take {most}; the scene has {count}, counting each emitting triangle",
            step.name
        );
        let help = "use a graph that chooses among the lights, such as the template ris-projected-solid-angle";
        let smaller = if is_banded { "" } else { ", or a smaller view" };
        Err(step.error(ErrorCode::RenderGraphCapacity, message, &format!("{help}{smaller}")))
    }

    /// Returns whether the film is new.
    pub fn resize(&mut self, context: &Context, (step, ray): (&Step, &RayAction), size: [u32; 2]) -> Result<bool> {
        let pixels = u64::from(size[0]) * u64::from(size[1]);
        let (bytes, allowed) =
            (FILM_PIXEL_BYTES * ray.sample_limit.map_or(1, |_| pixels), context.gpu.max_binding_bytes());
        if bytes > allowed || pixels > u64::from(u32::MAX) {
            let message = format!(
                "averaging {} x {} pixels takes {bytes} bytes, and this device binds at most {allowed}",
                size[0], size[1]
            );
            return Err(step.error(ErrorCode::RenderGraphCapacity, message, "render a smaller picture"));
        }
        check_groups(context, step, size, ray.group_size)?;
        let is_new = bytes != self.film.raw.size();
        if is_new {
            self.film = context.buffer("film", Category::Views, bytes, BufferUsages::STORAGE)?;
        }
        self.work.launch.size = size;
        Ok(is_new)
    }

    pub fn aim(&mut self, sampling: &Sampling, camera: &Camera, mapping: &Mapping, scene_origin: glam::DVec3) {
        let ([min, max], size) = (mapping.window(camera), self.work.launch.size);
        let rays = ludus_accel::pack::camera::camera_rays(&sampling.integral(camera, size), scene_origin);
        let pixel_step = (max - min) / Vec2::new(size[0] as f32, -(size[1] as f32));
        self.work.camera = CameraRays { corner: Vec2::new(min.x, max.y), pixel_step, ..rays };
    }

    /// Fills in the rest of a frame's launch. `launch` holds what all passes share.
    pub fn begin(&mut self, ray: &RayAction, launch: Launch, [now, before]: [Sight; 2], warm_up: u32) {
        let matrix = |sight: Sight| {
            (sight.clip_from_relative(Vec2::ZERO) * DMat4::from_translation(-sight.position()))
                .as_mat4()
                .to_cols_array_2d()
        };
        let collected = launch.age.saturating_sub(warm_up);
        let film_mode = match ray.sample_limit {
            Some(limit) if collected >= limit => FILM_REPLAYS,
            Some(_) if launch.age >= warm_up => FILM_ADDS,
            _ => 0,
        };
        self.work.tables = self.kernel.as_ref().map(|(scene, _)| scene.tables).unwrap_or_default();
        self.work.launch = Launch {
            clip_from_world: matrix(now),
            previous_clip_from_world: matrix(before),
            position: now.position().as_vec3().into(),
            previous_position: before.position().as_vec3().into(),
            size: self.work.launch.size,
            collected: collected.min(ray.sample_limit.unwrap_or(u32::MAX)),
            film_mode,
            surface_queries: ray.surface_queries,
            visibility_queries: ray.visibility_queries + self.light_queries(ray) as u32,
            line_queries: ray.line_queries,
            scene_data: ray.scene_data,
            pass_index: ray.place,
            ..launch
        };
    }

    /// The rows that one submission takes. `bands` is the measured number of them, if there is one yet.
    pub fn band_rows(&self, context: &Context, ray: &RayAction, bands: Option<u32>) -> u32 {
        let [width, height] = self.work.launch.size;
        let pixels: u32 = if ludus_gpu::is_hardware(&context.gpu.info) { 1 << 18 } else { 1 << 16 };
        let cost = if ray.loops_over_triangles || ray.traversal == Traversal::Custom {
            self.work.tables.triangle_count / 256 + 1
        } else {
            1
        };
        let guess = pixels / cost / (self.light_queries(ray) as u32 / 16 + 1) / width.max(1);
        let rows = bands.map_or(guess, |it| height.div_ceil(it));
        rows.max(1).next_multiple_of(ray.group_size[1])
    }

    /// Forgets failures, unless they are those of samples that the film or a capture still holds.
    pub fn forget(&self, encoder: &mut wgpu::CommandEncoder, ray: &RayAction, sampling: &Sampling, restarts: bool) {
        if restarts || (ray.sample_limit.is_none() && sampling.warm_up.is_none()) {
            encoder.clear_buffer(&self.status.raw, 0, (!restarts).then_some(status::COUNT_BYTES));
        }
    }

    /// With `band_rows`, the pass goes in bands, and each is submitted here, after whatever the encoder holds.
    pub fn dispatch(
        &self,
        commands: &mut Commands,
        (step, band_rows): (&Step, Option<u32>),
        (group, offsets): (&wgpu::BindGroup, &[u32]),
        times: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let (Some((scene, pipeline)), Some(ray)) = (&self.kernel, step.ray()) else { return };
        let (mut work, [width, height]) = (self.work, self.work.launch.size);
        let rows = band_rows.unwrap_or(height);
        for first in (0..height).step_by(rows as usize) {
            work.launch.first_row = first;
            commands.uploads.write(commands.encoder, &self.uniform, bytemuck::bytes_of(&work));
            let (is_first, is_last) = (first == 0, height - first <= rows);
            let timestamp_writes =
                times.as_ref().filter(|_| is_first || is_last).map(|times| wgpu::ComputePassTimestampWrites {
                    query_set: times.query_set,
                    beginning_of_pass_write_index: times.beginning_of_pass_write_index.filter(|_| is_first),
                    end_of_pass_write_index: times.end_of_pass_write_index.filter(|_| is_last),
                });
            let mut pass = commands
                .encoder
                .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(&step.name), timestamp_writes });
            pass.set_pipeline(pipeline);
            scene.on_device.bind(&mut pass);
            pass.set_bind_group(1, group, offsets);
            pass.dispatch_workgroups(
                width.div_ceil(ray.group_size[0]),
                rows.min(height - first).div_ceil(ray.group_size[1]),
                1,
            );
            drop(pass);
            commands.end_piece();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_graph::package::{Choices, Package};
    use ludus_shader::layout::assert_twins;
    use ludus_shader::struct_layout;

    #[test]
    fn the_records_match_their_twins() {
        let package = Package::template("path-tracer", &Choices::default()).unwrap();
        let (module, _) = package.linked.steps[0].units()[0].compile().unwrap();
        assert_twins::<Launch>(&module);
        assert_twins::<SceneTables>(&module);
        assert_twins::<status::Event>(&module);
        let (fields, size) = struct_layout(&module, "Work").unwrap();
        assert_eq!(
            [fields[1].1, fields[2].1, size].map(|it| it as usize),
            [std::mem::offset_of!(Work, launch), std::mem::offset_of!(Work, tables), size_of::<Work>()]
        );
        assert_eq!(u64::from(struct_layout(&module, "FilmPixel").unwrap().1), FILM_PIXEL_BYTES);
        assert_eq!(struct_layout(&module, "Status").unwrap().0[3].1 as usize, status::HEAD_BYTES);
    }
}
