//! A shader's source with the files that it imports. WGSL needs no order of declarations, so each file is simply taken
//! once, and two may import each other.

use crate::document::files::Files;
use crate::document::place::Place;
use ludus_core::ErrorCode::{RenderGraphShader, RenderGraphSource};
use ludus_core::Result;

const MAX_DEPTH: usize = 16;
/// The modules of the shader library that are promised to users.
const PUBLIC_MODULES: [&str; 1] = ["color"];

/// A file, with its own imports blanked so that every line keeps its number.
#[derive(Clone, Debug)]
pub struct Piece {
    pub file: String,
    pub text: String,
}

pub fn gather(files: &mut Files, path: &str, user: &Place) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    add(files, path, user, &mut Vec::new(), &mut pieces, 0).map(|()| pieces)
}

/// Turns a path that is relative to `file` into one from the package's root. A path that leads out of the root is left
/// for [`Files::read`] to refuse.
pub fn beside(file: &str, path: &str) -> String {
    if path.starts_with(['/', '\\']) {
        return path.into();
    }
    let mut steps = Vec::from_iter(file.split('/'));
    steps.pop();
    for step in path.split(['/', '\\']).filter(|step| *step != ".") {
        if step != ".." || steps.pop_if(|last| *last != "..").is_none() {
            steps.push(step);
        }
    }
    steps.join("/")
}

fn add(
    files: &mut Files,
    path: &str,
    user: &Place,
    seen: &mut Vec<String>,
    pieces: &mut Vec<Piece>,
    depth: usize,
) -> Result<()> {
    let (file, source) = files.read(path, user)?;
    if seen.contains(&file) {
        return Ok(());
    }
    user.limit("levels of imports", depth, MAX_DEPTH)?;
    seen.push(file.clone());
    let mut text = String::with_capacity(source.len());
    for ((number, line), code) in (1..).zip(source.lines()).zip(ludus_shader::without_comments(&source).lines()) {
        let place = |at: usize| {
            Place::named(&file)
                .with(|it| (it.line, it.column) = (Some(number), Some(line[..at].chars().count() as u32 + 1)))
        };
        let start = (code.len() - code.trim_start().len()).min(line.len());
        let rest = ["#import", "#include"].iter().find_map(|word| line[start..].strip_prefix(word)).map(str::trim);
        if let Some((name, _)) = rest.and_then(|rest| rest.strip_prefix('"')?.split_once('"')) {
            add(files, &beside(&file, name), &place(start), seen, pieces, depth + 1)?;
        } else if code.trim() != "#pragma once" {
            let is_public = |rest: &str| {
                PUBLIC_MODULES
                    .iter()
                    .any(|module| rest.strip_prefix("ludus::").is_some_and(|rest| rest.starts_with(module)))
            };
            let private = code
                .match_indices("ludus::")
                .map(|(at, _)| at)
                .find(|&at| !is_public(&code[at..]))
                .or(code.find("scene::"));
            let is_foreign = rest.is_some_and(|rest| !is_public(rest))
                || code[start.min(code.len())..].starts_with("#define_import_path");
            if let Some(at) = private.or(is_foreign.then_some(start)) {
                let repair = "write #import \"FILE.wgsl\" for a file of the package, or #import ludus::color::NAME";
                return Err(place(at).fault(RenderGraphSource, "there is no such module to import", repair).into());
            }
            if let Some(at) = ["@vertex", "@fragment", "@compute"].iter().find_map(|word| code.find(word)) {
                let repair = "remove the attribute: Ludus writes the entry point, which calls the manifest's function";
                return Err(place(at)
                    .fault(RenderGraphShader, "a graph's shader has no entry point of its own", repair)
                    .into());
            }
            text += line;
        }
        text.push('\n');
    }
    pieces.push(Piece { file, text });
    Ok(())
}
