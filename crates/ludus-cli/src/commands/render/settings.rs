//! From the flags of `ludus render` to the library's settings.

use super::arguments::{DebugViewName, FilterName, Render, RendererName, SamplerName, TraversalName};
use ludus::internal::defaults::{RASTER_FRAMES, Sampling, choose_sampling, traces_in_graph};
use ludus::{DebugView, Filter, Import, RasterSettings, Sampler, Shading, Traversal};

pub fn apply_flags(import: &mut Import, flags: &Render, on_hardware: bool) {
    import.settings.raster = raster_settings(flags);
    let range = flags.samples.as_ref();
    let samples = range.map(|it| it.end - it.start).or(flags.spp).or(flags.is_open_ended().then_some(u32::MAX));
    let sampling = choose_sampling(import, &import.settings, Sampling { samples, noise: flags.noise }, on_hardware);
    let settings = &mut import.settings;
    ((settings.samples, settings.noise), settings.first_sample) = (sampling, range.map_or(0, |it| it.start));
    if samples.is_none() && !flags.is_traced() && !traces_in_graph(settings) {
        settings.samples = settings.samples.min(RASTER_FRAMES);
    }
    [settings.width, settings.height] = flags.size.unwrap_or([settings.width, settings.height]);
    settings.depth = flags.depth.unwrap_or(settings.depth);
    settings.seed = flags.seed.unwrap_or(settings.seed);
    settings.filter = match flags.filter {
        Some(FilterName::Box) => Filter::BOX,
        Some(FilterName::Tent) => Filter::TENT,
        Some(FilterName::Gaussian) => Filter::GAUSSIAN,
        Some(FilterName::Center) => Filter::Center,
        None => settings.filter,
    };
    settings.sampler = match flags.sampler {
        SamplerName::Sobol => Sampler::Sobol,
        SamplerName::Philox => Sampler::Philox,
    };
    (settings.light_sampling, settings.luminaires) = (flags.light_sampling.unwrap_or_default(), flags.luminaires);
    (settings.guiding, settings.caustics) = (flags.guiding.unwrap_or_default(), !flags.no_caustics);
    settings.transparent |= flags.transparent;
    settings.centers_aovs |= flags.aov_center;
    settings.wavelength_nanometers = flags.wavelength;
    let traversal = flags.traversal.map(|name| match name {
        TraversalName::Auto => Traversal::Auto,
        TraversalName::Bvh => Traversal::Bvh,
        TraversalName::Loop => Traversal::Loop,
        TraversalName::Native => Traversal::Native,
    });
    settings.traversal = traversal.unwrap_or_default();
    settings.graph.iter_mut().for_each(|graph| graph.traversal = traversal);
}

fn raster_settings(Render { renderer, raster: flags, .. }: &Render) -> Option<RasterSettings> {
    let mut settings = RasterSettings::default();
    settings.shading = match renderer {
        RendererName::Path => return None,
        RendererName::Forward => Shading::Forward,
        RendererName::Clustered => Shading::Clustered,
        RendererName::Deferred => Shading::Deferred,
    };
    settings.debug_view = flags.debug_view.map(|name| match name {
        DebugViewName::Albedo => DebugView::Albedo,
        DebugViewName::Normal => DebugView::Normal,
        DebugViewName::Depth => DebugView::Depth,
        DebugViewName::Roughness => DebugView::Roughness,
        DebugViewName::Metallic => DebugView::Metallic,
        DebugViewName::Uv => DebugView::Uv,
        DebugViewName::LightCount => DebugView::LightCount,
        DebugViewName::Wireframe => DebugView::Wireframe,
    });
    (settings.msaa, settings.depth_prepass) = (flags.msaa, flags.depth_prepass);
    (settings.shadows, settings.reference) = (!flags.no_shadows, flags.reference);
    Some(settings)
}
