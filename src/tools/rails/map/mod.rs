//! `fnd-tools map`: works out which files import or render each file, and writes the code map that a hook reads.
//!
//! A `language` reads a file's imports as they are written, which depends only on the file's content and so is kept by
//! blob id. It then resolves each to one of the checkout's `files`. The map's table has the files that are as git's index
//! has them, and the others are its updates.

mod files;
mod go;
mod javascript;
mod language;
mod liquid;
mod python;
mod rust;
mod syntax;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use self::files::{Files, Listing};
use self::language::Language;
use crate::base::folders::replace_private_file;
use crate::state::code_map::{CodeMap, Uses};
use crate::tools::verb::{Verb, path_in_checkout, repository};

/// The number in these names is the format's.
const IMPORTS_FILE: &str = "imports.1.json";
const STAMP_FILE: &str = "stamp.1";

/// For a language and a blob id, the imports as they are written.
type ImportsByBlob = HashMap<String, Vec<String>>;

#[derive(clap::Args)]
pub(in crate::tools) struct Map {
    /// List the files that use these
    #[arg(value_name = "FILE")]
    used: Vec<String>,
    /// Read only this file again, and do not look for other changes
    #[arg(long, value_name = "FILE")]
    changed: Vec<String>,
}

impl Verb for Map {
    fn run(&self) -> Result<Value> {
        let repository = repository()?;
        let map = CodeMap::of(&repository);
        let files_read = if self.changed.is_empty() || !map.exists() {
            bring_up_to_date(&map, &repository.checkout)?
        } else {
            let changed: Result<_> = self.changed.iter().map(|named| path_in_checkout(named)).collect();
            update(&map, &repository.checkout, changed?)?
        };
        let mut rows = Vec::new();
        for named in &self.used {
            let file = path_in_checkout(named)?;
            rows.extend(map.users_of(&file).into_iter().map(|user| json!({"file": file, "user": user})));
        }
        Ok(json!({"rows": rows, "read": files_read}))
    }
}

/// Returns how many files had to be read.
fn bring_up_to_date(map: &CodeMap, root: &Path) -> Result<usize> {
    let listing = Listing::of(root)?;
    let stamp_file = map.folder.join(STAMP_FILE);
    let stamp = listing.stamp();
    let mut files_read = 0;
    if !map.exists() || std::fs::read_to_string(&stamp_file).ok().as_ref() != Some(&stamp) {
        files_read = build_table(map, root, &listing)?;
    }
    let mut changed = listing.changed;
    // A file that is back to what the index has is in neither the table nor the listing's changes.
    changed.extend(map.updated_files());
    files_read += update(map, root, changed)?;
    replace_private_file(&stamp_file, stamp.as_bytes())?;
    Ok(files_read)
}

fn build_table(map: &CodeMap, root: &Path, listing: &Listing) -> Result<usize> {
    let imports_file = map.folder.join(IMPORTS_FILE);
    let mut known: ImportsByBlob =
        serde_json::from_slice(&std::fs::read(&imports_file).unwrap_or_default()).unwrap_or_default();
    let sources: Vec<(&str, Language, String)> = listing
        .unchanged_files()
        .filter_map(|(path, blob)| Language::of(path).map(|language| (path, language, format!("{language:?} {blob}"))))
        .collect();

    let unread = sources.par_iter().filter(|(.., key)| !known.contains_key(key));
    let read: Vec<_> = unread.map(|(path, language, key)| (key.clone(), language.imports_of(root, path))).collect();
    let files_read = read.len();
    known.extend(read);
    let current: HashMap<_, _> = sources.iter().map(|(.., key)| (key, &known[key])).collect();
    replace_private_file(&imports_file, &serde_json::to_vec(&current)?)?;

    let files = Files::listed(root, listing);
    let uses: Vec<_> =
        sources.par_iter().map(|(path, language, key)| (*path, language.resolve(&files, path, &known[key]))).collect();
    map.replace(uses.iter().flat_map(|(user, used)| used.iter().map(|one| (one.as_str(), *user))).collect())?;
    Ok(files_read)
}

fn update(map: &CodeMap, root: &Path, changed: BTreeSet<String>) -> Result<usize> {
    let files = Files::on_disk(root);
    let mut uses = Uses::new();
    for path in changed {
        if let Some(language) = Language::of(&path) {
            let used = language.resolve(&files, &path, &language.imports_of(root, &path));
            uses.insert(path, used);
        }
    }
    let files_read = uses.len();
    map.update(uses)?;
    Ok(files_read)
}
