//! An ellipsoid that directions are drawn towards, and one step of fitting it. `guide_lobes.wgsl` describes its density.
//!
//! The fit is expectation maximisation (Dempster, Laird and Rubin 1977) in which the place along each ray is hidden too. So an
//! ellipsoid moves to where the rays cross, such as a window, although they end far behind it.

use glam::{Mat3A, Vec3A, Vec4};
use std::f32::consts::TAU;

#[derive(Clone, Copy, Debug)]
pub struct Lobe {
    pub center: Vec3A,
    /// Upper triangular.
    pub ball_from_world: Mat3A,
}

fn outer(vector: Vec3A) -> Mat3A {
    Mat3A::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The upper triangular matrix that turns a covariance into the identity, by Cholesky's method.
fn whitening(covariance: Mat3A) -> Option<Mat3A> {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = covariance.inverse();
    let first = x / x.x.sqrt();
    let yy = (y.y - first.y * first.y).sqrt();
    let yz = (y.z - first.y * first.z) / yy;
    let zz = (z.z - first.z * first.z - yz * yz).sqrt();
    let matrix = Mat3A::from_cols(first, Vec3A::new(0.0, yy, yz), Vec3A::new(0.0, 0.0, zz)).transpose();
    (matrix.is_finite() && zz > 0.0).then_some(matrix)
}

impl Lobe {
    /// A first guess at what a ray has found at some distance, or has passed on its way.
    pub fn along(origin: Vec3A, direction: Vec3A, distance: f32) -> Option<Self> {
        let (across, along) = (0.2, 0.5);
        let shape = Mat3A::IDENTITY * (across * across) + outer(direction) * (along * along);
        Self::checked(origin + 0.6 * distance * direction, whitening(shape)? * distance.recip())
    }

    /// Shaders square the entries, so they must be far from the ends of a float's range.
    fn checked(center: Vec3A, ball_from_world: Mat3A) -> Option<Self> {
        let diagonal = ball_from_world.diagonal();
        let largest = ball_from_world.abs().to_cols_array().into_iter().fold(0.0, f32::max);
        let is_tame = diagonal.min_element() > (1e-3 * largest).max(1e-12) && largest < 1e12;
        (is_tame && center.is_finite() && ball_from_world.is_finite()).then_some(Self { center, ball_from_world })
    }

    /// The lobe that fits the rays behind some sums. It counts for as much as `prior` of their weight itself.
    pub fn refitted(&self, sums: &LobeSums, prior: f32) -> Self {
        let shift = sums.offset / (sums.scale + prior);
        let scatter = sums.products - outer(shift) * (sums.scale + prior) + Mat3A::IDENTITY * prior;
        let center = self.center + self.ball_from_world.inverse() * shift;
        let matrix = whitening(scatter * (sums.weight + prior).recip());
        matrix.and_then(|it| Self::checked(center, it * self.ball_from_world)).unwrap_or(*self)
    }
}

/// Of the places where rays pass a lobe, in the space of its ball.
#[derive(Clone, Copy, Debug)]
pub struct LobeSums {
    weight: f32,
    /// The weights again, but less for a ray in the distribution's tail. The next two are weighted alike.
    scale: f32,
    offset: Vec3A,
    products: Mat3A,
}

type Vectors = [Vec4; 3];

fn dots(a: Vectors, b: Vectors) -> Vec4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Four lobes, one on each lane.
#[derive(Clone, Copy, Debug)]
pub struct FourLobes {
    center: Vectors,
    diagonal: Vectors,
    shear: Vectors,
}

/// A ray in the spaces of four lobes' balls.
#[derive(Clone, Copy, Debug)]
pub struct Passing {
    pub density: Vec4,
    to_center: Vectors,
    direction: Vectors,
    /// The haversine of the angle between those two, over the lobe's width.
    miss: Vec4,
}

/// The [`LobeSums`] of four lobes.
#[derive(Clone, Copy, Debug, Default)]
pub struct FourSums {
    pub weight: Vec4,
    scale: Vec4,
    offset: Vectors,
    squares: Vectors,
    /// Of xy, xz and yz.
    products: Vectors,
}

impl FourLobes {
    pub fn new(lobes: [Lobe; 4]) -> Self {
        let entries = |(row, column): (usize, usize)| Vec4::from(lobes.map(|it| it.ball_from_world.col(column)[row]));
        Self {
            center: [0, 1, 2].map(|axis| Vec4::from(lobes.map(|it| it.center[axis]))),
            diagonal: [(0, 0), (1, 1), (2, 2)].map(entries),
            shear: [(0, 1), (0, 2), (1, 2)].map(entries),
        }
    }

    #[inline(always)]
    fn in_balls(&self, [x, y, z]: Vectors) -> Vectors {
        let Self { diagonal, shear, .. } = self;
        [diagonal[0] * x + shear[0] * y + shear[1] * z, diagonal[1] * y + shear[2] * z, diagonal[2] * z]
    }

    #[inline(always)]
    pub fn passed_by(&self, origin: Vec3A, direction: Vec3A) -> Passing {
        let to_center =
            self.in_balls([self.center[0] - origin.x, self.center[1] - origin.y, self.center[2] - origin.z]);
        let turned = self.in_balls([Vec4::splat(direction.x), Vec4::splat(direction.y), Vec4::splat(direction.z)]);
        let (squared, shrinking) = (dots(to_center, to_center) + 1e-20, dots(turned, turned).sqrt().recip());
        let (direction, nearness) = (turned.map(|it| it * shrinking), squared.sqrt().recip());
        let chord = [0, 1, 2].map(|axis| direction[axis] - to_center[axis] * nearness);
        let sharpness = (squared + 0.0625).min(Vec4::splat(1e7));
        let miss = 0.25 * dots(chord, chord) * sharpness;
        let scales = self.diagonal.map(|it| it * shrinking);
        let above = scales[0] * scales[1] * scales[2] * (sharpness + 1.0) * (sharpness + 1.0);
        let density = above / (TAU * (sharpness + 2.0) * (miss + 1.0) * (miss + 1.0) * (miss + 1.0));
        Passing { density, to_center, direction, miss }
    }
}

impl FourSums {
    #[inline(always)]
    pub fn add(&mut self, &Passing { to_center, direction, miss, .. }: &Passing, weight: Vec4) {
        // The likeliest place lies beyond the nearest one, since a cone of rays holds more volume there.
        let nearest = dots(to_center, direction);
        let along = 0.5 * (nearest + (nearest * nearest + 8.0).sqrt());
        let offset = [0, 1, 2].map(|axis| along * direction[axis] - to_center[axis]);
        let (scale, doubt) = (1.5 * weight / (miss + 1.0), weight * along * along / (along * along + 2.0));
        let product = |a: usize, b: usize| scale * offset[a] * offset[b] + doubt * direction[a] * direction[b];
        (self.weight, self.scale) = (self.weight + weight, self.scale + scale);
        for (axis, (a, b)) in [(0, 1), (0, 2), (1, 2)].into_iter().enumerate() {
            self.offset[axis] += scale * offset[axis];
            self.squares[axis] += product(axis, axis);
            self.products[axis] += product(a, b);
        }
    }

    pub fn of_lane(&self, lane: usize) -> LobeSums {
        let [offset, [xx, yy, zz], [xy, xz, yz]] =
            [self.offset, self.squares, self.products].map(|it| it.map(|it| it[lane]));
        let products = Mat3A::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]);
        LobeSums { weight: self.weight[lane], scale: self.scale[lane], offset: offset.into(), products }
    }
}
