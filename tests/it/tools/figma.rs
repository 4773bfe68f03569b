//! `figma`: the files that it saves for a node, and how it meets the API's failures.

use serde_json::{Value, json};

use super::mock_server::Reply;
use super::project::Project;
use super::transcript::{SECRET, run};

const FETCH: &str = "figma https://www.figma.com/design/KEY/Shop?node-id=1-2 --out out";
const NODES: &str = "api.figma.com/v1/files/KEY/nodes";
const IMAGES: &str = "api.figma.com/v1/images/KEY";
const PICTURE: &str = "figma-alpha-api.s3.us-west-2.amazonaws.com/images/a";
/// How the build tree of `card` ends.
const TREE: &str = r#"
- frame "Card" #1:2: 320 × 200; vertical; pad 8 0 0 0; fill #ff0000; gap 4
  - text "Label" #1:3: T1 "Buy"
  - the same again: #1:4

- T1: "Inter" 700 16/24
"#;

fn label(id: &str) -> Value {
    let style = json!({"fontFamily": "Inter", "fontWeight": 700, "fontSize": 16, "lineHeightPx": 24});
    json!({"id": id, "type": "TEXT", "name": "Label", "characters": "Buy", "style": style})
}

/// Replies with node 1:2, a frame with two labels that are alike and one hidden layer.
fn card() -> Reply {
    let document = json!({
        "id": "1:2", "type": "FRAME", "name": "Card", "layoutMode": "VERTICAL", "paddingTop": 8, "itemSpacing": 4,
        "absoluteBoundingBox": {"x": 0, "y": 0, "width": 320, "height": 200}, "opacity": 1,
        "fills": [{"type": "SOLID", "color": {"r": 1, "g": 0, "b": 0, "a": 1}}],
        "children": [label("1:3"), label("1:4"), {"id": "1:5", "name": "Old", "visible": false}],
    });
    Reply::json(json!({"name": "Shop", "nodes": {"1:2": {"document": document}}}))
}

/// Makes a project whose Figma file has the card and a picture of it, on a plan without variables.
fn design() -> Project {
    let project = Project::new();
    project.repo.write(".env", "FIGMA_TOKEN=figd_s3cret\n");
    project.server.on(NODES, [card()]);
    project.server.on("api.figma.com/v1/files/KEY/variables/local", [Reply::status(403)]);
    project.server.on(IMAGES, [Reply::json(json!({"images": {"1:2": format!("https://{PICTURE}")}}))]);
    project.server.on(PICTURE, [Reply::file("image/png", "picture")]);
    project
}

#[test]
fn a_node_becomes_a_tree_and_a_picture_whose_host_gets_no_token() {
    let project = design();
    project.run(FETCH).ok().says("variables=\n");
    let tree = project.repo.read("out/KEY-1_2.tree.md");
    assert!(tree.ends_with(TREE), "{tree}");
    assert!(tree.contains("Hidden layers left out: 1."), "{tree}");
    assert_eq!(project.run("figma --tree out/KEY-1_2.nodes.json").ok().text, tree);
    assert_eq!(project.repo.read("out/KEY-1_2.png"), "picture");
    assert_eq!(project.server.requests_to(NODES)[0].url, format!("{NODES}?ids=1:2"));
    for request in project.server.requests() {
        assert_eq!(request.headers.contains(SECRET), request.url.starts_with("api.figma.com/"), "{}", request.url);
    }
}

#[test]
fn a_picture_on_an_unknown_host_is_left_out() {
    let project = design();
    project.server.on(IMAGES, [Reply::json(json!({"images": {"1:2": "https://example.com/a"}}))]);
    project.run(FETCH).ok().says("warn=image_failed");
    assert!(project.repo.has("out/KEY-1_2.tree.md"));
    assert!(project.server.requests_to("example.com").is_empty());
}

#[test]
fn an_unknown_node_a_refused_token_and_a_link_to_no_node_are_errors() {
    let project = design();
    project.server.on(NODES, [Reply::json(json!({"nodes": {"1:2": null}})), Reply::status(403)]);
    project.run(FETCH).fails(1, "node_not_found");
    project.run(FETCH).fails(3, "unauthorized");
    project.run("figma https://www.figma.com/design/KEY/Shop --out out").fails(2, "invalid_url");
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_is_reported() {
    let project = design();
    project.server.on(NODES, [Reply::rate_limited("0"), card(), Reply::rate_limited("117040")]);
    project.run(FETCH).ok();
    project.run(FETCH).fails(4, "rate_limited").says("117040 s");
    assert_eq!(project.server.requests_to(NODES).len(), 3);
}

#[test]
fn nothing_is_sent_without_a_token_or_against_the_policy() {
    let project = design();
    run(project.command(FETCH).env("FND_FIGMA_SOURCE", "mcp")).fails(1, "rest_forbidden");
    project.repo.remove(".env");
    project.run(FETCH).fails(3, "no_figma_token");
    project.run("figma --policy").ok().says("source=auto token=absent\n");
    assert!(project.server.requests().is_empty());
}
