//! Adds a thin instruction file and the pages under it. A page that the project has under another usual name counts.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::folders::readable_entries;
use crate::project::decisions;
use crate::tools::craft::decisions::write_index;
use crate::tools::craft::project_file;

/// Each page's usual paths, of which the first is ours, and the text that it starts as.
const PAGES: [(&[&str], &str); 3] = [
    (&["docs/architecture.md", "architecture.md"], include_str!("../../../../templates/docs/architecture.md")),
    (
        &[
            "docs/development.md",
            "development.md",
            "contributing.md",
            "docs/contributing.md",
            ".github/contributing.md",
        ],
        include_str!("../../../../templates/docs/development.md"),
    ),
    (&["AGENTS.md"], include_str!("../../../../templates/docs/instructions.md")),
];

pub(super) fn add_missing_pages(root: &Path) -> Result<Value> {
    let decisions_index = format!("{}/README.md", decisions::folder(root));
    let has_index = existing(root, &decisions_index);
    if has_index.is_none() {
        write_index(root)?;
    }
    let mut rows = vec![row(has_index.as_ref().unwrap_or(&decisions_index), has_index.is_none())];
    // A page links to those before it, by a placeholder such as `{docs/architecture.md}`.
    let mut places = vec![("{decisions}".to_owned(), has_index.unwrap_or(decisions_index))];
    for (usual_paths, template) in PAGES {
        let ours = usual_paths[0];
        let found = usual_paths.iter().find_map(|path| existing(root, path));
        let text = places.iter().fold(template.to_owned(), |text, (placeholder, path)| text.replace(placeholder, path));
        let is_new = found.is_none() && project_file::create(root, ours, &text)?;
        let path = found.unwrap_or_else(|| ours.to_owned());
        rows.push(row(&path, is_new));
        places.push((format!("{{{ours}}}"), path));
    }
    Ok(json!({"changed": rows.iter().any(|row| row["status"] == "created"), "rows": rows}))
}

fn row(path: &str, is_new: bool) -> Value {
    json!({"file": path, "status": if is_new { "created" } else { "kept" }})
}

/// The path as it is spelled on the disk, if there is such a file in upper or lower case.
fn existing(root: &Path, path: &str) -> Option<String> {
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let entry = readable_entries(&root.join(folder)).find(|entry| entry.file_name().eq_ignore_ascii_case(name))?;
    Some(format!("{folder}{}", entry.file_name().to_string_lossy()))
}
