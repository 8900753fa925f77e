//! The arguments that are units, such as `DAY`, and not columns.

use sqlparser::ast::Expr;

use crate::dialect::System;

const UNITS: &str = "year yy yyyy yr isoyear quarter qq q qtr month mm m mon week wk ww w isoweek \
    iso_week weekiso weekday dayofweek dayofweekiso dow dw dayofyear doy dy y day dd d date hour hh \
    h hr minute mi min n second ss s sec millisecond ms microsecond us mcs nanosecond ns epoch \
    epoch_second epoch_millisecond decade century millennium";

/// The position of the argument of `function` that is a unit, if one is.
pub fn unit_position(system: System, function: &str, arguments: &[&Expr]) -> Option<usize> {
    if matches!(system, System::Postgres | System::DuckDb) {
        return None;
    }
    let last = arguments.len().checked_sub(1)?;
    let may_trail = match (function, arguments.len()) {
        // The second is a form, such as NFKC.
        ("normalize" | "normalize_and_casefold", 2) => return Some(last),
        ("date_diff" | "datetime_diff" | "time_diff" | "timestamp_diff", 3)
        | ("date_trunc" | "datetime_trunc" | "time_trunc" | "timestamp_trunc", 2) => true,
        ("datetime_trunc" | "timestamp_trunc", 3) => return Some(1),
        ("last_day", 2) => return Some(last),
        ("dateadd" | "date_add" | "timeadd" | "timestampadd" | "timestampdiff", 3)
        | ("datediff" | "datediff_big" | "timediff" | "date_bucket", 3)
        | ("datepart" | "date_part" | "datename" | "datetrunc", 2) => false,
        _ => return None,
    };
    let first = arguments.first()?;
    match system {
        System::BigQuery => may_trail.then_some(last),
        _ if is_unit(first) || matches!(first, Expr::Value(_)) => Some(0),
        System::Generic if may_trail && is_unit(arguments.last()?) => Some(last),
        _ => None,
    }
}

fn is_unit(expr: &Expr) -> bool {
    let Expr::Identifier(ident) = expr else { return false };
    let word = ident.value.to_ascii_lowercase();
    UNITS.split(' ').any(|unit| unit == word || Some(unit) == word.strip_suffix('s'))
}
