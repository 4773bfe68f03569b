//! Makes a plugin's folder safe for npm, which several hosts install with.
//!
//! The folder may have the author's own `package.json`, which was written for the whole repository. By that file, npm
//! would leave out parts of the plugin without a word, or fail in a build step whose files do not ship. Claude Code runs
//! no such step either.

use serde_json::Value;

use crate::generator::model::Object;
use crate::generator::translate::npm_package::PACKAGE_FILE;
use crate::generator::tree::{File, RelPath, Tree};

const DROPPED_KEYS: [&str; 4] = ["files", "workspaces", "private", "devDependencies"];
/// npm runs these by itself, or takes them for a sign that a package from git must be built.
const DROPPED_SCRIPTS: [&str; 9] =
    ["build", "prepare", "prepack", "postpack", "prepublish", "prepublishOnly", "preinstall", "install", "postinstall"];
const IGNORE_FILES: [&str; 2] = [".gitignore", ".npmignore"];

pub(super) fn prepare_package(files: &mut Tree, folder: &RelPath) {
    files.retain(|path, _| !IGNORE_FILES.contains(&path.name()) || path.below(folder).is_none());
    let Some(file) = files.get_mut(&folder.join(PACKAGE_FILE)) else { return };
    let Ok(mut members) = serde_json::from_slice::<Object>(&file.bytes) else { return };
    members.retain(|key, _| !DROPPED_KEYS.contains(&key.as_str()));
    if let Some(Value::Object(scripts)) = members.get_mut("scripts") {
        scripts.retain(|name, _| !DROPPED_SCRIPTS.contains(&name.as_str()));
    }
    *file = File::new(format!("{:#}\n", Value::Object(members)));
}
