//! `fnd-tools theme-json`: what the theme editor stores. Shopify can keep the old content and report success, so each write is read back.

use std::path::PathBuf;

use anyhow::{Context, Result};
use base64::Engine as _;
use serde_json::{Value, json};

use super::admin::{self, Admin};
use super::cli::{self, Cli, patiently};
use super::config::Config;
use super::content::{content, differences};
use crate::base::paths;
use crate::tools::file::write_whole;
use crate::tools::http::{self, Url};
use crate::tools::report::{self, Status, print, row, say};
use crate::tools::secrets::Dotenv;
use crate::tools::{downloads, switches};

const READ: &str = "query($id: ID!, $names: [String!]) { theme(id: $id) { role files(filenames: $names, first: 1) { nodes { body {
    ... on OnlineStoreThemeFileBodyText { content } ... on OnlineStoreThemeFileBodyBase64 { contentBase64 } ... on OnlineStoreThemeFileBodyUrl { url } } } } } }";
const WRITE: &str = "mutation($id: ID!, $files: [OnlineStoreThemeFilesUpsertFileInput!]!) { themeFilesUpsert(themeId: $id, files: $files) { userErrors { code message } } }";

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
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Engine {
    /// `gql` where there are credentials for it, else `themecli`
    Auto,
    /// The Admin API
    Gql,
    /// The Shopify CLI's theme commands
    Themecli,
}

#[derive(clap::Args)]
pub(in crate::tools) struct Target {
    /// The theme's number
    #[arg(long, value_name = "ID")]
    theme: u64,
    /// Such as templates/product.json
    #[arg(long, value_name = "PATH", value_parser = theme_file)]
    file: String,
    /// [default: SHOPIFY_STORE, else the one in shopify.theme.toml]
    #[arg(long)]
    store: Option<String>,
    #[arg(long, default_value = "auto")]
    engine: Engine,
    #[command(flatten)]
    dotenv: Dotenv,
}

/// Both engines would take `*` as a wildcard.
fn theme_file(text: &str) -> Result<String, &'static str> {
    let path = text.trim_start_matches("./");
    let is_plain = |name: &str| {
        !name.is_empty() && !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "._-@".contains(c))
    };
    (path.ends_with(".json") && path.contains('/') && path.split('/').all(is_plain))
        .then(|| path.to_owned())
        .ok_or("name a theme's JSON file, such as templates/product.json")
}

impl ThemeJson {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        let (Self::Get { target, .. } | Self::Set { target, .. }) = self;
        let config = Config::load(None, target.store.as_deref())?;
        let admin = Admin { store: &config.store, version: None, engine: admin::Engine::Auto, dotenv: &target.dotenv };
        let remote =
            Remote { target, admin, cli: Cli { store: &config.store, token: config.theme_token(&target.dotenv)? } };
        match self {
            Self::Get { out, .. } => {
                let out = out
                    .as_ref()
                    .map(|out| {
                        std::env::current_dir()
                            .map(|here| paths::real(&paths::normalise(&here, &out.to_string_lossy())))
                    })
                    .transpose()?;
                out.iter().try_for_each(|out| downloads::keep_from_git(out))?;
                let text = remote.either(|engine| remote.read(engine))?.1.ok_or_else(|| {
                    Status::Refused.because("file_not_found", format!("the theme has no {}", target.file))
                })?;
                match out {
                    Some(out) => std::fs::create_dir_all(out.with_file_name(""))
                        .map_err(Into::into)
                        .and_then(|()| write_whole(&out, text.as_bytes()))
                        .map(|()| say("saved", out.display())),
                    None => {
                        print(text.trim_end());
                        Ok(())
                    }
                }
            }
            Self::Set { from, .. } => {
                let invalid = |cause: &dyn std::fmt::Display| {
                    Status::Usage.because("invalid_json", format!("{}: {cause}", from.display()))
                };
                let text = std::fs::read_to_string(from).map_err(|error| invalid(&error))?;
                remote.set(text.trim_start_matches('\u{feff}'), &content(&text).map_err(|error| invalid(&error))?)
            }
        }
    }
}

struct Remote<'a> {
    target: &'a Target,
    admin: Admin<'a>,
    cli: Cli<'a>,
}

