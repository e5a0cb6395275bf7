//! What a program may call, read and match. It fails to compile if a release breaks one. Add to it, and change nothing.

#![expect(dead_code, clippy::type_complexity, reason = "it is only compiled, and spells types out")]

use ludus::embed::*;
use ludus::*;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

fn any<T>() -> T {
    unreachable!()
}

macro_rules! calls {
    ($($($name:ident)::+($($argument:ty),*) $(.$then:ident)? -> $result:ty;)*) => {
        $(let _: $result = $($name)::+($(any::<$argument>()),*)$(.$then())?;)*
    };
}

macro_rules! fields {
    ($($owner:ident { $($name:ident: $kind:ty),* $(,)? })*) => {$($(let _: $kind = any::<$owner>().$name;)*)*};
}

macro_rules! variants {
    ($($owner:ident { $($name:ident),* $(,)? })*) => {$($(_ = matches!(any(), $owner::$name { .. });)*)*};
}

fn functions() {
    calls! {
        Bake::start(&Scene, BakeSettings) -> Result<BakeJob>;
        Bake::open(&Path) -> Result<Bake>;
        Bake::save(&Bake, &Path) -> Result<()>;
        Bake::check_output(&Path) -> Result<()>;
        Bake::staleness(&Bake, &Scene) -> Option<String>;
        Bake::point_count(&Bake) -> usize;
        BakeJob::progress(&BakeJob) -> (u64, u64);
        BakeJob::cancel(&BakeJob) -> ();
        BakeJob::poll(&BakeJob) -> Option<Result<Bake>>;
        BakeJob::wait(&BakeJob) -> Result<Bake>;
        Camera::look_at([f32; 3], [f32; 3]) -> Result<Camera>;
        Camera::framing(&Scene) -> Result<Camera>;
        Camera::aimed(&Camera, [f32; 3], [f32; 3]) -> Result<Camera>;
        Camera::aimed_precisely(&Camera, [f64; 3], [f64; 3]) -> Result<Camera>;
        Camera::with_depth_range(Camera, f32, f32) -> Camera;
        Camera::with_vertical_fov(Camera, f32) -> Camera;
        Camera::with_orthographic_height(Camera, f32) -> Camera;
        Camera::with_lens(Camera, f32, f32) -> Camera;
        Camera::name(&Camera) -> &str;
        Canceller::cancel(&Canceller) -> ();
        Checkpoint::open(&Path) -> Result<Checkpoint>;
        Checkpoint::open_from(&dyn Source, &Path) -> Result<Checkpoint>;
        Checkpoint::image(&Checkpoint) -> Result<Image>;
        Checkpoint::save(&Checkpoint, &Path) -> Result<()>;
        Checkpoint::samples(&Checkpoint) -> u32;
        Context::select_graph(&Context, &Graph, Option<&Graph>, bool) -> Result<&Graph>;
        Context::graph_view(&Context, wgpu::TextureFormat, &Graph, GraphSettings) -> Result<GraphView>;
        Context::new(&wgpu::Device, &wgpu::Queue) -> Result<Context>;
        Context::with_budgets(&wgpu::Device, &wgpu::Queue, Budgets) -> Result<Context>;
        Context::prepare(&Context, &Scene) -> Result<Stage>;
        Context::view(&Context, wgpu::TextureFormat, RasterSettings) -> Result<View>;
        Context::memory(&Context) -> Memory;
        Context::pipeline_count(&Context) -> usize;
        Context::prepare_traced(&Context, &Scene, &Settings) -> Result<TracedStage>;
        Context::traced_view(&Context, wgpu::TextureFormat) -> Result<TracedView>;
        Denoiser::new() -> Result<Denoiser>;
        Denoiser::denoise(&Denoiser, &Render, DenoiseQuality) -> Result<Image>;
        Environment::from_texture(Texture) -> Environment;
        Environment::open(&Path) -> Result<Environment>;
        Environment::rotated(Environment, f32) -> Environment;
        Environment::times(Environment, [f32; 3]) -> Environment;
        Environment::seen_by(Environment, &Camera) -> Environment;
        Environment::is_black(&Environment) -> bool;
        Error::new(ErrorCode, &str, &str) -> Error;
        Error::diagnostics(&Error) -> &[Diagnostic];
        Error::code(&Error) -> ErrorCode;
        Error::message(&Error) -> &str;
        Error::help(&Error) -> &str;
        Error::location(&Error) -> Option<&Location>;
        Graph::with_preparer(Graph, &str, fn(&Preparation) -> Result<wgpu::Buffer>) -> Graph;
        Graph::open(&Path, &GraphOptions) -> Result<Graph>;
        Graph::template(&str, &GraphOptions) -> Result<Graph>;
        Graph::from_bytes(&[u8], &GraphOptions) -> Result<Graph>;
        Graph::to_bytes(&Graph) -> Vec<u8>;
        Graph::interface_identity(&Graph) -> &str;
        Graph::uniform_defaults(&Graph) -> &[f32];
        Graph::cameras(&Graph).next -> Option<&str>;
        Graph::renderer(&Graph) -> GraphRenderer;
        Graph::denoises(&Graph) -> bool;
        Graph::example_scene(&Graph) -> Option<&str>;
        Graph::exports(&Graph).next -> Option<&str>;
        GraphRender::new(Graph) -> GraphRender;
        GraphView::draw(&mut GraphView, &mut wgpu::CommandEncoder, Option<&wgpu::TextureView>, Viewport, &Stage, &[Camera])
            -> Result<()>;
        GraphView::replace(&mut GraphView, &Graph) -> Result<()>;
        GraphView::activation(&GraphView) -> &Activation;
        GraphView::graph(&GraphView) -> Graph;
        GraphView::set_uniforms(&mut GraphView, Option<InstanceId>, Option<&[f32]>) -> Result<()>;
        GraphView::set_excluded(&mut GraphView, &[InstanceId]) -> ();
        GraphView::set_time_and_jitter(&mut GraphView, f32, [f32; 2]) -> Result<()>;
        GraphView::set_exposure(&mut GraphView, f32) -> ();
        GraphView::set_sampling(&mut GraphView, u32, u64, Filter) -> Result<()>;
        GraphView::write_buffer(&mut GraphView, &str, &[u8]) -> Result<()>;
        GraphView::buffer(&GraphView, &str) -> Option<&wgpu::Buffer>;
        GraphView::has_pending_samples(&GraphView) -> bool;
        GraphView::failures(&GraphView) -> &[RayFailure];
        GraphView::export(&GraphView, &str) -> Option<&wgpu::TextureView>;
        GraphView::read(&mut GraphView, &str) -> Result<PendingTexels>;
        GraphView::coverage(&GraphView, &Stage) -> Vec<CoverageRecord>;
        GraphView::pass_times(&GraphView) -> Vec<(String, Duration)>;
        GraphView::pool(&GraphView) -> PoolReport;
        GraphView::trim_pool(&mut GraphView) -> ();
        GraphWatcher::new(&Path, GraphOptions) -> GraphWatcher;
        GraphWatcher::poll(&GraphWatcher) -> Option<Result<Graph>>;
        Image::open(&Path) -> Result<Image>;
        Image::open_from(&dyn Source, &Path) -> Result<Image>;
        Image::width(&Image) -> u32;
        Image::height(&Image) -> u32;
        Image::pixels(&Image) -> &[[f32; 3]];
        Image::sample_counts(&Image) -> Option<&[u32]>;
        Image::is_partial(&Image) -> bool;
        Image::with_exposure(Image, f32) -> Image;
        Image::auto_exposure(&Image) -> Option<f32>;
        Image::metered_exposure(&Image) -> f32;
        Image::to_srgb(&Image) -> Vec<[u8; 3]>;
        Image::save(&Image, &Path) -> Result<()>;
        Image::to_bytes(&Image, &str) -> Result<Vec<u8>>;
        Image::save_layers(&Path, &[(&str, &Image)]) -> Result<()>;
        Image::check_output(&Path) -> Result<()>;
        Image::compare(&Image, &Image) -> Result<Comparison>;
        Image::flip(&Image, &Image) -> Result<f64>;
        Image::difference(&Image, &Image) -> Result<Image>;
        Import::strict(Import) -> Result<Import>;
        Import::add_default_light(&mut Import) -> Result<bool>;
        Import::auto_exposure(&mut Import, bool) -> Result<Option<f32>>;
        Import::outside_files(&Import).next -> Option<&Path>;
        Light::point([f32; 3], [f32; 3]) -> Light;
        Light::spot([f32; 3], [f32; 3], [f32; 2], [f32; 3]) -> Light;
        Light::with_range(Light, f32) -> Light;
        Light::directional([f32; 3], [f32; 3]) -> Light;
        Limits::set(&mut Limits, &str, u64) -> Result<()>;
        Material::diffuse(Paint) -> Material;
        Material::conductor([f32; 3], [f32; 3], f32) -> Material;
        Material::dielectric(f32) -> Material;
        Material::diffuse_transmission(Paint, Paint) -> Material;
        Material::unlit(Paint) -> Material;
        Material::mix(MaterialId, MaterialId, Paint) -> Material;
        Material::thin_dielectric(f32) -> Material;
        Material::metallic_roughness(Paint, f32, f32) -> Material;
        Material::with_ggx_widths(Material, f32, f32) -> Material;
        Material::with_coat(Material, f32, f32) -> Material;
        Material::with_absorption(Material, [f32; 3]) -> Material;
        Material::with_normal_map(Material, Paint, f32) -> Material;
        Material::with_bump_map(Material, Paint, f32) -> Material;
        Material::with_alpha(Material, Paint, Option<f32>) -> Material;
        Material::with_back_culled(Material) -> Material;
        Material::with_emission(Material, Paint) -> Material;
        Material::with_two_sided_emission(Material, Paint) -> Material;
        MemoryFiles::with(MemoryFiles, &Path, Vec<u8>) -> MemoryFiles;
        Merge::new() -> Merge;
        Merge::add(&mut Merge, &Image) -> Result<()>;
        Merge::samples(&Merge) -> u32;
        Merge::gaps(&Merge) -> Vec<(u64, Range<u32>)>;
        Merge::image(&Merge) -> Result<Image>;
        Mesh::new(&[[f32; 3]], &[[u32; 3]]) -> Mesh;
        Mesh::quad([f32; 3], [f32; 3], [f32; 3]) -> Mesh;
        Mesh::cuboid([f32; 3], [f32; 3]) -> Mesh;
        Mesh::sphere(f32) -> Mesh;
        Mesh::with_normals(Mesh, &[[f32; 3]]) -> Mesh;
        Mesh::with_uvs(Mesh, &[[f32; 2]]) -> Mesh;
        Mesh::with_second_uvs(Mesh, &[[f32; 2]]) -> Mesh;
        Mesh::with_colors(Mesh, &[[f32; 4]]) -> Mesh;
        Mesh::with_tangents(Mesh, &[[f32; 4]]) -> Mesh;
        Mesh::with_slots(Mesh, &[u32]) -> Mesh;
        Overlay::clear(&mut Overlay) -> ();
        Overlay::line(&mut Overlay, [f32; 3], [f32; 3], Pen) -> ();
        Overlay::cuboid(&mut Overlay, [f32; 3], [f32; 3], Transform, Pen) -> ();
        Overlay::axes(&mut Overlay, Transform, f32, Pen) -> ();
        Overlay::sphere(&mut Overlay, [f32; 3], f32, Pen) -> ();
        Overlay::screen_line(&mut Overlay, [f32; 2], [f32; 2], Pen) -> ();
        Overlay::rectangle(&mut Overlay, [f32; 4], [f32; 4]) -> ();
        Overlay::sprite(&mut Overlay, [f32; 4], &Texture, [f32; 4]) -> Result<()>;
        Overlay::text(&mut Overlay, [f32; 2], &str, f32, [f32; 4]) -> ();
        Overlay::label(&mut Overlay, [f32; 3], &str, f32, [f32; 4]) -> ();
        Overlay::scissor(&mut Overlay, Option<[f32; 4]>) -> ();
        Overlay::outline(&mut Overlay, &[InstanceId], Pen) -> ();
        Paint::times(Paint, [f32; 3]) -> Paint;
        Paint::tiled(Paint, [f32; 2], [f32; 2]) -> Paint;
        Paint::on_second_uvs(Paint) -> Paint;
        Pen::new([f32; 4], f32) -> Pen;
        Pen::on_top(Pen) -> Pen;
        PendingTexels::poll(&mut PendingTexels) -> Result<Option<Texels>>;
        Preparation::device(&Preparation) -> &wgpu::Device;
        Preparation::queue(&Preparation) -> &wgpu::Queue;
        Preparation::scene(&Preparation) -> Scene;
        Preparation::file(&Preparation) -> Option<&str>;
        Preparation::read(&Preparation, &str) -> Result<Vec<u8>>;
        Progress::is_done(&Progress) -> bool;
        Ray::new([f32; 3], [f32; 3]) -> Ray;
        Ray::with_range(Ray, f32, f32) -> Ray;
        Ray::with_mask(Ray, u8) -> Ray;
        RayFailure::explanation(&RayFailure) -> [&str; 2];
        RayQueries::closest_hits(&RayQueries, &[Ray]) -> Result<Vec<Option<Hit>>>;
        RayQueries::any_hits(&RayQueries, &[Ray]) -> Result<Vec<bool>>;
        Render::aovs(&Render, &[Aov]) -> Result<Vec<Image>>;
        Render::checkpoint(&mut Render) -> Result<Checkpoint>;
        Render::resume(&mut Render, &Checkpoint) -> Result<()>;
        Render::advance(&mut Render) -> Result<Progress>;
        Render::poll(&mut Render) -> Result<Progress>;
        Render::has_device_failed(&Render) -> bool;
        Render::finish(&mut Render) -> Result<Image>;
        Render::progress(&Render) -> Progress;
        Render::set_samples(&mut Render, u32) -> ();
        Render::update(&mut Render, &Scene, &Settings) -> Result<()>;
        Render::image(&Render) -> Result<Image>;
        Render::component(&Render, Component) -> Result<Image>;
        Render::log_path(&Render, [u32; 2], u32) -> Result<Vec<PathStep>>;
        Render::canceller(&Render) -> Canceller;
        Render::statistics(&Render) -> Statistics;
        Render::notes(&Render) -> Vec<Note>;
        Render::pass_times(&Render) -> Vec<(String, Duration)>;
        Render::raster_report(&Render) -> Option<(StageReport, FrameReport)>;
        Renderer::check(&Renderer, &Scene, &Settings) -> Result<Check>;
        Renderer::ray_paths(&Renderer, &Scene, &Settings, [u32; 2]) -> Result<RayPaths>;
        Renderer::check_sampler(&Renderer, &Path, [&str; 2], [f32; 2]) -> Result<SamplerCheck>;
        Renderer::check_material(&Renderer, &Scene, MaterialId) -> Result<MaterialCheck>;
        Renderer::ray_queries(&Renderer, &Scene, Traversal) -> Result<RayQueries>;
        Renderer::new(Device) -> Result<Renderer>;
        Renderer::adapter(&Renderer) -> Option<Adapter>;
        Renderer::render(&Renderer, &Scene, &Settings) -> Result<Image>;
        Renderer::start(&Renderer, &Scene, &Settings) -> Result<Render>;
        Scene::edit(&Scene) -> SceneBuilder;
        Scene::info(&Scene) -> SceneInfo;
        Scene::environment(&Scene) -> Environment;
        Scene::cameras(&Scene).next -> Option<(CameraId, Camera)>;
        Scene::instances(&Scene).next -> Option<(InstanceId, &str)>;
        Scene::transform_of(&Scene, InstanceId) -> Result<Transform>;
        Scene::materials(&Scene).next -> Option<(MaterialId, &str)>;
        Scene::lights(&Scene).next -> Option<(LightId, &str)>;
        SceneBuilder::new() -> SceneBuilder;
        SceneBuilder::build(SceneBuilder) -> Scene;
        SceneBuilder::add_texture(&mut SceneBuilder, Texture) -> TextureId;
        SceneBuilder::add_material(&mut SceneBuilder, Material) -> Result<MaterialId>;
        SceneBuilder::set_material(&mut SceneBuilder, MaterialId, Material) -> Result<()>;
        SceneBuilder::load_material(&mut SceneBuilder, &Path) -> Result<MaterialId>;
        SceneBuilder::load_material_from(&mut SceneBuilder, &dyn Source, &Path) -> Result<MaterialId>;
        SceneBuilder::set_bsdf_twin(&mut SceneBuilder, &str, BsdfTwin) -> Result<()>;
        SceneBuilder::add_mesh(&mut SceneBuilder, Mesh, &[MaterialId]) -> Result<MeshId>;
        SceneBuilder::set_mesh(&mut SceneBuilder, MeshId, Mesh) -> Result<()>;
        SceneBuilder::set_vertices(&mut SceneBuilder, MeshId, &[[f32; 3]], &[[f32; 3]]) -> Result<()>;
        SceneBuilder::set_levels_of_detail(&mut SceneBuilder, MeshId, &[(MeshId, f32)]) -> Result<()>;
        SceneBuilder::add_instance(&mut SceneBuilder, MeshId, Transform) -> Result<InstanceId>;
        SceneBuilder::set_transform(&mut SceneBuilder, InstanceId, Transform) -> Result<()>;
        SceneBuilder::set_override(&mut SceneBuilder, InstanceId, u32, Option<MaterialId>) -> Result<()>;
        SceneBuilder::set_mask(&mut SceneBuilder, InstanceId, u8) -> Result<()>;
        SceneBuilder::remove_instance(&mut SceneBuilder, InstanceId) -> Result<()>;
        SceneBuilder::add_light(&mut SceneBuilder, Light) -> Result<LightId>;
        SceneBuilder::set_light(&mut SceneBuilder, LightId, Light) -> Result<()>;
        SceneBuilder::remove_light(&mut SceneBuilder, LightId) -> Result<()>;
        SceneBuilder::add_camera(&mut SceneBuilder, Camera) -> Result<CameraId>;
        SceneBuilder::set_bake(&mut SceneBuilder, Option<Bake>) -> ();
        SceneBuilder::set_environment(&mut SceneBuilder, Environment) -> Result<()>;
        Settings::image_size(&Settings) -> [u32; 2];
        Source::list(&MemoryFiles, &Path) -> Vec<std::ffi::OsString>;
        Source::real_path(&MemoryFiles, &Path) -> PathBuf;
        Settings::reference(&Settings, &Scene) -> Result<Settings>;
        Stage::update(&Stage, &Scene) -> Result<Stage>;
        Stage::scene(&Stage) -> Scene;
        Stage::report(&Stage) -> StageReport;
        Stage::notes(&Stage) -> Vec<Note>;
        Texels::floats(&Texels) -> Vec<[f32; 4]>;
        Texture::from_srgb(u32, u32, Vec<[u8; 4]>) -> Result<Texture>;
        Texture::from_linear(u32, u32, Vec<[f32; 4]>) -> Result<Texture>;
        Texture::open(&Path) -> Result<Texture>;
        Texture::open_from(&dyn Source, &Path) -> Result<Texture>;
        Texture::open_linear(&Path) -> Result<Texture>;
        TracedStage::update(&TracedStage, &Scene, &Settings) -> Result<TracedStage>;
        TracedView::draw(&mut TracedView, &mut wgpu::CommandEncoder, &wgpu::TextureView, Viewport, &TracedStage, &Camera)
            -> Result<Progress>;
        TracedView::notes(&TracedView) -> Vec<Note>;
        TracedView::output(&mut TracedView) -> &mut Output;
        TracedView::set_paths_per_frame(&mut TracedView, u32) -> ();
        TracedView::set_samples(&mut TracedView, u32) -> ();
        Transform::from_columns([[f32; 4]; 4]) -> Result<Transform>;
        Transform::to_columns(Transform) -> [[f32; 4]; 4];
        Transform::scaled(Transform, [f32; 3]) -> Transform;
        Transform::rotated(Transform, [f32; 3], f32) -> Transform;
        Transform::translated(Transform, [f32; 3]) -> Transform;
        View::draw(&mut View, &mut wgpu::CommandEncoder, &wgpu::TextureView, Viewport, &Stage, &Camera) -> Result<()>;
        View::settings(&View) -> RasterSettings;
        View::set_settings(&mut View, RasterSettings) -> Result<()>;
        View::output(&mut View) -> &mut Output;
        View::overlay(&mut View) -> Overlay;
        View::add_font(&mut View, Vec<u8>) -> Result<()>;
        View::report(&View) -> FrameReport;
        View::visibility(&View, &Stage, InstanceId) -> Visibility;
        View::pass_times(&View).next -> Option<(&'static str, Duration)>;
        Viewport::new(u32, u32) -> Viewport;
        Viewport::at(Viewport, u32, u32) -> Viewport;
        Viewport::cell(Viewport, [u32; 2], [u32; 2]) -> Viewport;
        Viewport::with_dpi_scale(Viewport, f32) -> Viewport;
        Viewport::with_virtual_screen(Viewport, [f32; 2], Scaling) -> Viewport;
        Viewport::with_render_scale(Viewport, f32) -> Viewport;
        Viewport::scale(&Viewport) -> Option<[f32; 2]>;
        Viewport::logical_size(&Viewport) -> Option<[f32; 2]>;
        Viewport::pointer(&Viewport, [f32; 2]) -> Option<[f32; 2]>;
        Viewport::pointer_clamped(&Viewport, [f32; 2]) -> Option<[f32; 2]>;
        Viewport::physical(&Viewport, [f32; 2]) -> Option<[f32; 2]>;
        adapters() -> Vec<Adapter>;
        emit_graph(&Path, &GraphOptions, &str) -> Result<()>;
        import_world(&Path, &Path, bool) -> Result<Vec<Note>>;
        import_world_with(&dyn Source, &Path, &Path, bool, &LoadOptions) -> Result<Vec<Note>>;
        load(&Path) -> Result<Import>;
        load_from(&dyn Source, &Path) -> Result<Import>;
        load_with(&dyn Source, &Path, &LoadOptions) -> Result<Import>;
    }
}

fn functions_that_deliver_pictures() {
    calls! {
        AreaLight::rectangle([f32; 3], [f32; 3], [f32; 2], [f32; 3]) -> Result<AreaLight>;
        AreaLight::disk([f32; 3], [f32; 3], f32, [f32; 3]) -> Result<AreaLight>;
        AreaLight::sphere([f32; 3], f32, [f32; 3]) -> Result<AreaLight>;
        Camera::with_focal_length(Camera, f32, f32) -> Camera;
        Camera::with_f_stop(Camera, f32, f32) -> Camera;
        Camera::with_shift(Camera, f32, f32) -> Camera;
        Camera::with_pose(&Camera, [[f64; 4]; 4]) -> Result<Camera>;
        CameraList::open(&Path) -> Result<CameraList>;
        Environment::from_sky(Sky) -> Result<Environment>;
        Checkpoint::most_samples(&Checkpoint) -> u32;
        Denoiser::denoise_image(&Denoiser, &Image, DenoiseQuality) -> Result<Image>;
        Denoiser::open(&DenoiserKind) -> Result<Denoiser>;
        Image::alpha(&Image) -> Option<Vec<f32>>;
        Render::keep_guides(&mut Render, DenoiseQuality) -> Result<()>;
        Render::unconverged_share(&Render) -> Option<f32>;
        TracedView::set_denoising(&mut TracedView, Option<DenoiseQuality>) -> Result<()>;
        Image::camera(&Image) -> Option<Calibration>;
        Image::with_tone_map(Image, ToneMap) -> Image;
        Outputs::new(&Path) -> Outputs;
        Render::save(&Render, &Outputs) -> Result<()>;
        Renderer::render_sequence(&Renderer, &Sequence, &Outputs, fn(SequenceProgress) -> bool) -> Result<SequenceReport>;
        Scene::posed(&Scene, Option<&str>, f64) -> Result<Scene>;
        SceneBuilder::add_area_light(&mut SceneBuilder, AreaLight) -> Result<InstanceId>;
        SceneBuilder::add_floor(&mut SceneBuilder, Up) -> Result<InstanceId>;
        SceneBuilder::set_role(&mut SceneBuilder, InstanceId, Role) -> Result<()>;
        SceneBuilder::set_visibility(&mut SceneBuilder, InstanceId, RayVisibility) -> Result<()>;
        Sequence::new(&Scene, &Settings, &Shots, Up) -> Result<Sequence>;
        Sequence::frame(&Sequence, u32) -> Result<(Scene, Settings)>;
        Settings::keep(&mut Settings, &[Aov]) -> ();
        ToneMap::open(&str) -> Result<ToneMap>;
        View::set_look(&mut View, &Look) -> Result<()>;
    }
}

fn structs() {
    fields! {
        Activation {
            generation: u64, is_pending: bool, failure: Option<Error>, compile_time: Duration, driver_time: Duration,
        }
        Adapter { name: String, backend: String, driver: String, is_hardware: bool, has_ray_queries: bool }
        BakeSettings { samples: u32, depth: u32, spacing: Option<f32>, seed: u64, threads: usize }
        BsdfTwin {
            evaluate: fn(&[f32], [f32; 3], [f32; 3]) -> [f32; 3], sample: fn(&[f32], [f32; 3], [f32; 3]) -> [f32; 3],
            density: fn(&[f32], [f32; 3], [f32; 3]) -> f32,
        }
        Budgets {
            geometry_bytes: u64, texture_bytes: u64, lighting_bytes: u64, shadow_bytes: u64, view_bytes: u64,
            instances: u32, lights: u32, emitter_polygons: u32, shadowed_lights: u32, shadow_triangles: u64,
            overlay_marks: u32,
        }
        Check { verdict: Verdict, mean_ratio: f64, whole: Region, regions: Vec<Region>, picture: Image }
        Comparison { mean_ratio: f64, rmse: f64, relative_mse: f64, mape: f64 }
        CoverageRecord { camera: usize, instance: InstanceId, slot: u32, coverage: Coverage }
        Diagnostic {
            code: ErrorCode, severity: &'static str, message: String, location: GraphLocation, expected: Option<String>,
            actual: Option<String>, repair: String,
        }
        FrameReport {
            visible: u32, culled: u32, culled_groups: u32, bounds_tests: u32, draws: u32, triangles: u64,
            shadow_faces: u32, shadow_faces_drawn: u32, shadow_faces_pending: u32, cluster_overflows: u32, marks: u32,
            dropped_marks: u32, missing_glyphs: u32,
        }
        GraphOptions { configuration: Option<String>, values: Vec<(String, String)>, root: Option<PathBuf> }
        GraphRender {
            graph: Graph, export: Option<String>, is_raw: bool, settings: GraphSettings, traversal: Option<Traversal>,
            warm_up: u32, approach: Vec<Camera>,
        }
        GraphSettings { coverage: CoveragePolicy, serial_control: bool }
        GuardedFiles { limits: Limits, root: Option<PathBuf> }
        Hit {
            t: f32, instance: InstanceId, primitive: u32, material: MaterialId, barycentric: [f32; 2],
            position: [f32; 3], geometric_normal: [f32; 3], shading_normal: [f32; 3], uv: [f32; 2],
        }
        Import { scene: Scene, settings: Settings, has_settings: bool, is_exposed: bool, notes: Vec<Note> }
        Limits {
            file_bytes: u64, growth: u64, image_pixels: u64, triangles: u64, instances: u64, emitting_triangles: u64,
            includes: u64, nesting: u64,
        }
        LoadOptions { seconds: Option<f64>, animation: Option<String>, variant: Option<String> }
        Location { source: String, line: Option<u32>, column: Option<u32> }
        MaterialCheck {
            failures: Vec<&'static str>, albedo: f64, asymmetry: Option<f64>, deviate: Option<f64>,
            unsampled_albedo: f64, twin_error: Option<f64>, picture: Image,
        }
        Memory { geometry: u64, textures: u64, lighting: u64, shadows: u64, views: u64, uploaded: u64 }
        Note { message: String, location: Option<Location>, count: u64, is_loss: bool, outside_files: Vec<PathBuf> }
        Output { exposure: f32, curve: ToneCurve, fxaa: Fxaa }
        PathStep { kind: &'static str, values: Vec<(&'static str, StepValue)> }
        PoolReport { created: u64, reused: u64, idle: u32 }
        Progress { samples: u32, paths: u64, total_paths: u64 }
        RasterSettings {
            shading: Shading, msaa: bool, depth_prepass: bool, shadows: bool, shadow_atlas_side: u32,
            shadow_distance: Option<f32>, near: Option<f32>, far: Option<f32>, lod_hysteresis: f32, mask: Option<u8>,
            reference: bool, debug_view: Option<DebugView>,
        }
        Ray { origin: [f32; 3], direction: [f32; 3], t_min: f32, t_max: f32, mask: u8 }
        RayEventHit { distance: f32, triangle: u32, instance: u32, primitive: u32 }
        RayFailure { pass: String, reason: u32, pixels: u32, example: [u32; 2], buffer: Option<String> }
        RayInvocation {
            sample: u32, pass: String, radiance: [f32; 3], failure: Option<u32>, is_truncated: bool,
            events: Vec<RayEvent>,
        }
        RayPaths { pixel: [u32; 2], invocations: Vec<RayInvocation>, dropped_events: u32 }
        Region { bounds: [[u32; 2]; 2], bias: f64, noise: f64, is_off: bool }
        SamplerCheck { passes: bool, domain: &'static str, deviate: f64, integral: f64, share_inside: f64 }
        SceneInfo {
            triangles: u64, zero_area_triangles: u64, meshes: usize, instances: usize, materials: usize,
            textures: usize, lights: usize, luminaires: usize, bounds: Option<[[f32; 3]; 2]>,
        }
        Settings {
            width: u32, height: u32, samples: u32, first_sample: u32, depth: u32, seed: u64, filter: Filter,
            noise: Option<f32>,
            sampler: Sampler, light_sampling: LightSampling, luminaires: bool, wavelength_nanometers: Option<f32>,
            traversal: Traversal, camera: Option<Camera>, raster: Option<RasterSettings>, graph: Option<GraphRender>,
            crop: Option<[f32; 4]>,
        }
        StageReport {
            instances: u32, lights: u32, unshadowed_lights: u32, emitter_polygons: u32, emitter_groups: u32,
            baked_instances: u32, bake_fallbacks: u32,
        }
        Statistics {
            prepare_time: Duration, compile_time: Duration, stored_triangles: u64, gpu_geometry_bytes: u64,
            gpu_texture_bytes: u64,
        }
        Texels { width: u32, height: u32, format: wgpu::TextureFormat, bytes: Vec<u8> }
    }
}

fn enums() {
    variants! {
        Aov { Light, Albedo, ShadingNormal, GeometricNormal, Depth, Position, Uv, Ids }
        Component { Total, Emission, Direct, Indirect }
        Coverage { Covered, Unsupported, Excluded, Conflicting }
        CoveragePolicy { RejectIncomplete, DiagnosticColor }
        DebugView { Albedo, Normal, Depth, Roughness, Metallic, Uv, LightCount, Wireframe }
        DenoiseQuality { Fast, Balanced, High }
        Device { Auto, Gpu, Cpu, Software, Named }
        ErrorCode {
            Io, Malformed, InvalidScene, InvalidSettings, Unsupported, Loss, NoAdapter, Device, Capacity, NonFinite,
            Cancelled, Denoiser, RenderGraphSchema, RenderGraphVersion, RenderGraphCapacity, RenderGraphSource,
            RenderGraphSourceChanged, RenderGraphConfiguration, RenderGraphDuplicateIdentity, RenderGraphPort,
            RenderGraphTypeMismatch, RenderGraphUnboundInput, RenderGraphUnboundOutput, RenderGraphUnusedRequiredOutput,
            RenderGraphRecursion, RenderGraphCycle, RenderGraphInitialization, RenderGraphAttachmentMismatch,
            RenderGraphMultipleWriters, RenderGraphStaleVersion, RenderGraphCameraTarget, RenderGraphCameraRouteMissing,
            RenderGraphCapability, RenderGraphIncompletePipeline, RenderGraphShader, RenderGraphBusy,
            RenderGraphIntegrity, RenderGraphCoverage, RenderGraphRestartRequired, RenderGraphFailedPixels,
        }
        Filter { Box, Tent, Gaussian, Center }
        Fxaa { Off, Fast, Balanced }
        GraphRenderer { Raster, ComputeRayTracing, HardwareRayTracing }
        LightSampling { UniformArea, ResampledProjectedSolidAngle, ResampledFormFactor, Tree }
        RayEvent { Ray, Print }
        Sampler { Sobol, Philox }
        Scaling { Fit, Fill, Stretch, IntegerFit }
        Shading { Forward, Clustered, Deferred }
        StepValue { Integer, Number, Vector, Flag, Text }
        ToneCurve { PbrNeutral, Reinhard, Linear }
        Traversal { Bvh, Loop, Native }
        Verdict { Agrees, Biased, BiasedAsDeclared, TooNoisy }
        Visibility { Drawn, OutsidePicture, TooNear, TooFar, GroupOutside, Masked, Absent }
    }
}
