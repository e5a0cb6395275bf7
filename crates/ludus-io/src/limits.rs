//! How much a file may ask for.

use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::{MeshId, Scene};
use std::collections::HashMap;

/// Anything may unpack to this much, however small it is: a texture of one colour takes a few bytes.
const FREE_BYTES: u64 = 1 << 28;

/// Bounds on what is read, set well above real scenes. Start from [`Limits::default`]. `docs/limits.md` lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The size of one file, before and after unpacking, and of a pbrt scene's includes together.
    pub file_bytes: u64,
    /// How many times its own size something compressed may unpack to, where that is over 256 MiB.
    pub growth: u64,
    /// The pixels of one image.
    pub image_pixels: u64,
    /// The triangles in memory. A mesh that instances share counts once.
    pub triangles: u64,
    /// Placements of meshes.
    pub instances: u64,
    /// Triangles that emit, counted once for each instance, since each is a light.
    pub emitting_triangles: u64,
    /// How many times a pbrt scene includes a file.
    pub includes: u64,
    /// How deep pbrt's includes, mixes and textures nest.
    pub nesting: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 1 << 34,
            growth: 200,
            image_pixels: 1 << 28,
            triangles: 1 << 29,
            instances: 1 << 26,
            emitting_triangles: 1 << 26,
            includes: 1 << 16,
            nesting: 64,
        }
    }
}

/// `name` is the field of [`Limits`] that `allowed` comes from.
pub(crate) fn within(subject: &str, amount: u64, allowed: u64, name: &str) -> Result<()> {
    if amount <= allowed {
        return Ok(());
    }
    let help = format!("if you trust the file, raise the limit \"{name}\": --limit {name}=N");
    Err(Error::new(ErrorCode::Capacity, format!("{subject}: {amount}, and the limit is {allowed}"), help))
}

impl Limits {
    /// Moves the limit whose field has this name.
    pub fn set(&mut self, name: &str, value: u64) -> Result<()> {
        let all = [
            ("file_bytes", &mut self.file_bytes),
            ("growth", &mut self.growth),
            ("image_pixels", &mut self.image_pixels),
            ("triangles", &mut self.triangles),
            ("instances", &mut self.instances),
            ("emitting_triangles", &mut self.emitting_triangles),
            ("includes", &mut self.includes),
            ("nesting", &mut self.nesting),
        ];
        let help = format!("name one of {}", all.each_ref().map(|it| it.0).join(", "));
        let unknown = || Error::new(ErrorCode::InvalidSettings, format!("there is no limit \"{name}\""), help);
        *all.into_iter().find(|it| it.0 == name).ok_or_else(unknown)?.1 = value;
        Ok(())
    }

    pub(crate) fn most_unpacked(&self, packed_bytes: usize) -> u64 {
        self.growth.saturating_mul(packed_bytes as u64).max(FREE_BYTES).min(self.file_bytes)
    }

    pub(crate) fn check_unpacked(&self, bytes: u64, packed_bytes: usize) -> Result<()> {
        let (subject, allowed) = (format!("bytes unpacked from {packed_bytes}"), self.most_unpacked(packed_bytes));
        within(&subject, bytes, allowed, if allowed == self.file_bytes { "file_bytes" } else { "growth" })
    }

    /// From the header alone.
    pub(crate) fn check_image(&self, [width, height]: [u64; 2], pixel_bytes: u64, packed_bytes: usize) -> Result<()> {
        let pixels = width.saturating_mul(height);
        within("pixels in the image", pixels, self.image_pixels, "image_pixels")?;
        self.check_unpacked(pixels.saturating_mul(pixel_bytes), packed_bytes)?;
        // Decoding holds the file's own pixels, and up to two copies in other layouts.
        ludus_core::memory::check("decoding the image", pixels.saturating_mul(3 * pixel_bytes))
    }

    pub(crate) fn check_counts(&self, triangles: u64, instances: u64) -> Result<()> {
        within("triangles in the scene", triangles, self.triangles, "triangles")?;
        within("instances in the scene", instances, self.instances, "instances")
    }

    pub(crate) fn check_nesting(&self, subject: &str, depth: usize) -> Result<()> {
        within(&format!("levels of {subject}"), depth as u64, self.nesting, "nesting")
    }

    pub(crate) fn check_scene(&self, scene: &Scene) -> Result<()> {
        let triangles = scene.meshes.values().map(|it| u64::from(it.mesh.triangle_count())).sum();
        self.check_counts(triangles, scene.instances.count() as u64)?;
        let (mut sizes, mut emitting) = (HashMap::<MeshId, Vec<u64>>::new(), 0);
        for instance in scene.instances.values() {
            let mesh = scene.mesh_of(instance);
            let size_of_each_slot = || {
                let mut sizes = vec![0; mesh.slot_count() as usize];
                (0..mesh.triangle_count()).for_each(|primitive| sizes[mesh.slot(primitive) as usize] += 1);
                sizes
            };
            for (slot, _) in scene.materials_of(instance).enumerate().filter(|(_, it)| scene.materials[*it].emits()) {
                emitting += sizes.entry(instance.mesh).or_insert_with(size_of_each_slot).get(slot).unwrap_or(&0);
            }
        }
        within("triangles that emit", emitting, self.emitting_triangles, "emitting_triangles")
    }
}
