//! The Rust side of a module's constants, structs, features and buffers.

use super::values::{rust_type, stored_types};
use crate::refusal::{Result, refuse};
use crate::types::{feature_type, plain_name, scalars};
use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, Expression, Handle, Literal, Module, StorageAccess, StructMember, Type, TypeInner};
use std::collections::BTreeMap;

const DERIVED: &str = "Clone, Copy, Debug, Default, PartialEq";

const STORED: &str = "/// A struct that has a buffer's layout.
pub trait Stored: bytemuck::Pod {\n/// Its name in WGSL.\nconst NAME: &str;\n}\n";

pub fn declarations(module: &Module, also_stored: &[&str]) -> Result<String> {
    let (mut text, stored) = (constants(module) + STORED, stored_types(module, also_stored));
    for (handle, ty) in module.types.iter() {
        let TypeInner::Struct { members, span } = &ty.inner else { continue };
        let name = plain_name(&ty.name);
        if module
            .types
            .iter()
            .any(|(other, it)| other != handle && (plain_name(&it.name) == name || it.inner == ty.inner))
        {
            return refuse(
                module.types.get_span(handle),
                format!("another struct has the name or the members of `{name}`"),
            );
        } else if stored.contains(&ty.inner) {
            text += &stored_struct(module, handle, members, *span)?;
        } else {
            let fields =
                members.iter().map(|it| field(module, plain_name(&it.name), it.ty)).collect::<Result<String>>()?;
            text += &format!("#[derive({DERIVED}, bytemuck::Zeroable)]\npub struct {name} {{\n{fields}}}\n");
        }
    }
    let globals = module.global_variables.iter().filter(|(_, it)| feature_type(module, it).is_some());
    let features = Vec::from_iter(globals.map(|(_, it)| (plain_name(&it.name), it.ty)));
    let fields =
        features.iter().map(|(name, ty)| field(module, &name.to_lowercase(), *ty)).collect::<Result<String>>()?;
    let lines = features.iter().map(|(name, ty)| {
        format!(
            "format!(\"const {name}: {} = {{:?}};\\n\", self.r#{}),\n",
            module.types.type_to_string(*ty),
            name.to_lowercase()
        )
    });
    Ok(text
        + &format!(
            "#[derive({DERIVED})]\npub struct Features {{\n{fields}}}
impl Features {{
/// The same values as WGSL's constants.
pub fn as_constants(&self) -> String {{\n<[String]>::concat(&[\n{}])\n}}\n}}\n",
            String::from_iter(lines)
        ))
}

/// Those that are plain numbers, and whose names no other has.
fn constants(module: &Module) -> String {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (_, constant) in module.constants.iter() {
        by_name.entry(plain_name(&constant.name)).or_default().push(&module.global_expressions[constant.init]);
    }
    let line = |(name, values): (&str, Vec<&Expression>)| match values[..] {
        [Expression::Literal(Literal::U32(value))] => format!("pub const {name}: u32 = {value};\n"),
        [Expression::Literal(Literal::F32(value))] => format!("pub const {name}: f32 = {value:?};\n"),
        _ => String::new(),
    };
    by_name.into_iter().map(line).collect()
}

fn field(module: &Module, name: &str, ty: Handle<Type>) -> Result<String> {
    Ok(format!("pub r#{name}: {},\n", rust_type(module, &module.types[ty].inner)?))
}

fn stored_struct(module: &Module, handle: Handle<Type>, members: &[StructMember], size: u32) -> Result<String> {
    let (name, span) = (plain_name(&module.types[handle].name), module.types.get_span(handle));
    let mut fields = String::new();
    for (number, member) in members.iter().enumerate() {
        let (ty, member_name) = (&module.types[member.ty].inner, plain_name(&member.name));
        let words = scalars(module, ty, span)?.len() as u32;
        let is_struct = matches!(ty, TypeInner::Struct { .. });
        if !is_struct && ty.size(module.to_ctx()) != 4 * words {
            return refuse(
                span,
                format!("`{member_name}` of `{name}` has gaps in a buffer; give its vectors four parts"),
            );
        }
        fields += &field(module, member_name, member.ty)?;
        let gap = members.get(number + 1).map_or(size, |next| next.offset) - member.offset - ty.size(module.to_ctx());
        if gap > 0 {
            fields += &format!("pub padding_{number}: [u32; {}],\n", gap / 4);
        }
    }
    Ok(format!(
        "#[derive({DERIVED}, bytemuck::Pod, bytemuck::Zeroable)]\n#[repr(C)]\npub struct {name} {{\n{fields}}}
impl Stored for {name} {{\nconst NAME: &str = {name:?};\n}}\n"
    ))
}

/// A uniform buffer has its own type, and a storage buffer is its words. `Bindings::new` leaves them zero and empty.
pub fn bindings(module: &Module) -> Result<String> {
    let (mut fields, mut values) = (String::new(), String::new());
    for (_, global) in module.global_variables.iter() {
        let (name, ty) = (plain_name(&global.name), &module.types[global.ty].inner);
        let (held, value) = match global.space {
            AddressSpace::Uniform => (
                rust_type(module, ty)?,
                format!("const {{ bytemuck::must_cast([0u8; {}]) }}", ty.size(module.to_ctx())),
            ),
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => {
                ("[std::cell::Cell<u32>]".into(), "[]".into())
            }
            AddressSpace::Storage { .. } => ("[u32]".into(), "[]".into()),
            _ => continue,
        };
        fields += &format!("pub r#{name}: &'a {held},\n");
        values += &format!("r#{name}: &{value}, ");
    }
    Ok(format!(
        "#[derive(Clone, Copy)]\npub struct Bindings<'a> {{\npub features: &'a Features,\npub host: Host<'a>,\n{fields}}}
impl<'a> Bindings<'a> {{
#[inline]\npub fn new(features: &'a Features) -> Self {{\nSelf {{ features, host: Host::default(), {values}}}\n}}\n}}\n"
    ))
}
