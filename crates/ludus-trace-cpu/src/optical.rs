//! The share of a light's power that reaches a point, with diffraction by what stands near the way. Twin of
//! `optical.wgsl`. `docs/wave-optics.md` defines the integral.
//!
//! Interaction regions and coherent sums follow Steinberg and Pharr 2026, "Wave Tracing: Generalizing The Path Integral
//! To Wave Optics", sections 3.1 and 4.2. We have one scalar, paraxial mode in place of its polarised cones.

use glam::{DMat3, DVec2, DVec4, Vec4Swizzles};
use ludus_accel::RayScene;
use ludus_accel::bvh::triangle::CUT_OUT;
use ludus_accel::traversal::candidate::{RayFilter, accepts};
use ludus_accel::traversal::cone_walk::{ConeWalk, Touch};
use ludus_accel::traversal::{Hit, Ray, Tracer};
use ludus_math::cone::Cone;
use ludus_math::diffraction::{ENVELOPE_RADIUS, Field, Mask, mask_coordinate};
use ludus_math::frame::Frame;
use ludus_scene::Traversal;

pub const MAX_TRIANGLES: usize = 256;
pub const MAX_REGIONS: u32 = 64;
/// In wavelengths: the shortest beam that is paraxial, and the longest escape.
const LEAST_LENGTH: f64 = 32.0;
const LONGEST_ESCAPE: f64 = 65_536.0;

/// Why a connection has no value. The numbers are the shader's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OpticalFault {
    TooShort = 1,
    TooManyTriangles = 2,
    TooManyRegions = 3,
}

impl OpticalFault {
    pub fn from_number(number: u32) -> Option<Self> {
        [Self::TooShort, Self::TooManyTriangles, Self::TooManyRegions].into_iter().find(|&it| it as u32 == number)
    }

    /// What went wrong, and how to repair it.
    pub fn explanation(self) -> [&'static str; 2] {
        match self {
            Self::TooShort => [
                "a light is less than 32 wavelengths from a surface, or the wavelength is not above zero",
                "use a shorter wavelength, or move the light away from the surface",
            ],
            Self::TooManyTriangles => [
                "a cone met more than 256 triangles in one region",
                "use a shorter wavelength, which makes beams thinner, or a coarser mesh",
            ],
            Self::TooManyRegions => [
                "an optical connection passed more than 64 regions of geometry",
                "use a shorter wavelength, which makes beams thinner, or put less beside the way to the light",
            ],
        }
    }
}

/// Depths run from the light to the receiver.
struct Beam<'a> {
    scene: &'a RayScene,
    /// From the receiver to the light.
    ray: Ray,
    filter: RayFilter,
    is_axis_blocked: bool,
    envelope: Cone,
    wavelength: f64,
    /// The unit of the field's lattice, in meters.
    width: f64,
    /// A depth that the rounding of single precision cannot cross.
    guard: f64,
}

impl Beam<'_> {
    fn between(&self, near: f64, far: f64) -> ConeWalk<'_> {
        ConeWalk::new(self.scene, Cone { near, far, ..self.envelope })
    }

    fn blocks_axis(&self, near: f64, far: f64) -> bool {
        let [first, last] = [far, near].map(|depth| ((1.0 - depth / self.envelope.far) as f32).min(self.ray.t_max));
        let part = Ray { origin: self.ray.origin + first * self.ray.direction, t_max: last - first, ..self.ray };
        self.is_axis_blocked && Tracer::new(self.scene, Traversal::Bvh).trace_any(&part, self.filter)
    }

    /// The first depth on the way to `limit`, by steps that grow fourfold, at which a thin slice of the beam is clear.
    /// It is `limit` if there is none.
    fn escape(&self, start: f64, limit: f64) -> f64 {
        let (first, longest) = (self.guard.max(2.0 * self.wavelength), LONGEST_ESCAPE * self.wavelength);
        let steps = std::iter::successors(Some(first), |&step| (step < longest).then(|| longest.min(4.0 * step)));
        let depths =
            steps.take_while(|&step| step < (limit - start).abs()).map(|step| start + step.copysign(limit - start));
        let is_clear = |&depth: &f64| self.between(depth - 0.5 * self.guard, depth + 0.5 * self.guard).next().is_none();
        depths.into_iter().find(is_clear).unwrap_or(limit)
    }

    /// Sets the samples whose lines along the beam meet a triangle between two depths.
    fn cover(&self, mask: &mut Mask, touch: &Touch, [near, far]: [f64; 2]) {
        let points = touch.corners.map(|it| (it.truncate() / self.width).map(mask_coordinate));
        // A column, a depth and the barycentrics.
        let values =
            [0, 1, 2].map(|k| DVec4::new(points[k].x, touch.corners[k].z, f64::from(k == 1), f64::from(k == 2)));
        let has_holes = self.scene.geometry.triangle(touch.triangle).tag & CUT_OUT != 0;
        for (row, bits) in (0..).map(f64::from).zip(mask) {
            // From the upper corner, so that two triangles find the same point on the edge that they share.
            let mut ends = [[0, 1], [1, 2], [2, 0], [1, 0], [2, 1], [0, 2]].into_iter().filter_map(|[upper, lower]| {
                let [above, below] = [upper, lower].map(|k| points[k].y - row);
                (above > 0.0 && below <= 0.0).then(|| values[upper].lerp(values[lower], above / (above - below)))
            });
            let Some((one, other)) = ends.next().zip(ends.next()) else { continue };
            let (left, right) = if one.x <= other.x { (one, other) } else { (other, one) };
            for column in left.x.ceil() as u32..(right.x.ceil() as u32).min(32) {
                let here = left.lerp(right, (f64::from(column) - left.x) / (right.x - left.x));
                let hit = Hit {
                    t: 0.0,
                    triangle: touch.triangle,
                    instance: touch.instance,
                    barycentric: here.zw().as_vec2(),
                };
                let is_opaque =
                    (near..=far).contains(&here.y) && (!has_holes || accepts(self.scene, &hit, self.filter));
                *bits |= u32::from(is_opaque) << column;
            }
        }
    }

    /// Of a region that ends at `end`. It also holds what the escape to `clear` passes, or a slanted wall would leak.
    fn mask(&self, start: f64, end: f64, clear: f64) -> Result<Mask, OpticalFault> {
        let (mut mask, mut members) = (Mask::default(), Vec::new());
        for touch in self.between(start, clear) {
            if touch.depth <= end && !members.contains(&touch.identity) {
                members.push(touch.identity);
            }
            if members.len() > MAX_TRIANGLES {
                return Err(OpticalFault::TooManyTriangles);
            }
            self.cover(&mut mask, &touch, [start, clear]);
        }
        Ok(mask)
    }
}

