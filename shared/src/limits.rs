//! The limits that Cairn states. Anything past one is refused before work is done on it.

const MIB: usize = 1024 * 1024;

pub const QUERY_CHARS: usize = 2_000;
pub const QUERY_DEPTH: usize = 32;
pub const QUERY_FILTERS: usize = 100;
/// Entries whose text is read to check the quoted parts of one query.
pub const QUERY_QUOTE_CHECKS: usize = 100_000;
pub const DEFAULT_PAGE: usize = 20;
pub const LARGEST_PAGE: usize = 1_000;

pub const IMPORT_RECORDS: usize = 10_000;
pub const IMPORT_BYTES: usize = 16 * MIB;

/// Nested fields count as columns.
pub const ENTRY_COLUMNS: usize = 10_000;
/// A top-level column is at level 1.
pub const ENTRY_LEVELS: usize = 15;
pub const ENTRY_BYTES: usize = 8 * MIB;
pub const ENTRY_SOURCES: usize = 16;
pub const ENTRY_LABELS: usize = 256;
/// Distinct terms linked from an entry and its columns.
pub const ENTRY_TERMS: usize = 20_000;

pub const ID_BYTES: usize = 2_048;
pub const ID_SEGMENTS: usize = 32;
/// Names, label keys and values, synonyms, and the ids of people, groups and types.
pub const NAME_BYTES: usize = 1_024;
/// The stored form of a user, aspect type, policy tag or row policy.
pub const DEFINITION_BYTES: usize = 256 * 1024;

/// How deep the records of an aspect type nest.
pub const ASPECT_LEVELS: usize = 8;
/// An entry and all below it.
pub const MOVED_ENTRIES: usize = 10_000;
/// For each user.
pub const STARS: usize = 500;
pub const SAVED_SEARCHES: usize = 200;
pub const TOKENS: usize = 100;

pub const LINEAGE_DEPTH: u32 = 100;
pub const LINEAGE_NODES: usize = 10_000;
pub const LINEAGE_EDGES: usize = 100_000;
pub const IMPACT_ENTRIES: usize = 50_000;
/// The tables, and the SQL, that are read to follow one column.
pub const TRACED_TABLES: usize = 2_000;
pub const TRACED_BYTES: usize = 8 * MIB;
pub const PERIMETERS: usize = 100;

/// A request of OpenLineage events, both as sent and unpacked.
pub const EVENT_BYTES: usize = 8 * MIB;
/// The `{` and `[` in such a request.
pub const EVENT_BRACKETS: usize = 150_000;
pub const RUN_DATASETS: usize = 2_000;
/// A longer statement is cut.
pub const RUN_SQL_BYTES: usize = 128 * 1024;
/// Kept of each job: this many that name datasets, and this many that do not.
pub const JOB_RUNS: usize = 10;
pub const JOB_BYTES: usize = 2 * MIB;
/// For each sender: the jobs whose events wait for their outputs.
pub const WAITING_JOBS: u32 = 250;
pub const WAITING_JOB_BYTES: usize = 256 * 1024;
pub const DATASET_ASSERTIONS: usize = 1_000;

pub const SOURCES: usize = 1_000;
/// The viewers, and the owners, of one source.
pub const SOURCE_PRINCIPALS: usize = 20;
/// The places where a runner may write for one source.
pub const SOURCE_AREAS: usize = 500;
pub const CRAWL_BATCH_BYTES: usize = 6 * MIB;
/// For each source.
pub const CRAWLS_KEPT: u32 = 500;
/// Those of one crawl that are listed. The rest are counted.
pub const CRAWL_PROBLEMS: u32 = 1_000;
/// The details and row policies of one entry. Its SQL is first cut to [`DEFINITION_BYTES`].
pub const CRAWLED_DETAILS_BYTES: usize = MIB;

/// A reason, question, comment or note.
pub const NOTE_BYTES: usize = 8 * 1024;
/// Opened by one user and still pending.
pub const PENDING_TASKS: usize = 1_000;
pub const TASK_COMMENTS: usize = 200;
/// Tasks decided, grants changed or tables bundled in one request.
pub const AT_ONCE: usize = 1_000;
pub const ACCESS_GROUPS: usize = 20;
pub const TERMS_OF_USE_BYTES: usize = 64 * 1024;
