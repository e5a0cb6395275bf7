//! The formats of the images that the renderer draws into.

use wgpu::TextureFormat;

pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const MASK_FORMAT: TextureFormat = TextureFormat::R8Unorm;
/// See `gbuffer.wgsl`.
pub const GBUFFER_FORMATS: [TextureFormat; 4] = [COLOR_FORMAT, COLOR_FORMAT, COLOR_FORMAT, TextureFormat::Rgba16Uint];
