//! A second path tracer, as an independent check of the first.
//!
//! It reads the `Scene` itself, and shares no packing, BVH, shader or sampling routine with the product. It works in double
//! precision, tests every triangle, and finds emitters only by running into them.

use crate::materials::glass;
use crate::wavefront::{integral_of, render};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use ludus_math::random::Stream;
use ludus_scene::geometry::shapes;
use ludus_scene::{Emission, Emitter, Instance, Light, Material, Mesh, Metal, Scene, SceneBuilder, Surface};
use rayon::prelude::*;
use std::f64::consts::{PI, TAU};

struct PlainTracer<'a> {
    scene: &'a Scene,
    triangles: Vec<([DVec3; 3], &'a Material)>,
}

impl<'a> PlainTracer<'a> {
    fn new(scene: &'a Scene) -> Self {
        let triangles = scene.instances.values().flat_map(|instance| {
            let model = &scene.meshes[instance.mesh];
            (0..model.mesh.triangle_count()).map(move |primitive| {
                let corners =
                    model.mesh.corners(primitive).map(|it| instance.world_from_object.transform_point3(it.as_dvec3()));
                (corners, &scene.materials[model.materials[model.mesh.slot(primitive) as usize]])
            })
        });
        Self { scene, triangles: triangles.collect() }
    }

