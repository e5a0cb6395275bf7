//! Chooses the folder to embed. A page would download the READMEs' pictures and never show them, so it gets a copy without.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn copy_texts(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        fs::read_dir(from)?.try_for_each(|entry| entry.and_then(|it| copy_texts(&it.path(), &to.join(it.file_name()))))
    } else if from.ends_with("picture.jpg") {
        Ok(())
    } else {
        fs::copy(from, to).map(drop)
    }
}

fn main() -> io::Result<()> {
    // Cargo does not see which files a macro embeds.
    println!("cargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-changed=shared");
    println!("cargo::rerun-if-changed=starter");
    let mut folder = std::path::absolute("templates")?;
    if env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|it| it == "wasm") {
        let copy = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("templates");
        _ = fs::remove_dir_all(&copy);
        copy_texts(&folder, &copy)?;
        folder = copy;
    }
    println!("cargo::rustc-env=TEMPLATES={}", folder.display());
    Ok(())
}
