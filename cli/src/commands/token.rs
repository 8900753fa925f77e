use anyhow::Result;
use cairn_shared::id::url_encode;
use cairn_shared::session::{NewToken, Token, Tokens};
use chrono::{TimeDelta, Utc};

use crate::client::Server;
use crate::terminal::{Format, Table, harmless, note};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a token, and print its secret
    Create {
        /// Whom it acts as, if not you (admins only)
        user: Option<String>,
        /// What the token is for
        #[arg(long)]
        name: Option<String>,
        /// How many days it lasts [default: 90]
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
        days: Option<u16>,
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        server: Server,
    },
    /// List your tokens; an admin sees everyone's
    List {
        #[command(flatten)]
        format: Format,
        #[command(flatten)]
        server: Server,
    },
    /// End a token at once
    Revoke {
        /// The token's id, as `cairn token list` shows it
        #[arg(allow_hyphen_values = true)]
        id: String,
        #[command(flatten)]
        server: Server,
    },
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Create { user, name, days, format, server } => {
            let wanted = NewToken {
                user: user.clone(),
                name: name.clone().unwrap_or_default(),
                expires: days.map(|days| Utc::now() + TimeDelta::days(days.into())),
            };
            let token: Token = server.client()?.post("tokens", &wanted)?;
            format.print(&token, |out| {
                let (id, user, until) = (&token.id, &token.user, token.expires.format("%F"));
                note(format!("Token {id} acts as {user} until {until}. It is shown only once:"));
                writeln!(out, "{}", harmless(token.token.as_deref().unwrap_or_default()))
            })
        }
        Command::List { format, server } => {
            let open = |page: Tokens| (page.tokens, page.next);
            let (tokens, next) = server.client()?.gather("tokens?", usize::MAX, open)?;
            let list = Tokens { total: tokens.len(), tokens, next };
            format.print(&list, |out| {
                let mut table = Table::new(["ID", "USER", "ISSUED BY", "EXPIRES", "NAME"]);
                for token in &list.tokens {
                    let expires = token.expires.format("%F").to_string();
                    table.row([&token.id, &token.user, &token.issued_by, &expires, &token.name]);
                }
                table.write(out)
            })
        }
        Command::Revoke { id, server } => {
            server.client()?.delete(&format!("tokens/{}", url_encode(id)))?;
            note(format!("Revoked token {id}."));
            Ok(())
        }
    }
}
