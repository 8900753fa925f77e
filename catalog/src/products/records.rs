//! Making, changing and ending a product.

use cairn_shared::access::{PRODUCT_GROUP, Principal, Role};
use cairn_shared::entry::DOMAIN_LABEL;
use cairn_shared::glossary::segment_for;
use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::product::{AccessGroupRecord, DATA_PRODUCT, NewProduct, ProductRecord, SYSTEM};
use cairn_shared::task::{Step, TaskState};
use serde_json::json;

use super::{Offer, Product};
use crate::access::{Held, Target};
use crate::change::{Change, Outcome, check_length, check_name};
use crate::credentials::random_text;
use crate::entries::Layer;
use crate::error::{Error, ErrorKind, Result};
use crate::store::params;
use crate::tasks::{Matter, Stored, check_role};
use crate::tree::Key;
use crate::view::View;

/// The access group of a product that names none.
pub(super) fn readers() -> AccessGroupRecord {
    AccessGroupRecord {
        name: "Readers".to_owned(),
        description: String::new(),
        role: Role::Reader,
        group: None,
    }
}

fn check(record: &ProductRecord) -> Result<()> {
    let refuse = |field, reason: String| Err(Error::invalid(reason).in_field(field));
    if record.terms_of_use.len() > limits::TERMS_OF_USE_BYTES {
        return refuse(
            "terms_of_use",
            format!("this is longer than {} bytes", limits::TERMS_OF_USE_BYTES),
        );
    }
    if record.freshness_hours == Some(0) {
        return refuse("freshness_hours", "promise at least one hour".to_owned());
    }
    if !(usize::from(record.published)..=limits::ACCESS_GROUPS)
        .contains(&record.access_groups.len())
    {
        let most = limits::ACCESS_GROUPS;
        return refuse(
            "access_groups",
            format!("a product has at most {most}, and needs one to be published"),
        );
    }
    Ok(())
}

impl View<'_> {
    pub(crate) fn product_record(&self, key: Key) -> Result<Option<ProductRecord>> {
        if self.state.tree.kind(key) != DATA_PRODUCT {
            return Ok(None);
        }
        let Some(product) = Product::load(self.sql, key)? else { return Ok(None) };
        let Product { published, freshness_hours, terms_of_use, offers } = product;
        let record = |Offer { name, description, role, group }| AccessGroupRecord {
            name,
            description,
            role,
            group: self.is_admin().then_some(group),
        };
        let (id, access_groups) =
            (self.state.tree.id(key)?, offers.into_iter().map(record).collect());
        Ok(Some(ProductRecord { id, terms_of_use, freshness_hours, published, access_groups }))
    }
}

