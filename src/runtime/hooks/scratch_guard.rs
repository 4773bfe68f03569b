//! `scratch-guard`: keeps browser tools' files in the project's ignored folders. Elsewhere in the project such files
//! clutter the work tree, and outside the project the browser servers refuse to write them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::folders;
use crate::base::paths::{normalise, resolve_links, slashed};
use crate::project::local_folders::{self, SCRATCH, TASKS};
use crate::project::{checkout, workspace};
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::policy::BROWSER_TOOLS;
use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::BROWSER_FILE;
use crate::state::spill;

/// The arguments in which the browser tools take the path of a file or a folder.
const PATH_KEYS: [&str; 5] = ["filePath", "filename", "requestFilePath", "responseFilePath", "outputDirPath"];
/// The names of Playwright's tools start with this. The other browser tools belong to Chrome DevTools.
const PLAYWRIGHT_PREFIX: &str = "browser_";
/// These tools write a file even when they are given no name. Only such a file goes to Playwright's output folder.
const TOOLS_THAT_ALWAYS_WRITE: [&str; 4] =
    ["browser_take_screenshot", "browser_pdf_save", "browser_storage_state", "browser_start_video"];
/// This tool only reads its file.
const PLAYWRIGHT_RUN_CODE: &str = "browser_run_code_unsafe";
const PLAYWRIGHT_DEFAULT_OUTPUT: &str = ".playwright-mcp";
/// The folders that may take a browser's files. Other plugins' servers write to `.claude`.
const ALLOWED_FOLDERS: [&str; 3] = [TASKS, SCRATCH, ".claude"];

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let Some(ToolCall { action: Action::Mcp { server, tool }, input, .. }) = &call.event.tool else {
        return Vec::new();
    };
    if !BROWSER_TOOLS.contains(&tool.as_str()) {
        return Vec::new();
    }
    let project = resolve_links(call.project);
    let mut objections = Vec::new();
    for written in file_paths(call, server.as_deref(), tool, input) {
        let path = resolve_links(&normalise(&project, &written));
        if let Some(problem) = problem_with(&path, tool, &project) {
            let better = create_scratch_folder(&project).join(path.file_name().unwrap_or_default());
            let objection = BROWSER_FILE.deny(format!("uses `{}`, which {problem}", path.display()));
            let safer = format!("Use this absolute path instead: {}", slashed(&better));
            objections.push(Objection { safer, ..objection.about(path) });
        }
    }
    objections
}

/// Readies the scratch folder before a browser writes there: git ignores it, and Playwright's old files go.
pub(super) fn tidy(call: &Call<'_>) {
    let Some(ToolCall { action: Action::Mcp { server, tool }, input, .. }) = &call.event.tool else { return };
    if BROWSER_TOOLS.contains(&tool.as_str()) {
        let project = resolve_links(call.project);
        let paths = file_paths(call, server.as_deref(), tool, input);
        if paths.iter().any(|path| resolve_links(&normalise(&project, path)).starts_with(project.join(SCRATCH))) {
            local_folders::in_scratch(&project, "");
        }
    }
    if tool.starts_with(PLAYWRIGHT_PREFIX) {
        sweep_playwright_output(call);
    }
}

/// Only a folder below the scratch folder is swept. An author's other choice may hold files that the project wants.
/// Some hosts do not name the server of a call, so each bundled server's folder is looked at.
fn sweep_playwright_output(call: &Call<'_>) {
    for output in call.policy.servers.values().filter_map(|server| server.output.as_deref()) {
        if let Some(name) = output.strip_prefix(&format!("{SCRATCH}/"))
            && !name.is_empty()
            && !name.contains("..")
            && let Some(folder) = local_folders::in_scratch(call.project, name)
            && !folder.is_symlink()
            && let Some(lifetime) = spill::lifetime(call.switches)
        {
            folders::sweep(&folder, lifetime, |name| !name.starts_with('.'));
        }
    }
}

/// The folder that the plugin has told its own `server` to write to.
fn bundled_output_folder<'a>(call: &Call<'a>, server: Option<&str>) -> Option<&'a str> {
    call.policy.server(server?)?.output.as_deref()
}

/// The paths of the files that the call uses. One that is relative starts at the project.
fn file_paths(call: &Call<'_>, server: Option<&str>, tool: &str, input: &Value) -> Vec<String> {
    let given = PATH_KEYS.iter().filter_map(|key| input[key].as_str());
    let mut paths: Vec<_> = given.filter(|path| !path.is_empty()).map(str::to_owned).collect();
    if paths.is_empty() && TOOLS_THAT_ALWAYS_WRITE.contains(&tool) {
        let folder = bundled_output_folder(call, server).unwrap_or(PLAYWRIGHT_DEFAULT_OUTPUT);
        let name = if tool.ends_with("screenshot") { "screenshot.png" } else { "output" };
        paths.push(format!("{folder}/{name}"));
    }
    paths
}

/// Why the tool should not use `path`, as a phrase that follows the path.
fn problem_with(path: &Path, tool: &str, project: &Path) -> Option<&'static str> {
    if let Ok(inside) = path.strip_prefix(project) {
        let leaves_no_litter =
            tool == PLAYWRIGHT_RUN_CODE || ALLOWED_FOLDERS.iter().any(|folder| inside.starts_with(folder));
        return if leaves_no_litter { None } else { Some("would leave a stray file in the work tree") };
    }
    // Chrome DevTools also accepts the system's temporary folder.
    let is_chrome_devtools = !tool.starts_with(PLAYWRIGHT_PREFIX);
    if is_chrome_devtools && path.starts_with(resolve_links(&std::env::temp_dir())) {
        return None;
    }
    Some("is outside the project, where the browser server refuses it")
}

/// Creates and returns the folder that the refusal suggests. The model's retry would fail if the folder were missing.
fn create_scratch_folder(project: &Path) -> PathBuf {
    let task = checkout::branch(project).and_then(|branch| workspace::task_of_branch(project, &branch));
    // In a linked worktree, the tasks folder is a link to the main checkout, where the servers refuse to write.
    let task_folder = task.as_ref().map(|id| project.join(TASKS).join(id));
    let folder = match task_folder.filter(|folder| folder.is_dir() && resolve_links(folder).starts_with(project)) {
        Some(task_folder) => Some(task_folder.join("tmp")),
        None => local_folders::in_scratch(project, task.as_deref().unwrap_or("")),
    };
    let Some(folder) = folder else { return project.join(SCRATCH) };
    std::fs::create_dir_all(&folder).ok();
    folder
}
