//! Taking the user from a problem to the place where it can be repaired.

use crate::layout::Tab;
use crate::session::{Problem, Repair, Request, Session};
use crate::{dialogs, modal};
use ludus_graph::document::Configuration;
use ludus_project::graph::Site;
use ludus_project::graph::tracing::Trail;
use ludus_project::picking::Sight;

/// Offers the problem's repair, or shows its node, port or field. A problem with no node leads to its line of source.
pub fn go_to_problem(session: &mut Session, problem: &Problem) {
    match &problem.repair {
        Some(Repair::PlaceLuminaire) => offer_luminaire(session),
        Some(Repair::OpenMaterial(id)) => session.open_material(id),
        None => {}
    }
    let Some((location, _)) = &problem.in_graph else { return };
    let Some((site, card)) = problem.card().filter(|(site, _)| session.graphs().configuration(site).is_some()) else {
        let text = session.graphs().texts().get(&location.source);
        let range = text.and_then(|text| problem.range_in(&location.source, text)).map(|it| it.start..it.start);
        return session.requests.extend(text.map(|_| Request::Source { file: location.source.clone(), range }));
    };
    let root = Site { file: session.graphs().root().into(), configuration: session.draft_order().configuration };
    let trails =
        location.instance.iter().map(|path| Trail::of_path(root.clone(), path).0).chain([session.place.trail.clone()]);
    let leads_there = |trail: &Trail| trail.sites(session.graphs()).get(trail.nodes.len()) == Some(&site);
    let trail = Vec::from_iter(trails).into_iter().find(leads_there).unwrap_or(Trail::at(site.clone()));
    session.reveal_node(trail, &card);
    session.place.ringed = location
        .port
        .as_ref()
        .map(|port| (format!("{card}.{port}"), location.direction == Some("input") || card == Configuration::OUTPUTS));
    if location.field.is_some() && session.graphs().node(&site, &card).is_some() {
        dialogs::graph::details(session, location.field.clone());
    }
    session.active = Tab::Canvas;
}

fn offer_luminaire(session: &mut Session) {
    let title = if session.draft().world.luminaires.is_empty() { "Add Luminaire" } else { "Fit Luminaire" };
    let text = "It will hang under whatever lies above the view, face down, and have a size that suits the World.";
    modal::offer(session, title, text.into(), move |session| {
        let (Some(loaded), up) = (session.scene.loaded.clone(), session.orbit.up) else { return };
        let view = Sight { camera: session.orbit.camera.clone(), size: glam::Vec2::ONE }.ray(glam::DVec2::splat(0.5));
        let fitted =
            session.edit_world(title, |world| Ok(ludus_project::luminaires::fit(world, loaded.scene(), view, up)));
        session.select(fitted.into_iter().flatten().collect());
    });
}
