use crate::{folder_with, ludus};
use ludus::Image;

const CARD: &str = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n";

#[test]
fn it_is_the_default_only_where_no_one_gives_the_samples() {
    let folder = folder_with(&[("a.obj", CARD)]);
    let extremes = |flags: &str| {
        let mut run = ludus(&folder, &format!("render {flags} --size 48x32 --device cpu --aov samples -o a.pfm"));
        let counts =
            Vec::from_iter(Image::open(folder.path().join("a.pfm")).unwrap().pixels().iter().map(|it| it[0] as u32));
        let report = run.json["render"].take();
        assert_eq!(report["paths"], counts.iter().sum::<u32>());
        assert_eq!(report["partial"], false);
        (*counts.iter().min().unwrap(), *counts.iter().max().unwrap(), report["noise"]["target"].as_f64(), run.stderr)
    };
    assert!(matches!(extremes("a.obj"), (32, 48..=256, Some(0.02), _)));
    assert!(matches!(extremes("a.obj --spp 70"), (70, 70, None, _)));
    assert!(
        matches!(extremes("builtin:cornell-box --spp 70 --noise 0.001"), (32..=70, 70, Some(_), said) if said.contains("not been found as clean"))
    );
    let refused = std::process::Command::new(env!("CARGO_BIN_EXE_ludus"))
        .args(["render", "a.obj", "-o", "a.png", "--noise", "5%"])
        .output()
        .unwrap();
    assert!(
        refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains("0.01 for one percent")
    );
}

#[test]
fn adaptive_renders_of_several_seeds_merge_by_their_counts() {
    let folder = folder_with(&[("a.obj", CARD)]);
    for seed in 1..=2 {
        ludus(&folder, &format!("render a.obj --size 48x32 --device cpu --seed {seed} -o {seed}.luhdr"));
    }
    assert_eq!(ludus(&folder, "merge 1.luhdr 2.luhdr -o 3.luhdr").code, 0);
    let [a, b, both] = [1, 2, 3].map(|it| Image::open(folder.path().join(format!("{it}.luhdr"))).unwrap());
    assert!(!a.is_partial() && !both.is_partial() && a.sample_counts() != b.sample_counts());
    for pixel in 0..48 * 32 {
        let [a, b, both] = [&a, &b, &both].map(|it| (it.sample_counts().unwrap()[pixel] as f32, it.pixels()[pixel][1]));
        assert!(a.0 + b.0 == both.0 && (a.0 * a.1 + b.0 * b.1 - both.0 * both.1).abs() < 1e-3);
    }
}
