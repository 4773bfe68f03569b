//! Tokens. One that has been read is blanked out of all that is printed, since a service or a program may echo it.

use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;

use super::report::Status;
use crate::base::dotenv::assignment;
use crate::project::checkout;

static KNOWN: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(super) fn remember(secret: &str) {
    // Blanking a very short text would mangle everything else.
    KNOWN.lock().iter_mut().filter(|_| secret.len() >= 8).for_each(|known| known.push(secret.to_owned()));
}

pub(super) fn redacted(text: String) -> String {
    KNOWN.lock().iter().flat_map(|known| known.iter()).fold(text, |text, secret| text.replace(secret, "[redacted]"))
}

#[derive(clap::Args, Default)]
pub(super) struct Dotenv {
    /// The file to read credentials from, after the environment [default: the project's .env]
    #[arg(id = "env_file", long = "env-file", value_name = "FILE")]
    file: Option<PathBuf>,
}

impl Dotenv {
    pub(super) fn get(&self, name: &str) -> Result<Option<String>> {
        let here = std::env::current_dir()?;
        let set = std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let usual = || checkout::holder(&here, ".env").map(|folder| folder.join(".env")).filter(|file| file.is_file());
        let Some(file) = self.file.clone().or_else(usual).filter(|_| set.is_none()) else { return Ok(set) };
        let text = std::fs::read_to_string(&file).map_err(|error| {
            Status::Setup.because("env_unreadable", format!("cannot read {} as UTF-8 text: {error}", file.display()))
        })?;
        let value = text.lines().rev().filter_map(assignment).find(|(key, _)| *key == name);
        Ok(value.map(|(_, value)| value.to_owned()).filter(|value| !value.is_empty()))
    }

    pub(super) fn token(&self, name: &str) -> Result<Option<String>> {
        let token = self.get(name)?;
        token.iter().for_each(|token| remember(token));
        if token
            .as_ref()
            .is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.+/=~:-".contains(&byte)))
        {
            return Err(Status::Setup
                .because("invalid_token", format!("{name} has a character that no token has; paste it again")));
        }
        Ok(token)
    }
}
