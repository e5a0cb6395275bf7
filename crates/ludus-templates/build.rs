//! Cargo does not see which files a macro embeds.

fn main() {
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=starter");
}
