//! Searching aspects. Their terms carry their type, and only the types that the caller sees are read.

use cairn_shared::Time;
use cairn_shared::record::FieldType;
use cairn_shared::syntax::{Comparison, Operator, Period, TextTest};

use super::matching::Matcher;
use super::predicates::Needle;
use super::source::{Likeness, Source, Via};
use crate::error::Result;
use crate::index::Space;
use crate::text::fold;

/// Whether a name passes a test, which may put Google's `project.location.` before it.
fn is_named(name: &str, test: &TextTest) -> bool {
    Needle::new(test).accepts(name) || fold(&test.text).ends_with(&format!(".{}", fold(name)))
}

/// A test of the stored values of one field. A value of the wrong kind matches nothing.
fn value_test(
    kind: FieldType,
    comparison: &Comparison<String>,
    now: Time,
) -> Box<dyn Fn(&str) -> bool> {
    let Comparison { operator, value } = comparison.clone();
    match kind {
        FieldType::Int | FieldType::Double => Box::new(move |stored| {
            let whole =
                stored.parse::<i64>().ok().zip(value.parse::<i64>().ok()).map(|(a, b)| a.cmp(&b));
            let order =
                whole.or_else(|| stored.parse::<f64>().ok()?.partial_cmp(&value.parse().ok()?));
            order.is_some_and(|order| operator.accepts(order))
        }),
        FieldType::Datetime => {
            let comparison = Period::parse(&value, now).map(|value| Comparison { operator, value });
            Box::new(move |stored| {
                comparison
                    .as_ref()
                    .zip(stored.parse().ok())
                    .is_some_and(|(c, time)| c.accepts(time))
            })
        }
        _ if matches!(operator, Operator::Has | Operator::Is) => {
            let whole =
                operator == Operator::Is || matches!(kind, FieldType::Enum | FieldType::Bool);
            let needle = Needle::new(&TextTest { text: value, whole });
            Box::new(move |stored| needle.accepts_folded(stored.as_bytes()))
        }
        _ => Box::new(|_| false),
    }
}

impl<'a> Matcher<'a> {
    pub fn aspect_word(
        &self,
        word: &str,
        likeness: Likeness,
        sources: &mut Vec<Source<'a>>,
    ) -> Result<()> {
        let visible = &self.view.sight.aspect_types;
        if visible.is_empty() {
            return Ok(());
        }
        self.view.state.index.prefixed(Space::AspectWord, &format!("{word}\0"), |term, list| {
            let kind =
                term.get(word.len() + 1..).and_then(|kind| visible.get(str::from_utf8(kind).ok()?));
            sources.extend(kind.map(|kind| Source::new(list, Via::Aspect(kind), likeness)));
        })
    }

    pub fn with_aspect(&self, test: &TextTest) -> Result<Vec<Source<'a>>> {
        let mut sources = Vec::new();
        for kind in self.view.sight.aspect_types.iter().filter(|kind| is_named(kind, test)) {
            self.exact(
                Space::AspectValue,
                &format!("{kind}\0"),
                Via::Aspect(kind),
                Likeness::Same,
                &mut sources,
            )?;
        }
        Ok(sources)
    }

    pub fn with_aspect_value(
        &self,
        path: &str,
        comparison: &Comparison<String>,
    ) -> Result<Vec<Source<'a>>> {
        let (state, mut sources) = (self.view.state, Vec::new());
        let path = TextTest { text: path.to_owned(), whole: false };
        for definition in
            self.view.sight.aspect_types.iter().filter_map(|kind| state.aspect_types.get(kind))
        {
            let kind = &definition.id;
            for field in definition
                .fields
                .iter()
                .filter(|field| is_named(&format!("{kind}.{}", field.name), &path))
            {
                let held = field.items.as_deref().unwrap_or(field);
                let accepts = value_test(held.kind, comparison, self.view.now);
                let prefix = format!("{kind}\0{}\0", field.name);
                state.index.prefixed(Space::AspectValue, &prefix, |term, list| {
                    let value =
                        term.get(prefix.len()..).and_then(|value| str::from_utf8(value).ok());
                    sources.extend(
                        value
                            .is_some_and(&accepts)
                            .then(|| Source::new(list, Via::Aspect(kind), Likeness::Same)),
                    );
                })?;
            }
        }
        Ok(sources)
    }
}
