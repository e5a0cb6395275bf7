//! Colours, type and spacing.

use eframe::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};
use ludus_graph::document::{Kind, PortType};

const fn hex(rgb: u32) -> Color32 {
    Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8)
}

pub const WELL: Color32 = hex(0x16181c);
pub const PANEL: Color32 = hex(0x22252b);
pub const CARD: Color32 = hex(0x2f333b);
pub const LINE: Color32 = hex(0x3d424c);
pub const TEXT: Color32 = hex(0xe1e4e9);
pub const MUTED: Color32 = hex(0x9da5b1);
pub const ACCENT: Color32 = hex(0x6cb0f5);
pub const SELECTED: Color32 = hex(0xffb454);
pub const ERROR: Color32 = hex(0xff7b72);
pub const WARNING: Color32 = hex(0xe3b341);
pub const GOOD: Color32 = hex(0x7ccf8a);
pub const AXES: [Color32; 3] = [hex(0xf0605d), hex(0x7fd35b), hex(0x5b9cf5)];

pub fn of_port(r#type: PortType) -> Color32 {
    hex(match r#type {
        PortType::Scene | PortType::SceneGeometry | PortType::SceneMaterials | PortType::SceneLights => 0x6ca9f0,
        PortType::View => 0x5fd3d0,
        PortType::ColorTexture => 0xf0c75e,
        PortType::DepthTexture => 0xc59cf0,
        PortType::Buffer => 0xf08f7a,
        PortType::RenderSize => 0x8fd18a,
        _ => 0xb0b6c0,
    })
}

/// `None` is a side of the interface.
pub fn of_node(kind: Option<&Kind>) -> Color32 {
    hex(match kind {
        None => 0x4a4f59,
        Some(Kind::Scene(_) | Kind::Camera(_)) => 0x35598a,
        Some(Kind::Subgraph(_)) => 0x62478f,
        Some(
            Kind::Target(_)
            | Kind::Buffer(_)
            | Kind::StructuredBuffer(_)
            | Kind::OutputSize(_)
            | Kind::RenderSize(_)
            | Kind::Export(_),
        ) => 0x35684a,
        Some(_) => 0x8f5a2b,
    })
}

pub fn of_token(class: ludus_project::source::lexer::Class) -> Color32 {
    use ludus_project::source::lexer::Class;
    hex(match class {
        Class::Comment => 0x8b96a5,
        Class::Text => 0xa5d6a7,
        Class::Number | Class::Constant => 0xf5b87a,
        Class::Keyword | Class::Directive => 0xd2a0f5,
        Class::Type => 0x6fd3c7,
        Class::Function => 0x82b8f7,
        Class::Name => 0xe1e4e9,
        Class::Sign => 0xb6bdc8,
    })
}

pub fn install(context: &egui::Context) {
    // The monospaced face has the arrows and marks that the other lacks.
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().push("Hack".into());
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        for (text, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 16.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.5));
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 4.0), vec2(6.0, 2.0));
        (style.spacing.interact_size.y, style.spacing.indent, style.spacing.combo_width) = (20.0, 12.0, 40.0);
        style.spacing.scroll =
            egui::style::ScrollStyle { bar_width: 7.0, bar_inner_margin: 2.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, LINE), Some(MUTED));
        (visuals.error_fg_color, visuals.warn_fg_color, visuals.hyperlink_color) = (ERROR, WARNING, ACCENT);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (hex(0x2f5482), Color32::WHITE);
        // A blinking caret would keep an idle window drawing.
        (visuals.text_cursor.blink, visuals.indent_has_left_vline) = (false, false);
        let widgets = &mut visuals.widgets;
        for (state, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, hex(0x343942)),
            (&mut widgets.hovered, hex(0x434955)),
            (&mut widgets.open, LINE),
        ] {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color, state.corner_radius) =
                (fill, fill, TEXT, CornerRadius::same(3));
        }
        widgets.noninteractive.bg_stroke.color = LINE;
    });
}

pub fn dock(ui: &egui::Ui) -> egui_dock::Style {
    let mut style = egui_dock::Style::from_egui(ui.style());
    (style.tab_bar.bg_fill, style.tab_bar.hline_color, style.tab_bar.corner_radius) = (WELL, PANEL, CornerRadius::ZERO);
    (style.separator.width, style.separator.color_idle, style.separator.extra) = (3.0, WELL, 90.0);
    (style.tab.tab_body.stroke, style.tab.tab_body.inner_margin) = (Stroke::NONE, egui::Margin::same(6));
    (style.tab.tab_body.corner_radius, style.main_surface_border_stroke) = (CornerRadius::ZERO, Stroke::NONE);
    let tab = &mut style.tab;
    for (state, fill, text) in [
        (&mut tab.active, PANEL, TEXT),
        (&mut tab.focused, PANEL, ACCENT),
        (&mut tab.inactive, WELL, MUTED),
        (&mut tab.hovered, CARD, TEXT),
    ] {
        (state.bg_fill, state.outline_color, state.text_color) = (fill, fill, text);
    }
    style
}
