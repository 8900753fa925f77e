//! Adding tables to a product, with their owners' consent, and taking them out.

use cairn_shared::access::{Principal, Role};
use cairn_shared::classification::Classification;
use cairn_shared::edit::{Edit, Edits, Field};
use cairn_shared::id::EntryId;
use cairn_shared::product::Bundle;
use cairn_shared::record::Patch;
use cairn_shared::task::{Step, TaskState};
use serde_json::json;

use super::{Offer, Product};
use crate::access::{Held, Target, holds_data};
use crate::change::{Change, check_count};
use crate::entries::inherited;
use crate::error::{Error, ErrorKind, Result};
use crate::tasks::{Matter, Opening, Stored, check_note};
use crate::tree::Key;
use crate::view::View;

impl Offer {
    pub(super) fn grant_on(&self, table: Key) -> Held {
        let principal = Principal::Group(self.group.clone());
        Held { target: Target::Entry(table), principal, role: self.role, expires: None }
    }

    pub(super) fn is_awaited_by(&self, task: &Stored) -> bool {
        matches!(&task.matter, Matter::Consent { group, .. } if *group == self.group)
    }
}

impl Change<'_> {
    pub(crate) fn bundle(&mut self, view: &View<'_>, id: &EntryId, bundle: &Bundle) -> Result<()> {
        let (key, product) = view.find_product(id)?;
        self.require(Role::Owner, &Target::Entry(key), format_args!("change `{id}`"))?;
        let Bundle { group, add, remove, reason, unsubscribe } = bundle;
        let offer =
            product.offer_where(|offer| group.as_ref().is_none_or(|name| *name == offer.name))?;
        check_count(add.len() + remove.len() + unsubscribe.len(), "add")?;
        check_note(reason).map_err(|error| error.in_field("reason"))?;

        for (index, table) in remove.iter().enumerate() {
            let table =
                view.find_table(table).map_err(|e| e.in_field(format!("remove[{index}]")))?;
            self.put_grant(&offer.grant_on(table), false)?;
            for mut task in Stored::pending_on(self.sql, table)? {
                if offer.is_awaited_by(&task) {
                    self.close_task(&mut task, TaskState::Withdrawn, Step::Withdrawn, "")?;
                }
            }
        }
        let (name, mut highest) = (view.shown_name(key), Classification::Unclassified);
        for (index, table) in add.iter().enumerate() {
            let table = view.find_table(table).map_err(|e| e.in_field(format!("add[{index}]")))?;
            self.add_table(&name, offer, table, reason)?;
            highest = highest.max(view.highest_classification(table));
        }
        for user in unsubscribe {
            let user = user.strip_prefix("user:").unwrap_or(user);
            self.end_membership(key, &offer.group, user, Step::Revoked, "")?;
        }
        self.raise_product(key, highest)
    }

    /// Those who cannot see its tables yet still learn how sensitive they are.
    pub(super) fn raise_product(&mut self, key: Key, highest: Classification) -> Result<()> {
        if highest > inherited(&self.state.tree, key).0 {
            let (id, field, value) =
                (self.state.tree.id(key)?, Field::Classification, json!(highest));
            let edits = vec![Edit { id, column: Vec::new(), field, value, was: Patch::Absent }];
            self.edit(&Edits { edits, ..Edits::default() })?;
        }
        Ok(())
    }

    /// Adds the caller's own table at once, and asks the owners of any other.
    pub(super) fn add_table(
        &mut self,
        product: &str,
        offer: &Offer,
        table: Key,
        reason: &str,
    ) -> Result<()> {
        if self.may(Role::Owner, &Target::Entry(table)) {
            return self.give_to_product(table, offer.role, &offer.group);
        }
        let has_it = self.state.grants.find(&offer.grant_on(table)).is_some();
        if has_it
            || Stored::pending_on(self.sql, table)?.iter().any(|task| offer.is_awaited_by(task))
        {
            return Ok(());
        }
        let Offer { name, role, group, .. } = offer.clone();
        let matter = Matter::Consent { role, product: product.to_owned(), offer: name, group };
        self.open_task(Opening { entry: table, matter, text: reason, standing: None }).map(drop)
    }

    pub(crate) fn require_product_group(&self, group: String) -> Result<String> {
        if self.state.people.groups().contains_key(&group) {
            return Ok(group);
        }
        Err(Error::new(ErrorKind::Conflict, "its access group no longer exists; deny it instead"))
    }

    pub(crate) fn give_to_product(&mut self, table: Key, role: Role, group: &str) -> Result<()> {
        let principal = Principal::Group(self.require_product_group(group.to_owned())?);
        let held = Held { target: Target::Entry(table), principal, role, expires: None };
        self.put_grant(&held, true).map(drop)
    }
}

impl View<'_> {
    pub(super) fn find_table(&self, id: &EntryId) -> Result<Key> {
        let (key, tree) = (self.find(id)?, &self.state.tree);
        let has_data = self.at_or_below(key).any(|below| holds_data(tree, below));
        if Product::load(self.sql, key)?.is_some() || !has_data {
            return Err(Error::invalid(format!("`{id}` is no table, and no dataset with any")));
        }
        Ok(key)
    }
}
