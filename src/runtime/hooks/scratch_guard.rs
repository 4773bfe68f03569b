//! `scratch-guard`: keeps browser tools' files in the project's `.claude` folder. Elsewhere in the project
//! such files clutter the work tree, and outside the project the browser servers refuse to write them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::paths::{normalise, resolve_links};
use crate::project::workspace::TASKS;
use crate::project::{checkout, tickets};
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::policy::BROWSER_TOOLS;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// The arguments in which the browser tools take a file's path.
const PATH_KEYS: [&str; 4] = ["filePath", "filename", "requestFilePath", "responseFilePath"];
/// The names of Playwright's tools start with this. The other browser tools belong to Chrome DevTools.
const PLAYWRIGHT_PREFIX: &str = "browser_";
const PLAYWRIGHT_SCREENSHOT: &str = "browser_take_screenshot";
/// This tool only reads its file.
const PLAYWRIGHT_RUN_CODE: &str = "browser_run_code_unsafe";
const PLAYWRIGHT_DEFAULT_OUTPUT: &str = ".playwright-mcp";

pub(super) fn run(call: &Call<'_>) -> Reply {
    let Some(ToolCall { action: Action::Mcp { server, tool }, input, .. }) = &call.event.tool else {
        return Reply::default();
    };
    if !BROWSER_TOOLS.contains(&tool.as_str()) {
        return Reply::default();
    }
    let project = resolve_links(call.project);
    let base = project.join(base_folder(call, server.as_deref(), tool));
    for written in file_paths(tool, input) {
        let path = resolve_links(&normalise(&base, written));
        if let Some(problem) = problem_with(&path, tool, &project) {
            let better = create_scratch_folder(&project).join(path.file_name().unwrap_or_default());
            return Reply::deny(format!(
                "`{}` {problem}. Use this absolute path instead: {}",
                path.display(),
                better.display()
            ));
        }
    }
    Reply::default()
}

/// The folder at which the tool's relative paths start, relative to the project. `""` is the project's own folder.
fn base_folder<'a>(call: &Call<'a>, server: Option<&str>, tool: &str) -> &'a str {
    if tool != PLAYWRIGHT_SCREENSHOT {
        return "";
    }
    let bundled_server = server.and_then(|server| call.policy.server(server));
    bundled_server.and_then(|server| server.output.as_deref()).unwrap_or(PLAYWRIGHT_DEFAULT_OUTPUT)
}

/// The paths of the files that the call uses, as it spells them.
fn file_paths<'a>(tool: &str, input: &'a Value) -> Vec<&'a str> {
    let given = PATH_KEYS.iter().filter_map(|key| input[key].as_str());
    let mut paths: Vec<_> = given.filter(|path| !path.is_empty()).collect();
    // Playwright writes a screenshot to its output folder even when no name is given.
    if paths.is_empty() && tool == PLAYWRIGHT_SCREENSHOT {
        paths.push("screenshot.png");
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
