CREATE TABLE audit (
    sequence INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    issued_by TEXT,
    action TEXT NOT NULL,
    entry INTEGER,
    target TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX audit_by_entry ON audit (entry) WHERE entry IS NOT NULL;
-- The fields that an audit record changed, as JSON.
CREATE TABLE differences (k INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE data_access (
    sequence INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    issued_by TEXT,
    action TEXT NOT NULL,
    target TEXT NOT NULL,
    detail TEXT NOT NULL,
    outcome TEXT NOT NULL
);

-- The outbox is the feed's own table. `cursor` is the last sequence number that is dealt with, and
-- `retry_through` the last one in the message that failed.
CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    feed TEXT NOT NULL,
    recipient TEXT,
    url TEXT NOT NULL,
    secret BLOB NOT NULL,
    cursor INTEGER NOT NULL,
    due INTEGER NOT NULL DEFAULT 0,
    delivered INTEGER,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    retry_through INTEGER
);
