//! Gives the other hosts a repository's standing instructions, in `AGENTS.md`.

use anyhow::Result;

use super::disk::{Disk, SHARED_PROSE};
use super::own_setup::{OWN_NAME, RULES, shared_text};
use super::setup::Setup;
use super::shared_text::with_block;
use super::wanted::Wanted;
use crate::base::paths::slashed;
use crate::generator::model::LossKind;
use crate::generator::source::packaging::packaging;
use crate::generator::source::yaml::split_frontmatter;
use crate::generator::translate::output::{LossReason, WHOLE_FILE};
use crate::generator::tree::{self, File, GitProgram, RelPath, has_git_entry_above, nul_separated};
use crate::protocol::Host;

/// Claude Code reads `AGENTS.md` only if it finds neither of these.
const CLAUDE_FILES: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];

const IMPORT: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host may not read the file that this `@` line imports. The model sees its path.",
    remedy: "Put the text in CLAUDE.md itself, or tell the model there to read the file.",
};
const RULE_FOR_SOME_PATHS: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "AGENTS.md always applies, so a rule for some paths is left out of it.",
    remedy: "Remove its `paths`, and say in its text where it applies.",
};
const FOR_CLAUDE_ALONE: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "This file has text that is in no AGENTS.md, so the host may not get it.",
    remedy: "Move what all hosts need into an AGENTS.md beside it, and import that with `@AGENTS.md`.",
};
const READ_TWICE: LossReason = LossReason {
    kind: LossKind::SessionProse,
    effect: "The host reads both CLAUDE.md and AGENTS.md, and so gets this text twice.",
    remedy: "Keep your instructions in only one of the two files, and none in .claude/rules.",
};

/// `own` is the repository's own set-up, if that is a source. `from_plugins` is the prose of the installed plugins.
pub(super) fn add(
    disk: &Disk<'_>,
    own: Option<&Setup>,
    from_plugins: &str,
    hosts: &[Host],
    wanted: &mut Wanted,
) -> Result<()> {
    let other_hosts: Vec<Host> = hosts.iter().copied().filter(|host| !host.is_native()).collect();
    let teams_prose = disk.teams_text(SHARED_PROSE)?;
    let claude_file = ClaudeFile::find(disk)?;
    let mut pieces = Vec::new();
    if let Some(setup) = own
        && !other_hosts.is_empty()
    {
        if let Some(file) = claude_file
            .as_ref()
            .filter(|file| !teams_prose.as_ref().is_some_and(|text| text.contains(file.text.trim())))
        {
            file.lose_imports(&other_hosts, wanted);
            pieces.push(file.text.as_str());
        }
        pieces.extend(rules(setup, &other_hosts, wanted));
        lose_prose_for_claude_alone(disk, &other_hosts, wanted)?;
    }

    // A host that reads both files takes the text once only if the two are equal to the byte.
    if let Some(file) = &claude_file {
        if !from_plugins.is_empty() {
            wanted.add_to_block(file.path, from_plugins);
        }
        if teams_prose.is_none() && pieces == [&file.text] {
            wanted.add_file(RelPath::of(SHARED_PROSE), File::new(with_block(file.path, &file.text, from_plugins)?));
            return Ok(());
        }
    }
    let is_repeated = !pieces.is_empty() || (claude_file.is_some() && !from_plugins.is_empty());
    for host in other_hosts.iter().filter(|host| is_repeated && packaging(**host).reads_claude_md) {
        wanted.losses.push(READ_TWICE.loss(*host, OWN_NAME, SHARED_PROSE, WHOLE_FILE));
    }
    for piece in pieces.into_iter().chain([from_plugins]).filter(|piece| !piece.trim().is_empty()) {
        wanted.add_to_block(&real_name(disk, SHARED_PROSE), piece);
    }
    Ok(())
}

/// Claude Code's file of instructions, where that is neither a link to `AGENTS.md` nor imports it.
struct ClaudeFile {
    path: &'static str,
    /// The team's part of it.
    text: String,
}

