//! Triangles that are vast beside the things near them, such as a ground that reaches the horizon.
//!
//! A hit's rounding error grows with its triangle, and rays must leave from above that error. On a vast triangle, that
//! shifts shadows. So the tracers cut it into pieces that shrink towards the origin, as the steps of an `f32` do.

use crate::{Bounds, Instance, InstanceId, Mesh, MeshData, MeshPoint, Model, Scene};
use glam::{DAffine3, DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::{Add, Mul};
use std::sync::Arc;

/// An edge is vast if it is this many times an object's size, and this many times the object's distance from the origin.
/// The error on a shorter one is under a 700th of that size, or 32 times the error that the object has anyway.
pub(crate) const VAST_BY_SIZE: f64 = 2048.0;
const VAST_BY_DISTANCE: f64 = 32.0;
/// The pieces at the origin are this many times shorter than a vast edge.
const FINER: f64 = 16.0;
/// A square ground takes a few hundred pieces, and a round one some dozens for each of its segments. Once a scene has this
/// many, the triangles that are farther out stay whole.
const MAX_PIECES: usize = 1 << 20;
const SAMPLED_TRIANGLES: u32 = 16;

/// Where the pieces of a scene's vast triangles lie in the authored ones.
#[derive(Clone, Debug, Default)]
pub struct Pieces(BTreeMap<InstanceId, Arc<CutMesh>>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Request {
    world_from_object: DAffine3,
    /// No shorter edge is cut.
    finest: f64,
    /// The most pieces that the mesh may get.
    room: usize,
}

#[derive(Debug)]
struct CutMesh {
    source: Arc<Mesh>,
    asked: Request,
    /// The source's triangles, of which those that were cut have no area, and then the pieces.
    mesh: Arc<Mesh>,
    /// For each piece: its authored triangle, and its corners' barycentric coordinates in that.
    origins: Vec<(u32, [Vec2; 3])>,
}

impl Pieces {
    /// If anything was cut, a distance from the origin within which the smallest objects lie.
    pub fn core_reach(&self) -> Option<f32> {
        self.0.values().next().map(|cut| (4.0 * cut.asked.finest) as f32)
    }

    /// Whether there was no room to cut every vast triangle.
    pub fn are_too_many(&self) -> bool {
        self.0.values().map(|cut| cut.origins.len()).sum::<usize>() >= MAX_PIECES
    }

    /// A point of the cut scene, as a point of the authored one.
    pub fn authored(&self, at: MeshPoint) -> MeshPoint {
        let origin = |cut: &Arc<CutMesh>| {
            cut.origins.get(at.primitive.checked_sub(cut.source.triangle_count())? as usize).copied()
        };
        let Some((primitive, [a, b, c])) = self.0.get(&at.instance).and_then(origin) else { return at };
        MeshPoint { primitive, barycentric: a + at.barycentric.x * (b - a) + at.barycentric.y * (c - a), ..at }
    }
}

impl Scene {
    pub fn has_vast_triangles(&self) -> bool {
        self.vast_instances(self.vast_length()).next().is_some()
    }

    /// The scene with its vast triangles cut. A mesh that `earlier` has cut in the same way is shared, which allows a refit.
    pub fn with_vast_triangles_cut(&self, earlier: Option<&Pieces>) -> (Scene, Pieces) {
        let (vast_length, mut scene, mut pieces) = (self.vast_length(), self.clone(), Pieces::default());
        // Rounding keeps the pieces as they are while objects move.
        let finest = 4_f64.powf((vast_length / FINER).log(4.0).floor());
        let (mut vast, mut room) = (Vec::from_iter(self.vast_instances(vast_length)), MAX_PIECES);
        vast.sort_by_cached_key(|(_, instance)| self.bounds_of(instance).map(remoteness));
        for (id, instance) in vast {
            if room == 0 {
                break;
            }
            let (model, asked) =
                (&self.meshes[instance.mesh], Request { world_from_object: instance.world_from_object, finest, room });
            let serves = |cut: &&Arc<CutMesh>| Arc::ptr_eq(&cut.source, &model.mesh) && cut.asked == asked;
            let kept = earlier.and_then(|it| it.0.get(&id)).filter(serves).cloned();
            let cut = kept.unwrap_or_else(|| CutMesh::new(&model.mesh, asked).into());
            let (model, contents) = (Model { mesh: cut.mesh.clone(), ..model.clone() }, Arc::make_mut(&mut scene.0));
            if self.instances.values().filter(|it| it.mesh == instance.mesh).nth(1).is_some() {
                contents.instances.put(id, Some(Instance { mesh: contents.meshes.add(model), ..instance.clone() }));
            } else {
                contents.meshes.put(instance.mesh, Some(model));
            }
            room = room.saturating_sub(cut.origins.len());
            pieces.0.insert(id, cut);
        }
        (scene, pieces)
    }

    /// The length from which an edge is vast beside some object.
    fn vast_length(&self) -> f64 {
        let bulks = Vec::from_iter(self.meshes.rows().map(|model| bulk(&model.as_ref()?.mesh)));
        let length = |&Instance { mesh, world_from_object, .. }: &Instance| {
            let (center, offset) = bulks[mesh.0 as usize]?;
            let size = (world_from_object.matrix3.abs() * DVec3::splat(offset)).max_element();
            Some((VAST_BY_SIZE * size).max(VAST_BY_DISTANCE * world_from_object.transform_point3(center).length()))
        };
        self.instances.values().filter_map(length).fold(f64::MAX, f64::min)
    }

    fn vast_instances(&self, length: f64) -> impl Iterator<Item = (InstanceId, &Instance)> {
        self.instances.iter().filter(move |(_, instance)| {
            let (mesh, transform) = (self.mesh_of(instance), &instance.world_from_object);
            let is_vast = |primitive| edge_to_cut(mesh.corners(primitive), transform, length).is_some();
            let span = |[min, max]: [Vec3; 2]| (transform.matrix3.abs() * (max - min).as_dvec3()).length();
            mesh.bounds().is_some_and(|it| span(it) > length)
                && (0..mesh.triangle_count()).into_par_iter().with_min_len(1 << 14).any(is_vast)
        })
    }
}

/// A key that sorts boxes by their distance from the origin.
fn remoteness(Bounds { min, max }: Bounds) -> u64 {
    min.max(-max).max(DVec3::ZERO).length_squared().to_bits()
}

/// The centre and the size of most of a mesh. Unlike its bounds, these ignore a ground that is part of the mesh.
fn bulk(mesh: &Mesh) -> Option<(DVec3, f64)> {
    let sampled = (0..mesh.triangle_count()).step_by(mesh.triangle_count().div_ceil(SAMPLED_TRIANGLES).max(1) as usize);
    let points = Vec::from_iter(sampled.filter(|&it| mesh.has_area(it)).flat_map(|it| mesh.corners(it)));
    let ranked = |mut values: Vec<f32>, share: usize| {
        let place = values.len().checked_sub(1)? / share;
        Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
    };
    let [x, y, z] = [0, 1, 2].map(|axis| ranked(points.iter().map(|it| it[axis]).collect(), 2));
    let center = Vec3::new(x?, y?, z?);
    let size = ranked(points.iter().map(|it| it.distance(center)).filter(|&it| it > 0.0).collect(), 3)?;
    Some((center.as_dvec3(), size.into()))
}

/// The first corner of the longest edge that is over `length`, and longer than its middle is far from the origin.
///
/// The test depends on the edge alone, so both triangles at an edge cut it alike, and no crack opens between them.
fn edge_to_cut(corners: [Vec3; 3], world_from_object: &DAffine3, length: f64) -> Option<usize> {
    let points = corners.map(|corner| world_from_object.transform_point3(corner.as_dvec3()));
    let excess = |corner: usize| {
        let [a, b] = [points[corner], points[(corner + 1) % 3]];
        let can_halve = !corners.contains(&middle(corners[corner], corners[(corner + 1) % 3]));
        (can_halve && a.distance(b) > length.max(a.midpoint(b).length())).then(|| (corner, a.distance(b)))
    };
    (0..3).filter_map(excess).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(corner, _)| corner)
}

fn middle<T: Add<Output = T> + Mul<f32, Output = T>>(a: T, b: T) -> T {
    (a + b) * 0.5
}

impl CutMesh {
    fn new(source: &Arc<Mesh>, asked @ Request { world_from_object, finest, room }: Request) -> Self {
        let (mut data, mut origins) = (source.data().clone(), Vec::new());
        let is_long =
            |&it: &u32| source.has_area(it) && edge_to_cut(source.corners(it), &world_from_object, finest).is_some();
        let mut long = Vec::from_iter((0..source.triangle_count()).filter(is_long));
        long.sort_by_cached_key(|&primitive| {
            let [a, b, c] = source.corners(primitive);
            remoteness(Bounds::of_transformed([a.min(b).min(c), a.max(b).max(c)], &world_from_object))
        });
        for primitive in long {
            if origins.len() >= room {
                break;
            }
            let indices = take_triangle(&mut data, primitive);
            let mut pending = vec![(indices, [Vec2::ZERO, Vec2::X, Vec2::Y])];
            while let Some((indices, weights)) = pending.pop() {
                let corners = indices.map(|index| data.positions[index as usize]);
                let Some(from) =
                    edge_to_cut(corners, &world_from_object, finest).filter(|_| origins.len() + pending.len() < room)
                else {
                    data.triangles.push(indices);
                    data.slots.extend((!source.data().slots.is_empty()).then(|| source.slot(primitive)));
                    origins.push((primitive, weights));
                    continue;
                };
                let to = (from + 1) % 3;
                let added = (add_middle(&mut data, [indices[from], indices[to]]), middle(weights[from], weights[to]));
                for replaced in [from, to] {
                    let (mut indices, mut weights) = (indices, weights);
                    (indices[replaced], weights[replaced]) = added;
                    pending.push((indices, weights));
                }
            }
        }
        Self { source: source.clone(), asked, mesh: Mesh::of_checked(data).into(), origins }
    }
}

/// Leaves a triangle with no area, and returns copies of its vertices.
///
/// With no tangents and no usable texture coordinates, anisotropy follows a triangle's first edge. The copies get that
/// edge as their tangent, so that all the pieces follow it.
fn take_triangle(data: &mut MeshData, primitive: u32) -> [u32; 3] {
    let indices = data.triangles[primitive as usize];
    data.triangles[primitive as usize] = [indices[0]; 3];
    let (copies, [a, b, c]) = (indices.map(|index| add_middle(data, [index; 2])), indices.map(|it| it as usize));
    let is_usable = |uvs: &Vec<Vec2>| !uvs.is_empty() && (uvs[b] - uvs[a]).perp_dot(uvs[c] - uvs[a]) != 0.0;
    if !is_usable(&data.uvs) && !is_usable(&data.second_uvs) {
        data.tangents.resize(data.positions.len(), Vec4::ZERO);
        let edge = (data.positions[b] - data.positions[a]).normalize_or_zero().extend(-1.0);
        data.tangents[copies[0] as usize..].iter_mut().filter(|it| it.w == 0.0).for_each(|it| *it = edge);
    }
    copies
}

/// Adds the vertex halfway between two others, and returns its index.
fn add_middle(data: &mut MeshData, ends: [u32; 2]) -> u32 {
    fn add<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(values: &mut Vec<T>, [a, b]: [u32; 2]) {
        if !values.is_empty() {
            values.push(middle(values[a as usize], values[b as usize]));
        }
    }
    add(&mut data.positions, ends);
    add(&mut data.normals, ends);
    add(&mut data.uvs, ends);
    add(&mut data.second_uvs, ends);
    add(&mut data.colors, ends);
    add(&mut data.tangents, ends);
    data.positions.len() as u32 - 1
}
