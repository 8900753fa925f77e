//! Making or updating a product from a data contract. It never takes access away.

use std::collections::BTreeMap;

use cairn_shared::access::Role;
use cairn_shared::classification::Classification;
use cairn_shared::entry::DOMAIN_LABEL;
use cairn_shared::id::EntryId;
use cairn_shared::product::{
    AccessGroupRecord, CONTRACT_LABEL, CONTRACT_VERSION_LABEL, Contract, ContractObject,
    ContractReport, NewProduct, PlacedObject, Placement, ProductRecord,
};
use cairn_shared::record::{ColumnRecord, EntryRecord};
use cairn_shared::sheets::Note;
use serde_json::json;

use super::records::readers;
use super::{Offer, Product};
use crate::access::Target;
use crate::change::Change;
use crate::entries::{Column, Layer, Layers};
use crate::error::{Error, Result};
use crate::tree::{Key, Tag};
use crate::view::View;

/// The source of the entries that a contract only describes.
pub(crate) const CONTRACT_SOURCE: &str = "contract";

fn note(text: String) -> Note {
    Note { line: None, text }
}

/// A later contract that says nothing of a column's classification does not lower it.
fn keep_classifications(columns: &mut [ColumnRecord], earlier: &[Column]) {
    let earlier: BTreeMap<&str, &Column> =
        earlier.iter().map(|it| (it.name.as_str(), it)).collect();
    for column in columns {
        if let Some(known) = earlier.get(column.name.as_str()) {
            column.classification =
                column.classification.into_value().or(known.notes.classification).into();
            keep_classifications(&mut column.fields, &known.fields);
        }
    }
}

/// The product's access groups, joined with the contract's.
fn joined_groups(
    offers: &[Offer],
    wanted: &[AccessGroupRecord],
    notes: &mut Vec<Note>,
) -> Vec<AccessGroupRecord> {
    let mut groups = Vec::new();
    for Offer { name, description, role, .. } in offers.iter().cloned() {
        let given = wanted.iter().find(|group| group.name == name);
        match given {
            None => notes.push(note(format!(
                "The access group `{name}` is not in the contract, and stays."
            ))),
            Some(given) if given.role != role => {
                notes.push(note(format!(
                    "`{name}` stays a group of {role}s, since owners consented to that."
                )));
            }
            Some(_) => {}
        }
        let given = given.map(|group| group.description.clone()).filter(|text| !text.is_empty());
        groups.push(AccessGroupRecord {
            name,
            description: given.unwrap_or(description),
            role,
            group: None,
        });
    }
    let is_new = |group: &&AccessGroupRecord| offers.iter().all(|offer| offer.name != group.name);
    groups.extend(wanted.iter().filter(is_new).cloned());
    groups
}

impl View<'_> {
    /// The visible product that was made from a contract; the caller's own, if there are several.
    fn product_of(&self, contract: &str) -> Result<Option<Key>> {
        let tree = &self.state.tree;
        let label =
            tree.tags.find(&Tag::Label { key: CONTRACT_LABEL.into(), value: contract.into() });
        let products = self.sql.all("SELECT entry FROM products", &[], |row| row.integer())?;
        let mut found = self.visible_in_order(products);
        found.retain(|&key| label.is_some_and(|label| tree.node(key).tags().contains(&label)));
        Ok(found.into_iter().min_by_key(|&key| !self.may(Role::Owner, &Target::Entry(key))))
    }
}

