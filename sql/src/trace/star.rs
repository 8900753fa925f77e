//! `*` and `t.*`, with what they leave out, replace and rename.

use sqlparser::ast::{ExcludeSelectItem, ObjectName, RenameSelectItem, WildcardAdditionalOptions};

use super::Tracer;
use crate::limits::Traced;
use crate::relation::{Column, Name, Relation, Unlisted};
use crate::value::Doubt;

impl Tracer<'_> {
    pub(super) fn star(&self) -> Traced<Relation> {
        self.scope.joined.copy(&self.budget)
    }

    /// The columns of a table, or the fields of a struct.
    pub(super) fn qualified_star(&mut self, name: &ObjectName) -> Traced<Relation> {
        let path = self.path(name);
        match self.source(&path) {
            Some(source) => source.relation.copy(&self.budget),
            None => Relation::within(&self.resolve(&path)?, &self.budget),
        }
    }

    pub(super) fn adjusted(
        &mut self,
        mut all: Relation,
        options: &WildcardAdditionalOptions,
    ) -> Traced<Relation> {
        if options.opt_ilike.is_some() {
            return Ok(Relation::unknown(Unlisted::Each(
                all.doubted(Doubt::Construct, &self.budget)?,
            )));
        }
        if let Some(exclude) = &options.opt_exclude {
            self.exclude(&mut all, exclude)?;
        }
        if let Some(except) = &options.opt_except {
            let idents = std::iter::once(&except.first_element).chain(&except.additional_elements);
            self.remove(&mut all, &self.names(idents))?;
        }
        for item in options.opt_replace.iter().flat_map(|replace| &replace.items) {
            let (name, value) = (self.system.name(&item.column_name), self.value(&item.expr)?);
            self.put(&mut all, &name.clone(), Column { name, value })?;
        }
        let renames = match &options.opt_rename {
            Some(RenameSelectItem::Single(rename)) => std::slice::from_ref(rename),
            Some(RenameSelectItem::Multiple(renames)) => renames,
            None => &[],
        };
        for rename in renames {
            let (old, name) = (self.system.name(&rename.ident), self.system.name(&rename.alias));
            let value = all.column(&old, &self.budget)?;
            self.put(&mut all, &old, Column { name, value })?;
        }
        Ok(all)
    }

    pub(super) fn exclude(&self, all: &mut Relation, exclude: &ExcludeSelectItem) -> Traced<()> {
        let names = match exclude {
            ExcludeSelectItem::Single(name) => std::slice::from_ref(name),
            ExcludeSelectItem::Multiple(names) => names,
        };
        for name in names {
            let path = self.path(name);
            let Some((column, qualifier)) = path.split_last() else { continue };
            // `t.id` leaves the `id` of other tables in.
            match self.source(qualifier).filter(|_| !qualifier.is_empty()) {
                Some(source) => {
                    let value = source.relation.column(column, &self.budget)?;
                    self.budget.scan(all.columns.len())?;
                    all.columns.retain(|it| !(it.name.is(column) && it.value.is(&value)));
                }
                None => self.remove(all, std::slice::from_ref(column))?,
            }
        }
        Ok(())
    }

    pub(super) fn remove(&self, all: &mut Relation, names: &[Name]) -> Traced<()> {
        self.budget.scan(all.columns.len().saturating_mul(names.len()))?;
        all.columns.retain(|column| !names.iter().any(|name| name.is(&column.name)));
        Ok(())
    }

    /// Puts `column` in the place of `old`, which may be unlisted.
    fn put(&self, all: &mut Relation, old: &Name, column: Column) -> Traced<()> {
        self.budget.scan(all.columns.len())?;
        match all.columns.iter_mut().find(|column| column.name.is(old)) {
            Some(place) => *place = column,
            None => all.columns.push(column),
        }
        Ok(())
    }
}
