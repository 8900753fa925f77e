//! Joins, and the columns that USING and NATURAL make one.

use sqlparser::ast::{Join, JoinConstraint, JoinOperator, TableWithJoins};

use super::Tracer;
use crate::dialect::System;
use crate::limits::{Refusal, Traced};
use crate::relation::{Column, Name, Relation, Unlisted};
use crate::value::{Doubt, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// A shared column comes from both sides.
    Even,
    Left,
    Right,
    /// The other side only filters.
    LeftOnly,
    RightOnly,
    Apply,
}

/// How many listed and unlisted columns were in scope at some point.
type Mark = (usize, usize);

impl Tracer<'_> {
    pub(super) fn from(&mut self, items: &[TableWithJoins]) -> Traced<()> {
        let first = self.mark();
        items.iter().try_for_each(|item| {
            // In BigQuery a comma binds as tightly as JOIN.
            self.joins_from(item, if self.system == System::BigQuery { first } else { self.mark() })
        })
    }

    pub(super) fn joins(&mut self, item: &TableWithJoins) -> Traced<()> {
        self.joins_from(item, self.mark())
    }

    fn joins_from(&mut self, item: &TableWithJoins, start: Mark) -> Traced<()> {
        self.factor(&item.relation, false)?;
        item.joins.iter().try_for_each(|join| self.join(join, start))
    }

    pub(super) fn mark(&self) -> Mark {
        (self.scope.joined.columns.len(), self.scope.joined.unlisted.len())
    }

    fn take_since(&mut self, (columns, unlisted): Mark) -> Relation {
        let joined = &mut self.scope.joined;
        Relation {
            columns: joined.columns.split_off(columns.min(joined.columns.len())),
            unlisted: joined.unlisted.split_off(unlisted.min(joined.unlisted.len())),
        }
    }

    pub(super) fn join(&mut self, join: &Join, start: Mark) -> Traced<()> {
        use JoinOperator as Operator;
        let (kind, constraint) = match &join.join_operator {
            Operator::Join(on)
            | Operator::Inner(on)
            | Operator::FullOuter(on)
            | Operator::CrossJoin(on)
            | Operator::StraightJoin(on) => (Kind::Even, on),
            Operator::Left(on)
            | Operator::LeftOuter(on)
            | Operator::AsOf { constraint: on, .. } => (Kind::Left, on),
            Operator::Right(on) | Operator::RightOuter(on) => (Kind::Right, on),
            Operator::Semi(on)
            | Operator::LeftSemi(on)
            | Operator::Anti(on)
            | Operator::LeftAnti(on) => (Kind::LeftOnly, on),
            Operator::RightSemi(on) | Operator::RightAnti(on) => (Kind::RightOnly, on),
            Operator::CrossApply | Operator::OuterApply => (Kind::Apply, &JoinConstraint::None),
            _ => return Err(Refusal::Unsupported),
        };
        let middle = self.mark();
        self.factor(&join.relation, kind == Kind::Apply)?;
        if let Operator::AsOf { match_condition, .. } = &join.join_operator {
            self.filter_by([match_condition])?;
        }
        if let JoinConstraint::On(condition) = constraint {
            self.filter_by([condition])?;
        }
        let is_plain = matches!(constraint, JoinConstraint::On(_) | JoinConstraint::None);
        if is_plain && !matches!(kind, Kind::LeftOnly | Kind::RightOnly) {
            return Ok(());
        }
        let (right, left) = (self.take_since(middle), self.take_since(start));
        let shared = match constraint {
            JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                names.iter().map(|name| self.last_name(name)).collect()
            }
            JoinConstraint::Natural => self.common_names(&left, &right)?,
            _ => Vec::new(),
        };
        let is_blind =
            *constraint == JoinConstraint::Natural && !(left.is_listed() && right.is_listed());
        let mut joined = self.shared_once(kind, left, right, &shared)?;
        if is_blind {
            // Which columns are shared is not known, nor so their order.
            let doubts = joined.doubted(Doubt::AmbiguousColumn, &self.budget)?;
            self.filter(&doubts)?;
            joined = Relation::unknown(Unlisted::Each(doubts));
        }
        self.scope.joined.extend(&joined, &self.budget)
    }

    fn common_names(&self, left: &Relation, right: &Relation) -> Traced<Vec<Name>> {
        self.budget.scan(left.columns.len().saturating_mul(right.columns.len()))?;
        let mut names = left.names();
        names.retain(|name| right.columns.iter().any(|column| column.name.is(name)));
        Ok(names)
    }

    fn shared_once(
        &mut self,
        kind: Kind,
        mut left: Relation,
        mut right: Relation,
        shared: &[Name],
    ) -> Traced<Relation> {
        let mut joined = Relation::default();
        for name in shared {
            let sides = [left.column(name, &self.budget)?, right.column(name, &self.budget)?];
            let both = Value::either(&sides, &self.budget)?;
            self.filter(&both)?;
            let value = match (kind, sides) {
                (Kind::Left, [value, _]) | (Kind::Right, [_, value]) => value,
                _ => both,
            };
            joined.columns.push(Column { name: name.clone(), value });
        }
        match kind {
            Kind::LeftOnly => return Ok(left),
            Kind::RightOnly => return Ok(right),
            _ => {}
        }
        for side in [&mut left, &mut right] {
            self.remove(side, shared)?;
            joined.extend(side, &self.budget)?;
        }
        Ok(joined)
    }
}
