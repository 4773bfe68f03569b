//! `fnd-tools preview-theme`: the code comes from this checkout, and the editor's settings from the config's theme.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::cli::{self, Cli, Theme, patiently};
use super::config::{self, CONFIG_FILE, Config};
use super::content::{content, differences};
use super::pin;
use crate::base::paths;
use crate::project::checkout;
use crate::tools::file::write_whole;
use crate::tools::report::{self, Status, row, say};
use crate::tools::secrets::Dotenv;
use crate::tools::{switches, worktree};

/// What merchants change in the theme editor.
const SETTINGS: [&str; 4] = ["config/settings_data.json", "templates/*.json", "templates/**/*.json", "sections/*.json"];
const THEME_PARTS: [&str; 9] =
    ["assets", "blocks", "config", "layout", "locales", "sections", "snippets", "templates", ".shopifyignore"];

#[derive(clap::Subcommand)]
pub(in crate::tools) enum PreviewTheme {
    /// Upload this checkout as a new unpublished theme
    Create {
        /// The theme's name in the store
        #[arg(long, allow_hyphen_values = true)]
        name: String,
        /// Overwrite the theme of that name, if there is one
        #[arg(long)]
        reuse: bool,
        #[command(flatten)]
        push: Push,
    },
    /// Upload the code again, and leave the theme's settings alone
    Refresh {
        /// The theme's number
        #[arg(long, value_name = "ID")]
        theme: u64,
        #[command(flatten)]
        push: Push,
    },
    /// Make a theme the one that shopify.theme.toml names
    Pin {
        /// The theme's number
        #[arg(long, value_name = "ID")]
        theme: u64,
        #[command(flatten)]
        place: Place,
    },
    /// Undo every pin
    Unpin,
}

#[derive(clap::Args)]
pub(in crate::tools) struct Place {
    /// The config's environment [default: SHOPIFY_FLAG_ENVIRONMENT, dev, development]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// [default: SHOPIFY_STORE, else the config's]
    #[arg(long)]
    store: Option<String>,
}

#[derive(clap::Args)]
pub(in crate::tools) struct Push {
    /// Pin the theme afterwards
    #[arg(long)]
    pin_toml: bool,
    /// Go on even if the store's themes cannot be listed
    #[arg(long)]
    allow_unverified: bool,
    /// Write even to a theme that the config names for everyone
    #[arg(long)]
    allow_dev_theme: bool,
    #[command(flatten)]
    place: Place,
}

impl PreviewTheme {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        let place = match self {
            Self::Create { push, .. } | Self::Refresh { push, .. } => &push.place,
            Self::Pin { place, .. } => place,
            Self::Unpin => return unpin(),
        };
        let config = Config::load(place.env.as_deref(), place.store.as_deref())?;
        if matches!(
            self,
            Self::Pin { .. }
                | Self::Create { push: Push { pin_toml: true, .. }, .. }
                | Self::Refresh { push: Push { pin_toml: true, .. }, .. }
        ) {
            pin::check(&config)?;
        }
        let cli = Cli { store: &config.store, token: config.theme_token(&Dotenv::default())? };
        let themes = match cli.themes() {
            Err(error) if report::code(&error) == "no_shopify_cli" => return Err(error),
            themes => themes.map_err(|error| format!("the store's themes cannot be listed: {error:#}")),
        };
        let job = Job { config: &config, cli, themes };
        match self {
            Self::Create { name, reuse, push } => job.create(name.trim(), *reuse, push),
            Self::Refresh { theme, push } => job.refresh(*theme, push),
            Self::Pin { theme, .. } => {
                // A pin lasts, so it is never made unchecked.
                cli::vet(
                    job.themes.as_ref().map_err(|cause| Status::Refused.because("theme_unverifiable", cause))?,
                    *theme,
                )?;
                say("theme_id", theme);
                pin::write(&config, *theme)
            }
            Self::Unpin => unpin(),
        }
    }
}

fn unpin() -> Result<()> {
    let path = config::path()?;
    let restored = pin::unpinned(&config::read(&path)?);
    restored.iter().try_for_each(|text| write_whole(&paths::real(&path), text.as_bytes()))?;
    say("toml_unpinned", if restored.is_some() { "yes" } else { "no" });
    Ok(())
}

