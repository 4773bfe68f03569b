//! At a stop: the memory that the session's work has made stale.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{FOLDER, nearest_context};
use crate::base::paths;
use crate::base::wildcard::glob;
use crate::project::checkout;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::hooks::stop::{self, some_of};

const MAX_STATUS_LINES: usize = 40;
const SENTINELS: &str = "auth\nmigration\nbilling\npayment\nsecret\npermission";
const SAME_COMMIT: &str =
    "Memory goes in the same commit as the code. Amend only a commit of this session that is not pushed.";

pub(super) fn is_stray_task(path: &Path) -> bool {
    path.parent() == Some(&Path::new(FOLDER).join("tasks"))
        && glob("*.md", &path.to_string_lossy())
        && !glob("{README.md,_*,*TEMPLATE*}", &path.to_string_lossy())
}

pub(super) fn at_stop(call: &Call<'_>, root: &Path) -> Result<Reply> {
    let (changed, top) = (stop::new_work(call)?, checkout::top(call.project));
    let changed: Vec<_> = changed
        .iter()
        .filter_map(|file| {
            Some((top.join(&file.path).strip_prefix(root).ok()?.to_str()?.to_owned(), file.is_structural))
        })
        .collect();
    // Bringing the memory up to date is no new work.
    let is_work = |path: &str| !Path::new(path).starts_with(FOLDER) && !Path::new(path).ends_with(super::CONTEXT_FILE);
    let work: Vec<_> = changed.iter().map(|(path, _)| path.as_str()).filter(|path| is_work(path)).collect();
    if work.is_empty() {
        return Ok(Reply::default());
    }
    // Git does not see a change to a folder that it ignores.
    let started = call.session(|session| session.baseline.as_ref().map(|baseline| baseline.time))?;
    let is_stale = |file: &PathBuf| {
        let modified = root.join(file).metadata().and_then(|file| file.modified()).ok();
        modified.is_some() && modified <= started && changed.iter().all(|(path, _)| Path::new(path) != file)
    };
    let is_structural = changed.iter().any(|(path, is_structural)| *is_structural && is_work(path));
    let own = ["STATUS.md", "CHANGELOG.md"]
        .into_iter()
        .chain(is_structural.then_some("MAP.md"))
        .map(|name| Path::new(FOLDER).join(name));
    let contexts: BTreeSet<_> = work.iter().filter_map(|path| nearest_context(root, Path::new(path))).collect();
    let stale: Vec<_> = own.chain(contexts).filter(is_stale).collect();
    let names = |files: &[PathBuf]| some_of(files.iter().filter_map(|file| file.to_str()));
    let read = |name: &str| checkout::read(root, &root.join(FOLDER).join(name)).ok();

    let sentinels = read("SENTINELS").unwrap_or_else(|| SENTINELS.to_owned()).to_lowercase();
    let patterns: Vec<_> =
        sentinels.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let is_sensitive = |path: &&str| {
        patterns.iter().any(|pattern| path.to_lowercase().contains(pattern) || glob(pattern, &path.to_lowercase()))
    };
    let sensitive: Vec<_> = work.iter().copied().filter(is_sensitive).collect();
    let tasks = Path::new(FOLDER).join("tasks");
    let listed = paths::inside(root, &root.join(&tasks))
        .and_then(|_| root.join(&tasks).read_dir().ok())
        .into_iter()
        .flatten()
        .flatten();
    let strays = Vec::from_iter(
        listed.map(|entry| tasks.join(entry.file_name())).filter(|path| is_stray_task(path)).collect::<BTreeSet<_>>(),
    );
    let items = [
        (!stale.is_empty()).then(|| format!("This session changed {}. Update what that makes stale in {}, or say that nothing is. {SAME_COMMIT}", some_of(work.iter().copied()), names(&stale))),
        (!sensitive.is_empty()).then(|| format!("Sensitive paths changed: {}. Say whether this is high-risk work, and whether the user has approved it.", some_of(sensitive))),
        read("GATE").map(|gate| format!(".handoff/GATE is open, so this work waits for the user's decision. Say so, and do not ship it. It reads: {}", gate.trim().chars().take(300).collect::<String>())),
        (!strays.is_empty()).then(|| format!("Move {} into inbox/, now/ or done/.", names(&strays))),
        read("STATUS.md").filter(|status| status.lines().count() > MAX_STATUS_LINES).map(|_| format!(".handoff/STATUS.md is sent to every session. Cut it to {MAX_STATUS_LINES} lines.")),
    ];
    stop::request(call, Builtin::Memory, 0, items.into_iter().flatten().collect())
}
