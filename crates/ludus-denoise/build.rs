//! Compiles the work on single pixels to Rust.

use ludus_spmd::{Compiler, Refusal, Settings};

fn compile(module: &naga::Module) -> Result<String, Refusal> {
    let compiler = Compiler::new(module)?;
    let settings = Settings { host_functions: &[], outlined: &[], coherent_buffers: &[] };
    let (functions, kernels) =
        (compiler.functions(&["metered", "exposure_for"], settings)?, compiler.kernels(settings)?);
    Ok(compiler.declarations(&[])?
        + &compiler.bindings()?
        + &functions
        + "pub mod kernels { use super::*;"
        + &kernels
        + "}")
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let text = concat!(include_str!("wgsl/pixels.wgsl"), include_str!("wgsl/rows.wgsl"));
    let module = naga::front::wgsl::parse_str(text).map_err(|it| it.emit_to_string(text))?;
    let code = compile(&module).map_err(|it| format!("line {}: {}", it.span.location(text).line_number, it.message))?;
    Ok(std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("rows.rs"), code)?)
}
