use leptos::prelude::*;

pub struct Crumb {
    pub name: String,
    /// None for a name that cannot be opened.
    pub href: Option<String>,
}

#[component]
pub fn Breadcrumb(crumbs: Vec<Crumb>) -> impl IntoView {
    let crumb = |Crumb { name, href }| match href {
        Some(href) => view! {
            <li>
                <a class="truncate" href=href>
                    {name}
                </a>
            </li>
        }
        .into_any(),
        None => view! {
            <li>
                <span class="truncate">{name}</span>
            </li>
        }
        .into_any(),
    };
    view! {
        <nav class="breadcrumb" aria-label="Breadcrumb">
            <ol>{crumbs.into_iter().map(crumb).collect_view()}</ol>
        </nav>
    }
}
