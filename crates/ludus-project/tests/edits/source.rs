//! Text commands, and what the editor knows about a shader. A `|` marks a caret, and two a selection.

use ludus_project::graph::Graphs;
use ludus_project::source::assist::{Home, Scope};
use ludus_project::source::lines::Buffer;

fn buffer(marked: &str) -> Buffer {
    let (start, last) = (marked.find('|').unwrap(), marked.rfind('|').unwrap());
    Buffer { text: marked.replace('|', ""), selection: start..last - usize::from(last > start) }
}

#[test]
fn line_commands_do_what_their_names_say() {
    let check = |before, command: fn(&mut Buffer), after| {
        let mut changed = buffer(before);
        command(&mut changed);
        assert_eq!(changed, buffer(after));
    };
    check("|a\nb\n|c", Buffer::indent, "|    a\n    b|\nc");
    check("      a|b", Buffer::outdent, "  a|b");
    check("|  a\n    b|", Buffer::toggle_comment, "|  // a\n  //   b|");
    check("  // a|b", Buffer::toggle_comment, "  a|b");
    check("é|\nb", Buffer::duplicate_lines, "é\né|\nb");
    check("a\nb|", Buffer::delete_lines, "a|");
    check("a\nb|c", |it| it.move_lines(true), "b|c\na");
    check("a\nb|c", |it| it.move_lines(false), "a\nb|c");
    check("  if a {|}", Buffer::break_line, "  if a {\n      |\n  }");
    check("f|", |it| _ = (it.type_bracket('('), it.type_bracket(')')), "f()|");
    check("Ab a|b", |it| it.find("ab", false, true), "|Ab| ab");
    check("|Ab ab ab", |it| assert_eq!(it.replace_all("ab", true, "x"), 2), "Ab x| x");
}

fn scope(marked: &str) -> (Graphs, Scope, usize) {
    let (mut graphs, Buffer { text, selection }) = (Graphs::default(), buffer(marked));
    graphs.set_text("a.wgsl", &text).unwrap();
    graphs.set_text("b.wgsl", "// Twice as much.\nfn twice(x: f32) -> f32 { return 2.0 * x; }").unwrap();
    let scope = Scope::new(&graphs, "a.wgsl");
    (graphs, scope, selection.start)
}

fn first_completion(marked: &str) -> Option<String> {
    let (_, scope, at) = scope(marked);
    scope.completions(at).first().map(|it| it.name.clone())
}

#[test]
fn completion_knows_the_api_imports_locals_and_members() {
    for (marked, expected) in [
        ("fn f() { trace_clo| }", Some("trace_closest")),
        ("#import \"b.wgsl\"\nfn f() { twi| }", Some("twice")),
        ("fn f() { twi| }", None),
        ("fn f() { let zebra = 1; } fn g() { zeb| }", None),
        ("fn f(zebra: f32) { zeb| }", Some("zebra")),
        ("fn f(launch: RayLaunch) { let ray = launch.camera_ray; ray.dir| }", Some("direction_world")),
        ("fn f() { trace_closest(a, b).sta| }", Some("status")),
        ("// trace_clo|", None),
    ] {
        assert_eq!(first_completion(marked).as_deref(), expected, "{marked}");
    }
}

#[test]
fn a_signature_marks_the_parameter_that_the_caret_is_in() {
    let (_, scope, at) = scope("fn f() { clamp(max(a, b), vec2(1, 2), |");
    let signature = scope.signature(at).unwrap();
    assert_eq!(signature.detail[signature.parameter.unwrap()].trim(), "high");
}

#[test]
fn definitions_and_references_cross_files_and_pass_by_namesakes() {
    let (graphs, scope, at) =
        scope("#import \"b.wgsl\"\nfn f() { tw|ice(1.0); } // twice\nfn g(twice: f32) { h(twice); }");
    let (home, symbol) = scope.definition(at).unwrap();
    assert_eq!((home, &*symbol.comment), (&Home::File("b.wgsl".into()), "Twice as much."));
    let counts = Vec::from_iter(scope.references(&graphs, at).into_iter().map(|(file, all)| (file, all.len())));
    assert_eq!(counts, [("a.wgsl".into(), 1), ("b.wgsl".into(), 1)]);
}
