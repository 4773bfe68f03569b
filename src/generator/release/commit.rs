//! The commit and tag of a bump. They go through the user's own `git`, which keeps signing and hooks.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::history::History;
use super::{Bump, Checked, refusal};
use crate::generator::source::Project;
use crate::generator::tree::{Changes, Writes, stdin_file};

pub(crate) struct Commit {
    top: PathBuf,
    head: String,
    /// From the top of the work tree.
    paths: Vec<PathBuf>,
    message: String,
    tag: Option<String>,
}

impl Commit {
    /// Checks all that can be known before any file is written.
    pub(crate) fn prepare(
        project: &Project,
        bump: &Bump,
        changes: &Changes,
        writes: &Writes,
        tag: Option<&str>,
    ) -> Checked<Self> {
        let history = match History::open(project, "a release commit") {
            Ok(history) => history,
            Err(error) => return Ok(Err(error)),
        };
        let repo = &history.repo;
        if let Some(tag) = tag {
            let reference = format!("refs/tags/{tag}");
            if !git2::Reference::is_valid_name(&reference) || tag.starts_with('-') {
                let error = project.config_error("tag", format!("git refuses `{tag}` as a tag's name"));
                return Ok(Err(error.fix("correct `tag` under `[release]`")));
            } else if repo.find_reference(&reference).is_ok() {
                return Ok(Err(refusal(format!("the tag {tag} exists already"), "choose another version")));
            }
        }
        let Some(head) = history.head().filter(|_| repo.state() == git2::RepositoryState::Clean) else {
            return Ok(Err(refusal(
                "the repository has no commit yet, or a merge or rebase is under way",
                "commit first",
            )));
        };
        let status = git(&history.top, &["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"], &[])?;
        let dist = project.root.join("dist");
        let has_dist = dist != project.out && dist.join(crate::generator::tree::OWNED_LIST).exists();
        let dirty = status
            .split(|byte| *byte == 0)
            .filter_map(|line| {
                Some((line.starts_with(b"??"), history.top.join(std::ffi::OsStr::from_bytes(line.get(3..)?))))
            })
            .filter(|(is_untracked, path)| !(*is_untracked && has_dist && path.starts_with(&dist)))
            .map(|(_, path)| path);
        // Notes for this release, and output that it renders again, belong in its commit.
        let (related, unrelated): (Vec<_>, Vec<_>) =
            dirty.partition(|path| bump.changelog.as_ref() == Some(path) || changes.owns(path));
        if let Some(first) = unrelated.first() {
            let more = if unrelated.len() > 1 { format!(", and {} more", unrelated.len() - 1) } else { String::new() };
            let error = refusal(
                format!("this has changes that are not part of the release{more}"),
                "commit or stash them first",
            );
            return Ok(Err(error.file(project.shown(first))));
        }
        let index = repo.index()?;
        let is_for_git = |path: &&Path| {
            let goes = writes.iter().any(|(written, file)| file.is_none() && *written == history.top.join(path));
            index.get_path(path, 0).is_some() || !goes && !repo.is_path_ignored(path).unwrap_or(false)
        };
        let paths = writes.iter().map(|(path, _)| path).chain(&related).filter_map(|path| history.inside(path));
        Ok(Ok(Self {
            paths: paths.filter(is_for_git).map(Path::to_owned).collect(),
            top: history.top.clone(),
            head: head.id().to_string(),
            message: format!("chore(release): {}", bump.title()),
            tag: tag.map(str::to_owned),
        }))
    }

    /// After a failure the branch and the index are as they were.
    pub(crate) fn make(&self) -> Result<()> {
        let run = |arguments: &[&str]| git(&self.top, arguments, &[]);
        let index = String::from_utf8(run(&["write-tree"])?)?;
        let list: Vec<u8> =
            self.paths.iter().flat_map(|path| path.as_os_str().as_bytes().iter().chain(&[0])).copied().collect();
        let made = git(&self.top, &["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], &list)
            .and_then(|_| run(&["commit", "--quiet", "--allow-empty", "--message", &self.message]))
            .and_then(|_| {
                self.tag
                    .as_ref()
                    .map_or(Ok(Vec::new()), |tag| run(&["tag", "--annotate", "--message", &self.message, tag]))
            });
        if made.is_err() {
            run(&["reset", "--quiet", "--soft", &self.head])?;
            run(&["read-tree", index.trim()])?;
        }
        made.map(drop)
    }
}

fn git(top: &Path, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    // Otherwise the terminal stays with git, for a signing key's passphrase.
    if input.is_empty() && arguments[0] != "update-index" {
        git.stdin(std::process::Stdio::inherit());
    } else {
        git.stdin(stdin_file(input)?);
    }
    let ran = git.args(arguments).current_dir(top).output().context("cannot run git")?;
    let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    ensure!(ran.status.success(), "`git {}` failed: {}", arguments[0], said.trim());
    Ok(ran.stdout)
}
