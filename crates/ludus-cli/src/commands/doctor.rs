//! `ludus doctor`: what works on this machine, and how to mend what does not.

use crate::output::Outcome;
use ludus::{
    Denoiser, Device, Error, ErrorCode, Graph, GraphRender, Image, Import, RasterSettings, Renderer, Result, Shading,
};
use serde_json::{Value, json};

/// The GPU tracer takes the same samples as the CPU tracer, so the two differ only by rounding.
const TWIN_TOLERANCE: f64 = 0.005;
/// Raster approximates the lamp's shadows, and a graph has noise of its own.
const ESTIMATE_TOLERANCE: f64 = 0.1;

struct Finding {
    subject: String,
    outcome: Result<String>,
    /// Whether Ludus is whole without it.
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Paths,
    Raster,
    RayGraph,
}

impl Way {
    /// Raster has only direct light.
    fn depth(self) -> u32 {
        if self == Self::Raster { 1 } else { 4 }
    }
}

fn render(renderer: &Renderer, import: &Import, way: Way, depth: u32) -> Result<Image> {
    let mut settings = import.settings.clone();
    (settings.width, settings.height, settings.samples, settings.depth) = (48, 48, 16, depth);
    match way {
        Way::Paths => {}
        Way::Raster => settings.raster.insert(RasterSettings::default()).shading = Shading::Deferred,
        Way::RayGraph => {
            let graph = Graph::template("path-tracer", &Default::default())?;
            settings.graph.insert(GraphRender::new(graph)).is_raw = true;
        }
    }
    renderer.render(&import.scene, &settings)
}

fn check(renderer: &Renderer, import: &Import, way: Way, reference: &Image) -> Result<String> {
    let tolerance = if way == Way::Paths { TWIN_TOLERANCE } else { ESTIMATE_TOLERANCE };
    let ratio = render(renderer, import, way, way.depth())?.compare(reference)?.mean_ratio;
    let message = format!("its mean is {ratio:.4} of the CPU's");
    if (ratio - 1.0).abs() <= tolerance {
        return Ok(message);
    }
    Err(Error::new(ErrorCode::Device, message, "update its driver; until then, use another --adapter, or --device cpu"))
}

fn driver_advice(has_vulkan: bool) -> &'static str {
    match std::env::consts::OS {
        "linux" if has_vulkan => {
            "if the machine has a GPU, install its Vulkan driver; NVIDIA's also needs libglvnd's libraries, such as libegl1"
        }
        "linux" => {
            "install your GPU's Vulkan driver (NVIDIA's also needs libglvnd's libraries), or a software one such as Debian's mesa-vulkan-drivers"
        }
        "macos" => "Metal comes with macOS; a virtual machine or a sandbox may hide it",
        _ => "install your GPU's latest driver",
    }
}

pub fn run() -> Result<Outcome> {
    let (import, mut findings) = (ludus::load("builtin:cornell-box")?, Vec::new());
    let mut find =
        |subject: &str, outcome, is_optional| findings.push(Finding { subject: subject.into(), outcome, is_optional });
    let cpu = Renderer::new(Device::Cpu)?;
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let [whole, direct] = [Way::Paths, Way::Raster].map(|way| render(&cpu, &import, Way::Paths, way.depth()));
    find("CPU", whole.clone().map(|_| format!("traces paths, with {threads} cores")), false);
    let adapters = ludus::adapters();
    if !adapters.iter().any(|it| it.is_hardware) {
        let lack =
            if adapters.is_empty() { "raster, graphs and the editor cannot run" } else { "raster and graphs are slow" };
        let message = format!("there is none, so paths are traced on the CPU, and {lack}");
        find(
            "Hardware GPU",
            Err(Error::new(
                ErrorCode::NoAdapter,
                message,
                driver_advice(adapters.iter().any(|it| it.backend == "vulkan")),
            )),
            true,
        );
    }
    for (number, adapter) in adapters.iter().enumerate() {
        let name = format!("#{number} {} ({})", adapter.name, adapter.backend);
        let kind = if adapter.is_hardware { "hardware" } else { "software" };
        let queries = if adapter.has_ray_queries { ", ray queries" } else { "" };
        let (renderer, is_spare) = (Renderer::new(Device::Named(format!("#{number}"))), number > 0);
        find(&name, renderer.clone().map(|_| format!("{kind}, {}{queries}", adapter.driver)), is_spare);
        let Ok(renderer) = renderer else { continue };
        for (subject, way) in [("path tracer", Way::Paths), ("raster", Way::Raster), ("ray graphs", Way::RayGraph)] {
            let reference = if way == Way::Raster { &direct } else { &whole };
            let outcome = reference.clone().and_then(|it| check(&renderer, &import, way, &it));
            let is_beyond_it = outcome.as_ref().is_err_and(|error| error.code() == ErrorCode::RenderGraphCapability);
            find(&format!("#{number} {subject}"), outcome, is_spare || is_beyond_it);
        }
    }
    let denoise = |denoiser: Denoiser| {
        let mut settings = import.settings.clone();
        (settings.width, settings.height, settings.samples) = (32, 32, 1);
        let mut render = cpu.start(&import.scene, &settings)?;
        render.finish().and_then(|_| denoiser.denoise(&render, ludus::DenoiseQuality::Fast))
    };
    find("Denoiser", Denoiser::new().and_then(denoise).map(|_| "filters an image".into()), false);
    let library = Denoiser::open(&ludus::DenoiserKind::OpenImageDenoise);
    find(
        "Open Image Denoise",
        library.and_then(denoise).map(|_| "filters an image, with --denoiser oidn".into()),
        true,
    );

    let has_failed = findings.iter().any(|it| it.outcome.is_err() && !it.is_optional);
    let (lines, checks): (Vec<_>, Vec<_>) = findings.iter().map(describe).unzip();
    let json = json!({ "version": env!("CARGO_PKG_VERSION"), "checks": checks });
    Ok(Outcome { has_failed, name: "doctor", json, text: lines.join("\n") })
}

fn describe(Finding { subject, outcome, is_optional }: &Finding) -> (String, Value) {
    let (status, message, help) = match outcome {
        Ok(message) => ("ok", message.as_str(), None),
        Err(error) => (if *is_optional { "warning" } else { "failed" }, error.message(), Some(error.help())),
    };
    let advice = help.map(|help| format!("\n         help: {help}")).unwrap_or_default();
    let json = json!({ "subject": subject, "status": status, "message": message, "help": help });
    (format!("{status:<9}{subject}: {message}{advice}"), json)
}
