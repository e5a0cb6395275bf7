//! Images as other programs write them, and sets of UDIM tiles.

use crate::files::Limited;
use crate::{load, png};
use exr::meta::attribute::Chromaticities;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, IntegerBounds, WritableImage};
use glam::{Vec2, Vec3, Vec4};
use ludus_io::images::{Convention, Encoding, decode_texture_as};
use ludus_io::{Import, MemoryFiles};
use ludus_scene::Texture;
use std::io::Cursor;

/// An image of one pixel at (1, 2), which is also its display window unless `change` moves that.
fn exr(channels: &[(&str, f32)], change: impl FnOnce(&mut exr::prelude::ImageAttributes)) -> Vec<u8> {
    let channels = channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value])));
    let mut image = Image::from_channels((1, 1), AnyChannels::sort(channels.collect()));
    image.layer_data.attributes.layer_position = (1, 2).into();
    image.attributes.display_window = IntegerBounds::new((1, 2), (1, 1));
    change(&mut image.attributes);
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn decode_as(bytes: &[u8], encoding: Encoding, convention: Convention) -> Texture {
    decode_texture_as("a".as_ref(), bytes, encoding, convention, &Default::default()).unwrap()
}

fn decode(bytes: &[u8]) -> Texture {
    decode_as(bytes, Encoding::Srgb, Convention::Standard)
}

#[track_caller]
fn assert_color(texture: &Texture, expected: [f32; 3]) {
    assert!(texture.texel(0, 0).truncate().abs_diff_eq(expected.into(), 4e-3), "{}", texture.texel(0, 0));
}

#[test]
fn an_exr_shows_its_best_layer() {
    let layered = [
        ("A.R", 9.0),
        ("A.G", 9.0),
        ("A.B", 9.0),
        ("V.Combined.R", 1.0),
        ("V.Combined.G", 2.0),
        ("V.Combined.B", 3.0),
        ("Z", 9.0),
    ];
    for (channels, expected) in [
        (&[("R", 0.5)][..], [0.5; 3]),
        (&[("A", 0.5)], [0.5; 3]),
        (&[("depth.Z", 0.5)], [0.5; 3]),
        (&[("Y", 0.5), ("A", 0.25)], [0.5; 3]),
        (&[("Y", 0.2126), ("RY", 1.0 / 0.2126 - 1.0), ("BY", -1.0)], [1.0, 0.0, 0.0]),
        (&[("sky.red", 1.0), ("sky.green", 2.0), ("sky.blue", 3.0)], [1.0, 2.0, 3.0]),
        (&layered, [1.0, 2.0, 3.0]),
    ] {
        assert_color(&decode(&exr(channels, |_| ())), expected);
    }
}

#[test]
fn an_exr_is_its_display_window_except_to_pbrt() {
    let wider = exr(&[("Y", 1.0)], |it| it.display_window = IntegerBounds::new((-1, 1), (4, 2)));
    assert_eq!(Vec::from_iter(decode(&wider).iter().map(|it| it.x)), [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]);
    assert_eq!(decode_as(&wider, Encoding::Srgb, Convention::Pbrt).size(), [1, 1]);
    assert_color(&decode(&exr(&[("Y", 1.0)], |it| it.display_window = IntegerBounds::new((2, 2), (1, 1)))), [0.0; 3]);
}

#[test]
fn chromaticities_convert_colours_and_not_data() {
    let [red, green, blue, white] =
        [(0.7347, 0.2653), (0.0, 1.0), (0.0001, -0.077), (0.32168, 0.33767)].map(Into::into);
    let aces = |[r, g, b]: [f32; 3]| {
        exr(&[("R", r), ("G", g), ("B", b)], |it| it.chromaticities = Some(Chromaticities { red, green, blue, white }))
    };
    // The first column of the Academy's matrix from Rec. 709 to ACES 2065-1.
    assert_color(&decode(&aces([0.4397, 0.0898, 0.0175])), [1.0, 0.0, 0.0]);
    assert_color(&decode(&aces([1.0; 3])), [1.0; 3]);
    assert_color(&decode_as(&aces([1.0; 3]), Encoding::Linear, Convention::Pbrt), [1.047, 0.995, 0.915]);
    assert_color(&decode_as(&aces([0.5, 0.5, 1.0]), Encoding::Linear, Convention::Standard), [0.5, 0.5, 1.0]);
}

