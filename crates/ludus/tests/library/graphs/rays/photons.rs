//! `guided-restir-fg-plus`, against a plain photon map on the CPU.

use super::cpu_paths::{CpuScene, reflect, scatter};
use super::*;
use crate::fixtures::{mean, pbrt};
use glam::{IVec3, Vec2, Vec3};
use ludus::{ErrorCode, Light};
use ludus_accel::bvh::geometry::NO_INSTANCE;
use ludus_accel::lights::catalog::Source;
use ludus_accel::traversal::{Hit, Ray, Tracer};
use ludus_math::frame::Frame;
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_triangle;
use ludus_shading::{Vertex, emission_at, sample_cosine_hemisphere, spawn_ray, surface_at};
use std::collections::HashMap;
use std::f32::consts::PI;

const NAME: &str = "guided-restir-fg-plus";
const RADIUS: f32 = 0.05;
const DEPTH: u32 = 4;

struct Photon {
    position: Vec3,
    normal: Vec3,
    direction: Vec3,
    flux: Vec3,
    is_caustic: bool,
}

/// With no guide and no reuse, for scenes of one emitter whose glossy surfaces are all smooth.
struct Oracle<'a> {
    scene: &'a CpuScene,
    tracer: Tracer<'a>,
    numbers: Stream,
    cells: HashMap<IVec3, Vec<Photon>>,
}

impl Oracle<'_> {
    fn three(&mut self) -> Vec3 {
        self.numbers.pair().extend(self.numbers.float())
    }

    fn trace_photon(&mut self, share: f32) {
        let rays = &self.scene.rays;
        let [Source::Mesh(light)] = &rays.catalog.sources[..] else { panic!("the scene has other lights") };
        let triangle = light.triangles[light.by_area.choose(self.numbers.bits()[0]).index as usize];
        let barycentric = sample_uniform_triangle(self.numbers.pair());
        let start = surface_at(&rays.bindings(), Hit { t: 0.0, triangle, instance: NO_INSTANCE, barycentric });
        let direction =
            Frame::from_normal(start.geometric_normal).to_world(sample_cosine_hemisphere(self.numbers.pair()));
        let (mut ray, mut is_caustic) = (spawn_ray(&rays.bindings(), start, direction), false);
        let mut flux = emission_at(&rays.bindings(), start, direction) * PI * light.area * share;
        for _ in 0..DEPTH {
            let Some((vertex, _)) = self.scene.find(&mut self.tracer, &ray) else { return };
            let (position, normal) = (vertex.surface.position, vertex.surface.geometric_normal);
            if !self.scene.is_specular(&vertex) {
                let photon = Photon { position, normal, direction: -ray.direction, flux, is_caustic };
                self.cells.entry((position / RADIUS).floor().as_ivec3()).or_default().push(photon);
            }
            let Some((next, weight, eta)) = scatter(&self.scene.rays, &vertex, self.three()) else { return };
            let slant = |direction: Vec3| (direction.dot(vertex.frame.z_axis) / direction.dot(normal)).abs();
            flux *= weight * eta * eta * slant(ray.direction) / slant(next.direction);
            (ray, is_caustic) = (next, self.scene.is_specular(&vertex));
        }
    }

    fn density(&self, vertex: &Vertex, is_caustic_only: bool) -> Vec3 {
        let center = vertex.surface.position;
        let around =
            (0..27).map(|it| (center / RADIUS).floor().as_ivec3() + IVec3::new(it % 3, it / 3 % 3, it / 9) - 1);
        let near = around.filter_map(|cell| self.cells.get(&cell)).flatten().filter(|it| {
            it.position.distance(center) < RADIUS
                && it.normal.dot(vertex.surface.geometric_normal).abs() > 0.9
                && (it.is_caustic || !is_caustic_only)
        });
        let bsdf = |direction: Vec3| {
            reflect(&self.scene.rays, vertex, direction) / direction.dot(vertex.frame.z_axis).abs().max(1e-20)
        };
        near.map(|it| bsdf(it.direction) * it.flux).sum::<Vec3>() / (PI * RADIUS * RADIUS)
    }

    /// The final gather, and the caustic behind glass and mirrors.
    fn sample(&mut self, pixel: u32) -> Option<[Vec3; 2]> {
        let (mut ray, mut throughput) = (self.scene.camera_ray(pixel, Vec2::splat(0.5)), Vec3::ONE);
        for event in 0..=4 {
            let (vertex, _) = self.scene.find(&mut self.tracer, &ray)?;
            let scattered = scatter(&self.scene.rays, &vertex, self.three());
            if !self.scene.is_specular(&vertex) {
                let gathered = scattered.and_then(|(next, weight, _)| {
                    let (found, _) =
                        self.scene.find(&mut self.tracer, &next).filter(|it| !self.scene.is_specular(&it.0))?;
                    Some(weight * self.density(&found, false))
                });
                let caustic = if event > 0 { self.density(&vertex, true) } else { Vec3::ZERO };
                return Some([gathered.unwrap_or_default(), caustic].map(|it| throughput * it));
            }
            (ray, throughput) = (scattered?.0, throughput * scattered?.1);
        }
        None
    }

    /// Adds the caustic that the camera sees directly, in a square picture, by the solid angle of a pixel.
    fn splat(&mut self, picture: &mut [[Vec3; 2]]) {
        let (width, eye) = (self.scene.width, self.scene.camera_ray(0, Vec2::ZERO).origin);
        let toward = |pixel: u32, u: Vec2| self.scene.camera_ray(pixel, u).direction;
        let (corner, last) = (toward(0, Vec2::ZERO), toward(self.scene.pixels - 1, Vec2::ONE));
        let ahead = (corner + last).normalize();
        let on_plane = |direction: Vec3| direction / direction.dot(ahead);
        let steps = [Vec2::X, Vec2::Y].map(|u| on_plane(toward(0, u)) - on_plane(corner));
        for photon in self.cells.values().flatten().filter(|it| it.is_caustic) {
            let (direction, reach) = (photon.position - eye).normalize_and_length();
            let [x, y] = steps.map(|step| (on_plane(direction) - on_plane(corner)).dot(step) / step.length_squared());
            let is_inside = x.min(y) >= 0.0 && x.max(y) < width as f32 && direction.dot(ahead) > 0.0;
            let seen = self.scene.find(&mut self.tracer, &Ray { origin: eye, direction, t_max: 2.0 * reach });
            let is_photon = |it: &(Vertex, _)| is_inside && it.0.surface.position.distance(photon.position) < 1e-3;
            let Some((vertex, _)) = seen.filter(is_photon) else { continue };
            let solid_angle = steps[0].length() * steps[1].length() * direction.dot(ahead).powi(3);
            let area = solid_angle * reach * reach / direction.dot(photon.normal).abs();
            let bsdf = reflect(&self.scene.rays, &vertex, photon.direction) / photon.direction.dot(photon.normal).abs();
            picture[(y as u32 * width + x as u32) as usize][1] += bsdf * photon.flux / area;
        }
    }
}

