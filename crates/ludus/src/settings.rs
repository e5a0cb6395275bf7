use crate::{
    Aov, Camera, Component, Error, ErrorCode, Filter, Guiding, LightSampling, Look, Result, Sampler, Scene, Traversal,
};
use ludus_accel::RayScene;
use ludus_scene::{Estimator, Integral, Passes, Rules};
use std::sync::Arc;

/// How to render a scene. Start from [`Settings::default`], or from those of an [`Import`](crate::Import).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The image's width in pixels.
    pub width: u32,
    /// The image's height in pixels.
    pub height: u32,
    /// Renders only a part of that picture: its left, top, right and bottom edges, from 0 to 1, each rounded up to a whole
    /// pixel. [`Self::image_size`] is then smaller.
    pub crop: Option<[f32; 4]>,
    /// Samples for each pixel. With a `noise`, it is the most that any takes.
    pub samples: u32,
    /// Adaptive sampling: each region of 8 x 8 pixels stops once its estimated relative error is below this, such as 0.01. Only
    /// the path tracers can do it.
    pub noise: Option<f32>,
    /// The number of each pixel's first sample. Renders of separate ranges average to the render of them all.
    pub first_sample: u32,
    /// The most scattering events on a path: 0 shows the emitters alone, and 1 adds direct light.
    pub depth: u32,
    /// Renders with different seeds are independent.
    pub seed: u64,
    /// The pixel filter.
    pub filter: Filter,
    /// The sequence of random numbers.
    pub sampler: Sampler,
    /// How the path tracers sample emitting triangles.
    pub light_sampling: LightSampling,
    /// Whether the path tracers learn where the light comes from.
    pub guiding: Guiding,
    /// Whether the path tracers search for the light of small lights that comes through solid glass or off mirrors. Without
    /// that, such light is missing if its source has no size, and is otherwise noisy.
    pub caustics: bool,
    /// Whether the path tracers light the scene with its World's luminaires too.
    pub luminaires: bool,
    /// With one, from 1 to 1e9, the path tracers diffract the light of point lights, spot lights and emitters around
    /// what it passes. They then count only the light that light samples find. Raster and graphs refuse it.
    pub wavelength_nanometers: Option<f32>,
    /// How rays find what they hit.
    pub traversal: Traversal,
    /// The point of view. With `None`, it is the scene's first camera.
    pub camera: Option<Camera>,
    /// Whether the background is transparent, so that the image has alpha. The environment still lights the scene. Holdouts
    /// and shadow catchers are ordinary objects without this, and only the path tracers can do it.
    pub transparent: bool,
    /// Takes the albedo, the normals and Cryptomattes at each pixel's centre, as the other AOVs are. Then they all describe
    /// one point, and the normals have a length of one.
    pub centers_aovs: bool,
    /// Keeps the diffuse, glossy and transmission passes. [`Self::keep`] sets this and the next from some AOVs.
    pub keeps_lobes: bool,
    /// Keeps the light of each of the scene's [light groups](Scene::light_groups).
    pub keeps_light_groups: bool,
    /// How the render's images are shown on a screen. It changes no raw pixel.
    pub look: Look,
    /// Draws with the raster renderer, in place of a path tracer. Each sample is then one jittered frame, and the depth
    /// and the traversal have no effect.
    #[cfg(feature = "raster")]
    pub raster: Option<crate::RasterSettings>,
    /// Draws with a render graph, whatever `raster`, `sampler` and `traversal` hold. Each sample is one frame.
    #[cfg(feature = "graph")]
    pub graph: Option<GraphRender>,
    /// Which paths count. Only the settings that `Settings::reference` makes for a graph differ from the default.
    pub(crate) rules: Rules,
    pub(crate) prepared: Prepared,
}

/// A BVH that was built for a glimpse of the scene, and that a render need not build again. It changes no picture.
#[derive(Clone, Default)]
pub(crate) struct Prepared(pub Option<Arc<RayScene>>);

impl Prepared {
    /// Makes it that of this scene, with whatever still fits of the last.
    pub fn for_scene(&mut self, scene: &Scene) -> Result<Arc<RayScene>> {
        crate::engine::backend::rays_after(self.0.as_ref(), scene).inspect(|rays| self.0 = Some(rays.clone()))
    }
}

impl PartialEq for Prepared {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Prepared {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Prepared").finish_non_exhaustive()
    }
}

