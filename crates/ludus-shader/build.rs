//! Cargo does not see which files a macro embeds, and so would miss a new kind of surface.

fn main() {
    println!("cargo::rerun-if-changed=wgsl/bsdf/kinds");
}
