//! The CPU runs a user's BSDF through the Rust twin that the user has given it.

use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::{Scene, Surface};

/// Refuses a scene that uses a BSDF which the CPU cannot run.
pub fn check_twins(scene: &Scene) -> Result<()> {
    for id in scene.used_materials() {
        for part in scene.with_parts(id) {
            if let Surface::Custom { bsdf, .. } = &scene.materials[part].surface
                && bsdf.twin.is_none()
            {
                let user = id.described(&scene.materials[id].name);
                return Err(Error::new(
                    ErrorCode::Unsupported,
                    format!("the CPU cannot run the BSDF \"{}\" of {user}, which is written in WGSL", bsdf.name),
                    "render with --device gpu, which also takes a software adapter, or give it a Rust twin with SceneBuilder::set_bsdf_twin",
                ));
            }
        }
    }
    Ok(())
}
