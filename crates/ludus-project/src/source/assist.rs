//! Completion, signature help, definitions and references, for one shader among its package and the API.

use super::lexer::{self, Token, is_word};
use super::symbols::{Kind, Symbol, symbols};
use crate::graph::Graphs;
use ludus_graph::codegen::scene_api;
use ludus_graph::document::PortType;
use ludus_graph::document::manifest::{Manifest, Program, Purpose, SchemaRole, SettingType};
use ludus_graph::package::files::inside;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

/// WGSL's own functions, each with its parameters.
const BUILT_IN: &str = "abs(e) acos(e) all(e) any(e) arrayLength(pointer) asin(e) atan(e) atan2(y,x) atomicAdd(pointer,value) \
    atomicLoad(pointer) atomicMax(pointer,value) atomicMin(pointer,value) atomicStore(pointer,value) bitcast(e) ceil(e) \
    clamp(e,low,high) cos(e) countOneBits(e) cross(a,b) degrees(e) determinant(matrix) distance(a,b) dot(a,b) dpdx(e) dpdy(e) \
    exp(e) exp2(e) floor(e) fma(a,b,c) fract(e) fwidth(e) inverseSqrt(e) length(e) log(e) log2(e) max(a,b) min(a,b) mix(a,b,share) \
    normalize(e) pack2x16float(e) pack4x8unorm(e) pow(base,exponent) radians(e) reflect(incident,normal) \
    refract(incident,normal,ratio) round(e) saturate(e) select(if_false,if_true,condition) sign(e) sin(e) smoothstep(low,high,x) \
    sqrt(e) step(edge,x) tan(e) tanh(e) textureDimensions(texture) textureLoad(texture,coordinates,level) \
    textureSample(texture,sampler,uv) textureSampleLevel(texture,sampler,uv,level) textureStore(texture,coordinates,value) \
    transpose(matrix) trunc(e) unpack2x16float(e) unpack4x8unorm(e) workgroupBarrier()";

/// A chain of members is followed this far.
const MAX_STEPS: u32 = 16;

fn public(text: &str) -> Vec<Symbol> {
    let is_public = |name: &str| !name.to_lowercase().starts_with("ludus");
    symbols(text)
        .into_iter()
        .filter(|it| it.kind != Kind::Local && is_public(&it.name) && it.owner.as_deref().is_none_or(is_public))
        .collect()
}

static WGSL: LazyLock<Vec<Symbol>> = LazyLock::new(|| {
    public(&String::from_iter(BUILT_IN.split_whitespace().map(|it| format!("fn {} {{}}\n", it.replace(',', ", ")))))
});
/// What a ray pass can call.
pub static SCENE_API: LazyLock<Vec<Symbol>> = LazyLock::new(|| {
    let of_item = |(code, comment): (String, String)| {
        public(&code).into_iter().map(move |it| {
            if it.kind == Kind::Member { it } else { Symbol { comment: comment.replace('\n', " "), ..it } }
        })
    };
    scene_api::declarations().flat_map(of_item).collect()
});
/// What any other pass can.
pub static PASS_API: LazyLock<Vec<Symbol>> =
    LazyLock::new(|| scene_api::PASS.iter().flat_map(|text| public(text)).collect());

#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    File(String),
    /// Ludus declares it from the manifest or from a node's ports.
    Generated,
    Api,
}

/// Everything that one shader can name.
#[derive(Debug)]
pub struct Scope {
    file: String,
    text: String,
    /// The nearest declaration of a name comes first.
    pub symbols: Vec<(Home, Symbol)>,
    /// The programs that it is part of.
    pub programs: Vec<Program>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub detail: String,
    /// The part of that which the caret is in.
    pub parameter: Option<Range<usize>>,
    pub comment: String,
}

