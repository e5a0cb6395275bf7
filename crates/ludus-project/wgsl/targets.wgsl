// `Targets` has a member for each colour output, by its id.
fn shade(in: INPUT) -> Targets {
    var out: Targets;
    return out;
}
