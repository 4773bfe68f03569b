//! Warns of files that are in the wrong place: secrets, files that look like components but that Claude Code does not
//! load, and names that Windows or macOS cannot hold.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::layout::SKILL_FILE;
use super::plugin_source::PluginSource;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::display_path;
use crate::generator::tree::{RelPath, Tree};

const SECRET_FILES: [&str; 2] = [".env", ".env.local"];
const WINDOWS_DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "conin$", "conout$"];
/// With a digit after it, each of these is a device too.
const WINDOWS_PORTS: [&str; 2] = ["com", "lpt"];
/// Component folders that authors put beside the manifest by mistake.
const MISPLACED_FOLDERS: [&str; 4] =
    [".claude-plugin/skills", ".claude-plugin/agents", ".claude-plugin/commands", ".claude-plugin/hooks"];

/// Checks each of a plugin's `files` that is not one of its `components`.
pub(super) fn check(
    source: &PluginSource<'_>,
    files: &Tree,
    components: &BTreeSet<&RelPath>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    // A plugin that lists its skills may leave a `SKILL.md` out on purpose.
    let declares_skill_paths = source.declares("skills");
    for path in files.keys().filter(|path| !components.contains(path)) {
        if SECRET_FILES.contains(&path.name()) {
            let message = "this file usually holds secrets, and would be published with the plugin";
            let warning = Diagnostic::warning("secret", message).fix("list it in .gitignore, or `exclude` it");
            diagnostics.push(warning.file(display_path(&source.origin, path.as_str())));
        }
        let fix = if !declares_skill_paths && is_misplaced_skill(path, components) {
            Some("a skill is `skills/NAME/SKILL.md`: in capitals, and one folder deep")
        } else {
            fix_for_misplaced_file(path, source, files)
        };
        if let Some(fix) = fix {
            let warning = Diagnostic::warning("not-loaded", "Claude Code does not load this file").fix(fix);
            diagnostics.push(warning.file(display_path(&source.origin, path.as_str())));
        }
    }
    diagnostics.extend(case_clashes(source, files));
    diagnostics.extend(names_that_windows_refuses(source, files));
}

/// Warns of each file or folder whose name keeps git from checking the plugin out on Windows.
fn names_that_windows_refuses(source: &PluginSource<'_>, files: &Tree) -> Vec<Diagnostic> {
    let mut refused = BTreeMap::new();
    for path in files.keys() {
        let mut end = 0;
        for name in path.as_str().split('/') {
            end += name.len();
            if let Some(reason) = why_windows_refuses(name) {
                refused.insert(&path.as_str()[..end], reason);
            }
            end += "/".len();
        }
    }
    let mut warnings = Vec::new();
    for (path, reason) in refused {
        let warning = Diagnostic::warning("windows-name", format!("Windows cannot hold this name, since it {reason}"));
        warnings.push(warning.file(display_path(&source.origin, path)).fix("rename it"));
    }
    warnings
}

fn why_windows_refuses(name: &str) -> Option<&'static str> {
    let stem = name.split('.').next().unwrap_or(name).trim_end();
    if is_device_name(stem) {
        Some("is that of a device, whatever its ending")
    } else if name.ends_with(['.', ' ']) {
        Some("ends in a dot or a space")
    } else if name.contains(|c: char| c.is_ascii_control() || r#"<>:"\|?*"#.contains(c)) {
        Some(r#"has a control character, or one of < > : " \ | ? *"#)
    } else {
        None
    }
}

fn is_device_name(stem: &str) -> bool {
    match stem.strip_suffix(|c: char| matches!(c, '1'..='9')) {
        Some(port) => WINDOWS_PORTS.iter().any(|device| port.eq_ignore_ascii_case(device)),
        None => WINDOWS_DEVICES.iter().any(|device| stem.eq_ignore_ascii_case(device)),
    }
}

/// Warns of each file or folder that has the path of another, if case is ignored.
fn case_clashes(source: &PluginSource<'_>, files: &Tree) -> Vec<Diagnostic> {
    let mut files_by_lowercase: HashMap<String, &RelPath> = HashMap::with_capacity(files.len());
    let mut clashes = Vec::new();
    for path in files.keys() {
        if let Some(earlier) = files_by_lowercase.insert(path.as_str().to_lowercase(), path) {
            clashes.push((path.as_str(), earlier.as_str()));
        }
    }
    let folders: BTreeSet<&str> = files.keys().flat_map(RelPath::folders).collect();
    let mut folders_by_lowercase = HashMap::new();
    for folder in folders {
        clashes.extend(files_by_lowercase.get(&folder.to_lowercase()).map(|file| (file.as_str(), folder)));
        clashes.extend(folders_by_lowercase.insert(folder.to_lowercase(), folder).map(|earlier| (folder, earlier)));
    }

    let mut warnings = Vec::new();
    for (path, other) in clashes {
        let message = format!("`{path}` and `{other}` differ only by case, so macOS and Windows keep only one of them");
        let warning = Diagnostic::warning("case-clash", message).fix("rename one of them");
        warnings.push(warning.file(display_path(&source.origin, path)));
    }
    warnings
}

/// Whether a file that is no component is named like a skill, and is not just a file of another skill.
fn is_misplaced_skill(path: &RelPath, components: &BTreeSet<&RelPath>) -> bool {
    let looks_like_skill = path.is_within("skills") && path.name().eq_ignore_ascii_case(SKILL_FILE);
    if !looks_like_skill {
        return false;
    }
    let is_in_a_skill = path.folders().any(|folder| components.contains(&RelPath::of(folder).join(SKILL_FILE)));
    !is_in_a_skill
}

/// Says how to get a file loaded, if it seems that it was meant to be.
fn fix_for_misplaced_file(path: &RelPath, source: &PluginSource<'_>, files: &Tree) -> Option<&'static str> {
    if MISPLACED_FOLDERS.iter().any(|folder| path.is_within(folder)) {
        Some("move the folder out of `.claude-plugin`, to the plugin's root")
    } else if path.as_str() == "mcp.json" && !files.contains_key(".mcp.json") && !source.declares("mcpServers") {
        Some("name it `.mcp.json`")
    } else if path.as_str() == "hooks.json" && !source.declares("hooks") {
        Some("move it to `hooks/hooks.json`")
    } else {
        None
    }
}
