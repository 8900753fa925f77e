//! Tasks: all that waits for a person, in one inbox.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::access::{Party, Role};
use crate::as_text::words;
use crate::classification::Classification;
use crate::edit::Edit;
use crate::glossary::is_vocabulary;
use crate::id::{EntryId, url_encode};

words! {
    TaskKind, "a kind of task" {
        Access = "access",
        /// A data product asks for a table.
        Consent = "consent",
        Question = "question",
        Proposal = "proposal",
        Review = "review",
        Finding = "finding",
    }
}

words! {
    TaskState, "a state" {
        Open = "open",
        /// Its author has been asked something.
        Waiting = "waiting",
        Approved = "approved",
        Denied = "denied",
        Withdrawn = "withdrawn",
        Done = "done",
    }
}

impl TaskState {
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Open | Self::Waiting)
    }
}

words! {
    Action, "an action" {
        Approve = "approve",
        Deny = "deny",
        /// Asks the author something. Their next comment opens the task again.
        Ask = "ask",
        Comment = "comment",
        /// Closes a question or a finding.
        Resolve = "resolve",
        /// The author takes a task back, or gives up the access that it brought.
        Withdraw = "withdraw",
        /// Puts it in the inbox of one of those who may decide it.
        Assign = "assign",
    }
}

words! {
    /// Something that happened to a task.
    Step, "a step" {
        Opened = "opened",
        Approved = "approved",
        Denied = "denied",
        Asked = "asked",
        Commented = "commented",
        Resolved = "resolved",
        Withdrawn = "withdrawn",
        Assigned = "assigned",
        Signed = "signed",
        Reminded = "reminded",
        Escalated = "escalated",
        /// The access that it brought ends soon.
        Expiring = "expiring",
        /// An owner ended the access that it brought.
        Revoked = "revoked",
    }
}

/// An entry, as a list shows it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Brief {
    pub id: EntryId,
    #[serde(rename = "type")]
    pub kind: String,
    pub name: String,
    pub classification: Classification,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Task {
    pub id: String,
    pub kind: TaskKind,
    pub state: TaskState,
    /// One line that says what it is about.
    pub title: String,
    /// The reason, the question, or what was found.
    pub text: String,
    /// Null for the whole catalog.
    pub on: Option<Brief>,
    /// Null when the catalog opened it.
    pub author: Option<Party>,
    /// In whose inbox it is. Empty once it is closed.
    pub assignees: Vec<Party>,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub created: Time,
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub due: Time,
    pub overdue: bool,
    /// Whether it has also gone to the next owners up.
    pub escalated: bool,
    /// What the caller may do with it now.
    pub actions: Vec<Action>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// For a pending request or consent: what approving it would open, of what the caller sees.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opens: Option<Opens>,
    /// Oldest first. Lists leave them out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<TaskEvent>,
}

impl Task {
    /// The classification of what would open or, failing that, of the entry. Words have none,
    /// and the title of a review or a finding names that of the tables inside.
    pub fn level(&self) -> Option<Classification> {
        let on = self.on.as_ref().filter(|on| !is_vocabulary(&on.kind));
        let on = on.filter(|_| !matches!(self.kind, TaskKind::Review | TaskKind::Finding));
        self.opens.as_ref().map(|opens| opens.classification).max(on.map(|on| on.classification))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Request {
    pub role: Role,
    /// The name of a data product's access group.
    pub group: Option<String>,
    /// As asked for. A consent has none.
    pub days: Option<u32>,
    /// When the access that it brought ends, or ended.
    #[cfg_attr(feature = "schema", schema(value_type = Option<String>, format = DateTime))]
    pub expires: Option<Time>,
    /// Whether that access is in force now.
    pub active: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Opens {
    /// How many tables, views and other holders of data.
    pub total: usize,
    /// The most sensitive of them: 5 in a list, and up to 1,000 in one task.
    pub entries: Vec<Brief>,
    /// The highest among them all.
    pub classification: Classification,
    /// The longest that it can be granted for.
    pub most_days: u32,
    /// For a consent: how many people would get access at once.
    pub subscribers: Option<usize>,
}

/// What a viewer would like a steward to change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Proposal {
    /// Of the entry's or its columns' name, description, synonyms, abbreviations, classification,
    /// labels and terms.
    Edits(Vec<Edit>),
    /// A new term in the glossary, category or term that the task is on.
    Term { name: String, definition: String },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TaskEvent {
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    /// Null when the catalog did it.
    pub by: Option<Party>,
    pub step: Step,
    pub note: String,
}

words! {
    #[derive(Default)]
    Tray, "a tray" {
        /// Pending, and waiting for the caller. Oldest first.
        #[default]
        Inbox = "inbox",
        /// Opened by the caller. This and the rest are newest first.
        Mine = "mine",
        /// Pending, and the caller may decide it, whoever's inbox it is in.
        Pending = "pending",
        /// Closed, and the caller could have decided it.
        Closed = "closed",
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct TasksRequest {
    pub tray: Tray,
    pub kind: Option<TaskKind>,
    /// Only those on this very entry.
    pub on: Option<EntryId>,
    /// 50 unless given; at most 1,000.
    pub limit: Option<usize>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Tasks {
    pub tasks: Vec<Task>,
    pub next: Option<String>,
}

/// A question to an entry's stewards or, with `proposal`, a change for them to approve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewTask {
    pub on: EntryId,
    #[serde(default)]
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct NewRequest {
    /// An entry, or a published data product.
    pub on: EntryId,
    /// `viewer`, `reader` or `writer`.
    pub role: Role,
    pub reason: String,
    /// 90 unless given, and 30 for Restricted data.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<u32>,
    /// A product's access group, by name; its first with that role unless given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Decision {
    /// The author reads it.
    #[serde(alias = "reason")]
    pub note: String,
    /// Approves for fewer days than were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u32>,
}

/// Applied to all the tasks or to none. An error's `line` is the task at fault, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub ids: Vec<String>,
    pub action: Action,
    /// Needed to ask, to comment, and to resolve a finding.
    #[serde(default)]
    pub note: String,
    /// Approves for at most this many days.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<u32>,
    /// The user to assign to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Notification {
    #[cfg_attr(feature = "schema", schema(value_type = String, format = DateTime))]
    pub at: Time,
    #[serde(flatten)]
    pub about: Subject,
    /// One sentence, such as "Olga approved: Ana asks to read orders".
    pub text: String,
    pub unread: bool,
}

impl Notification {
    /// The path of its page in the app.
    pub fn page(&self) -> String {
        match &self.about {
            Subject::Task { task, .. } => format!("/tasks/{}", url_encode(task)),
            Subject::Schema { entry } => format!("/entries/{}?tab=history", entry.url_segment()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(untagged)]
pub enum Subject {
    Task {
        task: String,
        kind: TaskKind,
        step: Step,
    },
    /// A crawl found other columns.
    Schema {
        entry: EntryId,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Notifications {
    /// The latest 50, newest first.
    pub notifications: Vec<Notification>,
    /// How many tasks are open in the caller's inbox.
    pub inbox: usize,
}
