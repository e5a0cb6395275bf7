//! A host with a device of its own, and scenes for it to draw.

use ludus::embed::{Context, Stage, ToneCurve, View, Viewport, wgpu};
use ludus::{
    Camera, InstanceId, Light, Material, Mesh, RasterSettings, Scene, SceneBuilder, Shading, Texture, Transform,
};
use std::sync::LazyLock;
use wgpu::TextureFormat;

pub const PATHS: [Shading; 3] = [Shading::Forward, Shading::Clustered, Shading::Deferred];
pub const SIDE: u32 = 64;

/// With WebGPU's default limits.
pub static HOST: LazyLock<Host> = LazyLock::new(|| {
    Host::new(wgpu::Backends::all(), wgpu::Limits::default()).expect("`cargo xtask test` provides an adapter")
});

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub context: Context,
}

/// Values as they are stored, with bytes from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub pixels: Vec<[f32; 3]>,
}

impl Picture {
    pub fn at(&self, x: u32, y: u32) -> [f32; 3] {
        self.pixels[(y * self.width + x) as usize]
    }

    pub fn mean(&self) -> f32 {
        self.pixels.as_flattened().iter().sum::<f32>() / (3 * self.pixels.len()) as f32
    }

    pub fn count(&self, test: impl Fn([f32; 3]) -> bool) -> usize {
        self.pixels.iter().filter(|&&pixel| test(pixel)).count()
    }

    /// How many pixels differ by more than a share of their value.
    pub fn differing(&self, other: &Self, share: f32) -> usize {
        let differ = |(a, b): &(&[f32; 3], &[f32; 3])| (0..3).any(|k| (a[k] - b[k]).abs() > share * (a[k] + 0.01));
        self.pixels.iter().zip(&other.pixels).filter(differ).count()
    }
}

/// The tolerance is four roundings of a half float.
#[track_caller]
pub fn assert_pixel(found: [f32; 3], expected: [f32; 3]) {
    assert!(
        (0..3).all(|k| (found[k] - expected[k]).abs() <= 0.004 * expected[k] + 1e-5),
        "{found:?}, not {expected:?}"
    );
}

impl Host {
    pub fn new(backends: wgpu::Backends, required_limits: wgpu::Limits) -> Option<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).ok()?;
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).ok()?;
        Some(Self { context: Context::new(&device, &queue).unwrap(), device, queue })
    }

    pub fn target(&self, width: u32, height: u32, format: TextureFormat) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).unwrap();
        result
    }

    /// The target's width must be a multiple of 64.
    pub fn read(&self, target: &wgpu::TextureView) -> Picture {
        let texture = target.texture();
        let (width, texel_bytes) = (texture.width(), texture.format().block_copy_size(None).unwrap());
        let (size, usage) = (
            (width * texture.height() * texel_bytes).into(),
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        );
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let (sender, mapped) = std::sync::mpsc::channel();
        self.submit(|encoder| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * texel_bytes), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                texture.size(),
            );
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        });
        mapped.recv().unwrap().unwrap();
        let channel = |texel: &[u8], k: usize| match texel.len() {
            4 => f32::from(texel[k]) / 255.0,
            _ => half::f16::from_le_bytes([texel[2 * k], texel[2 * k + 1]]).to_f32(),
        };
        let bytes = buffer.get_mapped_range(..).unwrap();
        Picture {
            width,
            pixels: bytes.chunks(texel_bytes as usize).map(|texel| [0, 1, 2].map(|k| channel(texel, k))).collect(),
        }
    }

    /// It draws raw radiance.
    pub fn view(&self, settings: RasterSettings) -> View {
        let mut view = self.context.view(TextureFormat::Rgba16Float, settings).unwrap();
        view.output().curve = ToneCurve::Linear;
        view
    }

    pub fn draw_in(&self, viewport: Viewport, view: &mut View, stage: &Stage, camera: &Camera) -> Picture {
        let target = self.target(SIDE, SIDE, TextureFormat::Rgba16Float);
        self.submit(|encoder| view.draw(encoder, &target, viewport, stage, camera)).unwrap();
        self.read(&target)
    }

    pub fn draw(&self, view: &mut View, stage: &Stage, camera: &Camera) -> Picture {
        self.draw_in(Viewport::new(SIDE, SIDE), view, stage, camera)
    }

    /// With a new stage and a new view.
    pub fn picture(&self, scene: &Scene, camera: &Camera, settings: RasterSettings) -> Picture {
        self.draw(&mut self.view(settings), &self.context.prepare(scene).unwrap(), camera)
    }
}

