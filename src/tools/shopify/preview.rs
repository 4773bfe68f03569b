//! `fnd-tools preview-theme`: an unpublished theme for one task.
//!
//! The theme's code comes from this checkout. Its settings, the overlay, are copied from the dev theme: the theme that
//! the config, `shopify.theme.toml`, names for everyone. To pin a theme is to make the config name it instead.
//!
//! This file decides which theme may be written to, and `upload` and `branch_json` do the writing.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use super::branch_json::{BranchJson, Changes};
use super::cli::{self, Cli, PushedTheme};
use super::config::{self, CONFIG_FILE, Config, StoreOptions};
use super::themes::{self, Theme};
use super::upload::{self, Code, NewTheme, SETTINGS_GLOBS};
use super::{pin, task_theme, theme_folder};
use crate::base::paths;
use crate::project::checkout;
use crate::tools::dotenv::Dotenv;
use crate::tools::failure::Status;
use crate::tools::file::write_whole;
use crate::tools::report::{row, say, yes_or_no};
use crate::tools::task_folder::check_work_id;

const MAX_NAME_CHARACTERS: usize = 50;

/// The subcommands of `fnd-tools preview-theme`.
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
        options: PushOptions,
    },
    /// Upload the code again, and the JSON files that the theme lacks
    Refresh {
        /// The theme's number
        #[arg(long, value_name = "ID")]
        theme: u64,
        /// Also merge the branch's changes into the JSON files that the theme has
        #[arg(long)]
        merge_json: bool,
        #[command(flatten)]
        options: PushOptions,
    },
    /// Make a theme the one that shopify.theme.toml names
    Pin {
        /// The theme's number
        #[arg(long, value_name = "ID")]
        theme: u64,
        #[command(flatten)]
        target: Target,
    },
    /// Undo every pin
    Unpin,
    /// List the store's themes
    List {
        #[command(flatten)]
        store: StoreOptions,
    },
}

/// The flags that say which store and which task a theme is for.
#[derive(clap::Args)]
pub(in crate::tools) struct Target {
    /// The task that the theme is for. A theme that is pinned is recorded in its notes
    #[arg(long, value_name = "WORK_ID")]
    task: Option<String>,
    #[command(flatten)]
    store: StoreOptions,
}

/// The flags that `create` and `refresh` share.
#[derive(clap::Args)]
pub(in crate::tools) struct PushOptions {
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
    target: Target,
}

impl PreviewTheme {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        match self {
            Self::Create { name, reuse, options } => {
                let config = options.load_config()?;
                Store::connect(&config)?.create(name.trim(), *reuse, options)
            }
            Self::Refresh { theme, merge_json, options } => {
                let config = options.load_config()?;
                let changes = if *merge_json { Changes::Merge } else { Changes::OnlyWarn };
                Store::connect(&config)?.refresh(*theme, changes, options)
            }
            Self::Pin { theme, target } => {
                let config = target.load_config()?;
                pin::check_possible(&config)?;
                Store::connect(&config)?.pin(*theme, target)
            }
            Self::Unpin => unpin(),
            Self::List { store } => list(&Config::load(store)?),
        }
    }
}

impl Target {
    fn load_config(&self) -> Result<Config> {
        if let Some(work_id) = &self.task {
            check_work_id(work_id)?;
        }
        Config::load(&self.store)
    }
}

impl PushOptions {
    /// Loads the config. With `--pin-toml`, a config that cannot take a pin fails now, before anything is pushed.
    fn load_config(&self) -> Result<Config> {
        let config = self.target.load_config()?;
        if self.pin_toml {
            pin::check_possible(&config)?;
        }
        Ok(config)
    }
}

fn unpin() -> Result<()> {
    let path = config::path()?;
    let restored = pin::without_pins(&config::read(&path)?);
    if let Some(text) = &restored {
        write_whole(&paths::resolve_links(&path), text.as_bytes())?;
    }
    say("toml_unpinned", yes_or_no(restored.is_some()));
    Ok(())
}

fn list(config: &Config) -> Result<()> {
    let cli = Cli { store: &config.store, token: config.theme_token(&Dotenv::default())? };
    let themes = cli.list_themes()?;
    say("store", &config.store);
    for theme in themes {
        row(&[("theme_id", &theme.id.to_string()), ("role", &theme.role), ("name", &theme.name)]);
    }
    Ok(())
}