impl Change<'_> {
    pub(crate) fn import_contract(
        &mut self,
        view: &View<'_>,
        mut contract: Contract,
    ) -> Result<ContractReport> {
        if contract.access_groups.is_empty() {
            contract.access_groups.push(readers());
        }
        let known = view.product_of(&contract.id)?;
        let id = match known {
            Some(key) => {
                let id = view.state.tree.id(key)?;
                self.require(Role::Owner, &Target::Entry(key), format_args!("change `{id}`"))?;
                id
            }
            None => {
                let new = NewProduct { name: contract.name.clone(), ..NewProduct::default() };
                self.start_product(view, &new, contract.access_groups.clone())?
            }
        };
        // The caller owns the product, though perhaps only by this change. Tables are another matter.
        let (key, record) = self.as_admin(|change| change.follow_contract(&id, &mut contract))?;
        let offers =
            Product::load(self.sql, key)?.map(|product| product.offers).unwrap_or_default();
        let is_named =
            |offer: &&Offer| contract.access_groups.iter().any(|it| it.name == offer.name);
        let named: Vec<&Offer> = offers.iter().filter(is_named).collect();

        let (mut objects, mut highest) = (Vec::new(), Classification::Unclassified);
        for object in std::mem::take(&mut contract.objects) {
            let (line, name, columns) = (object.line, object.name.clone(), object.columns.len());
            let placed = match object.table.clone() {
                Some(table) => view.find_table(&table).and_then(|key| {
                    highest = highest.max(view.highest_classification(key));
                    Ok((table, self.place_table(&contract.name, &named, key)?))
                }),
                None => self
                    .as_admin(|change| change.describe(&id, object))
                    .map(|id| (id, Placement::Described)),
            };
            let (id, placement) = placed.map_err(|error| error.on_line(line))?;
            if objects.iter().any(|earlier: &PlacedObject| earlier.id == id) {
                return Err(
                    Error::invalid(format!("an earlier schema object is `{id}` too")).on_line(line)
                );
            }
            objects.push(PlacedObject { name, id, placement, columns });
        }
        self.as_admin(|change| {
            change.retire_undescribed(key, &objects)?;
            change.raise_product(key, highest)
        })?;

        let held =
            offers.iter().flat_map(|offer| view.granted_to(&offer.group)).filter(|&it| it != key);
        for table in view.ids(&view.visible_in_order(held))? {
            if objects.iter().all(|object| object.id != table) {
                contract.notes.push(note(format!(
                    "`{table}` is not in the contract, and stays in the product."
                )));
            }
        }
        let Contract { format, name, domain, notes, left_out, .. } = contract;
        let ProductRecord { terms_of_use, freshness_hours, published, access_groups, .. } = record;
        Ok(ContractReport {
            format,
            product: id,
            name,
            created: known.is_none(),
            published,
            domain: domain.or_else(|| Some(view.domain(known?)?.to_owned())),
            terms_of_use,
            freshness_hours,
            access_groups,
            objects,
            notes,
            left_out,
        })
    }

    /// Sets what the contract says of the product itself.
    fn follow_contract(
        &mut self,
        id: &EntryId,
        contract: &mut Contract,
    ) -> Result<(Key, ProductRecord)> {
        let labels = [
            (CONTRACT_LABEL, Some(&contract.id)),
            (CONTRACT_VERSION_LABEL, contract.version.as_ref()),
            (DOMAIN_LABEL, contract.domain.as_ref()),
        ];
        let labels: BTreeMap<_, _> =
            labels.into_iter().filter(|(_, value)| value.is_some()).collect();
        let mut entry: EntryRecord =
            serde_json::from_value(json!({ "id": id, "name": contract.name, "labels": labels }))?;
        entry.description = contract.description.clone().into();
        let key = self.put_entry(entry)?;
        let product =
            Product::load(self.sql, key)?.ok_or_else(|| Error::storage("a product has no row"))?;
        let record = ProductRecord {
            id: id.clone(),
            terms_of_use: contract.terms_of_use.take().unwrap_or(product.terms_of_use),
            freshness_hours: contract.freshness_hours.or(product.freshness_hours),
            published: product.published,
            access_groups: joined_groups(
                &product.offers,
                &contract.access_groups,
                &mut contract.notes,
            ),
        };
        self.apply_product(record.clone())?;
        Ok((key, record))
    }

    fn place_table(&mut self, product: &str, offers: &[&Offer], table: Key) -> Result<Placement> {
        for offer in offers {
            self.add_table(product, offer, table, "The product's data contract names it.")?;
        }
        let is_held =
            offers.iter().all(|offer| self.state.grants.find(&offer.grant_on(table)).is_some());
        Ok(if is_held { Placement::Bundled } else { Placement::Awaited })
    }

    fn put_entry(&mut self, record: EntryRecord) -> Result<Key> {
        let key = self.reserve(&record.id, &mut Vec::new())?;
        let mut draft = self.draft(key)?;
        self.apply_entry(&mut draft, record)?;
        self.save(draft).map(|_| key)
    }

    fn described(&self, key: Key) -> Result<Option<Layer>> {
        Ok(Layers::load(self.sql, key)?
            .and_then(|mut layers| layers.sources.remove(CONTRACT_SOURCE)))
    }

    fn describe(&mut self, product: &EntryId, object: ContractObject) -> Result<EntryId> {
        let ContractObject { physical_name, name, kind, description, mut columns, .. } = object;
        let segments = [product.segments(), &[physical_name]].concat();
        let id = EntryId::new(product.system(), segments).map_err(Error::invalid)?;
        if let Some(earlier) =
            self.state.tree.find(&id).map(|key| self.described(key)).transpose()?.flatten()
        {
            keep_classifications(&mut columns, &earlier.columns);
        }
        let record = json!({ "source": CONTRACT_SOURCE, "id": id, "type": kind, "name": name, "description": description });
        self.put_entry(EntryRecord { columns, ..serde_json::from_value(record)? })?;
        Ok(id)
    }

    fn retire_undescribed(&mut self, product: Key, objects: &[PlacedObject]) -> Result<()> {
        for child in self.state.tree.children(product).to_vec() {
            let id = self.state.tree.id(child)?;
            if objects.iter().all(|object| object.id != id) && self.described(child)?.is_some() {
                self.retire(&id)?;
            }
        }
        Ok(())
    }
}
