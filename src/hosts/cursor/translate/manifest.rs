//! Cursor's manifest. It is made from Claude Code's, and keeps the other keys of one that the author wrote for Cursor.
//! Cursor's schema refuses a manifest with an unknown key or a value of the wrong form.

use serde_json::{Value, json};

use super::components::ComponentPaths;
use super::views::{Manifest, McpDeclaration, Person};
use crate::generator::model::{Object, slug};
use crate::generator::translate::Output;
use crate::generator::translate::own_manifest::OwnManifest;
use crate::generator::translate::view::present_members;
use crate::generator::tree::{self, RelPath};

pub(super) fn write(
    out: &mut Output<'_>,
    components: &ComponentPaths,
    hooks_file: Option<String>,
    mcp: McpDeclaration,
) {
    let plugin = out.plugin;
    let mut manifest = Manifest {
        name: slug(&plugin.name),
        display_name: plugin.text("displayName"),
        version: plugin.version(),
        description: plugin.text("description"),
        author: plugin.fields.get("author").and_then(person),
        homepage: plugin.text("homepage").filter(|text| is_url(text)),
        repository: plugin.text("repository").filter(|text| is_url(text)),
        license: plugin.text("license"),
        keywords: plugin.strings("keywords"),
        category: plugin.text("category"),
        tags: plugin.strings("tags"),
        skills: path_list(out, "skills", &components.skills),
        commands: path_list(out, "commands", &components.commands),
        agents: path_list(out, "agents", &components.agents),
        rules: path_list(out, "rules", &components.rules),
        hooks_file,
        mcp,
        own_members: Object::new(),
    };
    let mut own = OwnManifest::read(out);
    let members = std::mem::take(&mut own.members);
    let top_level = "";
    manifest.own_members = own.keep(members, &generated_members(&manifest), top_level, may_keep);
    own.report(out);
    out.write_file(".cursor-plugin/plugin.json", &manifest);
}

/// The members that the template writes, by Cursor's names, as far as the author's value could take their place.
fn generated_members(manifest: &Manifest<'_>) -> Value {
    let mut members = json!(manifest);
    members["displayName"] = json!(manifest.display_name);
    members["author"] = json!(manifest.author.as_ref().map(present_members));
    members["hooks"] = json!(manifest.hooks_file);
    members["mcpServers"] = json!(manifest.mcp.file);
    if !manifest.mcp.variables.is_empty() {
        members["variables"] = json!(manifest.mcp.variables);
    }
    members
}

/// Whether the schema accepts the author's value. The source alone decides the version, and which skills, commands,
/// agents, hooks and servers are loaded, so those keys are never kept.
fn may_keep(key: &str, value: &Value) -> bool {
    let is_list_of_text = value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
    match key {
        "displayName" | "description" | "license" | "logo" | "category" => value.is_string(),
        "publisher" => value.as_str().is_some_and(|name| !name.is_empty()),
        "homepage" | "repository" => value.as_str().is_some_and(is_url),
        "keywords" | "tags" => is_list_of_text,
        "rules" => value.is_string() || is_list_of_text,
        "author" => person(value).is_some_and(|author| *value == Value::Object(present_members(author))),
        "minClientVersions" => value.as_object().is_some_and(is_map_of_versions),
        "variables" => value["type"] == "object",
        _ => false,
    }
}

fn is_map_of_versions(map: &Object) -> bool {
    let is_version = |value: &Value| value.as_str().is_some_and(|text| semver::Version::parse(text).is_ok());
    !map.is_empty() && map.values().all(is_version)
}

/// The manifest's list of one kind of component, or `None` to leave the key out. Without a list, Cursor takes the files
/// in `default_folder` for components. So if that folder exists, even an empty list must be written.
fn path_list(out: &Output<'_>, default_folder: &str, paths: &[RelPath]) -> Option<Vec<String>> {
    if paths.is_empty() && !tree::is_folder(&out.files, &RelPath::of(default_folder)) {
        return None;
    }
    Some(paths.iter().map(RelPath::dotted).collect())
}

/// As much of an owner or an author as Cursor's schemas accept.
pub(super) fn person(person: &Value) -> Option<Person<'_>> {
    let name = person["name"].as_str().filter(|name| !name.is_empty())?;
    let email = person["email"].as_str().filter(|email| email.contains('@') && !email.contains(' '));
    Some(Person { name, email })
}

fn is_url(text: &str) -> bool {
    text.contains("://") && text.bytes().all(|byte| byte.is_ascii_graphic())
}
