//! The WGSL that ray passes call. A declaration is public if a `///` comment stands over it or over its group, and those
//! comments are also its reference.
//!
//! A shader imports nothing: it gets each public name that it uses and does not declare. So a later release can add
//! names without breaking one.

use crate::imports::Piece;
use ludus_shader::Source;
use std::collections::BTreeSet;
use std::sync::LazyLock;

macro_rules! sources {
    ($($name:literal),*) => {
        [$(Source { file: concat!("scene/", $name, ".wgsl"), text: include_str!(concat!("../wgsl/scene/", $name, ".wgsl")) }),*]
    };
}

pub const MODULES: [Source; 7] =
    sources!["launch", "geometry", "materials", "lights", "emitters", "sampling", "status"];
/// These call what a pass brings, so they are part of its own text.
pub(crate) const QUERIES: &str = sources!["queries"][0].text;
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

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split("//")
        .next()
        .unwrap_or_default()
        .split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty())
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

/// Each public name of a module, with that module.
static PUBLIC: LazyLock<Vec<(&str, &str)>> = LazyLock::new(|| {
    let module = |source: &Source<'static>| source.file.trim_start_matches("scene/").trim_end_matches(".wgsl");
    MODULES
        .iter()
        .flat_map(|source| items(source.text).flat_map(|item| item.names).map(move |name| (name, module(source))))
        .collect()
});

/// The imports that some files need. With `only`, from that module alone.
pub(crate) fn imports(pieces: &[Piece], taken: &[String], only: Option<&str>) -> String {
    let lines = pieces.iter().flat_map(|piece| piece.text.lines());
    let (used, own) =
        (BTreeSet::from_iter(lines.clone().flat_map(words)), BTreeSet::from_iter(lines.filter_map(declared)));
    let is_needed = |(name, module): &&(&str, &str)| {
        used.contains(name)
            && !own.contains(name)
            && !taken.iter().any(|it| it == name)
            && only.is_none_or(|it| it == *module)
    };
    PUBLIC.iter().filter(is_needed).map(|(name, module)| format!("#import scene::{module}::{name}\n")).collect()
}

/// The modules of a scene that has everything and holds nothing, to check a shader with.
pub(crate) const STAND_INS: [Source; 4] =
    sources!["stand_ins/features", "stand_ins/storage", "stand_ins/tables", "stand_ins/switches"];

/// As Markdown.
pub fn reference() -> String {
    let mut text = String::from("# The scene shader API\n\n```sh\nludus render-graph api\n```\n\n");
    text += "That prints this page, from the API's own source. A [ray pass](ray-graphs.md) uses these names with no import.\n";
    let [launch, geometry, materials, lights, emitters, sampling, _] = MODULES.map(|source| source.text);
    for source in [launch, QUERIES, geometry, materials, lights, emitters, sampling, CALLBACKS, FIRST_HITS, CUSTOM] {
        text += &format!(
            "\n## {}\n",
            Vec::from_iter(source.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim)).join("\n")
        );
        for Item { comment, code, .. } in items(source) {
            let qualified = MODULES.iter().map(|it| it.file.trim_end_matches(".wgsl").replace('/', "::") + "::");
            let code = qualified
                .fold(code, |code, path| code.replace(&path, ""))
                .replace("ptr<function, RayQueryContext>", "Queries");
            text += &format!("\n```wgsl\n{code}\n```\n{comment}\n");
        }
    }
    text
}
