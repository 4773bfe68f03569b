//! The output with its native programs (`fnd-hook` and `fnd-tools`) and checksums, ready to publish.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::npm;
use super::program_header::runs_on;
use crate::base::hash::sha256;
use crate::generator::install::{self, PLATFORMS, binary_name, binary_path, read_program};
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::packaging::packaging;
use crate::generator::tree::{File, RelPath, Tree, ignored_among};
use crate::protocol::Host;

/// The folder of the project that `dist` writes unless it is given another.
pub(crate) const DIST_FOLDER: &str = "dist";
pub(super) const CHECKSUMS: &str = "SHA256SUMS";

/// The files that `dist` publishes. Both lists of platforms are empty if no plugin needs a program.
pub(crate) struct Distribution {
    pub(crate) files: Tree,
    /// The platforms that have every program.
    pub(crate) complete_platforms: Vec<&'static str>,
    /// The platforms that lack at least one program.
    pub(crate) missing_platforms: Vec<&'static str>,
}

impl Distribution {
    /// Gathers the output of `hosts` and its programs. `binaries` is a folder of files named like
    /// `fnd-hook-linux-x86_64`. Such a file is preferred to this machine's own program.
    pub(crate) fn assemble(plan: &Plan, hosts: &[Host], binaries: Option<&Path>) -> Result<Self> {
        // The folder is read only for the error: a mistyped path must not look like a folder without programs.
        if let Some(folder) = binaries {
            folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
        }
        let mut files = output_of(plan, hosts);
        let needs = plugin_folders_by_program(plan, hosts);
        let missing = add_programs(&mut files, &needs, binaries)?;
        for &host in hosts.iter().filter(|host| packaging(**host).publish.is_npm_package) {
            for plugin in plan.all_plugins(host) {
                npm::prepare_package(&mut files, &plugin_folder(host, plugin));
            }
        }
        seal(&mut files);

        let platforms: &[&'static str] = if needs.is_empty() { &[] } else { &PLATFORMS };
        let (missing_platforms, complete_platforms) =
            platforms.iter().copied().partition(|platform| missing.contains(platform));
        Ok(Self { files, complete_platforms, missing_platforms })
    }
}

/// Adds what keeps the files of a published tree as they are, and what proves that.
pub(super) fn seal(files: &mut Tree) {
    // A checkout must not convert line ends, or the checksums and the shell scripts would break.
    files.insert(RelPath::of(".gitattributes"), File::new("* -text\n"));
    // The checksums come last, as they cover every other file.
    files.remove(CHECKSUMS);
    files.insert(RelPath::of(CHECKSUMS), checksums(files));
}

/// Whether `git add` would take the files that `dist` has written to `folder`.
pub(crate) fn git_would_add_dist(folder: &Path) -> bool {
    ignored_among(folder, &[CHECKSUMS]).is_some_and(|ignored| ignored.is_empty())
}

/// Returns the plan's output without the folders and catalogs of other hosts than `hosts`.
fn output_of(plan: &Plan, hosts: &[Host]) -> Tree {
    let mut files = plan.output.clone();
    for other in Host::all().filter(|host| !hosts.contains(host)) {
        files.retain(|path, _| !path.is_within(other.id()));
        if let Some(catalog) = other.facts().plugins.catalog.as_deref() {
            files.remove(catalog);
        }
    }
    files
}

/// For each native program, the output folders of the plugins that need it.
type ProgramNeeds = BTreeMap<&'static str, Vec<RelPath>>;

fn plugin_folders_by_program(plan: &Plan, hosts: &[Host]) -> ProgramNeeds {
    let mut needs = ProgramNeeds::new();
    for &host in hosts {
        for plugin in plan.all_plugins(host) {
            for program in plan.programs(host, plugin) {
                needs.entry(program).or_default().push(plugin_folder(host, plugin));
            }
        }
    }
    needs
}

/// Puts each program, for every platform, into the plugins that need it. Returns the platforms that lack a program.
fn add_programs(files: &mut Tree, needs: &ProgramNeeds, binaries: Option<&Path>) -> Result<BTreeSet<&'static str>> {
    let mut missing = BTreeSet::new();
    for (program, plugin_folders) in needs {
        for platform in PLATFORMS {
            let Some(binary) = find_binary(program, platform, binaries)? else {
                missing.insert(platform);
                continue;
            };
            for folder in plugin_folders {
                files.insert(folder.join(&binary_path(program, platform)), binary.clone());
            }
        }
    }
    Ok(missing)
}

/// Takes a program from the folder `binaries`, or else from this machine if that is of the right platform.
fn find_binary(program: &str, platform: &str, binaries: Option<&Path>) -> Result<Option<File>> {
    if let Some(folder) = binaries {
        let path = folder.join(binary_name(program, platform));
        if path.exists() {
            return Ok(Some(read_binary(&path, platform)?));
        }
    }
    if platform == install::platform() { Ok(Some(read_program(program)?)) } else { Ok(None) }
}

fn read_binary(path: &Path, platform: &str) -> Result<File> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    // A program for the wrong platform cannot start, so no hook would guard the users of this platform.
    ensure!(runs_on(&bytes, platform), "{} is not a program for {platform}", path.display());
    Ok(File { executable: true, ..File::new(bytes) })
}

/// Lists the files' hashes in the format of `sha256sum`, where a line with an escaped name starts with a backslash.
fn checksums(files: &Tree) -> File {
    let mut text = String::new();
    for (path, file) in files {
        let escaped = path.as_str().replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r");
        if escaped != path.as_str() {
            text.push('\\');
        }
        text += &format!("{}  {escaped}\n", sha256(&file.bytes));
    }
    File::new(text)
}
