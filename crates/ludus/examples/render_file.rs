//! Loads a scene, renders it and saves the picture.
//!
//! `cargo run --release -p ludus --example render_file -- SCENE OUTPUT`

fn main() -> ludus::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let import = ludus::load(arguments.next().unwrap_or("builtin:cornell-box".into()))?;
    for note in &import.notes {
        eprintln!("{note}");
    }
    let renderer = ludus::Renderer::new(ludus::Device::Auto)?;
    let image = renderer.render(&import.scene, &import.settings)?;
    image.save(arguments.next().unwrap_or("render.png".into()))
}
