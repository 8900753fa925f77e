use chrono::{Months, NaiveDate, TimeDelta};

use super::{Comparison, Operator};
use crate::Time;

/// The stretch of time that a date in a query stands for: `2026-03` is all of that March, in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    pub start: Time,
    /// The first instant after it.
    pub end: Time,
}

impl Period {
    /// Reads `YYYY-MM-DDThh:mm:ss`, which may stop after any part, or `-30d` for the time since then.
    pub fn parse(text: &str, now: Time) -> Option<Self> {
        if let Some(ago) = text.strip_prefix('-') {
            let count = ago.get(..ago.len().checked_sub(1)?)?.parse::<u16>().ok()?.into();
            let length = match ago.chars().last()?.to_ascii_lowercase() {
                'h' => TimeDelta::try_hours(count),
                'd' => TimeDelta::try_days(count),
                'w' => TimeDelta::try_weeks(count),
                _ => None,
            };
            let end = now.checked_add_signed(TimeDelta::try_seconds(1)?)?;
            return Some(Self { start: now.checked_sub_signed(length?)?, end });
        }
        let parts = text.trim_end_matches(['Z', 'z']).split(['-', '/', 'T', 't', ' ', ':']);
        let parts = parts.map(|part| part.parse::<u16>().ok()).collect::<Option<Vec<_>>>()?;
        let part = |index: usize, default| parts.get(index).map_or(default, |&n| u32::from(n));
        let year = parts.first().filter(|year| (1000..=9999).contains(*year))?;
        let start = NaiveDate::from_ymd_opt((*year).into(), part(1, 1), part(2, 1))?
            .and_hms_opt(part(3, 0), part(4, 0), part(5, 0))?
            .and_utc();
        let end = match parts.len() {
            1 => start.checked_add_months(Months::new(12)),
            2 => start.checked_add_months(Months::new(1)),
            count => {
                let seconds = [86_400, 3_600, 60, 1].get(count - 3)?;
                start.checked_add_signed(TimeDelta::try_seconds(*seconds)?)
            }
        };
        Some(Self { start, end: end? })
    }
}

impl Comparison<Period> {
    /// `:` and `=` mean within the period; `<` and `>` compare with its start.
    pub fn accepts(&self, time: Time) -> bool {
        let Period { start, end } = self.value;
        match self.operator {
            Operator::Has | Operator::Is => start <= time && time < end,
            Operator::AtMost => time < end,
            operator => operator.accepts(time.cmp(&start)),
        }
    }
}
