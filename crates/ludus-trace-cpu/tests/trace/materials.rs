//! A material of every kind of BSDF, for the tests that each must pass.

use glam::{DAffine3, Vec3};
use ludus_accel::RayScene;
use ludus_scene::geometry::shapes;
use ludus_scene::{Coat, Instance, Material, Mesh, Metal, Principled, SceneBuilder, Surface};

/// A square of the material, which is the scene's first.
pub fn card_of(material: &Material) -> RayScene {
    let mut builder = SceneBuilder::default();
    let material = builder.add_material(material.clone()).unwrap();
    let square = Mesh::new(shapes::quad(Vec3::ZERO, Vec3::X, Vec3::Y)).unwrap();
    let mesh = builder.add_mesh(square.into(), vec![material]).unwrap();
    builder.add_instance(Instance::new(mesh, DAffine3::IDENTITY)).unwrap();
    RayScene::new(&builder.build()).unwrap()
}

pub fn matte(albedo: f32) -> Material {
    Material::diffuse(Vec3::splat(albedo))
}

pub fn paper() -> Material {
    Surface::DiffuseTransmission { reflectance: Vec3::splat(0.7).into(), transmittance: Vec3::splat(0.3).into() }.into()
}

pub fn perfect_conductor(widths: [f32; 2]) -> Material {
    Surface::Conductor { metal: Metal::Index { eta: Vec3::ONE, k: Vec3::splat(1e4) }, roughness: widths.into() }.into()
}

pub fn gltf(base: f32, metallic: f32, width: f32) -> Material {
    Surface::metallic_roughness(Vec3::splat(base).into(), metallic.into(), width.sqrt().into()).into()
}

pub fn glass(eta: f32, widths: [f32; 2]) -> Material {
    Surface::Dielectric { eta, roughness: widths.into() }.into()
}

/// glTF's glass, as the boundary of a solid or as a thin sheet.
pub fn gltf_glass(eta: f32, width: f32, is_solid: bool) -> Material {
    let (base_color, metallic, roughness, transmission) =
        (Vec3::ONE.into(), 0.0.into(), width.sqrt().into(), 1.0.into());
    Surface::MetallicRoughness { base_color, metallic, roughness, eta, transmission, is_solid }.into()
}

pub fn coated(eta: f32, widths: [f32; 2], thickness: f32, base: Material) -> Material {
    Material { coat: Some(Coat { eta, roughness: widths.into(), thickness }), ..base }
}

/// Those with a closed form and an exact density.
pub fn rough_materials() -> Vec<Material> {
    let metal = Metal::Index { eta: Vec3::new(0.2, 0.9, 1.1), k: Vec3::new(3.9, 2.4, 2.1) };
    let (white, roughness) = (Vec3::ONE.into(), [0.1; 2].into());
    let principled = |lobes: Principled| Material { principled: Some(lobes.into()), ..gltf(0.8, 0.2, 0.25) };
    vec![
        matte(1.0),
        paper(),
        Surface::Conductor { metal, roughness }.into(),
        Surface::DiffuseConductorMix { reflectance: white, metal, roughness, weight: 0.3.into() }.into(),
        perfect_conductor([0.8; 2]),
        perfect_conductor([0.15, 0.5]),
        gltf(1.0, 0.0, 0.1),
        gltf(1.0, 0.0, 1.0),
        gltf(0.5, 0.5, 0.3),
        gltf(1.0, 1.0, 0.4),
        principled(Principled { anisotropy: 0.6.into(), specular: 0.5.into(), ..Default::default() }),
        principled(Principled { sheen_color: white, sheen_roughness: 0.6.into(), ..Default::default() }),
        principled(Principled { clearcoat: 1.0.into(), clearcoat_roughness: 0.4.into(), ..Default::default() }),
        glass(1.5, [0.3; 2]),
        glass(1.0 / 1.5, [0.3; 2]),
        glass(2.0, [0.2, 0.6]),
        gltf_glass(1.5, 0.25, false),
        gltf_glass(1.5, 0.4, true),
        gltf_glass(1.0 / 1.5, 0.4, true),
        Surface::CosinePower {
            base_color: white,
            roughness: 0.5.into(),
            weights: Vec3::new(0.7, 0.2, 0.1),
            powers: Vec3::new(0.0, 4.0, 20.0),
            is_fixed_dimension: true,
        }
        .into(),
    ]
}

/// Those that scatter each view into single directions, and lose no light.
pub fn smooth_materials() -> Vec<Material> {
    let (mirror, pane) = (perfect_conductor([0.0; 2]), Surface::ThinDielectric { eta: 1.5 }.into());
    vec![mirror, pane, gltf_glass(1.5, 0.0, false), glass(1.5, [0.0; 2]), glass(1.0 / 1.5, [0.0; 2])]
}

/// Those that a random walk evaluates.
pub fn rough_coats() -> Vec<Material> {
    vec![
        coated(1.5, [0.1; 2], 0.01, matte(0.9)),
        coated(1.5, [0.5; 2], 0.2, matte(0.2)),
        coated(1.8, [0.1, 0.4], 0.01, matte(0.6)),
        coated(0.8, [0.2; 2], 0.01, matte(0.6)),
        coated(1.5, [0.2; 2], 0.01, perfect_conductor([0.3; 2])),
        coated(1.5, [0.3; 2], 0.01, perfect_conductor([0.0; 2])),
    ]
}
