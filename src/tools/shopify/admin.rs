//! The Admin GraphQL API, through the CLI's own sign-in or with a token: `fnd-tools admin-gql`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::cli::Cli;
use super::config::Config;
use crate::tools::http::{self, Url};
use crate::tools::report::{self, Status, print};
use crate::tools::secrets::Dotenv;

const VERSION: &str = "2026-04";
/// How the CLI says that it never sent the operation, or was not let in. After any other failure, a mutation may have run.
const NOT_SENT: [&str; 4] =
    ["No stored app authentication", "Stored app authentication for", "Command `store", "command store"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum Engine {
    /// `store`, else `token`
    Auto,
    /// `shopify store execute`, after `shopify store auth`
    Store,
    /// SHOPIFY_ADMIN_TOKEN
    Token,
}

#[derive(clap::Args)]
pub(in crate::tools) struct AdminGql {
    /// The GraphQL text
    #[arg(long, required_unless_present = "query_file", conflicts_with = "query_file")]
    query: Option<String>,
    /// Read it from a file instead
    #[arg(long, value_name = "FILE")]
    query_file: Option<PathBuf>,
    /// A JSON object
    #[arg(long, value_name = "JSON")]
    variables: Option<String>,
    /// Without it, a mutation is refused
    #[arg(long)]
    allow_mutations: bool,
    /// [default: SHOPIFY_STORE, else the one in shopify.theme.toml]
    #[arg(long)]
    store: Option<String>,
    /// [default: SHOPIFY_ADMIN_API_VERSION, else 2026-04]
    #[arg(long, value_name = "YYYY-MM")]
    api_version: Option<String>,
    #[arg(long, default_value = "auto")]
    engine: Engine,
    #[command(flatten)]
    dotenv: Dotenv,
}

impl AdminGql {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        let usage = |code, cause: &dyn std::fmt::Display| Status::Usage.because(code, cause);
        let from_file = self
            .query_file
            .as_ref()
            .map(std::fs::read_to_string)
            .transpose()
            .map_err(|error| usage("query_unreadable", &error))?;
        let query = from_file.or(self.query.clone()).unwrap_or_default();
        let variables: serde_json::Map<_, _> = serde_json::from_str(self.variables.as_deref().unwrap_or("{}"))
            .map_err(|error| usage("invalid_variables", &error))?;
        if has_mutation(&query) && !self.allow_mutations {
            return Err(Status::Refused.because(
                "mutation_refused",
                "this changes the store, for its live theme too; once the user approves, add `--allow-mutations`",
            ));
        }
        let config = Config::load(None, self.store.as_deref())?;
        let admin = Admin {
            store: &config.store,
            version: self.api_version.clone(),
            engine: self.engine,
            dotenv: &self.dotenv,
        };
        let response = admin.run(query.trim_start_matches('\u{feff}'), &variables.into())?;
        print(&response);
        response
            .get("errors")
            .map_or(Ok(()), |_| Err(Status::Failed.because("graphql_failed", "the response above has errors")))
    }
}

/// Whether an operation starts with `mutation`. In a string, a comment or braces, the word is data.
fn has_mutation(query: &str) -> bool {
    let Ok(token) = regex_lite::Regex::new(r#""""(?s:\\"""|.)*?"""|"(?:[^"\\\n]|\\.)*"|#[^\r\n]*|[{}()]|[$@]?\w+"#)
    else {
        return true;
    };
    let mut depth = 0;
    token.find_iter(query).map(|token| token.as_str()).any(|token| {
        depth += i32::from(["{", "("].contains(&token)) - i32::from(["}", ")"].contains(&token));
        depth <= 0 && token == "mutation"
    })
}

pub(super) struct Admin<'a> {
    pub(super) store: &'a str,
    pub(super) version: Option<String>,
    pub(super) engine: Engine,
    pub(super) dotenv: &'a Dotenv,
}

impl Admin<'_> {
    /// The whole response, with `data` and any `errors`.
    pub(super) fn run(&self, query: &str, variables: &Value) -> Result<Value> {
        let version = self
            .version
            .clone()
            .or(self.dotenv.get("SHOPIFY_ADMIN_API_VERSION")?)
            .unwrap_or_else(|| VERSION.to_owned());
        if version != "unstable" && (version.len() != 7 || !version.chars().all(|c| c.is_ascii_digit() || c == '-')) {
            return Err(Status::Usage.because("invalid_api_version", "a version is like 2026-04"));
        }
        let missing = || {
            let hint = format!(
                "run `shopify store auth --store {} --scopes SCOPES`, or put SHOPIFY_ADMIN_TOKEN in the project's git-ignored .env",
                self.store
            );
            Status::Setup.because("no_admin_credentials", hint)
        };
        if self.engine != Engine::Token {
            match self.through_cli(query, variables, &version) {
                Err(error)
                    if report::code(&error) == "no_shopify_cli"
                        || NOT_SENT.iter().any(|sign| error.to_string().contains(sign)) => {}
                outcome => return outcome,
            }
        }
        let token =
            self.dotenv.token("SHOPIFY_ADMIN_TOKEN")?.filter(|_| self.engine != Engine::Store).ok_or_else(missing)?;
        let url = Url::parse(&format!("https://{}/admin/api/{version}/graphql.json", self.store))
            .context("the store has no address")?;
        let (body, mut attempt) = (json!({"query": query, "variables": variables}), 0);
        loop {
            let response = http::send(&url, Some(("x-shopify-access-token", &token)), Some(&body))?
                .ok("the store refused SHOPIFY_ADMIN_TOKEN")?
                .json()?;
            if response["errors"][0]["extensions"]["code"] != "THROTTLED" {
                return Ok(response);
            }
            let cost = &response["extensions"]["cost"];
            let seconds = || {
                Some(
                    (cost["requestedQueryCost"].as_f64()? - cost["throttleStatus"]["currentlyAvailable"].as_f64()?)
                        / cost["throttleStatus"]["restoreRate"].as_f64()?,
                )
            };
            attempt += 1;
            http::wait(self.store, attempt, seconds())?;
        }
    }

    fn through_cli(&self, query: &str, variables: &Value, version: &str) -> Result<Value> {
        let folder = tempfile::tempdir()?;
        let mut flags = vec![format!("--version={version}")];
        for (flag, text) in [("query-file", query.to_owned()), ("variable-file", variables.to_string())] {
            std::fs::write(folder.path().join(flag), text)?;
            flags.push(format!("--{flag}={}", folder.path().join(flag).display()));
        }
        flags.extend(has_mutation(query).then(|| "--allow-mutations".to_owned()));
        Ok(
            json!({"data": Cli { store: self.store, token: None }.json(["store", "execute"], &flags, "graphql_failed")?}),
        )
    }
}
