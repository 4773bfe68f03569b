//! A store's Admin GraphQL API, reached through the Shopify CLI's own sign-in or with a token.

use std::time::Duration;

use anyhow::{Context, Result};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::cli::{self, Cli};
use crate::state::memo::Memo;
use crate::tools::dotenv::Dotenv;
use crate::tools::failure::{self, Status};
use crate::tools::http::{self, Credential, Url};
use crate::tools::settings::switches;

/// The version for the token engine, whose address needs one. Shopify answers for a retired version with the oldest one
/// that it still has. The CLI refuses a retired version, so it is left to its own default.
const DEFAULT_VERSION: &str = "2026-04";
const TOKEN_VARIABLE: &str = "SHOPIFY_ADMIN_TOKEN";
/// The failure code for when neither the CLI's sign-in nor a token can be used.
const NO_CREDENTIALS: &str = "no_admin_credentials";
/// The ways in which the CLI says that it is not signed in, that its sign-in has expired, or that it is too old
/// to have `store execute`.
const NOT_SENT_SIGNS: [&str; 8] = [
    "No stored app authentication",
    "Stored app authentication for",
    "No refresh token stored for",
    "Token refresh failed for",
    "Token refresh returned an invalid response",
    "Received an invalid refresh response",
    "Command `store",
    "command store",
];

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
    /// The value of `--api-version`. Without it, `SHOPIFY_ADMIN_API_VERSION` applies if that is set.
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
        let no_sign_in = self.no_sign_in_memo();
        if !self.skips_cli(&no_sign_in) {
            let outcome = self.while_throttled(|| self.run_through_cli(query, variables, version.as_deref()));
            // A mutation must not run twice, so the token is tried only if the CLI never sent the operation.
            if !outcome.as_ref().is_err_and(was_never_sent) {
                no_sign_in.forget();
                return outcome;
            }
            no_sign_in.note();
        }
        let version = version.as_deref().unwrap_or(DEFAULT_VERSION);
        match self.dotenv.token(TOKEN_VARIABLE)? {
            Some(token) if self.engine != Engine::Store => {
                self.while_throttled(|| self.run_with_token(query, variables, version, &token))
            }
            _ => Err(self.no_credentials()),
        }
    }

    /// The CLI takes seconds to say that it has no sign-in, so that is remembered.
    fn no_sign_in_memo(&self) -> Memo {
        Memo::new("no-sign-in", self.store, Duration::from_secs(switches().number("FND_GQL_PROBE_CACHE")))
    }

    /// Without a token the CLI is always tried, since the user may have just signed in.
    fn skips_cli(&self, no_sign_in: &Memo) -> bool {
        match self.engine {
            Engine::Token => true,
            Engine::Store => false,
            Engine::Auto => no_sign_in.holds() && self.dotenv.token(TOKEN_VARIABLE).is_ok_and(|token| token.is_some()),
        }
    }

    /// The version that the user has asked for, if any.
    fn checked_version(&self) -> Result<Option<String>> {
        let from_environment = self.dotenv.get("SHOPIFY_ADMIN_API_VERSION")?;
        let Some(version) = self.version.clone().or(from_environment) else { return Ok(None) };
        let is_dated = version.len() == "YYYY-MM".len() && version.chars().all(|c| c.is_ascii_digit() || c == '-');
        if !is_dated && version != "unstable" {
            return Err(Status::Usage.because("invalid_api_version", "a version is like 2026-04"));
        }
        Ok(Some(version))
    }

    /// When a query costs more points than the store has left, Shopify runs none of it, and answers with status 200 and
    /// the error `THROTTLED`. This waits, and sends it again.
    fn while_throttled(&self, send: impl Fn() -> Result<Value>) -> Result<Value> {
        let mut attempt = 1;
        loop {
            let response = send()?;
            if response["errors"][0]["extensions"]["code"] != "THROTTLED" {
                return Ok(response);
            }
            http::wait_before_retry(self.store, attempt, seconds_until_affordable(&response["extensions"]["cost"]))?;
            attempt += 1;
        }
    }

    fn run_through_cli(&self, query: &str, variables: &Value, version: Option<&str>) -> Result<Value> {
        let scratch = tempfile::tempdir()?;
        let query_file = scratch.path().join("query-file");
        let variable_file = scratch.path().join("variable-file");
        std::fs::write(&query_file, query)?;
        std::fs::write(&variable_file, variables.to_string())?;
        let mut flags = vec![
            format!("--query-file={}", query_file.display()),
            format!("--variable-file={}", variable_file.display()),
        ];
        flags.extend(version.map(|version| format!("--version={version}")));
        if has_mutation(query) {
            flags.push("--allow-mutations".to_owned());
        }
        Cli { store: self.store, token: None }.execute(&flags)
    }

    fn run_with_token(&self, query: &str, variables: &Value, version: &str, token: &str) -> Result<Value> {
        let url = Url::parse(&format!("https://{}/admin/api/{version}/graphql.json", self.store))
            .context("the store has no address")?;
        let credential = Credential { header: "x-shopify-access-token", value: token };
        let response = http::post(&url, credential, &json!({"query": query, "variables": variables}))?;
        response.require_authorised("the store refused SHOPIFY_ADMIN_TOKEN")?.json()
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
