//! Pixel filters.

/// How a pixel weighs the light around its centre. Radii are in pixels, along X and Y.
///
/// Samples are drawn in proportion to the filter, so each belongs to one pixel and has weight one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Filter {
    /// Equal weight over a rectangle.
    Box {
        /// Half the rectangle's size.
        radius: [f32; 2],
    },
    /// Weight that falls linearly along each axis.
    Tent {
        /// Where the weight reaches zero.
        radius: [f32; 2],
    },
    /// A Gaussian, cut off at a circle.
    Gaussian {
        /// Where the weight is cut off.
        radius: f32,
        /// The standard deviation.
        sigma: f32,
    },
    /// The pixel's centre alone, with no antialiasing.
    Center,
}

impl Filter {
    /// The mean over the pixel's own square.
    pub const BOX: Self = Self::Box { radius: [0.5; 2] };
    /// A tent that reaches the centres of the neighbouring pixels.
    pub const TENT: Self = Self::Tent { radius: [1.0; 2] };
    /// A Gaussian of half a pixel, cut off at three standard deviations.
    pub const GAUSSIAN: Self = Self::Gaussian { radius: 1.5, sigma: 0.5 };

    /// The two radii and the standard deviation, which are zero where the filter has none.
    #[doc(hidden)]
    pub fn parameters(&self) -> [f32; 3] {
        match *self {
            Self::Box { radius: [x, y] } | Self::Tent { radius: [x, y] } => [x, y, 0.0],
            Self::Gaussian { radius, sigma } => [radius, radius, sigma],
            Self::Center => [0.0; 3],
        }
    }

    /// The number of the filter's kind, in captures and in shaders.
    #[doc(hidden)]
    pub fn code(&self) -> u32 {
        match self {
            Self::Box { .. } => 0,
            Self::Tent { .. } => 1,
            Self::Gaussian { .. } => 2,
            Self::Center => 3,
        }
    }

    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        self.parameters().iter().all(|value| (0.0..=1024.0).contains(value))
            && !matches!(self, Self::Gaussian { sigma, .. } if *sigma < 1e-6)
    }
}
