//! Reads and writes a repository through the user's own `git`.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};

use super::{
    AUTHOR_ADDRESS, AUTHOR_NAME, Commit, EXECUTABLE_MODE, LoggedCommit, PLAIN_MODE, Repository, StoredFile, Tag,
};
use crate::generator::tree::{GitProgram, Tree, nul_separated};

/// In the log's output, this character opens a commit. Every other record is a path.
const COMMIT_MARK: char = '\u{1}';
/// Each of these keeps a setting of the user's from changing what the log prints.
const PLAIN_LOG: [&str; 6] =
    ["--no-renames", "--no-follow", "--no-show-signature", "--no-color", "--root", "--encoding=UTF-8"];
const NO_INPUT: &[u8] = b"";

impl Repository for GitProgram {
    fn is_shallow(&self) -> Result<bool> {
        Ok(self.text(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    fn find_commit(&self, reference: &str) -> Result<Option<Commit>> {
        let as_commit = format!("{reference}^{{commit}}");
        if self.ask(&["rev-parse", "--quiet", "--verify", &as_commit], NO_INPUT)?.is_none() {
            return Ok(None);
        }
        // This prints the time, the commit, and its parents.
        let printed = self.text(&["rev-list", "--max-count=1", "--timestamp", "--parents", &as_commit, "--"])?;
        let words: Vec<&str> = printed.split_whitespace().collect();
        let [seconds, id, parents @ ..] = words.as_slice() else { return Ok(None) };
        Ok(Some(Commit { id: (*id).to_owned(), has_parents: !parents.is_empty(), seconds: seconds.parse()? }))
    }

    fn tags(&self) -> Result<Vec<Tag>> {
        let printed = self.ask(&["show-ref", "--tags", "--dereference"], NO_INPUT)?.unwrap_or_default();
        let mut commits = BTreeMap::new();
        for line in String::from_utf8_lossy(&printed).lines() {
            // An annotated tag has a second line, `NAME^{}`, whose commit replaces the id of the tag itself.
            if let Some((id, name)) = line.split_once(" refs/tags/") {
                commits.insert(name.trim_end_matches("^{}").to_owned(), id.to_owned());
            }
        }
        Ok(commits.into_iter().map(|(name, commit)| Tag { name, commit }).collect())
    }

    fn reaches(&self, from: &str, earlier: &str) -> Result<bool> {
        Ok(self.ask(&["merge-base", "--is-ancestor", earlier, from], NO_INPUT)?.is_some())
    }

    fn log(&self, head: &str, since: Option<&str>, folders: &[&str]) -> Result<Vec<LoggedCommit>> {
        let range = since.map_or_else(|| head.to_owned(), |since| format!("{since}..{head}"));
        let format = format!("--format={COMMIT_MARK}%H %B");
        let order = ["--no-merges", "--full-history", "--topo-order", "--reverse"];
        let arguments = [&["log", "-z", "--name-only", &format], &order[..], &PLAIN_LOG, &[&range]].concat();

        let mut commits: Vec<LoggedCommit> = Vec::new();
        for record in nul_separated(&self.run(&with_paths(&arguments, folders))?) {
            let record = record.trim_start_matches('\n');
            if let Some((id, message)) = record.strip_prefix(COMMIT_MARK).and_then(|header| header.split_once(' ')) {
                commits.push(LoggedCommit { id: id.to_owned(), message: message.to_owned(), paths: Vec::new() });
            } else if let Some(commit) = commits.last_mut() {
                commit.paths.push(record.to_owned());
            }
        }
        Ok(commits)
    }

    fn commits_changing(&self, head: &str, path: &str) -> Result<Vec<String>> {
        let printed = self.run(&with_paths(&["rev-list", "--first-parent", head], &[path]))?;
        Ok(String::from_utf8_lossy(&printed).lines().map(str::to_owned).collect())
    }

    fn files_at(&self, commit: &str, paths: &[&str]) -> Result<Vec<StoredFile>> {
        let printed = self.run(&with_paths(&["ls-tree", "-r", "-z", commit], paths))?;
        Ok(nul_separated(&printed).iter().filter_map(|record| parse_tree_entry(record)).collect())
    }

    fn contents(&self, files: &[StoredFile]) -> Result<Vec<Vec<u8>>> {
        let ids: String = files.iter().map(|file| format!("{}\n", file.id)).collect();
        let printed = self.run_with_input(&["cat-file", "--batch"], ids.as_bytes())?;
        let mut rest = printed.as_slice();
        let mut contents = Vec::new();
        for file in files {
            let (content, after) = split_object(rest)
                .with_context(|| format!("this clone lacks an earlier `{}`, and git could not fetch it", file.path))?;
            contents.push(content.to_vec());
            rest = after;
        }
        Ok(contents)
    }

    fn tracked_files(&self) -> Result<Vec<String>> {
        GitProgram::tracked_files(self)
    }

    fn is_checked_out(&self, reference: &str) -> Result<bool> {
        let work_trees = self.text(&["worktree", "list", "--porcelain"])?;
        Ok(work_trees.lines().any(|line| line.strip_prefix("branch ") == Some(reference)))
    }

    /// `git fast-import` writes the commit without touching the user's index.
    fn replace_branch(&self, reference: &str, files: &Tree, message: &str, seconds: i64) -> Result<String> {
        let mut stream = Vec::new();
        writeln!(stream, "commit {reference}\ncommitter {AUTHOR_NAME} <{AUTHOR_ADDRESS}> {seconds} +0000")?;
        append_data(&mut stream, message.as_bytes())?;
        for (path, file) in files {
            let mode = if file.executable { EXECUTABLE_MODE } else { PLAIN_MODE };
            let escaped = path.as_str().replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n");
            writeln!(stream, "M {mode:o} inline \"{escaped}\"")?;
            append_data(&mut stream, &file.bytes)?;
        }
        self.run_with_input(&["fast-import", "--quiet", "--force"], &stream)?;
        self.text(&["rev-parse", "--verify", reference])
    }
}

/// Appends `paths` to a command's arguments, marked so that git takes none of them for a pattern.
fn with_paths(arguments: &[&str], paths: &[&str]) -> Vec<String> {
    let literal_paths = paths.iter().map(|path| format!(":(literal)./{path}"));
    arguments.iter().chain(&["--"]).map(|argument| (*argument).to_owned()).chain(literal_paths).collect()
}

/// Reads `MODE TYPE ID`, a tab and a path. It is `None` for a submodule.
fn parse_tree_entry(record: &str) -> Option<StoredFile> {
    let (details, path) = record.split_once('\t')?;
    let (mode, id) = details.split_once(" blob ")?;
    Some(StoredFile { path: path.to_owned(), id: id.to_owned(), mode: u32::from_str_radix(mode, 8).ok()? })
}

/// Splits the first object off the output of `cat-file --batch`, which is a line `ID TYPE SIZE`, the content and a line
/// end. It is `None` for an object that is missing.
fn split_object(printed: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, rest) = printed.split_at(memchr::memchr(b'\n', printed)? + 1);
    let size = std::str::from_utf8(header).ok()?.split_whitespace().nth(2)?.parse().ok()?;
    let (content, after) = rest.split_at_checked(size)?;
    Some((content, after.strip_prefix(b"\n")?))
}

fn append_data(stream: &mut Vec<u8>, bytes: &[u8]) -> Result<()> {
    writeln!(stream, "data {}", bytes.len())?;
    stream.extend(bytes);
    stream.push(b'\n');
    Ok(())
}
