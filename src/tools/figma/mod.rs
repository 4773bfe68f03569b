//! `fnd-tools figma`: reads a design through the REST API, for when no Figma MCP server answers.
//!
//! `api` fetches a node, which is one layer of a design with all the layers in it. `tree` makes the node's JSON into a
//! short Markdown outline, the build tree, in which `properties` describes each layer.

mod api;
mod properties;
mod tree;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use self::api::{Api, NodeLink};
use super::dotenv::Dotenv;
use super::downloads::DownloadFolder;
use super::failure::{self, Status};
use super::file::write_whole;
use super::report::{print, row, say};
use super::settings::switches;
use crate::state::savings;

/// The arguments of `fnd-tools figma`. It has four jobs, of which a run does one.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("job").required(true))]
pub(super) struct Figma {
    /// A link to one frame, with its node-id
    #[arg(group = "job", requires = "out")]
    url: Option<String>,
    /// The folder for the tree, the response and the picture
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the build tree of a saved response instead
    #[arg(long, value_name = "FILE", group = "job")]
    tree: Option<PathBuf>,
    /// With --tree, print the saving on stderr
    #[arg(long, requires = "tree")]
    stats: bool,
    /// Say which sources are allowed, and whether there is a token; nothing is sent
    #[arg(long, group = "job")]
    policy: bool,
    /// Ask Figma whether it takes the token
    #[arg(long, group = "job")]
    check: bool,
    #[command(flatten)]
    dotenv: Dotenv,
}

impl Figma {
    pub(super) fn run(&self) -> Result<()> {
        if let Some(saved_response) = &self.tree {
            return self.print_tree_of(saved_response);
        }
        let source = Source::chosen();
        let token = self.dotenv.token("FIGMA_TOKEN")?;
        if self.policy {
            row(&[("source", source.name()), ("token", if token.is_some() { "present" } else { "absent" })]);
            return Ok(());
        }
        if source == Source::Mcp {
            return Err(Status::Refused.because("rest_forbidden", "FND_FIGMA_SOURCE=mcp allows no reads with a token"));
        }
        let Some(token) = token else {
            let hint = "put a FIGMA_TOKEN that may read file content in the project's git-ignored .env";
            return Err(Status::Setup.because("no_figma_token", hint));
        };
        let api = Api { token };
        match (&self.url, &self.out) {
            (Some(link), Some(out)) => fetch(&api, link, out),
            // `--check` is the only job that is left.
            _ => check_token(&api),
        }
    }

    fn print_tree_of(&self, saved_response: &Path) -> Result<()> {
        let text = std::fs::read_to_string(saved_response)
            .with_context(|| format!("cannot read {}", saved_response.display()))?;
        let no_variables = Value::Null;
        let tree = tree::build(&parse_response(&text)?, &no_variables)?;
        print(tree.trim_end());
        if self.stats {
            writeln!(std::io::stderr(), "{}", savings::statistics(text.len(), tree.len()))?;
        }
        Ok(())
    }
}

/// How `FND_FIGMA_SOURCE` allows designs to be read: through an MCP server, through the REST API, or either (`Auto`).
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Auto,
    Mcp,
    Rest,
}

impl Source {
    fn chosen() -> Self {
        let value = switches().get("FND_FIGMA_SOURCE").map(|(value, _)| value);
        match value.as_deref() {
            Some("mcp") => Self::Mcp,
            Some("rest") => Self::Rest,
            _ => Self::Auto,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Mcp => "mcp",
            Self::Rest => "rest",
        }
    }
}

fn check_token(api: &Api) -> Result<()> {
    let user = api.user()?;
    row(&[("token", "valid"), ("handle", user["handle"].as_str().unwrap_or(""))]);
    Ok(())
}

/// Saves a node's build tree and JSON. Its variables and picture are saved too if Figma gives them.
fn fetch(api: &Api, link: &str, out: &Path) -> Result<()> {
    let node = NodeLink::parse(link)
        .ok_or_else(|| Status::Usage.because("invalid_url", "give a figma.com link to one frame, with its node-id"))?;
    let files = NodeFiles { folder: DownloadFolder::open(out)?, stem: format!("{}-{}", node.file_key, node.id) };
    let text = api.nodes(&node)?;
    let response = parse_response(&text)?;
    // An unknown node is a `null` in a response that is otherwise fine.
    if !response["nodes"][&node.id].is_object() {
        return Err(Status::Refused.because("node_not_found", format!("the file has no node {}", node.id)));
    }
    // Only Enterprise plans give a file's variables, so a failure here is no error.
    let variables = api.variables(&node).ok();
    let variables_by_id = variables.as_ref().map_or(&Value::Null, |variables| &variables["meta"]["variables"]);
    let tree = tree::build(&response, variables_by_id)?;

    files.save("tree", "tree.md", tree.as_bytes())?;
    files.save("nodes", "nodes.json", text.as_bytes())?;
    match variables {
        Some(variables) => files.save("variables", "variables.json", variables["meta"].to_string().as_bytes())?,
        None => say("variables", ""),
    }
    match api.picture(&node) {
        Ok(picture) => files.save("image", "png", &picture)?,
        Err(error) => row(&[("warn", "image_failed"), ("reason", &failure::reason(&error))]),
    }
    say("compression", savings::statistics(text.len(), tree.len()));
    Ok(())
}

/// The files that are saved for one node. Their names differ only in the extension.
struct NodeFiles {
    folder: DownloadFolder,
    stem: String,
}

impl NodeFiles {
    /// Writes the file `STEM.EXTENSION`, and prints `OUTPUT_KEY=PATH`.
    fn save(&self, output_key: &str, extension: &str, bytes: &[u8]) -> Result<()> {
        let path = self.folder.path_for(&format!("{}.{extension}", self.stem))?;
        write_whole(&path, bytes)?;
        say(output_key, path.display());
        Ok(())
    }
}

fn parse_response(text: &str) -> Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Status::Failed.because("bad_reply", format!("the response cannot be read: {error}")))
}
