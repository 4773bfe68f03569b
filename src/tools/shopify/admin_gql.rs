//! `fnd-tools admin-gql`: runs one operation on a store's Admin API, and prints the response.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value};

use super::admin::{Admin, Engine, has_mutation};
use super::config::{Config, StoreOptions};
use crate::tools::dotenv::Dotenv;
use crate::tools::failure::Status;
use crate::tools::report::print;

/// The arguments of `fnd-tools admin-gql`.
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
    /// Refuse `--allow-mutations`, so that a permission rule can approve every command that starts with this flag
    #[arg(long, conflicts_with = "allow_mutations")]
    read_only: bool,
    #[command(flatten)]
    store: StoreOptions,
    /// [default: SHOPIFY_ADMIN_API_VERSION, else the CLI's own, or 2026-04 for a token]
    #[arg(long, value_name = "YYYY-MM")]
    api_version: Option<String>,
    #[arg(long, default_value = "auto")]
    engine: Engine,
    #[command(flatten)]
    dotenv: Dotenv,
}

impl AdminGql {
    pub(in crate::tools) fn run(&self) -> Result<()> {
        let query = self.read_query()?;
        let variables = self.parse_variables()?;
        if has_mutation(&query) && !self.allow_mutations {
            let hint = "this changes the store, for its live theme too; \
                        once the user approves, add `--allow-mutations`";
            return Err(Status::Refused.because("mutation_refused", hint));
        }
        let config = Config::load(&self.store)?;
        let admin = Admin {
            store: &config.store,
            version: self.api_version.clone(),
            engine: self.engine,
            dotenv: &self.dotenv,
        };
        let response = admin.run(query.trim_start_matches('\u{feff}'), &variables)?;
        print(&response);
        if response.get("errors").is_some() {
            return Err(Status::Failed.because("graphql_failed", "the response above has errors"));
        }
        Ok(())
    }

    /// Clap makes sure that exactly one of `--query` and `--query-file` is given.
    fn read_query(&self) -> Result<String> {
        let Some(file) = &self.query_file else { return Ok(self.query.clone().unwrap_or_default()) };
        std::fs::read_to_string(file).map_err(|error| Status::Usage.because("query_unreadable", error))
    }

    fn parse_variables(&self) -> Result<Value> {
        let text = self.variables.as_deref().unwrap_or("{}");
        let variables: Map<String, Value> =
            serde_json::from_str(text).map_err(|error| Status::Usage.because("invalid_variables", error))?;
        Ok(Value::Object(variables))
    }
}