/// The store that the config names, with the themes that it had at the start of the run.
struct Store<'a> {
    config: &'a Config,
    cli: Cli<'a>,
    checkout_root: PathBuf,
    /// The error says why the themes could not be listed. Some jobs can go on without them.
    themes: Result<Vec<Theme>, String>,
}

impl<'a> Store<'a> {
    fn connect(config: &'a Config) -> Result<Self> {
        let cli = Cli { store: &config.store, token: config.theme_token(&Dotenv::default())? };
        let themes = match cli.list_themes() {
            Ok(themes) => Ok(themes),
            Err(error) if cli::is_unusable(&error) => return Err(error),
            Err(error) => Err(format!("the store's themes cannot be listed: {error:#}")),
        };
        let checkout_root = checkout::root_of(&std::env::current_dir()?).to_owned();
        Ok(Self { config, cli, checkout_root, themes })
    }

    fn create(&self, name: &str, reuse: bool, options: &PushOptions) -> Result<()> {
        check_name(name)?;
        let dev_theme = self.dev_theme()?;
        let reused_id = if reuse { self.find_theme_to_reuse(name, options)? } else { None };
        let recorded_id = options.target.task.as_ref().and_then(|task| task_theme::theme_of(&self.checkout_root, task));
        task_theme::warn_of_other_pin(self.config, &self.checkout_root, recorded_id.or(reused_id));

        // A failure to get the code or the settings must leave no new theme behind, so both come before the push.
        let code = Code::of(self.config)?;
        let branch_json = BranchJson::read(&self.config.theme_folder)?;
        let overlay = self.cli.pull(dev_theme, &SETTINGS_GLOBS, "overlay_pull_failed")?;
        if reused_id.is_none() && theme_folder::files_in(overlay.path()).is_empty() {
            return Err(Status::Failed.because("overlay_pull_failed", format!("theme {dev_theme} gave no settings")));
        }

        let theme = match reused_id {
            Some(id) => code.push_to(&self.cli, id, self.settings_of(id)?.path())?,
            None => {
                NewTheme { cli: &self.cli, name, code: &code, themes_before: self.themes.as_deref().ok() }.push()?
            }
        };
        say("reused", yes_or_no(reused_id.is_some()));
        say("settings_from", dev_theme);
        // The theme exists by now, so it is reported even if its settings fail.
        let mut outcome = upload::push_overlay(&self.cli, overlay.path(), theme.id);
        if outcome.is_ok() && !branch_json.is_empty() {
            let held = self.settings_of(theme.id);
            outcome =
                held.and_then(|held| branch_json.bring_to(&self.cli, theme.id, held.path(), &code, Changes::Merge));
        }
        self.report_and_pin(&theme, options)?;
        outcome
    }

    fn refresh(&self, id: u64, changes: Changes, options: &PushOptions) -> Result<()> {
        self.check_overwrite(id, options)?;
        task_theme::warn_of_other_pin(self.config, &self.checkout_root, Some(id));
        let code = Code::of(self.config)?;
        let branch_json = BranchJson::read(&self.config.theme_folder)?;
        let held = self.settings_of(id)?;
        // The code goes first, since Shopify drops a template that names a section which the theme lacks.
        let theme = code.push_to(&self.cli, id, held.path())?;
        let outcome = branch_json.bring_to(&self.cli, id, held.path(), &code, changes);
        self.report_and_pin(&theme, options)?;
        outcome
    }

    /// Downloads a theme's settings into a scratch folder.
    fn settings_of(&self, id: u64) -> Result<TempDir> {
        self.cli.pull(id, &SETTINGS_GLOBS, "pull_failed")
    }

    fn pin(&self, id: u64, target: &Target) -> Result<()> {
        // Later commands write to the pinned theme, so `pin` has no flag to go on without the list of themes.
        let themes = self.themes.as_ref().map_err(|cause| Status::Refused.because("theme_unverifiable", cause))?;
        themes::check_writable(themes, id)?;
        say("theme_id", id);
        self.pin_and_record(id, target)
    }

