//! The shading frame: tangents, normal maps and bump maps. Twin of `relief.wgsl`.

use crate::RayScene;
use crate::shading::Shading;
use crate::surface::{SurfacePoint, world_edges};
use crate::texture::{image_point, map_at};
use glam::{Mat2, Vec2, Vec3, Vec3A};
use ludus_math::frame::Frame;
use ludus_scene::{Finish, Material, Relief, TextureMap};

/// The frame whose normal points to the side that `side` gives the sign of: the front for one.
#[inline(always)]
pub fn shading_frame(scene: &RayScene, surface: &SurfacePoint, material: &Shading, side: f32) -> Frame {
    if material.needs_tangents {
        frame_along_tangent(scene, surface, material, side)
    } else {
        Frame::from_normal(side * surface.shading_normal)
    }
}

fn frame_along_tangent(scene: &RayScene, surface: &SurfacePoint, material: &Material, side: f32) -> Frame {
    let axes = image_axes(scene, surface, material.tangent_map());
    let base = tangent_frame(scene, surface, axes);
    let tilted = match &material.relief {
        Some(Relief::Normals { map, scale }) => base.to_world(mapped_normal(scene, surface, map, *scale)),
        Some(Relief::Heights { map, scale }) => {
            (base.normal - *scale * height_gradient(scene, surface, map, axes)).into()
        }
        None => base.normal.into(),
    };
    let tangent = match &material.finish {
        Some(finish) => base.to_world(anisotropy_direction(scene, surface, finish).extend(0.0).to_vec3a()),
        None => base.tangent,
    };
    frame_towards((side * tilted.normalize_or(base.normal.into())).into(), tangent)
}

/// In tangent space, and of any length.
fn mapped_normal(scene: &RayScene, surface: &SurfacePoint, map: &TextureMap, scale: f32) -> Vec3 {
    let local = 2.0 * map_at(&scene.scene, map, &surface.at).truncate() - 1.0;
    (local.truncate() * scale).extend(local.z.max(1e-3))
}

/// In tangent space, and of any length.
fn anisotropy_direction(scene: &RayScene, surface: &SurfacePoint, finish: &Finish) -> Vec2 {
    let mapped = |map| 2.0 * map_at(&scene.scene, map, &surface.at).truncate().truncate() - 1.0;
    Vec2::from_angle(finish.anisotropy_radians).rotate(finish.anisotropy.map.as_ref().map_or(Vec2::X, mapped))
}

/// The front's, in world space.
pub fn clearcoat_normal(scene: &RayScene, surface: &SurfacePoint, material: &Material) -> Vec3 {
    let normal = surface.shading_normal.into();
    let Some(Finish { clearcoat_normals: Some(map), clearcoat_normal_scale, .. }) = material.finish.as_deref() else {
        return normal;
    };
    let base = tangent_frame(scene, surface, image_axes(scene, surface, Some(*map)));
    base.to_world(mapped_normal(scene, surface, map, *clearcoat_normal_scale)).normalize_or(normal)
}

/// The frame around `normal` whose tangent is nearest to `tangent`.
fn frame_towards(normal: Vec3A, tangent: Vec3A) -> Frame {
    let across = tangent.reject_from_normalized(normal);
    if across.length_squared() <= 1e-10 * tangent.length_squared() {
        return Frame::from_normal(normal);
    }
    let tangent = across.normalize();
    Frame { tangent, bitangent: normal.cross(tangent), normal }
}

/// How the position moves along the X and the Y axis of a map's image, or else of the first texture coordinates.
/// Without usable coordinates, the axes are the triangle's first two edges.
fn image_axes(scene: &RayScene, surface: &SurfacePoint, map: Option<TextureMap>) -> [Vec3A; 2] {
    let edges = world_edges(scene, surface);
    let mesh = surface.at.mesh(&scene.scene);
    let [a, b, c] = surface.at.corners(mesh, mesh.uv_set(map.is_some_and(|map| map.second_uvs))).unwrap_or_default();
    let steps = map.map_or(Mat2::IDENTITY, |map| map.image_from_uv.matrix2) * Mat2::from_cols(b - a, c - a);
    let (first, second, area) = (steps.x_axis, steps.y_axis, steps.determinant());
    if area.abs() <= 1e-6 * first.length() * second.length() + 1e-18 {
        return edges;
    }
    [((edges[0] * second.y - edges[1] * first.y) / area), ((edges[1] * first.x - edges[0] * second.x) / area)]
}

/// The frame that a normal map is relative to. Its bitangent points up the image, so it may be left-handed.
fn tangent_frame(scene: &RayScene, surface: &SurfacePoint, [along_x, along_y]: [Vec3A; 2]) -> Frame {
    let (mesh, normal) = (surface.at.mesh(&scene.scene), surface.shading_normal);
    let (tangent, handedness) = match surface.at.interpolate(mesh, &mesh.tangents).filter(|tangent| tangent.w != 0.0) {
        Some(authored) => {
            let axes = scene.geometry.placements[surface.at.instance.0 as usize].world_from_object.matrix3;
            (axes * Vec3A::from_vec4(authored), authored.w * axes.determinant())
        }
        None => (along_x, -normal.cross(along_x).dot(along_y)),
    };
    let frame = frame_towards(normal, tangent);
    Frame { bitangent: if handedness < 0.0 { -frame.bitangent } else { frame.bitangent }, ..frame }
}

/// The slope of a bump map within the shading plane, by central differences over one texel.
///
/// Mikkelsen 2010, "Bump Mapping Unparametrized Surfaces on the GPU", eq. 4.
fn height_gradient(
    scene: &RayScene,
    surface: &SurfacePoint,
    map: &TextureMap,
    [along_x, along_y]: [Vec3A; 2],
) -> Vec3A {
    let (texture, normal) = (&scene.scene.textures[map.texture], surface.shading_normal);
    let (point, size) =
        (image_point(&scene.scene, map, &surface.at), Vec2::from(texture.size().map(|side| side as f32)));
    let rise = |step: Vec2| map.sample(texture, point + step / size).x - map.sample(texture, point - step / size).x;
    let slope = Vec2::new(rise(0.5 * Vec2::X), rise(0.5 * Vec2::Y)) * size;
    let area = normal.dot(along_x.cross(along_y));
    if area == 0.0 { Vec3A::ZERO } else { (slope.x * along_y.cross(normal) + slope.y * normal.cross(along_x)) / area }
}
