//! Tables that map an authored triangle to the triangle that the BVH stores, to its material slot, and to its emitter.

use ludus_accel::RayScene;
use ludus_accel::lights::catalog::MeshLight;
use ludus_accel::pack::Packed;
use ludus_shading::NONE;
use std::collections::HashMap;

/// Appends the tables. Returns where the table of instances begins, and each instance's first triangle.
pub fn triangle_tables(
    RayScene { scene, geometry, .. }: &RayScene,
    emitters: &[&MeshLight],
    packed: &mut Packed,
) -> (u32, Vec<u32>) {
    let (mut shared, mut slots, mut records, mut first) = (HashMap::new(), HashMap::new(), Vec::new(), 0);
    for (row, placement) in scene.instances.rows().zip(&geometry.placements) {
        let Some(instance) = row else {
            records.push([first, NONE, NONE, NONE]);
            continue;
        };
        let (mesh, [start, end]) = (scene.mesh_of(instance), placement.triangles);
        let mut table = || {
            let mut stored = vec![NONE; mesh.triangle_count() as usize];
            geometry.triangles([start, end]).for_each(|(index, triangle)| stored[triangle.primitive as usize] = index);
            packed.array(&stored)
        };
        let stored = if start < end { *shared.entry(instance.mesh).or_insert_with(table) } else { table() };
        let slots = *slots.entry(instance.mesh).or_insert_with(|| {
            let all = Vec::from_iter((0..mesh.triangle_count()).map(|primitive| mesh.slot(primitive)));
            if all.iter().all(|&slot| slot == 0) { NONE } else { packed.array(&all) }
        });
        let by_slot =
            if scene.emits(instance) { packed.array(&vec![NONE; scene.materials_of(instance).count()]) } else { NONE };
        records.push([first, stored, slots, by_slot]);
        first += mesh.triangle_count();
    }
    for (index, triangle) in geometry.flattened_triangles() {
        packed.words[(records[triangle.instance as usize][1] + triangle.primitive) as usize] = index;
    }
    for (index, light) in (0..).zip(emitters) {
        packed.words[(records[light.instance.0 as usize][3] + light.slot) as usize] = index;
    }
    records.push([first, NONE, NONE, NONE]);
    (packed.array(&records), records.iter().map(|record| record[0]).collect())
}
