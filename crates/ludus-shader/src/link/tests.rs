use crate::{Fault, Source, compose_for, naga, undecorated};

const TOOLS: &str = "#define_import_path my::tools
const HALF: f32 = 0.5;
struct Pair { HALF: f32, other: f32 }
fn limited(pair: Pair) -> vec2f { return saturate(vec2(pair.HALF, HALF)); }
fn unused() -> f32 { return 1.0; }
fn broken() -> f32 {
    return my::tools::HALF + absent;
}";

fn link(kernel: &str) -> Result<naga::Module, Fault> {
    compose_for(Source { file: "kernel", text: kernel }, &[Source { file: "tools", text: TOOLS }], &[], Ok)
}

fn place_of(kernel: &str) -> (String, [u32; 3], String) {
    let Fault { file, line, column, length, message } = link(kernel).unwrap_err();
    (file, [line, column, length], message)
}

#[test]
fn only_what_a_kernel_reaches_is_linked_however_it_is_named() {
    for kernel in [
        "#import my::tools::{Pair, limited}\nfn f() -> vec2f { return limited(Pair()); }",
        "#import my::tools::limited as cut\r\nfn f() -> vec2f { return cut(my::tools::Pair()); } // my::tools::unused",
        "fn f() -> vec2f {\n#import my::tools\nreturn tools::limited(/* /* */ tools::unused */ tools::Pair()); }",
    ] {
        let module = link(kernel).unwrap();
        let names = Vec::from_iter(module.functions.iter().filter_map(|it| it.1.name.as_deref()));
        assert_eq!((undecorated(names[0]).as_str(), &names[1..]), ("limited", &["f"][..]), "{kernel}");
    }
}

#[test]
fn a_kernel_may_take_any_name_for_itself() {
    let kernel = "fn saturate(x: u32) -> u32 { return x; }
        const HALF = 7u; const position = 1; const read = 2; const größe = 3u;
        @group(0) @binding(0) var<storage, read> storage: array<u32>;
        @vertex fn main() -> @builtin(position) vec4f {
            return vec4(my::tools::limited(my::tools::Pair()), f32(saturate(HALF + größe + storage[position + read])), 1.0);
        }";
    let module = link(kernel).unwrap();
    assert_eq!(module.entry_points[0].name, "main");
    assert_eq!(module.global_variables.iter().next().unwrap().1.name.as_deref(), Some("storage"));
}

#[test]
fn a_fault_has_the_place_and_the_names_that_its_author_wrote() {
    let (file, place, message) = place_of("fn f() -> f32 { return my::tools::broken(); }");
    assert_eq!((file.as_str(), place), ("tools", [7, 30, 6]), "{message}");
    let (file, place, message) = place_of("const é = 1.0;\nfn f() -> f32 { return é + my::tools::missing(); }");
    assert_eq!((file.as_str(), place), ("kernel", [2, 28, 18]));
    assert!(message.ends_with("`missing`"), "{message}");
    assert_eq!(
        place_of("const A = my::absent::B;"),
        ("kernel".into(), [1, 11, 13], "there is no module `my::absent`".into())
    );
    for unfinished in
        ["fn f() -> f32 { return my::tools::HALF;", "const A = my::tools::HALF; /* ", "#ifdef A", "const\nfn f() {}"]
    {
        assert_eq!(place_of(unfinished).0, "kernel");
    }
}

#[test]
fn every_part_of_a_text_links_or_fails_without_a_panic() {
    let text =
        format!("#import my::tools::{{HALF}}\n/* é */ var<private> a: f32 = 1.e2;{TOOLS}").replace("#define", "#");
    let places = Vec::from_iter(text.char_indices().map(|it| it.0));
    let linked = places.iter().flat_map(|&at| [&text[..at], &text[at..]]).filter(|part| link(part).is_ok()).count();
    assert!((1..2 * places.len()).contains(&linked));
}
