//! `fnd-tools locales`: compares each locale file with the default one, and the default one with the code.
//!
//! The storefront and the theme editor each have a set of files of their own.

mod catalog;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regex_lite::Regex;
use serde_json::Value;

use self::catalog::{Catalog, catalog_of, defines, is_blank, is_shopifys_own, placeholders};
use super::config::local_theme_folder;
use super::source::ThemeFiles;
use super::source::json::parse_theme_json;
use crate::base::words::count;
use crate::tools::branch;
use crate::tools::failure::Status;
use crate::tools::report::{row, say};

/// One of the two sets of locale files.
struct Set {
    /// How the names of its files end.
    ending: &'static str,
    /// Matches a use of a key in the code. The key is the first group.
    use_pattern: &'static str,
}

const STOREFRONT: Set =
    Set { ending: ".json", use_pattern: r#"['"]([\w-]+(?:\.[\w-]+)+)['"]\s*\|\s*(?:t|translate)\b"# };
const EDITOR: Set = Set { ending: ".schema.json", use_pattern: r#""t:([\w.-]+)""# };
/// Matches Liquid that is not run.
const COMMENT: &str = r"(?s)\{%-?\s*(?:comment|doc)\s*-?%\}.*?\{%-?\s*end(?:comment|doc)\s*-?%\}";

/// The arguments of `fnd-tools locales`.
#[derive(clap::Args)]
pub(in crate::tools) struct Locales {
    /// Only what has changed since a commit [default REF: where this branch began]
    #[arg(long, value_name = "REF", num_args = 0..=1)]
    #[expect(clippy::option_option, reason = "this is how clap spells a flag whose value is optional")]
    since: Option<Option<String>>,
}

/// The files that each problem is in. One key is often wrong in the same way in many files.
type Problems = BTreeMap<Problem, BTreeSet<String>>;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Problem {
    code: &'static str,
    key: String,
    /// The default locale's text, or the parser's message.
    detail: String,
}

impl Locales {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        let folder = local_theme_folder()?;
        let now = ThemeFiles::on_disk(&folder)?;
        if !now.iter().any(|(file, _)| STOREFRONT.is_default(file)) {
            return Err(Status::Refused.because("no_default_locale", "the theme has no locales/*.default.json"));
        }
        let mut problems = problems_in(&now)?;
        if let Some(name) = &self.since {
            let before = ThemeFiles::at_commit(&folder, &branch::named_or_fork_point(&folder, name.as_deref())?)?;
            drop_old_problems(&mut problems, &problems_in(&before)?);
            for set in [STOREFRONT, EDITOR] {
                set.add_outdated(&before, &now, &mut problems);
            }
        }
        for (problem, files) in &problems {
            let files = files.iter().map(String::as_str).collect::<Vec<_>>().join(",");
            row(&[("problem", problem.code), ("key", &problem.key), ("files", &files), ("detail", &problem.detail)]);
        }
        say("problems", problems.len());
        if !problems.is_empty() {
            return Err(
                Status::Refused.because("locale_problems", format!("{} above", count(problems.len(), "problem")))
            );
        }
        Ok(())
    }
}

fn problems_in(files: &ThemeFiles) -> Result<Problems> {
    let mut problems = Problems::new();
    for set in [STOREFRONT, EDITOR] {
        let catalogs = set.catalogs(files, &mut problems);
        let default = catalogs.iter().find(|(file, _)| set.is_default(file)).map(|(_, catalog)| catalog);
        let is_default_unreadable = default.is_none() && files.iter().any(|(file, _)| set.is_default(file));
        if !is_default_unreadable {
            set.add_undefined(files, default.unwrap_or(&Catalog::new()), &mut problems)?;
        }
        let Some(default) = default else { continue };
        for (file, catalog) in &catalogs {
            compare(default, file, catalog, &mut problems);
        }
    }
    Ok(problems)
}

/// Adds the ways in which one file's `catalog` falls short of the default one.
fn compare(default: &Catalog, file: &str, catalog: &Catalog, problems: &mut Problems) {
    for (key, source) in default {
        let code = match catalog.get(key) {
            None => "missing",
            Some(entry) if is_blank(entry) && !is_blank(source) => "missing",
            Some(entry) if placeholders(entry) != placeholders(source) => "wrong_placeholders",
            Some(entry) if entry.is_object() && entry.get("other").is_none() => "plural_lacks_other",
            Some(_) => continue,
        };
        add(problems, code, key, text_of(source), file);
    }
    for key in catalog.keys().filter(|key| !default.contains_key(*key)) {
        add(problems, "not_in_default", key, String::new(), file);
    }
}

fn drop_old_problems(problems: &mut Problems, old_problems: &Problems) {
    for (problem, old_files) in old_problems {
        if let Some(files) = problems.get_mut(problem) {
            files.retain(|file| !old_files.contains(file));
        }
    }
    problems.retain(|_, files| !files.is_empty());
}

impl Set {
    fn has(&self, file: &str) -> bool {
        let is_editors = file.ends_with(EDITOR.ending);
        file.starts_with("locales/") && file.ends_with(self.ending) && is_editors == (self.ending == EDITOR.ending)
    }

    fn is_default(&self, file: &str) -> bool {
        self.has(file) && file.trim_end_matches(self.ending).ends_with(".default")
    }

    /// Reads the set's files. One that is not JSON becomes a problem.
    fn catalogs<'a>(&self, files: &'a ThemeFiles, problems: &mut Problems) -> BTreeMap<&'a str, Catalog> {
        let mut catalogs = BTreeMap::new();
        for (file, text) in files.iter().filter(|(file, _)| self.has(file)) {
            match parse_theme_json(text) {
                Ok(document) => drop(catalogs.insert(file, catalog_of(&document))),
                Err(cause) => add(problems, "not_json", ".", cause, file),
            }
        }
        catalogs
    }

    /// Adds the keys that the code uses and the default locale lacks. A key that the code puts together is not seen.
    fn add_undefined(&self, files: &ThemeFiles, default: &Catalog, problems: &mut Problems) -> Result<()> {
        let key_use = Regex::new(self.use_pattern)?;
        let comment = Regex::new(COMMENT)?;
        for (file, text) in files.iter().filter(|(file, _)| !file.starts_with("locales/")) {
            for groups in key_use.captures_iter(&comment.replace_all(text, "")) {
                let key = &groups[1];
                // A section may bring texts of its own, under `locales` in its schema.
                let may_be_sections_own = key.starts_with("sections.") && text.contains("\"locales\"");
                if !defines(default, key) && !is_shopifys_own(key) && !may_be_sections_own {
                    add(problems, "undefined", key, String::new(), file);
                }
            }
        }
        Ok(())
    }

    /// Adds the translations that have stayed the same while their source text has changed.
    fn add_outdated(&self, before: &ThemeFiles, now: &ThemeFiles, problems: &mut Problems) {
        let old = self.catalogs(before, &mut Problems::new());
        let new = self.catalogs(now, &mut Problems::new());
        let Some((default_file, default)) = new.iter().find(|(file, _)| self.is_default(file)) else { return };
        let old_entry = |file: &str, key: &str| old.get(file)?.get(key);
        for (key, source) in default {
            if old_entry(default_file, key).is_none_or(|old_source| old_source == source) {
                continue;
            }
            for (file, catalog) in &new {
                if catalog.contains_key(key) && catalog.get(key) == old_entry(file, key) {
                    add(problems, "outdated", key, text_of(source), file);
                }
            }
        }
    }
}

fn add(problems: &mut Problems, code: &'static str, key: &str, detail: String, file: &str) {
    problems.entry(Problem { code, key: key.to_owned(), detail }).or_default().insert(file.to_owned());
}

fn text_of(entry: &Value) -> String {
    entry.as_str().map_or_else(|| entry.to_string(), str::to_owned)
}
