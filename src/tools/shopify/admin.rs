//! A store's Admin GraphQL API, reached through the Shopify CLI's own sign-in or with a token.

use anyhow::{Context, Result};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::cli::{self, Cli};
use crate::tools::dotenv::Dotenv;
use crate::tools::failure::{self, Status};
use crate::tools::http::{self, Credential, Url};

const DEFAULT_VERSION: &str = "2026-04";
/// The failure code for when neither the CLI's sign-in nor a token can be used.
const NO_CREDENTIALS: &str = "no_admin_credentials";
/// The ways in which the CLI says that it is not signed in, or is too old to have `store execute`.
const NOT_SENT_SIGNS: [&str; 4] =
    ["No stored app authentication", "Stored app authentication for", "Command `store", "command store"];

/// Matches the tokens of GraphQL that matter for finding an operation's keyword.
const GRAPHQL_TOKEN: &str = concat!(
    r#""""(?s:\\"""|.)*?""""#, // a block string
    r#"|"(?:[^"\\\n]|\\.)*""#, // a string
    r"|#[^\r\n]*",             // a comment
    r"|[{}()]",                // a bracket
    r"|[$@]?\w+",              // a name, a variable or a directive
);

/// The API of one store.
pub(super) struct Admin<'a> {
    pub(super) store: &'a str,
    /// The value of `--api-version`. Without it, `SHOPIFY_ADMIN_API_VERSION` or else `DEFAULT_VERSION` applies.
    pub(super) version: Option<String>,
    pub(super) engine: Engine,
    pub(super) dotenv: &'a Dotenv,
}

/// How an operation gets to the store.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Engine {
    /// `store`, else `token`
    Auto,
    /// `shopify store execute`, after `shopify store auth`
    Store,
    /// SHOPIFY_ADMIN_TOKEN
    Token,
}

impl Admin<'_> {
    /// Runs an operation, and returns the whole response, with `data` and any `errors`.
    pub(super) fn run(&self, query: &str, variables: &Value) -> Result<Value> {
        let version = self.checked_version()?;
        if self.engine != Engine::Token {
            let outcome = self.run_through_cli(query, variables, &version);
            // A mutation must not run twice, so the token is tried only if the CLI never sent the operation.
            if !outcome.as_ref().is_err_and(was_never_sent) {
                return outcome;
            }
        }
        let token = self.dotenv.token("SHOPIFY_ADMIN_TOKEN")?;
        match token {
            Some(token) if self.engine != Engine::Store => self.run_with_token(query, variables, &version, &token),
            _ => Err(self.no_credentials()),
        }
    }

    fn checked_version(&self) -> Result<String> {
        let from_environment = self.dotenv.get("SHOPIFY_ADMIN_API_VERSION")?;
        let version = self.version.as_deref().or(from_environment.as_deref()).unwrap_or(DEFAULT_VERSION);
        let is_dated = version.len() == "YYYY-MM".len() && version.chars().all(|c| c.is_ascii_digit() || c == '-');
        if !is_dated && version != "unstable" {
            return Err(Status::Usage.because("invalid_api_version", "a version is like 2026-04"));
        }
        Ok(version.to_owned())
    }

    fn run_through_cli(&self, query: &str, variables: &Value, version: &str) -> Result<Value> {
        let scratch = tempfile::tempdir()?;
        let query_file = scratch.path().join("query-file");
        let variable_file = scratch.path().join("variable-file");
        std::fs::write(&query_file, query)?;
        std::fs::write(&variable_file, variables.to_string())?;
        let mut flags = vec![
            format!("--version={version}"),
            format!("--query-file={}", query_file.display()),
            format!("--variable-file={}", variable_file.display()),
        ];
        if has_mutation(query) {
            flags.push("--allow-mutations".to_owned());
        }
        let cli = Cli { store: self.store, token: None };
        let data = cli.run_for_json("store execute", &flags, "graphql_failed")?;
        Ok(json!({"data": data}))
    }

    /// Posts the operation. When a query costs more points than the store has left, Shopify answers with status 200 and
    /// the error `THROTTLED`. `http::post` does not retry that answer, so this function does.
    fn run_with_token(&self, query: &str, variables: &Value, version: &str, token: &str) -> Result<Value> {
        let url = Url::parse(&format!("https://{}/admin/api/{version}/graphql.json", self.store))
            .context("the store has no address")?;
        let credential = Credential { header: "x-shopify-access-token", value: token };
        let body = json!({"query": query, "variables": variables});
        let mut attempt = 1;
        loop {
            let response = http::post(&url, credential, &body)?;
            let response = response.require_authorised("the store refused SHOPIFY_ADMIN_TOKEN")?.json()?;
            if response["errors"][0]["extensions"]["code"] != "THROTTLED" {
                return Ok(response);
            }
            http::wait_before_retry(self.store, attempt, seconds_until_affordable(&response["extensions"]["cost"]))?;
            attempt += 1;
        }
    }

    fn no_credentials(&self) -> anyhow::Error {
        let hint = format!(
            "run `shopify store auth --store {} --scopes SCOPES`, \
             or put SHOPIFY_ADMIN_TOKEN in the project's git-ignored .env",
            self.store
        );
        Status::Setup.because(NO_CREDENTIALS, hint)
    }
}

/// Whether an operation failed for lack of credentials, or because Shopify's answer says that they lack the scope.
pub(super) fn is_access_denied(error: &anyhow::Error) -> bool {
    failure::code_of(error) == NO_CREDENTIALS || error.to_string().contains("ACCESS_DENIED")
}

/// Whether the CLI failed before it sent the operation. The error quotes the CLI's message.
fn was_never_sent(error: &anyhow::Error) -> bool {
    let message = error.to_string();
    cli::is_not_installed(error) || NOT_SENT_SIGNS.iter().any(|sign| message.contains(sign))
}

/// Works out how long the store's budget of points takes to cover a throttled query's cost.
fn seconds_until_affordable(cost: &Value) -> Option<f64> {
    let requested = cost["requestedQueryCost"].as_f64()?;
    let available = cost["throttleStatus"]["currentlyAvailable"].as_f64()?;
    let restored_per_second = cost["throttleStatus"]["restoreRate"].as_f64()?;
    Some((requested - available) / restored_per_second)
}

/// Whether any operation in `query` is a mutation. In a string, a comment or brackets, that word is only data.
pub(super) fn has_mutation(query: &str) -> bool {
    // If the query cannot be examined, taking it for a mutation is the safe answer.
    let Ok(token_pattern) = Regex::new(GRAPHQL_TOKEN) else { return true };
    let mut depth = 0;
    for token in token_pattern.find_iter(query) {
        match token.as_str() {
            "{" | "(" => depth += 1,
            "}" | ")" => depth -= 1,
            "mutation" if depth <= 0 => return true,
            _ => {}
        }
    }
    false
}
