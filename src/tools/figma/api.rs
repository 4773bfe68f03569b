//! Figma's REST API, and the links that name a node. A node is one layer of a design, such as a frame.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::tools::http::{self, Credential, NO_CREDENTIAL, Response, Url, is_alphanumeric_or};

const MAX_IMAGE_BYTES: u64 = 100 << 20;
/// Figma serves the pictures that it draws from hosts whose names end in one of these suffixes.
const PICTURE_HOST_SUFFIXES: [&str; 2] = [".amazonaws.com", ".figma.com"];
const UNAUTHORISED_HINT: &str = "Figma refused FIGMA_TOKEN: it has expired, lacks the scope, or cannot see this file";

/// The API, as the owner of one token sees it.
pub(super) struct Api {
    pub(super) token: String,
}

impl Api {
    /// Asks whose token this is.
    pub(super) fn user(&self) -> Result<Value> {
        self.get("me")?.json()
    }

    /// Fetches a node and all below it, as the text that Figma sent.
    pub(super) fn nodes(&self, node: &NodeLink) -> Result<String> {
        self.get(&format!("files/{}/nodes?ids={}", node.file_key, node.id_in_query()))?.text()
    }

    /// Fetches the variables of the node's file. Only Enterprise plans give them.
    pub(super) fn variables(&self, node: &NodeLink) -> Result<Value> {
        self.get(&format!("files/{}/variables/local", node.file_key))?.json()
    }

    /// Has Figma draw the node as a PNG, and downloads that.
    pub(super) fn picture(&self, node: &NodeLink) -> Result<Vec<u8>> {
        let path = format!("images/{}?ids={}&format=png&scale=2", node.file_key, node.id_in_query());
        let drawn = self.get(&path)?.json()?;
        let url = drawn["images"][&node.id].as_str().and_then(Url::parse).context("Figma could not draw the node")?;
        let is_known_host = PICTURE_HOST_SUFFIXES.iter().any(|suffix| url.host().ends_with(suffix));
        ensure!(is_known_host, "the picture is on an unknown host");
        // The picture's address is signed, so it gets no token.
        http::get(&url, NO_CREDENTIAL)?.require_success()?.bytes(MAX_IMAGE_BYTES)
    }

    fn get(&self, path: &str) -> Result<Response> {
        let url = Url::parse(&format!("https://api.figma.com/v1/{path}")).context("the link has no address")?;
        let credential = Credential { header: "x-figma-token", value: &self.token };
        http::get(&url, Some(credential))?.require_authorised(UNAUTHORISED_HINT)
    }
}

/// The node that a figma.com link points at.
pub(super) struct NodeLink {
    /// The key of the file, or of its branch if the link names one.
    pub(super) file_key: String,
    /// The node's id as the API spells it, such as `1:2`.
    pub(super) id: String,
}

impl NodeLink {
    /// Reads a link such as `https://www.figma.com/design/KEY/Name?node-id=1-2`.
    pub(super) fn parse(link: &str) -> Option<Self> {
        let url = Url::parse(link)?;
        if url.host() != "figma.com" && !url.host().ends_with(".figma.com") {
            return None;
        }
        let file_key = file_key_in(url.path())?;
        let id_in_link = url.query().split('&').find_map(|pair| pair.strip_prefix("node-id="))?;
        let id = id_in_link.to_uppercase().replace("%3A", ":").replace("%3B", ";").replace('-', ":");
        // Both go into the addresses of requests, so they must have no other punctuation.
        let is_plain = is_alphanumeric_or(file_key, "") && is_alphanumeric_or(&id, ":;");
        is_plain.then(|| Self { file_key: file_key.to_owned(), id })
    }

    fn id_in_query(&self) -> String {
        self.id.replace(';', "%3B")
    }
}

fn file_key_in(path: &str) -> Option<&str> {
    let segments: Vec<_> = path.split('/').collect();
    let ["", "design" | "file" | "proto" | "board", rest @ ..] = segments.as_slice() else { return None };
    match *rest {
        [_, "branch", branch_key, ..] => Some(branch_key),
        [file_key, ..] => Some(file_key),
        [] => None,
    }
}
