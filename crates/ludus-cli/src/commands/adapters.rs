//! `ludus adapters`.

use crate::output::Outcome;
use serde_json::json;

pub fn run() -> Outcome {
    let (mut lines, mut json) = (Vec::new(), Vec::new());
    for ludus::Adapter { name, backend, driver, is_hardware, has_ray_queries, .. } in ludus::adapters() {
        let kind = if is_hardware { "hardware" } else { "software" };
        lines.push(format!(
            "#{} {name} ({backend}): {kind}, {driver}{}",
            lines.len(),
            if has_ray_queries { ", ray queries" } else { "" }
        ));
        json.push(json!({ "name": name, "backend": backend, "driver": driver, "hardware": is_hardware, "ray_queries": has_ray_queries }));
    }
    if lines.is_empty() {
        lines.push("There is no graphics adapter. Ludus renders on the CPU.".into());
    }
    Outcome { has_failed: false, name: "adapters", json: json.into(), text: lines.join("\n") }
}
