//! Joins a kernel and what it imports into one text, and compiles that.
//!
//! A module is a file with the line `#define_import_path a::b`. Another file names its declarations as `a::b::name`, or
//! after `#import a::b::{name, other}` by their names alone. Each declaration gets its module's number added to its name, so
//! modules share no names. Only the declarations that the kernel reaches are taken.
//!
//! The syntax is naga_oil's. That library takes time in proportion to the number of chains of imports, which grows
//! exponentially with the depth of a library.

use crate::outline::{Outline, Token};
use crate::{Fault, Source};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use std::collections::BTreeSet;
use std::ops::Range;

/// A declared name is followed by this, by its module's number, and by `X`.
const DECORATION: &str = "X_module_";

/// Text with names as their author wrote them.
pub fn undecorated(text: &str) -> String {
    let mut parts = text.split(DECORATION);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| plain + part.split_once('X').map_or(part, |(_, rest)| rest))
}

/// For a text that is partly generated: whether a use of one of WGSL's own names, such as `distance`, means the text's
/// declaration of that name. It takes the name, the line of the use and the line of the declaration, which count from one.
pub type Shadows<'a> = &'a dyn Fn(&str, [u32; 2]) -> bool;

/// What to link.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub kernel: Source<'a>,
    /// The first that has a path is the module of that path.
    pub modules: &'a [Source<'a>],
    /// A module of which all declarations are taken, as the kernel's are.
    pub whole_module: Option<Source<'a>>,
    /// The paths of further declarations to take.
    pub exports: &'a [&'a str],
    /// For the whole module, or else for the kernel. Without it, a declaration hides WGSL's own name in all of its file.
    pub shadows: Option<Shadows<'a>>,
}

/// The joined text, and where each piece of it came from.
pub struct Linked<'a> {
    /// The kernel is the first.
    sources: Vec<Source<'a>>,
    text: String,
    /// For each piece: where it starts in `text`, its source, and its span there.
    pieces: Vec<(usize, usize, Range<usize>)>,
}

struct Linker<'a> {
    /// Each with its path.
    available: Vec<(&'a str, Source<'a>)>,
    /// The kernel, and the modules that it has reached so far.
    opened: Vec<(Option<&'a str>, Source<'a>, Outline<'a>)>,
    /// With the number of the module that it is for.
    shadows: Option<(usize, Shadows<'a>)>,
}

impl<'a> Linker<'a> {
    fn open(&mut self, source: Source<'a>) -> usize {
        self.opened.push((source.import_path(), source, Outline::new(source.text)));
        self.opened.len() - 1
    }

    /// The module of a path, and the last step of that path. The error says that there is no such module.
    fn follow(&mut self, path: &str) -> Result<(usize, String), String> {
        let (module, name) = path.rsplit_once("::").unwrap_or((path, ""));
        let number = self.opened.iter().position(|it| it.0 == Some(module)).or_else(|| {
            let (_, source) = *self.available.iter().find(|it| it.0 == module)?;
            Some(self.open(source))
        });
        number.map(|it| (it, name.into())).ok_or_else(|| format!("there is no module `{module}`"))
    }

    fn is_declared_for(&self, module: usize, token: Token) -> bool {
        let (_, source, outline) = &self.opened[module];
        let line_of = |place: usize| source.text[..place].matches('\n').count() as u32 + 1;
        let is_built_in = || naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&token.text);
        outline.by_name.get(token.text).is_some_and(|&index| {
            let places = [token.start, outline.declarations[index].span.start];
            self.shadows
                .filter(|it| it.0 == module && is_built_in())
                .is_none_or(|it| it.1(token.text, places.map(line_of)))
        })
    }

    /// The module and the name that a token stands for, or `None` if it is a local name or one of WGSL's own.
    fn resolve(&mut self, module: usize, token: Token) -> Result<Option<(usize, String)>, Fault> {
        let (_, source, outline) = &self.opened[module];
        let (source, (first, rest)) = (*source, token.text.split_at(token.text.find("::").unwrap_or(token.text.len())));
        let path = match outline.imports.get(first) {
            _ if self.is_declared_for(module, token) => return Ok(Some((module, token.text.into()))),
            Some(imported) => format!("{imported}{rest}"),
            None if rest.is_empty() => return Ok(None),
            None => token.text.into(),
        };
        self.follow(&path).map(Some).map_err(|message| Fault::new(source, token.start..token.end(), message))
    }

    /// Nothing for a name that its module lacks, which naga then reports.
    fn declaration_of(&self, (module, name): &(usize, String)) -> Option<(usize, usize)> {
        self.opened[*module].2.by_name.get(name.as_str()).map(|&index| (*module, index))
    }
}

