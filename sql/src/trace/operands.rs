//! The expressions directly within an operator.

use sqlparser::ast::{Expr, InTarget, JsonPathElem};

/// Adds the operands of `expr`, or returns false if it is not a plain operator or a literal.
pub fn push_operands<'e>(expr: &'e Expr, into: &mut Vec<&'e Expr>) -> bool {
    let mut push = |operands: &[&'e Expr]| into.extend(operands);
    match expr {
        Expr::Value(_) | Expr::TypedString(_) | Expr::Prefixed { .. } | Expr::Wildcard(_) => {}
        Expr::IsFalse(expr)
        | Expr::IsNotFalse(expr)
        | Expr::IsTrue(expr)
        | Expr::IsNotTrue(expr)
        | Expr::IsNull(expr)
        | Expr::IsNotNull(expr)
        | Expr::IsUnknown(expr)
        | Expr::IsNotUnknown(expr)
        | Expr::OuterJoin(expr)
        | Expr::Prior(expr)
        | Expr::IsJson { expr, .. }
        | Expr::IsNormalized { expr, .. }
        | Expr::UnaryOp { expr, .. }
        | Expr::Convert { expr, .. }
        | Expr::Cast { expr, .. }
        | Expr::Extract { expr, .. }
        | Expr::Ceil { expr, .. }
        | Expr::Floor { expr, .. }
        | Expr::Collate { expr, .. }
        | Expr::Named { expr, .. } => push(&[expr]),
        Expr::IsDistinctFrom(left, right)
        | Expr::IsNotDistinctFrom(left, right)
        | Expr::BinaryOp { left, right, .. }
        | Expr::AnyOp { left, right, .. }
        | Expr::AllOp { left, right, .. }
        | Expr::Like { expr: left, pattern: right, .. }
        | Expr::ILike { expr: left, pattern: right, .. }
        | Expr::SimilarTo { expr: left, pattern: right, .. }
        | Expr::RLike { expr: left, pattern: right, .. }
        | Expr::AtTimeZone { timestamp: left, time_zone: right }
        | Expr::Position { expr: left, r#in: right }
        | Expr::In { expr: left, target: InTarget::Unnest(right), .. } => push(&[right, left]),
        Expr::In { expr, target: InTarget::List(list), .. } => {
            into.extend(list.iter().chain([&**expr]));
        }
        Expr::Between { expr, low, high, .. } => push(&[high, low, expr]),
        Expr::MemberOf(member) => push(&[&member.array, &member.value]),
        Expr::Interval(interval) => push(&[&interval.value]),
        Expr::Substring { expr, substring_from, substring_for, .. } => {
            into.extend(substring_from.iter().chain(substring_for).chain([expr]).map(|it| &**it));
        }
        Expr::Trim { expr, trim_what, trim_characters, .. } => {
            into.extend(trim_what.iter().chain([expr]).map(|it| &**it));
            into.extend(trim_characters.iter().flatten());
        }
        Expr::Overlay { expr, overlay_what, overlay_from, overlay_for } => {
            push(&[expr, overlay_what, overlay_from]);
            into.extend(overlay_for.as_deref());
        }
        Expr::JsonAccess { value, path } => {
            push(&[value]);
            into.extend(path.path.iter().filter_map(|step| match step {
                JsonPathElem::Bracket { key } | JsonPathElem::ColonBracket { key } => Some(key),
                JsonPathElem::Dot { .. } => None,
            }));
        }
        Expr::GroupingSets(sets) | Expr::Cube(sets) | Expr::Rollup(sets) => {
            into.extend(sets.iter().flatten());
        }
        Expr::Map(map) => into.extend(map.entries.iter().flat_map(|it| [&*it.key, &*it.value])),
        _ => return false,
    }
    true
}
