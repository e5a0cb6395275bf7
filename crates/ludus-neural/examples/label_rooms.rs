//! Writes generated rooms, with irradiance from the CPU path tracer, for `python/train.py`.
//!
//! `label_rooms MODEL_JSON COUNT OUTPUT`. The file holds little-endian floats: the number of queries in a room, and then
//! for each room its points, each grouping's centres and neighbours, its queries with their irradiance, and their anchors.

use glam::Vec3;
use ludus_accel::RayScene;
use ludus_accel::traversal::{FAR, Ray, Tracer};
use ludus_math::frame::Frame;
use ludus_math::random::Stream;
use ludus_math::warp::sample_uniform_sphere;
use ludus_neural::admission::ModelScene;
use ludus_neural::description::Description;
use ludus_neural::point_search::{Grouping, PointSearchTree};
use ludus_neural::surface_points::Sample;
use ludus_scene::Traversal;
use ludus_shading::{PixelSampler, pixel_sampler, sample_cosine_hemisphere, spawn_ray};
use ludus_trace_cpu::single_path::{PathTracer, key_of, radiance_of};
use rayon::prelude::*;
use std::io::Write;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Rooms with lesser numbers are left for tests.
const FIRST_ROOM: u64 = 1_000_000;
const QUERIES: u32 = 1024;
/// For each query. The noise that is left does not bias the training.
const PATHS: u32 = 16;
const DEPTH: u32 = 8;

fn irradiance(tracer: &PathTracer, sample: &Sample, at_front: bool, numbers: PixelSampler) -> Vec3 {
    let trace = |number: u32| {
        let (mut path, mut goes_on) = tracer.start_at_receiver(sample.surface, at_front, numbers, number);
        while goes_on {
            goes_on = tracer.extend(&mut path, DEPTH, &mut |_| {});
        }
        radiance_of(&path).into_iter().sum::<Vec3>()
    };
    (0..PATHS).map(trace).sum::<Vec3>() * std::f32::consts::PI / PATHS as f32
}

fn label(description: &Description, number: u64) -> Outcome<Vec<f32>> {
    let rays = RayScene::new(&ludus_io::formats::builtin::make(&format!("room-{number}"))?.scene)?;
    let ModelScene { points, space } = ModelScene::new(&Description { seed: number, ..description.clone() }, &rays)?;
    let groupings = Grouping::twice(&points, description.architecture.group_neighbors);
    let (mut tracer, mut numbers) = (Tracer::new(&rays, Traversal::Bvh), Stream::new(number));
    let eye = rays.scene.cameras.values().next().ok_or("a room has a camera")?.world_from_camera.translation.as_vec3();

    // A walk from the camera meets the surfaces that can be seen from anywhere, evenly, and none that is shut in.
    let (mut queries, mut onwards) = (Vec::new(), None);
    let paths = PathTracer::new(&rays, Default::default(), Traversal::Bvh);
    while queries.len() < QUERIES as usize {
        let from_eye = Ray { origin: eye, direction: sample_uniform_sphere(numbers.pair()), t_max: FAR };
        let ray = onwards.take().filter(|_| queries.len() % 32 > 0).unwrap_or(from_eye);
        let Some(hit) = tracer.trace_closest(&ray, Default::default()) else { continue };
        let sample = Sample::new(&rays, &hit);
        let side = -ray.direction.dot(sample.surface.geometric_normal).signum();
        let own = pixel_sampler(key_of(number), queries.len() as u32);
        let light = irradiance(&paths, &sample, side > 0.0, own) / space.irradiance;
        queries.push([space.position(sample.surface.position), side * sample.normal, sample.albedo, light]);
        let frame = Frame::from_normal(side * sample.surface.geometric_normal);
        onwards = Some(spawn_ray(
            &paths.bindings(),
            sample.surface,
            frame.to_world(sample_cosine_hemisphere(numbers.pair())),
        ));
    }

    let tree = PointSearchTree::new(&groupings[1].positions);
    let anchors = queries.iter().flat_map(|it| tree.find_nearest(it[0], description.architecture.query_neighbors));
    let tables = groupings.iter().flat_map(|it| it.centers.iter().chain(it.neighbors.iter().flatten()));
    let mut values: Vec<f32> = bytemuck::pod_collect_to_vec(&points);
    values.extend(tables.map(|&it| it as f32).chain(queries.iter().flatten().flat_map(|it| it.to_array())));
    values.extend(anchors.map(|it| it as f32));
    if values.iter().all(|it| it.is_finite()) { Ok(values) } else { Err(format!("room {number} is not finite").into()) }
}

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [name, count, output] = &arguments[..] else { return Err("usage: label_rooms MODEL_JSON COUNT OUTPUT".into()) };
    let description = Description::parse(name, &std::fs::read_to_string(name)?)?;
    let mut file = std::io::BufWriter::new(std::fs::File::create(output)?);
    file.write_all(&(QUERIES as f32).to_le_bytes())?;
    for numbers in Vec::from_iter(FIRST_ROOM..FIRST_ROOM + count.parse::<u64>()?).chunks(1024) {
        for room in numbers.par_iter().map(|&it| label(&description, it)).collect::<Outcome<Vec<_>>>()? {
            file.write_all(&Vec::from_iter(room.iter().flat_map(|it| it.to_le_bytes())))?;
        }
    }
    Ok(file.flush()?)
}