/// A render graph, and which of its pictures a render takes.
#[cfg(feature = "graph")]
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GraphRender {
    /// The graph.
    pub graph: crate::Graph,
    /// An Export or a Present, by its node or its target. With `None`, it is the Present, or else the first colour.
    pub export: Option<String>,
    /// Whether the image must hold radiance from before the ToneMap, as it does by default. If not, and passes follow the
    /// ToneMap, it holds the colours that those give, decoded from sRGB.
    pub is_raw: bool,
    /// How the graph is run.
    pub settings: crate::GraphSettings,
    /// In place of each ray pass's own, unless that is a custom one.
    pub traversal: Option<Traversal>,
    /// Frames that are drawn first and left out, so that the graph has a history. One that asks for more gets those.
    pub warm_up: u32,
    /// A camera for each frame that is drawn and left out before those, as if the view had come along a path.
    pub approach: Vec<Camera>,
}

#[cfg(feature = "graph")]
impl GraphRender {
    /// Takes the graph's main picture, as radiance.
    pub fn new(graph: crate::Graph) -> Self {
        Self {
            graph,
            export: None,
            is_raw: true,
            settings: Default::default(),
            traversal: None,
            warm_up: 0,
            approach: Vec::new(),
        }
    }
}

impl Default for Settings {
    /// 960 x 540 pixels, 128 Sobol samples, a depth of 8, and a Gaussian filter.
    fn default() -> Self {
        Self {
            width: 960,
            height: 540,
            crop: None,
            samples: 128,
            noise: None,
            first_sample: 0,
            depth: 8,
            seed: 0,
            filter: Filter::GAUSSIAN,
            sampler: Sampler::Sobol,
            light_sampling: LightSampling::Tree,
            guiding: Guiding::Auto,
            caustics: true,
            luminaires: false,
            wavelength_nanometers: None,
            rules: Rules::default(),
            prepared: Prepared::default(),
            traversal: Traversal::Auto,
            camera: None,
            transparent: false,
            centers_aovs: false,
            keeps_lobes: false,
            keeps_light_groups: false,
            look: Look::default(),
            #[cfg(feature = "raster")]
            raster: None,
            #[cfg(feature = "graph")]
            graph: None,
        }
    }
}

impl Settings {
    /// The width and the height of the image, once it is cropped.
    pub fn image_size(&self) -> [u32; 2] {
        let [left, top, right, bottom] = self.pixel_bounds();
        [right.saturating_sub(left), bottom.saturating_sub(top)]
    }

    /// Makes a render keep the light passes that are among these AOVs. Only the path tracers have any.
    pub fn keep(&mut self, aovs: &[Aov]) {
        use Component::{Diffuse, Glossy, Group, Transmission};
        self.keeps_lobes |= aovs.iter().any(|it| matches!(it, Aov::Light(Diffuse | Glossy | Transmission)));
        self.keeps_light_groups |= aovs.iter().any(|it| matches!(it, Aov::LightGroups | Aov::Light(Group(_))));
    }

    fn passes_in(&self, scene: &Scene) -> Result<Passes> {
        let groups = if self.keeps_light_groups { scene.0.light_groups().len() } else { 0 };
        let (message, help) = if (self.keeps_lobes || self.keeps_light_groups) && !self.uses_path_tracer() {
            ("only the path tracer has light passes".into(), "use it, or leave those AOVs out")
        } else if groups > Passes::MAX_GROUPS {
            (
                format!("the scene has {groups} light groups, and the most is {}", Passes::MAX_GROUPS),
                "give several lights the same group",
            )
        } else if groups > 0 && self.light_sampling.resamples() {
            ("resampled lights have no light groups".into(), "use --light-sampling tree or uniform-area")
        } else {
            return Ok(Passes { has_lobes: self.keeps_lobes, light_groups: groups as u8 });
        };
        Err(Error::new(ErrorCode::InvalidSettings, message, help))
    }

    fn pixel_bounds(&self) -> [u32; 4] {
        let (sides, edges) = ([self.width, self.height], self.crop.unwrap_or([0.0, 0.0, 1.0, 1.0]));
        std::array::from_fn(|edge| ((sides[edge % 2] as f32 * edges[edge]).ceil() as u32).min(sides[edge % 2]))
    }

    pub(crate) fn estimator(&self) -> Estimator {
        let Self { luminaires, wavelength_nanometers, transparent: has_alpha, .. } = *self;
        let sampled_lights_only = self.rules.sampled_lights_only || wavelength_nanometers.is_some();
        (
            self.sampler,
            self.light_sampling,
            Rules {
                luminaires,
                wavelength_nanometers,
                sampled_lights_only,
                skips_caustics: !self.caustics,
                has_alpha,
                ..self.rules
            },
        )
    }

    pub(crate) fn uses_graph(&self) -> bool {
        #[cfg(feature = "graph")]
        return self.graph.is_some();
        #[cfg(not(feature = "graph"))]
        false
    }

