//! Assembles the web folder.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use brotli::enc::BrotliEncoderParams;
use flate2::Compression;
use flate2::write::GzEncoder;
use fs_err as fs;

use crate::folder::{self, Files, fingerprint};
use crate::serve::{self, ENCODINGS, HASHED, INDEX, SECURITY_HEADERS};
use crate::wasm::{self, Workspace};

/// What the web folder is made from, relative to the workspace; for `cargo::rerun-if-changed`.
pub const SOURCES: [&str; 6] = ["app", "shared", "style", "public", "Cargo.toml", "Cargo.lock"];

const STEPS: [&str; 3] = [include_str!("web.rs"), wasm::STEPS, include_str!("serve.rs")];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mode {
    /// Quick to build: not optimised and not compressed.
    Dev,
    Release,
}

/// Builds the app and makes `out` its web folder, unless it is that already.
pub fn build(workspace: Workspace<'_>, mode: Mode, out: &Path) -> Result<()> {
    let profile = if mode == Mode::Dev { "dev" } else { "web" };
    let wasm = fs::read(workspace.compile("cairn-app", profile)?)?;
    let public = folder::read(&workspace.root.join("public"))?;
    let style = folder::read(&workspace.root.join("style"))?;
    folder::refresh(out, &(STEPS, mode, &wasm, &public, &style), || {
        let app = wasm::bind_for_browser(wasm.clone(), mode == Mode::Dev)?;
        let mut files = assemble(public.clone(), &style, app)?;
        if mode == Mode::Release {
            files.append(&mut compressed_copies(&files)?);
        }
        folder::write(out, &files)
    })
}

fn assemble(mut files: Files, style: &Files, app: Files) -> Result<Files> {
    files.retain(|name, _| !name.split('/').any(|part| part.starts_with('.')));
    for name in files.keys() {
        ensure!(
            serve::is_served(name),
            "public/{name}: use only letters, digits, `-`, `_` and `.`"
        );
    }
    let sheets = style.iter().filter(|(name, _)| name.ends_with(".css"));
    let css = sheets.map(|(_, sheet)| sheet.as_slice()).collect::<Vec<_>>().join(&b'\n');
    let css_name = format!("{HASHED}{}.css", fingerprint(&css));
    // One folder for all of the app's files keeps their relative imports right.
    let app_folder = format!("{HASHED}{}", fingerprint(&app));

    let page = String::from_utf8(files.remove(INDEX).context("public/index.html is missing")?)?
        .replace("{{style}}", &format!("/{css_name}"))
        .replace("{{script}}", &format!("/{app_folder}/app.js"))
        .replace("{{wasm}}", &format!("/{app_folder}/app_bg.wasm"));
    ensure!(!page.contains("{{"), "public/index.html has a placeholder that is not known");

    files.insert(INDEX.to_owned(), page.into());
    files.insert(css_name, css);
    files.extend(app.into_iter().map(|(name, content)| (format!("{app_folder}/{name}"), content)));
    Ok(files)
}

fn compressed_copies(files: &Files) -> Result<Files> {
    let [(_, brotli_suffix), (_, gzip_suffix)] = ENCODINGS;
    let mut copies = Files::new();
    for (name, content) in files {
        let mut brotli = Vec::new();
        brotli::BrotliCompress(
            &mut content.as_slice(),
            &mut brotli,
            &BrotliEncoderParams::default(),
        )?;
        let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
        gzip.write_all(content)?;
        for (suffix, copy) in [(brotli_suffix, brotli), (gzip_suffix, gzip.finish()?)] {
            if copy.len() < content.len() / 10 * 9 {
                copies.insert(format!("{name}{suffix}"), copy);
            }
        }
    }
    Ok(copies)
}

/// A web folder as Cloudflare wants it: it compresses by itself, and reads headers from `_headers`.
pub fn for_cloudflare(mut files: Files) -> Files {
    files.retain(|name, _| serve::is_served(name));
    let mut rules = String::from("/*\n");
    rules.extend(SECURITY_HEADERS.map(|(name, value)| format!("  {name}: {value}\n")));
    for name in files.keys().filter(|name| *name != INDEX) {
        rules += &format!("/{name}\n  cache-control: {}\n", serve::cache_control(name));
    }
    files.insert("_headers".to_owned(), rules.into());
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(list: &[(&str, &str)]) -> Files {
        list.iter().map(|(name, content)| (name.to_string(), content.as_bytes().to_vec())).collect()
    }

    fn page(css: &str) -> (Vec<String>, Files) {
        let public = files(&[(INDEX, "{{style}} {{script}} {{wasm}}")]);
        let style = files(&[("2.css", css), ("1.css", "first")]);
        let web = assemble(public, &style, files(&[("app.js", "js"), ("app_bg.wasm", "wasm")]));
        let web = web.unwrap();
        let links = str::from_utf8(&web[INDEX]).unwrap().split(' ');
        (links.map(|link| link.trim_start_matches('/').to_owned()).collect(), web)
    }

    #[test]
    fn the_page_links_to_files_that_exist() {
        let (links, web) = page("second");
        let linked: Vec<_> = links.iter().map(|link| str::from_utf8(&web[link]).unwrap()).collect();
        assert_eq!(linked, ["first\nsecond", "js", "wasm"]);
    }

    #[test]
    fn only_what_changed_gets_a_new_name() {
        let (before, after) = (page("old").0, page("new").0);
        assert_ne!(before[0], after[0]);
        assert_eq!(before[1..], after[1..]);
    }
}
