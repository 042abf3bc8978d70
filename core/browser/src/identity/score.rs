//! How much a candidate is like the recorded element: a weighted similarity over many properties.

use super::{
    caption::{self, Change},
    facts::{Candidate, Identity, Mark},
    words::{is_generated, overlap, steady_words, words},
};

/// A property that the candidate lacks counts against it only half as much as one that differs.
const ABSENCE: f32 = 0.5;
/// Pixels at which two places have nothing in common.
const FAR: f32 = 600.0;

/// One property of the recorded element. `similarity` is None if the candidate lacks it.
struct Property {
    name: &'static str,
    weight: f32,
    similarity: Option<f32>,
}

pub struct Score {
    /// From 0 to 1.
    pub value: f32,
    /// The same without the caption.
    pub without_caption: f32,
    pub without_place: f32,
    /// The weight of what agrees, leaving out what any control in its place would have too.
    pub support: f32,
    /// The properties that are the same, the weightiest first.
    pub agreed: Vec<&'static str>,
}

pub fn is_translated(was: &Identity, is: &Identity) -> bool {
    !was.language.is_empty() && !is.language.is_empty() && was.language != is.language
}

/// A caption may move, as from a label to a placeholder, or from the text to a tooltip.
pub fn caption_change(was: &Identity, is: &Identity) -> Change {
    let kept = is.captions().map(|now| caption::change(was.caption(), now));
    let promoted = was.captions().map(|old| caption::change(old, is.caption()));
    let least = kept.chain(promoted).filter(|_| !was.caption().is_empty() && !is.caption().is_empty());
    let of_unnamed =
        || if was.caption() == is.caption() && was.name == is.name { Change::None } else { Change::Reworded };
    least.reduce(|one, other| if other < one { other } else { one }).unwrap_or_else(of_unnamed)
}

/// The address without its ids and tokens.
pub fn destination_pattern(destination: &str) -> Vec<&str> {
    let parts = destination.split(['/', '?', '&', '=', '#']).filter(|part| !part.is_empty());
    parts.map(|part| if is_generated(part) { "*" } else { part }).collect()
}

pub fn kind_similarity(was: &Identity, is: &Identity) -> f32 {
    const FAMILIES: [&[&str]; 3] = [
        &["button", "link", "menuitem", "tab", ""],
        &["textbox", "searchbox", "combobox", "spinbutton"],
        &["checkbox", "switch", "menuitemcheckbox"],
    ];
    let is_akin = FAMILIES.iter().any(|family| family.contains(&&*was.role) && family.contains(&&*is.role));
    match (was.role == is.role, was.tag == is.tag) {
        (true, true) => 1.0,
        (true, false) => 0.8,
        _ if is_akin => 0.5,
        _ => 0.0,
    }
}

/// Names in code are alike by their parts, as `genres_add_link` and `genres_add` are. Only an exact one is full.
fn name_similarity(was: &str, is: &str) -> Option<f32> {
    (!is.is_empty()).then(|| if was == is { 1.0 } else { 0.6 * overlap(&words(was), &words(is)) })
}

fn text_similarity(was: &str, is: &str) -> f32 {
    if was == is { 1.0 } else { overlap(&steady_words(was), &steady_words(is)) }
}

fn place_similarity(was: &[i32], is: &[i32]) -> Option<f32> {
    let (&[x, y, width, height], &[new_x, new_y, new_width, new_height]) = (was, is) else { return None };
    let nearness = 1.0 - (((x - new_x) as f32).hypot((y - new_y) as f32) / FAR).min(1.0);
    let ratio = |one: i32, other: i32| one.min(other).max(1) as f32 / one.max(other).max(1) as f32;
    Some(0.75 * nearness * nearness + 0.25 * ratio(width, new_width) * ratio(height, new_height))
}

