//! Reads credentials and their settings: from the environment, or else from a `.env` file.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::failure::Status;
use super::secrets;
use crate::base::dotenv::assignment;
use crate::project::checkout;

/// What a token may hold besides letters and digits.
const TOKEN_PUNCTUATION: &str = "_.+/=~:-";

/// The `--env-file` flag of the runners that need credentials.
#[derive(clap::Args, Default)]
pub(super) struct Dotenv {
    /// The file to read credentials from, after the environment [default: the project's .env]
    #[arg(id = "env_file", long = "env-file", value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Dotenv {
    /// Reads a variable from the environment, or else from the file. An empty value counts as unset.
    pub(super) fn get(&self, name: &str) -> Result<Option<String>> {
        let here = std::env::current_dir()?;
        let exported = std::env::var(name).unwrap_or_default();
        if !exported.trim().is_empty() {
            return Ok(Some(exported.trim().to_owned()));
        }
        match self.file.clone().or_else(|| project_file(&here)) {
            Some(file) => last_value_in(&file, name),
            None => Ok(None),
        }
    }

    /// Reads a variable that holds a token, and keeps the token out of all output.
    pub(super) fn token(&self, name: &str) -> Result<Option<String>> {
        let Some(token) = self.get(name)? else { return Ok(None) };
        secrets::remember(&token);
        if !token.chars().all(|c| c.is_ascii_alphanumeric() || TOKEN_PUNCTUATION.contains(c)) {
            let hint = format!("{name} has a character that no token has; paste it again");
            return Err(Status::Setup.because("invalid_token", hint));
        }
        Ok(Some(token))
    }
}

/// Finds the nearest `.env`, from `here` up to the top of its checkout.
fn project_file(here: &Path) -> Option<PathBuf> {
    let file = checkout::nearest_with(here, ".env")?.join(".env");
    file.is_file().then_some(file)
}

fn last_value_in(file: &Path, name: &str) -> Result<Option<String>> {
    let text = std::fs::read_to_string(file).map_err(|error| {
        Status::Setup.because("env_unreadable", format!("cannot read {} as UTF-8 text: {error}", file.display()))
    })?;
    let last = text.lines().rev().filter_map(assignment).find(|(key, _)| *key == name);
    Ok(last.map(|(_, value)| value.to_owned()).filter(|value| !value.is_empty()))
}