    fn pin_and_record(&self, id: u64, target: &Target) -> Result<()> {
        pin::write(self.config, id)?;
        match &target.task {
            Some(work_id) => task_theme::record(self.config, &self.checkout_root, work_id, id),
            None => Ok(()),
        }
    }

    /// Returns the theme from which a new one takes its settings. A pinned theme has another task's settings, so it is
    /// used only if the config names no other.
    fn dev_theme(&self) -> Result<u64> {
        pin::shared_theme(self.config).or(self.config.theme).ok_or_else(|| {
            let hint = format!("{CONFIG_FILE} must give this store a `theme` by its id, to copy settings from");
            Status::Setup.because("no_dev_theme", hint)
        })
    }

    /// Finds the theme of this name, and makes sure that it may be written over. `None` means that a new theme is
    /// needed.
    fn find_theme_to_reuse(&self, name: &str, options: &PushOptions) -> Result<Option<u64>> {
        let ids = match &self.themes {
            Ok(themes) => themes::ids_named(themes, name),
            Err(_) if options.allow_unverified => return Ok(None),
            Err(cause) => return Err(Status::Refused.because("reuse_unverifiable", cause)),
        };
        match ids[..] {
            [] => Ok(None),
            [id] => {
                self.check_overwrite(id, options)?;
                Ok(Some(id))
            }
            _ => Err(Status::Refused.because("ambiguous_name", format!("these themes all have that name: {ids:?}"))),
        }
    }

    /// Makes sure that a theme may be written over.
    ///
    /// A theme whose id is in some task's `notes.md` is trusted to be that task's own, and so not shared with others.
    fn check_overwrite(&self, id: u64, options: &PushOptions) -> Result<()> {
        let owner = task_theme::owner_of(&self.checkout_root, id);
        let belongs_to_task = owner.is_some();
        if let (Some(owner), Some(work_id)) = (&owner, &options.target.task)
            && task_theme::theme_of(&self.checkout_root, work_id) != Some(id)
        {
            let hint = format!("theme {id} is that of the task {owner}; create one for {work_id}");
            return Err(Status::Refused.because("theme_of_other_task", hint));
        }
        match &self.themes {
            Ok(themes) => themes::check_writable(themes, id)?,
            // The Shopify CLI itself refuses to push to the live theme, so the live theme is safe even without the
            // list.
            Err(_) if belongs_to_task || options.allow_unverified => {}
            Err(cause) => return Err(Status::Refused.because("refresh_unverifiable", cause)),
        }
        if pin::is_shared_theme(self.config, id) && !belongs_to_task && !options.allow_dev_theme {
            let hint = format!("{CONFIG_FILE} names theme {id} for everyone; create one for this task");
            return Err(Status::Refused.because("dev_theme_write_refused", hint));
        }
        Ok(())
    }

    /// Prints a pushed theme's id and addresses, and pins it if asked.
    ///
    /// If Shopify refused some files, the theme exists all the same. So that error is returned last, after the report.
    fn report_and_pin(&self, theme: &PushedTheme, options: &PushOptions) -> Result<()> {
        say("theme_id", theme.id);
        for key in ["preview_url", "editor_url"] {
            say(key, theme.report[key].as_str().unwrap_or(""));
        }
        if options.pin_toml {
            if self.themes.is_err() {
                say("warn", "pin_unvetted");
            }
            if let Err(error) = self.pin_and_record(theme.id, &options.target) {
                row(&[("pin", "failed"), ("reason", &format!("{error:#}"))]);
            }
        }
        match theme.report.get("errors").or(theme.report.get("warning")) {
            Some(errors) => Err(Status::Failed.because("push_failed", format!("Shopify refused some files: {errors}"))),
            None => Ok(()),
        }
    }
}

/// Refuses a name that is empty or too long for Shopify, and a number, which the CLI would take for a theme's id.
fn check_name(name: &str) -> Result<()> {
    let has_valid_length = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count());
    let is_number = name.parse::<u64>().is_ok();
    if !has_valid_length || is_number {
        let hint = "a theme's name has up to 50 characters, and is not just a number";
        return Err(Status::Usage.because("invalid_name", hint));
    }
    Ok(())
}
