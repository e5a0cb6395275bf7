//! Aiming a caster's faces, and the rows that tell `shadow.wgsl` where they look.

use crate::camera::eye::Eye;
use crate::lighting::caster::{CASCADES, Caster, Cube};
use crate::stage::block::{Extent, rounded_up};
use glam::{DVec3, Mat3, UVec2, Vec2, Vec3, Vec4};
use ludus_math::frame::Frame;

/// This must match `CASTER_ROWS` in `shadow.wgsl`: three rows for the transform, one for the shape, and eight for the
/// faces.
pub const CASTER_ROWS: usize = 12;
pub const MAX_FACES: usize = 6;

pub struct Aim {
    /// The caster's rows, in which the faces' squares of the atlas are not yet filled in.
    pub rows: [Vec4; CASTER_ROWS],
    /// Each face's eye, with the index of the row that will hold its square of the atlas.
    pub faces: [Option<(Eye, usize)>; MAX_FACES],
}

/// `scene` holds every caster and receiver. `camera` must not be jittered.
pub fn aim(caster: &Caster, side: u32, camera: &Eye, scene: &Extent, shadow_distance: Option<f32>) -> Aim {
    let frame = Frame::from_normal(caster.axis);
    let axes = Mat3::from_cols(frame.to_world(Vec3::X), frame.to_world(Vec3::Y), caster.axis);
    match caster.cube {
        Some(cube) => aim_cube(&cube, axes, side, camera),
        None => aim_cascades(axes, side, camera, scene, shadow_distance),
    }
}

/// `offset` is where the camera is in the caster's space.
fn unaimed(axes: Mat3, offset: DVec3, shape: Vec4) -> Aim {
    let mut rows = [Vec4::ZERO; CASTER_ROWS];
    for (axis, row) in rows[..3].iter_mut().enumerate() {
        *row = axes.col(axis).extend(offset[axis] as f32);
    }
    rows[3] = shape;
    Aim { rows, faces: [None; MAX_FACES] }
}

/// This must match `face_towards` in `shadow.wgsl`.
fn face_axes(number: usize) -> Mat3 {
    let Vec3 { x, y, z } = Vec3::AXES[(number / 2 + 2) % 3];
    Mat3::from_cols(Vec3::new(z, x, y), Vec3::new(y, z, x), Vec3::new(x, y, z) * [1.0, -1.0][number % 2])
}

fn aim_cube(cube: &Cube, axes: Mat3, side: u32, camera: &Eye) -> Aim {
    let Cube { origin, near, spread, .. } = *cube;
    // The last is the width of a texel one unit away.
    let shape = Vec4::new(near, spread, cube.light_radius, 2.0 * spread / side as f32);
    let mut aim = unaimed(axes, axes.as_dmat3().transpose() * (camera.origin - origin), shape);
    for (face, number) in aim.faces.iter_mut().zip([0, 2, 3, 4, 5, 1]).take(cube.face_count as usize) {
        let (window, size) = ([Vec2::splat(-spread), Vec2::splat(spread)], UVec2::splat(side));
        let eye = Eye {
            origin,
            axes: axes * face_axes(number),
            window,
            size,
            is_orthographic: false,
            near,
            far: f32::INFINITY,
        };
        *face = Some((eye, 4 + number));
    }
    aim
}

/// Each cascade is the sphere around a slice of the view, moved to a whole texel. So turning the camera changes no
/// texel's size, and moving it slides the map by whole texels. What depends on the scene's bounds moves in large steps.
///
/// Valient 2008, "Stable Rendering of Cascaded Shadow Maps".
fn aim_cascades(axes: Mat3, side: u32, camera: &Eye, scene: &Extent, shadow_distance: Option<f32>) -> Aim {
    let light_from_world = axes.as_dmat3().transpose();
    let (scene_radius, scene_center) = (rounded_up(scene.half.length()), light_from_world * scene.center);
    let start = ((scene_center.z / f64::from(scene_radius)).floor() - 1.5) * f64::from(scene_radius);
    let (span, at_camera) = (4.0 * scene_radius, light_from_world * camera.origin);
    let mut aim = unaimed(axes, DVec3::Z * (at_camera.z - start), Vec4::X * span);

    let [nearest, farthest] = scene.distances_from(camera.origin);
    let far = rounded_up(farthest).min(shadow_distance.unwrap_or(f32::INFINITY)).min(camera.far);
    let near = (0.5 * rounded_up(nearest)).clamp(far / 256.0, 0.5 * far);
    // Zhang et al. 2006, "Parallel-Split Shadow Maps for Large-Scale Virtual Environments".
    let split = |number: u32| {
        let share = number as f32 / CASCADES as f32;
        0.9 * near * (far / near).powf(share) + 0.1 * (near + (far - near) * share)
    };
    let (middle, half_diagonal) =
        (camera.window[0].midpoint(camera.window[1]), 0.5 * camera.window[0].distance(camera.window[1]));
    for cascade in 0..CASCADES {
        let (from, to) = (if cascade == 0 { 0.0 } else { split(cascade) }, split(cascade + 1));
        let (center, radius) = if camera.is_orthographic {
            (middle.extend(from.midpoint(to)), half_diagonal.hypot(0.5 * (to - from)))
        } else {
            let slope = middle.length() + half_diagonal;
            let ahead = (from.midpoint(to) * (1.0 + slope * slope)).min(to);
            (Vec3::Z * ahead, (to * slope).hypot(to - ahead))
        };
        let holds_scene = radius >= scene_radius;
        let (center, radius) = match holds_scene {
            true => (scene_center, scene_radius),
            false => (at_camera + light_from_world * (camera.axes * center).as_dvec3(), radius),
        };
        let half = radius * (1.0 + 8.0 / side as f32);
        let texel = 2.0 * f64::from(half) / f64::from(side);
        let center = (center.truncate() / texel).round() * texel;
        let (origin, window) =
            (light_from_world.inverse() * center.extend(start), [Vec2::splat(-half), Vec2::splat(half)]);
        let eye = Eye { origin, axes, window, size: UVec2::splat(side), is_orthographic: true, near: 0.0, far: span };
        let row = 4 + 2 * cascade as usize;
        aim.faces[cascade as usize] = Some((eye, row));
        aim.rows[row + 1] = (center - at_camera.truncate()).as_vec2().extend(half).extend(0.0);
        if holds_scene {
            break;
        }
    }
    aim
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cascades_keep_their_texels_as_the_camera_moves_and_turns() {
        let (sun, scene) =
            (Vec3::new(0.3, -1.0, 0.2).normalize(), Extent { center: DVec3::ZERO, half: Vec3::splat(500.0) });
        let first_cascade = |origin: DVec3, turn: f32| {
            let (axes, window) = (Mat3::from_rotation_y(turn), [Vec2::splat(-0.5), Vec2::splat(0.5)]);
            let camera =
                Eye { origin, axes, window, size: UVec2::ONE, is_orthographic: false, near: 0.1, far: f32::INFINITY };
            aim(&Caster { axis: sun, weight: 1.0, cube: None }, 512, &camera, &scene, Some(50.0)).faces[0].unwrap().0
        };
        let (before, after) = (first_cascade(DVec3::ZERO, 0.0), first_cascade(DVec3::new(0.37, 0.11, 1.9), 0.7));
        let slide = before.local(after.origin).truncate().as_vec2() / before.pixel_step();
        assert!(
            before.window == after.window && slide.length() > 1.0 && slide.abs_diff_eq(slide.round(), 0.05),
            "{slide}"
        );
    }
}
