use crate::{SMALL, folder_with, ludus, ludus_with};
use tempfile::TempDir;

/// The lamp is out of sight: the error at its edge would outweigh all of the noise.
fn render(folder: &TempDir, flags: &str) {
    let run = ludus(folder, &format!("render builtin:cornell-box --size 64x64 --look-at 0,1.2,1.5,0,0.3,0 {flags}"));
    assert_eq!(run.code, 0, "{}", run.stderr);
}

fn errors(folder: &TempDir, name: &str) -> serde_json::Value {
    ludus(folder, &format!("compare {name} clean.exr")).json["compare"].take()
}

fn error(folder: &TempDir, name: &str) -> f64 {
    errors(folder, name)["relative_mse"].as_f64().unwrap()
}

fn folder_with_reference() -> TempDir {
    let folder = folder_with(&[]);
    render(&folder, "--spp 1024 --seed 1 --device cpu -o clean.exr");
    folder
}

#[test]
fn a_denoiser_that_is_not_there_is_reported_before_anything_is_rendered() {
    let folder = folder_with(&[("pointer.tza", "version https://git-lfs.github.com/spec/v1")]);
    let cases =
        [("oidn", "install"), ("buildin", "no such denoiser"), (".", "has no weights"), ("pointer.tza", "Git LFS")];
    for (name, cause) in cases {
        let run = ludus_with(&folder, &format!("{SMALL} --denoiser {name} -o a.png"), &[("LUDUS_OIDN", "absent")]);
        assert!(run.code == 1 && run.stderr.contains(cause) && !run.stderr.contains("rendering"), "{}", run.stderr);
        assert!(name == "pointer.tza" || run.json["error"]["code"] == "Denoiser", "{}", run.json);
    }
    assert_eq!(ludus_with(&folder, &format!("{SMALL} --denoise -o a.png"), &[("LUDUS_OIDN", "absent")]).code, 0);
}

#[test]
fn denoising_cuts_the_error_and_never_spoils_a_clean_picture() {
    let folder = folder_with_reference();
    render(&folder, "--spp 2 --device cpu -o noisy.exr");
    let noisy = errors(&folder, "noisy.exr");
    let library = std::env::var_os("LUDUS_OIDN").map(|_| "--device gpu --denoiser oidn");
    let qualities =
        ["--device gpu --denoise", "--device cpu --denoise-quality fast", "--device cpu --denoise-quality high"];
    for flags in qualities.into_iter().chain(library) {
        render(&folder, &format!("--spp 2 {flags} -o denoised.exr"));
        let denoised = errors(&folder, "denoised.exr");
        let gain = |figure: &str| noisy[figure].as_f64().unwrap() / denoised[figure].as_f64().unwrap();
        assert!(gain("relative_mse") > 10.0 && gain("flip") > 1.2, "{flags}: {noisy} against {denoised}");
    }
    render(&folder, "--spp 2 --device cpu --denoise -o raw.luhdr");
    assert_eq!(errors(&folder, "raw.luhdr"), noisy);
    render(&folder, "--spp 1024 --device cpu --checkpoint a.ckpt --denoise -o denoised.exr");
    ludus(&folder, "merge a.ckpt -o raw.exr");
    assert!(error(&folder, "denoised.exr") < error(&folder, "raw.exr"));
}

#[test]
fn parts_and_checkpoints_stay_raw_and_carry_the_guides() {
    let folder = folder_with_reference();
    render(&folder, "--spp 4 --device cpu -o raw.exr");
    render(&folder, "--spp 4 --device cpu --checkpoint a.ckpt -o a.png");
    let unguided = ludus(&folder, "merge a.ckpt --denoise -o unguided.exr");
    assert!(
        unguided.stderr.contains("no part has guides")
            && 5.0 * error(&folder, "unguided.exr") < error(&folder, "raw.exr")
    );
    // A finished checkpoint gains its guides too.
    render(&folder, "--spp 4 --device cpu --checkpoint a.ckpt --denoise -o whole.exr");
    render(&folder, "--samples 0..3 --device cpu --denoise -o a.luhdr");
    render(&folder, "--samples 3..4 --device cpu -o b.luhdr");
    ludus(&folder, "merge a.luhdr b.luhdr -o both.luhdr");
    assert!((error(&folder, "both.luhdr") / error(&folder, "raw.exr") - 1.0).abs() < 1e-4);
    for parts in ["a.ckpt", "b.luhdr a.luhdr", "both.luhdr"] {
        let run = ludus(&folder, &format!("merge {parts} --denoise -o merged.exr"));
        let difference =
            ludus(&folder, "compare merged.exr whole.exr").json["compare"]["relative_mse"].as_f64().unwrap();
        assert!(run.stderr.is_empty() && difference < 1e-8, "{parts}: {difference} {}", run.stderr);
    }
}

#[test]
fn black_stays_black_a_silhouette_keeps_its_colour_and_a_dim_picture_is_filtered_alike() {
    let ball = "LookAt 0 0 5 0 0 0 0 1 0 Camera \"perspective\" \"float fov\" 40 WorldBegin Shape \"sphere\"";
    let folder = folder_with(&[("ball.pbrt", ball)]);
    let denoised = |flags: &str| {
        assert_eq!(
            ludus(&folder, &format!("render {flags} --size 48x48 --spp 4 --device cpu --denoise -o a.exr")).code,
            0
        );
        ludus::Image::open(folder.path().join("a.exr")).unwrap()
    };
    assert!(denoised("builtin:cornell-box --depth 0").pixels()[48 * 20..].iter().all(|it| *it == [0.0; 3]));
    // A ball in an even light has its albedo everywhere.
    let image = denoised("ball.pbrt --environment 1,1,1 --transparent");
    for (pixel, alpha) in image.pixels().iter().zip(image.alpha().unwrap()) {
        assert!((pixel[1] - 0.5 * alpha).abs() <= 0.08 * alpha, "{pixel:?} with an alpha of {alpha}");
    }
    let [usual, dim] =
        ["1,1,1", "1e-12,1e-12,1e-12"].map(|it| denoised(&format!("ball.pbrt --transparent --environment {it}")));
    assert!(usual.pixels().iter().zip(dim.pixels()).all(|(a, b)| (a[1] - 1e12 * b[1]).abs() < 1e-3));
}
