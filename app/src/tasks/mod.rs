//! Requests, questions, proposals and all else that waits for a person.

mod ask;
mod buttons;
mod decide;
mod inbox;
mod matter;
mod page;
mod request;
mod row;
mod standing;
mod thread;
mod waiting;
mod words;

pub use self::ask::{ask_button, open_task, propose_term_button};
pub use self::inbox::InboxPage;
pub use self::matter::brief_line;
pub use self::page::TaskPage;
pub use self::request::{deciders, request_dialog};
pub use self::standing::{Standing, my_requests};
pub use self::waiting::waiting;
pub use self::words::kind_glyph;
