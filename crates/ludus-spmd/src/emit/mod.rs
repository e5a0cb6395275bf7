//! Writes Rust: the compiled functions, and the public ones that call them.

mod body;
mod declarations;
mod memory;
mod values;

pub use declarations::{bindings, declarations};

use crate::program::{Compiled, Program};
use crate::refusal::{Result, unsupported};
use crate::types::{plain_name, pointee};
use naga::{Handle, ShaderStage, Span};
use std::collections::BTreeSet;
use values::{assembled, rust_type, scattered};

const IMPORTS: &str = "use ludus_lanes::{Lanes, One, Places, load, set_bits, store, transcendental};\n";

fn inner_name(program: &Program, function: Handle<naga::Function>) -> String {
    format!("{}_{}", plain_name(&program.module.functions[function].name), function.index())
}

pub fn kernels(program: &mut Program) -> Result<String> {
    let (mut text, mut written) = (IMPORTS.to_owned(), BTreeSet::new());
    for (number, entry) in program.module.entry_points.iter().enumerate() {
        if entry.stage != ShaderStage::Compute {
            return unsupported(Span::UNDEFINED, format!("`{}`, which is no compute shader,", entry.name));
        }
        let (name, compiled) = (&entry.name, program.compile(&entry.function, program.info.get_entry_point(number))?);
        let bindings = if compiled.needs_bindings { "bindings, " } else { "" };
        let number = if compiled.function.parameters.is_empty() { "" } else { "&numbers" };
        text += &format!(
            "pub fn {name}<L: Lanes>(l: L, bindings: &Bindings, invocations: std::ops::Range<u32>) {{
l.run(#[inline(always)] || for first in invocations.clone().step_by(L::COUNT) {{
let (numbers, m) = l.numbered(first, invocations.end);
{name}_kernel(l, &m, {bindings}{number});
}})
}}
"
        );
        text += &with_callees(program, &format!("{name}_kernel"), &compiled, true, &mut written)?;
    }
    Ok(text)
}

pub fn functions(program: &mut Program, roots: &[Handle<naga::Function>]) -> Result<String> {
    let (module, mut text, mut written) = (program.module, IMPORTS.to_owned(), BTreeSet::new());
    for &root in roots {
        let (source, compiled, inner) = (&module.functions[root], program.compiled(root)?, inner_name(program, root));
        let (mut declared, mut passed, mut changed) = (Vec::new(), Vec::new(), Vec::new());
        for argument in &source.arguments {
            let (name, ty) = (plain_name(&argument.name), &module.types[argument.ty].inner);
            let (value_type, is_pointer) = (pointee(module, ty), ty.pointer_space().is_some());
            let (access, place) =
                if is_pointer { ("&mut ", format!("(*r#{name})")) } else { ("", format!("r#{name}")) };
            declared.push(format!("r#{name}: {access}{}", rust_type(module, &value_type)?));
            passed.extend(scattered(module, &value_type, &place));
            changed.extend(is_pointer.then_some((place, value_type)));
        }
        passed = passed.into_iter().zip(&compiled.takes).filter(|(_, takes)| **takes).map(|(it, _)| it).collect();
        if compiled.needs_bindings {
            declared.insert(0, "bindings: &Bindings".into());
            passed.insert(0, "bindings".into());
        }
        let mut results = (0..).map(|place| format!("results.{place}"));
        let (result_type, result) = match source.result.as_ref().map(|it| &module.types[it.ty].inner) {
            Some(ty) => (rust_type(module, ty)?, assembled(module, ty, &mut results)?),
            None => ("()".into(), "()".into()),
        };
        let (name, declared, passed) = (plain_name(&source.name), declared.join(", "), passed.join(", "));
        text +=
            &format!("#[inline]\npub fn {name}({declared}) -> {result_type} {{\nlet results = {inner}({passed});\n");
        for (place, ty) in changed {
            text += &format!("{place} = {};\n", assembled(module, &ty, &mut results)?);
        }
        text += &format!("{result}\n}}\n");
        if written.insert(root) {
            text += &with_callees(program, &inner, &compiled, false, &mut written)?;
        }
    }
    Ok(text)
}

/// A function, and those that it calls and that are not yet written.
fn with_callees(
    program: &mut Program,
    name: &str,
    compiled: &Compiled,
    is_wide: bool,
    written: &mut BTreeSet<Handle<naga::Function>>,
) -> Result<String> {
    let mut text = body::function(program, name, compiled, is_wide)?;
    for call in compiled.function.calls() {
        if !call.is_host && written.insert(call.function) {
            let (name, callee) = (inner_name(program, call.function), program.compiled(call.function)?);
            text += &with_callees(program, &name, &callee, is_wide, written)?;
        }
    }
    Ok(text)
}
