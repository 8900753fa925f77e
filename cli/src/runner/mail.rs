//! Sending the catalog's letters by SMTP.

use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use cairn_shared::job::{Letter, Letters, MailRequest};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{Message, SmtpTransport, Transport};
use url::Url;

use super::{Complaint, is_refused};
use crate::client::Client;
use crate::terminal::note;

const BETWEEN_LOOKS: Duration = Duration::from_secs(5);

pub struct Mail {
    transport: SmtpTransport,
    from: Mailbox,
}

impl Mail {
    pub fn new(server: &str, from: &str) -> Result<Self> {
        let expected =
            || anyhow!("`server` is `smtps://USER:PASSWORD@HOST` or `smtp://…:PORT?tls=required`");
        let url = Url::parse(server).map_err(|_| expected())?;
        let is_encrypted = url.scheme() == "smtps" || url.query() == Some("tls=required");
        let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        ensure!(
            is_encrypted || is_local || url.password().is_none(),
            "the password would travel unencrypted; use `smtps://`, or add `?tls=required`"
        );
        let transport = SmtpTransport::from_url(server).map_err(|_| expected())?.build();
        Ok(Self { transport, from: from.parse().context("`from` is no email address")? })
    }

    /// An address that can never be written to counts as dealt with.
    fn send(&self, Letter { receipt, subject, text }: &Letter) -> Result<()> {
        let give_up =
            |reason: String| note(format!("runner: no email for {}: {reason}", receipt.to));
        let Ok(to) = receipt.to.parse() else {
            give_up("that is no email address".to_owned());
            return Ok(());
        };
        let message = Message::builder().from(self.from.clone()).to(Mailbox::new(None, to));
        let message = message.subject(subject).message_id(None).header(ContentType::TEXT_PLAIN);
        match self.transport.send(&message.body(text.clone())?) {
            // 55x is about the mailbox or the message. 53x is about our sign-in, which can be mended.
            Err(error) if error.status().is_some_and(|code| u16::from(code) / 10 == 55) => {
                give_up(error.to_string());
            }
            sent => drop(sent.context("an email was not sent, and will be tried again")?),
        }
        Ok(())
    }

    /// Goes on until the catalog refuses.
    pub fn deliver(&self, client: &Client) -> Result<()> {
        let (mut request, mut complaint) = (MailRequest::default(), Complaint::default());
        loop {
            let letters = match client.post::<Letters>("jobs/mail", &request) {
                Err(error) if is_refused(&error) => return Err(error),
                Err(_) => Vec::new(),
                Ok(Letters { letters }) => {
                    request.sent.clear();
                    letters
                }
            };
            if letters.is_empty() {
                sleep(BETWEEN_LOOKS);
            }
            for letter in letters {
                request.sent.extend(complaint.about(self.send(&letter)).map(|()| letter.receipt));
            }
        }
    }
}
