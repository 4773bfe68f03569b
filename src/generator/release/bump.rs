//! Works out a bump: the next version, and the source files that state it. Rendering does the rest.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;
use semver::Version;

use super::changelog::{self, CHANGELOG, Changelog};
use super::history::{Entry, History, Release};
use super::level::{self, Level, Wish};
use super::{Checked, refusal, today};
use crate::generator::diagnostic::{Diagnostic, unknown_plugin};
use crate::generator::model::{CATALOG, MANIFEST, shown};
use crate::generator::plan::Plan;
use crate::generator::render::Purpose;
use crate::generator::source::{self, PluginSource, Project, text_of};
use crate::generator::stamp::{SLOT, add_version, set_key};
use crate::generator::tree::{File, MAX_FILE_BYTES, Overlay};
use crate::protocol::Host;

pub(crate) struct Bump {
    pub(crate) plugin: String,
    pub(crate) old: Option<String>,
    pub(crate) new: String,
    pub(crate) tag: String,
    /// Why `auto` chose the level.
    pub(crate) reasons: Vec<String>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The manifest, the catalog and the changelog.
    pub(crate) edits: Overlay,
    pub(super) changelog: Option<PathBuf>,
}

impl Bump {
    pub(crate) fn of(project: &Project, name: Option<&str>, wish: &Wish) -> Checked<Self> {
        let mut found = Vec::from_iter(project.refusal());
        let tree = if found.is_empty() { project.read_source(&mut found)? } else { Default::default() };
        let catalog = source::parse_marketplace(project, &tree).map_err(|error| found.push(error)).ok().flatten();
        let plugins = source::read_catalog(project, &tree, catalog.as_ref(), &mut found).plugins;
        if let Some(error) = found.into_iter().find(Diagnostic::is_error) {
            return Ok(Err(error));
        }
        let plugin = choose(&plugins, name)?;
        if plugins.len() > 1 && !project.config.release.tag("\0", "").contains('\0') {
            let error = refusal("several plugins would share one series of tags", "write `{plugin}` in `tag`");
            return Ok(Err(error.file(source::config::CONFIG_FILE)));
        }
        let subject = Subject { project, plugin, is_alone: plugins.len() == 1 };
        // Findings travel as errors in here, so that each step stays one line.
        subject.bump(wish, tree.get(CATALOG)).map(Ok).or_else(|error| error.downcast().map(Err))
    }

    pub(crate) fn title(&self) -> String {
        format!("{} {}", self.plugin, self.new)
    }

    /// Tracked files that hold the old version as a marker would, and that no marker names.
    pub(crate) fn stragglers(&self, project: &Project) -> Result<Vec<Diagnostic>> {
        let (Some(old), Ok(history)) = (&self.old, History::open(project, "")) else { return Ok(Vec::new()) };
        let markers = project
            .config
            .markers
            .iter()
            .filter(|marker| marker.plugin.as_ref().is_none_or(|name| *name == self.plugin));
        let forms: Vec<_> = markers
            .filter_map(|marker| {
                Some((
                    marker.pattern.as_ref()?.replace(SLOT, old),
                    project.root.join(&*marker.file).canonicalize().ok()?,
                ))
            })
            .collect();
        if forms.is_empty() || *old == self.new {
            return Ok(Vec::new());
        }
        let tracked: Vec<_> = history
            .repo
            .index()?
            .iter()
            .map(|entry| history.top.join(&*String::from_utf8_lossy(&entry.path)))
            .collect();
        let straggler = |path: &PathBuf| {
            path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
            let text = std::fs::read_to_string(path).ok()?;
            let unmarked = forms.iter().filter(|(form, _)| !forms.contains(&(form.clone(), path.clone())));
            let mut matches = unmarked.flat_map(|(form, _)| text.match_indices(form.as_str()));
            let (at, form) =
                matches.find(|(at, form)| !text[at + form.len()..].starts_with(|c: char| c.is_ascii_digit()))?;
            let warning = Diagnostic::warning("marker", format!("this still says `{form}`")).file(project.shown(path));
            Some(
                warning
                    .span(&text, at..at + form.len())
                    .fix("add a `[[markers]]` entry for the file, if it means the current version"),
            )
        };
        let is_users = |path: &&PathBuf| !path.starts_with(&project.out) && !path.ends_with(CHANGELOG);
        Ok(tracked.par_iter().filter(is_users).filter_map(straggler).collect())
    }
}