impl Change<'_> {
    pub(crate) fn create_product(&mut self, view: &View<'_>, new: &NewProduct) -> Result<EntryId> {
        let taken = EntryId::new(SYSTEM, vec![segment_for(&new.name)])
            .ok()
            .filter(|id| view.find(id).is_ok());
        if let Some(id) = taken.filter(|_| view.me().steward) {
            return Err(
                Error::new(ErrorKind::Conflict, format!("`{id}` exists already")).in_field("name")
            );
        }
        self.start_product(view, new, vec![readers()])
    }

    pub(super) fn start_product(
        &mut self,
        view: &View<'_>,
        new: &NewProduct,
        access_groups: Vec<AccessGroupRecord>,
    ) -> Result<EntryId> {
        if !view.me().steward {
            return Err(Error::forbidden(
                "you need to own or steward something to start a product",
            ));
        }
        check_name(&new.name).map_err(|error| error.in_field("name"))?;
        check_length(&new.domain).map_err(|error| error.in_field("domain"))?;
        let id = self.free_product_id(&new.name).map_err(|error| error.in_field("name"))?;
        let mut record = json!({ "id": id, "type": DATA_PRODUCT, "name": new.name.trim() });
        if let Some(fields) = record.as_object_mut() {
            let (description, domain) = (new.description.trim(), new.domain.trim());
            fields.extend(
                (!description.is_empty()).then(|| ("description".into(), json!(description))),
            );
            fields.extend(
                (!domain.is_empty()).then(|| ("labels".into(), json!({ DOMAIN_LABEL: domain }))),
            );
        }
        self.as_admin(|change| {
            change.create(serde_json::from_value(record)?)?;
            let (target, principal) =
                (Target::Entry(change.existing(&id)?), Principal::User(change.actor.user.clone()));
            change
                .put_grant(&Held { target, principal, role: Role::Owner, expires: None }, true)?;
            change.apply_product(ProductRecord {
                id: id.clone(),
                terms_of_use: String::new(),
                freshness_hours: None,
                published: false,
                access_groups,
            })
        })?;
        Ok(id)
    }

    /// Never the id of a hidden or deleted entry, whose notes and grants would come with it.
    fn free_product_id(&self, name: &str) -> Result<EntryId> {
        let (stem, mut number) = (segment_for(name), 1);
        loop {
            let segment = if number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            let id = EntryId::new(SYSTEM, vec![segment]).map_err(Error::invalid)?;
            if self.state.tree.find(&id).is_none() {
                return Ok(id);
            }
            number += 1;
        }
    }

    pub(crate) fn apply_product(&mut self, record: ProductRecord) -> Result<Outcome> {
        let key = self.existing(&record.id).map_err(|error| error.in_field("id"))?;
        self.require(Role::Owner, &Target::Entry(key), format_args!("change `{}`", record.id))?;
        let before = Product::load(self.sql, key)?;
        if self.state.tree.kind(key) != DATA_PRODUCT {
            return Err(Error::invalid(format!("its type is not `{DATA_PRODUCT}`")).in_field("id"));
        }
        check(&record)?;
        let ProductRecord { id, terms_of_use, freshness_hours, published, access_groups } = record;
        let old = before.as_ref().map_or(&[][..], |product| &product.offers);
        let mut offers = Vec::new();
        for (index, given) in access_groups.into_iter().enumerate() {
            let offer = self.put_offer(key, given, old, &offers);
            offers.push(offer.map_err(|error| error.in_field(format!("access_groups[{index}]")))?);
        }
        for dropped in old.iter().filter(|old| offers.iter().all(|kept| kept.group != old.group)) {
            self.end_offer(dropped)?;
        }
        let groups = serde_json::to_string(&offers)?;
        self.sql.execute(
            "INSERT OR REPLACE INTO products VALUES (?, ?, ?, ?, ?)",
            params![key, u32::from(published), freshness_hours, &terms_of_use, &groups],
        )?;
        let after = Product { published, freshness_hours, terms_of_use, offers };
        let outcome = Outcome::of(before.as_ref(), Some(&after));
        let detail = if published { "published" } else { "draft" };
        self.audit("product", outcome, None, &id.to_string(), detail)?;
        Ok(outcome)
    }

    fn put_offer(
        &mut self,
        key: Key,
        AccessGroupRecord { name, description, role, group }: AccessGroupRecord,
        old: &[Offer],
        earlier: &[Offer],
    ) -> Result<Offer> {
        check_name(&name).map_err(|error| error.in_field("name"))?;
        check_length(&description).map_err(|error| error.in_field("description"))?;
        check_role(role)?;
        if earlier.iter().any(|other| other.name == name || group.as_ref() == Some(&other.group)) {
            return Err(Error::invalid("it is listed twice").in_field("name"));
        }
        let known = old.iter().find(|offer| offer.name == name);
        if known.is_some_and(|known| known.role != role) {
            let reason = "owners consented to this role; add another access group instead";
            return Err(Error::invalid(reason).in_field("role"));
        }
        let group = match (group, known) {
            (Some(named), _) if known.is_none_or(|known| known.group != named) => {
                self.adopted_group(key, named).map_err(|error| error.in_field("group"))?
            }
            (_, Some(known)) => known.group.clone(),
            (_, None) => format!("{PRODUCT_GROUP}{}", random_text::<8>()?),
        };
        if known.is_none_or(|known| known.group != group) {
            let title = format!("{}: {name}", self.state.tree.node(key).name());
            let title = crate::text::head(&title, limits::NAME_BYTES).to_owned();
            self.amend_group(&group, |group| _ = group.name.get_or_insert(title))?;
        }
        let principal = Principal::Group(group.clone());
        self.put_grant(&Held { target: Target::Entry(key), principal, role, expires: None }, true)?;
        Ok(Offer { name, description, role, group })
    }

    /// A group that an export names. Whoever holds it decides who reads all that it is granted.
    fn adopted_group(&self, key: Key, id: String) -> Result<String> {
        self.require_admin("name the group of an access group")?;
        if !id.starts_with(PRODUCT_GROUP)
            || Product::offering(self.sql, &id)?.is_some_and(|product| product != key)
        {
            return Err(Error::invalid(format!(
                "name a `{PRODUCT_GROUP}` group of no other product"
            )));
        }
        check_name(&id).map(|()| id)
    }

    fn end_offer(&mut self, offer: &Offer) -> Result<()> {
        Stored::each_pending(self.sql, |mut task| match &task.matter {
            Matter::Access { group: Some(group), .. } | Matter::Consent { group, .. }
                if *group == offer.group =>
            {
                let note = "Its access group was removed.";
                self.close_task(&mut task, TaskState::Withdrawn, Step::Withdrawn, note)
            }
            _ => Ok(()),
        })?;
        self.delete_group(&offer.group).map(drop)
    }

    pub(crate) fn check_stays_a_product(&self, key: Key, was: &Layer, is: &Layer) -> Result<()> {
        let is_product = |layer: &Layer| layer.kind.as_deref() == Some(DATA_PRODUCT);
        if is_product(was) && !is_product(is) && Product::load(self.sql, key)?.is_some() {
            return Err(
                Error::invalid("a data product keeps its type; delete it instead").in_field("type")
            );
        }
        Ok(())
    }

    /// A deleted product gives nobody anything, and does not when its entry comes back.
    pub(crate) fn end_product(&mut self, key: Key) -> Result<()> {
        let Some(product) = Product::load(self.sql, key)? else { return Ok(()) };
        product.offers.iter().try_for_each(|offer| self.end_offer(offer))?;
        self.sql.execute("DELETE FROM products WHERE entry = ?", params![key])
    }
}
