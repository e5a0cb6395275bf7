//! Drives the whole editor by pointer and keyboard, and finds things by the names that a screen reader would say.

use crate::app::Editor;
use crate::preferences::{Preferences, Store};
use crate::project::opening;
use crate::session::Session;
use crate::source::Source;
use crate::worker::Worker;
use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::kittest::{By, NodeT, Queryable};
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state};
use ludus_project::source::place_at;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Only so that a test that hangs ends.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct User {
    pub harness: egui_kittest::Harness<'static, Option<Editor>>,
    seconds: f64,
}

fn screenshot_folder() -> Option<PathBuf> {
    std::env::var_os("LUDUS_SCREENSHOTS").map(PathBuf::from)
}

impl Source {
    /// The file that is shown, and the caret's line and column.
    pub fn place(&self) -> (&str, [u32; 2]) {
        (&self.file, place_at(&self.buffer.text, self.buffer.selection.start))
    }
}

impl User {
    /// `home` keeps the preferences and any unsaved work.
    pub fn start(home: &Path, opened: Option<&Path>) -> Self {
        let (store, opened) = (Store(Some(home.into())), opened.map(PathBuf::from));
        let state = create_render_state(crate::window::device_setup(None), Default::default());
        let builder = egui_kittest::Harness::builder().with_size([1280.0, 720.0]);
        let builder = builder.renderer(WgpuTestRenderer::from_render_state(state.clone()));
        let frame = move |ui: &mut egui::Ui, editor: &mut Option<Editor>| {
            // The harness would keep a margin.
            let whole = egui::UiBuilder::new().max_rect(ui.ctx().content_rect());
            match editor {
                Some(editor) => editor.ui(&mut egui::Ui::new(ui.ctx().clone(), "window".into(), whole)),
                None => {
                    let session =
                        &mut editor.insert(Editor::new(ui.ctx(), state.clone(), store.clone()).unwrap()).session;
                    let viewport_samples = if screenshot_folder().is_some() { 16 } else { 2 };
                    session.preferences = Preferences { viewport_samples, ..session.preferences.clone() };
                    opening::start(session, opened.clone());
                }
            }
        };
        let mut user = Self { harness: builder.build_ui_state(frame, None), seconds: 10.0 };
        user.wait();
        user
    }

    pub fn editor(&mut self) -> &mut Editor {
        self.harness.state_mut().as_mut().unwrap()
    }

    pub fn session(&mut self) -> &mut Session {
        &mut self.editor().session
    }

    fn frame(&mut self, events: impl IntoIterator<Item = Event>) {
        self.seconds += 0.03;
        self.harness.input_mut().time = Some(self.seconds);
        self.harness.input_mut().events.extend(events);
        self.harness.step();
    }

    /// Long enough for a menu to open, and for the next click to be no double one.
    fn pause(&mut self) {
        for _ in 0..4 {
            self.seconds += 0.1;
            self.frame([]);
        }
    }

    /// Whether the editor has asked for another frame, now or later.
    pub fn wants_to_draw(&self) -> bool {
        self.harness.output().viewport_output.values().any(|it| it.repaint_delay < Duration::MAX)
    }