/// Each pixel's final gather, and its caustic.
fn oracle(import: &Import) -> Vec<[Vec3; 2]> {
    let (photons, gathers) = (600_000, 64);
    let scene = CpuScene::at_half_size(import);
    let mut oracle = Oracle { scene: &scene, tracer: scene.tracer(), numbers: Stream::new(1), cells: HashMap::new() };
    (0..photons).for_each(|_| oracle.trace_photon(1.0 / photons as f32));
    let mut picture = vec![[Vec3::ZERO; 2]; scene.pixels as usize];
    for (pixel, sums) in (0..).zip(&mut picture) {
        for parts in (0..gathers).filter_map(|_| oracle.sample(pixel)) {
            *sums = [0, 1].map(|part| sums[part] + parts[part] / gathers as f32);
        }
    }
    oracle.splat(&mut picture);
    picture
}

/// A closed room, with a glass ball and a mirror.
fn room(side: u32, samples: u32) -> Import {
    let quad = |points: &str| format!("Shape \"bilinearmesh\" \"point3 P\" [{points}]\n");
    let mut import = pbrt(&format!(
        "LookAt 0 0.5 -0.95  0 -0.6 0.2  0 1 0\nCamera \"perspective\" \"float fov\" 75\nWorldBegin
        AttributeBegin\nAreaLightSource \"diffuse\" \"rgb L\" [40 36 30]\n{}AttributeEnd
        Material \"diffuse\" \"rgb reflectance\" [0.7 0.6 0.5]\n{}{}{}{}{}
        Material \"conductor\" \"rgb reflectance\" [0.9 0.8 0.6] \"float roughness\" 0\n{}
        Material \"dielectric\"\nTranslate -0.3 -0.5 0.2\nShape \"sphere\" \"float radius\" 0.3\n",
        quad("-0.2 0.99 -0.2  0.2 0.99 -0.2  -0.2 0.99 0.2  0.2 0.99 0.2"),
        quad("-1 -1 -1  1 -1 -1  -1 -1 1  1 -1 1"),
        quad("-1 1 -1  1 1 -1  -1 1 1  1 1 1"),
        quad("-1 -1 1  1 -1 1  -1 1 1  1 1 1"),
        quad("-1 -1 -1  1 -1 -1  -1 1 -1  1 1 -1"),
        quad("-1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1"),
        quad("1 -1 -1  1 -1 1  1 1 -1  1 1 1"),
    ));
    let settings = &mut import.settings;
    (settings.width, settings.height, settings.samples, settings.filter) = (side, side, samples, Filter::BOX);
    import
}

