//! Roles, durations and handling rules, as people read them.

use cairn_shared::Time;
use cairn_shared::access::{Resource, Role};
use cairn_shared::classification::Classification;
use chrono::TimeDelta;
use leptos::prelude::*;
use serde_json::Value;

use crate::form::Form;
use crate::format;
use crate::ui::Glyph;
use crate::ui::parts::{block, icon, list, section, span};

const DURATIONS: [u32; 8] = [1, 7, 14, 30, 60, 90, 180, 365];

/// What a role lets someone do.
pub fn ability(role: Role) -> &'static str {
    match role {
        Role::Viewer => "Find it and see its metadata",
        Role::Reader => "Read the data",
        Role::Writer => "Read and write the data",
        Role::Steward => "Edit its metadata",
        Role::Owner => "Own it and grant access",
        Role::Admin => "Manage everything in it",
        Role::MaskedReader => "Read its columns masked",
        Role::FineGrainedReader => "Read its columns in full",
    }
}

pub fn resource_name(on: &Resource) -> String {
    match on {
        Resource::Catalog => "the whole catalog".to_owned(),
        Resource::Entry(id) => id.last_segment().to_owned(),
        Resource::AspectType(id) => format!("the aspect type {id}"),
        Resource::PolicyTag(id) => format!("the policy tag {id}"),
    }
}

/// The options of a form's `days`, up to `most`.
pub fn durations(most: u32) -> Vec<(Value, String)> {
    let allowed = DURATIONS.into_iter().filter(|days| *days <= most);
    allowed.map(|days| (days.into(), format::count(days as usize, "day"))).collect()
}

pub fn chosen_days(form: Form) -> Option<u32> {
    form.value.read().get("days")?.as_u64()?.try_into().ok()
}

pub fn chosen_end(form: Form, now: Time) -> Option<Time> {
    Some(now + TimeDelta::days(chosen_days(form)?.into()))
}

pub fn handling(level: Classification) -> AnyView {
    let lead =
        block("caption", vec![icon(Glyph::SHIELD), span("", &format!("Handling {level} data"))]);
    let rules = level.handling().iter().map(|rule| span("", rule)).collect();
    section("handling", "Handling rules", vec![lead, list("", rules)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_and_the_longest_duration_of_every_classification_can_be_chosen() {
        for level in Classification::ALL {
            let offered: Vec<_> =
                durations(level.most_days()).into_iter().map(|(days, _)| days).collect();
            assert!(offered.contains(&level.usual_days().into()));
            assert_eq!(offered.last(), Some(&level.most_days().into()));
        }
    }
}
