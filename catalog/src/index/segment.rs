//! Writing and opening one tantivy segment.
//!
//! Terms go straight to tantivy's serializer. Its document writers would number documents
//! themselves and count frequencies, and Cairn needs both of those for its own use.

use std::sync::{Arc, OnceLock};

use tantivy::columnar::ColumnarWriter;
use tantivy::directory::{CompositeWrite, FileSlice, RamDirectory, TerminatingWrite};
use tantivy::index::SegmentComponent;
use tantivy::postings::{FieldSerializer, InvertedIndexSerializer};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::store::Compressor;
use tantivy::{Directory, IndexSettings, InvertedIndexReader, SegmentReader};

use super::Posting;
use super::storage::{FILES, SegmentDirectory, Storage, StoredFiles};
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::store::params;
use crate::tree::Key;

const FIELD: Field = Field::from_field_id(0);

/// The files of a segment with their extensions, in the order in which they are stored.
const COMPONENTS: [(SegmentComponent, &str); 6] = [
    (SegmentComponent::Store, "store"),
    (SegmentComponent::FastFields, "fast"),
    (SegmentComponent::FieldNorms, "fieldnorm"),
    (SegmentComponent::Positions, "pos"),
    (SegmentComponent::Terms, "term"),
    (SegmentComponent::Postings, "idx"),
];

fn lone_segment(directory: impl Directory) -> Result<tantivy::Segment> {
    let indexing = TextFieldIndexing::default()
        .set_index_option(IndexRecordOption::WithFreqs)
        .set_fieldnorms(false);
    let mut schema = Schema::builder();
    schema.add_text_field("terms", TextOptions::default().set_indexing_options(indexing));
    let settings =
        IndexSettings { docstore_compression: Compressor::None, ..IndexSettings::default() };
    Ok(tantivy::Index::create(directory, schema.build(), settings)?.new_segment())
}

pub(super) struct SegmentFiles {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    pub postings: usize,
}

pub(super) struct TermWriter<'a> {
    field: FieldSerializer<'a>,
    pub postings: usize,
}

impl TermWriter<'_> {
    /// Terms must come in order, and so must the keys of each.
    pub fn term(&mut self, term: &[u8], postings: &[(Key, Posting)]) -> Result<()> {
        if !postings.is_empty() {
            self.field.new_term(term, postings.len() as u32, true)?;
            postings
                .iter()
                .for_each(|&(key, posting)| self.field.write_doc(key, posting.to_frequency(), &[]));
            self.field.close_term()?;
            self.postings += postings.len();
        }
        Ok(())
    }
}

pub(super) fn write_segment(
    fill: impl FnOnce(&mut TermWriter<'_>) -> Result<()>,
) -> Result<SegmentFiles> {
    let directory = RamDirectory::create();
    let segment = lone_segment(directory.clone())?;
    let mut serializer = InvertedIndexSerializer::open(&segment)?;
    let mut writer = TermWriter { field: serializer.new_field(FIELD, 0, None)?, postings: 0 };
    fill(&mut writer)?;
    let postings = writer.postings;
    writer.field.close()?;
    serializer.close()?;

    // A reader needs the other files to exist, though they hold nothing.
    segment.open_write(SegmentComponent::Store)?.terminate()?;
    CompositeWrite::wrap(segment.open_write(SegmentComponent::FieldNorms)?).close()?;
    let mut fast_fields = segment.open_write(SegmentComponent::FastFields)?;
    ColumnarWriter::default().serialize(0, None, &mut fast_fields)?;
    fast_fields.terminate()?;

    let mut files = SegmentFiles {
        bytes: Vec::with_capacity(directory.total_mem_usage()),
        ends: Vec::new(),
        postings,
    };
    for (component, _) in COMPONENTS {
        let file =
            directory.open_read(&segment.relative_path(component)).map_err(Error::storage)?;
        files.bytes.extend_from_slice(&file.read_bytes()?);
        files.ends.push(files.bytes.len());
    }
    Ok(files)
}

pub(super) struct Segment {
    pub id: u32,
    /// No term in it is before this, and none in the run's next segment either.
    pub first_term: Vec<u8>,
    file_ends: Vec<usize>,
    storage: Arc<Storage>,
    /// Opened on first use, so a cold worker reads only the dictionaries that a query needs.
    reader: OnceLock<Arc<InvertedIndexReader>>,
}

impl Segment {
    fn new(id: u32, first_term: Vec<u8>, file_ends: Vec<usize>, storage: &Arc<Storage>) -> Self {
        Self { id, first_term, file_ends, storage: storage.clone(), reader: OnceLock::new() }
    }

    /// Each with its run, in order of term.
    pub fn load_all(sql: &dyn Sql, storage: &Arc<Storage>) -> Result<Vec<(u32, Self)>> {
        sql.all("SELECT run, id, first_term, file_ends FROM segments ORDER BY id", &[], |row| {
            let (run, id, first_term) = (row.integer()?, row.integer()?, row.blob()?.to_vec());
            Ok((run, Self::new(id, first_term, postcard::from_bytes(row.blob()?)?, storage)))
        })
    }

    pub fn save(
        sql: &dyn Sql,
        storage: &Arc<Storage>,
        run: u32,
        first_term: Vec<u8>,
        files: &SegmentFiles,
    ) -> Result<Self> {
        let (id, ends) = (storage.new_id(), postcard::to_allocvec(&files.ends)?);
        let row = params![id, run, first_term.as_slice(), ends.as_slice()];
        sql.execute("INSERT INTO segments VALUES (?, ?, ?, ?)", row)?;
        FILES.add(sql, id, &files.bytes)?;
        Ok(Self::new(id, first_term, files.ends.clone(), storage))
    }

    pub fn delete(sql: &dyn Sql, id: u32) -> Result<()> {
        sql.execute("DELETE FROM segments WHERE id = ?", params![id])?;
        FILES.remove(sql, id)
    }

    #[inline]
    pub fn reader(&self) -> Result<&InvertedIndexReader> {
        match self.reader.get() {
            Some(reader) => Ok(reader),
            None => self.open().map(|reader| &**self.reader.get_or_init(|| reader)),
        }
    }

    fn open(&self) -> Result<Arc<InvertedIndexReader>> {
        if !self.file_ends.is_sorted() {
            return Err(Error::storage(format!("index segment {} is damaged", self.id)));
        }
        let len = self.file_ends.last().copied().unwrap_or(0);
        let all = FileSlice::new(Arc::new(StoredFiles {
            storage: self.storage.clone(),
            segment: self.id,
            len,
        }));
        let starts = [0].into_iter().chain(self.file_ends.iter().copied());
        let files = COMPONENTS.iter().zip(starts.zip(&self.file_ends));
        let files = files
            .map(|((_, extension), (start, &end))| (*extension, all.slice(start..end)))
            .collect();
        let segment = lone_segment(SegmentDirectory { files, scratch: RamDirectory::create() })?;
        Ok(SegmentReader::open(&segment)?.inverted_index(FIELD)?)
    }
}
