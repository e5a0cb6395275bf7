//! How the panels name and describe the parts of a graph's plan.

use ludus_graph::document::Format;
use ludus_graph::lower::plan::Plan;

/// Removes the configuration's id from the start of a path in a plan.
pub fn short(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}

/// Gives a resource's format and size, and the operations that write it.
pub fn describe(plan: &Plan, index: usize) -> String {
    let resource = &plan.resources[index];
    let writes = plan
        .operations
        .iter()
        .flat_map(|it| it.writes.iter().filter(|write| write.resource == index).map(move |write| (it, write)));
    let uses =
        Vec::from_iter(writes.map(|(it, write)| format!("{} ({} → {})", short(&it.id), write.load, write.store)));
    let shape = if resource.format == Format::Bytes {
        format!("{} bytes an element", resource.stride)
    } else {
        resource.format.to_string()
    };
    format!(
        "{shape}, {}; written by {}",
        resource.size,
        if uses.is_empty() { "nothing".into() } else { uses.join(", ") }
    )
}