fn properties(was: &Identity, candidate: &Candidate, change: Change) -> Vec<Property> {
    let is = &candidate.identity;
    let mut all = Vec::new();
    let mut add = |name, weight: f32, is_recorded: bool, similarity: Option<f32>| {
        all.extend(is_recorded.then_some(Property { name, weight, similarity }));
    };
    // A mark that others had too says little.
    let weight_of = |mark, weight: f32| if was.shared.contains(&mark) { weight / 3.0 } else { weight };
    let has_words = !is_translated(was, is);
    let listed = |list: &[String], similarity| (!list.is_empty()).then_some(similarity);

    let best_caption = is.captions().map(|now| caption::similarity(was.caption(), now)).reduce(f32::max);
    let caption = if change == Change::None { Some(1.0) } else { best_caption };
    add("caption", 4.0, has_words && !was.caption().is_empty(), caption);
    add("icon", 1.5, was.caption().is_empty() && !was.name.is_empty(), Some(f32::from(was.name == is.name)));
    add("row", 3.0, !was.key.is_empty(), Some(f32::from(candidate.has_key_of(was))));
    add("test id", weight_of(Mark::TestId, 3.0), !was.test_id.is_empty(), name_similarity(&was.test_id, &is.test_id));
    let id_weight = if was.id.split(['-', '_', ':']).any(is_generated) && was.id != is.id { 0.5 } else { 2.0 };
    add("id", weight_of(Mark::Id, id_weight), !was.id.is_empty(), name_similarity(&was.id, &is.id));
    let field_name = name_similarity(&was.field_name, &is.field_name);
    add("field name", weight_of(Mark::FieldName, 2.0), !was.field_name.is_empty(), field_name);
    let is_same_pattern = destination_pattern(&was.destination) == destination_pattern(&is.destination);
    let destination = if was.destination == is.destination { 1.0 } else { 0.6 * f32::from(is_same_pattern) };
    let destination = (!is.destination.is_empty()).then_some(destination);
    add("destination", weight_of(Mark::Destination, 2.0), !was.destination.is_empty(), destination);
    add("role", 1.2, true, Some(kind_similarity(was, is)));
    let section = (!is.section.is_empty()).then(|| text_similarity(&was.section, &is.section));
    add("section", 1.2, has_words && !was.section.is_empty(), section);
    add("container", 1.2, !was.within.is_empty(), listed(&is.within, overlap(&was.within, &is.within)));
    let classes = listed(&is.classes, overlap(&was.classes, &is.classes));
    add("classes", weight_of(Mark::Classes, 1.2), !was.classes.is_empty(), classes);
    let sides = was.beside.iter().zip(&is.beside).map(|(old, new)| text_similarity(old, new));
    add("neighbours", 1.0, has_words && was.beside.iter().any(|text| !text.is_empty()), Some(sides.sum::<f32>() / 2.0));
    add("place", 1.0, !was.place.is_empty(), place_similarity(&was.place, &is.place));
    add("type", 0.8, !was.r#type.is_empty(), Some(f32::from(was.r#type == is.r#type)));
    for (name, old, new) in [("placeholder", &was.placeholder, &is.placeholder), ("title", &was.title, &is.title)] {
        let is_recorded = has_words && !old.is_empty() && old != was.caption();
        add(name, 0.8, is_recorded, (!new.is_empty()).then(|| text_similarity(old, new)));
    }
    all
}

fn mean<'a>(properties: impl Iterator<Item = &'a Property>) -> f32 {
    let (sum, total) = properties.fold((0.0, 0.0), |(sum, total), property| match property.similarity {
        Some(similarity) => (sum + property.weight * similarity, total + property.weight),
        None => (sum, total + property.weight * ABSENCE),
    });
    sum / total
}

pub fn score(was: &Identity, candidate: &Candidate, change: Change) -> Score {
    let properties = properties(was, candidate, change);
    let without = |name| mean(properties.iter().filter(|property| property.name != name));
    let is_telling = |it: &&Property| !["caption", "role", "place", "type"].contains(&it.name);
    Score {
        value: mean(properties.iter()),
        without_caption: without("caption"),
        without_place: without("place"),
        support: properties.iter().filter(is_telling).map(|it| it.weight * it.similarity.unwrap_or(0.0)).sum(),
        agreed: properties.iter().filter(|it| it.similarity >= Some(0.99)).map(|it| it.name).collect(),
    }
}
