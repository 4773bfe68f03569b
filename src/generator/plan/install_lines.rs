//! The block in the README that tells each host's users how to install and update the published plugins.

use anyhow::Result;
use serde::Serialize;

use crate::base::text::shell_quote;
use crate::generator::diagnostic::{Diagnostic, Severity};
use crate::generator::model::{Catalog, slug};
use crate::generator::render::Templates;
use crate::generator::source::packaging::packaging;
use crate::generator::source::{PluginSource, Project};
use crate::generator::stamp::{has_block, latest_content, set_block};
use crate::generator::translate::view::Content;
use crate::generator::tree::{self, RelPath, Tree};
use crate::protocol::Host;

const DEFAULT_BRANCH: &str = "dist";
// What the lines show for a value that the reader must fill in.
const ANY_URL: &str = "https://github.com/OWNER/REPO.git";
const ANY_PLUGIN: &str = "PLUGIN";
const ANY_VERSION: &str = "VERSION";

/// What `templates/install.md.hbs` sees as `install`.
#[derive(Serialize)]
struct InstallView {
    /// The names that can stand for `PLUGIN`. The list is empty if there is only one plugin, which the lines name.
    plugins: Vec<String>,
    /// Whether the lines have the repository's address, and no placeholder for it.
    has_url: bool,
    hosts: Vec<HostLines>,
}

#[derive(Serialize)]
struct HostLines {
    title: &'static str,
    install: Vec<String>,
    update: Vec<String>,
    note: Option<String>,
}

