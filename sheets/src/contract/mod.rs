//! Data contracts in the Open Data Contract Standard (ODCS), v3.0 and v3.1.

mod document;
mod freshness;
mod left_out;
mod schema;
mod servers;

use cairn_shared::access::Role;
use cairn_shared::limits::{ACCESS_GROUPS, NAME_BYTES, TERMS_OF_USE_BYTES};
use cairn_shared::product::{AccessGroupRecord, Contract};

use self::document::{Description, Document, Text};
use self::left_out::LeftOut;
use crate::fault::{Fault, Notes, Result};
use crate::{Lookup, folded, plain};

/// Reads a contract, and finds the tables that its servers lead to.
pub fn read<L: Lookup>(lookup: &L, bytes: &[u8]) -> Result<Contract, L::Error> {
    let (mut notes, mut left_out) = (Notes::default(), LeftOut::default());
    let (format, document) = document::parse(bytes, &mut left_out)?;
    let Document { id, name, data_product, version, status, domain, .. } = document;
    let id = short(id, "id")?.ok_or_else(|| {
        Fault::new("the contract has no `id`, by which a later import finds the same product")
    })?;
    let (name, product) = (short(name, "name")?, short(data_product, "dataProduct")?);
    if name.is_some() && product.is_some() && name != product {
        left_out.key("", "dataProduct");
    }
    let name = name.or(product).unwrap_or_else(|| {
        notes.add(None, "The contract has no `name`, so the product is named by its `id`.");
        id.clone()
    });
    if let Some(status) = status.filter(|s| ["deprecated", "retired"].contains(&&*folded(&s.value)))
    {
        let text = format!("The contract is {}. That does not unpublish a product.", status.value);
        notes.add(line(&status), text);
    }
    let description = document.description.unwrap_or_default();
    let mut objects = schema::read(document.schema.unwrap_or_default(), &mut notes, &mut left_out)?;
    servers::resolve(lookup, document.servers.unwrap_or_default(), &mut objects, &mut notes)?;
    let promises = document.sla_properties.unwrap_or_default();
    Ok(Contract {
        id,
        version: short(version, "version")?,
        name,
        domain: short(domain, "domain")?,
        terms_of_use: terms_of_use(&description)?,
        description: prose(description.purpose),
        freshness_hours: freshness::hours(&promises, &mut notes, &mut left_out),
        access_groups: access_groups(document.roles.unwrap_or_default(), &mut notes)?,
        objects,
        format,
        notes: notes.into_list(),
        left_out: left_out.into_list(),
    })
}

fn line(text: &Text) -> usize {
    text.referenced.line() as usize
}

fn prose(text: Option<String>) -> Option<String> {
    Some(text?.trim().to_owned()).filter(|text| !text.is_empty())
}

/// A value that names something. A blank one is none.
fn short(text: Option<Text>, key: &str) -> Result<Option<String>> {
    let Some(text) = text else { return Ok(None) };
    let name = text.value.trim();
    let reason = if name.len() > NAME_BYTES {
        format!("this is longer than {NAME_BYTES} bytes")
    } else if name.contains(char::is_control) {
        "this cannot hold line breaks or other control characters".to_owned()
    } else {
        return Ok(prose(Some(text.value)));
    };
    Err(Fault::new(reason).on_line(line(&text)).in_column(key))
}

fn required(text: Text, key: &str) -> Result<String> {
    let blank = Fault::new("this cannot be empty").on_line(line(&text)).in_column(key);
    short(Some(text), key)?.ok_or(blank)
}

/// The standard keeps licences and privacy statements among the description's links.
fn terms_of_use(description: &Description) -> Result<Option<String>> {
    let parts = [("Usage", &description.usage), ("Limitations", &description.limitations)];
    let parts = parts
        .into_iter()
        .filter_map(|(title, text)| Some(format!("**{title}**\n\n{}", prose(text.clone())?)));
    let links = description.authoritative_definitions.iter().flatten().map(|link| {
        let about = link.description.as_ref().or(link.kind.as_ref());
        format!("- {}: <{}>", plain(about.map_or("See", String::as_str)), link.url.trim())
    });
    let links = links.collect::<Vec<_>>().join("\n");
    let terms = parts.chain([links]).collect::<Vec<_>>().join("\n\n");
    if terms.len() > TERMS_OF_USE_BYTES {
        let reason = format!("usage and limitations have at most {TERMS_OF_USE_BYTES} bytes");
        return Err(Fault::new(reason).in_column("description"));
    }
    Ok(prose(Some(terms)))
}

/// The standard leaves `access` free text.
fn role_for(access: &str) -> Option<Role> {
    let letters = access.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    match letters.as_str() {
        "" | "read" | "reader" | "readonly" | "ro" | "select" => Some(Role::Reader),
        "write" | "writer" | "readwrite" | "readandwrite" | "rw" => Some(Role::Writer),
        _ => None,
    }
}

fn access_groups(roles: Vec<document::Role>, notes: &mut Notes) -> Result<Vec<AccessGroupRecord>> {
    let mut groups: Vec<AccessGroupRecord> = Vec::new();
    for document::Role { role, description, access } in roles {
        let (line, name) = (line(&role), required(role, "role")?);
        if groups.iter().any(|known| folded(&known.name) == folded(&name)) {
            return Err(Fault::new(format!("the role `{name}` is listed twice")).on_line(line));
        }
        if groups.len() == ACCESS_GROUPS {
            let reason = format!("a contract has at most {ACCESS_GROUPS} roles");
            return Err(Fault::too_large(reason).on_line(line));
        }
        let access = access.unwrap_or_default();
        let role = role_for(&access).unwrap_or_else(|| {
            let text = format!("`{name}` only reads: `{access}` is neither `read` nor `write`.");
            notes.add(line, text);
            Role::Reader
        });
        let description = plain(&description.unwrap_or_default());
        groups.push(AccessGroupRecord { name, description, role, group: None });
    }
    Ok(groups)
}
