//! What a study compares, from its name on the command line.

use ludus::{Error, ErrorCode, Graph, GraphOptions, GraphRender, Guiding, LightSampling, Result, Settings};
use std::path::Path;

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    /// Without one, it is the path tracer.
    pub graph: Option<GraphRender>,
    light_sampling: LightSampling,
    luminaires: bool,
    guiding: Guiding,
    caustics: bool,
}

pub(crate) fn about(name: &str, error: Error) -> Error {
    error.about(format!("the entry \"{name}\""))
}

fn refusal(name: &str, message: String, help: String) -> Error {
    about(name, Error::new(ErrorCode::InvalidSettings, message, help))
}

impl Entry {
    /// A template, a graph's path or `path`, and then any choices, each after a colon.
    pub fn open(name: &str) -> Result<Self> {
        let ends = name.match_indices(':').map(|(at, _)| at).chain([name.len()]);
        let is_template = |source: &str| ludus_templates::templates().any(|it| it.name() == source);
        let is_mode = |source: &str| source == "path" || LightSampling::NAMES.iter().any(|it| it.0 == source);
        // A file's own name may hold a colon.
        let source = ends.map(|end| &name[..end]).rfind(|it| is_template(it) || is_mode(it) || Path::new(it).exists());
        let source = source.ok_or_else(|| {
            let help = "name a graph's file or folder, `path`, or one that `ludus render-graph templates` lists";
            refusal(name, "there is no such template or file".into(), help.into())
        })?;
        let choices = Vec::from_iter(name[source.len()..].split(':').map(str::trim).filter(|it| !it.is_empty()));
        if is_mode(source) {
            return Self::of_path_tracer(name, [source].into_iter().chain(choices).filter(|it| *it != "path"));
        }
        let open = |options: &GraphOptions| {
            let opened =
                if is_template(source) { Graph::template(source, options) } else { Graph::open(source, options) };
            opened.map_err(|error| about(name, error))
        };
        let mut options = GraphOptions::default();
        let configurations = Vec::from_iter(ludus::internal::configurations(&open(&options)?).map(String::from));
        let mut exports = Vec::new();
        for choice in choices {
            match choice.split_once('=') {
                Some((setting, value)) => options.values.push((setting.trim().into(), value.trim().into())),
                None if options.configuration.is_none() && configurations.iter().any(|it| it == choice) => {
                    options.configuration = Some(choice.into())
                }
                None => exports.push(choice),
            }
        }
        let mut request = GraphRender::new(open(&options)?);
        let known = Vec::from_iter(request.graph.exports().filter_map(|path| path.rsplit('/').next()));
        if let Some(unknown) = exports.iter().find(|it| !known.contains(it)).or(exports.get(1)) {
            let help = format!(
                "choose one of the configurations {}, and one of the exports {}",
                configurations.join(", "),
                known.join(", ")
            );
            return Err(refusal(
                name,
                format!("\"{unknown}\" is no configuration or export, or is a second one"),
                help,
            ));
        }
        request.export = exports.first().map(|it| it.to_string());
        Ok(Self {
            name: name.into(),
            graph: Some(request),
            light_sampling: LightSampling::default(),
            luminaires: false,
            guiding: Guiding::Off,
            caustics: true,
        })
    }

    fn of_path_tracer<'a>(name: &str, choices: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut entry = Self {
            name: name.into(),
            graph: None,
            light_sampling: LightSampling::default(),
            luminaires: false,
            guiding: Guiding::Off,
            caustics: true,
        };
        for choice in choices {
            if choice == "luminaires" {
                entry.luminaires = true;
                continue;
            } else if choice == "guided" {
                entry.guiding = Guiding::On;
                continue;
            } else if choice == "no-caustics" {
                entry.caustics = false;
                continue;
            }
            let help = || {
                format!(
                    "choose luminaires, guided, no-caustics, or one of {}",
                    LightSampling::NAMES.map(|it| it.0).join(", ")
                )
            };
            let mode = LightSampling::NAMES.iter().find(|it| it.0 == choice);
            entry.light_sampling =
                mode.ok_or_else(|| refusal(name, format!("the path tracer has no mode \"{choice}\""), help()))?.1;
        }
        if entry.guiding == Guiding::On && (entry.luminaires || entry.light_sampling != LightSampling::Tree) {
            return Err(refusal(
                name,
                "guiding needs the light tree, and takes no luminaires".into(),
                "leave out guided".into(),
            ));
        }
        Ok(entry)
    }

    pub(crate) fn settings(&self, shared: &Settings) -> Settings {
        let mut settings = shared.clone();
        (settings.graph, settings.light_sampling) = (self.graph.clone(), self.light_sampling);
        (settings.luminaires, settings.guiding) = (self.luminaires, self.guiding);
        settings.caustics &= self.caustics;
        settings
    }
}
