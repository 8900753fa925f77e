CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT,
    disabled INTEGER NOT NULL,
    service INTEGER NOT NULL
) WITHOUT ROWID;
-- Which account at a sign-in provider is which user.
CREATE TABLE identities (
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    user TEXT NOT NULL,
    PRIMARY KEY (issuer, subject),
    UNIQUE (user, issuer)
) WITHOUT ROWID;
CREATE TABLE groups (id TEXT PRIMARY KEY, name TEXT) WITHOUT ROWID;
CREATE TABLE members (
    group_id TEXT NOT NULL,
    member TEXT NOT NULL,
    expires INTEGER,
    self_added INTEGER NOT NULL,
    PRIMARY KEY (group_id, member)
) WITHOUT ROWID;
CREATE INDEX self_added_members ON members (group_id) WHERE self_added;

CREATE TABLE credentials (
    hash BLOB PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    issued_by TEXT NOT NULL,
    made_from TEXT,
    expires INTEGER NOT NULL,
    viewing_as TEXT
) WITHOUT ROWID;
CREATE INDEX credentials_by_user ON credentials (user);
CREATE INDEX credentials_by_expiry ON credentials (expires);