fn choose<'a, 'b>(plugins: &'a [PluginSource<'b>], name: Option<&str>) -> Result<&'a PluginSource<'b>> {
    let names: Vec<_> = plugins.iter().map(|plugin| (plugin.name.as_str(), plugin.listed_as())).collect();
    match (name, plugins) {
        (None, [only]) => Ok(only),
        (None, _) => bail!("the source has {} plugins; name one with `--plugin`", plugins.len()),
        (Some(name), _) => {
            plugins.iter().find(|plugin| plugin.name == name).with_context(|| unknown_plugin(name, &names))
        }
    }
}

struct Subject<'a> {
    project: &'a Project,
    plugin: &'a PluginSource<'a>,
    is_alone: bool,
}

impl Subject<'_> {
    fn bump(&self, wish: &Wish, catalog: Option<&File>) -> Result<Bump> {
        let (new, reasons) = self.next(wish).map_err(|error| match error.downcast::<Diagnostic>() {
            Ok(finding) => finding.file(shown(&self.plugin.origin, MANIFEST)).into(),
            Err(failure) => failure,
        })?;
        let (name, new) = (&self.plugin.name, new.to_string());
        let mut bump = Bump {
            plugin: name.clone(),
            old: self.plugin.version().map(str::to_owned),
            tag: self.project.config.release.tag(name, &new),
            edits: self.manifests(&new, catalog)?,
            new,
            reasons,
            warnings: Vec::new(),
            changelog: None,
        };
        self.changelog(&mut bump)?;
        Ok(bump)
    }

    fn folder(&self) -> PathBuf {
        self.plugin.folder.under(&self.project.source)
    }

    fn next(&self, wish: &Wish) -> Result<(Version, Vec<String>)> {
        let old = self.plugin.version().and_then(|version| Version::parse(version).ok());
        let (old, (level, reasons)) = match (wish, old) {
            (Wish::Exactly(new), Some(old)) if new.cmp_precedence(&old).is_le() => {
                bail!(refusal(
                    format!("{new} does not come after the current version, {old}"),
                    "`--force` sets it anyway"
                ))
            }
            (Wish::Exactly(new) | Wish::Forced(new), _) => return Ok((new.clone(), Vec::new())),
            (_, None) => bail!(refusal(
                format!("`{}` has no semantic version to raise", self.plugin.name),
                "name the version, as in `fnd-gen bump 1.0.0`"
            )),
            (Wish::Level(level), Some(old)) => (old, (*level, Vec::new())),
            (Wish::Auto, Some(old)) => (old.clone(), self.infer(&old)?),
        };
        Ok((level.after(&old).context("the version cannot go higher")?, reasons))
    }

    fn infer(&self, old: &Version) -> Result<(Level, Vec<String>)> {
        let history = History::open(self.project, "`bump auto`")?;
        let (last, entries) = self.since_release(&history)??;
        let now = Plan::of(self.project, Purpose::Compare)?;
        if let Some(error) = now.diagnostics.iter().find(|found| found.is_error()) {
            bail!(refusal(format!("{}: {}", error.file, error.message), &error.fix));
        }
        let released = last.as_ref().map(|release| history.plan_at(release)).transpose()?.unwrap_or_default();
        let [released, now] =
            [&released, &now].map(|plan| plan.select(Host::native(), std::slice::from_ref(&self.plugin.name)).pop());
        let since = last.map_or("its first commit".to_owned(), |release| release.tag);
        Ok(now.and_then(|now| level::infer(&entries, released, now, old)).ok_or_else(|| {
            refusal(
                format!("nothing in `{}` has changed since {since}", self.plugin.name),
                "name a level, to release it anyway",
            )
        })?)
    }

    /// The config reaches a plugin through its output, so a commit there counts too.
    fn since_release(&self, history: &History<'_>) -> Checked<(Option<Release>, Vec<Entry>)> {
        let mut last = history.last_release(&self.plugin.name)?;
        let current = self.plugin.version().and_then(|version| Version::parse(version).ok());
        if let Some(current) = current.filter(|current| last.as_ref().is_none_or(|last| last.version < *current)) {
            if let Some(tag) = history.other_tag(&current.to_string()).filter(|_| last.is_none() && self.is_alone) {
                let fix = format!(
                    "write `tag = \"{}\"` under `[release]` in fnd-gen.toml",
                    tag.replace(&current.to_string(), SLOT)
                );
                return Ok(Err(refusal(
                    format!("the tag {tag} is not in the form of a release's, so older commits would count again"),
                    fix,
                )));
            }
            last = history.untagged_release(&self.folder().join(MANIFEST), &current).or(last);
        }
        if let Some(shallow) =
            history.shallow("the last release's tag and the commits since").filter(|_| last.is_none())
        {
            return Ok(Err(shallow));
        }
        let outputs = Host::all().map(|host| self.project.out.join(host.id()).join(&self.plugin.name));
        let entries = history.entries(last.as_ref(), &outputs.chain([self.folder()]).collect::<Vec<_>>())?;
        Ok(Ok((last, entries)))
    }

    /// The version moves wherever it is stated. A plugin that states none gets it in its manifest, or else its entry.
    fn manifests(&self, new: &str, catalog: Option<&File>) -> Result<Overlay> {
        let (path, listing) = (self.folder().join(MANIFEST), self.project.source.join(CATALOG));
        let manifest = self.plugin.files.get(MANIFEST);
        let stated = |file: Option<&File>, path: &Path, key: &str| {
            Some((path.canonicalize().ok()?, set_key(file?, &self.project.shown(path), key, new).ok()?))
        };
        let entry = format!("plugins[name={}].version", self.plugin.listed_as());
        let mut edits: Overlay =
            [stated(manifest, &path, "version"), stated(catalog, &listing, &entry)].into_iter().flatten().collect();
        if edits.is_empty() {
            let first = match manifest {
                Some(file) => add_version(file, None, new).zip(Some(&path)),
                None => {
                    catalog.and_then(|file| add_version(file, Some(self.plugin.listed_as()), new)).zip(Some(&listing))
                }
            };
            let (first, path) = first.ok_or_else(|| {
                refusal("the plugin has no manifest to hold a version", "run `fnd-gen init`")
                    .file(self.project.shown(&path))
            })?;
            edits.insert(path.canonicalize()?, first);
        }
        Ok(edits)
    }

    /// One changelog cannot hold the versions of several plugins, so there only the plugin's own counts.
    fn changelog(&self, bump: &mut Bump) -> Result<()> {
        let shared = self.project.root.join(CHANGELOG);
        let folders = [Some(self.folder()), self.is_alone.then(|| self.project.root.clone())].into_iter().flatten();
        let mut places =
            folders.flat_map(|folder| [CHANGELOG, "Changelog.md", "changelog.md"].map(|name| folder.join(name)));
        let Some(path) = places.find_map(|path| path.canonicalize().ok()) else {
            let warning =
                Diagnostic::warning("release", "this changelog is shared by several plugins, so it is left as it is");
            bump.warnings.extend(
                shared.exists().then(|| warning.file(CHANGELOG).fix("give each plugin a CHANGELOG.md in its folder")),
            );
            return Ok(());
        };
        let name = self.project.shown(&path);
        let file = File::new(std::fs::read(&path).with_context(|| format!("cannot read {name}"))?);
        let text = [if file.has_bom() { "\u{feff}" } else { "" }, text_of(&file, &name)?].concat();
        if text.contains('\r') && !text.contains('\n') {
            bail!(
                Diagnostic::error("encoding", "the lines end in CR alone")
                    .file(name)
                    .fix("save the file with LF or CRLF line ends")
            );
        }
        let log = Changelog::parse(&text);
        let mut warn = |message: String, fix: &str| {
            bump.warnings.push(Diagnostic::warning("release", message).file(&name).fix(fix))
        };
        if log.has(&bump.new) {
            warn(
                format!("the changelog has {} already, so it is left as it is", bump.new),
                "move any unreleased notes there",
            );
        } else {
            let history = History::open(self.project, "").ok().filter(|_| !log.has_notes());
            let draft = match history.map(|history| self.since_release(&history)).transpose()? {
                Some(Ok((_, entries))) => changelog::draft(&entries),
                Some(Err(unknown)) => bail!(unknown.file(&name)),
                None => String::new(),
            };
            if draft.is_empty() && !log.has_notes() {
                warn(format!("{} has no notes, and no commit gives any", bump.new), "write them under its heading");
            }
            bump.edits.insert(path.clone(), File::new(log.release(&bump.new, &today()?, &bump.tag, &draft)));
        }
        bump.changelog = Some(path);
        Ok(())
    }
}
