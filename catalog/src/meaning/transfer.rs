//! Vectors out of one catalog and into another, so that a slow host need not compute them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use cairn_shared::limits;
use cairn_shared::meaning::{EntryVector, VectorPage, VectorSummary, VectorsRequest};

use super::embedding::{Embedded, store};
use super::from_bytes;
use crate::change::{Change, Outcome};
use crate::error::{Error, Result};
use crate::paging;
use crate::store::params;
use crate::tree::Key;
use crate::view::View;

impl View<'_> {
    pub(crate) fn vectors(&self, request: &VectorsRequest) -> Result<VectorPage> {
        self.require_admin("read vectors")?;
        let after: Key = paging::read_cursor(request.cursor.as_deref())?.unwrap_or_default();
        let statement = "SELECT key, hash, vector FROM vectors WHERE key > ? ORDER BY key LIMIT ?";
        let wanted = params![after, limits::LARGEST_PAGE as u32 + 1];
        let mut rows = self.sql.all(statement, wanted, |row| {
            let key: Key = row.integer()?;
            Ok((key, BASE64_STANDARD.encode(row.blob()?), BASE64_STANDARD.encode(row.blob()?)))
        })?;
        let next = paging::end_page(&mut rows, limits::LARGEST_PAGE, |row| Ok(row.0))?;
        let live = rows.into_iter().filter(|row| self.sight.sees(row.0));
        let vectors = live.map(|(key, hash, vector)| {
            Ok(EntryVector { id: self.state.tree.id(key)?, hash, vector })
        });
        Ok(VectorPage { vectors: vectors.collect::<Result<_>>()?, next })
    }
}

impl Change<'_> {
    pub(crate) fn add_vectors(&mut self, vectors: &[EntryVector]) -> Result<VectorSummary> {
        self.require_admin("add vectors")?;
        let mut stored = 0;
        for (index, given) in vectors.iter().enumerate() {
            let added = self.add_vector(given);
            stored += usize::from(added.map_err(|e| e.in_field(format!("vectors[{index}]")))?);
        }
        if stored > 0 {
            self.audit("vectors", Outcome::Created, None, "*", &stored.to_string())?;
        }
        Ok(VectorSummary { stored, skipped: vectors.len() - stored })
    }

    fn add_vector(&mut self, given: &EntryVector) -> Result<bool> {
        let decode = |text| BASE64_STANDARD.decode(text).map_err(Error::invalid);
        let hash = decode(&given.hash)?.try_into();
        let hash = hash.map_err(|_| Error::invalid("a hash has 16 bytes"))?;
        let vector = from_bytes(&decode(&given.vector)?);
        let Ok(key) = self.existing(&given.id) else { return Ok(false) };
        store(self.sql, &mut self.state, &Embedded { key, hash, vector })
    }
}
