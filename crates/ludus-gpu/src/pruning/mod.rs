//! Removes the branches that a kernel never takes, and the functions that only they call.
//!
//! A scene turns most of the shader library off, through constants and through records' fields that are loaded as
//! constants. A driver finds that out too, but only after it has inlined everything, which takes it seconds.

mod analysis;
mod value;

use analysis::{Outcomes, Owner};
use wgpu::naga::compact::{KeepUnused, compact};
use wgpu::naga::{Block, Module, Statement};

/// The module must be valid.
pub fn prune(module: &mut Module) {
    let Some(outcomes) = analysis::outcomes(module) else { return };
    let entries = module.entry_points.iter_mut().enumerate().map(|(index, it)| (Err(index), &mut it.function));
    for (owner, function) in module.functions.iter_mut().map(|(handle, it)| (Ok(handle), it)).chain(entries) {
        prune_block(&mut function.body, (owner, &outcomes), true);
        // A name would keep its expression, though the statement that evaluates it may be gone.
        function.named_expressions.clear();
    }
    compact(module, KeepUnused::No);
}

/// Returns whether the block always ends in a jump. If `may_shorten`, what follows that jump is removed.
fn prune_block(block: &mut Block, context @ (owner, outcomes): (Owner, &Outcomes), may_shorten: bool) -> bool {
    let jump = block.iter_mut().position(|statement| {
        if let Statement::If { condition, accept, reject } = statement
            && let Some(&[can_fail, can_hold]) = outcomes.get(&(owner, *condition))
            && can_fail != can_hold
        {
            *statement = Statement::Block(std::mem::take(if can_hold { accept } else { reject }));
        }
        match statement {
            Statement::Block(inner) => return prune_block(inner, context, true),
            Statement::If { accept, reject, .. } => {
                return prune_block(accept, context, true) & prune_block(reject, context, true);
            }
            Statement::Switch { cases, .. } => {
                cases.iter_mut().for_each(|case| _ = prune_block(&mut case.body, context, true))
            }
            Statement::Loop { body, continuing, break_if } => {
                // The continuing block may use any value of the body.
                prune_block(body, context, continuing.is_empty() && break_if.is_none());
                prune_block(continuing, context, true);
            }
            _ => {}
        }
        matches!(statement, Statement::Break | Statement::Continue | Statement::Return { .. })
    });
    if let Some(jump) = jump.filter(|_| may_shorten) {
        block.cull(jump + 1..);
    }
    jump.is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use wgpu::naga::front::wgsl::parse_str;
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};

    /// Whether the function `work` is still called once a kernel with this body has been pruned.
    fn keeps_work(body: &str) -> bool {
        let library = "
            struct Record { map: u32, size: f32, more: array<u32, 3> }
            @group(0) @binding(0) var<storage, read_write> words: array<u32>;
            const NONE = 0xffffffffu;
            const HAS_MAPS = false;
            fn work() -> u32 { words[0]++; return 1u; }
            fn load() -> Record { var record: Record; record.map = NONE; record.more[1] = words[1]; return record; }
            fn look_up(record: Record) -> u32 { if record.map == NONE { return 0u; } let found = work(); return found; }
            fn change(record: ptr<function, Record>) { (*record).map = 3u; }";
        let mut module =
            parse_str(&format!("{library} @compute @workgroup_size(1) fn main() {{ var it = load(); {body} }}"))
                .unwrap();
        prune(&mut module);
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
        module.functions.iter().any(|(_, it)| it.name.as_deref() == Some("work"))
    }

    #[test]
    fn a_constant_is_followed_through_structs_calls_and_loops() {
        for body in [
            "look_up(it);",
            "if HAS_MAPS && words[2] > 0u { work(); }",
            "if it.more[0] != 0u || it.more[2] != 0u { work(); }",
            "for (var step = 0u; step < words[2]; step++) { it.size += 1.0; look_up(it); }",
            "loop { if !HAS_MAPS { break; } let next = words[2]; continuing { break if next > 0u; } } look_up(it);",
        ] {
            assert!(!keeps_work(body), "{body}");
        }
    }

    #[test]
    fn a_branch_that_any_call_or_iteration_may_take_stays() {
        for body in [
            "look_up(it); look_up(Record());",
            "change(&it); look_up(it);",
            "if it.more[1] != 0u { work(); }",
            "it.more[words[2]] = 1u; if it.more[2] != 0u { work(); }",
            "if words[2] > 0u { it.map = 0u; } look_up(it);",
            "for (var step = 0u; step < 3u; step++) { look_up(it); it.map = it.more[0]; }",
            "for (var step = 0u; step < 3u; step++) { look_up(it); it.map = 0u; if words[2] > 0u { continue; } it.map = NONE; }",
            "loop { it.map = 0u; if words[2] > 0u { break; } it.map = NONE; } look_up(it);",
            "switch words[2] { case 0u, 1u: { it.map = 0u; } default: {} } look_up(it);",
            "var flags = vec2(false); flags.y = words[2] > 0u; if any(!flags) { work(); }",
            "var zero: i32; zero = zero - 1; if zero < 0 { work(); }",
        ] {
            assert!(keeps_work(body), "{body}");
        }
    }
}
