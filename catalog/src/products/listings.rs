//! The marketplace, and one product as a caller sees it.

use std::collections::BTreeMap;

use cairn_shared::access::Role;
use cairn_shared::id::EntryId;
use cairn_shared::product::{AccessGroup, Listing, Listings, ListingsRequest, Subscriber};
use cairn_shared::search::FacetValue;

use super::{Offer, Product};
use crate::access::{Target, in_force};
use crate::error::{Error, Result};
use crate::paging;
use crate::tasks::{Matter, Stored};
use crate::tree::Key;
use crate::view::View;

impl View<'_> {
    fn access_group(&self, offer: &Offer) -> AccessGroup {
        let (people, user) = (&self.state.people, &self.sight.actor.user);
        let until = people.member_until(&offer.group, user, self.now);
        AccessGroup {
            name: offer.name.clone(),
            description: offer.description.clone(),
            role: offer.role,
            tables: Vec::new(),
            awaited: Vec::new(),
            subscribers: Vec::new(),
            subscription: until
                .map(|expires| Subscriber { party: people.user_party(user), expires }),
        }
    }

    fn outline_of(&self, key: Key, product: &Product) -> Result<Listing> {
        let mut excerpt = self.map_cards(&[key], |_, _, card| Ok(card.excerpt.to_owned()))?;
        Ok(Listing {
            id: self.state.tree.id(key)?,
            name: self.shown_name(key),
            description: excerpt.pop().unwrap_or_default(),
            domain: self.domain(key).map(str::to_owned),
            classification: self.classification(key),
            owners: self.owners(key),
            terms_of_use: product.terms_of_use.clone(),
            freshness_hours: product.freshness_hours,
            published: product.published,
            access_groups: product.offers.iter().map(|offer| self.access_group(offer)).collect(),
        })
    }

    fn subscribers(&self, offer: &Offer) -> Vec<Subscriber> {
        let people = &self.state.people;
        let members =
            people.groups().get(&offer.group).into_iter().flat_map(|group| &group.members);
        let current = members.filter(|(_, expires)| in_force(**expires, self.now));
        current
            .map(|(member, &expires)| Subscriber { party: people.party(member), expires })
            .collect()
    }

    pub(crate) fn listing(&self, id: &EntryId) -> Result<Listing> {
        let (key, product) = self.find_product(id)?;
        let (is_owner, mut consents) = (self.may(Role::Owner, &Target::Entry(key)), Vec::new());
        if is_owner {
            Stored::each_pending(self.sql, |task| {
                consents.extend(matches!(task.matter, Matter::Consent { .. }).then_some(task));
                Ok(())
            })?;
        }
        let mut listing = self.outline_of(key, &product)?;
        for (shown, offer) in listing.access_groups.iter_mut().zip(&product.offers) {
            let tables = self.granted_to(&offer.group).into_iter().filter(|&table| table != key);
            shown.tables = self.briefs(self.visible_in_order(tables))?;
            let awaited = consents.iter().filter(|task| offer.is_awaited_by(task));
            shown.awaited = self.briefs(self.visible_in_order(awaited.map(|task| task.entry)))?;
            shown.subscribers = if is_owner { self.subscribers(offer) } else { Vec::new() };
        }
        Ok(listing)
    }

    pub(crate) fn listings(&self, request: &ListingsRequest) -> Result<Listings> {
        let all = self.sql.all("SELECT entry, published FROM products", &[], |row| {
            Ok((row.integer()?, row.integer::<u8>()? != 0))
        })?;
        let is_listed = |&(key, published): &(Key, bool)| {
            published || self.may(Role::Steward, &Target::Entry(key))
        };
        let mut keys = self.visible_in_order(all.into_iter().filter(is_listed).map(|(key, _)| key));
        let mut counts = BTreeMap::<&str, usize>::new();
        keys.iter()
            .filter_map(|&key| self.domain(key))
            .for_each(|d| *counts.entry(d).or_default() += 1);
        let domain =
            |(value, count): (&str, usize)| FacetValue { value: value.into(), count, name: None };

        if let Some(wanted) = request.domain.as_deref().map(str::to_lowercase) {
            keys.retain(|&key| self.domain(key).is_some_and(|it| it.to_lowercase() == wanted));
        }
        self.skip_to_cursor(&mut keys, request.cursor.as_deref())?;
        let (mut listings, mut page) =
            (Vec::new(), paging::Room::new(paging::limit(request.limit, 100)?));
        for key in keys {
            let product = Product::load(self.sql, key)?;
            let product = product.ok_or_else(|| Error::storage("a product has no row"))?;
            let listing = self.outline_of(key, &product)?;
            let fits = page.admits(&listing)?;
            listings.push(listing);
            if !fits {
                break;
            }
        }
        let next = paging::end_page(&mut listings, page.used(), |last| Ok(last.id.clone()))?;
        Ok(Listings { listings, domains: counts.into_iter().map(domain).collect(), next })
    }
}
