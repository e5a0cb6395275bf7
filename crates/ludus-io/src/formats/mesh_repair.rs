//! Repairing the meshes that importers read, and reporting what that costs.

use crate::report::{Locate, Report};
use ludus_core::{Error, Result};
use ludus_scene::{Flaws, Material, Mesh, MeshData};
use std::sync::Arc;

/// Reports a material whose textures have no coordinates to follow on a mesh.
pub(crate) fn report_missing_uvs(material: &Material, mesh: &MeshData, report: &mut Report, place: &impl Locate) {
    if !mesh.triangles.is_empty() && material.maps().any(|map| mesh.uv_set(map.second_uvs).is_empty()) {
        report.loss(
            place,
            format!("a texture of \"{}\" shows as one colour: its mesh has no coordinates for it", material.name),
        );
    }
}

/// Takes the flaws out of a mesh, so that each costs only the element that has it, and reports them. The mesh then
/// passes [`MeshData::check`], and may have fewer triangles.
pub(crate) fn repair_mesh(data: &mut MeshData, report: &mut Report, place: &impl Locate) -> Result<()> {
    data.repair().map(|flaws| report_flaws(&flaws, report, place)).map_err(|error| error.at(place.locate()))
}

/// An importer that skips whole polygons, before it cuts them into triangles, reports them with this.
pub(crate) fn report_flaws(flaws: &Flaws, report: &mut Report, place: &impl Locate) {
    for (count, flaw) in
        [(flaws.bad_indices, "a vertex that is not there"), (flaws.bad_positions, "a position that is not finite")]
    {
        report.add(place, format!("a face is skipped: it uses {flaw}"), true, count);
    }
    for &(attribute, count) in &flaws.absent {
        report.add(place, format!("a {attribute} is not finite, and is left out"), false, count);
    }
}

/// The error of a file in which every face is skipped, so that nothing is left to show.
pub(crate) fn no_usable_face() -> Error {
    Error::malformed(
        "every face uses a vertex that is not there, or a position that is not finite",
        "check the file's indices and numbers, or export it again",
    )
}

/// Repairs a mesh, and reports the triangles that renderers will skip.
pub(crate) fn finish_mesh(data: MeshData, report: &mut Report, place: &impl Locate) -> Result<Arc<Mesh>> {
    let (mesh, flaws) = Mesh::repaired(data).map_err(|error| error.at(place.locate()))?;
    report_flaws(&flaws, report, place);
    match mesh.zero_area_count() {
        0 => {}
        1 => report.note(place, "skipped 1 zero-area triangle"),
        count => report.note(place, format!("skipped {count} zero-area triangles")),
    }
    Ok(Arc::new(mesh))
}
