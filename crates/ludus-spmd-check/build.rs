//! Compiles the WGSL under test to Rust.

use ludus_spmd::{Compiler, Refusal, Settings};

fn compile(module: &naga::Module) -> Result<String, Refusal> {
    let compiler = Compiler::new(module)?;
    let settings = Settings { host_functions: &["on_host"], outlined: &[], coherent_buffers: &["records"] };
    Ok(compiler.declarations(&[])? + &compiler.bindings()? + &compiler.kernels(settings)?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let text = include_str!("constructs.wgsl");
    let module = naga::front::wgsl::parse_str(text).map_err(|it| it.emit_to_string(text))?;
    let code = compile(&module).map_err(|it| format!("line {}: {}", it.span.location(text).line_number, it.message))?;
    Ok(std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("constructs.rs"), code)?)
}
