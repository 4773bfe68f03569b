//! `scratch-guard`: keeps browser tools' files in the project's `.claude` folder. Elsewhere in the
//! project they are litter, and outside it the servers refuse them.

use std::path::{Path, PathBuf};

use crate::base::paths::{self, real};
use crate::project::workspace::TASKS;
use crate::project::{checkout, tickets};
use crate::protocol::event::Action;
use crate::protocol::policy::BROWSER_TOOLS;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const PATH_KEYS: [&str; 4] = ["filePath", "filename", "requestFilePath", "responseFilePath"];

pub(super) fn run(call: &Call<'_>) -> Reply {
    let (Some(Action::Mcp { server, tool }), Some(input)) =
        (call.action(), call.event.tool.as_ref().map(|tool| &tool.input))
    else {
        return Reply::default();
    };
    if !BROWSER_TOOLS.contains(&tool.as_str()) {
        return Reply::default();
    }
    let project = real(call.project);
    // Playwright writes a screenshot to its output folder even when no name is given.
    let is_playwright_shot = tool == "browser_take_screenshot";
    let output = server.as_ref().and_then(|server| call.policy.server(server)?.output.as_deref());
    let base = project.join(if is_playwright_shot { output.unwrap_or(".playwright-mcp") } else { "" });
    let mut paths: Vec<_> =
        PATH_KEYS.iter().filter_map(|key| input[key].as_str().filter(|path| !path.is_empty())).collect();
    paths.extend((paths.is_empty() && is_playwright_shot).then_some("screenshot.png"));
    for written in paths {
        let path = real(&paths::normalise(&base, written));
        let only_reads = tool == "browser_run_code_unsafe";
        let fault = match path.strip_prefix(&project) {
            Ok(inside) if only_reads || inside.starts_with(".claude") => continue,
            Ok(_) => "would leave a stray file in the work tree",
            // Chrome DevTools also accepts the system's temporary folder.
            Err(_) if !tool.starts_with("browser_") && path.starts_with(real(&std::env::temp_dir())) => continue,
            Err(_) => "is outside the project, where the browser server refuses it",
        };
        let better = scratch_folder(&project).join(path.file_name().unwrap_or_default());
        return Reply::deny(format!(
            "`{}` {fault}. Use this absolute path instead: {}",
            path.display(),
            better.display()
        ));
    }
    Reply::default()
}

/// The branch's task folder if it has one, else a general one. It is created, or the retry would fail.
fn scratch_folder(project: &Path) -> PathBuf {
    let branch = checkout::branch(project).unwrap_or_default();
    let task = tickets::ticket_keys(&branch)
        .map(|(_, key)| key.to_uppercase())
        .find(|key| project.join(TASKS).join(key).is_dir());
    let folder = match task {
        Some(key) if real(&project.join(TASKS)).starts_with(project) => project.join(TASKS).join(key).join("tmp"),
        // A linked worktree shares its task folders with the main checkout, which is outside it.
        task => project.join(".claude/tmp").join(task.unwrap_or_default()),
    };
    if project.is_dir() {
        std::fs::create_dir_all(&folder).ok();
    }
    folder
}
