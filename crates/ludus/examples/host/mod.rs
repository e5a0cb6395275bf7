//! What the examples that need no window share: a device of their own, and a texture that they can save.

use ludus::embed::wgpu;
use std::error::Error;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub target: wgpu::TextureView,
}

impl Host {
    pub fn new(width: u32, height: u32) -> Outcome<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let (device, queue) = pollster::block_on(
            adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }),
        )?;
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        Ok(Self { device, queue, target: texture.create_view(&Default::default()) })
    }

    /// Records commands, submits them, and waits for them.
    pub fn frame(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> Outcome) -> Outcome {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder)?;
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }

    /// The target's width must be a multiple of 64.
    pub fn save(&self, path: &str) -> Outcome {
        let texture = self.target.texture();
        let (width, height) = (texture.width(), texture.height());
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let size = u64::from(4 * width * height);
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        self.frame(|encoder| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                texture.size(),
            );
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
            Ok(())
        })?;
        image::save_buffer(path, &buffer.get_mapped_range(..)?, width, height, image::ColorType::Rgba8)?;
        println!("wrote {path}");
        Ok(())
    }
}
