//! Who may find a source's entries, and who owns them: from flags, or by asking.

use std::convert::Infallible;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use cairn_shared::access::{FIRST_ADMIN, Party, Principal};
use cairn_shared::source::{Setup, Source};

use super::path;
use crate::client::Client;
use crate::terminal::{harmless, note};

#[derive(clap::Args)]
pub struct Access {
    /// Who may find its entries: everyone, groups or users' addresses; no value means nobody
    #[arg(long, value_name = "WHO", value_delimiter = ',', num_args = 0..=1, value_parser = principal)]
    viewers: Option<Vec<Principal>>,
    /// Who owns its entries
    #[arg(long, value_name = "WHO", value_delimiter = ',', num_args = 0..=1, value_parser = principal)]
    owners: Option<Vec<Principal>>,
}

fn principal(text: &str) -> Result<Principal, Infallible> {
    let text = text.trim();
    let is_user = text.contains('@') || text == FIRST_ADMIN;
    let bare = if is_user { Principal::User } else { Principal::Group };
    Ok(text.parse().unwrap_or_else(|_| bare(text.to_owned())))
}

fn answer(question: &str) -> Result<String> {
    write!(io::stderr(), "{} ", harmless(question))?;
    let mut line = String::new();
    ensure!(
        io::stdin().read_line(&mut line)? > 0,
        "no answer was given; use --viewers and --owners"
    );
    Ok(line.trim().to_owned())
}

pub fn agrees(question: &str) -> Result<bool> {
    Ok(["y", "yes"].contains(&answer(&format!("{question} [y/N]"))?.to_lowercase().as_str()))
}

impl Access {
    pub fn is_given(&self) -> bool {
        self.viewers.is_some() || self.owners.is_some()
    }

    pub fn ask(source: &str) -> Result<Self> {
        note("Name groups or users' addresses, with commas between them.");
        let list = |question: String| {
            let line = answer(&question)?;
            let names = line.split(',').filter(|name| !name.trim().is_empty());
            anyhow::Ok(Some(names.flat_map(principal).collect()))
        };
        Ok(Self {
            viewers: list(format!(
                "Who may find the entries of {source}? (everyone, or Enter for admins alone)"
            ))?,
            owners: list("Who owns them? (Enter for nobody yet)".to_owned())?,
        })
    }

    /// What is not given stays as it is.
    pub fn apply(&self, client: &Client, name: &str, approves: bool) -> Result<()> {
        let Source { viewers, owners, wanted, .. } = client.get(&path(name))?;
        let or_kept = |given: &Option<Vec<Principal>>, kept: Vec<Party>| {
            given.clone().unwrap_or_else(|| kept.into_iter().map(|it| it.principal).collect())
        };
        let setup = Setup {
            viewers: or_kept(&self.viewers, viewers),
            owners: or_kept(&self.owners, owners),
            approve: if approves { wanted } else { Vec::new() },
        };
        client.submit(&format!("{}/setup", path(name)), &setup)?;
        setup.approve.iter().for_each(|area| note(format!("Its runner may now write in {area}.")));
        Ok(())
    }
}
