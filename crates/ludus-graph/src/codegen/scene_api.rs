//! The WGSL that ray passes call. A declaration is public if a `///` comment stands over it or over its group, and those
//! comments are also its reference.
//!
//! A shader imports nothing: it gets each public name that it uses and does not declare. So a later release can add
//! names without breaking one.

use crate::codegen::imports::Piece;
use ludus_shader::{Source, without_comments};
use std::collections::BTreeSet;
use std::sync::LazyLock;

macro_rules! sources {
    ($($name:literal),*) => {
        [$(Source { file: concat!("scene/", $name, ".wgsl"), text: include_str!(concat!("../../wgsl/scene/", $name, ".wgsl")) }),*]
    };
}

pub const MODULES: [Source; 15] = sources![
    "launch",
    "random",
    "camera",
    "geometry",
    "materials",
    "lights",
    "emitters",
    "sampling",
    "lines",
    "polygon_lights",
    "luminaires",
    "reuse",
    "metropolis",
    "cones",
    "status"
];
/// These call what a pass brings, so they are part of its own text.
pub(crate) const QUERIES: &str = sources!["queries"][0].text;
const PANES: &str = sources!["panes"][0].text;
pub(crate) const CALLBACKS: &str = sources!["callbacks"][0].text;
pub(crate) const FIRST_HITS: &str = sources!["first_hits"][0].text;
pub(crate) const CUSTOM: &str = sources!["custom"][0].text;
pub(crate) const BUILT_IN_TRAVERSAL: &str = sources!["built_in_traversal"][0].text;

struct Item {
    comment: String,
    /// With no body, and no private member.
    code: String,
    names: Vec<&'static str>,
}

impl Item {
    /// As an author writes it.
    fn spelled(&self) -> String {
        let qualified = MODULES.iter().map(|it| it.file.trim_end_matches(".wgsl").replace('/', "::") + "::");
        qualified
            .fold(self.code.clone(), |code, path| code.replace(&path, ""))
            .replace("ptr<function, RayQueryContext>", "Queries")
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !(c.is_alphanumeric() || c == '_')).filter(|word| !word.is_empty())
}

/// The name that a line declares at the top level.
fn declared(line: &str) -> Option<&str> {
    let rest = ["fn ", "struct ", "const ", "alias ", "var<private> ", "var<workgroup> "]
        .iter()
        .find_map(|word| line.strip_prefix(word))?;
    words(rest).next()
}

fn items(text: &'static str) -> impl Iterator<Item = Item> {
    let (mut items, mut lines) = (Vec::<Item>::new(), text.lines().peekable());
    while let Some(first) = lines.find(|line| line.starts_with("/// ")) {
        let comment = [first].into_iter().chain(std::iter::from_fn(|| lines.next_if(|line| line.starts_with("//"))));
        let comment = Vec::from_iter(comment.filter_map(|line| line.strip_prefix("/// "))).join("\n");
        let code =
            Vec::from_iter(std::iter::from_fn(|| lines.next_if(|line| !line.is_empty() && !line.starts_with("///"))));
        let names = Vec::from_iter(code.iter().filter_map(|line| declared(line)));
        let shown = if code[0].starts_with("fn ") { vec![code[0].trim_end_matches(" {")] } else { code };
        items.push(Item {
            comment,
            code: Vec::from_iter(shown.into_iter().filter(|line| !line.contains("ludus_"))).join("\n"),
            names,
        });
    }
    items.into_iter()
}

/// Each public name of a module, with that module's path.
static PUBLIC: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let of_chapter = |text: &'static str| {
        let path = text.lines().find_map(|line| line.strip_prefix("#define_import_path "))?;
        Some(items(text).flat_map(|item| item.names).map(move |name| (name, path.trim())))
    };
    chapters().into_iter().filter_map(of_chapter).flatten().collect()
});

/// The modules that need no scene.
pub(crate) const MATHEMATICS: [&str; 8] = [
    "scene::sampling",
    "ludus::polygon",
    "ludus::projected",
    "ludus::reservoir",
    "ludus::spectrum",
    "ludus::bessel",
    "ludus::polarization",
    "ludus::cone",
];

/// Tells whether some files use a name, and do not declare it.
fn is_needed_by(pieces: &[Piece]) -> impl Fn(&str) -> bool {
    let code = String::from_iter(pieces.iter().map(|piece| without_comments(&piece.text)));
    let used = BTreeSet::from_iter(words(&code).map(String::from));
    let own = BTreeSet::from_iter(code.lines().filter_map(declared).map(String::from));
    move |name| used.contains(name) && !own.contains(name)
}

