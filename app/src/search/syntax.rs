//! Help with the query syntax: examples, and errors that point at their place.

use cairn_shared::problem::Problem;
use leptos::prelude::*;

use crate::ui::{Notice, with_code};
use crate::{format, links};

const EXAMPLES: [(&str, &str); 18] = [
    ("who bought what last month?", "A question, matched by its meaning"),
    ("net sales", "Words in a name, term, synonym, column or description"),
    ("\"net sales\"", "The words together, in this order"),
    ("sales OR revenue", "Either word"),
    ("orders -staging", "Without a word"),
    ("(orders OR returns) type=table", "Parentheses group"),
    ("name:order", "The name contains this"),
    ("column:(email|phone)", "Has either column; a comma asks for both"),
    ("description:daily", "The description has this word"),
    ("system=bigquery", "In one system"),
    ("owner:finance", "Owned by a person or group"),
    ("term:revenue", "Linked to a business term, or to one below it"),
    ("classification>=confidential", "At least this sensitive"),
    ("domain=sales layer=gold", "In a domain and a layer, its own or inherited"),
    ("label.team=pricing", "Has a label with this value"),
    ("aspect:retention", "Has an aspect of this type"),
    ("aspect:retention.days>90", "An aspect's field, compared as its type"),
    ("updatetime>-30d", "Changed in the last 30 days"),
];

/// How many characters are quoted on each side of a fault.
const CONTEXT: usize = 40;

#[component]
pub fn SyntaxHelp() -> impl IntoView {
    let example = |(query, meaning): (&'static str, &'static str)| {
        view! {
            <div>
                <dt>
                    <a class="link" href=links::search(query)>
                        <code>{query}</code>
                    </a>
                </dt>
                <dd>{meaning}</dd>
            </div>
        }
    };
    view! {
        <p class="muted">
            "Plain words are enough: names match in any case, in part, with a typo and by meaning. Quotes, filters and minus are exact, and only upper-case AND, OR and NOT are operators."
        </p>
        <dl class="syntax">{EXAMPLES.map(example)}</dl>
    }
}

#[component]
pub fn SyntaxProblem(problem: Problem, text: String) -> impl IntoView {
    let position = problem.position.unwrap_or(1);
    let (before, fault, after) = around(&text, position);
    view! {
        <Notice>
            <p>
                {with_code(&format::capitalized(&problem.detail))}
                <span class="muted">{format!(" (character {position})")}</span>
            </p>
            <pre class="fault">{before}<mark>{fault.to_string()}</mark>{after}</pre>
        </Notice>
    }
}

/// Splits text at a character counted from 1. A fault past the end points at a space.
fn around(text: &str, position: usize) -> (String, char, String) {
    let at = position.saturating_sub(1);
    let before = text.chars().take(at).skip(at.saturating_sub(CONTEXT)).collect();
    let mut rest = text.chars().skip(at);
    (before, rest.next().unwrap_or(' '), rest.take(CONTEXT).collect())
}

#[cfg(test)]
mod tests {
    use super::around;

    #[test]
    fn positions_count_characters_and_may_lie_past_the_end() {
        assert_eq!(around("été (x", 5), ("été ".into(), '(', "x".into()));
        assert_eq!(around("a OR", 5), ("a OR".into(), ' ', String::new()));
    }
}
