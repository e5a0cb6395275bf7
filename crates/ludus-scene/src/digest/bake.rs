//! Finding the instances that a bake lights, by their digests.

use super::PartDigests;
use crate::light::bake::Bake;
use crate::{InstanceId, Scene};
use std::collections::HashMap;

impl Bake {
    /// The instance that each chart lights, or why the bake no longer describes the scene. Instances are found by their
    /// content, so their order is free.
    ///
    /// Light bounces everywhere, so one change makes every chart stale. The exception is an added instance that does
    /// not emit: it is lit without the bake, and casts no baked shadow.
    pub fn instances_in(&self, scene: &Scene) -> Result<Vec<InstanceId>, String> {
        let (now, mut unclaimed) = (PartDigests::new(scene), HashMap::<_, Vec<_>>::new());
        for (id, instance) in scene.instances.iter() {
            unclaimed
                .entry((now.of_instance(instance), scene.mesh_of(instance).triangle_count() as usize))
                .or_default()
                .push(id);
        }
        let found = Vec::from_iter(
            self.charts.iter().map(|chart| unclaimed.get_mut(&(chart.digest, chart.divisions.len()))?.pop()),
        );
        let others = || unclaimed.values().flatten().copied();
        let name = |id: InstanceId| id.described(&scene.instances[id].name);
        let Some(found) = found.into_iter().collect() else {
            return Err(others()
                .min()
                .map_or("an instance is gone".into(), |id| format!("{} is not as it was baked", name(id))));
        };
        let [has_same_lights, has_same_environment] = now.match_lighting(self.lights_digest, self.environment_digest);
        match others().filter(|&id| scene.emits(&scene.instances[id])).min() {
            Some(lamp) => Err(format!("{} is new, and emits", name(lamp))),
            None if !has_same_lights => Err("a light has changed".into()),
            None if !has_same_environment => Err("the environment has changed".into()),
            None => Ok(found),
        }
    }
}
