//! The two uploads that make a preview theme. The first is its code. The second is the overlay: settings files that
//! were downloaded from another theme.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;

use super::cli::{Cli, PushedTheme, retry_if_throttled};
use super::config::Config;
use super::read_back::{self, differences};
use super::source::is_editor_json;
use super::source::json::parse_theme_json;
use super::theme_folder::{self, copy_file, files_in};
use super::themes::{Theme, ids_named};
use crate::tools::failure::Status;
use crate::tools::report::{row, say};
use crate::tools::settings::switches;

/// The files that merchants change in the theme editor.
pub(super) const SETTINGS_GLOBS: [&str; 4] =
    ["config/settings_data.json", "templates/*.json", "templates/**/*.json", "sections/*.json"];

/// A scratch copy of the checkout's theme, with the config's rules for what to leave out.
pub(super) struct Code {
    folder: TempDir,
    /// The CLI never sees the config, so its `ignore` key is passed on as flags.
    pub(super) ignore_flags: Vec<String>,
}

impl Code {
    pub(super) fn of(config: &Config) -> Result<Self> {
        let ignore_flags = config.ignored.iter().map(|pattern| format!("--ignore={pattern}")).collect();
        Ok(Self { folder: theme_folder::scratch_copy(&config.theme_folder)?, ignore_flags })
    }

    /// Uploads the code to an existing theme, and leaves the theme's settings alone.
    ///
    /// `--ignore` is not enough for that: the CLI applies a `!` line of `.shopifyignore` after it, and would then
    /// overwrite or delete that file. So the upload holds `held_settings`, the theme's own, in place of the checkout's.
    pub(super) fn push_to(&self, cli: &Cli<'_>, id: u64, held_settings: &Path) -> Result<PushedTheme> {
        let folder = self.folder.path();
        for file in files_in(folder).iter().filter(|file| is_editor_json(file)) {
            std::fs::remove_file(folder.join(file))?;
        }
        for file in files_in(held_settings) {
            copy_file(&held_settings.join(&file), &folder.join(&file))?;
        }
        let mut flags = vec![format!("--theme={id}")];
        flags.extend(SETTINGS_GLOBS.map(|glob| format!("--ignore={glob}")));
        flags.extend_from_slice(&self.ignore_flags);
        retry_if_throttled(|| cli.push(folder, &flags))
    }
}

/// A theme that is to be created.
///
/// A push that fails may have created the theme already. The next attempt then pushes to that unfinished theme. If the
/// last attempt fails too, the unfinished theme is deleted.
pub(super) struct NewTheme<'a> {
    pub(super) cli: &'a Cli<'a>,
    pub(super) name: &'a str,
    pub(super) code: &'a Code,
    /// The store's themes before the first push, if they could be listed.
    pub(super) themes_before: Option<&'a [Theme]>,
}

impl NewTheme<'_> {
    pub(super) fn push(&self) -> Result<PushedTheme> {
        let mut unfinished_id = None;
        let pushed = retry_if_throttled(|| self.push_once(&mut unfinished_id));
        if pushed.is_err()
            && let Some(id) = unfinished_id
        {
            self.delete_orphan(id);
        }
        pushed
    }

    /// Makes one attempt. If it fails after it created the theme, `unfinished_id` is set for the next attempt.
    fn push_once(&self, unfinished_id: &mut Option<u64>) -> Result<PushedTheme> {
        let mut flags = match unfinished_id {
            Some(id) => vec![format!("--theme={id}")],
            None => vec!["--unpublished".to_owned(), format!("--theme={}", self.name)],
        };
        flags.extend_from_slice(&self.code.ignore_flags);
        let pushed = self.cli.push(self.code.folder.path(), &flags);
        if pushed.is_ok() {
            return pushed;
        }
        match self.ids_made_so_far().as_deref() {
            // The failed push created no theme.
            Some([]) => {}
            Some([id]) => *unfinished_id = Some(*id),
            // There are several new themes, or no list. We cannot tell which theme is ours, so the push is not retried.
            _ => {
                let hint = "the push failed, and may have left a theme of that name; \
                            look at the store before trying again";
                return Err(Status::Failed.because("push_failed", hint));
            }
        }
        pushed
    }

    /// Lists the themes of this name that were not there before. It is `None` if the store's themes could not be
    /// listed, before the first push or now.
    fn ids_made_so_far(&self) -> Option<Vec<u64>> {
        let ids_before = ids_named(self.themes_before?, self.name);
        let mut ids = ids_named(&self.cli.list_themes().ok()?, self.name);
        ids.retain(|id| !ids_before.contains(id));
        Some(ids)
    }

    fn delete_orphan(&self, id: u64) {
        match self.cli.delete_theme(id) {
            Ok(()) => row(&[("note", "orphan_deleted"), ("theme_id", &id.to_string())]),
            Err(_) => row(&[("warn", "orphan_left"), ("theme_id", &id.to_string())]),
        }
    }
}

/// Uploads the settings in `overlay` to a theme, reads them back, and prints how that went as `overlay=STATE`.
///
/// Shopify drops a file that names a section or block which the code lacks, and still reports success.
pub(super) fn push_overlay(cli: &Cli<'_>, overlay: &Path, id: u64) -> Result<()> {
    if files_in(overlay).is_empty() {
        say("warn", "overlay_empty");
        say("overlay", "empty");
        return Ok(());
    }
    let flags = [format!("--theme={id}"), "--nodelete".to_owned()];
    let pushed = retry_if_throttled(|| cli.push(overlay, &flags))?;
    let on_by_default = true;
    if !switches().is_on("FND_CPT_OVERLAY_VERIFY", on_by_default) {
        say("overlay", "skipped");
        return Ok(());
    }
    let Ok(dropped) = read_back_settings(cli, overlay, &pushed) else {
        say("warn", "overlay_unverified");
        say("overlay", "unverified");
        return Ok(());
    };
    for file in &dropped {
        row(&[("warn", "overlay_file_dropped"), ("file", file)]);
    }
    say("overlay", if dropped.is_empty() { "ok" } else { "partial" });
    Ok(())
}

/// Downloads the theme's settings, and lists those in `sent` that it has not kept.
pub(super) fn read_back_settings(cli: &Cli<'_>, sent: &Path, pushed: &PushedTheme) -> Result<Vec<String>> {
    read_back::mismatches("FND_CPT_OVERLAY_VERIFY_WAIT", || {
        let pulled = cli.pull(pushed.id, &SETTINGS_GLOBS, "overlay_unverified")?;
        Ok(dropped_files(sent, pulled.path(), pushed))
    })
}

/// Lists the files of the overlay that the push reported an error for, or that did not come back as they were sent.
fn dropped_files(overlay: &Path, pulled: &Path, pushed: &PushedTheme) -> Vec<String> {
    let mut files = files_in(overlay);
    files.retain(|file| is_editor_json(file));
    files.retain(|file| {
        let was_refused = pushed.report["errors"].get(file).is_some();
        was_refused || !came_back(&overlay.join(file), &pulled.join(file))
    });
    files
}

/// Whether the two files hold the same JSON. If either is not JSON, it is enough that the pulled file exists.
fn came_back(sent: &Path, pulled: &Path) -> bool {
    match (read_json(sent), read_json(pulled)) {
        (Some(sent), Some(kept)) => differences(&sent, &kept).is_empty(),
        _ => pulled.is_file(),
    }
}

fn read_json(file: &Path) -> Option<Value> {
    let text = std::fs::read_to_string(file).ok()?;
    parse_theme_json(&text).ok()
}
