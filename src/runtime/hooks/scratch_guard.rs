//! `scratch-guard`: keeps browser tools' files in the project's `.claude` folder. Elsewhere in the project
//! such files clutter the work tree, and outside the project the browser servers refuse to write them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::paths::slashed;
use crate::base::paths::{normalise, resolve_links};
use crate::project::workspace::TASKS;
use crate::project::{checkout, tickets};
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::policy::BROWSER_TOOLS;
use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::BROWSER_FILE;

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

/// The paths of the files that the call uses. One that is relative starts at the project.
fn file_paths(call: &Call<'_>, server: Option<&str>, tool: &str, input: &Value) -> Vec<String> {
    let given = PATH_KEYS.iter().filter_map(|key| input[key].as_str());
    let mut paths: Vec<_> = given.filter(|path| !path.is_empty()).map(str::to_owned).collect();
    if paths.is_empty() && TOOLS_THAT_ALWAYS_WRITE.contains(&tool) {
        let bundled_server = server.and_then(|server| call.policy.server(server));
        let folder = bundled_server.and_then(|server| server.output.as_deref()).unwrap_or(PLAYWRIGHT_DEFAULT_OUTPUT);
        let name = if tool.ends_with("screenshot") { "screenshot.png" } else { "output" };
        paths.push(format!("{folder}/{name}"));
    }
    paths
}

/// Why the tool should not use `path`, as a phrase that follows the path.
fn problem_with(path: &Path, tool: &str, project: &Path) -> Option<&'static str> {
    if let Ok(inside) = path.strip_prefix(project) {
        let leaves_no_litter = tool == PLAYWRIGHT_RUN_CODE || inside.starts_with(".claude");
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
    let folder = scratch_folder(project);
    if project.is_dir() {
        std::fs::create_dir_all(&folder).ok();
    }
    folder
}

/// A folder for the branch's task if it has one, else a general one.
fn scratch_folder(project: &Path) -> PathBuf {
    let tasks = project.join(TASKS);
    let task = task_of_branch(project);
    // In a linked worktree, the tasks folder is a link to the main checkout, where the servers refuse to write.
    if let Some(key) = &task
        && resolve_links(&tasks).starts_with(project)
    {
        return tasks.join(key).join("tmp");
    }
    project.join(".claude/tmp").join(task.unwrap_or_default())
}

/// The first ticket key in the branch's name that has a task folder.
fn task_of_branch(project: &Path) -> Option<String> {
    let branch = checkout::branch(project)?;
    let mut keys = tickets::ticket_keys(&branch).map(|(_, key)| key.to_uppercase());
    keys.find(|key| project.join(TASKS).join(key).is_dir())
}