impl ClaudeFile {
    fn find(disk: &Disk<'_>) -> Result<Option<Self>> {
        let Some(path) = CLAUDE_FILES.into_iter().find(|path| disk.root.join(path).is_file()) else { return Ok(None) };
        let Some(text) = shared_text(disk, path)? else { return Ok(None) };
        let imports_shared_prose = text.lines().any(is_import_of_shared_prose);
        let is_same_file = real_name(disk, path) == real_name(disk, SHARED_PROSE);
        Ok((!imports_shared_prose && !is_same_file).then_some(Self { path, text }))
    }

    fn lose_imports(&self, hosts: &[Host], wanted: &mut Wanted) {
        let imports = self
            .text
            .split_whitespace()
            .filter(|word| word.starts_with('@') && word.trim_end_matches('.').ends_with(".md"));
        for import in imports {
            wanted.losses.extend(hosts.iter().map(|host| IMPORT.loss(*host, OWN_NAME, self.path, import)));
        }
    }
}

fn is_import_of_shared_prose(line: &str) -> bool {
    line.starts_with('@') && line.trim_end().ends_with(SHARED_PROSE)
}

/// Names the instructions that reach no `AGENTS.md`: those beside an import of that file, and those of a subfolder.
fn lose_prose_for_claude_alone(disk: &Disk<'_>, hosts: &[Host], wanted: &mut Wanted) -> Result<()> {
    for path in CLAUDE_FILES.map(str::to_owned).into_iter().chain(claude_files_in_subfolders(disk)?) {
        let Some(text) = shared_text(disk, &path)? else { continue };
        let has_own_text = text.lines().any(|line| !line.trim().is_empty() && !is_import_of_shared_prose(line));
        let is_carried = if CLAUDE_FILES.contains(&path.as_str()) {
            !text.lines().any(is_import_of_shared_prose)
        } else {
            let neighbour = RelPath::of(&path).parent().join(SHARED_PROSE);
            disk.teams_text(neighbour.as_str())?.is_some_and(|shared| shared.contains(text.trim()))
        };
        if has_own_text && !is_carried {
            let without_it = hosts.iter().filter(|host| !packaging(**host).reads_claude_md);
            wanted.losses.extend(without_it.map(|host| FOR_CLAUDE_ALONE.loss(*host, OWN_NAME, &path, WHOLE_FILE)));
        }
    }
    Ok(())
}

/// Only git can find them without a walk through all that it ignores.
fn claude_files_in_subfolders(disk: &Disk<'_>) -> Result<Vec<String>> {
    if !has_git_entry_above(disk.root) || !GitProgram::is_installed() {
        return Ok(Vec::new());
    }
    let arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*/CLAUDE.md"];
    let mut paths = nul_separated(&GitProgram::in_folder(disk.root).run(&arguments)?);
    // The hosts' own folders, and ours, have names that start with a dot.
    paths.retain(|path| !path.starts_with('.'));
    Ok(paths)
}

/// The texts of the rules that always apply.
fn rules<'a>(setup: &'a Setup, hosts: &[Host], wanted: &mut Wanted) -> Vec<&'a str> {
    let mut texts = Vec::new();
    for rule in tree::below(&setup.files, &RelPath::of(RULES)).filter(|found| found.path.name().ends_with(".md")) {
        let text = rule.file.text().unwrap_or("");
        match split_frontmatter(text) {
            Some((frontmatter, _)) if frontmatter.contains("paths:") => {
                wanted.losses.extend(
                    hosts.iter().map(|host| RULE_FOR_SOME_PATHS.loss(*host, OWN_NAME, rule.path.as_str(), "paths")),
                );
            }
            Some((_, body)) => texts.push(body),
            None => texts.push(text),
        }
    }
    texts
}

/// The file that `path` is a link to, if that is in the repository. Otherwise it is `path`.
fn real_name(disk: &Disk<'_>, path: &str) -> String {
    let real_path = disk.real_path(path).unwrap_or_default();
    real_path.strip_prefix(disk.root).map_or_else(|_| path.to_owned(), slashed)
}
