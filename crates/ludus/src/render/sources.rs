//! All that a render's AOVs and files are made from. It holds nothing that the render changes, so they can be made on another
//! thread while the next frame renders.

use super::images::components_for;
use crate::denoiser::Accelerator;
use crate::outputs::motion_needs_a_sequence;
use crate::{Aov, Component, Image, Render, Result, Scene};
use ludus_accel::RayScene;
use ludus_scene::{Bounds, Calibration, Integral};
use std::sync::Arc;

pub struct Sources {
    lights: Vec<(Component, Image)>,
    /// There are none if nothing is traced, since a raster render would have to build its BVH first.
    rays: Option<Arc<RayScene>>,
    /// The GPU that traces them in the CPU's place.
    #[cfg(all(feature = "ray", not(target_family = "wasm")))]
    pub gpu: Option<ludus_trace_gpu::GpuSight>,
    pub accelerator: Accelerator,
    /// The names of the light groups' layers.
    pub group_layers: Vec<String>,
    pub integral: Integral,
    pub samples: u32,
    pub centers_aovs: bool,
    /// The frame after this one and the frame before it, each with its camera.
    pub neighbors: [Option<(Scene, Calibration)>; 2],
    /// What a screen shows of depths and positions, if it is to be the same in each frame of a sequence.
    pub ranges: Option<(f32, Bounds)>,
}

impl Render {
    /// `denoises` asks for what a denoiser's guides need, too.
    pub(crate) fn sources(&self, aovs: &[Aov], denoises: bool) -> Result<Sources> {
        let has_color = denoises || [Aov::COLOR, Aov::Alpha, Aov::Samples].iter().any(|it| aovs.contains(it));
        let components =
            components_for(&self.each_of(aovs)).into_iter().filter(|&it| has_color || it != Component::Total);
        let lights = components.map(|it| self.component(it).map(|image| (it, image))).collect::<Result<_>>()?;
        Ok(Sources { lights, ..self.unlit_sources(denoises || aovs.iter().any(|aov| !aov.needs_samples()))? })
    }

    /// With no light.
    pub(super) fn unlit_sources(&self, is_traced: bool) -> Result<Sources> {
        let groups =
            if self.integral.rules.passes.light_groups > 0 { self.backend.scene.0.light_groups() } else { Vec::new() };
        Ok(Sources {
            lights: Vec::new(),
            accelerator: Accelerator::of(&self.renderer),
            rays: is_traced.then(|| self.backend.rays().cloned()).transpose()?,
            #[cfg(all(feature = "ray", not(target_family = "wasm")))]
            gpu: self.backend.gpu_sight().filter(|_| is_traced && !self.renderer.has_failed()),
            group_layers: groups.into_iter().enumerate().map(group_layer).collect(),
            integral: self.integral.clone(),
            samples: self.provenance.target,
            centers_aovs: self.centers_aovs,
            neighbors: [None, None],
            ranges: None,
        })
    }
}

impl Sources {
    /// It must be among the AOVs that these sources are for.
    pub fn light(&self, component: Component) -> &Image {
        &self.lights.iter().find(|it| it.0 == component).expect("the light of each AOV was read").1
    }

    /// If the light is partial, so is all that goes with it.
    pub fn first_light(&self) -> Option<&Image> {
        self.lights.first().map(|(_, image)| image)
    }

    pub fn rays(&self) -> &RayScene {
        self.rays.as_ref().expect("sources for a traced AOV have rays")
    }

    pub fn has_rays(&self) -> bool {
        self.rays.is_some()
    }

    pub fn size(&self) -> [u32; 2] {
        [self.integral.width, self.integral.height]
    }

    /// The frame to which a motion AOV points.
    pub fn neighbor(&self, aov: Aov) -> Result<&(Scene, Calibration)> {
        self.neighbors[usize::from(aov == Aov::MotionBack)].as_ref().ok_or_else(motion_needs_a_sequence)
    }
}

/// The name of an EXR's layer is short and in ASCII, and has no dot. A name that is changed for that gets the group's number,
/// so that it stays unique.
fn group_layer((number, name): (usize, &str)) -> String {
    let plain = String::from_iter(
        name.chars().take(60).map(|it| if it.is_ascii_graphic() && it != '.' || it == ' ' { it } else { '_' }),
    );
    if plain == name { format!("light_{name}") } else { format!("light{number}_{plain}") }
}
