//! The module `ludus::tables`, which unpacks records from their rows.
//!
//! The scene has only four storage bindings, so all of its records share one array of 16-byte rows. A struct whose name
//! ends in `Record` is a part of a material, and is loaded by its first row. The others are loaded by their index in a table.

use crate::RECORDS;
use crate::kinds::KINDS;
use naga::{Handle, Module, ScalarKind, Type, TypeInner};
use std::sync::LazyLock;

/// The records that have a table, each with the field of the scene's header that holds its first row.
const TABLES: [(&str, &str); 4] =
    [("Material", "materials"), ("Map", "maps"), ("Placement", "placements"), ("Light", "lights")];

/// One integer of a record.
#[derive(Clone, Copy, Debug)]
pub struct Integer<'a> {
    /// The name of the record's struct.
    pub record: &'a str,
    /// As WGSL writes it, such as `color.map`.
    pub field: &'a str,
    /// Counted from the record's start.
    pub word: usize,
}

/// Gives the value of an integer that is to be loaded as a constant. That is how a kernel loses the code for a map or a
/// feature that no record uses.
pub type Constants<'a> = &'a dyn Fn(Integer) -> Option<u32>;

/// The structs of `records.wgsl` and the kinds' records, for their layouts.
static STRUCTS: LazyLock<Module> = LazyLock::new(|| {
    let of_kinds = KINDS.iter().flat_map(|kind| kind.source.structs()).filter(|it| it.0.ends_with("Record"));
    let text = String::from_iter(RECORDS.structs().chain(of_kinds).map(|it| it.1));
    naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)))
});

/// The names of all the structs that the scene's rows can hold.
pub fn record_names() -> impl Iterator<Item = &'static str> {
    let names = STRUCTS.types.iter().filter_map(|(_, it)| it.name.as_deref());
    names.filter(|name| name.ends_with("Record")).chain(TABLES.map(|it| it.0))
}

/// The module `ludus::tables`, which loads the records of `records.wgsl`.
pub fn module(constants: Constants) -> String {
    let mut text = String::from("#define_import_path ludus::tables\n#import ludus::storage::{header, record_row}\n");
    text.extend(TABLES.map(|(name, table)| loader_of("records", name, Some(table), constants)));
    let parts = RECORDS.structs().map(|it| it.0).filter(|name| name.ends_with("Record"));
    text.extend(parts.map(|name| loader_of("records", name, None, constants)));
    text
}

/// `load_coat_record` for `CoatRecord`.
pub(crate) fn loader_name(record: &str) -> String {
    format!("load_{}", heck::AsSnakeCase(record))
}

/// A function that loads a struct of the module `ludus::HOME`.
pub(crate) fn loader_of(home: &str, record: &str, table: Option<&str>, constants: Constants) -> String {
    let found = STRUCTS.types.iter().find(|(_, it)| it.name.as_deref() == Some(record));
    let (handle, ty) = found.expect("the struct is among the records");
    let rows = ty.inner.size(STRUCTS.to_ctx()).div_ceil(16);
    let first = table.map_or("index".into(), |table| format!("header.{table} + {rows}u * index"));
    let loads =
        String::from_iter((0..rows).map(|row| format!("    let row_{row}_words = record_row({first} + {row}u);\n")));
    let (name, path) = (loader_name(record), format!("ludus::{home}::{record}"));
    let assignments = assignments(handle, Integer { record, field: "", word: 0 }, constants);
    format!("fn {name}(index: u32) -> {path} {{\n{loads}    var record: {path};\n{assignments}    return record;\n}}\n")
}

/// Sets a field that begins at `start.word`, or each of its own fields.
fn assignments(ty: Handle<Type>, start: Integer, constants: Constants) -> String {
    let inner = &STRUCTS.types[ty].inner;
    if let TypeInner::Struct { members, .. } = inner {
        return String::from_iter(members.iter().map(|member| {
            let field = format!("{}.{}", start.field, member.name.as_deref().unwrap_or_default());
            let word = start.word + member.offset as usize / 4;
            assignments(member.ty, Integer { field: field.trim_start_matches('.'), word, ..start }, constants)
        }));
    }
    let words = (start.word..).take(inner.size(STRUCTS.to_ctx()) as usize / 4).map(|word| {
        let stored = format!("row_{}_words[{}]", word / 4, word % 4);
        match inner.scalar_kind() {
            Some(ScalarKind::Uint) => constants(Integer { word, ..start }).map_or(stored, |value| format!("{value}u")),
            _ => format!("bitcast<f32>({stored})"),
        }
    });
    let constructor = naga::common::wgsl::TypeContext::type_to_string(&STRUCTS.types, ty);
    format!("    record.{} = {constructor}({});\n", start.field, Vec::from_iter(words).join(", "))
}
