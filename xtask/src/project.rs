//! Where things are.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cairn_bundle::wasm::Workspace;

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

pub fn target() -> &'static Path {
    static TARGET: LazyLock<PathBuf> = LazyLock::new(|| {
        root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
    });
    &TARGET
}

pub fn workspace() -> Workspace<'static> {
    Workspace { root: root(), target_dir: target() }
}

/// The native binary of a cargo output folder, `debug` or `release`.
pub fn cairn(folder: &str) -> PathBuf {
    target().join(folder).join("cairn").with_extension(env::consts::EXE_EXTENSION)
}
