use cairn_shared::id::url_encode;
use cairn_shared::webhook::{Feed, NewWebhook, Webhook, WebhookChange, WebhookTest, Webhooks};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::listing::{row, rows, toolbar};
use super::secret;
use crate::address::Address;
use crate::form::{self, Form, Source, invalid};
use crate::remote::Remote;
use crate::ui::parts::{all, glyph_button, icon, icon_button, keyed, named_button, span, when};
use crate::ui::{Glyph, modal};
use crate::{api, format};

fn feed_name(feed: Feed) -> &'static str {
    match feed {
        Feed::Notifications => "Notifications",
        Feed::AdminActivity => "The activity log",
        Feed::DataAccess => "The data access log",
    }
}

pub fn page(_: Memo<Address>) -> AnyView {
    let form = Form::new(Value::Null);
    let listing = Remote::<Webhooks>::new(|| Some("/webhooks".to_owned())).view(move |found| {
        let none = (
            "No webhooks",
            "Send a team's notifications to Slack, or a log to your security system.",
        );
        rows(
            found.webhooks.iter().map(|webhook| webhook_row(form, webhook)).collect(),
            Glyph::SEND,
            none,
        )
    });
    let about =
        span("muted", "Messages are signed, sent in order, and tried again until they are taken.");
    all(vec![
        toolbar(
            vec![about],
            vec![glyph_button("button primary", Glyph::PLUS, "New webhook", create)],
        ),
        form.notice(),
        listing,
    ])
}

fn webhook_row(form: Form, webhook: &Webhook) -> AnyView {
    let Webhook { id, name, host, feed, recipient, error, .. } = webhook;
    let whose = recipient.as_ref().map(|party| format!(" of {}", party.name)).unwrap_or_default();
    let (badge, state) = match (error, webhook.delivered) {
        (Some(error), _) => (span("badge warning", "Failing"), format::capitalized(error)),
        (None, Some(at)) => {
            (span("badge good", "Working"), format!("Last delivered {}", format::ago(at)))
        }
        (None, None) => (span("badge", "New"), "Nothing to send yet".to_owned()),
    };
    let waiting = webhook.waiting.filter(|&count| count > 0);
    let waiting =
        waiting.map(|count| format!(" · {} waiting", format::count(count as usize, "record")));
    let about =
        format!("{}{whose}, to {host} · {state}{}", feed_name(*feed), waiting.unwrap_or_default());
    let (path, question) =
        (StoredValue::new(format!("/webhooks/{}", url_encode(id))), format!("Delete {name}?"));
    let delete = move || {
        form::confirm_deletion(
            &question,
            "What is waiting is not sent.",
            ["Delete", "Webhook deleted"],
            path.get_value(),
        )
    };
    let actions = vec![
        named_button("button quiet", Glyph::SEND, "Test", &format!("Test {name}"), move || {
            test(form, path.get_value())
        }),
        icon_button(Glyph::PENCIL, &format!("Edit {name}"), move || edit(path.get_value())),
        icon_button(Glyph::TRASH, &format!("Delete {name}"), delete),
    ];
    row(vec![icon(Glyph::SEND), span("strong", name), badge], &about, actions)
}

fn test(form: Form, path: String) {
    form.run(async move {
        let WebhookTest { error } = api::post(&format!("{path}/test"), &()).await?;
        error.map_or(Ok(()), |error| {
            Err(invalid("", &format!("the test message was not taken: {error}")))
        })?;
        form::finish("The test message was taken");
        Ok(())
    });
}

fn saved(webhook: Webhook) {
    let about = "The receiver checks each message's signature with this, as Standard Webhooks describes. Slack needs none.";
    match webhook.secret {
        Some(secret) => secret::show("Signing secret", about.to_owned(), secret),
        None => form::finish("Saved"),
    }
}

fn create() {
    modal::open("New webhook", || {
        let form = Form::new(json!({ "feed": Feed::Notifications }));
        let (name, url) =
            (form.slot("name", "Name").required(true), form.slot("url", "Address").required(true));
        let (feed, who) =
            (form.slot("feed", "What to send"), form.slot("recipient", "Whose").required(true));
        let feeds =
            Feed::ALL.iter().map(|&feed| (json!(feed), feed_name(feed).to_owned())).collect();
        let chosen = move || feed.text().parse().unwrap_or(Feed::Notifications);
        let hint = "A message says only what this person, or every member of this group, may see.";
        let recipient = move || {
            when(chosen() == Feed::Notifications, || {
                who.row(hint, form::pick_one(who, Source::People))
            })
        };
        let rows = vec![
            name.row("", form::input(name, "text")),
            url.row("It is not shown again, since Slack's is a secret.", form::input(url, "url")),
            feed.row("", form::select(feed, feeds)),
            keyed(move || feed.text(), recipient),
        ];
        form.dialog(rows, "Create", move || {
            let recipient = who.text().parse().ok().filter(|_| chosen() == Feed::Notifications);
            let webhook = NewWebhook {
                name: form.text("name"),
                url: form.text("url"),
                feed: chosen(),
                recipient,
            };
            form.run(async move { api::post("/webhooks", &webhook).await.map(saved) });
        })
    });
}

fn edit(path: String) {
    modal::open("Edit webhook", move || {
        let (form, path) = (Form::new(json!({})), path.clone());
        let (url, renew) = (
            form.slot("url", "New address"),
            form.slot("new_secret", "Replace its signing secret"),
        );
        let rows = vec![
            url.row("Empty keeps the one that it has.", form::input(url, "url")),
            form::tick(renew),
        ];
        form.dialog(rows, "Save", move || {
            let url = Some(form.text("url")).filter(|url| !url.is_empty());
            let (path, change) =
                (path.clone(), WebhookChange { url, new_secret: renew.peek() == true });
            form.run(async move { api::post(&path, &change).await.map(saved) });
        })
    });
}