    /// Whether it is the path tracer that renders, or a graph that traces rays.
    pub(crate) fn traces_rays(&self) -> bool {
        #[cfg(feature = "graph")]
        if let Some(request) = &self.graph {
            return request.graph.renderer() != crate::GraphRenderer::Raster;
        }
        self.uses_path_tracer()
    }

    pub(crate) fn uses_path_tracer(&self) -> bool {
        #[cfg(feature = "raster")]
        if self.raster.is_some() {
            return false;
        }
        !self.uses_graph()
    }

    #[cfg(feature = "graph")]
    pub(crate) fn required_graph(&self) -> Result<&GraphRender> {
        self.graph
            .as_ref()
            .ok_or_else(|| Error::new(ErrorCode::InvalidSettings, "there is no graph", "set the settings' `graph`"))
    }

    pub(crate) fn camera_in<'a>(&'a self, scene: &'a Scene) -> Result<&'a ludus_scene::Camera> {
        self.camera.as_ref().map(|camera| &camera.0).or(scene.0.cameras.values().next()).ok_or_else(|| {
            let help = "add one to the scene, or set the settings' camera, for instance to Camera::framing";
            Error::new(ErrorCode::InvalidSettings, "the scene has no camera", help)
        })
    }

    /// The pose and the intrinsics of the image that these settings give, once it is cropped.
    pub fn calibration(&self, scene: &Scene) -> Result<crate::Calibration> {
        self.integral(scene).map(|it| it.camera.calibration([it.width, it.height]))
    }

    pub(crate) fn integral(&self, scene: &Scene) -> Result<Integral> {
        let mut integral = self.integral_without_passes(scene)?;
        integral.rules.passes = self.passes_in(scene)?;
        Ok(integral)
    }

    fn integral_without_passes(&self, scene: &Scene) -> Result<Integral> {
        let camera = self.camera_in(scene)?;
        self.look.check()?;
        let has_marked_emitter = || scene.0.instances.values().any(|it| it.has_role() && scene.0.emits(it));
        if self.light_sampling.resamples() && (has_marked_emitter() || (self.transparent && scene.0.has_mattes())) {
            let message = "resampled lights know neither area lights, linked or hidden emitters, nor shadow catchers";
            return Err(Error::new(ErrorCode::InvalidSettings, message, "use --light-sampling tree or uniform-area"));
        }
        let Some(crop) = self.crop else { return self.integral_for(camera.clone(), [self.width, self.height]) };
        if self.image_size().contains(&0) {
            let message = format!("the crop window {crop:?} holds no pixel of {} x {}", self.width, self.height);
            return Err(Error::new(ErrorCode::InvalidSettings, message, "use a larger window, or a larger size"));
        }
        self.integral_for(camera.cropped([self.width, self.height], self.pixel_bounds()), self.image_size())
    }

    pub(crate) fn integral_for(&self, camera: ludus_scene::Camera, [width, height]: [u32; 2]) -> Result<Integral> {
        if self.samples == 0 || self.first_sample.checked_add(self.samples).is_none() {
            let message = format!("cannot take {} samples from number {}", self.samples, self.first_sample);
            return Err(Error::new(ErrorCode::InvalidSettings, message, "take at least one, and stay below 2^32"));
        }
        self.noise.into_iter().try_for_each(Self::check_noise)?;
        if self.noise.is_some() && !self.uses_path_tracer() {
            let (message, help) = ("only the path tracer samples adaptively", "use it, or give a number of samples");
            return Err(Error::new(ErrorCode::InvalidSettings, message, help));
        }
        if self.wavelength_nanometers.is_some() && !self.uses_path_tracer() {
            let help = "leave it out; the template wave-tracing has the setting WT_WAVELENGTH_NANOMETERS";
            return Err(Error::new(ErrorCode::InvalidSettings, "only the path tracer takes a wavelength", help));
        }
        if self.transparent && !self.uses_path_tracer() {
            let (message, help) =
                ("only the path tracer has a transparent background", "use it, or make the picture opaque");
            return Err(Error::new(ErrorCode::InvalidSettings, message, help));
        }
        let Self { first_sample, depth, seed, filter, traversal, .. } = *self;
        let (sampler, light_sampling, rules) = self.estimator();
        let integral = Integral {
            camera,
            width,
            height,
            depth,
            filter,
            sampler,
            seed,
            first_sample,
            traversal,
            light_sampling,
            rules,
        };
        integral.check()?;
        Ok(integral)
    }

    #[doc(hidden)]
    pub fn check_noise(noise: f32) -> Result<()> {
        let help = "give a relative error from 0.000001 to 1, such as 0.01 for one percent";
        let refusal = || Error::new(ErrorCode::InvalidSettings, format!("the noise is {noise}"), help);
        (1e-6..=1.0).contains(&noise).then_some(()).ok_or_else(refusal)
    }
}
