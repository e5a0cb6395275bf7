//! What a pass is told about its frame. The records must match `Camera` and `Frame` in `pass.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec3, DVec4, Vec2};
use ludus_raster::Eye;

/// The bytes from one pass's record to the next.
pub const STRIDE: usize = 512;

type Matrix = [f32; 16];

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Camera {
    clip_from_relative: Matrix,
    relative_from_clip: Matrix,
    previous_clip_from_relative: Matrix,
    steady_clip_from_relative: Matrix,
    position: [f32; 3],
    far_depth: f32,
    forward: [f32; 4],
    jitter: [f32; 4],
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    pub camera: Camera,
    pub size: [u32; 2],
    pub number: u32,
    pub age: u32,
    pub threads: [u32; 3],
    pub seconds: f32,
    pub ludus_gain: f32,
    pub padding: [u32; 3],
}

/// A pass's point of view, before jitter.
#[derive(Clone, Copy, Debug)]
pub struct Sight {
    pub eye: Eye,
    pub is_reversed: bool,
    /// The point that shaders take as the world's origin.
    pub scene_origin: DVec3,
}

impl Sight {
    pub fn position(&self) -> DVec3 {
        self.eye.origin - self.scene_origin
    }

    pub fn clip_from_relative(&self, jitter: Vec2) -> DMat4 {
        let turned = DMat4::from_cols(DVec4::X, DVec4::Y, -DVec4::Z, DVec4::Z + DVec4::W);
        (if self.is_reversed { DMat4::IDENTITY } else { turned })
            * self.eye.shifted(jitter).clip_from_relative().as_dmat4()
    }

    pub fn record(&self, previous: &Sight, jitter: Vec2) -> Camera {
        let (clip, moved): (_, DVec3) = (self.clip_from_relative(jitter), self.eye.origin - previous.eye.origin);
        let previous = previous.clip_from_relative(Vec2::ZERO) * DMat4::from_translation(moved);
        let [clip_from_relative, relative_from_clip, previous_clip_from_relative, steady_clip_from_relative] =
            [clip, clip.inverse(), previous, self.clip_from_relative(Vec2::ZERO)]
                .map(|matrix| matrix.as_mat4().to_cols_array());
        Camera {
            clip_from_relative,
            relative_from_clip,
            previous_clip_from_relative,
            steady_clip_from_relative,
            position: self.position().as_vec3().into(),
            far_depth: if self.is_reversed { 0.0 } else { 1.0 },
            forward: self.eye.axes.z_axis.extend(0.0).into(),
            jitter: [jitter.x, jitter.y, 0.0, 0.0],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ludus_graph::package::{Choices, Package};

    macro_rules! layout {
        ($name:ident: $($field:ident),*) => {
            (vec![$((stringify!($field).to_owned(), std::mem::offset_of!($name, $field) as u32)),*], size_of::<$name>() as u32)
        };
    }

    #[test]
    fn the_records_match_their_twins() {
        let package = Package::template("visibility-buffer", &Choices::default()).unwrap();
        let (module, _) = package.linked.steps[0].units()[0].compile().unwrap();
        let camera = layout!(Camera: clip_from_relative, relative_from_clip, previous_clip_from_relative, steady_clip_from_relative, position, far_depth, forward, jitter);
        assert_eq!(ludus_shader::struct_layout(&module, "Camera"), Some(camera));
        assert_eq!(
            ludus_shader::struct_layout(&module, "Frame"),
            Some(layout!(Frame: camera, size, number, age, threads, seconds, ludus_gain))
        );
    }
}
