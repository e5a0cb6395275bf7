//! Builds a scene in code: three instances of one sphere, each with its own material, on a checked floor.
//!
//! `cargo run --release -p ludus --example build_scene -- OUTPUT`

use ludus::{Camera, Device, Material, Mesh, Paint, Renderer, SceneBuilder, Settings, Texture, Transform};

fn main() -> ludus::Result<()> {
    let mut scene = SceneBuilder::new();

    let shade = |index: u32| if (index % 512 / 16 + index / 512 / 16).is_multiple_of(2) { 230 } else { 150 };
    let checks = Texture::from_srgb(512, 512, (0..512 * 512).map(|index| [shade(index); 4]).collect())?;
    let checks = Paint::from(scene.add_texture(checks)).times([0.9, 0.85, 0.8]);
    let checks = scene.add_material(Material::diffuse(checks))?;
    let floor = scene.add_mesh(Mesh::quad([-12.0, 0.0, -12.0], [0.0, 0.0, 24.0], [24.0, 0.0, 0.0]), &[checks])?;
    scene.add_instance(floor, Transform::IDENTITY)?;

    let plastic = scene.add_material(Material::metallic_roughness([0.7, 0.08, 0.05], 0.0, 0.2))?;
    let glass = scene.add_material(Material::dielectric(1.5))?;
    let gold = scene.add_material(Material::conductor([0.14, 0.37, 1.44], [3.98, 2.39, 1.60], 0.08))?;
    let sphere = scene.add_mesh(Mesh::sphere(1.0), &[plastic])?;
    for (x, material) in [(-2.2, None), (0.0, Some(glass)), (2.2, Some(gold))] {
        let ball = scene.add_instance(sphere, Transform::IDENTITY.translated([x, 1.0, 0.0]))?;
        scene.set_override(ball, 0, material)?;
    }

    let lamp = scene.add_material(Material::diffuse([0.0; 3]).with_emission([9.0, 8.0, 6.5]))?;
    let panel = scene.add_mesh(Mesh::quad([-2.0, 7.0, -2.0], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]), &[lamp])?;
    scene.add_instance(panel, Transform::IDENTITY.rotated([1.0, 0.0, 2.0], 35.0))?;
    scene.set_environment([0.2, 0.26, 0.36])?;
    scene.add_camera(Camera::look_at([0.0, 4.5, 8.0], [0.0, 0.8, 0.0])?.with_vertical_fov(28.0))?;

    let image = Renderer::new(Device::Auto)?.render(&scene.build(), &Settings::default())?;
    image.save(std::env::args().nth(1).unwrap_or("spheres.png".into()))
}
