//! Predicates such as `type=table`: their keys, and what each operator means for each.

use std::cmp::Ordering;

use super::{Period, SyntaxError};
use crate::Time;
use crate::classification::Classification;

#[derive(Debug, Clone, PartialEq)]
pub enum Predicate {
    Text(TextField, TextTest),
    Label {
        key: TextTest,
        value: Option<TextTest>,
    },
    /// Entries with an aspect whose type passes the test.
    HasAspect(TextTest),
    /// `path` is part of `type.field`.
    AspectValue {
        path: String,
        comparison: Comparison<String>,
    },
    Classification(Comparison<Classification>),
    Time(TimeField, Comparison<Period>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextField {
    Name,
    DisplayName,
    Id,
    Parent,
    Project,
    System,
    Type,
    Location,
    Column,
    Description,
    Owner,
    Term,
    Domain,
    Layer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeField {
    Created,
    Updated,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextTest {
    pub text: String,
    /// All of the value (`=`), or a part of it (`:`).
    pub whole: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison<T> {
    pub operator: Operator,
    pub value: T,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    /// `:`
    Has,
    /// `=`
    Is,
    Below,
    AtMost,
    Above,
    AtLeast,
}

impl Operator {
    pub(super) fn from_sign(sign: &str) -> Option<Self> {
        Some(match sign {
            "=" | "==" => Self::Is,
            "<" => Self::Below,
            "<=" | "=<" => Self::AtMost,
            ">" => Self::Above,
            ">=" | "=>" => Self::AtLeast,
            _ => return None,
        })
    }

    /// Whether a value passes, given how it stands to the one in the query.
    pub fn accepts(self, found: Ordering) -> bool {
        match self {
            Self::Has | Self::Is => found.is_eq(),
            Self::Below => found.is_lt(),
            Self::AtMost => found.is_le(),
            Self::Above => found.is_gt(),
            Self::AtLeast => found.is_ge(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Text(TextField),
    Time(TimeField),
    Label,
    Aspect,
    Classification,
    Organization,
}

impl Key {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word.to_ascii_lowercase().as_str() {
            "name" => Self::Text(TextField::Name),
            "displayname" => Self::Text(TextField::DisplayName),
            "fully_qualified_name" | "fqn" => Self::Text(TextField::Id),
            "parent" => Self::Text(TextField::Parent),
            "projectid" => Self::Text(TextField::Project),
            "system" => Self::Text(TextField::System),
            "type" => Self::Text(TextField::Type),
            "location" => Self::Text(TextField::Location),
            "column" => Self::Text(TextField::Column),
            "description" => Self::Text(TextField::Description),
            "owner" => Self::Text(TextField::Owner),
            "term" => Self::Text(TextField::Term),
            "domain" => Self::Text(TextField::Domain),
            "layer" => Self::Text(TextField::Layer),
            "createtime" => Self::Time(TimeField::Created),
            "updatetime" => Self::Time(TimeField::Updated),
            "label" | "labels" => Self::Label,
            "aspect" | "has" => Self::Aspect,
            "classification" => Self::Classification,
            "orgid" => Self::Organization,
            _ => return None,
        })
    }
}

pub(super) enum Fault {
    Operator,
    Value(String),
}

impl Fault {
    pub fn place(self, key_index: usize, value_index: usize) -> SyntaxError {
        match self {
            Self::Operator => {
                SyntaxError::at(key_index, "text has no order: compare it with `:` or `=`")
            }
            Self::Value(message) => SyntaxError::at(value_index, message),
        }
    }
}

fn text_test(operator: Operator, text: &str) -> Result<TextTest, Fault> {
    match operator {
        Operator::Has | Operator::Is => {
            Ok(TextTest { text: text.to_owned(), whole: operator == Operator::Is })
        }
        _ => Err(Fault::Operator),
    }
}

pub(super) fn label_key(operator: Operator, key: &str) -> Predicate {
    Predicate::Label {
        key: TextTest { text: key.into(), whole: operator == Operator::Is },
        value: None,
    }
}

/// `inner` is the label key or aspect path, and the operator after it, in forms with two operators.
pub(super) fn build(
    key: Key,
    operator: Operator,
    inner: Option<&(String, Operator)>,
    value: &str,
    now: Time,
) -> Result<Predicate, Fault> {
    let exactly = |text: &str| TextTest { text: text.to_owned(), whole: true };
    Ok(match (key, inner) {
        (Key::Text(field @ (TextField::Type | TextField::System | TextField::Location)), _) => {
            Predicate::Text(field, TextTest { whole: true, ..text_test(operator, value)? })
        }
        (Key::Text(field), _) => Predicate::Text(field, text_test(operator, value)?),
        (Key::Organization, _) => {
            Predicate::Label { key: exactly("orgid"), value: Some(text_test(operator, value)?) }
        }
        (Key::Label, None) => Predicate::Label { key: text_test(operator, value)?, value: None },
        (Key::Label, Some((label, inner))) => {
            let mut test = text_test(*inner, value)?;
            test.whole |= text_test(operator, label)?.whole;
            Predicate::Label { key: exactly(label), value: Some(test) }
        }
        (Key::Aspect, None) => Predicate::HasAspect(text_test(operator, value)?),
        (Key::Aspect, Some((path, inner))) => Predicate::AspectValue {
            path: text_test(operator, path)?.text,
            comparison: Comparison { operator: *inner, value: value.to_owned() },
        },
        (Key::Classification, _) => {
            let value = value.parse().map_err(Fault::Value)?;
            Predicate::Classification(Comparison { operator, value })
        }
        (Key::Time(field), _) => {
            let value = Period::parse(value, now).ok_or_else(|| {
                Fault::Value(format!(
                    "`{value}` is not a date; write one like 2026, 2026-03-01, 2026-03-01T14:30 or -30d"
                ))
            })?;
            Predicate::Time(field, Comparison { operator, value })
        }
    })
}
