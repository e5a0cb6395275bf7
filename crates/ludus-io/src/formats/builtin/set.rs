//! Short ways to furnish a built-in scene.

use glam::{DAffine3, DVec3, Vec3};
use ludus_core::Result;
use ludus_scene::geometry::shapes;
use ludus_scene::{Camera, Emission, Instance, Material, Mesh, MeshData, SceneBuilder, Surface};

#[derive(Default)]
pub struct Set(pub SceneBuilder);

impl Set {
    pub fn add(&mut self, name: &str, data: MeshData, material: Material) -> Result<()> {
        let material = self.0.add_material(Material { name: name.into(), ..material })?;
        let mesh = self.0.add_named_mesh(name, Mesh::new(data)?.into(), vec![material])?;
        self.0.add_instance(Instance { name: name.into(), ..Instance::new(mesh, DAffine3::IDENTITY) }).map(drop)
    }

    pub fn block(&mut self, name: &str, [least, greatest]: [[f32; 3]; 2], material: Material) -> Result<()> {
        self.add(name, shapes::cuboid(least.into(), greatest.into()), material)
    }

    pub fn seen(mut self, eye: [f64; 3], target: [f64; 3]) -> Result<SceneBuilder> {
        self.0.add_camera(Camera::new(DAffine3::IDENTITY).aimed(eye.into(), target.into(), DVec3::Y)?)?;
        Ok(self.0)
    }
}

/// It faces along `u` cross `v`.
pub fn panel(center: Vec3, u: Vec3, v: Vec3) -> MeshData {
    shapes::quad(center - 0.5 * (u + v), u, v)
}

/// A shape's second coordinate runs up, and an image's runs down.
pub fn unmirrored(mut shape: MeshData) -> MeshData {
    shape.uvs.iter_mut().for_each(|uv| uv.y = 1.0 - uv.y);
    shape
}

pub fn floor(side: f32) -> MeshData {
    panel(Vec3::ZERO, side * Vec3::Z, side * Vec3::X)
}

pub fn matte(color: [f32; 3]) -> Material {
    Material::diffuse(color.into())
}

pub fn glossy(color: [f32; 3], metallic: f32, roughness: f32) -> Material {
    let (base_color, metallic, roughness) = (Vec3::from(color).into(), metallic.into(), roughness.into());
    Surface::MetallicRoughness { base_color, metallic, roughness, eta: 1.5, transmission: 0.0.into(), is_solid: false }
        .into()
}

pub fn lamp(radiance: Vec3) -> Material {
    Material { emission: Emission::new(radiance, false), ..matte([0.0; 3]) }
}