    pub fn wait_for(&mut self, is_done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            assert!(start.elapsed() < PATIENCE, "the editor never got there: {:?}", self.harness.ctx.repaint_causes());
            std::thread::sleep(Duration::from_millis(20));
            self.pause();
        }
    }

    /// Until all work in the background has ended, and the editor is idle.
    pub fn wait(&mut self) {
        self.pause();
        self.wait_for(|user| {
            let Editor { session, workspace: crate::workspace::Workspace { panels, .. }, .. } = user.editor();
            let busy = [
                session.is_working(),
                session.keeper.writer.is_busy(),
                session.screen.painter.is_busy(),
                panels.viewport.picker.as_ref().is_some_and(Worker::is_busy),
                panels.viewport.picture.as_ref().is_some_and(|it| it.converter.is_busy()),
                panels.textures.picture.converter.is_busy(),
                panels.rays.tracer.is_busy(),
                panels.reference.capturer.is_busy(),
                panels.material.previewer.is_busy(),
                panels.source.formatter.is_busy(),
            ];
            !busy.contains(&true) && !user.wants_to_draw()
        });
    }

    /// Every name in the window, with its place.
    fn names(&self) -> Vec<(String, Rect)> {
        let named = |node: egui_kittest::Node| {
            let inner = node.accesskit_node();
            inner.bounding_box()?;
            Some((inner.label().or(inner.value())?, node.rect()))
        };
        self.harness.query_all(By::new().predicate(|_| true)).filter_map(named).collect()
    }

    pub fn sees(&self, text: &str) -> bool {
        self.names().iter().any(|(name, _)| name.contains(text))
    }

    /// The last with this name, since that is on top; or else the last that holds it.
    #[track_caller]
    pub fn find(&mut self, wanted: &str) -> Rect {
        let names = self.names();
        let found =
            names.iter().rfind(|(name, _)| name == wanted).or(names.iter().rfind(|(name, _)| name.contains(wanted)));
        let Some((_, rect)) = found else {
            self.save("missing");
            panic!("the window has no {wanted:?}, but {:?}", Vec::from_iter(names.iter().map(|(name, _)| name)));
        };
        *rect
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.frame([Event::PointerMoved(pos)]);
        self.frame([Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }]);
    }

    pub fn click_at(&mut self, at: Pos2, button: PointerButton, times: u32) -> &mut Self {
        (0..2 * times).for_each(|step| self.button(at, button, step % 2 == 0));
        self.pause();
        self
    }

    /// Each of some names in turn, with ` > ` between them. One that is out of sight is scrolled to.
    #[track_caller]
    pub fn click(&mut self, names: &str) -> &mut Self {
        for name in names.split(" > ") {
            self.harness.query_all_by_label(name).take(1).for_each(|it| it.scroll_to_me());
            self.pause();
            let at = self.find(name).center();
            self.click_at(at, PointerButton::Primary, 1);
        }
        self
    }

    #[track_caller]
    pub fn double_click(&mut self, name: &str) -> &mut Self {
        let at = self.find(name).center();
        self.click_at(at, PointerButton::Primary, 2)
    }

    #[track_caller]
    pub fn right_click(&mut self, name: &str) -> &mut Self {
        let at = self.find(name).center();
        self.click_at(at, PointerButton::Secondary, 1)
    }

    /// A free place of the canvas, `inward` from its bottom left corner.
    pub fn on_canvas(&mut self, inward: [f32; 2]) -> Pos2 {
        self.find("Canvas sheet").left_bottom() + egui::vec2(inward[0], -inward[1])
    }

    pub fn drag_between(&mut self, from: Pos2, to: Pos2) -> &mut Self {
        self.button(from, PointerButton::Primary, true);
        (1..=4).for_each(|step| self.frame([Event::PointerMoved(from.lerp(to, step as f32 / 4.0))]));
        self.button(to, PointerButton::Primary, false);
        self.pause();
        self
    }

    #[track_caller]
    pub fn drag(&mut self, name: &str, by: impl Into<Vec2>) -> &mut Self {
        let from = self.find(name).center();
        self.drag_between(from, from + by.into())
    }

    /// Wires written as `node.port>node.port`.
    #[track_caller]
    pub fn wire(&mut self, wires: &str) -> &mut Self {
        for (from, to) in wires.split_whitespace().map(|it| it.split_once('>').unwrap()) {
            let [from, to] = [self.find(&format!("Output {from}")), self.find(&format!("Input {to}"))];
            self.drag_between(from.center(), to.center());
        }
        self
    }

    /// Keys such as `Ctrl+Shift+Z`, with spaces between them.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for chord in keys.split(' ') {
            let held = [
                ("Ctrl+", Modifiers::COMMAND | Modifiers::CTRL),
                ("Shift+", Modifiers::SHIFT),
                ("Alt+", Modifiers::ALT),
            ];
            let modifiers =
                held.iter().filter(|(name, _)| chord.contains(name)).fold(Modifiers::NONE, |all, it| all | it.1);
            self.harness.key_press_modifiers(modifiers, Key::from_name(chord.rsplit('+').next().unwrap()).unwrap());
            self.pause();
        }
        self
    }

    pub fn write(&mut self, text: impl AsRef<std::ffi::OsStr>) -> &mut Self {
        text.as_ref().to_str().unwrap().chars().for_each(|it| self.frame([Event::Text(it.into())]));
        self.pause();
        self
    }

    /// The colours in the middle of the viewport, once it has finished.
    pub fn picture(&mut self) -> Vec<[u8; 4]> {
        self.frame([Event::PointerGone]);
        self.wait();

        let (area, window) = (self.find("Viewport picture").shrink(40.0), self.harness.render().unwrap());
        let within = window.enumerate_pixels().filter(|(x, y, _)| area.contains(egui::pos2(*x as f32, *y as f32)));
        within.map(|(.., color)| color.0).collect()
    }

    #[track_caller]
    pub fn has_no_errors(&mut self) -> &mut Self {
        self.wait();
        let errors = self.session().problems().into_iter().filter(|it| it.is_error());
        assert_eq!(Vec::from_iter(errors.map(|it| it.message)), [""; 0]);
        self
    }

    fn save(&mut self, name: &str) {
        if let Some(folder) = screenshot_folder() {
            self.harness.render().unwrap().save(folder.join(format!("{name}.png"))).unwrap();
        }
    }

    /// If `LUDUS_SCREENSHOTS` names a folder, saves the window there, and again at twice the scale.
    pub fn screenshot(&mut self, name: &str) -> &mut Self {
        for (scale, ending) in [(2.0, "-2x"), (1.0, "")].into_iter().filter(|_| screenshot_folder().is_some()) {
            self.frame([Event::PointerGone]);
            self.harness.input_mut().viewports.values_mut().for_each(|it| it.native_pixels_per_point = Some(scale));
            self.wait();
            self.save(&format!("{name}{ending}"));
        }
        self
    }
}
