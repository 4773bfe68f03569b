//! Finds the links, paths and script names in a project's Markdown that lead nowhere.
//!
//! A finding that is false costs more than one that is missed. So a path counts only if git knows that it was here, or
//! if it lies in one of the project's folders and its sentence gives no sign of an example.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::page::{Citation, Form, Page};
use super::project::Project;
use crate::base::wildcard::is_selected_by;
use crate::project::{checkout, decisions};
use crate::tools::slashed_paths::{folder_of, follow};

const IGNORE_FILE: &str = ".fnd/docs-ignore";
/// Pages that tell of the past, and pages that others wrote.
const NEVER_CHECKED: [&str; 2] = [
    "{changelog,changes,history,news,releases,release-notes}*.md",
    "**/{archive,changelog,changelogs,.changeset,node_modules,vendor,third_party,fixtures,testdata,docs/references}/**",
];

struct Finding {
    kind: &'static str,
    target: String,
    renamed_to: Option<String>,
}

struct Checker<'a> {
    project: Project<'a>,
    pages: BTreeMap<String, Page>,
}

pub(super) fn find_dead_citations(root: &Path) -> Result<Value> {
    let project = Project::read(root)?;
    let mut pages = BTreeMap::new();
    let mut unread = Vec::new();
    for path in project.files.iter().filter(|path| path.ends_with(".md") && !root.join(path).is_symlink()) {
        match checkout::read(root, &root.join(path)) {
            Ok(text) => _ = pages.insert(path.clone(), Page::parse(&text)),
            Err(cause) => unread.push(format!("{path} is not checked, since {cause}")),
        }
    }
    let checker = Checker { project, pages };
    let ignored = ignore_list(root);
    let mut rows = Vec::new();
    for (path, page) in checker.pages.iter().filter(|(path, _)| !is_selected_by(&ignored, path)) {
        // A decision record names files as they were then. Only its links must still work.
        let is_record = decisions::FOLDERS.contains(&folder_of(path).trim_end_matches('/'));
        for citation in page.citations.iter().filter(|citation| !is_record || citation.form == Form::Link) {
            for Finding { kind, target, renamed_to } in checker.findings_of(path, citation) {
                let row =
                    json!({"file": path, "line": citation.line, "kind": kind, "target": target, "now": renamed_to});
                if !is_selected_by(&ignored, &target) && rows.last() != Some(&row) {
                    rows.push(row);
                }
            }
        }
    }
    let warning = (!unread.is_empty()).then(|| unread.join("; "));
    Ok(
        json!({"ok": rows.is_empty(), "pages": checker.pages.len(), "findings": rows.len(), "warn": warning, "rows": rows}),
    )
}

fn ignore_list(root: &Path) -> Vec<String> {
    let own = checkout::read(root, &root.join(IGNORE_FILE)).unwrap_or_default();
    let lines = own.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    NEVER_CHECKED.into_iter().chain(lines).map(str::to_owned).collect()
}

