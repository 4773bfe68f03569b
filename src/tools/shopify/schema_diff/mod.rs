//! `fnd-tools schema-diff`: the changes between two versions of a theme that would break a merchant's saved settings.

mod changes;

use anyhow::Result;
use serde_json::Value;

use self::changes::{Change, DEFAULT_CHANGED, Subject};
use super::config::local_theme_folder;
use super::source::content::{Instance, instances, is_app_block};
use super::source::json::{members, parse_theme_json};
use super::source::schemas::{Owner, Schemas, accepts_block};
use super::source::{ThemeFiles, is_editor_json};
use crate::base::words::count;
use crate::tools::branch;
use crate::tools::failure::Status;
use crate::tools::report::{row, say};

/// The arguments of `fnd-tools schema-diff`.
#[derive(clap::Args)]
pub(in crate::tools) struct SchemaDiff {
    /// The version that stores run now [default: where this branch began]
    from: Option<String>,
    /// The version that they will get [default: the files on the disk]
    to: Option<String>,
}

impl SchemaDiff {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        let folder = local_theme_folder()?;
        let from = branch::named_or_fork_point(&folder, self.from.as_deref())?;
        let old_files = ThemeFiles::at_commit(&folder, &from)?;
        let new_files = match &self.to {
            Some(name) => ThemeFiles::at_commit(&folder, &branch::commit_named(&folder, name)?)?,
            None => ThemeFiles::on_disk(&folder)?,
        };
        say("from", &from);
        let old = Schemas::of(&old_files);
        let new = Schemas::of(&new_files);
        let mut changes = schema_changes(&old, &new);
        changes.extend(removed_templates(&old_files, &new_files));

        let content = saved_content(&new_files);
        let placed: Vec<_> = content.iter().map(|(file, document)| (*file, instances(document, &old))).collect();
        for (owner, change) in &changes {
            print_change(owner, change, &placed);
        }
        for (file, cause) in old.unreadable.iter().chain(&new.unreadable) {
            row(&[("warn", "schema_unreadable"), ("file", file), ("reason", cause)]);
        }
        let breaking = changes.iter().filter(|(_, change)| change.kind != DEFAULT_CHANGED).count();
        say("breaking", breaking);
        if breaking > 0 {
            let hint =
                format!("{} can break saved content; undo each, or give it a migration", count(breaking, "change"));
            return Err(Status::Refused.because("breaking_changes", hint));
        }
        if !new.unreadable.is_empty() {
            return Err(Status::Refused.because("schema_unreadable", "a schema that is not JSON cannot be compared"));
        }
        Ok(())
    }
}

fn schema_changes(old: &Schemas, new: &Schemas) -> Vec<(Owner, Change)> {
    let mut found = Vec::new();
    for (owner, old_schema) in &old.by_owner {
        if new.unreadable.contains_key(&owner.file) {
            continue;
        }
        // A section's own block may have become a theme block of the same type.
        let new_owner = owner.block.as_ref().map_or(owner.clone(), |kind| new.block_owner(owner, kind));
        let changes = match new.by_owner.get(&new_owner) {
            Some(new_schema) => changes::between(old_schema, new_schema),
            // The section's own schema reports that it no longer takes the block.
            None if owner.block.as_ref().is_some_and(|kind| !is_still_accepted(new, owner, kind)) => Vec::new(),
            None => vec![Change::new("removed", Subject::Whole, "", "")],
        };
        found.extend(changes.into_iter().map(|change| (owner.clone(), change)));
    }
    found
}

/// Whether the section that defined a block still takes its type, as it does through `@theme`.
fn is_still_accepted(new: &Schemas, block: &Owner, kind: &str) -> bool {
    new.by_owner.get(&Owner::of_file(&block.file)).is_some_and(|section| accepts_block(section, kind))
}

/// Products and pages that were assigned to a removed template fall back to the default one.
fn removed_templates(old: &ThemeFiles, new: &ThemeFiles) -> Vec<(Owner, Change)> {
    let mut removed = Vec::new();
    for (file, _) in old.iter().filter(|(file, _)| file.starts_with("templates/") || is_section_group(file)) {
        let stem = file.trim_end_matches(".json").trim_end_matches(".liquid");
        let has_other_form = file.starts_with("templates/") && new.get(&format!("{stem}.json")).is_some();
        if new.get(file).is_none() && !has_other_form {
            removed.push((Owner::of_file(file), Change::new("removed", Subject::Whole, "", "")));
        }
    }
    removed
}

fn is_section_group(file: &str) -> bool {
    file.starts_with("sections/") && file.ends_with(".json")
}

fn saved_content(files: &ThemeFiles) -> Vec<(&str, Value)> {
    let editor_files = files.iter().filter(|(file, _)| is_editor_json(file));
    editor_files.filter_map(|(file, text)| Some((file, parse_theme_json(text).ok()?))).collect()
}

/// Prints a change, with the files of the new version whose content it touches.
fn print_change(owner: &Owner, change: &Change, placed: &[(&str, Vec<Instance<'_>>)]) {
    let mut pairs = vec![("change", change.kind), ("file", owner.file.as_str())];
    pairs.extend(owner.block.as_deref().map(|kind| ("block", kind)));
    match &change.subject {
        Subject::Whole => {}
        Subject::Setting(id) => pairs.push(("setting", id)),
        Subject::Block(kind) => pairs.push(("block", kind)),
    }
    for (key, value) in [("before", &change.before), ("after", &change.after)] {
        if !value.is_empty() {
            pairs.push((key, value));
        }
    }
    let users = placed.iter().filter(|(_, instances)| instances.iter().any(|one| touches(owner, change, one)));
    let used_in = users.map(|(file, _)| *file).collect::<Vec<_>>().join(",");
    pairs.push(("used_in", if used_in.is_empty() { "none" } else { &used_in }));
    row(&pairs);
}

fn touches(owner: &Owner, change: &Change, instance: &Instance<'_>) -> bool {
    if instance.owner != *owner {
        return false;
    }
    match &change.subject {
        Subject::Whole => true,
        Subject::Setting(id) if change.kind == DEFAULT_CHANGED => instance.settings.get(id).is_none(),
        Subject::Setting(id) => instance.settings.get(id).is_some(),
        Subject::Block(wanted) => {
            let mut kinds = members(&instance.saved["blocks"]).filter_map(|(_, block)| block["type"].as_str());
            kinds.any(|kind| kind == wanted || wanted == if is_app_block(kind) { "@app" } else { "@theme" })
        }
    }
}
