use super::host::*;
use crate::fixtures::say_skipped;
use ludus::embed::{Overlay, Pen, Stage, View, Viewport};
use ludus::{Camera, InstanceId, Material, SceneBuilder, Shading, Texture, Transform};

const WHITE: [f32; 4] = [1.0; 4];

/// A black square of 32 pixels, at the origin.
fn card() -> (Stage, InstanceId) {
    let mut builder = SceneBuilder::new();
    let id = add(&mut builder, square(1.0), Material::unlit([0.0; 3]), [0.0; 3]);
    (HOST.context.prepare(&builder.build()).unwrap(), id)
}

fn painted(view: &mut View, camera: &Camera, paint: impl FnOnce(&mut Overlay)) -> Picture {
    view.overlay().clear();
    paint(&mut view.overlay());
    HOST.draw(view, &card().0, camera)
}

fn ink(picture: &Picture) -> f32 {
    (picture.mean() * picture.pixels.len() as f32).round()
}

#[test]
fn lines_have_their_width_and_are_hidden_and_clipped() {
    for settings in [plain(Shading::Deferred), settings(Shading::Forward, |it| it.msaa = true)] {
        let (mut view, pen) = (HOST.view(settings), Pen::new(WHITE, 4.0));
        let mut line = |z, pen| painted(&mut view, &above(), |it| it.line([-9.0, 0.0, z], [9.0, 0.0, z], pen));
        assert_eq!(
            [ink(&line(0.0, pen)), ink(&line(-1.0, pen.on_top())), ink(&line(1.0, Pen::new(WHITE, 0.1)))],
            [256.0, 256.0, 64.0]
        );
        let hidden = line(-1.0, pen);
        assert_eq!((hidden.at(32, 32), hidden.at(4, 32)), ([0.0; 3], [1.0; 3]));
        assert_eq!(ink(&painted(&mut view, &above(), |it| it.line([0.0; 3], [0.0; 3], pen))), 16.0);
        // It passes under the camera and on behind it, so it runs from the centre to the bottom edge alone.
        let camera = Camera::look_at([0.0, 0.0, 5.0], [0.0; 3]).unwrap();
        let through = painted(&mut view, &camera, |it| it.line([0.0, -0.1, -1e6], [0.0, -0.1, 1e6], pen.on_top()));
        assert!(
            (ink(&through) - 128.0).abs() < 1.0 && through.at(32, 63) == [1.0; 3] && through.at(32, 30) == [0.0; 3]
        );
        let boxed = painted(&mut view, &above(), |it| {
            it.cuboid([-0.75; 3], [0.75; 3], Transform::IDENTITY, Pen::new(WHITE, 2.0))
        });
        assert_eq!(ink(&boxed), 50.0 * 50.0 - 46.0 * 46.0);
        let ball = painted(&mut view, &above(), |it| it.sphere([0.0; 3], 0.9, pen));
        assert_eq!((ball.at(52, 11), ball.at(42, 21)), ([1.0; 3], [0.0; 3]));
        let axes = painted(&mut view, &above(), |it| it.axes(Transform::IDENTITY, 0.9, pen));
        assert!(axes.at(50, 32)[0] > 0.8 && axes.at(32, 14)[1] > 0.6 && axes.at(14, 32) == [0.0; 3]);
    }
}

