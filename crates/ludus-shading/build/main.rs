//! Compiles the WGSL library to Rust.

mod specialised;

use ludus_shader::kinds::KINDS;
use ludus_shader::tables::record_names;
use ludus_shader::{Fault, Source, compose_for, naga};
use ludus_spmd::{Compiler, Settings};

/// The functions that Rust can call, on one lane.
const FUNCTIONS: &str = "
    bend::bend_at bend::can_bend
    bsdf::is_pane bsdf::albedo_of bsdf::evaluate_bsdf bsdf::is_specular bsdf::sample_bsdf
    camera::sample_filter
    candidate::accepts
    boundary::cross_microfacet boundary::sample_microfacet
    principled::sheen_lobe
    fresnel::fresnel_conductor fresnel::fresnel_dielectric
    effort::branch_numbers
    emission::emission_at
    inputs::material_point
    light::sample_incident
    material::bsdf_at
    microfacet::ggx_distribution microfacet::sample_ggx_visible_normal
    passes::add_to_passes
    path::path_is_sound path::start_path
    path_vertex::vertex_at
    path_state::path_along path_state::time_of
    random::pixel_sampler
    receiver::scatter_at_receiver
    normal_map::shading_frame
    rough_solid::column_at
    sighting::next_sighting
    surface::spawn_ray surface::spawn_ray_through surface::surface_at
    tables::load_material
    texture::coverage_at
    vertices::uv_at
    warp::sample_cosine_hemisphere
    whole_path::extend_path";

/// The same, from `wavefront.wgsl`.
const OWN_FUNCTIONS: [&str; 2] = ["answer_query", "suspend"];

/// The same, for the workspace's tests alone.
const TESTED_FUNCTIONS: &str = "
    camera::make_camera_ray
    frame::clip_frame frame::clip_shading_normal frame::frame_from_normal
    fresnel::cos_refracted
    guide_cells::cell_at guide_lobes::guide_chance guide_lobes::guide_density guide_lobes::sample_guide
    light::incident_from_surface light::mesh_light_pdf light::select_light light::sky_along
    light_tree::choose_leaf light_tree::leaf_pmf_over_area
    ltc::compute_specular_ltc_albedo ltc::evaluate_ltc_density ltc::lookup_specular_ltc ltc::project_ltc_polygon
    ltc::sample_ltc_polygon
    luminaire::load_luminaire luminaire::sample_luminaire luminaire::tile_of
    microfacet::ggx_unshadowed
    multiple_scattering::gloss_layer multiple_scattering::mean_albedo_terms
    multiple_scattering::albedo_terms multiple_scattering::recovered_lobe
    normal::standard_normal_quantile
    path_vertex::sides_agree
    polygon::approximate_projected_solid_angle polygon::clip_polygon
    polygon_light::compute_clamped_optimal_weight polygon_light::evaluate_polygon_light_densities
    polygon_light::get_local_corners polygon_light::make_receiver polygon_light::prepare_polygon_light
    polygon_light::reflection_of polygon_light::sample_polygon_light
    projected::project_polygon projected::sample_projected_polygon
    random::sample_bits
    reservoir::compute_reservoir_contribution_weight reservoir::update_reservoir
    warp::sample_uniform_disk warp::unit_circle";

/// The constants that Rust needs, beside those of the next.
const CONSTANTS: &str = "caustic_seeds::IS_LEAF caustic_seeds::MAX_BENDS caustic_seeds::MAX_SOURCE principled::SHEEN_SIDE pane::MAX_PANES path_state::CAUGHT_LIGHT path_state::PAIR_PIXEL rough_solid::GREATEST_CONTRAST rough_solid::LOST_SHARES_SIDE";

/// The modules whose every constant and feature Rust needs.
const SHARED_MODULES: [&str; 4] = ["features", "guide_records", "ray", "records"];

/// What `Host` answers for every lane, and what it answers only where there is one.
const HOST_FUNCTIONS: &str = "texel_of prefetch_texels_of evaluate_own sample_own";
const ONE_LANE_HOST_FUNCTIONS: &str = "traverse optical_share
    log_miss log_hit log_found_light log_vertex log_source log_resampled log_connection log_shadow_ray log_caustic log_scattering log_roulette";

/// Only some estimators call these.
const OUTLINED: [&str; 11] = [
    "add_caustic",
    "cell_at",
    "diffuse_share",
    "guide_density",
    "query_at",
    "resampled_vertex",
    "resample_incident",
    "resampled_pdf_solid_angle",
    "sample_guide",
    "sample_luminaire",
    "steer_among_distant",
];

/// Paths are sorted by material, and most scenes have few lights.
const COHERENT: [&str; 1] = ["record_rows"];

