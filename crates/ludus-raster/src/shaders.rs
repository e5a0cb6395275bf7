//! The raster shaders' sources.

use ludus_core::Result;
use ludus_shader::{Source, naga};

macro_rules! sources {
    ($($name:literal),*) => {
        [$(Source { file: concat!($name, ".wgsl"), text: include_str!(concat!("../wgsl/", $name, ".wgsl")) }),*]
    };
}

const MODULES: &[Source] = &sources![
    "baked",
    "bindings",
    "brdf",
    "cluster_grid",
    "debug",
    "emitters",
    "eye",
    "gbuffer",
    "lighting",
    "ltc",
    "material",
    "polygon",
    "records",
    "shadow",
    "sky"
];

/// Modules that a graph wrote, each in place of one of [`PLAIN_HOOKS`].
pub type Hooks = [String];

const PLAIN_HOOKS: [Source; 4] = sources!["hooks/vertex", "hooks/surface", "hooks/coverage", "hooks/lighting"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shader {
    Meshes,
    Screen,
    AssignLights,
    Develop,
    Marks,
}

impl Shader {
    pub fn source(self) -> Source<'static> {
        sources!["meshes", "screen", "assign_lights", "develop", "marks"][self as usize]
    }

    pub fn compose(self, hooks: &Hooks) -> Result<naga::Module> {
        let own = hooks.iter().map(|text| Source { file: "a graph's function", text });
        ludus_shader::compose(self.source(), &Vec::from_iter(own.chain(PLAIN_HOOKS).chain(MODULES.iter().copied())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::records::*;
    use ludus_shader::layout::assert_twins;

    #[test]
    fn shaders_validate_without_a_gpu_and_host_structs_match_their_twins() {
        let [meshes, _, _, develop, marks] =
            [Shader::Meshes, Shader::Screen, Shader::AssignLights, Shader::Develop, Shader::Marks]
                .map(|shader| shader.compose(&[]).unwrap());
        assert_twins::<Eye>(&meshes);
        assert_twins::<ViewLight>(&meshes);
        assert_twins::<StageLight>(&meshes);
        assert_twins::<Map>(&meshes);
        assert_twins::<Look>(&meshes);
        assert_twins::<Development>(&develop);
        assert_twins::<Canvas>(&marks);
    }
}
