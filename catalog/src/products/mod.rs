//! Data products. Each access group of one is a real group, and its tables are the grants that
//! the group holds. So consent is a grant, and a table's owner withdraws it as they would any other.

mod bundling;
mod contracts;
mod listings;
mod records;

use cairn_shared::access::{Principal, Role};
use serde::{Deserialize, Serialize};

pub(crate) use self::contracts::CONTRACT_SOURCE;
use crate::access::{Target, in_force};
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Product {
    pub published: bool,
    pub freshness_hours: Option<u32>,
    pub terms_of_use: String,
    pub offers: Vec<Offer>,
}

/// An access group.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub name: String,
    pub description: String,
    pub role: Role,
    /// The id of the group that holds its subscribers.
    pub group: String,
}

impl Product {
    pub fn load(sql: &dyn Sql, key: Key) -> Result<Option<Self>> {
        sql.one(
            "SELECT published, freshness_hours, terms_of_use, access_groups FROM products WHERE entry = ?",
            params![key],
            |row| {
                Ok(Self {
                    published: row.integer::<u8>()? != 0,
                    freshness_hours: row.optional(|row| row.integer())?,
                    terms_of_use: row.string()?,
                    offers: row.json()?,
                })
            },
        )
    }

    /// The product whose subscribers a group holds.
    pub fn offering(sql: &dyn Sql, group: &str) -> Result<Option<Key>> {
        let statement = "SELECT entry FROM products, json_each(access_groups) AS offer \
                         WHERE json_extract(offer.value, '$.group') = ?";
        sql.one(statement, params![group], |row| row.integer())
    }

    fn offer_where(&self, test: impl Fn(&Offer) -> bool) -> Result<&Offer> {
        self.offers.iter().find(|offer| test(offer)).ok_or_else(|| {
            let offers =
                self.offers.iter().map(|offer| format!("`{}` ({})", offer.name, offer.role));
            let offers = offers.collect::<Vec<_>>().join(", ");
            Error::invalid(format!("it has no such access group; it has: {offers}"))
                .in_field("group")
        })
    }

    /// The access group that a request is for.
    pub fn offer(&self, role: Role, name: Option<&str>) -> Result<&Offer> {
        if !self.published {
            return Err(Error::invalid("this product is not published").in_field("on"));
        }
        self.offer_where(|offer| offer.role == role && name.is_none_or(|name| name == offer.name))
    }
}

impl View<'_> {
    /// The entries that a group holds grants on, hidden ones too.
    pub(crate) fn granted_to(&self, group: &str) -> Vec<Key> {
        let held = self.state.grants.held_by(&Principal::Group(group.to_owned())).iter();
        let entry =
            |target: &Target| if let Target::Entry(key) = target { Some(*key) } else { None };
        held.filter(|held| in_force(held.expires, self.now))
            .filter_map(|h| entry(&h.target))
            .collect()
    }

    fn find_product(&self, id: &cairn_shared::id::EntryId) -> Result<(Key, Product)> {
        let key = self.find_or_follow(id)?;
        Ok((key, Product::load(self.sql, key)?.ok_or_else(|| Error::not_found("product"))?))
    }
}
