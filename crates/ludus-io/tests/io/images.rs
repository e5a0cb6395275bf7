use glam::{DAffine3, Vec3};
use ludus_io::FileSystem;
use ludus_io::images::{Display, ImageFile, Partial, Picture, View, check_output, luhdr, read_image, save};
use ludus_math::random::Sampler;
use ludus_scene::{Camera, Capture, Filter, Integral, Provenance, RgbImage, Scene};

fn display(view: View, exposure: f32) -> Display {
    let mut look = ludus_io::images::Look::default();
    look.exposure = exposure;
    Display::new(view, &look)
}

pub fn capture() -> Capture {
    let (camera, filter, sampler) = (Camera::new(DAffine3::IDENTITY), Filter::GAUSSIAN, Sampler::Sobol);
    let integral = Integral {
        light_sampling: Default::default(),
        rules: Default::default(),
        camera,
        width: 3,
        height: 2,
        depth: 5,
        filter,
        sampler,
        seed: 1 << 40,
        first_sample: 0,
        traversal: Default::default(),
    };
    let ranges = (0..6).map(|k| 10 * k..10 * k + 2).collect();
    Capture {
        mattes: None,
        guides: None,
        raster: RgbImage { width: 3, height: 2, pixels: (0..6).map(|k| Vec3::new(k as f32, 0.1, 1e6)).collect() },
        counts: vec![12; 6],
        provenance: Provenance { target: 12, ranges, ..Provenance::new(&Scene::default(), &integral, true) },
    }
}

#[test]
fn raw_formats_keep_every_bit() {
    let (folder, Capture { raster, counts, provenance, .. }) = (tempfile::tempdir().unwrap(), capture());
    for name in ["a.exr", "a.PFM", "a.luhdr"] {
        let path = folder.path().join(name);
        save(
            &path,
            Picture { samples: Some((&counts, &provenance)), ..Picture::new(&raster, display(View::Radiance, 3.0)) },
        )
        .unwrap();
        let ImageFile { raster: read, samples, .. } = read_image(&FileSystem, &path, &mut Vec::new()).unwrap();
        assert_eq!(read, raster);
        assert_eq!(samples, name.ends_with("luhdr").then(|| (counts.clone(), provenance.clone())));
    }
    let pfm = std::fs::read(folder.path().join("a.PFM")).unwrap();
    assert_eq!(pfm[..16], [&b"PF\n3 2\n-1.0\n"[..], &3f32.to_le_bytes()].concat(), "the bottom row comes first");
}

#[test]
fn png_is_exposed_and_encoded() {
    assert_eq!(display(View::Color, 1.0).srgb_bytes(Vec3::new(0.0, 0.107, 9.0)), [0, 127, 255]);
    assert_eq!(display(View::Radiance, 0.0).srgb_bytes(Vec3::splat(0.254)), [127; 3]);
}

#[test]
fn version_one_captures_open_and_damaged_ones_do_not() {
    let mut bytes = vec![0; 256 + 16];
    bytes[..8].copy_from_slice(b"LUHDR01\0");
    for (at, word) in [
        (8, 1),
        (12, 7),
        (16, 1),
        (20, 256),
        (24, 1),
        (28, 1),
        (32, 9),
        (36, 4),
        (44, 1),
        (256, 0.5f32.to_bits()),
        (268, 9),
    ] {
        bytes[at..at + 4].copy_from_slice(&u32::to_le_bytes(word));
    }
    let Capture { raster, provenance, .. } = luhdr::decode(&bytes).unwrap();
    assert_eq!(
        (raster.pixels[0].x, provenance.depth, provenance.ranges[0].end, provenance.sampler),
        (0.5, 4, 9, Sampler::Philox)
    );
    for (at, word) in
        [(8, 3), (8, 4), (24, 2), (256, (-1f32).to_bits()), (256, f32::NAN.to_bits()), (268, 10), (268, 8)]
    {
        let mut damaged = bytes.clone();
        damaged[at..at + 4].copy_from_slice(&word.to_le_bytes());
        assert!(luhdr::decode(&damaged).is_err(), "byte {at}");
    }
    let mut backwards = provenance;
    backwards.ranges[0].start = 10;
    assert!(
        luhdr::decode(&luhdr::encode(&raster, &[9], (None, None), &backwards))
            .unwrap_err()
            .message()
            .contains("ends before")
    );
}

#[test]
fn no_changed_bit_of_a_capture_goes_unnoticed() {
    let Capture { mut raster, counts, provenance, .. } = capture();
    raster.pixels[1].y = -1.0;
    let mut bytes = luhdr::encode(&raster, &counts, (None, None), &provenance);
    assert_eq!(luhdr::decode(&bytes).unwrap().raster, raster);
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(luhdr::decode(&bytes).is_err(), "byte {}", bit / 8);
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn a_partial_mark_is_read_from_the_header() {
    let (folder, Capture { raster, counts, provenance, .. }) = (tempfile::tempdir().unwrap(), capture());
    for (name, target) in ["a.exr", "a.PNG", "a.luhdr"].into_iter().flat_map(|it| [(it, 12), (it, 13), (it, u32::MAX)])
    {
        let record = Provenance { target, ranges: Vec::from_iter(Some(5..17)), ..provenance.clone() };
        let (path, partial) = (folder.path().join(name), Partial::of_render(&counts, &record));
        save(
            &path,
            Picture {
                samples: Some((&counts, &record)),
                mark: partial.map(ludus_io::images::Mark::Partial),
                ..Picture::new(&raster, display(View::Color, 0.0))
            },
        )
        .unwrap();
        assert_eq!(Partial::of_file(&path), (target > 12).then_some(Partial { samples: 12, target }), "{name}");
    }
}

#[test]
fn checking_an_output_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    check_output(&folder.path().join("a.png")).unwrap();
    assert!(
        check_output(&folder.path().join("absent/a.png")).is_err()
            && check_output(&folder.path().join("a.gif")).is_err()
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn textures_read_in_every_format_at_every_depth() {
    use image::{DynamicImage, ImageFormat, Luma};
    let grey = DynamicImage::from(image::ImageBuffer::from_pixel(8, 8, Luma([188u16 * 257])));
    let linear = DynamicImage::from(image::Rgb32FImage::from_pixel(8, 8, image::Rgb([0.503; 3])));
    for (image, format) in [
        (grey.clone(), ImageFormat::Png),
        (grey.to_luma_alpha8().into(), ImageFormat::Png),
        (grey.to_rgb16().into(), ImageFormat::Png),
        (grey.to_luma8().into(), ImageFormat::Jpeg),
        (grey.to_rgba8().into(), ImageFormat::Tga),
        (linear, ImageFormat::Hdr),
    ] {
        let (mut bytes, name) = (std::io::Cursor::new(Vec::new()), format!("a.{format:?}"));
        image.write_to(&mut bytes, format).unwrap();
        let texture = ludus_io::images::decode_texture(
            name.as_ref(),
            bytes.get_ref(),
            ludus_io::images::Encoding::Srgb,
            &Default::default(),
        )
        .unwrap();
        assert!(
            texture.texel(3, 3).abs_diff_eq(Vec3::splat(0.503).extend(1.0), 4e-3),
            "{name}: {}",
            texture.texel(3, 3)
        );
    }
}