/// Red is the final gather, and green the caustic.
fn parts(import: &Import, settings: &[(&str, &str)]) -> Image {
    let body = "let seen = trace_prefix(launch, queries);
        let gathered = seen.throughput * reflect_gather(seen, merged[launch.pixel_index]);
        return vec3(gathered.g, caustics[launch.pixel_index].radiance.g, 0.0);";
    let (project, mut options) = (Project::probe(NAME, "shade_with_photons", body), GraphOptions::default());
    options.values = settings.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    render(import, GraphRender::new(Graph::open(project.path(), &options).unwrap())).unwrap()
}

/// Over the whole picture, and over each quarter.
fn assert_matches(image: &Image, expected: &[[Vec3; 2]]) {
    let side = image.width() as usize;
    for (part, name) in ["final gather", "caustic"].into_iter().enumerate() {
        let mut quarters = [Vec2::ZERO; 4];
        for (pixel, (found, wanted)) in image.pixels().iter().zip(expected).enumerate() {
            quarters[2 * (2 * pixel / (side * side)) + 2 * (pixel % side) / side] +=
                Vec2::new(found[part], wanted[part].y);
        }
        let (whole, ratios) = (quarters.iter().sum::<Vec2>(), quarters.map(|it| it.x / it.y));
        println!("{name}: {} {ratios:?}", whole.x / whole.y);
        // Both sides are estimates. A quarter has a fourth of their samples, and so twice the whole picture's noise.
        assert!((whole.x / whole.y - 1.0).abs() < 0.02 && ratios.iter().all(|it| (it - 1.0).abs() < 0.04), "{name}");
    }
}

#[test]
fn the_final_gather_and_the_caustic_match_a_plain_photon_map() {
    let import = room(96, 256);
    assert_matches(&parts(&import, &[]), &oracle(&import));
}

#[test]
#[ignore = "long: cargo xtask full"]
fn neither_the_guide_nor_reuse_nor_splitting_a_light_moves_energy() {
    let import = room(96, 1024);
    let off = ["IS_FG_GUIDING_ENABLED", "IS_FG_TEMPORAL_ENABLED", "IS_FG_SPATIAL_ENABLED"].map(|it| (it, "false"));
    let expected = oracle(&import);
    [&off[..], &off[1..]].into_iter().for_each(|settings| assert_matches(&parts(&import, settings), &expected));

    let [one, many] = [1u8, 64].map(|count| {
        let mut import = built_in("cornell-box", 64, 256);
        let mut builder = import.scene.edit();
        for _ in 0..count {
            builder.add_light(Light::point([0.0, 1.5, 0.5], [8.0 / f32::from(count); 3])).unwrap();
        }
        import.scene = builder.build();
        // The ratio of two single renders has a noise of 1.5%, which four seeds halve.
        let with_seed = |seed| {
            import.settings.seed = seed;
            mean(&parts(&import, &[]))
        };
        (0..4).map(with_seed).sum::<f64>()
    });
    assert!(one > 0.0 && (many / one - 1.0).abs() < 0.03, "{one} {many}");
}

#[test]
#[ignore = "long: cargo xtask full"]
fn what_the_photon_map_cannot_do_is_named_with_its_repair() {
    let refusal = |import: &Import, request: GraphRender| {
        let error = render(import, request).unwrap_err();
        assert_eq!(error.code(), ErrorCode::RenderGraphFailedPixels, "{error}");
        error.to_string()
    };
    assert!(refusal(&card_import(8, 1), template(NAME, &[])).contains("use a perspective camera"));
    assert!(refusal(&built_in("many-lights", 8, 1), template(NAME, &[])).contains("one pixel for each light"));
    let mut coated = pbrt(
        "Camera \"perspective\"\nWorldBegin\nLightSource \"point\"\nMaterial \"coateddiffuse\"\nShape \"sphere\"\n",
    );
    (coated.settings.width, coated.settings.height, coated.settings.samples) = (8, 8, 1);
    assert!(refusal(&coated, template(NAME, &[])).contains("met a coated material"));

    let project = Project::of_template(NAME);
    project.change("library.lurender.json", |it| it["configurations"][0]["nodes"][1]["bytes"] = 4096.into());
    assert!(
        refusal(&built_in("many-lights", 32, 1), project.request()).contains("leave the buffer photons at its size")
    );
}
