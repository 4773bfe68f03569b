//! The catalogs at a project's root that the author writes by hand, and that existing users' hosts read.
//!
//! A build points each entry's `source` at the output. Claude Code's catalog may also be the source's own, which must
//! say where each plugin's files are. So `[own-catalogs.folders]` keeps those folders, and they are put back on reading.

use std::ops::Range;

use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::project::Project;
use crate::generator::model::{CATALOG, slug};
use crate::generator::tree::{File, Tree};

impl Project {
    /// The paths of the author's catalogs, from the project's root.
    pub(crate) fn own_catalogs(&self) -> impl Iterator<Item = &'static str> {
        self.config.own_catalogs.hosts.iter().filter_map(|host| host.facts().plugins.catalog.as_deref())
    }

    pub(crate) fn is_own_catalog(&self, path: &str) -> bool {
        self.own_catalogs().any(|own| own == path)
    }
}

/// Gives the entries of the source's catalog their folders again. Only the copy in memory changes.
pub(super) fn restore_folders(project: &Project, source: &mut Tree) {
    if project.source != project.root {
        return;
    }
    let Some(catalog) = source.get_mut(CATALOG) else { return };
    for (name, folder) in &project.config.own_catalogs.folders {
        *catalog = with_source(catalog, name, &folder.as_str().into());
    }
}

/// The catalog with a new `source` in the entry called `name`, and no other byte changed. A catalog that does not parse
/// or lacks that entry stays as it is.
pub(crate) fn with_source(catalog: &File, name: &str, source: &Value) -> File {
    let Ok(text) = catalog.text() else { return catalog.clone() };
    let Some(span) = source_span(text, name) else { return catalog.clone() };
    if serde_json::from_str::<Value>(&text[span.clone()]).is_ok_and(|old| old == *source) {
        return catalog.clone();
    }
    let byte_order_mark = &catalog.bytes[..catalog.bytes.len() - text.len()];
    // The value stands on one line, so that line numbers are the same on disk and in memory.
    let edited = [&text[..span.start], &source.to_string(), &text[span.end..]].concat();
    File::new([byte_order_mark, edited.as_bytes()].concat())
}

fn source_span(catalog: &str, name: &str) -> Option<Range<usize>> {
    let parsed = jsonc_parser::parse_to_ast(catalog, &Default::default(), &Default::default()).ok()?;
    let entries = &parsed.value.as_ref()?.as_object()?.get_array("plugins")?.elements;
    let mut objects = entries.iter().filter_map(|entry| entry.as_object());
    let entry = objects.find(|entry| entry.get_string("name").is_some_and(|own| slug(&own.value) == slug(name)))?;
    let source = &entry.get("source")?.value;
    Some(source.start()..source.end())
}
