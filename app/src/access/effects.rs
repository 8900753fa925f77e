//! Who would gain and lose by a grant.

use cairn_shared::access::Resource;
use cairn_shared::explain::{Effect as Outcome, Effects, GrantChanges};
use cairn_shared::problem::Problem;
use cairn_shared::record::GrantRecord;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::resource_name;
use crate::ui::parts::{all, block, icon, list, live, paragraph, span, when};
use crate::ui::{Glyph, level_badge, problem_notice};
use crate::{api, format};

pub async fn change(grant: GrantRecord, dry_run: bool) -> Result<Effects, Problem> {
    api::post("/grant-changes", &GrantChanges { grants: vec![grant], dry_run }).await
}

/// Follows the grant, which is `None` while its form is incomplete.
pub fn preview(grant: Memo<Option<GrantRecord>>) -> AnyView {
    let answer = RwSignal::new(None);
    Effect::new(move || {
        answer.set(None);
        let Some(asked) = grant.get() else { return };
        spawn_local(async move {
            let effects = change(asked.clone(), true).await;
            if grant.try_get_untracked().flatten() == Some(asked) {
                answer.set(Some(effects));
            }
        });
    });
    let content = move || match (grant.get(), answer.get()) {
        (None, _) => paragraph("muted", "Fill in the form to see who would gain access."),
        (_, None) => paragraph("muted", "Working it out…"),
        (_, Some(Err(problem))) => problem_notice(&problem),
        (Some(grant), Some(Ok(Effects { effects }))) if effects.is_empty() => paragraph(
            "",
            match grant.delete {
                true => {
                    "Nobody loses anything: whoever it covers has this access in another way too."
                }
                false => "Nobody gains anything now: whoever it covers has this access already.",
            },
        ),
        (_, Some(Ok(Effects { effects }))) => list("", effects.iter().map(outcome).collect()),
    };
    let lead =
        block("cell report-lead", vec![icon(Glyph::EYE), paragraph("", "What would change")]);
    view! {
        <div class="report effects" role="region" aria-label="Preview" aria-live="polite" tabindex="0">
            {vec![lead, live(content)]}
        </div>
    }
    .into_any()
}

fn outcome(effect: &Outcome) -> AnyView {
    let (class, verb) =
        if effect.gained { ("after grow", "gain") } else { ("before grow", "lose") };
    let holds_entries = matches!(effect.on, Resource::Entry(_) | Resource::Catalog);
    let reach = match holds_entries && effect.entries > 1 {
        true => format!(" ({})", format::entries(effect.entries)),
        false => String::new(),
    };
    let text = format!(
        "{} {verb}{} the role {} on {}{reach}",
        format::people(effect.people),
        if effect.people == 1 { "s" } else { "" },
        effect.role.as_str().replace('_', " "),
        resource_name(&effect.on),
    );
    all(vec![
        block(
            "cell",
            vec![span(class, &text), when(holds_entries, || level_badge(effect.classification))],
        ),
        paragraph("muted", &format::names(&effect.members, effect.people)),
    ])
}
