//! Rust's types for WGSL's, and the way between a value of one and its scalars.

use crate::refusal::{Result, unsupported, variant_name};
use crate::types::{kind_of, parts, plain_name};
use naga::{Module, ScalarKind, Span, TypeInner, VectorSize};
use std::collections::HashSet;

pub fn rust_type(module: &Module, ty: &TypeInner) -> Result<String> {
    let names = |scalar: naga::Scalar| {
        kind_of(scalar, Span::UNDEFINED).map(|_| match scalar.kind {
            ScalarKind::Uint => ("u32", "U"),
            ScalarKind::Sint => ("i32", "I"),
            ScalarKind::Bool => ("bool", "B"),
            _ => ("f32", ""),
        })
    };
    Ok(match *ty {
        TypeInner::Scalar(scalar) => names(scalar)?.0.into(),
        TypeInner::Vector { size, scalar } => format!("glam::{}Vec{}", names(scalar)?.1, size as u8),
        _ if is_mat3(ty) => "glam::Mat3".into(),
        TypeInner::Struct { .. } => {
            module.types.iter().find(|(_, it)| it.inner == *ty).map_or("", |(_, it)| plain_name(&it.name)).into()
        }
        _ => match &parts(module, ty)[..] {
            [] => return unsupported(Span::UNDEFINED, format!("the type `{}`", variant_name(ty))),
            all => format!("[{}; {}]", rust_type(module, &all[0].0)?, all.len()),
        },
    })
}

fn is_mat3(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Matrix { columns: VectorSize::Tri, rows: VectorSize::Tri, .. })
}

/// The types that buffers and the named structs hold, at any depth.
pub fn stored_types(module: &Module, names: &[&str]) -> HashSet<TypeInner> {
    let named = module.types.iter().map(|(_, it)| it).filter(|it| names.contains(&plain_name(&it.name)));
    let of_buffers = module.global_variables.iter().map(|(_, it)| &module.types[it.ty]);
    let mut waiting = Vec::from_iter(of_buffers.chain(named).map(|it| it.inner.clone()));
    let mut stored = HashSet::new();
    while let Some(ty) = waiting.pop() {
        match ty {
            TypeInner::Array { base, .. } => waiting.push(module.types[base].inner.clone()),
            _ => waiting.extend(parts(module, &ty).into_iter().map(|(part, _)| part)),
        }
        stored.insert(ty);
    }
    stored
}

/// An expression for each scalar of the value at `place`. A signed integer is given by its bits.
pub fn scattered(module: &Module, ty: &TypeInner, place: &str) -> Vec<String> {
    let part = |number: usize| match ty {
        TypeInner::Struct { members, .. } => format!("{place}.r#{}", plain_name(&members[number].name)),
        TypeInner::Vector { .. } => format!("{place}.{}", &"xyzw"[number..=number]),
        _ if is_mat3(ty) => format!("{place}.{}_axis", &"xyz"[number..=number]),
        _ => format!("{place}[{number}]"),
    };
    match ty {
        TypeInner::Scalar(scalar) if scalar.kind == ScalarKind::Sint => vec![format!("({place} as u32)")],
        TypeInner::Scalar(_) => vec![place.into()],
        _ => parts(module, ty).iter().enumerate().flat_map(|(it, (ty, _))| scattered(module, ty, &part(it))).collect(),
    }
}

/// The reverse: an expression for a value, made of the next of `scalars`.
pub fn assembled(module: &Module, ty: &TypeInner, scalars: &mut dyn Iterator<Item = String>) -> Result<String> {
    let all = parts(module, ty).iter().map(|(part, _)| assembled(module, part, scalars)).collect::<Result<Vec<_>>>()?;
    let name = rust_type(module, ty)?;
    Ok(match ty {
        TypeInner::Scalar(_) => format!("({} as {name})", scalars.next().unwrap_or_default()),
        TypeInner::Vector { .. } => format!("{name}::new({})", all.join(", ")),
        TypeInner::Struct { members, .. } => {
            let fields = members.iter().zip(all).map(|(it, value)| format!("r#{}: {value}, ", plain_name(&it.name)));
            format!("{name} {{ {}..bytemuck::Zeroable::zeroed() }}", String::from_iter(fields))
        }
        _ if is_mat3(ty) => format!("{name}::from_cols({})", all.join(", ")),
        _ => format!("[{}]", all.join(", ")),
    })
}