macro_rules! sources {
    ($($name:literal),*) => {
        [$(Source { file: concat!($name, ".wgsl"), text: include_str!(concat!("../wgsl/", $name, ".wgsl")) }),*]
    };
}

fn function_paths() -> impl Iterator<Item = &'static str> {
    let tested = if cfg!(feature = "tested-functions") { TESTED_FUNCTIONS } else { "" };
    FUNCTIONS.split_whitespace().chain(tested.split_whitespace())
}

/// Links the kernels, and gives what `work` makes of them.
fn compiled<T>(
    kernels: Source,
    modules: &[Source],
    exports: &[&str],
    work: fn(&naga::Module) -> ludus_spmd::Result<T>,
) -> Result<T, String> {
    compose_for(kernels, modules, exports, |module| work(&module).map_err(|it| (it.span, it.message))).map_err(
        |Fault { file, line, column, message, .. }| {
            // The file may be generated, so its line is shown too.
            let code = ludus_shader::library_source(&file).and_then(|it| it.text.lines().nth(line as usize - 1));
            format!("{file}:{line}:{column}: {message}: {}", code.unwrap_or_default().trim())
        },
    )
}

fn compile_kernels(module: &naga::Module) -> ludus_spmd::Result<String> {
    let host_functions = &Vec::from_iter(HOST_FUNCTIONS.split_whitespace());
    Compiler::new(module)?.kernels(Settings { host_functions, outlined: &OUTLINED, coherent_buffers: &COHERENT })
}

/// Only the shading kernel is specialised.
fn compile_shading(module: &naga::Module) -> ludus_spmd::Result<String> {
    let mut module = module.clone();
    module.entry_points.retain(|it| it.name == "shade_paths");
    compile_kernels(&module)
}

fn compile(module: &naga::Module) -> ludus_spmd::Result<[(&'static str, String); 3]> {
    let compiler = Compiler::new(module)?;
    let names = Vec::from_iter(function_paths().filter_map(|path| path.rsplit("::").next()).chain(OWN_FUNCTIONS));
    let host_functions =
        &Vec::from_iter([HOST_FUNCTIONS, ONE_LANE_HOST_FUNCTIONS].into_iter().flat_map(str::split_whitespace));
    let settings = Settings { host_functions, outlined: &OUTLINED, coherent_buffers: &COHERENT };
    let kinds = String::from_iter(KINDS.iter().map(|kind| format!("({}, {:?}), ", kind.number, kind.name)));
    let kinds = format!(
        "/// The number and the name of each kind of surface.\npub const KINDS: &[(u32, &str)] = &[{kinds}];\n"
    );
    Ok([
        ("declarations", compiler.declarations(&Vec::from_iter(record_names()))? + &compiler.bindings()? + &kinds),
        ("functions", compiler.functions(&names, settings)?),
        ("kernels", compile_kernels(module)?),
    ])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build");
    let [kernels, own @ ..] = sources!(
        "wavefront",
        "features",
        "guide_storage",
        "pass_sums",
        "receiver",
        "shadow",
        "storage",
        "texels",
        "traversal"
    );
    let modules = [&own[..], &[ludus_shader::resampling_module(true)]].concat();
    let mut exports =
        Vec::from_iter(function_paths().chain(CONSTANTS.split_whitespace()).map(|path| format!("ludus::{path}")));
    exports.extend(KINDS.iter().map(|kind| format!("ludus::{}::SURFACE_{}", kind.name, kind.name.to_uppercase())));
    // The CPU has no use for this one, but a mistake in it should fail the build too.
    exports.push("ludus::kinds::read_summary".into());
    for module in SHARED_MODULES {
        let file = format!("{module}.wgsl");
        let source = own.into_iter().find(|it| it.file == file).or(ludus_shader::library_source(&file)).ok_or(file)?;
        let declared =
            source.text.lines().filter_map(|line| line.strip_prefix("const ").or(line.strip_prefix("var<private> ")));
        exports.extend(declared.filter_map(|rest| Some(format!("ludus::{module}::{}", rest.split_once(':')?.0))));
    }
    let exports = Vec::from_iter(exports.iter().map(String::as_str));
    let mut files = Vec::from(compiled(kernels, &modules, &exports, compile)?);
    for it in specialised::SPECIALISATIONS {
        let texts = it.modules(own[0].text);
        let generated = texts.iter().map(|text| Source { file: it.name, text });
        let modules = Vec::from_iter(generated.chain(own).chain([ludus_shader::resampling_module(false)]));
        files.push((it.name, compiled(kernels, &modules, &[], compile_shading)? + &it.conditions()));
    }
    let folder = std::path::PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(name).with_extension("rs"), text))?;
    Ok(())
}