#[test]
fn quads_keep_their_order_their_scissor_and_their_units() {
    let mut view = HOST.view(plain(Shading::Forward));
    view.output().exposure = 5.0;
    let texture = Texture::from_srgb(1, 2, vec![[0, 0, 255, 255], [0; 4]]).unwrap();
    let mut overlay = view.overlay();
    overlay.rectangle([0.0, 0.0, 16.0, 16.0], [1.0, 0.0, 0.0, 1.0]);
    overlay.scissor(Some([8.0, -5.0, 99.0, 13.0]));
    overlay.rectangle([0.0, 0.0, 32.0, 32.0], [0.0, 1.0, 0.0, 0.25]);
    overlay.scissor(Some([90.0, 0.0, 5.0, 5.0]));
    overlay.rectangle([0.0, 0.0, 32.0, 32.0], WHITE);
    overlay.scissor(None);
    overlay.sprite([16.0, 16.0, 16.0, 16.0], &texture, WHITE).unwrap();
    overlay.rectangle([f32::NAN, 0.0, 1.0, 1.0], WHITE);
    let picture = HOST.draw_in(Viewport::new(SIDE, SIDE).with_dpi_scale(2.0), &mut view, &card().0, &above());
    let found = [(15, 4), (16, 15), (16, 16), (40, 4), (40, 34), (40, 62)].map(|(x, y)| picture.at(x, y));
    assert_eq!(
        found,
        [[1.0, 0.0, 0.0], [0.75, 0.25, 0.0], [1.0, 0.0, 0.0], [0.0, 0.25, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]
    );
    assert_eq!((view.report().marks, view.report().dropped_marks), (3, 1));
}

#[test]
fn the_outline_straddles_a_silhouette() {
    let picture =
        painted(&mut HOST.view(plain(Shading::Deferred)), &above(), |it| it.outline(&[card().1], Pen::new(WHITE, 4.0)));
    assert_eq!(
        [13, 14, 17, 18, 32, 46, 49, 50].map(|x| picture.at(x, 32)[0]),
        [0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0]
    );
}

#[test]
fn text_is_shaped_in_latin_hangul_and_arabic() {
    let mut view = HOST.view(plain(Shading::Forward));
    let write = |view: &mut View, text: &str| {
        let picture = painted(view, &above(), |it| it.text([2.0, 2.0], text, 20.0, WHITE));
        (picture, view.report().marks, view.report().missing_glyphs)
    };
    let (latin, marks, missing) = write(&mut view, "A L");
    assert!(
        ink(&latin) > 20.0
            && (marks, missing) == (2, 0)
            && (28..SIDE).all(|y| (0..SIDE).all(|x| latin.at(x, y) == [0.0; 3]))
    );
    assert_eq!(write(&mut view, "한").2, 1);
    assert!(view.add_font(vec![0; 100]).is_err());
    let Some(folder) = std::env::var_os("LUDUS_FONTS").map(std::path::PathBuf::from) else {
        return say_skipped("LUDUS_FONTS is not set");
    };
    for font in ["DejaVuSans.ttf", "NotoSansCJKkr-VF.ttf"] {
        view.add_font(std::fs::read(folder.join(font)).unwrap()).unwrap();
    }
    // Three jamo compose one syllable, and lam with alef makes one ligature.
    let (syllable, ligature) = (write(&mut view, "한"), write(&mut view, "\u{644}\u{627}"));
    assert!(write(&mut view, "\u{1112}\u{1161}\u{11ab}") == syllable && (syllable.1, syllable.2) == (1, 0));
    assert!(write(&mut view, "\u{fefb}") == ligature && (ligature.1, ligature.2) == (1, 0) && ink(&ligature.0) > 10.0);
    // Arabic runs from the right, so the tall alef that comes first is the last ink of its row.
    let word = write(&mut view, "\u{627}\u{628}").0;
    assert!((0..SIDE).filter(|&x| word.at(x, 8)[0] > 0.1).all(|x| x > 18) && (0..SIDE).any(|x| word.at(x, 8)[0] > 0.1));
}

#[test]
fn a_full_glyph_atlas_starts_over() {
    let mut view = HOST.view(plain(Shading::Forward));
    let small = |view: &mut View| painted(view, &above(), |it| it.text([2.0, 2.0], "ok", 20.0, WHITE));
    let before = small(&mut view);
    for size in [900.0, 910.0, 920.0] {
        painted(&mut view, &above(), |it| it.text([0.0; 2], "MWBD", size, WHITE));
        assert_eq!((view.report().marks, view.report().dropped_marks), (4, 0));
    }
    painted(&mut view, &above(), |it| it.text([0.0; 2], "ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1000.0, WHITE));
    assert!(view.report().dropped_marks > 0 && small(&mut view) == before);
}
