use anyhow::Result;
use cairn_shared::session::{NewSignInLink, SignInLink};
use serde_json::json;

use crate::client::Server;
use crate::terminal::{Format, harmless, note};

#[derive(clap::Args)]
pub struct Args {
    /// The user's id, such as ana@example.com
    user: String,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    server: Server,
}

pub fn run(args: &Args) -> Result<()> {
    let client = args.server.client()?;
    let link: SignInLink =
        client.post("sign-in-links", &NewSignInLink { user: args.user.clone() })?;
    let url = format!("{}{}", client.address(), link.path);
    args.format.print(&json!({ "url": url, "expires": link.expires }), |out| {
        note(format!("This link works once, until {}:", link.expires.format("%F %R UTC")));
        writeln!(out, "{}", harmless(&url))
    })
}