/// As WGSL, what Ludus declares for some programs.
fn generated(graphs: &Graphs, manifest: &Manifest, programs: &[Program]) -> String {
    let mut lines = Vec::new();
    for setting in &manifest.settings {
        let r#type = match setting.r#type {
            SettingType::UInt32 => "u32",
            SettingType::Float32 => "f32",
            SettingType::Bool => "bool",
        };
        lines.push(format!("// {}\nconst {}: {type} = {};", setting.label, setting.id, setting.value));
    }
    for schema in &manifest.schemas {
        let fields = String::from_iter(schema.fields.iter().map(|it| format!("{}: {},\n", it.id, it.r#type.wgsl())));
        lines.push(format!("// A {} schema of the manifest.\nstruct {} {{\n{fields}}}", schema.role, schema.id));
    }
    for binding in programs.iter().flat_map(|it| &it.bindings) {
        lines.push(match manifest.find_schema(&binding.schema, SchemaRole::Storage) {
            Some(_) => format!("var<storage> {}: array<{}>;", binding.id, binding.schema),
            None => format!("var<uniform> {}: {};", binding.id, binding.schema),
        });
    }
    let pipelines = graphs.sites().flat_map(|(_, it)| &it.nodes).filter_map(|node| node.kind.pipeline());
    let runners = pipelines
        .filter(|it| it.shaders.iter().any(|shader| programs.iter().any(|program| program.id == shader.program)));
    for input in runners.flat_map(|it| &it.inputs).filter(|it| it.r#type.is_texture() || it.r#type == PortType::Buffer)
    {
        lines.push(format!(
            "// A port of the pass.\nvar {}: {};",
            input.id.replace('-', "_"),
            if input.r#type.is_texture() { "texture_2d" } else { "array" }
        ));
    }
    lines.join("\n")
}

/// The struct that a value of a type has the members of, or that its elements do.
fn innermost(r#type: &str) -> Option<String> {
    lexer::code(r#type)
        .iter()
        .rfind(|token| token.is_name() && token.class != lexer::Class::Constant)
        .map(|token| token.text.into())
}

impl Scope {
    pub fn new(graphs: &Graphs, file: &str) -> Self {
        let reach = |source: &String| graphs.with_imports(inside(source));
        let programs = Vec::from_iter(
            graphs.manifest().iter().flat_map(|it| &it.programs).filter(|it| reach(&it.source).contains(file)).cloned(),
        );
        let has = |purpose: fn(Purpose) -> bool| programs.is_empty() || programs.iter().any(|it| purpose(it.purpose()));
        let (has_rays, has_pass) =
            (has(|it| it == Purpose::Ray), has(|it| !matches!(it, Purpose::Ray | Purpose::Hook(_))));
        let techniques = graphs.manifest().into_iter().flat_map(|it| &it.techniques).filter(|_| has_rays);
        let payloads = techniques.filter_map(|it| it.scene_interface.as_ref()?.payload.as_ref());
        let others = BTreeSet::from_iter(
            programs.iter().map(|it| &it.source).chain(payloads).chain([&file.to_owned()]).flat_map(reach),
        );
        let mut found = Vec::new();
        for name in [file].into_iter().chain(others.iter().map(String::as_str).filter(|name| *name != file)) {
            let own = graphs.texts().get(name).map_or(Vec::new(), |text| symbols(text));
            found.extend(
                own.into_iter()
                    .filter(|it| name == file || it.kind != Kind::Local)
                    .map(|it| (Home::File(name.into()), it)),
            );
        }
        found.extend(
            graphs
                .manifest()
                .iter()
                .flat_map(|it| symbols(&generated(graphs, it, &programs)))
                .map(|it| (Home::Generated, it)),
        );
        let hooks = ludus_shader::library_texts()
            .filter(|text| text.contains("struct LitSurface") && has(|it| matches!(it, Purpose::Hook(_))));
        let api =
            SCENE_API.iter().filter(|_| has_rays).chain(PASS_API.iter().filter(|_| has_pass)).chain(&*WGSL).cloned();
        found.extend(hooks.flat_map(public).chain(api).map(|it| (Home::Api, it)));
        Self {
            file: file.into(),
            text: graphs.texts().get(file).map_or(String::new(), |text| text.to_string()),
            symbols: found,
            programs,
        }
    }

    /// All but members, with the locals first and the latest of those first of all.
    fn visible(&self, at: usize) -> impl Iterator<Item = &(Home, Symbol)> {
        let locals = self
            .symbols
            .iter()
            .rev()
            .filter(move |(_, it)| it.kind == Kind::Local && (it.scope.contains(&at) || it.at == at));
        locals.chain(self.symbols.iter().filter(|(_, it)| !matches!(it.kind, Kind::Local | Kind::Member)))
    }

    fn members(&self, owner: Option<String>) -> impl Iterator<Item = &(Home, Symbol)> {
        self.symbols.iter().filter(move |(_, it)| owner.is_some() && it.owner == owner)
    }

    /// What the last of some tokens names.
    fn resolve(&self, tokens: &[Token], steps: u32) -> Option<&(Home, Symbol)> {
        let (name, before) = tokens.split_last().filter(|(name, _)| name.is_name())?;
        let declared =
            self.symbols.iter().find(|(home, it)| *home == Home::File(self.file.clone()) && it.at == name.start);
        declared.or_else(|| match before.split_last() {
            Some((dot, value)) if dot.text == "." => {
                self.members(self.type_of(value, steps)).find(|(_, it)| it.name == name.text)
            }
            _ => self.visible(name.start).find(|(_, it)| it.name == name.text),
        })
    }

    /// Of the expression that some tokens end with.
    fn type_of(&self, tokens: &[Token], steps: u32) -> Option<String> {
        let (last, steps) = (tokens.last()?, steps.checked_sub(1)?);
        if matches!(last.text, ")" | "]") {
            let open = opening(&tokens[..tokens.len() - 1])?.0;
            let is_grouping = last.text == ")" && !tokens[..open].last().is_some_and(Token::is_name);
            return self
                .type_of(if is_grouping { &tokens[open + 1..tokens.len() - 1] } else { &tokens[..open] }, steps);
        }
        let (home, symbol) = self.resolve(tokens, steps)?;
        match (symbol.kind, &symbol.r#type, symbol.value_end) {
            (Kind::Type, ..) => Some(symbol.name.clone()),
            (_, Some(r#type), _) => innermost(r#type),
            (.., Some(end)) if *home == Home::File(self.file.clone()) => {
                self.type_of(&lexer::code(&self.text[..end]), steps)
            }
            _ => None,
        }
    }

    /// The word that the caret is in or beside.
    pub fn word_at(&self, at: usize) -> Range<usize> {
        self.text[..at].trim_end_matches(is_word).len()
            ..self.text.len() - self.text[at..].trim_start_matches(is_word).len()
    }

    /// What could be written at the caret: first those that begin as its word does, and then those that hold it.
    pub fn completions(&self, at: usize) -> Vec<&Symbol> {
        let start = self.word_at(at).start;
        let (typed, before) = (self.text[start..at].to_lowercase(), lexer::code(&self.text[..start]));
        if lexer::is_in_prose(&self.text, at) || typed.starts_with(|it: char| it.is_ascii_digit()) {
            return Vec::new();
        }
        let offered = match before.split_last() {
            Some((dot, value)) if dot.text == "." => Vec::from_iter(self.members(self.type_of(value, MAX_STEPS))),
            Some((keyword, _)) if matches!(keyword.text, "let" | "var" | "const" | "fn" | "struct") => Vec::new(),
            _ => Vec::from_iter(self.visible(start)),
        };
        let mut seen = BTreeSet::new();
        let mut fitting = Vec::from_iter(
            offered
                .into_iter()
                .map(|(_, it)| it)
                .filter(|it| it.name.to_lowercase().contains(&typed) && seen.insert(&it.name)),
        );
        fitting.sort_by_key(|it| {
            (!it.name.starts_with(&self.text[start..at]), !it.name.to_lowercase().starts_with(&typed))
        });
        fitting
    }

    /// Of the innermost call that the caret is in.
    pub fn signature(&self, at: usize) -> Option<Signature> {
        let tokens = lexer::code(&self.text[..at]);
        let mut before = &tokens[..];
        loop {
            let (open, commas) = opening(before).filter(|(open, _)| before[*open].text != "{")?;
            before = &before[..open];
            if let Some((_, symbol)) = self
                .resolve(before, MAX_STEPS)
                .filter(|(_, it)| it.kind == Kind::Function && it.at != before[open - 1].start)
            {
                return Some(Signature {
                    detail: symbol.detail.clone(),
                    parameter: parameter(&symbol.detail, commas),
                    comment: symbol.comment.clone(),
                });
            }
        }
    }

    pub fn definition(&self, at: usize) -> Option<&(Home, Symbol)> {
        let word = self.word_at(at);
        self.resolve(&lexer::code(&self.text[..word.end]), MAX_STEPS)
            .filter(|(_, it)| it.name == self.text[word.clone()] && !lexer::is_in_prose(&self.text, at))
    }

    /// By file, each place in the package that names what the caret is on, with its declaration.
    pub fn references(&self, graphs: &Graphs, at: usize) -> BTreeMap<String, Vec<Range<usize>>> {
        let Some(wanted) = self.definition(at) else { return BTreeMap::new() };
        let is_wanted = |(home, it): &(Home, Symbol)| {
            *home == wanted.0
                && (&it.name, &it.owner) == (&wanted.1.name, &wanted.1.owner)
                && (it.at == wanted.1.at || *home == Home::Generated)
        };
        let in_file = |name: &String| {
            let scope = Self::new(graphs, name);
            let tokens = lexer::code(&scope.text);
            let named = (0..tokens.len()).filter(|&index| tokens[index].text == wanted.1.name);
            (
                name.clone(),
                named
                    .filter(|&index| scope.resolve(&tokens[..=index], MAX_STEPS).is_some_and(is_wanted))
                    .map(|index| tokens[index].range())
                    .collect(),
            )
        };
        graphs
            .texts()
            .iter()
            .filter(|(name, text)| name.ends_with(".wgsl") && text.contains(&wanted.1.name))
            .map(|(name, _)| in_file(name))
            .collect()
    }
}

/// The last bracket that some tokens leave open, and how many commas follow it at its own level.
fn opening(tokens: &[Token]) -> Option<(usize, usize)> {
    let (mut depth, mut commas) = (0, 0);
    for (index, token) in tokens.iter().enumerate().rev() {
        match token.text {
            "(" | "[" | "{" if depth == 0 => return Some((index, commas)),
            "(" | "[" | "{" => depth -= 1,
            ")" | "]" | "}" => depth += 1,
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    }
    None
}

/// Where a declaration has the parameter of some number.
fn parameter(detail: &str, number: usize) -> Option<Range<usize>> {
    let (mut depth, mut bounds) = (0, Vec::new());
    for (at, sign) in detail[..detail.rfind(')')? + 1].char_indices() {
        depth += i32::from(matches!(sign, '(' | '<')) - i32::from(matches!(sign, ')' | '>'));
        bounds.extend(matches!((sign, depth), ('(' | ',', 1) | (')', 0)).then_some(at));
    }
    Some(bounds.get(number)? + 1..*bounds.get(number + 1)?)
}
