//! The SQL in `target/compiled`, which outlasts the commands that leave it out of the manifest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::artifacts::{Manifest, Node};
use crate::Sink;

/// `target` is canonical. A manifest may name any path, and a link may lead anywhere.
fn file(target: &Path, node: &Node) -> Option<PathBuf> {
    let compiled = target.join("compiled");
    let own = node.original_file_path.as_ref()?.replace('\\', "/");
    let path = compiled.join(node.package_name.as_ref()?).join(own).canonicalize().ok()?;
    (path.starts_with(compiled) && path.is_file()).then_some(path)
}

pub fn fill(manifest: &mut Manifest, target: &Path, sink: &mut dyn Sink) -> Result<()> {
    let lacks_sql = |node: &&mut Node| {
        node.resource_type == "model" && node.compiled_code.is_none() && node.compiled_sql.is_none()
    };
    for node in manifest.nodes.values_mut().filter(lacks_sql) {
        let Some(path) = file(target, node) else { continue };
        match fs::read_to_string(&path) {
            Ok(sql) => node.compiled_code = Some(sql),
            Err(error) => sink.missed(path.display(), None, &error.into())?,
        }
    }
    Ok(())
}
