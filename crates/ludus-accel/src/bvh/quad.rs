//! Two triangles that share an edge, stored as four corners. That nearly halves a BVH, and one test serves both.
//!
//! Quad *n* holds the *stored triangles* 2*n* and 2*n* + 1. The first has the corners 0, 1 and 2, and the second 0, 2
//! and 3. A quad need not be flat. If it has only one triangle, its last corner repeats the one before, so that no ray
//! hits the other.

use crate::bvh::triangle::Triangle;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3A, Vec4};
use ludus_shading::NONE;

const TURN_SHIFT: u32 = 30;

/// What a quad stands for.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Identity {
    /// This and the tag are those of both [`Triangle`]s.
    pub instance: u32,
    /// For each triangle: its primitive, and in the top two bits its *turn*, which is the authored number of the corner
    /// that the quad stores first. An absent triangle has [`NONE`].
    pub halves: [u32; 2],
    pub tag: u32,
}

impl Identity {
    pub fn of_one(triangle: &Triangle) -> Self {
        Self { instance: triangle.instance, halves: [triangle.primitive, NONE], tag: triangle.tag }
    }

    /// The quad that two triangles of one instance make, if they share an edge and a tag.
    #[inline]
    pub fn of_two(first: &Triangle, second: &Triangle) -> Option<Self> {
        // Bit 3i + j is set if the first triangle's corner i is the second's corner j.
        let same =
            (0..9).fold(0, |same, bit| same | u32::from(first.corners[bit / 3] == second.corners[bit % 3]) << bit);
        if same.count_ones() != 2 || first.tag != second.tag {
            return None;
        }
        let [low, high] = [same.trailing_zeros(), same.ilog2()].map(|bit| [bit / 3, bit % 3]);
        let is_diagonal = |[from, to]: &[[u32; 2]; 2]| to[0] == (from[0] + 2) % 3 && to[1] == (from[1] + 1) % 3;
        let [turns, _] = [[low, high], [high, low]].into_iter().find(is_diagonal)?;
        let halves = [first.primitive | turns[0] << TURN_SHIFT, second.primitive | turns[1] << TURN_SHIFT];
        Some(Self { halves, ..Self::of_one(first) })
    }

    /// The primitive and the turn of one triangle, if the quad has it.
    #[inline]
    fn half(&self, half: usize) -> Option<(u32, usize)> {
        let word = self.halves[half];
        (word != NONE).then_some((word % (1 << TURN_SHIFT), (word >> TURN_SHIFT) as usize))
    }

    /// The quad's corners, given a function from a primitive and the number of one of its corners to that corner.
    #[inline]
    pub fn corners(&self, corner_of: impl Fn(u32, usize) -> Vec3A) -> [Vec3A; 4] {
        let stored = |half, place| self.half(half).map(|(primitive, turn)| corner_of(primitive, (turn + place) % 3));
        let first = |place| stored(0, place).unwrap_or_default();
        let third = first(2);
        [first(0), first(1), third, stored(1, 2).unwrap_or(third)]
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    /// The corners' X, Y and Z. A ray permutes the axes by choosing which row to load.
    pub(crate) rows: [Vec4; 3],
    pub identity: Identity,
}

impl Quad {
    #[inline]
    pub fn new(corners: [Vec3A; 4], identity: Identity) -> Self {
        let [a, b, c, d] = corners.map(|corner| corner.extend(0.0));
        let rows = Mat4::from_cols(a, b, c, d).transpose();
        Self { rows: [rows.x_axis, rows.y_axis, rows.z_axis], identity }
    }

    #[inline]
    pub fn corners(&self) -> [Vec3A; 4] {
        let corners = Mat4::from_cols(self.rows[0], self.rows[1], self.rows[2], self.rows[2]).transpose();
        [corners.x_axis, corners.y_axis, corners.z_axis, corners.w_axis].map(Vec3A::from_vec4)
    }

    /// The first triangle or the second, if the quad has it.
    pub fn triangle(&self, half: usize) -> Option<Triangle> {
        let (Identity { instance, tag, .. }, stored) = (self.identity, self.corners());
        let ((primitive, turn), mut corners) =
            (self.identity.half(half)?, [stored[0], stored[half + 1], stored[half + 2]]);
        corners.rotate_right(turn);
        Some(Triangle { corners, instance, primitive, tag })
    }

    /// The barycentric coordinates of a triangle's second and third authored corners. `weights` are those of its corners
    /// in the quad's order, times a common factor.
    #[inline(always)]
    pub fn barycentric(&self, half: usize, weights: Vec3A) -> Vec2 {
        let ([a, b, c], turn) = (weights.to_array(), (self.identity.halves[half] >> TURN_SHIFT) as usize);
        let repeated = [b, c, a, b, c];
        (Vec2::new(repeated[3 - turn], repeated[4 - turn]) / weights.element_sum()).abs()
    }
}