#[test]
fn radiance_bmp_and_tiff_files_are_read() {
    for first_line in ["#?RGBE", "#?RADIANCE"] {
        let header = format!("{first_line}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n");
        assert_color(&decode(&[header.as_bytes(), &[128, 64, 32, 129]].concat()), [1.0, 0.5, 0.25]);
    }
    let bytes = image::DynamicImage::from(image::RgbImage::from_pixel(1, 1, image::Rgb([255, 188, 0])));
    let floats = image::Rgb32FImage::from_pixel(1, 1, image::Rgb([1.0, 0.503, 0.0]));
    let tiffs = [bytes.clone(), bytes.to_rgba16().into(), floats.into()].map(|it| (it, image::ImageFormat::Tiff));
    for (image, format) in tiffs.into_iter().chain([(bytes, image::ImageFormat::Bmp)]) {
        let mut file = Cursor::new(Vec::new());
        image.write_to(&mut file, format).unwrap();
        assert_color(&decode(file.get_ref()), [1.0, 0.503, 0.0]);
    }
}

#[test]
fn a_tiff_file_may_have_grey_floats_an_alpha_beside_grey_or_a_palette() {
    use tiff::encoder::{TiffEncoder, colortype};
    use tiff::tags::Tag;
    let mut file = Cursor::new(Vec::new());
    TiffEncoder::new(&mut file).unwrap().write_image::<colortype::Gray32Float>(1, 1, &[2.5]).unwrap();
    assert_color(&decode(file.get_ref()), [2.5; 3]);

    let palette = Vec::from_iter(
        [65535, 188 * 257, 0].into_iter().flat_map(|it| (0..256).map(move |k| it * u16::from(k == 188))),
    );
    let grey_and_alpha: &[(Tag, &[u16])] = &[
        (Tag::ImageWidth, &[1]),
        (Tag::SamplesPerPixel, &[2]),
        (Tag::BitsPerSample, &[8, 8]),
        (Tag::ExtraSamples, &[2]),
    ];
    let indexed: &[(Tag, &[u16])] = &[(Tag::PhotometricInterpretation, &[3]), (Tag::ColorMap, &palette)];
    for (tags, expected) in [(grey_and_alpha, [0.503, 0.503, 0.503, 0.2]), (indexed, [1.0, 0.503, 0.0, 1.0])] {
        let mut file = Cursor::new(Vec::new());
        let mut encoder = TiffEncoder::new(&mut file).unwrap();
        let mut image = encoder.new_image::<colortype::Gray8>(2, 1).unwrap();
        tags.iter().for_each(|&(tag, values)| image.encoder().write_tag(tag, values).unwrap());
        image.write_data(&[188, 51]).unwrap();
        assert!(decode(file.get_ref()).texel(0, 0).abs_diff_eq(expected.into(), 1e-3));
    }
}

#[test]
fn an_infinite_texel_is_bounded_and_a_nan_is_black() {
    assert_color(
        &decode(&exr(&[("R", f32::INFINITY), ("G", 1.0), ("B", f32::NEG_INFINITY)], |_| ())),
        [65504.0, 1.0, 0.0],
    );
    let pfm = [b"Pf\n3 1\n-1\n", [f32::NAN, 1e6, f32::INFINITY].map(f32::to_le_bytes).as_flattened()].concat();
    let scene = br#"WorldBegin LightSource "infinite" "string filename" "sky.pfm""#;
    let Import { scene, notes, .. } = load(&[("a.pbrt", scene), ("sky.pfm", &pfm)]).unwrap();
    assert_eq!(Vec::from_iter(scene.environment.map.as_ref().unwrap().texture.iter().map(|it| it.x)), [0.0, 1e6, 1e6]);
    assert!(notes.iter().any(|note| note.message.contains("2 texels")) && notes.iter().all(|note| !note.is_loss));
}

