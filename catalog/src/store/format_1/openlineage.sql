-- The latest runs of each job, by the key of its entry.
CREATE TABLE job_runs (k INTEGER PRIMARY KEY, data BLOB NOT NULL);

-- Runs without outputs, of a job that is not their sender's yet. The latest has the highest rowid.
CREATE TABLE waiting_runs (
    user TEXT NOT NULL,
    job TEXT NOT NULL,
    history TEXT NOT NULL,
    UNIQUE (user, job)
);

-- What events say of a dataset beside its layer, and when they said each part.
CREATE TABLE dataset_facets (entry INTEGER PRIMARY KEY, record TEXT NOT NULL);

-- The server that a database's name, such as postgres:erp, means where no source says.
CREATE TABLE database_servers (root TEXT PRIMARY KEY, server TEXT NOT NULL) WITHOUT ROWID;
