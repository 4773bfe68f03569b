//! `fnd-tools theme-json`: reads and writes the JSON files in which the theme editor stores its settings.
//!
//! Shopify can keep the old content and report success, so each write is read back.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::admin::{self, Admin};
use super::cli::Cli;
use super::config::{Config, StoreOptions};
use super::json_check;
use super::read_back::{self, differences};
use super::remote_file::{RemoteFile, Route};
use super::source::json::parse_theme_json;
use crate::tools::dotenv::Dotenv;
use crate::tools::downloads;
use crate::tools::failure::Status;
use crate::tools::file::write_whole;
use crate::tools::report::{print, row, say};
use crate::tools::settings::switches;

const MAX_DIFFERENCES_SHOWN: usize = 8;

/// The subcommands of `fnd-tools theme-json`.
#[derive(clap::Subcommand)]
pub(in crate::tools) enum ThemeJson {
    /// Print a file of any theme
    Get {
        /// Save it here instead, where git must not track it
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        target: Target,
    },
    /// Replace a file of a theme that is not live
    Set {
        /// The file with the new content
        #[arg(long, value_name = "FILE")]
        from: PathBuf,
        #[command(flatten)]
        target: Target,
    },
    /// Check local JSON files and schemas against this checkout's sections and blocks
    Check {
        /// JSON or Liquid files [default: all of the theme's]
        files: Vec<PathBuf>,
    },
}

/// The values of `--engine`.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engine {
    /// `gql` where there are credentials for it, else `themecli`
    Auto,
    /// The Admin API
    Gql,
    /// The Shopify CLI's theme commands
    Themecli,
}

/// The flags that name the file and say how to reach it.
#[derive(clap::Args)]
pub(in crate::tools) struct Target {
    /// The theme's number
    #[arg(long, value_name = "ID")]
    theme: u64,
    /// Such as templates/product.json
    #[arg(long, value_name = "PATH", value_parser = parse_theme_path)]
    file: String,
    #[command(flatten)]
    store: StoreOptions,
    #[arg(long, default_value = "auto")]
    engine: Engine,
    #[command(flatten)]
    dotenv: Dotenv,
}

impl ThemeJson {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        match self {
            Self::Get { out: Some(out), target } => target.with_file(|file| save(file, target.engine, out)),
            Self::Get { out: None, target } => target.with_file(|file| {
                print(read_existing(file, target.engine)?.trim_end());
                Ok(())
            }),
            Self::Set { from, target } => target.with_file(|file| set(file, target.engine, from)),
            Self::Check { files } => json_check::run(files),
        }
    }
}

impl Target {
    /// Runs `job` on the file that the flags name.
    fn with_file(&self, job: impl FnOnce(&RemoteFile<'_>) -> Result<()>) -> Result<()> {
        let config = Config::load(&self.store)?;
        job(&RemoteFile {
            theme_id: self.theme,
            path: &self.file,
            admin: Admin { store: &config.store, version: None, engine: admin::Engine::Auto, dotenv: &self.dotenv },
            cli: Cli { store: &config.store, token: config.theme_token(&self.dotenv)? },
        })
    }
}

impl Engine {
    /// Runs `job` through the Admin API or the CLI, as this engine says. Returns the route taken and the job's result.
    ///
    /// `Auto` tries the API first. A write must not be sent twice, so `Auto` goes on to the CLI only if the API denied
    /// access, which means that nothing was written.
    fn run<T>(self, job: impl Fn(Route) -> Result<T>) -> Result<(Route, T)> {
        if self != Self::Themecli {
            let outcome = job(Route::AdminApi);
            let falls_back = self == Self::Auto && outcome.as_ref().is_err_and(admin::is_access_denied);
            if !falls_back {
                return Ok((Route::AdminApi, outcome?));
            }
        }
        Ok((Route::ThemeCli, job(Route::ThemeCli)?))
    }
}

fn read_existing(file: &RemoteFile<'_>, engine: Engine) -> Result<String> {
    let (_, text) = engine.run(|route| file.read(route))?;
    text.ok_or_else(|| Status::Refused.because("file_not_found", format!("the theme has no {}", file.path)))
}

/// Downloads the file to `out`, which git must not track.
fn save(file: &RemoteFile<'_>, engine: Engine, out: &Path) -> Result<()> {
    let out = downloads::real_path(out)?;
    downloads::keep_from_git(&out)?;
    let text = read_existing(file, engine)?;
    std::fs::create_dir_all(out.with_file_name(""))?;
    write_whole(&out, text.as_bytes())?;
    say("saved", out.display());
    Ok(())
}

/// Replaces the file with the content of `source`, and reads it back.
fn set(file: &RemoteFile<'_>, engine: Engine, source: &Path) -> Result<()> {
    let text = std::fs::read_to_string(source).map_err(|error| invalid_json(source, error))?;
    let sent = parse_theme_json(&text).map_err(|error| invalid_json(source, error))?;
    let (route, ()) = engine.run(|route| file.write(route, text.trim_start_matches('\u{feff}')))?;
    let on_by_default = true;
    let verified = if switches().is_on("FND_THEME_JSON_VERIFY", on_by_default) {
        verify(file, route, &sent)?;
        "true"
    } else {
        "skipped"
    };
    row(&[("file", file.path), ("theme_id", &file.theme_id.to_string()), ("verified", verified)]);
    Ok(())
}

/// Fails unless the theme now has the content that was sent.
fn verify(file: &RemoteFile<'_>, route: Route, sent: &Value) -> Result<()> {
    let outcome = read_back::mismatches("FND_THEME_JSON_VERIFY_WAIT", || {
        // A file that is missing or is not JSON is compared as `null`, and so differs.
        let kept = file.read(route)?.and_then(|text| parse_theme_json(&text).ok());
        Ok(differences(sent, &kept.unwrap_or(Value::Null)))
    });
    let mut paths = outcome.map_err(|error| {
        Status::Unverified.because("verify_read_failed", format!("the write may have landed: {error:#}"))
    })?;
    if paths.is_empty() {
        return Ok(());
    }
    paths.truncate(MAX_DIFFERENCES_SHOWN);
    let hint = format!(
        "the theme does not have the new content; it differs at {}. Check types and values against its schemas",
        paths.join(", ")
    );
    Err(Status::Unverified.because("not_applied", hint))
}

/// Reads `--file`. The path must be plain, since both the API and the CLI would take `*` as a wildcard.
fn parse_theme_path(text: &str) -> Result<String, &'static str> {
    let path = text.trim_start_matches("./");
    let is_json_in_folder = path.ends_with(".json") && path.contains('/');
    if is_json_in_folder && path.split('/').all(is_plain_name) {
        Ok(path.to_owned())
    } else {
        Err("name a theme's JSON file, such as templates/product.json")
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c))
}

fn invalid_json(source: &Path, cause: impl Display) -> anyhow::Error {
    Status::Usage.because("invalid_json", format!("{}: {cause}", source.display()))
}
