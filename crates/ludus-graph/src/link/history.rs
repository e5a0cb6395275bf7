//! Finds whether a frame depends on those before it. If so, one long run cannot be split into ranges of frames.

use crate::codegen::wrapper::FIRST_RESOURCE_BINDING;
use crate::link::step::{Input, Linked, Step};

impl Linked {
    pub fn has_history(&self) -> bool {
        let steps =
            Vec::from_iter(self.steps.iter().filter(|it| !it.ray().is_some_and(|ray| ray.only_on_scene_change)));
        let reads_previous = |step: &Step| step.inputs.iter().any(|it| matches!(it, Input::Previous(_)));
        // One buffer may hold this frame's records beside the last one's, which only their stamps tell apart.
        let uses_stamps = |step: &Step| step.ray().is_some_and(|ray| ray.reads_history_stamp);
        let mut lasting = (0..self.plan.resources.len()).filter(|&it| self.plan.resources[it].persistent);
        steps.iter().any(|step| reads_previous(step) || uses_stamps(step))
            || lasting.any(|resource| is_read_before_written(&steps, resource))
    }
}

fn is_read_before_written(steps: &[&Step], resource: usize) -> bool {
    let first_write = steps.iter().enumerate().find_map(|(place, step)| {
        step.outputs.iter().position(|it| it.resource == resource).map(|output| (place, output))
    });
    let Some((place, output)) = first_write else { return false };
    let (writer, binding) = (steps[place], FIRST_RESOURCE_BINDING + (steps[place].inputs.len() + output) as u32);
    steps[..=place].iter().any(|step| step.inputs.contains(&Input::Resource(resource)))
        || (!writer.outputs[output].clears && writer.is_compute() && writer.units()[0].reads_output(binding))
}
