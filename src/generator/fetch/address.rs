//! What a user types after `install`: a folder, `owner/repo` or a git URL, each with an optional `@ref`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::base::paths::canonical;

const URL_SCHEMES: [&str; 5] = ["https://", "http://", "ssh://", "git://", "file://"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    /// A folder as it is now, by its real path.
    Folder(PathBuf),
    Git(GitAddress),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct GitAddress {
    /// A URL, or the real path of a repository on this machine.
    pub(crate) url: String,
    /// A branch, a tag or a commit. Without one, the repository's default branch is meant.
    pub(crate) reference: Option<String>,
}

impl Address {
    /// A relative path leads from `working_folder`. A folder that exists wins over `owner/repo`.
    pub(crate) fn parse(text: &str, working_folder: &Path) -> Result<Self> {
        let as_folder = |path: &str| canonical(working_folder.join(path)).ok().filter(|folder| folder.is_dir());
        ensure!(!text.trim().is_empty(), "the source is empty; give a folder, `owner/repo` or a git URL");
        if let Some(folder) = as_folder(text) {
            let is_bare_repository = folder.join("HEAD").is_file() && folder.join("objects").is_dir();
            if is_bare_repository {
                return Ok(Self::Git(GitAddress::new(&folder.to_string_lossy(), None)?));
            }
            return Ok(Self::Folder(folder));
        }
        let (place, reference) = split_reference(text.trim());
        let url = match as_folder(place) {
            Some(folder) => folder.to_string_lossy().into_owned(),
            None => remote_url(place)?,
        };
        Ok(Self::Git(GitAddress::new(&url, reference)?))
    }

    pub(crate) fn is_on_this_machine(&self) -> bool {
        match self {
            Self::Folder(_) => true,
            Self::Git(address) => address.is_on_this_machine(),
        }
    }

    /// The address without its ref, which stays the same from one version to the next.
    pub(crate) fn place(&self) -> PathBuf {
        match self {
            Self::Folder(folder) => folder.clone(),
            Self::Git(address) => address.url.trim_end_matches('/').trim_end_matches(".git").into(),
        }
    }
}

impl GitAddress {
    /// Both texts become arguments of git, and a catalog may supply them. So they must not look like options.
    pub(super) fn new(url: &str, reference: Option<&str>) -> Result<Self> {
        if let Some(name) = reference {
            let is_valid =
                !name.starts_with(['-', '+']) && git2::Reference::is_valid_name(&format!("refs/heads/{name}"));
            ensure!(is_valid, "`{name}` is no name of a branch, a tag or a commit");
        }
        let has_password = url
            .split("://")
            .nth(1)
            .and_then(|rest| rest.split('/').next())
            .is_some_and(|authority| authority.split_once('@').is_some_and(|(user, _)| user.contains(':')));
        ensure!(
            !has_password,
            "the address would be stored with its password; let git's credential helper supply that"
        );
        Ok(Self { url: url.to_owned(), reference: reference.map(str::to_owned) })
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        Path::new(&self.url).has_root() || self.url.starts_with("file://")
    }

    /// The repository's own name, such as `repo` for `https://host/owner/repo.git`.
    pub(super) fn repository_name(&self) -> &str {
        let path = self.url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
        path.rsplit(['/', ':']).next().unwrap_or(path)
    }
}

/// Writes the address so that `parse` reads it back, from any folder.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => write!(formatter, "{}", folder.display()),
            Self::Git(GitAddress { url, reference: None }) => write!(formatter, "{url}"),
            Self::Git(GitAddress { url, reference: Some(name) }) => write!(formatter, "{url}@{name}"),
        }
    }
}

/// An `@` in the path starts the ref. One before the path belongs to a user's name, as in `git@host:repo`.
fn split_reference(text: &str) -> (&str, Option<&str>) {
    let path_start = match text.split_once("://") {
        Some((_, rest)) => text.len() - rest.len() + rest.find('/').unwrap_or(rest.len()),
        None => text.find(':').unwrap_or(0),
    };
    match text[path_start..].rfind('@') {
        Some(at) if !text[..path_start + at].ends_with('/') => {
            (&text[..path_start + at], Some(&text[path_start + at + 1..]))
        }
        _ => (text, None),
    }
}

/// The URL for `owner/repo`, or for an address that git takes as it is.
pub(super) fn remote_url(place: &str) -> Result<String> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.@".contains(c))
    };
    if place.starts_with("https://github.com/")
        && let Some((repository, _)) = place.split_once("/tree/")
    {
        bail!("that is the address of a web page; write `{repository}@REF`, and pick a plugin with `--plugin`");
    }
    let is_short_ssh = place.split_once(':').is_some_and(|(host, path)| is_name(host) && !path.starts_with([':', '/']));
    if is_short_ssh || URL_SCHEMES.iter().any(|scheme| place.starts_with(scheme)) {
        return Ok(place.to_owned());
    }
    let names: Vec<&str> = place.trim_end_matches('/').trim_end_matches(".git").split('/').collect();
    match names[..] {
        [owner, repository] | ["github.com", owner, repository] if is_name(owner) && is_name(repository) => {
            Ok(format!("https://github.com/{owner}/{repository}.git"))
        }
        _ => bail!("`{place}` is no folder, no `owner/repo` and no git URL"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Option<(String, Option<String>)> {
        let Address::Git(address) = Address::parse(text, Path::new("/nowhere")).ok()? else { return None };
        Some((address.url, address.reference))
    }

    #[test]
    fn each_form_gives_its_url_and_ref() {
        for (text, url, reference) in [
            ("o/r", "https://github.com/o/r.git", None),
            ("o/r@feature/x", "https://github.com/o/r.git", Some("feature/x")),
            ("github.com/o/r.git@v1", "https://github.com/o/r.git", Some("v1")),
            ("git@example.com:o/r.git", "git@example.com:o/r.git", None),
            ("git@example.com:o/r.git@v1", "git@example.com:o/r.git", Some("v1")),
            ("ssh://git@example.com/o/r", "ssh://git@example.com/o/r", None),
            ("https://example.com/@o/r.git", "https://example.com/@o/r.git", None),
        ] {
            assert_eq!(parsed(text), Some((url.to_owned(), reference.map(str::to_owned))), "{text}");
        }
    }

    #[test]
    fn what_git_would_take_for_an_option_or_a_command_is_refused() {
        let with_password = "https://me:secret@example.com/r.git";
        for text in [
            "--upload-pack=x/y",
            "ext::sh -c x",
            "-oProxy:r",
            "o/r@--force",
            "o/r@a:b",
            "o/r@",
            "./gone",
            with_password,
        ] {
            assert_eq!(parsed(text), None, "{text}");
        }
    }
}
