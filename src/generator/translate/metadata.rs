//! What most hosts' manifests and catalogs say about a plugin. A value of the wrong type is left out, since a host may
//! refuse the whole plugin for it.

use serde::Serialize;
use serde_json::Value;

use super::translator::{BranchLocation, ListedPlugin};
use crate::generator::model::{Catalog, Plugin, slug};

#[derive(Serialize)]
pub(crate) struct Metadata<'a> {
    pub(crate) name: String,
    pub(crate) version: Option<&'a str>,
    description: Option<&'a str>,
    author: Option<Author<'a>>,
    homepage: Option<&'a str>,
    repository: Option<&'a str>,
    license: Option<&'a str>,
    /// A list of strings.
    keywords: Option<&'a Value>,
}

#[derive(Serialize)]
struct Author<'a> {
    name: &'a str,
    email: Option<&'a str>,
    url: Option<&'a str>,
}

impl<'a> Metadata<'a> {
    pub(crate) fn of(plugin: &'a Plugin) -> Self {
        Self {
            name: slug(&plugin.name),
            version: plugin.version(),
            description: plugin.text("description"),
            author: plugin.fields.get("author").and_then(Author::read),
            homepage: plugin.text("homepage"),
            repository: plugin.text("repository"),
            license: plugin.text("license"),
            keywords: plugin.strings("keywords"),
        }
    }
}

impl<'a> Author<'a> {
    fn read(author: &'a Value) -> Option<Self> {
        Some(Self { name: author["name"].as_str()?, email: author["email"].as_str(), url: author["url"].as_str() })
    }
}

/// A catalog that lists its plugins by their folders.
#[derive(Serialize)]
pub(crate) struct FolderCatalog<'a> {
    name: String,
    owner_name: &'a str,
    plugins: Vec<FolderEntry<'a>>,
}

#[derive(Serialize)]
struct FolderEntry<'a> {
    #[serde(flatten)]
    metadata: Metadata<'a>,
    folder: &'a str,
    /// Where the plugin is on the dist branch, if the catalog is to point there.
    on_branch: Option<&'a BranchLocation<'a>>,
}

impl<'a> FolderCatalog<'a> {
    pub(crate) fn of(catalog: &'a Catalog, plugins: &'a [ListedPlugin<'a>]) -> Self {
        let owner_name = catalog.fields.get("owner").and_then(|owner| owner["name"].as_str());
        let entries = plugins.iter().map(|listed| FolderEntry {
            metadata: Metadata::of(listed.plugin),
            folder: &listed.folder,
            on_branch: listed.on_branch.as_ref(),
        });
        Self { name: slug(&catalog.name), owner_name: owner_name.unwrap_or(&catalog.name), plugins: entries.collect() }
    }
}
