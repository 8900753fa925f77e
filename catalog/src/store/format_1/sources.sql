CREATE TABLE runners (
    name TEXT PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    mail INTEGER NOT NULL,
    seen INTEGER
) WITHOUT ROWID;
CREATE TABLE sources (name TEXT PRIMARY KEY, record TEXT NOT NULL);

-- What a source says of an entry beside its layer. `extras` is null once it no longer reports it.
-- A top is an outermost entry of the source, and carries the grants of its set-up.
CREATE TABLE reported (
    entry INTEGER NOT NULL,
    source TEXT NOT NULL,
    top INTEGER NOT NULL,
    extras TEXT,
    PRIMARY KEY (entry, source)
);
CREATE INDEX reported_by_source ON reported (source, entry) WHERE extras IS NOT NULL;
CREATE INDEX tops_by_source ON reported (source, entry) WHERE top;

-- The grants that a set-up gave. One that was there already is not its to take away.
CREATE TABLE setup_grants (
    entry INTEGER NOT NULL,
    principal TEXT NOT NULL,
    role TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (entry, principal, role, source)
) WITHOUT ROWID;

-- `found` and `spared` are sets of entries, so that an unchanged entry costs no row.
CREATE TABLE crawls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    state TEXT NOT NULL,
    preview INTEGER NOT NULL,
    record TEXT NOT NULL,
    found BLOB NOT NULL,
    spared BLOB NOT NULL
);
CREATE INDEX crawls_by_source ON crawls (source, id);
CREATE INDEX crawls_by_state ON crawls (state, source);

-- `stage` is one of sources/lines.rs.
CREATE TABLE crawl_lines (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    crawl INTEGER NOT NULL,
    effect TEXT NOT NULL,
    stage INTEGER NOT NULL,
    entry INTEGER,
    subject TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX crawl_lines_by_crawl ON crawl_lines (crawl, sequence);
CREATE INDEX crawl_lines_by_entry ON crawl_lines (entry);
-- What an undo puts back, by the sequence number of the line.
CREATE TABLE befores (k INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- The users who may have notifications after `sequence` that were not sent by email.
CREATE TABLE mail (user TEXT PRIMARY KEY, sequence INTEGER NOT NULL, due INTEGER NOT NULL);
