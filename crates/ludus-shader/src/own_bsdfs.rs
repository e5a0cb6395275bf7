//! Users' BSDFs as modules, with the one that chooses between them.

use crate::{Fault, Source, UsersShader};
use ludus_core::{Error, Location, Result};
use ludus_scene::CustomBsdf;

const SIGNATURES: &str = "declare evaluate(inputs: Inputs, view: vec3f, light: vec3f) -> vec3f, density with the same \
    arguments -> f32, and sample(inputs: Inputs, view: vec3f, u: vec3f) -> vec3f";

const CALLER: &str = "#import ludus::own_bsdfs::{evaluate_own, sample_own}
@compute @workgroup_size(1) fn main() { _ = evaluate_own(0u, mat4x4f(), vec3f(), sample_own(0u, mat4x4f(), vec3f(), vec3f())); }";

/// What is added comes last, so that the author's lines keep their numbers.
fn module_of(number: usize, bsdf: &CustomBsdf) -> String {
    let (mut members, mut values, mut places) = (String::new(), String::new(), 0..);
    for (name, count) in &bsdf.inputs {
        let kind = ["f32", "vec2f", "vec3f"][usize::from(*count) - 1];
        let floats = places.by_ref().take((*count).into()).map(|it| format!("floats[{}][{}]", it / 4, it % 4));
        members += &format!("{name}: {kind}, ");
        values += &format!("{kind}({}), ", Vec::from_iter(floats).join(", "));
    }
    if bsdf.inputs.is_empty() {
        (members, values) = ("unused: f32".into(), "0.0".into());
    }
    format!(
        "{}\n#define_import_path own::bsdf_{number}\nstruct Inputs {{ {members} }}\n\
         fn ludus_inputs(floats: mat4x4f) -> Inputs {{ return Inputs({values}); }}\n",
        bsdf.source
    )
}

/// A module for each BSDF, and then `ludus::own_bsdfs`, in which each call has a line of its own. There are none if there
/// is no BSDF.
pub fn modules(bsdfs: &[&CustomBsdf]) -> Vec<String> {
    let chooser = |signature: &str, result: &str| {
        let case = |number: usize| {
            let call = result.replace("OWN", &format!("own::bsdf_{number}"));
            format!("    if number == {number}u {{ let given = own::bsdf_{number}::ludus_inputs(inputs); {call} }}\n")
        };
        let (cases, kind) =
            (String::from_iter((0..bsdfs.len()).map(case)), signature.rsplit(' ').next().unwrap_or_default());
        format!("fn {signature} {{\n{cases}    return {kind}();\n}}\n")
    };
    let evaluate = chooser(
        "evaluate_own(number: u32, inputs: mat4x4f, view: vec3f, light: vec3f) -> vec4f",
        "let value: vec3f = OWN::evaluate(given, view, light).rgb;\n\
         return vec4f(value, OWN::density(given, view, light));",
    );
    let sample = chooser(
        "sample_own(number: u32, inputs: mat4x4f, view: vec3f, u: vec3f) -> vec3f",
        "return OWN::sample(given, view, u);",
    );
    let all = (!bsdfs.is_empty()).then(|| format!("#define_import_path ludus::own_bsdfs\n{evaluate}{sample}"));
    bsdfs.iter().enumerate().map(|(number, bsdf)| module_of(number, bsdf)).chain(all).collect()
}

/// Compiles one alone, so that a mistake is blamed on its own file.
pub fn check(bsdf: &CustomBsdf) -> Result<()> {
    let refuse = |message: &str, help: &str, line, column| {
        Error::malformed(format!("the BSDF \"{}\": {message}", bsdf.name), help)
            .at(Location::new(&bsdf.file, line, column))
    };
    let texts = modules(&[bsdf]);
    let (own, chooser) = (Source { file: &bsdf.file, text: &texts[0] }, Source { file: "", text: &texts[1] });
    let module = UsersShader { source: own, caller: Some(Source { file: "caller", text: CALLER }), shadows: None }
        .compose(&[chooser])
        .map_err(|fault| {
            let inputs = Vec::from_iter(bsdf.inputs.iter().map(|it| it.0.as_str())).join(", ");
            let authored = Source { file: &bsdf.file, text: &bsdf.source };
            let placed = |it: Fault, help: &str| refuse(&it.message, help, Some(it.line), Some(it.column));
            if fault.file != bsdf.file {
                let call = texts[1].lines().nth(fault.line as usize - 1).unwrap_or_default();
                let is_called = |name: &&str| call.contains(&format!("::{name}("));
                let function = ["sample", "density"].into_iter().find(is_called).unwrap_or("evaluate");
                let message = format!("`{function}` has another signature: {}", fault.message);
                let missing = || refuse(&format!("`{function}` is missing"), SIGNATURES, None, None);
                Fault::at_declaration(authored, function, message).map_or_else(missing, |it| placed(it, SIGNATURES))
            } else if fault.line as usize <= bsdf.source.lines().count() {
                placed(fault, &format!("correct the WGSL; `Inputs` has {inputs}"))
            } else if let Some(unfinished) = Fault::unfinished(authored) {
                placed(unfinished, "finish the declaration")
            } else {
                let help = format!("declare no `Inputs`: Ludus does that, with the members {inputs}");
                refuse(&fault.message, &help, None, None)
            }
        })?;
    if module.global_variables.iter().any(|(_, it)| it.space != naga::AddressSpace::Private) {
        return Err(refuse("it declares a resource or shared memory", "pass what it needs as its inputs", None, None));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MATTE: &str = "fn evaluate(inputs: Inputs, view: vec3f, light: vec3f) -> vec3f { return vec3(0.3); }
fn density(inputs: Inputs, view: vec3f, light: vec3f) -> f32 { return 0.16; }
fn sample(inputs: Inputs, view: vec3f, u: vec3f) -> vec3f { return u; }
";

    fn checked(source: String) -> Result<()> {
        check(&CustomBsdf {
            name: "matte".into(),
            file: "matte.wgsl".into(),
            source,
            inputs: Vec::new(),
            transmits: false,
            twin: None,
        })
    }

    #[test]
    fn a_mistake_in_a_bsdf_has_its_line_and_its_cause() {
        checked(MATTE.into()).unwrap();
        for (from, to, expected) in [
            ("return u; }", "return u;", ["matte.wgsl:3:59", "never closed"]),
            ("return u; }", "return u; }\nconst LAST = 1 // ;", ["matte.wgsl:4:14", "no `;`"]),
            ("u: vec3f) -> vec3f { return u", "u: vec2f) -> vec3f { return view", ["matte.wgsl:3:1", "`sample` has"]),
            ("-> f32 { return 0.16", "-> vec3f { return view", ["matte.wgsl:2:1", "`density` has"]),
            ("fn evaluate", "fn value", ["matte.wgsl", "`evaluate` is missing"]),
        ] {
            let error = checked(MATTE.replace(from, to)).unwrap_err().to_string();
            assert!(expected.iter().all(|part| error.contains(part)), "{error}");
        }
    }
}
