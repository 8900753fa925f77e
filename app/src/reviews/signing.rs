//! The bar that shows how far a review is, and the dialog that signs it.

use std::sync::Arc;

use cairn_shared::review::{Reader, Review, Verdict};
use leptos::prelude::*;
use serde_json::Value;

use super::progress::Progress;
use crate::access::resource_name;
use crate::form::{self, Form};
use crate::ui::parts::{all, block, button, folded, live, live_text, maybe, paragraph, span, when};
use crate::ui::{modal, person, problem_notice};
use crate::{format, keyboard, remote};

const REVOKED_AT_FIRST: usize = 8;

fn with_verdict(review: &Review, progress: Progress, verdict: Option<Verdict>) -> Vec<Reader> {
    let verdicts = progress.verdicts.read();
    review
        .readers
        .iter()
        .filter(|reader| verdicts.get(&reader.id).copied() == verdict)
        .cloned()
        .collect()
}

pub fn bar(review: Arc<Review>, progress: Progress) -> AnyView {
    let total = review.readers.len();
    let decided = move || progress.verdicts.read().len();
    let status = move || {
        let saving = match (progress.is_saving.get(), progress.problem.read().is_some(), decided())
        {
            (true, ..) => " · Saving…",
            (_, true, _) => " · Not saved",
            (.., 0) => "",
            _ => " · Saved",
        };
        format!("{} of {} decided{saving}", format::number(decided()), format::number(total))
    };
    let buttons = move || {
        if decided() >= total {
            let review = review.clone();
            return button("button primary", "Sign off", move || open(review.clone(), progress));
        }
        let rest = |verb: &str, verdict| {
            let (review, whom) = (review.clone(), if decided() == 0 { "all" } else { "the rest" });
            button("button", &format!("{verb} {whom}"), move || {
                let undecided = with_verdict(&review, progress, None);
                progress.give(undecided.into_iter().map(|reader| reader.id).collect(), verdict);
                request_animation_frame(|| _ = keyboard::focus(".action-bar .primary"));
            })
        };
        all(vec![rest("Revoke", Verdict::Revoke), rest("Keep", Verdict::Keep)])
    };
    let failure = move || {
        maybe(progress.problem.get().map(|problem| {
            block(
                "cell unsaved",
                vec![problem_notice(&problem), button("button", "Try again", remote::reload_all)],
            )
        }))
    };
    let meter = view! { <progress aria-label="Decided" max=total.max(1) value=decided></progress> };
    let status = view! { <p role="status">{live_text(status)}</p> };
    block(
        "action-bar",
        vec![
            live(failure),
            block("review-progress", vec![status.into_any(), meter.into_any()]),
            block("task-buttons", vec![live(buttons)]),
        ],
    )
}

fn open(review: Arc<Review>, progress: Progress) {
    modal::open("Sign off this review", move || {
        let form = Form::new(Value::Null);
        let revoked = with_verdict(&review, progress, Some(Verdict::Revoke));
        let (count, kept) = (revoked.len(), review.readers.len().saturating_sub(revoked.len()));
        let lead = format!(
            "You keep {} and revoke {}. That takes effect now, and the signed record cannot change.",
            format::count(kept, "reader"),
            format::number(count),
        );
        let row = move |at: usize| {
            let Reader { way, other_tables, .. } = revoked.get(at)?;
            let on = resource_name(&way.on);
            let fate = if way.revocable {
                format!("loses {on}")
            } else {
                format!("is referred to the owners of {on}")
            };
            let others =
                format!("Also {} outside this review", format::count(*other_tables, "table"));
            let others = when(*other_tables > 0, || span("badge warning", &others));
            Some(all(vec![block("cell", vec![person(&way.party), span("muted", &fate)]), others]))
        };
        let note = form.slot("note", "Note");
        let rows = vec![
            paragraph("", &lead),
            when(count > 0, || block("recap", vec![folded("lines", count, REVOKED_AT_FIRST, row)])),
            note.row("It becomes part of the record.", form::textarea(note)),
        ];
        form.dialog(rows, "Sign off", move || {
            form.run(async move {
                // A reader may have come or gone, or another owner may have signed.
                progress.sign(form.text("note")).await.inspect_err(|_| remote::reload_all())?;
                form::finish("Review signed");
                Ok(())
            });
        })
    });
}
