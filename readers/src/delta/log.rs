//! Which files of a Delta log make up the latest version.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use crate::table::LogFile;

pub(super) struct Log {
    /// All that are left, by version.
    pub commits: BTreeMap<u64, LogFile>,
    /// The newest whole checkpoint: its version and its parts.
    pub checkpoint: Option<(u64, Vec<LogFile>)>,
}

impl Log {
    pub(super) fn of(files: Vec<LogFile>) -> Result<Self> {
        let mut commits = BTreeMap::new();
        // By version and number of parts, then by part.
        let mut checkpoints = BTreeMap::<(u64, usize), BTreeMap<usize, LogFile>>::new();
        for file in files {
            let words: Vec<_> = file.name.split('.').collect();
            let Some((version, rest)) = words.split_first() else { continue };
            let Ok(version) = version.parse::<u64>() else { continue };
            let (part, parts) = match rest {
                ["json"] => {
                    commits.insert(version, file);
                    continue;
                }
                ["checkpoint", "parquet"] | ["checkpoint", _, "json" | "parquet"] => (1, 1),
                ["checkpoint", part, parts, "parquet"] => match (part.parse(), parts.parse()) {
                    (Ok(part), Ok(parts)) => (part, parts),
                    _ => continue,
                },
                _ => continue,
            };
            if file.file.bytes > 0 {
                checkpoints.entry((version, parts)).or_default().insert(part, file);
            }
        }
        let checkpoint = (checkpoints.into_iter().rev())
            .find(|((_, parts), found)| found.len() == *parts)
            .map(|((version, _), found)| (version, found.into_values().collect()));
        let log = Self { commits, checkpoint };
        log.ensure_unbroken()?;
        Ok(log)
    }

    /// Whether a commit is newer than the checkpoint.
    pub(super) fn is_pending(&self, version: u64) -> bool {
        self.checkpoint.as_ref().is_none_or(|(checkpoint, _)| version > *checkpoint)
    }

    fn ensure_unbroken(&self) -> Result<()> {
        ensure!(self.checkpoint.is_some() || !self.commits.is_empty(), "its log has no commit");
        let first = self.checkpoint.as_ref().map_or(Some(0), |(version, _)| version.checked_add(1));
        let pending = self.commits.keys().filter(|version| self.is_pending(**version));
        for (version, expected) in pending.zip(first.context("its log is damaged")?..=u64::MAX) {
            ensure!(*version == expected, "its log lacks version {expected}");
        }
        Ok(())
    }
}
