//! What the compiler does not accept is refused with its file and line.

use ludus_shader::{Fault, Source, compose_for};
use ludus_spmd::{Compiler, Settings};

/// The declaration is on line 3 of an imported file, and the statement on line 5.
fn compile(declaration: &str, statement: &str) -> Result<String, Fault> {
    let text = &format!(
        "#define_import_path test::part\n@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n{declaration}
        fn work(x: u32) {{\n{statement}\n}}"
    );
    let kernel = "#import test::part::work
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { work(id.x); }";
    compose_for(Source { file: "kernel.wgsl", text: kernel }, &[Source { file: "part.wgsl", text }], &[], |module| {
        Compiler::new(&module).and_then(|it| it.kernels(Settings::default())).map_err(|it| (it.span, it.message))
    })
}

#[test]
fn a_refusal_names_the_construct_and_its_line() {
    assert!(compile("", "words[x] = x;").unwrap().contains("fn main"));
    for (declaration, statement, line, named) in [
        ("", "words[x] = firstLeadingBit(x);", 5, "FirstLeadingBit"),
        ("", "words[x] = u32(sinh(f32(x)));", 5, "Sinh"),
        ("", "words[x] = arrayLength(&words);", 5, "ArrayLength"),
        ("", "workgroupBarrier();", 5, "Barrier"),
        ("var<workgroup> common_word: u32;", "words[x] = common_word;", 5, "global variable"),
        ("var<private> FEATURE: u32;", "FEATURE = x;", 5, "a store to a private variable"),
        ("@group(0) @binding(1) var<storage, read_write> sum: atomic<u32>;", "atomicAdd(&sum, x);", 5, "Atomic"),
        (
            "@group(0) @binding(1) var image: texture_2d<u32>;",
            "words[x] = textureLoad(image, vec2(x), 0).x;",
            5,
            "Image",
        ),
    ] {
        let fault = compile(declaration, statement).unwrap_err();
        assert_eq!((fault.file.as_str(), fault.line), ("part.wgsl", line), "{statement}: {fault:?}");
        assert!(fault.message.contains(named) && fault.message.contains("cannot be compiled for the CPU"), "{fault:?}");
    }
}
