//! Warns when a plugin at a repository's root would ship much that is not the plugin, such as a website or tests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use memchr::memmem;

use crate::base::words::count;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::Plugin;
use crate::generator::tree::Tree;

const BYTES_PER_MEGABYTE: usize = 1_000_000;
/// The warning is given once what no component uses reaches either of these.
const LARGE_BYTES: usize = BYTES_PER_MEGABYTE;
const LARGE_FILE_COUNT: usize = 50;
const MAX_NAMED_ENTRIES: usize = 5;
/// An entry with less than this share of the unused bytes, and of the unused files, is not worth naming.
const NAMED_SHARE_DIVISOR: usize = 20;

/// What a host loads, or a script needs, without any text naming it.
#[rustfmt::skip]
const USED_BY_CONVENTION: [&str; 12] = [
    ".claude-plugin", "skills", "commands", "agents", "hooks", "rules", "bin", "output-styles", "workflows", "monitors",
    "node_modules", "references",
];

/// The size of a file or a folder at the plugin's root.
#[derive(Clone, Copy, Default)]
struct Size {
    bytes: usize,
    files: usize,
}

impl Size {
    fn add(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.files += other.files;
    }

    fn is_large(self) -> bool {
        self.bytes >= LARGE_BYTES || self.files >= LARGE_FILE_COUNT
    }

    fn is_notable_part_of(self, whole: Self) -> bool {
        let has_many_bytes = whole.bytes >= LARGE_BYTES && self.bytes * NAMED_SHARE_DIVISOR >= whole.bytes;
        let has_many_files = whole.files >= LARGE_FILE_COUNT && self.files * NAMED_SHARE_DIVISOR >= whole.files;
        has_many_bytes || has_many_files
    }

    fn describe(self) -> String {
        format!("{:.1} MB in {}", self.bytes as f64 / BYTES_PER_MEGABYTE as f64, count(self.files, "file"))
    }
}

/// The warning that gives the plugin's size, and the largest entries at its root that no component seems to use.
pub(super) fn check(plugin: &Plugin, files: &Tree) -> Option<Diagnostic> {
    let sizes = sizes_by_top_name(files);
    let whole = total(sizes.values());
    if !whole.is_large() {
        return None;
    }
    let mut unused = without_used(sizes, plugin, files);
    let all_unused = total(unused.iter().map(|(_, size)| size));
    unused.retain(|(_, size)| size.is_notable_part_of(all_unused));
    unused.sort_by_key(|(_, size)| Reverse(size.bytes));
    unused.truncate(MAX_NAMED_ENTRIES);
    if unused.is_empty() {
        return None;
    }

    let listed: Vec<String> = unused.iter().map(|(name, size)| format!("`{name}` ({})", size.describe())).collect();
    let message =
        format!("each host gets a copy of {}, and no component is in {}", whole.describe(), listed.join(", "));
    let globs: Vec<String> = unused.iter().map(|(name, _)| exclude_pattern(name)).collect();
    let fix = format!("unless the plugin needs them, write `exclude = [{}]` in fnd-gen.toml", globs.join(", "));
    let folder = if plugin.origin.is_empty() { "." } else { &plugin.origin };
    Some(Diagnostic::warning("size", message).file(folder).fix(fix))
}

fn sizes_by_top_name(files: &Tree) -> BTreeMap<&str, Size> {
    let mut sizes: BTreeMap<&str, Size> = BTreeMap::new();
    for (path, file) in files {
        sizes.entry(path.top_name()).or_default().add(Size { bytes: file.bytes.len(), files: 1 });
    }
    sizes
}

fn total<'a>(sizes: impl Iterator<Item = &'a Size>) -> Size {
    let mut total = Size::default();
    for size in sizes {
        total.add(*size);
    }
    total
}

/// Drops the entries that hold a component, and those that a component, a hook or a server names by the plugin's root.
fn without_used<'a>(mut sizes: BTreeMap<&'a str, Size>, plugin: &Plugin, files: &Tree) -> Vec<(&'a str, Size)> {
    let paths: Vec<_> = plugin.component_paths().chain(&plugin.hook_and_server_files).collect();
    let holders: BTreeSet<&str> = paths.iter().map(|path| path.top_name()).chain(USED_BY_CONVENTION).collect();
    sizes.retain(|name, _| !holders.contains(name));

    let manifest = serde_json::to_vec(&plugin.fields).unwrap_or_default();
    let mut texts: Vec<&[u8]> = paths.iter().filter_map(|path| files.get(*path)).map(|file| &file.bytes[..]).collect();
    texts.push(&manifest);
    sizes.into_iter().filter(|(name, _)| !texts.iter().any(|text| names_in_plugin(text, name))).collect()
}

fn names_in_plugin(text: &[u8], name: &str) -> bool {
    let spellings = [format!("PLUGIN_ROOT}}/{name}"), format!("PLUGIN_ROOT/{name}"), format!("../{name}/")];
    spellings.iter().any(|spelling| memmem::find(text, spelling.as_bytes()).is_some())
}

/// A TOML string that excludes exactly this entry at the source's root.
fn exclude_pattern(name: &str) -> String {
    toml_edit::Value::from(format!("/{}", globset::escape(name))).to_string()
}