/// Red in the first tile, green and blue to its right, and white above it.
fn tiles(names: [&str; 3]) -> MemoryFiles {
    let images = [png(&[[255, 0, 0, 255]]), png(&[[0, 255, 0, 255], [0, 0, 255, 255]]), png(&[[255; 4]])];
    names.into_iter().zip(images).fold(MemoryFiles::default(), |files, (name, bytes)| files.with(name, bytes))
}

fn with_model(files: MemoryFiles, pattern: &str, [u, v]: [f32; 2]) -> MemoryFiles {
    let model = format!("mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt {u} {v}\nusemtl m\nf 1/1 2/1 3/1");
    files.with("a.obj", model).with("m.mtl", format!("newmtl m\nmap_Kd {pattern}"))
}

/// The second coordinate of `uv` points up, as the tiles' rows do.
#[track_caller]
fn assert_tiles(import: &Import, points_up: bool) {
    let map = import.scene.materials.values().find_map(|it| it.maps().next()).unwrap();
    for ([u, v], color) in
        [([0.95, 0.5], Vec3::X), ([1.1, 0.999], Vec3::Y), ([1.9, 0.1], Vec3::Z), ([0.999, 1.5], Vec3::ONE)]
    {
        let point = map.image_from_uv.transform_point2(Vec2::new(u, if points_up { v } else { 1.0 - v }));
        let texel: Vec4 = map.sample(&import.scene.textures[map.texture], point);
        assert!(texel.truncate().abs_diff_eq(color, 1e-3), "{texel} at {u}, {v}");
    }
}

#[test]
fn tiles_lie_side_by_side_under_every_token_and_in_every_format() {
    let udims = ["t.1001.png", "t.1002.png", "t.1011.png"];
    for (pattern, names) in [
        ("t.<UDIM>.png", udims),
        ("C:\\maps\\T.<udim>.png", udims),
        ("t.%(UDIM)d.png", udims),
        ("t_<UVTILE>.png", ["t_u1_v1.png", "t_u2_v1.png", "t_u1_v2.png"]),
        ("t_u<u>_v<v>.png", ["t_u0_v0.png", "t_u1_v0.png", "t_u0_v1.png"]),
    ] {
        let import = ludus_io::import(&with_model(tiles(names), pattern, [0.5; 2]), "a.obj".as_ref()).unwrap();
        assert!(import.notes.iter().all(|note| !note.is_loss));
        assert_tiles(&import, false);
    }
    let pbrt = r#"WorldBegin Texture "t" "spectrum" "imagemap" "string filename" "t.<UDIM>.png"
        Material "diffuse" "texture reflectance" "t" Shape "sphere""#;
    let world = r#"{"format": "ludus-world", "version": 1, "materials": [{"id": "m", "color_image": "t.<UDIM>.png"}]}"#;
    let material = r#"{"format": "ludus-material", "version": 1, "parameters": {"t": {"type": "texture", "default": "t.<UDIM>.png"}},
        "surface": {"op": "diffuse", "reflectance": "t(uv)"}}"#;
    for (name, text) in [("a.pbrt", pbrt), ("a.world.json", world), ("a.material.json", material)] {
        assert_tiles(&ludus_io::import(&tiles(udims).with(name, text), name.as_ref()).unwrap(), name == "a.pbrt");
    }
}

#[test]
fn a_missing_tile_that_is_used_and_tiles_past_the_limit_are_losses() {
    let losses = |uv, pixels| {
        let files = with_model(tiles(["t.1001.png", "t.1002.png", "t.1011.png"]), "t.<UDIM>.png", uv);
        let notes = ludus_io::import(&Limited(files, "image_pixels", pixels), "a.obj".as_ref()).unwrap().notes;
        String::from_iter(notes.into_iter().filter(|note| note.is_loss).map(|note| note.message))
    };
    assert_eq!(losses([1.5, 0.5], 8), "");
    assert!([[1.5, 1.5], [2.5, 0.5], [-0.5, 0.5]].iter().all(|&uv| losses(uv, 8).contains("lacks a UDIM tile")));
    assert!(losses([0.5; 2], 4).contains("loses detail") && losses([0.5; 2], 3).contains("limit is 3"));
}