/// The share of a light's power that arrives along a shadow ray. The wavelength is in meters.
pub fn optical_share(scene: &RayScene, ray: &Ray, filter: RayFilter, wavelength: f32) -> Result<f32, OpticalFault> {
    Ok(optical_field(scene, ray, filter, wavelength.into())?.length_squared() as f32)
}

/// The field at the start of a shadow ray, over that of a free beam from its end. The wavelength is in meters.
pub fn optical_field(scene: &RayScene, ray: &Ray, filter: RayFilter, wavelength: f64) -> Result<DVec2, OpticalFault> {
    let (receiver, length) = (ray.origin.as_dvec3(), ray.direction.as_dvec3().length());
    if !(wavelength > 0.0 && length >= LEAST_LENGTH * wavelength) {
        return Err(OpticalFault::TooShort);
    }
    let (origin, axis) = (receiver + ray.direction.as_dvec3(), -ray.direction.as_dvec3() / length);
    let tangent = Frame::from_normal(axis.as_vec3a()).to_world(glam::Vec3A::X).as_dvec3().reject_from(axis).normalize();
    let (frame, width) =
        (DMat3::from_cols(tangent, axis.cross(tangent), axis), (length * wavelength / std::f64::consts::TAU).sqrt());
    let radius = ENVELOPE_RADIUS * width;
    let beam = Beam {
        scene,
        ray: *ray,
        filter,
        is_axis_blocked: Tracer::new(scene, Traversal::Bvh).trace_any(ray, filter),
        envelope: Cone { origin, frame, radius, slope: 0.0, aspect: 1.0, near: 0.0, far: length },
        wavelength,
        width,
        guard: 8.0 * f64::from(f32::EPSILON) * origin.abs().max(receiver.abs()).max_element().max(length),
    };
    let mut depth = beam.escape(0.0, length);
    let last = beam.escape(length, depth);
    if depth == last {
        return Ok(DVec2::X * f64::from(!beam.is_axis_blocked));
    } else if beam.blocks_axis(0.0, depth) || beam.blocks_axis(last, length) {
        return Ok(DVec2::ZERO);
    }
    let (mut field, mut regions) = (None, 0);
    while depth < last
        && let Some(nearest) = beam.between(depth, last).nearest()
    {
        regions += 1;
        if regions > MAX_REGIONS {
            return Err(OpticalFault::TooManyRegions);
        }
        let end = last.min(nearest.depth + 2.0 * radius) + beam.guard;
        depth = beam.escape(end, last.max(end));
        let mask = beam.mask(nearest.depth - beam.guard, end, depth.min(end + LONGEST_ESCAPE * wavelength))?;
        if mask == [u32::MAX; _] || beam.blocks_axis(end, depth) {
            return Ok(DVec2::ZERO);
        } else if mask != Mask::default() {
            let middle = 0.5 * (nearest.depth + end) / length;
            let field = field.get_or_insert_with(|| Field::free(middle));
            field.propagate(middle);
            field.apply(&mask);
        }
    }
    Ok(field.map_or(DVec2::X, Field::arrive))
}