/// The imports that some files need. With `only`, from those modules alone.
pub(crate) fn imports(pieces: &[Piece], taken: &[String], only: Option<&[&str]>) -> String {
    let is_used = is_needed_by(pieces);
    let is_needed = |(name, module): &&(&str, &str)| {
        is_used(name) && !taken.iter().any(|it| it == name) && only.is_none_or(|it| it.contains(module))
    };
    PUBLIC.iter().filter(is_needed).map(|(name, module)| format!("#import {module}::{name}\n")).collect()
}

/// The functions for panes that some files use and do not declare. Like imports, they take no name from an author.
pub(crate) fn pane_functions(pieces: &[Piece]) -> String {
    let is_needed = is_needed_by(pieces);
    let functions = PANES.split("\n\n").filter(|text| text.lines().filter_map(declared).any(&is_needed));
    Vec::from_iter(functions).join("\n")
}

/// The modules of a scene that has everything and holds nothing, to check a shader with.
pub(crate) const STAND_INS: [Source; 3] = sources!["stand_ins/features", "stand_ins/storage", "stand_ins/switches"];

/// Each public declaration as an author writes it, with its comment.
pub fn declarations() -> impl Iterator<Item = (String, String)> {
    chapters().into_iter().flat_map(items).map(|item| (item.spelled(), item.comment))
}

/// What every other pass sees, as WGSL.
pub const PASS: [&str; 3] = [
    include_str!("../../wgsl/pass.wgsl"),
    include_str!("../../wgsl/material.wgsl"),
    include_str!("../../wgsl/vertex.wgsl"),
];

/// As Markdown.
pub fn reference() -> String {
    let mut text = String::from("# The scene shader API\n\n```sh\nludus render-graph api\n```\n\n");
    text += "That prints this page, from the API's own source. A [ray pass](ray-graphs.md) uses these names with no import.\n";
    for source in chapters() {
        let heading = Vec::from_iter(source.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim));
        text.extend((!heading.is_empty()).then(|| format!("\n## {}\n", heading.join("\n"))));
        for item in items(source) {
            text += &format!("\n```wgsl\n{}\n```\n{}\n", item.spelled(), item.comment);
        }
    }
    text
}

/// A text with no heading goes on with the chapter before it.
fn chapters() -> Vec<&'static str> {
    const ORDER: &str = "scene/launch scene/random scene/camera scene/queries scene/geometry scene/materials scene/lights \
        scene/panes scene/emitters scene/sampling reservoir scene/reuse scene/metropolis polygon projected ltc polygon_light scene/polygon_lights \
        scene/lines luminaire scene/luminaires spectrum bessel polarization cone scene/cones scene/callbacks \
        scene/first_hits scene/custom";
    let own = MODULES.into_iter().chain(sources!["queries", "panes", "callbacks", "first_hits", "custom"]);
    let find = |file: String| own.clone().find(|it| it.file == file).or_else(|| ludus_shader::library_source(&file));
    ORDER.split(' ').filter_map(|name| Some(find(format!("{name}.wgsl"))?.text)).collect()
}

/// What the API has to say of the compiler's `message` about the first word of `code`.
pub(crate) fn advice(code: &str, message: &str) -> Option<String> {
    let (word, all) = (words(code).next()?, Vec::from_iter(chapters().into_iter().flat_map(items)));
    if let Some(item) = all.iter().find(|it| it.code.starts_with(&format!("fn {word}("))) {
        return Some(format!("the API declares `{}`", item.spelled()));
    }
    let known = match message {
        _ if message.contains("no definition in scope") => {
            Vec::from_iter(all.iter().flat_map(|it| &it.names).map(|&name| (name, format!("`{name}`"))))
        }
        _ if message.contains("field accessor") => Vec::from_iter(all.iter().flat_map(|item| {
            let members = item
                .code
                .lines()
                .filter(|line| line.starts_with(' ') && !line.trim_start().starts_with("//"))
                .filter_map(|line| words(line).next());
            members.map(|name| (name, format!("`{name}` in `{}`", item.names[0])))
        })),
        _ => return None,
    };
    let likeness = |name: &str| (1000.0 * strsim::jaro_winkler(word, name)) as u32;
    let best = known.iter().map(|(name, _)| likeness(name)).max().filter(|&best| best >= 850)?;
    let nearest = known.iter().filter(|(name, _)| likeness(name) == best).map(|(_, text)| text);
    Some(format!("the API has {}; `ludus render-graph api` prints it all", crate::document::place::listed(nearest)))
}
