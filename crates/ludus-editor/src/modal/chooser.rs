//! A list that typing narrows: Quick Add, Quick Open, Find Node, symbols and references.

use crate::preferences::remember;
use crate::session::{Request, Session};
use crate::{theme, widgets};
use eframe::egui::{self, Key, Modifiers, RichText, Ui};

const MOST_SHOWN: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Choice {
    pub title: String,
    pub detail: String,
    /// A list whose choices have categories also offers pins, and remembers the latest choices.
    pub category: &'static str,
    /// Why it cannot be chosen.
    pub refusal: Option<String>,
}

impl Choice {
    pub fn new(title: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { title: title.into(), detail: detail.into(), ..Self::default() }
    }

    /// Ranks how well the choice matches, where lower is better. It gives `None` unless every typed word occurs.
    fn rank(&self, typed: &str) -> Option<u8> {
        let (title, all) = (
            self.title.to_lowercase(),
            format!("{} {} {}", self.title, self.title.replace(' ', ""), self.detail).to_lowercase(),
        );
        let tests = [title == typed, title.starts_with(typed), title.contains(typed)];
        typed
            .split_whitespace()
            .all(|word| all.contains(word))
            .then(|| tests.iter().filter(|holds| !**holds).count() as u8)
    }

    fn row(&self, ui: &mut Ui, is_selected: bool) -> egui::Response {
        let (mut job, font) = (egui::text::LayoutJob::default(), egui::TextStyle::Body.resolve(ui.style()));
        job.append(
            &self.title,
            0.0,
            egui::TextFormat::simple(font.clone(), if self.refusal.is_some() { theme::MUTED } else { theme::TEXT }),
        );
        let (detail, color) = self.refusal.as_ref().map_or((&self.detail, theme::MUTED), |it| (it, theme::WARNING));
        job.append(detail, 10.0, egui::TextFormat::simple(font, color));
        widgets::named(widgets::item(ui, is_selected, job), &format!("Choose {}", self.title)).on_hover_text(detail)
    }
}

fn categories(ui: &mut Ui, found: &[&Choice], chosen: &mut &'static str) {
    let mut all = Vec::from_iter(found.iter().map(|it| it.category).chain([*chosen]).filter(|it| !it.is_empty()));
    all.sort_unstable();
    all.dedup();
    ui.horizontal_wrapped(|ui| {
        for category in [""].into_iter().chain(all) {
            let count = found.iter().filter(|it| category.is_empty() || it.category == category).count();
            ui.selectable_value(
                chosen,
                category,
                format!("{} {count}", if category.is_empty() { "All" } else { category }),
            );
        }
    });
}

pub fn choose<T: 'static>(
    session: &mut Session,
    title: &str,
    all: Vec<(Choice, T)>,
    then: impl Fn(&mut Session, &T) + 'static,
) {
    let (mut typed, mut category, mut current) = (String::new(), "", 0);
    let has_categories = all.iter().any(|(it, _)| !it.category.is_empty());
    super::open(session, title, 560.0, move |ui, session| {
        let [up, down] = [Key::ArrowUp, Key::ArrowDown]
            .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
        let (before, is_entered) = (typed.clone(), super::first_field(ui, "Search", &mut typed));
        let (words, preferences) = (typed.trim().to_lowercase(), &mut session.preferences);
        let mut found = Vec::from_iter(all.iter().filter(|(it, _)| it.rank(&words).is_some()));
        if has_categories {
            categories(ui, &Vec::from_iter(found.iter().map(|(it, _)| it)), &mut category);
        }
        found.retain(|(it, _)| category.is_empty() || it.category == category);
        let lateness = |it: &Choice| {
            preferences
                .recent_nodes
                .iter()
                .take(3)
                .position(|title| has_categories && *title == it.title)
                .unwrap_or(usize::MAX)
        };
        found.sort_by_key(|(it, _)| {
            (it.refusal.is_some(), it.rank(&words), !preferences.pinned_nodes.contains(&it.title), lateness(it))
        });
        current = if typed == before {
            (current + down).saturating_sub(up).min(found.len().min(MOST_SHOWN).saturating_sub(1))
        } else {
            0
        };
        let mut chosen = found.get(current).filter(|_| is_entered).copied();
        egui::ScrollArea::vertical().max_height(240.0).min_scrolled_height(240.0).auto_shrink(false).show(ui, |ui| {
            for (index, pair @ (choice, _)) in found.iter().take(MOST_SHOWN).enumerate() {
                ui.horizontal(|ui| {
                    let is_pinned = preferences.pinned_nodes.contains(&choice.title);
                    let star = egui::Button::new(RichText::new("★").color(if is_pinned {
                        theme::SELECTED
                    } else {
                        theme::LINE
                    }))
                    .frame(false);
                    if has_categories
                        && widgets::named(ui.add(star), &format!("Pin {}", choice.title)).clicked()
                        && !preferences.pinned_nodes.remove(&choice.title)
                    {
                        preferences.pinned_nodes.insert(choice.title.clone());
                    }
                    let row = choice.row(ui, index == current);
                    chosen = chosen.or(row.clicked().then_some(*pair));
                    if index == current && (up + down > 0 || typed != before) {
                        row.scroll_to_me(None);
                    }
                });
            }
            match found.len() {
                0 => widgets::hint(ui, "Nothing matches."),
                count if count > MOST_SHOWN => {
                    widgets::hint(ui, format!("And {} more. Type to narrow them.", count - MOST_SHOWN))
                }
                _ => {}
            }
        });
        let Some((choice, value)) = chosen.filter(|(it, _)| it.refusal.is_none()) else { return false };
        if has_categories {
            remember(&mut preferences.recent_nodes, choice.title.clone());
        }
        then(session, value);
        true
    });
}

pub fn quick_open(session: &mut Session) {
    let files = session
        .graphs()
        .texts()
        .keys()
        .map(|name| (Choice::new(name.rsplit('/').next().unwrap_or(name), name), name.clone()));
    choose(session, "Quick Open", Vec::from_iter(files), |session, file| {
        session.requests.push(Request::Source { file: file.clone(), range: None })
    });
}
