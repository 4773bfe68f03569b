//! One file of a theme in the store, which is read and written through the Admin API or the CLI's theme commands.

use anyhow::{Context, Result};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Value, json};

use super::admin::Admin;
use super::cli::{self, Cli, retry_if_throttled};
use super::themes;
use crate::tools::failure::Status;
use crate::tools::http::{self, NO_CREDENTIAL, Url};

const READ_QUERY: &str = concat!(
    "query($id: ID!, $names: [String!]) { theme(id: $id) { role files(filenames: $names, first: 1) { nodes { body {\n",
    "    ... on OnlineStoreThemeFileBodyText { content }",
    " ... on OnlineStoreThemeFileBodyBase64 { contentBase64 }",
    " ... on OnlineStoreThemeFileBodyUrl { url } } } } } }",
);
const WRITE_MUTATION: &str = concat!(
    "mutation($id: ID!, $files: [OnlineStoreThemeFilesUpsertFileInput!]!) {",
    " themeFilesUpsert(themeId: $id, files: $files) { userErrors { code message } } }",
);

/// A file of a theme, and both ways to reach it.
pub(super) struct RemoteFile<'a> {
    pub(super) theme_id: u64,
    /// Its path in the theme, such as `templates/product.json`.
    pub(super) path: &'a str,
    pub(super) admin: Admin<'a>,
    pub(super) cli: Cli<'a>,
}

/// Which of the two ways a read or a write takes.
#[derive(Clone, Copy)]
pub(super) enum Route {
    AdminApi,
    ThemeCli,
}

impl RemoteFile<'_> {
    /// Returns the file's text, or `None` if the theme has no such file.
    pub(super) fn read(&self, route: Route) -> Result<Option<String>> {
        match route {
            Route::AdminApi => self.read_through_api(),
            Route::ThemeCli => self.read_through_cli(),
        }
    }

    /// Replaces the file, unless the theme is live.
    pub(super) fn write(&self, route: Route, text: &str) -> Result<()> {
        match route {
            Route::AdminApi => self.write_through_api(text),
            Route::ThemeCli => self.write_through_cli(text),
        }
    }

    fn read_through_cli(&self) -> Result<Option<String>> {
        let pulled = self.cli.pull(self.theme_id, &[self.path], "pull_failed")?;
        Ok(std::fs::read_to_string(pulled.path().join(self.path)).ok())
    }

    fn write_through_cli(&self, text: &str) -> Result<()> {
        let themes = match self.cli.list_themes() {
            Ok(themes) => themes,
            Err(error) if cli::is_unusable(&error) => return Err(error),
            Err(error) => return Err(Status::Refused.because("theme_unverifiable", format!("{error:#}"))),
        };
        themes::check_writable(&themes, self.theme_id)?;

        let scratch = tempfile::tempdir()?;
        let file = scratch.path().join(self.path);
        std::fs::create_dir_all(file.with_file_name(""))?;
        std::fs::write(file, text)?;
        let flags = [format!("--theme={}", self.theme_id), format!("--only={}", self.path), "--nodelete".to_owned()];
        let pushed = retry_if_throttled(|| self.cli.push(scratch.path(), &flags))?;
        match pushed.report.get("errors") {
            Some(errors) => Err(write_refused(errors)),
            None => Ok(()),
        }
    }

    /// Shopify sends a file's body in one of three forms: as Base64, as an address to fetch it from, or as text.
    fn read_through_api(&self) -> Result<Option<String>> {
        let theme = self.query_theme()?;
        let body = &theme["files"]["nodes"][0]["body"];
        if let Some(encoded) = body["contentBase64"].as_str() {
            return Ok(Some(String::from_utf8(BASE64.decode(encoded)?)?));
        }
        if let Some(address) = body["url"].as_str() {
            let url = Url::parse(address).context("the file's address is not https")?;
            return Ok(Some(http::get(&url, NO_CREDENTIAL)?.require_success()?.text()?));
        }
        Ok(body["content"].as_str().map(str::to_owned))
    }

    fn write_through_api(&self, text: &str) -> Result<()> {
        // The live theme has the role `MAIN`. A theme whose role is not known might be live too.
        let may_be_live = self.query_theme()?["role"].as_str().is_none_or(|role| role == "MAIN");
        if may_be_live {
            return Err(themes::live_theme_refused());
        }
        let mut attempt = 1;
        loop {
            let file = json!({"filename": self.path, "body": {"type": "TEXT", "value": text}});
            let data = self.run_on_theme(WRITE_MUTATION, json!({"files": [file]}))?;
            let errors = &data["themeFilesUpsert"]["userErrors"];
            let first_error = &errors[0];
            if !first_error.is_object() {
                return Ok(());
            }
            if first_error["code"] != "THROTTLED" {
                return Err(write_refused(errors));
            }
            let no_requested_wait = None;
            http::wait_before_retry(self.admin.store, attempt, no_requested_wait)?;
            attempt += 1;
        }
    }

    /// Asks the API for the theme's role and for this file.
    fn query_theme(&self) -> Result<Value> {
        let data = self.run_on_theme(READ_QUERY, json!({"names": [self.path]}))?;
        match data.get("theme") {
            Some(Value::Null) => Err(themes::theme_not_found(self.theme_id)),
            Some(theme) => Ok(theme.clone()),
            None => {
                let hint = "the Admin API's answer says nothing of the theme; try `--engine themecli`";
                Err(Status::Failed.because("bad_reply", hint))
            }
        }
    }

    /// Runs an operation whose `$id` is this theme, and returns its `data`.
    fn run_on_theme(&self, operation: &str, mut variables: Value) -> Result<Value> {
        variables["id"] = format!("gid://shopify/OnlineStoreTheme/{}", self.theme_id).into();
        let mut response = self.admin.run(operation, &variables)?;
        if let Some(errors) = response.get("errors") {
            return Err(Status::Failed.because("graphql_failed", errors));
        }
        if response.get("data").is_none() {
            return Err(Status::Failed.because("graphql_failed", response));
        }
        Ok(response["data"].take())
    }
}

fn write_refused(errors: &Value) -> anyhow::Error {
    Status::Failed.because("write_refused", format!("Shopify refused the file: {errors}"))
}