impl<'a> Linked<'a> {
    pub fn new(job: Job<'a>) -> Result<Self, Fault> {
        let available = Vec::from_iter(job.modules.iter().filter_map(|&it| Some((it.import_path()?, it))));
        let shadows = job.shadows.map(|it| (usize::from(job.whole_module.is_some()), it));
        let (mut linker, mut waiting) = (Linker { available, opened: Vec::new(), shadows }, Vec::new());
        for source in [job.kernel].into_iter().chain(job.whole_module) {
            let module = linker.open(source);
            waiting.extend((0..linker.opened[module].2.declarations.len()).map(|index| (module, index)));
        }
        let whole_count = linker.opened.len();
        for path in job.exports {
            let found = linker.follow(path).ok().and_then(|it| linker.declaration_of(&it));
            waiting.push(found.ok_or_else(|| Fault::new(job.kernel, 0..0, format!("there is no `{path}`")))?);
        }
        let (mut seen, mut taken) = (BTreeSet::new(), Vec::new());
        while let Some((module, index)) = waiting.pop() {
            if seen.insert((module, index)) {
                let mut renamed = Vec::new();
                for token in linker.opened[module].2.declarations[index].names.clone() {
                    if let Some(target) = linker.resolve(module, token)? {
                        waiting.extend(linker.declaration_of(&target));
                        renamed.push((token.start..token.end(), format!("{}{DECORATION}{}X", target.1, target.0)));
                    }
                }
                taken.push((module, index, renamed));
            }
        }
        for (module, (.., outline)) in linker.opened.iter().enumerate().skip(whole_count) {
            let directives = (0..).zip(&outline.declarations).filter(|(_, it)| it.is_directive);
            taken.extend(directives.map(|(index, _)| (module, index, Vec::new())));
        }
        // What a user wrote comes last, so that a brace which it leaves open is a fault in that text.
        let is_directive = |module: usize, index: usize| linker.opened[module].2.declarations[index].is_directive;
        taken.sort_by_key(|&(module, index, _)| (!is_directive(module, index), module < whole_count, module, index));
        let sources = linker.opened.iter().map(|it| it.1).collect();
        let mut linked = Self { sources, text: String::new(), pieces: Vec::new() };
        for (module, index, mut changes) in taken {
            let outline = &linker.opened[module].2;
            let span = outline.declarations[index].span.clone();
            changes.extend(
                outline.skipped.iter().filter(|it| span.contains(&it.start)).map(|it| (it.clone(), String::new())),
            );
            changes.sort_by_key(|(place, _)| place.start);
            linked.append(module, span, changes);
        }
        Ok(linked)
    }

    /// Appends a span of a source, with other text in some places.
    fn append(&mut self, source: usize, span: Range<usize>, changes: Vec<(Range<usize>, String)>) {
        let (authored, mut start) = (self.sources[source].text, span.start);
        for (place, text) in changes.into_iter().chain([(span.end..span.end, "\n".into())]) {
            for (from, piece) in [(start..place.start, &authored[start..place.start]), (place.clone(), &text)] {
                self.pieces.push((self.text.len(), source, from));
                self.text += piece;
            }
            start = place.end;
        }
    }

    /// A fault at a span of the module that [`Self::compile`] gives.
    pub fn fault_at(&self, span: naga::Span, message: &str) -> Fault {
        let range = span.to_range().unwrap_or(self.text.len()..self.text.len());
        let piece_before = |end: usize| self.pieces[..self.pieces.partition_point(|it| it.0 < end)].last();
        let Some((first, last)) = piece_before(range.start + 1).zip(piece_before(range.end.max(range.start + 1)))
        else {
            return Fault::new(self.sources[0], 0..0, undecorated(message));
        };
        let in_source =
            |(at, _, span): &(usize, usize, Range<usize>), place: usize| span.end.min(span.start + place - at);
        let start = in_source(first, range.start);
        let end = if last.1 == first.1 { in_source(last, range.end).max(start) } else { start };
        Fault::new(self.sources[first.1], start..end, undecorated(message))
    }

    /// Parses and validates the text. The kernel's own functions, variables and constants get their plain names back.
    pub fn compile(&self) -> Result<naga::Module, Fault> {
        let mut module = naga::front::wgsl::parse_str(&self.text).map_err(|error| {
            let span = error.labels().map(|(span, _)| span).find(naga::Span::is_defined);
            self.fault_at(span.unwrap_or_default(), error.message())
        })?;
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::RAY_QUERY);
        if let Err(error) = validator.validate(&module) {
            let (span, message) = crate::fault::cause_of(&error);
            return Err(self.fault_at(span, &message));
        }
        restore_names(&mut module);
        Ok(module)
    }
}

fn restore_names(module: &mut naga::Module) {
    let suffix = format!("{DECORATION}0X");
    let restore = |name: &mut String| name.truncate(name.strip_suffix(&suffix).unwrap_or(name).len());
    let functions = module.functions.iter_mut().map(|it| &mut it.1.name);
    let others = module.global_variables.iter_mut().map(|it| &mut it.1.name);
    let others = others.chain(module.constants.iter_mut().map(|it| &mut it.1.name));
    functions.chain(others).chain(module.overrides.iter_mut().map(|it| &mut it.1.name)).flatten().for_each(restore);
    for entry in &mut module.entry_points {
        entry.function.name.iter_mut().chain([&mut entry.name]).for_each(restore);
    }
}

#[cfg(test)]
mod tests;
