//! The Shopify CLI. It runs in a scratch folder, without the user's `SHOPIFY_FLAG_*`: a default environment or an
//! inherited flag could otherwise turn a push into a publish.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::base::process;
use crate::tools::report::{Status, row};
use crate::tools::switches;

/// A large theme takes minutes to upload.
const TIME_LIMIT: Duration = Duration::from_secs(20 * 60);

pub(super) struct Cli<'a> {
    pub(super) store: &'a str,
    pub(super) token: Option<String>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Theme {
    pub(super) id: u64,
    pub(super) name: String,
    role: String,
}

pub(super) fn is_throttled(error: &anyhow::Error) -> bool {
    ["Throttled", "THROTTLED", "Code: 429", "status 429"].iter().any(|sign| error.to_string().contains(sign))
}

/// Tries again after each of the configured pauses, for as long as Shopify says that it is throttling.
pub(super) fn patiently<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let pauses = switches().get("FND_CPT_THROTTLE_WAITS").map_or("20 60".to_owned(), |(pauses, _)| pauses);
    for seconds in pauses.split([' ', ',']).filter_map(|seconds| seconds.parse::<u64>().ok()).take(10) {
        match attempt() {
            Err(error) if is_throttled(&error) => row(&[("note", "throttled"), ("wait", &seconds.to_string())]),
            outcome => return outcome,
        }
        std::thread::sleep(Duration::from_secs(seconds.min(600)));
    }
    attempt()
}

impl Cli<'_> {
    /// `code` names a failure. Flags carry their values after `=`, so that none can be taken for another flag.
    pub(super) fn run(&self, verb: [&str; 2], flags: &[String], code: &'static str) -> Result<String> {
        let (mut command, scratch) = (Command::new("shopify"), tempfile::tempdir()?);
        command
            .args(verb)
            .arg(format!("--store={}", self.store))
            .args(flags)
            .arg("--no-color")
            .current_dir(scratch.path());
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SHOPIFY_FLAG_")) {
            command.env_remove(name);
        }
        command
            .env_remove("SHOPIFY_CLI_THEME_TOKEN")
            .envs(self.token.iter().map(|token| ("SHOPIFY_CLI_THEME_TOKEN", token)));
        let ran = process::run(command, String::new(), TIME_LIMIT).map_err(|cause| {
            match cause.contains("could not be started") {
                true => Status::Setup
                    .because("no_shopify_cli", "install the Shopify CLI, with `npm install -g @shopify/cli`"),
                false => Status::Failed.because(code, format!("`shopify {}`: {cause}", verb.join(" "))),
            }
        })?;
        // Its messages come in a drawn box, wrapped.
        let said = crate::tools::secrets::redacted(format!("{} {}", ran.stderr, ran.stdout))
            .replace(|c| ('─'..='╿').contains(&c), " ");
        let said: String = said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(1500).collect();
        if ran.status == 0 {
            Ok(ran.stdout)
        } else {
            Err(Status::Failed.because(code, format!("`shopify {}` failed: {said}", verb.join(" "))))
        }
    }

    /// Banners may stand before the JSON.
    pub(super) fn json(&self, verb: [&str; 2], flags: &[String], code: &'static str) -> Result<Value> {
        let output = self.run(verb, &[flags, &["--json".to_owned()]].concat(), code)?;
        let starts = [0]
            .into_iter()
            .chain(output.match_indices('\n').map(|(at, _)| at + 1))
            .filter(|at| output[*at..].starts_with(['{', '[']));
        let mut values =
            starts.filter_map(|at| serde_json::Deserializer::from_str(&output[at..]).into_iter().next()?.ok());
        values
            .next()
            .ok_or_else(|| Status::Failed.because(code, format!("`shopify {}` printed no JSON", verb.join(" "))))
    }

    /// A store always has a theme, so an empty list is no answer.
    pub(super) fn themes(&self) -> Result<Vec<Theme>> {
        let themes: Vec<Theme> =
            serde_json::from_value(patiently(|| self.json(["theme", "list"], &[], "list_failed"))?)?;
        if themes.is_empty() {
            Err(Status::Failed.because("list_failed", "the store lists no theme"))
        } else {
            Ok(themes)
        }
    }

    /// Into a new folder, which the CLI needs to exist.
    pub(super) fn pull(&self, id: u64, only: &[&str], code: &'static str) -> Result<tempfile::TempDir> {
        let folder = tempfile::tempdir()?;
        let flags: Vec<_> = [format!("--theme={id}"), path(folder.path())]
            .into_iter()
            .chain(only.iter().map(|glob| format!("--only={glob}")))
            .collect();
        patiently(|| self.run(["theme", "pull"], &flags, code))?;
        Ok(folder)
    }

    /// The `theme` of its answer. Files that failed are listed there, and do not fail the command.
    pub(super) fn push(&self, folder: &Path, flags: &[String]) -> Result<Value> {
        let theme = self
            .json(["theme", "push"], &[flags, &[path(folder)]].concat(), "push_failed")?
            .get_mut("theme")
            .map(Value::take);
        match theme.filter(|theme| theme["id"].is_u64()) {
            Some(theme) if theme["errors"].to_string().contains("Throttled") => {
                Err(Status::Failed.because("push_failed", "Throttled"))
            }
            theme => theme.ok_or_else(|| Status::Failed.because("push_failed", "the push named no theme")),
        }
    }
}

fn path(folder: &Path) -> String {
    format!("--path={}", folder.display())
}

/// Makes sure that `--theme=ID` means that theme, and that it may be written to.
pub(super) fn vet(themes: &[Theme], id: u64) -> Result<()> {
    let theme = themes.iter().find(|theme| theme.id == id).ok_or_else(|| super::no_theme(id))?;
    if ["live", "main"].contains(&theme.role.to_lowercase().as_str()) {
        return Err(super::live_theme());
    }
    // The CLI takes the first theme whose id or name matches, the live one first.
    match themes.iter().find(|other| other.id != id && other.name.trim() == id.to_string()) {
        Some(other) => Err(Status::Refused.because(
            "ambiguous_name",
            format!("theme {} is named {id}, so the CLI could mistake the two; rename it", other.id),
        )),
        None => Ok(()),
    }
}
