//! S3, and servers that speak its protocol.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use cairn_shared::Time;
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::s3_client::{Client, success, xml};
use super::{Top, file_item, folder_item, read_range, s3_settings};
use crate::Environment;
use crate::store::{Bucket, Item, Store};

pub struct S3 {
    client: Client,
    top: Top,
}

impl S3 {
    pub fn new(bucket: &str, top: Top, env: &Environment) -> Result<Self> {
        Ok(Self { client: Client::new(bucket, env)?, top })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Listing {
    /// Required, so that no other page passes for an empty bucket.
    is_truncated: bool,
    next_continuation_token: Option<String>,
    encoding_type: Option<String>,
    #[serde(default)]
    contents: Vec<Object>,
    #[serde(default)]
    common_prefixes: Vec<Folder>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Object {
    key: String,
    size: u64,
    last_modified: Option<Time>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Folder {
    prefix: String,
}

impl Listing {
    fn decode(&self, key: &str) -> String {
        match self.encoding_type.as_deref() {
            Some("url") => percent_decode_str(&key.replace('+', " ")).decode_utf8_lossy().into(),
            _ => key.to_owned(),
        }
    }
}

impl Store for S3 {
    fn list(&self, folder: &str, each: &mut dyn FnMut(Item)) -> Result<()> {
        let prefix = self.top.folder_prefix(folder);
        let mut token = String::new();
        loop {
            let mut query = vec![
                ("list-type", "2"),
                ("delimiter", "/"),
                // Keys may hold characters that XML cannot.
                ("encoding-type", "url"),
                ("prefix", &prefix),
                ("continuation-token", &token),
            ];
            query.retain(|(_, value)| !value.is_empty());
            let page: Listing = xml(&success(self.client.get("", &query, None)?)?)?;

            let folder = |folder: &Folder| folder_item(&prefix, &page.decode(&folder.prefix));
            page.common_prefixes.iter().filter_map(folder).for_each(&mut *each);
            let file =
                |o: &Object| file_item(&prefix, &page.decode(&o.key), o.size, o.last_modified);
            page.contents.iter().filter_map(file).for_each(&mut *each);

            if !page.is_truncated {
                return Ok(());
            }
            let next = page.next_continuation_token.filter(|next| !next.is_empty());
            let next = next.context("the service cut the listing short")?;
            ensure!(next != token, "the service repeats one page");
            token = next;
        }
    }

    fn read(&self, path: &str, range: Range<u64>) -> Result<Vec<u8>> {
        read_range(range, |range| {
            let reply = self.client.get(&self.top.key(path), &[], Some(range))?;
            Ok((reply.status(), success(reply)?))
        })
    }

    fn bucket(&self) -> Result<Option<Bucket>> {
        s3_settings::read(&self.client).map(Some)
    }
}
