-- Times are milliseconds since 1970. A table of (k, data) is a shelf: see shelf.rs.
CREATE TABLE meta (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

-- Key 0 is the whole catalog, and its children are the systems.
CREATE TABLE entries (key INTEGER PRIMARY KEY, parent INTEGER NOT NULL, segment TEXT NOT NULL);
CREATE TABLE layers (k INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE former_ids (id TEXT NOT NULL, key INTEGER NOT NULL, UNIQUE (id, key));

-- A crawled edge names its source, and the entry that it came with. A drawn one has '' and 0,
-- the time when it was drawn, and perhaps columns.
CREATE TABLE lineage (
    upstream INTEGER NOT NULL,
    downstream INTEGER NOT NULL,
    source TEXT NOT NULL,
    teller INTEGER NOT NULL,
    drawn INTEGER,
    columns TEXT,
    PRIMARY KEY (upstream, downstream, source, teller)
) WITHOUT ROWID;
CREATE INDEX lineage_by_downstream ON lineage (downstream, upstream);
CREATE TABLE perimeters (id TEXT PRIMARY KEY, definition TEXT NOT NULL);
-- The entries whose incoming edges are still to be checked for findings. 0 stands for all.
CREATE TABLE unjudged (sequence INTEGER PRIMARY KEY, entry INTEGER NOT NULL);

CREATE TABLE aspect_types (id TEXT PRIMARY KEY, definition TEXT NOT NULL);
CREATE TABLE entry_types (id TEXT PRIMARY KEY, definition TEXT NOT NULL);
CREATE TABLE policy_tags (id TEXT PRIMARY KEY, masking TEXT) WITHOUT ROWID;
CREATE TABLE row_policies (
    entry INTEGER NOT NULL,
    id TEXT NOT NULL,
    principals TEXT NOT NULL,
    filter TEXT NOT NULL,
    PRIMARY KEY (entry, id)
);

-- Stars and recent entries. The latest has the highest rowid.
CREATE TABLE marks (
    user TEXT NOT NULL,
    kind TEXT NOT NULL,
    entry INTEGER NOT NULL,
    UNIQUE (user, kind, entry)
);
CREATE INDEX marks_by_entry ON marks (entry, kind);
CREATE TABLE saved_searches (
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    query TEXT NOT NULL,
    UNIQUE (user, name)
);

-- The rest is the index, derived from the tables above.
CREATE TABLE tree_pages (k INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE tags (id INTEGER PRIMARY KEY, tag BLOB NOT NULL);
CREATE TABLE cards (k INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    postings INTEGER NOT NULL,
    keys BLOB NOT NULL,
    stale BLOB NOT NULL
);
CREATE TABLE segments (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    first_term BLOB NOT NULL,
    file_ends BLOB NOT NULL
);
CREATE TABLE segment_files (k INTEGER PRIMARY KEY, data BLOB NOT NULL);
-- The hash is of the model and the text that it read.
CREATE TABLE vectors (key INTEGER PRIMARY KEY, hash BLOB NOT NULL, vector BLOB NOT NULL);
CREATE INDEX vectors_by_hash ON vectors (hash);
CREATE TABLE sign_pages (k INTEGER PRIMARY KEY, data BLOB NOT NULL);
