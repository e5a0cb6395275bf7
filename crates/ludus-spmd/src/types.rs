//! WGSL's types as flat lists of scalars.

use crate::ir::Kind;
use crate::refusal::{Result, unsupported, variant_name};
use naga::{AddressSpace, ArraySize, GlobalVariable, Module, Scalar, ScalarKind, Span, TypeInner};

/// A name without the module that the linker in `ludus-shader` appends to it.
pub fn plain_name(name: &Option<String>) -> &str {
    name.as_deref().and_then(|name| name.split("X_module_").next()).unwrap_or_default()
}

/// `None` unless it is a feature: a private scalar with no initial value.
pub fn feature_type(module: &Module, global: &GlobalVariable) -> Option<Scalar> {
    let TypeInner::Scalar(scalar) = module.types[global.ty].inner else { return None };
    (global.space == AddressSpace::Private && global.init.is_none()).then_some(scalar)
}

pub fn kind_of(scalar: Scalar, span: Span) -> Result<Kind> {
    match (scalar.kind, scalar.width) {
        (ScalarKind::Float, 4) => Ok(Kind::Float),
        (ScalarKind::Uint | ScalarKind::Sint, 4) => Ok(Kind::Word),
        (ScalarKind::Bool, _) => Ok(Kind::Flag),
        _ => unsupported(span, "a number that is not 32 bits wide"),
    }
}

/// The members, elements, columns or components of a type, each with its offset in words. A scalar has none.
pub fn parts(module: &Module, ty: &TypeInner) -> Vec<(TypeInner, u32)> {
    let repeated =
        |part: TypeInner, count: u32, stride: u32| (0..count).map(|it| (part.clone(), it * stride)).collect();
    match *ty {
        TypeInner::Vector { size, scalar } => repeated(TypeInner::Scalar(scalar), size as u32, 1),
        TypeInner::Matrix { columns, rows, scalar } => {
            repeated(TypeInner::Vector { size: rows, scalar }, columns as u32, (rows as u32).next_power_of_two())
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            repeated(module.types[base].inner.clone(), count.get(), stride / 4)
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().map(|member| (module.types[member.ty].inner.clone(), member.offset / 4)).collect()
        }
        _ => Vec::new(),
    }
}

/// Each scalar of a value in order, with its offset in words as a buffer would hold it.
pub fn scalars(module: &Module, ty: &TypeInner, span: Span) -> Result<Vec<(Kind, u32)>> {
    if let TypeInner::Scalar(scalar) = *ty {
        return Ok(vec![(kind_of(scalar, span)?, 0)]);
    }
    let mut all = Vec::new();
    for (part, start) in parts(module, ty) {
        all.extend(scalars(module, &part, span)?.into_iter().map(|(kind, offset)| (kind, start + offset)));
    }
    if all.is_empty() { unsupported(span, format!("a value of the type `{}`", variant_name(ty))) } else { Ok(all) }
}

/// What a pointer points to, or else the type itself.
pub fn pointee(module: &Module, ty: &TypeInner) -> TypeInner {
    ty.pointer_base_type().map_or_else(|| ty.clone(), |base| base.inner_with(&module.types).clone())
}
