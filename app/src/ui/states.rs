//! What a view shows while it loads, when it is empty and when it fails.

use cairn_shared::problem::Problem;
use leptos::prelude::*;

use super::{Glyph, Icon, Logo, set_title};
use crate::{format, links};

/// The same picture as `index.html` shows before the app has started.
#[component]
pub fn Splash() -> impl IntoView {
    view! {
        <div class="centered splash">
            <Logo />
        </div>
    }
}

#[component]
pub fn Skeleton() -> impl IntoView {
    view! {
        <div class="skeleton" role="status" aria-label="Loading">
            {(0..6).map(|_| view! { <div></div> }).collect_view()}
        </div>
    }
}

/// Says why there is nothing here; the children offer the next step.
#[component]
pub fn EmptyState(
    glyph: Glyph,
    #[prop(into)] title: String,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            <span class="empty-icon">
                <Icon glyph />
            </span>
            <h2>{title}</h2>
            <p>{text}</p>
            {children.map(|children| view! { <div class="empty-actions">{children()}</div> })}
        </div>
    }
}

#[component]
pub fn Failure(problem: Problem, retry: Callback<()>) -> impl IntoView {
    view! {
        <div role="alert">
            <EmptyState
                glyph=Glyph::ALERT
                title="This did not load"
                text=format::capitalized(&problem.detail)
            >
                <button class="button" on:click=move |_| retry.run(())>
                    "Try again"
                </button>
            </EmptyState>
        </div>
    }
}

/// The one page for what is missing and for what is hidden.
#[component]
pub fn NotFound() -> impl IntoView {
    set_title("Not found");
    view! {
        <div class="page">
            <h1 class="visually-hidden">"Not found"</h1>
            <EmptyState
                glyph=Glyph::SEARCH
                title="Nothing at this address"
                text="It does not exist, or it has not been shared with you. If someone sent you the link, ask them for access."
            >
                <a class="button primary" href=links::SEARCH>
                    "Search the catalog"
                </a>
                <a class="button" href=links::BROWSE>
                    "Browse"
                </a>
            </EmptyState>
        </div>
    }
}

/// A message about something that went wrong, in the flow of a page.
#[component]
pub fn Notice(children: Children) -> impl IntoView {
    view! {
        <div class="notice" role="alert">
            <Icon glyph=Glyph::ALERT />
            <div>{children()}</div>
        </div>
    }
}

/// The catalog's messages quote in backticks.
pub fn with_code(message: &str) -> Vec<AnyView> {
    let part = |(position, text): (usize, &str)| match position % 2 {
        0 => text.to_owned().into_any(),
        _ => view! { <code>{text.to_owned()}</code> }.into_any(),
    };
    message.split('`').enumerate().map(part).collect()
}

pub fn problem_notice(problem: &Problem) -> AnyView {
    let text = with_code(&format::capitalized(&problem.detail));
    view! { <Notice>{text}</Notice> }.into_any()
}
