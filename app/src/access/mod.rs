//! Explaining access, and granting and revoking it with a preview of who gains and loses.

mod effects;
mod grant;
mod switches;
mod tab;
mod way;
mod words;

pub use self::grant::{grant_dialog, revoke_dialog};
pub use self::switches::{FINDABLE, findable, set_findable};
pub use self::tab::tab;
pub use self::way::{members, origin};
pub use self::words::{ability, chosen_days, chosen_end, durations, handling, resource_name};
