//! Groups of polygons that share a shadow, and the tree within each.

use super::polygons::Polygon;
use crate::records::row;
use glam::DVec3;
use ludus_math::color::luminance;

/// A grid cell in `emitters.wgsl` has eight words, with one bit for each group.
pub const MAX_GROUPS: usize = 256;

/// Past this many groups, lamps are still told apart, but no longer split for softer shadows. Every group costs a
/// lookup in each pixel that it reaches.
const SOFTENING_GROUPS: usize = 48;

/// A summary of some polygons, which describes them as seen from afar.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub center: DVec3,
    pub radius: f64,
    pub area: f64,
    /// Radiance times area.
    pub power: DVec3,
    /// The mean of the normals, which is shorter the more they differ.
    pub normal: DVec3,
    /// The cosine of the widest angle between that mean and any normal.
    pub cos_cone: f64,
}

impl Summary {
    pub fn of(polygons: &[Polygon]) -> Self {
        let weight = |polygon: &Polygon| f64::from(luminance(polygon.radiance).min(f32::MAX)).max(1e-60) * polygon.area;
        let total: f64 = polygons.iter().map(weight).sum();
        let mean = |of: fn(&Polygon) -> DVec3| polygons.iter().map(|it| of(it) * (weight(it) / total)).sum::<DVec3>();
        let (center, normal) = (mean(|polygon| polygon.centroid), mean(|polygon| polygon.normal));
        let axis = normal.normalize_or(DVec3::Z);
        Self {
            center,
            radius: polygons
                .iter()
                .flat_map(|it| &it.corners)
                .map(|corner| corner.distance(center))
                .fold(0.0, f64::max),
            area: polygons.iter().map(|polygon| polygon.area).sum(),
            power: polygons.iter().map(|polygon| polygon.radiance.as_dvec3() * polygon.area).sum(),
            normal,
            cos_cone: polygons.iter().map(|polygon| polygon.normal.dot(axis)).fold(1.0, f64::min),
        }
    }
}

/// Cuts through the middle of the axis along which the polygons differ most. Positions count in units of `radius`,
/// and normals by `normal_weight`. Returns the size of the first part, or `None` if they do not differ.
fn split(polygons: &mut [Polygon], radius: f64, normal_weight: f64) -> Option<usize> {
    let key = |it: &Polygon, axis: usize| {
        if axis < 3 { it.centroid[axis] / radius } else { it.normal[axis - 3] * normal_weight }
    };
    let range = |axis| {
        let keys = polygons.iter().map(|polygon| key(polygon, axis));
        (axis, keys.clone().fold(f64::INFINITY, f64::min), keys.fold(f64::NEG_INFINITY, f64::max))
    };
    let (axis, least, greatest) = (0..6).map(range).max_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)))?;
    let middle = least.midpoint(greatest);
    polygons.sort_by_key(|polygon| key(polygon, axis) > middle);
    let first_part = polygons.partition_point(|polygon| key(polygon, axis) <= middle);
    (greatest - least > 1e-4 && first_part < polygons.len()).then_some(first_part)
}

/// Splits the polygons, the brightest and widest first, until each group is compact or there are no more shadows to
/// give. A group is compact if it is tiny, or if it is no wider than `max_radius` and its polygons fill it, as those of
/// one lamp do.
pub fn groups(polygons: &mut [Polygon], max_radius: f64) -> Vec<(Summary, &mut [Polygon])> {
    let tiny = (max_radius / 4.0).min(0.1);
    let (mut open, mut closed) = (Vec::new(), Vec::new());
    if !polygons.is_empty() {
        open.push((Summary::of(polygons), polygons));
    }
    while open.len() + closed.len() < MAX_GROUPS {
        let urgency = |index: &usize| (open[*index].0.power.element_sum().sqrt() * open[*index].0.radius).to_bits();
        let Some(index) = (0..open.len()).max_by_key(urgency) else { break };
        let (summary, members) = open.swap_remove(index);
        let Summary { radius, area, .. } = summary;
        let is_compact = radius <= tiny
            || (area >= 0.25 * radius * radius
                && (radius <= max_radius || open.len() + closed.len() >= SOFTENING_GROUPS));
        match (!is_compact).then(|| split(members, radius, 0.0)).flatten() {
            Some(first_part) => {
                let (first, second) = members.split_at_mut(first_part);
                open.extend([first, second].map(|part| (Summary::of(part), part)));
            }
            None => closed.push((summary, members)),
        }
    }
    closed.extend(open);
    closed
}

/// Writes the nodes in traversal order, as `tree_light` in `emitters.wgsl` reads them.
pub fn write_tree(polygons: &mut [Polygon], origin: DVec3, rows: &mut Vec<[u32; 4]>) {
    let Summary { center, radius, area, power, normal, cos_cone } = Summary::of(polygons);
    let cone = match polygons.len() {
        1 => -area,
        _ if cos_cone > 0.0 => (1.0 - cos_cone * cos_cone).max(0.0).sqrt(),
        _ => 2.0,
    };
    let tail = rows.len() + 2;
    rows.extend([
        row((center - origin).as_vec3(), (radius as f32).to_bits()),
        row(normal.normalize_or(DVec3::Z).as_vec3(), (cone as f32).to_bits()),
        row((power * normal.length()).as_vec3(), 0),
    ]);
    if let [polygon] = polygons {
        rows.extend(polygon.corners.iter().map(|corner| row((corner - origin).as_vec3(), 0)));
    } else {
        let first_part = split(polygons, radius, 1.0).unwrap_or(polygons.len() / 2);
        let (first, second) = polygons.split_at_mut(first_part);
        write_tree(first, origin, rows);
        write_tree(second, origin, rows);
    }
    rows[tail][3] = rows.len() as u32;
}