    /// The distance to the nearest triangle, its normal and its material.
    ///
    /// Moller and Trumbore 1997, "Fast, Minimum Storage Ray-Triangle Intersection".
    fn nearest(&self, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3, &Material)> {
        let hits = self.triangles.iter().filter_map(|&([a, b, c], material)| {
            let (p, q) = (direction.cross(c - a), (origin - a).cross(b - a));
            let [u, v, t] = [(origin - a).dot(p), direction.dot(q), (c - a).dot(q)].map(|it| it / (b - a).dot(p));
            (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 1e-9).then(|| (t, (b - a).cross(c - a).normalize(), material))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn radiance(&self, mut origin: DVec3, mut direction: DVec3, depth: u32, numbers: &mut Stream) -> DVec3 {
        let (mut radiance, mut throughput) = (DVec3::ZERO, DVec3::ONE);
        for event in 0..=depth {
            let Some((distance, front, material)) = self.nearest(origin, direction) else {
                return radiance + throughput * self.scene.environment.radiance.as_dvec3();
            };
            let (at_front, view) = (direction.dot(front) < 0.0, -direction);
            let normal = if at_front { front } else { -front };
            origin += distance * direction;
            if at_front || material.emission.two_sided {
                radiance += throughput * material.emission.radiance.factor.as_dvec3();
            }
            if event == depth {
                break;
            }
            let u = numbers.pair().as_dvec2();
            if let Surface::Dielectric { eta, .. } = material.surface {
                let eta = if at_front { f64::from(eta) } else { 1.0 / f64::from(eta) };
                if u.x < fresnel(view.dot(normal), eta, 0.0) {
                    direction = direction.reflect(normal);
                } else {
                    (direction, throughput) = (direction.refract(normal, 1.0 / eta), throughput / (eta * eta));
                }
                continue;
            }
            for light in self.scene.lights.values() {
                let Emitter::Point { position, .. } = light.emitter else { panic!("only point lights are known") };
                let (towards, distance) = (position - origin).normalize_and_length();
                if self.nearest(origin, towards).is_none_or(|hit| hit.0 > distance) {
                    let reflected = bsdf(&material.surface, normal, view, towards) * towards.dot(normal).abs();
                    radiance += throughput * reflected * light.strength.as_dvec3() / (distance * distance);
                }
            }
            // By the cosine, on the view's side or, if light passes the surface, on either.
            let sides = if material.transmits() { 2.0 } else { 1.0 };
            let (side, (x, y)) = (
                if sides * f64::from(numbers.float()) < 1.0 { normal } else { -normal },
                normal.any_orthonormal_pair(),
            );
            direction = u.x.sqrt() * ((TAU * u.y).cos() * x + (TAU * u.y).sin() * y) + (1.0 - u.x).sqrt() * side;
            throughput *= sides * PI * bsdf(&material.surface, normal, view, direction);
        }
        radiance
    }
}

/// For the complex index `eta + i k`.
///
/// Born and Wolf 1999, "Principles of Optics", seventh edition, section 14.2.
fn fresnel(cos: f64, eta: f64, k: f64) -> f64 {
    let sin_squared = 1.0 - cos * cos;
    let real = eta * eta - k * k - sin_squared;
    let modulus = real.hypot(2.0 * eta * k);
    let twice_a_cos = 2.0 * (0.5 * (modulus + real)).max(0.0).sqrt() * cos;
    let ratio = |sum: f64, term: f64| (sum - term) / (sum + term);
    let s = ratio(modulus + cos * cos, twice_a_cos);
    0.5 * s * (1.0 + ratio(cos * cos * modulus + sin_squared * sin_squared, twice_a_cos * sin_squared))
}

/// Without a cosine. The normal is on the view's side.
fn bsdf(surface: &Surface, normal: DVec3, view: DVec3, light: DVec3) -> DVec3 {
    let (cos_view, cos_light) = (view.dot(normal), light.dot(normal));
    match *surface {
        Surface::DiffuseTransmission { transmittance, .. } if cos_light < 0.0 => transmittance.factor.as_dvec3() / PI,
        _ if cos_light <= 0.0 => DVec3::ZERO,
        Surface::Diffuse { reflectance } | Surface::DiffuseTransmission { reflectance, .. } => {
            reflectance.factor.as_dvec3() / PI
        }
        // Heitz 2014, "Understanding the Masking-Shadowing Function in Microfacet-Based BRDFs", eq. 71, 72 and 99.
        Surface::Conductor { metal: Metal::Index { eta, k }, roughness } => {
            let (squared, halfway) = (f64::from(roughness.widths[0].factor).powi(2), (view + light).normalize());
            let distribution = squared / (PI * (halfway.dot(normal).powi(2) * (squared - 1.0) + 1.0).powi(2));
            let lambda = |cos: f64| 0.5 * ((1.0 + squared * (1.0 / (cos * cos) - 1.0)).sqrt() - 1.0);
            let color = DVec3::from([0, 1, 2].map(|it| fresnel(view.dot(halfway), eta[it].into(), k[it].into())));
            color * distribution / ((1.0 + lambda(cos_view) + lambda(cos_light)) * 4.0 * cos_view * cos_light)
        }
        _ => panic!("the plain tracer does not know {surface:?}"),
    }
}

/// A floor, a metal wall, a sheet of paper and a glass block, under a panel, a point light and a sky.
fn corner(floor_albedo: Vec3) -> Scene {
    let metal = Metal::Index { eta: Vec3::new(0.2, 0.9, 1.1), k: Vec3::new(3.9, 2.4, 2.1) };
    let paper = Surface::DiffuseTransmission {
        reflectance: Vec3::new(0.2, 0.3, 0.4).into(),
        transmittance: Vec3::new(0.6, 0.5, 0.2).into(),
    };
    let lamp =
        Material { emission: Emission::new(Vec3::new(2.0, 1.5, 3.0), false), ..Material::diffuse(Vec3::splat(0.3)) };
    let mut builder = SceneBuilder::default();
    for (shape, material) in [
        (shapes::quad(Vec3::new(-3.0, -0.6, -6.0), 6.0 * Vec3::Z, 6.0 * Vec3::X), Material::diffuse(floor_albedo)),
        (
            shapes::quad(Vec3::new(-3.0, -0.6, -4.5), 6.0 * Vec3::X, 2.0 * Vec3::Y),
            Surface::Conductor { metal, roughness: [0.5; 2].into() }.into(),
        ),
        (shapes::quad(Vec3::new(-1.2, -0.5, -3.0), Vec3::X, Vec3::Y), paper.into()),
        (shapes::cuboid(Vec3::new(0.1, -0.5, -3.2), Vec3::new(0.8, 0.3, -2.5)), glass(1.5, [0.0; 2])),
        (shapes::quad(Vec3::new(-1.5, 1.6, -4.4), 3.0 * Vec3::X, 3.0 * Vec3::Z), lamp),
    ] {
        let material = builder.add_material(material).unwrap();
        let mesh = builder.add_mesh(Mesh::new(shape).unwrap().into(), vec![material]).unwrap();
        builder.add_instance(Instance::new(mesh, DAffine3::from_quat(DQuat::from_rotation_y(0.1)))).unwrap();
    }
    let emitter = Emitter::Point { position: DVec3::new(-1.0, 0.7, -3.7), range: None };
    builder.add_light(Light::new("", emitter, Vec3::new(1.0, 2.0, 0.5))).unwrap();
    builder.set_environment(Vec3::new(0.3, 0.4, 0.6).into()).unwrap();
    builder.build()
}

#[test]
fn the_tracer_agrees_with_a_plain_one_in_each_channel_and_a_wrong_albedo_does_not() {
    const SAMPLES: u32 = 1 << 18;
    let (albedo, mut integral) = (Vec3::new(0.7, 0.5, 0.3), integral_of(2, 5));
    // A plain tracer cannot find the point light through the glass.
    integral.rules.skips_caustics = true;
    let (scene, half_height) = (corner(albedo), f64::from(0.5 * ludus_scene::Camera::DEFAULT_FOV_RADIANS).tan());
    let plain = PlainTracer::new(&scene);
    let mean_and_error = |pixel: u32| {
        let (mut numbers, mut sums) = (Stream::new(pixel.into()), [DVec3::ZERO; 2]);
        for _ in 0..SAMPLES {
            let u = numbers.pair().as_dvec2();
            let (right, down) = (f64::from(pixel % 2) + u.x - 1.0, f64::from(pixel / 2) + u.y - 1.0);
            let direction = DVec3::new(right * half_height, -down * half_height, -1.0).normalize();
            let radiance = plain.radiance(DVec3::ZERO, direction, integral.depth, &mut numbers);
            sums = [sums[0] + radiance, sums[1] + radiance * radiance];
        }
        let [mean, square] = sums.map(|it| it / f64::from(SAMPLES));
        (mean, ((square - mean * mean) / f64::from(SAMPLES)).powf(0.5))
    };
    let expected: Vec<_> = (0..4).into_par_iter().map(mean_and_error).collect();
    // In standard errors of the plain tracer, which is the noisier by far.
    let worst_deviation = |scene: &Scene| {
        let pixels = render(scene, &integral, SAMPLES / 2).into_iter().zip(&expected);
        pixels.map(|(found, (mean, error))| ((found.as_dvec3() - mean) / error).abs().max_element()).fold(0.0, f64::max)
    };
    let [right, wrong] = [scene.clone(), corner(albedo * Vec3::new(1.0, 1.02, 1.0))].each_ref().map(worst_deviation);
    assert!(right < 4.0 && wrong > 4.0, "{right} and {wrong}");
}
