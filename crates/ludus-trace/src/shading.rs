//! A scene's materials in one array, with the answers that are the same at every hit.

use crate::RayScene;
use crate::bsdf::Bsdf;
use crate::material::bsdf_at;
use crate::vertices::MeshPoint;
use ludus_scene::{InstanceId, Material, MaterialId, Surface};
use std::ops::{Deref, Index};

#[derive(Debug)]
pub struct Shading {
    material: Material,
    pub glows: bool,
    pub needs_tangents: bool,
    /// From behind and from the front, unless the BSDF or its frame depends on the point or on chance.
    pub plain_bsdfs: Option<[Bsdf; 2]>,
}

impl Deref for Shading {
    type Target = Material;

    #[inline(always)]
    fn deref(&self) -> &Material {
        &self.material
    }
}

#[derive(Debug, Default)]
pub struct Materials {
    by_id: Vec<Shading>,
    pub has_panes: bool,
}

impl Materials {
    pub fn new(scene: &RayScene) -> Self {
        let anywhere = MeshPoint { instance: InstanceId(0), primitive: 0, barycentric: glam::Vec2::ZERO };
        let shading = |row: &Option<Material>| {
            let material = row.clone().unwrap_or_else(|| Material::diffuse(glam::Vec3::ZERO));
            let (glows, needs_tangents) = (material.glows(), material.needs_tangents());
            let varies = scene.has_vertex_colors
                || needs_tangents
                || has_choice(&material)
                || !material.program.is_empty()
                || material.maps().next().is_some();
            let plain_bsdfs =
                (!varies).then(|| [false, true].map(|at_front| bsdf_at(scene, &material, &anywhere, at_front, 0.0)));
            Shading { material, glows, needs_tangents, plain_bsdfs }
        };
        let all = &scene.scene.materials;
        Self { by_id: all.rows().map(shading).collect(), has_panes: all.values().any(Material::may_be_pane) }
    }
}

/// Whether each hit takes one of several BSDFs at random.
#[inline]
pub fn has_choice(material: &Material) -> bool {
    match &material.surface {
        Surface::Mix { .. } => true,
        Surface::MetallicRoughness { transmission, .. } => transmission.factor > 0.0,
        _ => false,
    }
}

impl Index<MaterialId> for Materials {
    type Output = Shading;

    #[inline(always)]
    fn index(&self, id: MaterialId) -> &Shading {
        &self.by_id[id.0 as usize]
    }
}