/// Adds an edit of the README if its block is out of date. It returns the mistake that prevents that, if there is one.
pub(super) fn keep_current(
    project: &Project,
    catalog: &Catalog,
    plugins: &[PluginSource<'_>],
    templates: &Templates,
    edits: &mut Tree,
) -> Result<Option<Diagnostic>> {
    if plugins.is_empty() || !project.builds_own_plugins {
        return Ok(None);
    }
    let configured = project.config.release.readme.as_deref();
    let name = project.config.release.readme_name();
    let Some(path) = RelPath::parse(name).filter(|path| path.under(&project.root).is_file()) else {
        let error = project.config_error(name, format!("`{name}` is no file of the project"));
        return Ok(configured.map(|_| error.fix("name a Markdown file, relative to fnd-gen.toml")));
    };
    let old = latest_content(project, edits, &path)?;
    if configured.is_none() && !has_block(&old) {
        return Ok(None);
    }
    let content = Content::named("install.md", "install", &view(project, catalog, plugins));
    let new =
        templates.project_file(content).and_then(|block| set_block(&old, name, "Install", block.text().unwrap_or("")));
    match new {
        Ok(new) if new == old => {}
        Ok(new) => drop(edits.insert(path, new)),
        Err(error) => return Ok(Some(error)),
    }
    Ok(None)
}

/// The hosts' install commands refuse an address that has no server, although git takes it.
pub(super) fn local_address_warning(project: &Project) -> Option<Diagnostic> {
    let url = &project.config.release.dist.as_ref()?.url;
    let is_local = url.starts_with("file:") || !url.contains(':');
    if !is_local {
        return None;
    }
    let message = format!("hosts cannot install from `{url}`, so the install lines and the catalogs will not work");
    let fix = format!("write an address such as {ANY_URL}; to rehearse, let git's `insteadOf` lead it to a folder");
    Some(Diagnostic { severity: Severity::Warning, ..project.config_error(url, message) }.fix(fix))
}

fn view(project: &Project, catalog: &Catalog, plugins: &[PluginSource<'_>]) -> InstallView {
    let has_agents = plugins
        .iter()
        .any(|plugin| plugin.fields.contains_key("agents") || tree::is_folder(&plugin.files, &RelPath::of("agents")));
    let hosts =
        project.configured_targets.iter().map(|host| Names::new(project, catalog, plugins, *host).lines(has_agents));
    let names: Vec<String> = plugins.iter().map(|plugin| slug(&plugin.name)).collect();
    InstallView {
        plugins: if names.len() > 1 { names } else { Vec::new() },
        has_url: project.config.release.dist.is_some(),
        hosts: hosts.collect(),
    }
}

/// The values for the placeholders in one host's lines.
struct Names<'a> {
    host: Host,
    /// The repository's address, if the config has it.
    url: Option<&'a str>,
    /// The branch or tag that holds the plugin.
    reference: String,
    plugin: String,
    marketplace: String,
}

impl<'a> Names<'a> {
    fn new(project: &'a Project, catalog: &Catalog, plugins: &[PluginSource<'_>], host: Host) -> Self {
        let dist = project.config.release.dist.as_ref();
        let plugin = match plugins {
            [only] if host.is_native() => only.listed_as().to_owned(),
            [only] => slug(&only.name),
            _ => ANY_PLUGIN.to_owned(),
        };
        let version = if let [only] = plugins { only.version() } else { Some(ANY_VERSION) };
        let branch = dist.map_or(DEFAULT_BRANCH, |dist| &dist.branch);
        let reference = match packaging(host).publish.own_ref {
            Some(kind) => kind.name(branch, host, &plugin, version),
            None => branch.to_owned(),
        };
        let marketplace = match name_in_own_catalog(project, host) {
            Some(name) => name,
            None if host.is_native() => catalog.name.clone(),
            None => slug(&catalog.name),
        };
        Self { host, url: dist.map(|dist| dist.url.as_str()), reference, plugin, marketplace }
    }

    fn lines(&self, has_agents: bool) -> HostLines {
        let publish = &packaging(self.host).publish;
        let add_marketplace = if self.url.is_some() { &publish.add_repository } else { &publish.add_branch };
        let for_agents = if has_agents { publish.for_agents.as_slice() } else { &[] };
        let install = add_marketplace.iter().chain(&publish.install).chain(for_agents);
        HostLines {
            title: self.host.title(),
            install: install.map(|line| self.command(line)).collect(),
            update: publish.update.iter().chain(for_agents).map(|line| self.command(line)).collect(),
            note: publish.note.as_deref().map(|note| self.fill_in(note, str::to_owned)),
        }
    }

    /// Each value is quoted, so that it stays one word whatever it holds. A line that is typed in the host has no shell.
    fn command(&self, line: &str) -> String {
        self.fill_in(line, if line.starts_with('/') { str::to_owned } else { shell_quote })
    }

    fn fill_in(&self, text: &str, quote: fn(&str) -> String) -> String {
        let url = self.url.unwrap_or(ANY_URL);
        // npm does not take git's short form, `git@host:path`.
        let with_scheme =
            if url.contains("://") { url.to_owned() } else { format!("ssh://{}", url.replacen(':', "/", 1)) };
        let values = [
            ("{url}", quote(url)),
            ("{npm_url}", format!("git+{}", quote(&with_scheme))),
            ("{web_url}", quote(url.trim_end_matches(".git"))),
            ("{ref}", quote(&self.reference)),
            ("{plugin}", quote(&self.plugin)),
            ("{marketplace}", quote(&self.marketplace)),
        ];
        // One pass over the text keeps a value that looks like a placeholder from being filled in as well.
        let mut filled = String::new();
        for piece in text.split_inclusive('}') {
            match values.iter().find(|(placeholder, _)| piece.ends_with(placeholder)) {
                Some((placeholder, value)) => filled += &piece.replace(placeholder, value),
                None => filled += piece,
            }
        }
        filled
    }
}

/// The marketplace's name in the catalog that the author wrote for the host, if there is one.
fn name_in_own_catalog(project: &Project, host: Host) -> Option<String> {
    let path = host.facts().plugins.catalog.as_deref().filter(|path| project.is_own_catalog(path))?;
    let file = latest_content(project, &Tree::new(), &RelPath::of(path)).ok()?;
    let catalog: serde_json::Value = serde_json::from_str(file.text().ok()?).ok()?;
    Some(catalog["name"].as_str()?.to_owned())
}