impl Checker<'_> {
    fn findings_of(&self, page: &str, citation: &Citation) -> Vec<Finding> {
        if citation.form == Form::Link {
            return Vec::from_iter(self.dead_link(page, &citation.text));
        }
        let words: Vec<_> = citation.text.split_whitespace().collect();
        let is_about_project = citation.form == Form::Span { is_example: false } && words.len() == 1;
        let paths = words.iter().filter_map(|word| self.dead_path(page, word, is_about_project));
        let is_example = citation.form == Form::Span { is_example: true };
        let script = if is_example { None } else { self.dead_script(page, &words) };
        paths.chain(script).collect()
    }

    fn dead_link(&self, page: &str, link: &str) -> Option<Finding> {
        // These are signs of an address, or of a template's placeholder.
        if link.starts_with("//") || link.contains([':', '{', '$', '<', '@']) {
            return None;
        }
        let (address, anchor) = link.split_once('#').unwrap_or((link, ""));
        let address = percent_decoded(address.split('?').next()?);
        let path = match address.strip_prefix('/') {
            Some(from_root) if from_root.ends_with(".md") => follow("", from_root)?,
            // Any other path from `/` may be one of a web site, unless it starts with one of the project's folders.
            Some(from_root) => {
                from_root.split_once('/').filter(|(top, _)| self.project.has(top)).and(follow("", from_root))?
            }
            None if address.is_empty() => page.to_owned(),
            None => follow(folder_of(page), &address)?,
        };
        if self.project.has(&path) {
            let anchors = &self.pages.get(&path)?.anchors;
            let anchor = percent_decoded(anchor).to_lowercase();
            let is_dead = !anchor.is_empty() && anchor != "top" && !anchors.contains(&anchor);
            return is_dead.then(|| finding("anchor", link, None));
        }
        // A site's generator makes `a.html` and `a/` of `a.md`. A bare word is more often a placeholder than a file.
        let source = format!("{}.md", path.trim_end_matches(".html"));
        let is_site_page = self.project.has(&source) || (!has_ending(&path) && self.project.had(&path).is_none());
        if is_site_page || path.ends_with(".html") || self.project.may_have_unlisted(&path) {
            return None;
        }
        Some(finding("link", link, self.project.had(&path).flatten()))
    }

    fn dead_path(&self, page: &str, word: &str, is_about_project: bool) -> Option<Finding> {
        let cited = path_in(word)?;
        if self.project.has_tail(cited.trim_start_matches("../")) {
            return None;
        }
        let places = [follow("", cited), follow(folder_of(page), cited)];
        let places: Vec<_> = places.into_iter().flatten().collect();
        // A name alone, such as `config.json`, may be any project's.
        let once_here = if cited.contains('/') || is_about_project {
            let by_whole_path = places.iter().find_map(|path| self.project.had(path));
            by_whole_path.or_else(|| self.project.had_tail(cited))
        } else {
            None
        };
        let lies_in_project = cited.contains('/')
            && has_ending(cited)
            && places.iter().any(|path| self.project.has(folder_of(path).trim_end_matches('/')));
        let is_dead = once_here.is_some() || (is_about_project && lies_in_project);
        let may_exist = || places.iter().any(|path| self.project.has(path) || self.project.may_have_unlisted(path));
        (is_dead && !may_exist()).then(|| finding("path", cited, once_here.flatten()))
    }

    fn dead_script(&self, page: &str, words: &[&str]) -> Option<Finding> {
        let words = words.strip_prefix(&["$"]).unwrap_or(words);
        let (runner, name, length) = match words {
            ["npm" | "pnpm" | "yarn" | "bun", "run", name, ..] => ("npm", *name, 3),
            [runner @ ("make" | "just"), name] | [runner @ ("make" | "just"), name, "#", ..] => (*runner, *name, 2),
            _ => return None,
        };
        // A name in capitals is a placeholder, and one with `::` is in a module.
        let is_name = name.starts_with(char::is_lowercase)
            && name.chars().all(|c| c.is_alphanumeric() || ":-_".contains(c))
            && !name.contains("::");
        let is_dead = is_name && !self.pages[page].defines_script(name) && self.project.lacks_script(runner, name);
        is_dead.then(|| finding("script", &words[..length].join(" "), None))
    }
}

fn finding(kind: &'static str, target: &str, renamed_to: Option<&str>) -> Finding {
    Finding { kind, target: target.to_owned(), renamed_to: renamed_to.map(str::to_owned) }
}

/// The path in a word such as `./src/a.rs:12` or `"docs/"`. A pattern, an address and a plain word are none.
fn path_in(word: &str) -> Option<&str> {
    let word = word.trim_matches(['"', '\'', '(', ')', ',', ';']);
    let path = word.split(['#', ':']).next()?.trim_start_matches("./");
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c)) && !word.contains("://");
    (is_plain && !path.starts_with('/') && (path.contains('/') || has_ending(path))).then(|| path.trim_end_matches('/'))
}

fn has_ending(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|ending| !ending.is_empty())
}

fn percent_decoded(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}
