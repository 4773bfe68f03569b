//! The languages of the map, each of which has a file of its own with `imports` and `resolve`.

use std::collections::BTreeSet;
use std::path::Path;

use super::files::Files;
use super::{go, javascript, liquid, python, rust};
use crate::base::text::BYTE_ORDER_MARK;
use crate::state::code_map::unit_of;

/// A larger file was made by a program.
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) enum Language {
    /// JavaScript too, which may hold JSX in a file of any ending.
    Tsx,
    TypeScript,
    Python,
    Rust,
    Go,
    Liquid,
    /// A theme's template or section group.
    ThemeJson,
}

impl Language {
    pub(super) fn of(path: &str) -> Option<Self> {
        // The table has tabs and line ends between its paths.
        if path.contains(['\t', '\n']) || path.ends_with(".min.js") || path.contains("node_modules/") {
            return None;
        }
        let language = match path.rsplit_once('.')?.1 {
            "js" | "jsx" | "mjs" | "cjs" | "tsx" => Self::Tsx,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "py" | "pyi" => Self::Python,
            "rs" => Self::Rust,
            "go" => Self::Go,
            "liquid" => Self::Liquid,
            "json" if liquid::theme_root(path).is_some() => Self::ThemeJson,
            _ => return None,
        };
        Some(language)
    }

    /// A file that is gone, too large or a link has none.
    pub(super) fn imports_of(self, root: &Path, path: &str) -> Vec<String> {
        let file = root.join(path);
        if !file.symlink_metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES) {
            return Vec::new();
        }
        let bytes = std::fs::read(file).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches(BYTE_ORDER_MARK);
        match self {
            Self::Tsx => javascript::imports(text, tree_sitter_typescript::LANGUAGE_TSX.into()),
            Self::TypeScript => javascript::imports(text, tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
            Self::Python => python::imports(text),
            Self::Rust => rust::imports(text),
            Self::Go => go::imports(text),
            Self::Liquid => liquid::imports(text),
            Self::ThemeJson => liquid::imports_of_json(text),
        }
    }

    /// What the imports of the file at `path` name in the checkout. Those of other packages name nothing.
    pub(super) fn resolve(self, files: &Files<'_>, path: &str, imports: &[String]) -> BTreeSet<String> {
        let resolve_one = match self {
            Self::Tsx | Self::TypeScript => javascript::resolve,
            Self::Python => python::resolve,
            Self::Rust => rust::resolve,
            Self::Go => go::resolve,
            Self::Liquid | Self::ThemeJson => liquid::resolve,
        };
        let itself = unit_of(path);
        let used = imports.iter().filter_map(|import| resolve_one(files, path, import));
        used.filter(|used| *used != itself && !used.contains(['\t', '\n'])).collect()
    }
}
