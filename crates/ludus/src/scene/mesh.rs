use glam::{Vec2, Vec3, Vec4};
use ludus_scene::MeshData;
use ludus_scene::geometry::shapes;

/// Indexed triangles. A mesh is checked when it is added to a scene.
#[derive(Clone, Debug)]
pub struct Mesh(pub(crate) MeshData);

impl Mesh {
    /// A triangle's front is the side from which its corners run counter-clockwise.
    pub fn new(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Self {
        let positions = positions.iter().copied().map(Vec3::from).collect();
        Self(MeshData { positions, triangles: triangles.into(), ..MeshData::default() })
    }

    /// A parallelogram that faces along `edge_u` cross `edge_v`, with texture coordinates from 0 to 1.
    pub fn quad(corner: [f32; 3], edge_u: [f32; 3], edge_v: [f32; 3]) -> Self {
        Self(shapes::quad(corner.into(), edge_u.into(), edge_v.into()))
    }

    /// A box between two corners.
    pub fn cuboid(min: [f32; 3], max: [f32; 3]) -> Self {
        Self(shapes::cuboid(Vec3::from(min).min(max.into()), Vec3::from(min).max(max.into())))
    }

    /// A smooth sphere about the origin, of some 16,000 triangles.
    pub fn sphere(radius: f32) -> Self {
        let radius = f64::from(radius).abs();
        Self(shapes::sphere(radius, [-radius, radius], shapes::Sweep::full(128)))
    }

    /// Shades with one normal for each vertex. They also decide which side is the front.
    pub fn with_normals(mut self, normals: &[[f32; 3]]) -> Self {
        self.0.normals = normals.iter().copied().map(Vec3::from).collect();
        self
    }

    /// Gives each vertex a texture coordinate. `(0, 0)` is the top left of an image, and `(1, 1)` its bottom right.
    pub fn with_uvs(mut self, uvs: &[[f32; 2]]) -> Self {
        self.0.uvs = uvs.iter().copied().map(Vec2::from).collect();
        self
    }

    /// Gives each vertex a second texture coordinate, for [`Paint::on_second_uvs`](crate::Paint::on_second_uvs).
    pub fn with_second_uvs(mut self, uvs: &[[f32; 2]]) -> Self {
        self.0.second_uvs = uvs.iter().copied().map(Vec2::from).collect();
        self
    }

    /// Gives each vertex a linear RGBA colour, which multiplies a material's diffuse or base colour, and its alpha.
    pub fn with_colors(mut self, colors: &[[f32; 4]]) -> Self {
        self.0.colors = colors.iter().copied().map(Vec4::from).collect();
        self
    }

    /// Gives each vertex a tangent. As in glTF, the bitangent is the fourth number times the normal cross the tangent.
    pub fn with_tangents(mut self, tangents: &[[f32; 4]]) -> Self {
        self.0.tangents = tangents.iter().copied().map(Vec4::from).collect();
        self
    }

    /// Puts each triangle in a material slot. Otherwise they are all in slot 0.
    pub fn with_slots(mut self, slots: &[u32]) -> Self {
        self.0.slots = slots.into();
        self
    }
}
