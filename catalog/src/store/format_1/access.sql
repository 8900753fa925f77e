-- A target is an entry's key, aspect_type:ID or policy_tag:ID.
CREATE TABLE grants (
    target TEXT NOT NULL,
    principal TEXT NOT NULL,
    role TEXT NOT NULL,
    expires INTEGER,
    self_granted INTEGER NOT NULL,
    PRIMARY KEY (target, principal, role)
) WITHOUT ROWID;

CREATE TABLE delegations (entry INTEGER PRIMARY KEY);

-- A product's tables are the grants that its groups hold.
CREATE TABLE products (
    entry INTEGER PRIMARY KEY,
    published INTEGER NOT NULL,
    freshness_hours INTEGER,
    terms_of_use TEXT NOT NULL,
    access_groups TEXT NOT NULL
);

-- `standing` names the condition that the catalog opened it for, while that lasts.
CREATE TABLE tasks (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    pending INTEGER NOT NULL,
    state TEXT NOT NULL,
    entry INTEGER NOT NULL,
    author TEXT,
    assignee TEXT,
    created INTEGER NOT NULL,
    due INTEGER NOT NULL,
    remind INTEGER,
    escalated INTEGER NOT NULL,
    standing TEXT,
    text TEXT NOT NULL,
    matter TEXT NOT NULL
);
CREATE INDEX tasks_by_pending ON tasks (pending, key);
CREATE INDEX tasks_by_author ON tasks (author, key);
CREATE INDEX tasks_by_entry ON tasks (entry, key);
CREATE INDEX tasks_by_remind ON tasks (remind) WHERE remind IS NOT NULL;
CREATE INDEX tasks_by_standing ON tasks (standing) WHERE standing IS NOT NULL;
CREATE TABLE task_events (
    task INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT,
    step TEXT NOT NULL,
    note TEXT NOT NULL
);
CREATE INDEX task_events_by_task ON task_events (task);

-- One row for a group, however many members it has. One without a task tells of the new schema of
-- `entry`, and `step` holds the words.
CREATE TABLE notifications (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    recipient TEXT NOT NULL,
    task INTEGER,
    at INTEGER NOT NULL,
    actor TEXT,
    step TEXT NOT NULL,
    entry INTEGER
);
CREATE INDEX notifications_by_recipient ON notifications (recipient, sequence);
CREATE TABLE notifications_read (user TEXT PRIMARY KEY, sequence INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE verdicts (
    task INTEGER NOT NULL,
    reader TEXT NOT NULL,
    verdict TEXT NOT NULL,
    PRIMARY KEY (task, reader)
) WITHOUT ROWID;
-- As JSON, by the key of the task.
CREATE TABLE signed_reviews (k INTEGER PRIMARY KEY, data BLOB NOT NULL);
