//! `fnd-tools figma`: a design through the REST API, for when no Figma MCP server answers.

mod tree;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::downloads::Folder;
use super::file::write_whole;
use super::http::{self, Answer, Url, is_made_of};
use super::report::{self, Status, print, row, say};
use super::secrets::Dotenv;

const MAX_IMAGE_BYTES: u64 = 100 << 20;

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

struct Api(String);

impl Api {
    fn get(&self, path: &str) -> Result<Answer> {
        let url = Url::parse(&format!("https://api.figma.com/v1/{path}")).context("the link has no address")?;
        http::send(&url, Some(("x-figma-token", &self.0)), None)?
            .ok("Figma refused FIGMA_TOKEN: it has expired, lacks the scope, or cannot see this file")
    }

    /// The picture has a signed address of its own, so the token stays behind.
    fn picture(&self, key: &str, node: &str) -> Result<Vec<u8>> {
        let images = self.get(&format!("images/{key}?ids={}&format=png&scale=2", in_query(node)))?.json()?;
        let url = images["images"][node].as_str().and_then(Url::parse).context("Figma could not draw the node")?;
        anyhow::ensure!(
            [".amazonaws.com", ".figma.com"].iter().any(|own| url.host().ends_with(own)),
            "the picture is on an unknown host"
        );
        http::send(&url, None, None)?.ok("")?.bytes(MAX_IMAGE_BYTES)
    }
}

impl Figma {
    pub(super) fn run(&self) -> Result<()> {
        if let Some(saved) = &self.tree {
            let text = std::fs::read_to_string(saved).with_context(|| format!("cannot read {}", saved.display()))?;
            let tree = tree::build(&parse(&text)?, &Value::Null)?;
            print(tree.trim_end());
            return Ok(if self.stats { writeln!(std::io::stderr(), "{}", saving(&text, &tree)) } else { Ok(()) }?);
        }
        let source = super::switches()
            .get("FND_FIGMA_SOURCE")
            .map(|(source, _)| source)
            .filter(|source| ["mcp", "rest"].contains(&source.as_str()));
        let token = self.dotenv.token("FIGMA_TOKEN")?;
        if self.policy {
            row(&[
                ("source", source.as_deref().unwrap_or("auto")),
                ("token", if token.is_some() { "present" } else { "absent" }),
            ]);
            return Ok(());
        } else if source.as_deref() == Some("mcp") {
            return Err(Status::Refused.because("rest_forbidden", "FND_FIGMA_SOURCE=mcp allows no reads with a token"));
        }
        let hint = "put a FIGMA_TOKEN that may read file content in the project's git-ignored .env";
        let api = Api(token.ok_or_else(|| Status::Setup.because("no_figma_token", hint))?);
        match (&self.url, &self.out) {
            (Some(link), Some(out)) => fetch(&api, link, out),
            _ => api
                .get("me")?
                .json()
                .map(|me| row(&[("token", "valid"), ("handle", me["handle"].as_str().unwrap_or(""))])),
        }
    }
}

fn fetch(api: &Api, link: &str, out: &Path) -> Result<()> {
    let (key, node) = target(link)
        .ok_or_else(|| Status::Usage.because("invalid_url", "give a figma.com link to one frame, with its node-id"))?;
    let folder = Folder::open(out)?;
    let save = |kind: &str, ending: &str, bytes: &[u8]| {
        let path = folder.path(&format!("{key}-{node}.{ending}"))?;
        write_whole(&path, bytes).map(|()| say(kind, path.display()))
    };
    let text = api.get(&format!("files/{key}/nodes?ids={}", in_query(&node)))?.text()?;
    let nodes = parse(&text)?;
    // An unknown node is a `null` in an answer that is otherwise fine.
    if !nodes["nodes"][&node].is_object() {
        return Err(Status::Refused.because("node_not_found", format!("the file has no node {node}")));
    }
    // Only Enterprise plans give variables, and the tree is of use without them or the picture.
    let variables = api.get(&format!("files/{key}/variables/local")).and_then(Answer::json).ok();
    let tree =
        tree::build(&nodes, variables.as_ref().map_or(&Value::Null, |variables| &variables["meta"]["variables"]))?;
    save("tree", "tree.md", tree.as_bytes())?;
    save("nodes", "nodes.json", text.as_bytes())?;
    match variables {
        Some(variables) => save("variables", "variables.json", variables["meta"].to_string().as_bytes())?,
        None => say("variables", ""),
    }
    match api.picture(&key, &node) {
        Ok(picture) => save("image", "png", &picture)?,
        Err(error) => row(&[("warn", "image_failed"), ("reason", &format!("{}: {error:#}", report::code(&error)))]),
    }
    say("compression", saving(&text, &tree));
    Ok(())
}

fn parse(text: &str) -> Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Status::Failed.because("bad_reply", format!("the response cannot be read: {error}")))
}

fn saving(nodes: &str, tree: &str) -> String {
    crate::state::savings::statistics(nodes.len(), tree.len())
}

/// The file's key, or its branch's, and the node as the API spells it.
fn target(link: &str) -> Option<(String, String)> {
    let url = Url::parse(link).filter(|url| url.host() == "figma.com" || url.host().ends_with(".figma.com"))?;
    let (["", "design" | "file" | "proto" | "board", _, "branch", key, ..]
    | ["", "design" | "file" | "proto" | "board", key, ..]) = url.path().split('/').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let node = url
        .query()
        .split('&')
        .find_map(|pair| pair.strip_prefix("node-id="))?
        .to_uppercase()
        .replace("%3A", ":")
        .replace("%3B", ";")
        .replace('-', ":");
    (is_made_of(key, "") && is_made_of(&node, ":;")).then(|| (key.to_owned(), node))
}

fn in_query(node: &str) -> String {
    node.replace(';', "%3B")
}