impl Remote<'_> {
    /// The engine that worked, and its result. Only a lack of access, which wrote nothing, leads to the second.
    fn either<T>(&self, job: impl Fn(Engine) -> Result<T>) -> Result<(Engine, T)> {
        let first = if self.target.engine == Engine::Themecli { Engine::Themecli } else { Engine::Gql };
        match job(first) {
            Err(error)
                if self.target.engine == Engine::Auto
                    && (report::code(&error) == "no_admin_credentials"
                        || error.to_string().contains("ACCESS_DENIED")) =>
            {
                job(Engine::Themecli).map(|result| (Engine::Themecli, result))
            }
            outcome => outcome.map(|result| (first, result)),
        }
    }

    fn query(&self, query: &str, mut variables: Value) -> Result<Value> {
        variables["id"] = format!("gid://shopify/OnlineStoreTheme/{}", self.target.theme).into();
        let mut response = self.admin.run(query, &variables)?;
        match response.get("errors").or(response.get("data").is_none().then_some(&response)) {
            Some(errors) => Err(Status::Failed.because("graphql_failed", errors)),
            None => Ok(response["data"].take()),
        }
    }

    fn theme(&self) -> Result<Value> {
        let data = self.query(READ, json!({"names": [self.target.file]}))?;
        Some(data["theme"].clone()).filter(Value::is_object).ok_or_else(|| super::no_theme(self.target.theme))
    }

    /// `None` if the theme has no such file.
    fn read(&self, engine: Engine) -> Result<Option<String>> {
        if engine == Engine::Themecli {
            let folder = self.cli.pull(self.target.theme, &[&self.target.file], "pull_failed")?;
            return Ok(std::fs::read_to_string(folder.path().join(&self.target.file)).ok());
        }
        let theme = self.theme()?;
        let part = |key: &str| theme["files"]["nodes"][0]["body"][key].as_str();
        Ok(match (part("content"), part("contentBase64"), part("url")) {
            (_, Some(encoded), _) => {
                Some(String::from_utf8(base64::engine::general_purpose::STANDARD.decode(encoded)?)?)
            }
            (.., Some(url)) => Some(
                http::send(&Url::parse(url).context("the file's address is not https")?, None, None)?.ok("")?.text()?,
            ),
            (text, ..) => text.map(str::to_owned),
        })
    }

    fn write(&self, engine: Engine, text: &str) -> Result<()> {
        let Target { theme, file, .. } = self.target;
        let refused =
            |errors: &Value| Status::Failed.because("write_refused", format!("Shopify refused the file: {errors}"));
        if engine == Engine::Themecli {
            cli::vet(
                &self
                    .cli
                    .themes()
                    .map_err(|error| Status::Refused.because("theme_unverifiable", format!("{error:#}")))?,
                *theme,
            )?;
            let folder = tempfile::tempdir()?;
            std::fs::create_dir_all(folder.path().join(file).with_file_name(""))
                .and_then(|()| std::fs::write(folder.path().join(file), text))?;
            let pushed = patiently(|| {
                self.cli.push(
                    folder.path(),
                    &[format!("--theme={theme}"), format!("--only={file}"), "--nodelete".to_owned()],
                )
            })?;
            return pushed.get("errors").map_or(Ok(()), |errors| Err(refused(errors)));
        }
        // A theme whose role is not known might be the live one.
        if self.theme()?["role"].as_str().is_none_or(|role| role == "MAIN") {
            return Err(super::live_theme());
        }
        for attempt in 1.. {
            let data =
                self.query(WRITE, json!({"files": [{"filename": file, "body": {"type": "TEXT", "value": text}}]}))?;
            match &data["themeFilesUpsert"]["userErrors"] {
                errors if errors[0]["code"] == "THROTTLED" => http::wait(self.cli.store, attempt, None)?,
                errors if errors[0].is_object() => return Err(refused(errors)),
                _ => break,
            }
        }
        Ok(())
    }

    fn set(&self, text: &str, wanted: &Value) -> Result<()> {
        let (engine, ()) = self.either(|engine| self.write(engine, text))?;
        let done = |verified| {
            row(&[("file", &self.target.file), ("theme_id", &self.target.theme.to_string()), ("verified", verified)])
        };
        if !switches().is_on("FND_THEME_JSON_VERIFY", true) {
            done("skipped");
            return Ok(());
        }
        let differing = || {
            Ok(differences("", wanted, &self.read(engine)?.and_then(|text| content(&text).ok()).unwrap_or_default()))
        };
        match super::read_back("FND_THEME_JSON_VERIFY_WAIT", differing, Vec::is_empty).as_deref() {
            Ok([]) => done("true"),
            Ok(paths) => {
                let hint = format!(
                    "the theme does not have the new content; it differs at {}. Check types and values against its schemas",
                    paths[..paths.len().min(8)].join(", ")
                );
                return Err(Status::Unverified.because("not_applied", hint));
            }
            Err(error) => {
                return Err(
                    Status::Unverified.because("verify_read_failed", format!("the write may have landed: {error:#}"))
                );
            }
        }
        Ok(())
    }
}