/// With a small atlas, which is quicker to fill.
pub fn settings(shading: Shading, change: impl FnOnce(&mut RasterSettings)) -> RasterSettings {
    let mut settings = RasterSettings::default();
    (settings.shading, settings.shadow_atlas_side) = (shading, 1024);
    change(&mut settings);
    settings
}

pub fn plain(shading: Shading) -> RasterSettings {
    settings(shading, |_| {})
}

pub fn add(builder: &mut SceneBuilder, mesh: Mesh, material: Material, offset: [f32; 3]) -> InstanceId {
    let material = builder.add_material(material).unwrap();
    let mesh = builder.add_mesh(mesh, &[material]).unwrap();
    builder.add_instance(mesh, Transform::IDENTITY.translated(offset)).unwrap()
}

/// About the origin in the plane z = 0, facing +Z.
pub fn square(side: f32) -> Mesh {
    Mesh::quad([-0.5 * side, -0.5 * side, 0.0], [side, 0.0, 0.0], [0.0, side, 0.0])
}

/// Sees from -1 to 1 in X and Y, from z = 5.
pub fn above() -> Camera {
    Camera::look_at([0.0, 0.0, 5.0], [0.0; 3]).unwrap().with_orthographic_height(2.0)
}

/// What [`above`] sees at a pixel's centre.
pub fn point_of(x: u32, y: u32) -> [f32; 2] {
    [(x as f32 + 0.5) / 32.0 - 1.0, 1.0 - (y as f32 + 0.5) / 32.0]
}

/// Every kind of light and surface, with objects on all sides of [`in_yard`], mirrored ones, and two at one depth.
pub fn yard(offset: [f32; 3]) -> SceneBuilder {
    let mut builder = SceneBuilder::new();
    let at = |place: [f32; 3]| [0, 1, 2].map(|axis| place[axis] + offset[axis]);
    let holes = (0..64).map(|k| [200, 180, 40, if (k + k / 8) % 2 == 0 { 255 } else { 0 }]);
    let holes = builder.add_texture(Texture::from_srgb(8, 8, holes.collect()).unwrap());
    add(&mut builder, square(40.0), Material::metallic_roughness([0.6; 3], 0.0, 0.5), offset);
    add(&mut builder, square(2.0), Material::diffuse([0.8, 0.1, 0.1]), at([-1.0, 1.0, 1.0]));
    add(&mut builder, square(2.0), Material::diffuse([0.1, 0.8, 0.1]), at([-1.0, 1.0, 1.0]));
    add(&mut builder, square(2.0), Material::diffuse(holes).with_alpha(holes, Some(0.5)), at([1.5, 0.0, 1.0]));
    add(&mut builder, square(1.0), Material::diffuse([0.1, 0.1, 0.9]).with_alpha([0.4; 3], None), at([0.0, -1.0, 1.5]));
    add(&mut builder, Mesh::cuboid([0.0; 3], [0.5; 3]), Material::dielectric(1.5), at([-1.0, -2.0, 1.0]));
    let lamp = Material::diffuse([0.0; 3]).with_two_sided_emission([9.0, 6.0, 3.0]);
    add(&mut builder, square(0.5), lamp.clone(), at([0.0, 3.0, 2.0]));
    add(&mut builder, Mesh::cuboid([0.0; 3], [0.125; 3]), lamp, at([-4.0, 5.0, 1.0]));
    let metal = builder.add_material(Material::conductor([0.2; 3], [3.0; 3], 0.2).with_back_culled()).unwrap();
    let block = builder.add_mesh(Mesh::cuboid([0.0; 3], [0.5; 3]), &[metal]).unwrap();
    for k in 0..400u16 {
        let (x, y) = (f32::from(k % 20) * 2.0 - 19.0, f32::from(k / 20) * 2.0 - 19.0);
        let flipped = Transform::IDENTITY.scaled([if k % 3 == 0 { -1.0 } else { 1.0 }, 1.0, 1.0]);
        builder.add_instance(block, flipped.translated(at([x, y, 0.0]))).unwrap();
        if k % 2 == 0 {
            builder.add_light(Light::point(at([x + 1.0, y, 0.5]), [0.1, 0.2, 0.3]).with_range(2.5)).unwrap();
        }
    }
    builder.add_light(Light::directional([0.3, 0.4, -1.0], [0.5; 3])).unwrap();
    builder.add_light(Light::spot(at([2.0, -2.0, 4.0]), [-0.3, 0.5, -1.0], [20.0, 30.0], [9.0; 3])).unwrap();
    builder.set_environment([0.05, 0.06, 0.1]).unwrap();
    builder
}

pub fn in_yard([x, y, z]: [f32; 3]) -> Camera {
    Camera::look_at([x + 0.5, y - 6.0, z + 5.0], [x, y, z]).unwrap().with_vertical_fov(60.0)
}