struct Job<'a> {
    config: &'a Config,
    cli: Cli<'a>,
    /// The error says why there is no list.
    themes: Result<Vec<Theme>, String>,
}

impl Job<'_> {
    /// Whether `id` may be written over. The CLI itself refuses the live theme, so a missing list cannot open that.
    fn vet(&self, id: u64, push: &Push) -> Result<()> {
        let is_recorded = worktree::recorded(checkout::top(&std::env::current_dir()?), "session-theme")
            .iter()
            .any(|(_, own)| *own == id);
        match &self.themes {
            Ok(themes) => cli::vet(themes, id)?,
            Err(cause) if !is_recorded && !push.allow_unverified => {
                return Err(Status::Refused.because("refresh_unverifiable", cause));
            }
            Err(_) => {}
        }
        if pin::is_shared(self.config, id) && !is_recorded && !push.allow_dev_theme {
            return Err(Status::Refused.because(
                "dev_theme_write_refused",
                format!("{CONFIG_FILE} names theme {id} for everyone; create one for this task"),
            ));
        }
        Ok(())
    }

    fn refresh(&self, id: u64, push: &Push) -> Result<()> {
        self.vet(id, push)?;
        let theme = self.push_code(staged(&self.config.folder)?.path(), id)?;
        self.finish(&theme, push)
    }

    fn push_code(&self, code: &Path, id: u64) -> Result<Value> {
        let flags: Vec<_> =
            [format!("--theme={id}")].into_iter().chain(SETTINGS.map(|glob| format!("--ignore={glob}"))).collect();
        patiently(|| self.cli.push(code, &flags))
    }

    fn named(themes: &[Theme], name: &str) -> Vec<u64> {
        themes.iter().filter(|theme| theme.name.trim() == name).map(|theme| theme.id).collect()
    }

    fn create(&self, name: &str, reuse: bool, push: &Push) -> Result<()> {
        if !(1..=50).contains(&name.chars().count()) || name.parse::<u64>().is_ok() {
            return Err(Status::Usage
                .because("invalid_name", "a theme's name has up to 50 characters, and is not just a number"));
        }
        let source = self.config.theme.ok_or_else(|| {
            Status::Setup.because(
                "no_dev_theme",
                format!("{CONFIG_FILE} must give this store a `theme` by its id, to copy settings from"),
            )
        })?;
        let existing = match self.themes.as_ref().map(|themes| Self::named(themes, name)).as_deref() {
            _ if !reuse => None,
            Ok(ids @ [_, _, ..]) => {
                return Err(
                    Status::Refused.because("ambiguous_name", format!("these themes all have that name: {ids:?}"))
                );
            }
            Ok(ids) => ids.first().copied(),
            Err(cause) if !push.allow_unverified => return Err(Status::Refused.because("reuse_unverifiable", cause)),
            Err(_) => None,
        };
        existing.into_iter().try_for_each(|id| self.vet(id, push))?;
        // Both come first, so that their failure leaves no theme behind.
        let (code, settings) = (staged(&self.config.folder)?, self.cli.pull(source, &SETTINGS, "overlay_pull_failed")?);
        if existing.is_none() && files(settings.path()).is_empty() {
            return Err(Status::Failed.because("overlay_pull_failed", format!("theme {source} gave no settings")));
        }
        let theme = existing.map_or_else(|| self.push_new(code.path(), name), |id| self.push_code(code.path(), id))?;
        say("reused", if existing.is_some() { "yes" } else { "no" });
        let overlay = self.overlay(settings.path(), theme["id"].as_u64().unwrap_or(0));
        overlay.iter().for_each(|state| say("overlay", state));
        self.finish(&theme, push).and(overlay.map(drop))
    }

    /// A push that fails may have made the theme already. The next try goes into that one, and the last removes it.
    fn push_new(&self, code: &Path, name: &str) -> Result<Value> {
        let made = || {
            let before = Self::named(self.themes.as_ref().ok()?, name);
            Some(
                Self::named(&self.cli.themes().ok()?, name)
                    .into_iter()
                    .filter(|id| !before.contains(id))
                    .collect::<Vec<_>>(),
            )
        };
        let mut own = None;
        let pushed = patiently(|| {
            let flags = own.map_or_else(
                || vec!["--unpublished".to_owned(), format!("--theme={name}")],
                |id: u64| vec![format!("--theme={id}")],
            );
            self.cli.push(code, &flags).map_err(|error| match made().as_deref() {
                Some(ids @ ([] | [_])) => {
                    own = ids.first().copied().or(own);
                    error
                }
                _ => Status::Failed.because(
                    "push_failed",
                    "the push failed, and may have left a theme of that name; look at the store before trying again",
                ),
            })
        });
        if let (Err(_), Some(id)) = (&pushed, own) {
            let deleted =
                self.cli.run(["theme", "delete"], &[format!("--theme={id}"), "--force".to_owned()], "delete_failed");
            row(&[
                (
                    if deleted.is_ok() { "note" } else { "warn" },
                    if deleted.is_ok() { "orphan_deleted" } else { "orphan_left" },
                ),
                ("theme_id", &id.to_string()),
            ]);
        }
        pushed
    }

    /// Shopify drops a file that names a section or block which the code lacks, and reports success.
    fn overlay(&self, settings: &Path, id: u64) -> Result<&'static str> {
        let wanted = files(settings);
        if wanted.is_empty() {
            say("warn", "overlay_empty");
            return Ok("empty");
        }
        let pushed = patiently(|| self.cli.push(settings, &[format!("--theme={id}"), "--nodelete".to_owned()]))?;
        if !switches().is_on("FND_CPT_OVERLAY_VERIFY", true) {
            return Ok("skipped");
        }
        let missing = || {
            let there = self.cli.pull(id, &SETTINGS, "overlay_unverified")?;
            let differs = |file: &str| {
                let read = |folder: &Path| content(&std::fs::read_to_string(folder.join(file)).ok()?).ok();
                match (read(settings), read(there.path())) {
                    (Some(sent), Some(kept)) => !differences("", &sent, &kept).is_empty(),
                    _ => !there.path().join(file).is_file(),
                }
            };
            Ok(wanted
                .iter()
                .filter(|file| differs(file) || pushed["errors"].get(file.as_str()).is_some())
                .collect::<Vec<_>>())
        };
        let Ok(dropped) = super::read_back("FND_CPT_OVERLAY_VERIFY_WAIT", missing, Vec::is_empty) else {
            say("warn", "overlay_unverified");
            return Ok("unverified");
        };
        dropped.iter().for_each(|file| row(&[("warn", "overlay_file_dropped"), ("file", file)]));
        Ok(if dropped.is_empty() { "ok" } else { "partial" })
    }

    /// The theme exists by now, so its id is printed whatever else fails.
    fn finish(&self, theme: &Value, push: &Push) -> Result<()> {
        let id = theme["id"].as_u64().unwrap_or(0);
        say("theme_id", id);
        ["preview_url", "editor_url"].into_iter().for_each(|key| say(key, theme[key].as_str().unwrap_or("")));
        if push.pin_toml {
            if self.themes.is_err() {
                say("warn", "pin_unvetted");
            }
            pin::write(self.config, id)
                .unwrap_or_else(|error| row(&[("pin", "failed"), ("reason", &format!("{error:#}"))]));
        }
        match theme.get("errors").or(theme.get("warning")) {
            Some(errors) => Err(Status::Failed.because("push_failed", format!("Shopify refused some files: {errors}"))),
            None => Ok(()),
        }
    }
}

fn files(folder: &Path) -> Vec<String> {
    let found = walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    found.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned())).collect()
}

/// A copy of the theme's own folders, away from the config that the CLI would otherwise apply.
fn staged(theme: &Path) -> Result<tempfile::TempDir> {
    if !theme.join("layout").is_dir() {
        return Err(Status::Refused.because("not_a_theme", format!("{} has no layout folder", theme.display())));
    }
    let copy = tempfile::tempdir()?;
    for file in THEME_PARTS.into_iter().flat_map(|part| {
        files(&theme.join(part))
            .into_iter()
            .map(move |file| Path::new(part).join(file).components().collect::<std::path::PathBuf>())
    }) {
        std::fs::create_dir_all(copy.path().join(&file).with_file_name(""))?;
        std::fs::copy(theme.join(&file), copy.path().join(&file))?;
    }
    Ok(copy)
}
