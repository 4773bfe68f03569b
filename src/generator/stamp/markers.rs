//! Stamps a plugin's version into the user's own text files.

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::{set_key, spliced};
use crate::generator::diagnostic::Diagnostic;
use crate::generator::source::config::Marker;
use crate::generator::source::{PluginSource, Project, text_of};
use crate::generator::tree::{File, RelPath, Tree};

pub(crate) const SLOT: &str = "{version}";
const ANY_SUFFIX: &str = r"(?:[-+][0-9A-Za-z.+-]+?)??";
/// Where no text follows the version, only the usual words count as part of it: `1.0.0-blue.svg` ends after `1.0.0`.
const USUAL_SUFFIX: &str =
    r"(?:-(?:alpha|beta|rc|pre|preview|dev|next|canary|nightly|\d+)\d*(?:\.\d+)*\b)?(?:\+[0-9A-Za-z]+(?:\.\d+)*)?";

/// The marked files whose stamps are out of date, with their new content, relative to the project.
pub(crate) fn stamp_markers(
    project: &Project,
    plugins: &[PluginSource<'_>],
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Tree> {
    let mut edits = Tree::new();
    for marker in &project.config.markers {
        let (path, version) =
            match locate(project, marker).and_then(|path| Ok((path, version(project, marker, plugins)?))) {
                Ok(found) => found,
                Err(error) => {
                    diagnostics.push(error);
                    continue;
                }
            };
        let file = match edits.get(&path).or(project.overlay.get(&path.under(&project.root))) {
            Some(edited) => edited.clone(),
            None => File::new(std::fs::read(path.under(&project.root)).with_context(|| format!("cannot read {path}"))?),
        };
        let stamped = match (&marker.pattern, &marker.key) {
            (Some(pattern), None) => stamp(&file, &marker.file, pattern, version, project.outgoing_version.as_deref()),
            (None, Some(key)) => set_key(&file, &marker.file, key, version),
            _ => Err(project
                .config_error(&marker.file, "a marker takes a `pattern` or a `key`".into())
                .fix("give one of the two")),
        };
        match stamped {
            Ok(stamped) if stamped == file => {}
            Ok(stamped) => drop(edits.insert(path, stamped)),
            Err(error) => diagnostics.push(error),
        }
    }
    Ok(edits)
}

fn locate(project: &Project, marker: &Marker) -> Result<RelPath, Diagnostic> {
    let error = |message: &str, fix: &str| {
        project.config_error(&marker.file, format!("`{}` {message}", &*marker.file)).fix(fix)
    };
    let real = project.root.join(&*marker.file).canonicalize().ok().filter(|real| real.is_file());
    let real = real.ok_or_else(|| error("does not exist", "name a file, relative to fnd-gen.toml"))?;
    let inside = real.strip_prefix(&project.root).ok().filter(|_| !real.starts_with(&project.out));
    inside
        .and_then(|path| RelPath::parse(path.to_str()?))
        .ok_or_else(|| error("is generated, or outside the project", "mark one of the project's own files"))
}

fn version<'a>(project: &Project, marker: &Marker, plugins: &'a [PluginSource<'_>]) -> Result<&'a str, Diagnostic> {
    let error = |message: String, fix: &str| project.config_error(&marker.file, message).fix(fix);
    let plugin = match (&marker.plugin, plugins) {
        (None, [only]) => only,
        (None, _) => {
            return Err(error("the marker does not say whose version it holds".into(), "add `plugin = \"NAME\"`"));
        }
        (Some(name), _) => plugins
            .iter()
            .find(|plugin| plugin.name == *name)
            .ok_or_else(|| error(format!("the source has no plugin `{name}`"), "correct the name"))?,
    };
    let version = plugin.version().filter(|version| semver::Version::parse(version).is_ok());
    version.ok_or_else(|| {
        error(
            format!("`{}` has no semantic version to stamp", plugin.name),
            "give its plugin.json a `version` such as \"1.0.0\"",
        )
    })
}

/// `outgoing` is the version that a bump replaces, whose suffix may be one that nothing else would tell from the text after it.
fn stamp(file: &File, shown: &str, pattern: &str, version: &str, outgoing: Option<&str>) -> Result<File, Diagnostic> {
    let error = |message: String, fix: &str| Diagnostic::error("marker", message).file(shown).fix(fix);
    let text = text_of(file, shown)?;
    let literals: Vec<_> =
        pattern.split(SLOT).map(|literal| regex_lite::escape(literal).replace('\n', "\r?\n")).collect();
    let suffix = if pattern.ends_with(SLOT) { USUAL_SUFFIX } else { ANY_SUFFIX };
    let mut known: Vec<_> = outgoing.into_iter().chain([version]).filter(|known| known.contains(['-', '+'])).collect();
    known.sort_by_key(|known| std::cmp::Reverse(known.len()));
    let known: String = known.iter().map(|known| format!(r"{}\b|", regex_lite::escape(known))).collect();
    let start =
        if pattern.starts_with(|c: char| c.is_ascii_alphanumeric()) || pattern.starts_with(SLOT) { r"\b" } else { "" };
    let regex = format!("{start}{}", literals.join(&format!(r"({known}\d+\.\d+\.\d+{suffix})")));
    let regex = Regex::new(&regex).ok().filter(|_| literals.len() > 1 && pattern.trim() != SLOT);
    let regex = regex.ok_or_else(|| {
        error(format!("`{pattern}` is not a marker's pattern"), "write `{version}` with the text around it")
    })?;
    let mut spans = Vec::new();
    for captures in regex.captures_iter(text) {
        // `other-demo@3.0.0` and `@types/demo@3.0.0` are other packages, unless the version says otherwise.
        let before = text[..captures.get(0).map_or(0, |whole| whole.start())]
            .rsplit([' ', '\n', '"', '\'', '`'])
            .next()
            .unwrap_or("");
        let is_in_a_name = !start.is_empty()
            && (before.ends_with('-') && before.len() > 1 || before.starts_with('@') && before.ends_with('/'));
        if is_in_a_name && ![outgoing, Some(version)].contains(&Some(&captures[1])) {
            continue;
        }
        spans.extend(
            captures.iter().skip(1).flatten().map(|old| old.range()).filter(|old| !has_fourth_part(&text[old.end..])),
        );
    }
    if spans.is_empty() {
        return Err(error(
            format!("nothing in the file matches `{pattern}`"),
            "add the stamp, or correct the marker in fnd-gen.toml",
        ));
    }
    Ok(spliced(file, text, &spans, version))
}

/// `1.2.3.4` is some other number.
fn has_fourth_part(rest: &str) -> bool {
    matches!(rest.as_bytes(), [b'.', b'0'..=b'9', ..])
}
