//! Builds Cairn's wasm crates, assembles the web folder, and says how its files are served.
//!
//! The web folder holds:
//!
//! - `index.html`, from `public/index.html`, in which `{{style}}`, `{{script}}` and `{{wasm}}`
//!   become the addresses of the style sheet, the module that starts the app, and the app's wasm;
//! - the other files of `public/`;
//! - under `assets/`, named by their content: `style/*.css` joined in name order, and the app;
//! - a `.br` and a `.gz` copy of each file that compresses.

pub mod serve;

#[cfg(feature = "build")]
pub mod folder;
#[cfg(feature = "build")]
pub mod wasm;
#[cfg(feature = "build")]
pub mod web;
