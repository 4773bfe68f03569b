//! The output with its native programs, ready to publish.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use git2::{IndexEntry, IndexTime, Oid, Repository, Signature, Time};

use super::history::History;
use super::{Checked, refusal, source_date};
use crate::base::hash::sha256;
use crate::generator::install::{PLATFORMS, platform, read_program};
use crate::generator::plan::{Plan, plugin_folder};
use crate::generator::source::Project;
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;

const SUMS: &str = "SHA256SUMS";

pub(crate) struct Dist {
    pub(crate) files: Tree,
    /// The platforms that have every program, and the others. Both are empty if no plugin needs one.
    pub(crate) platforms: Vec<&'static str>,
    pub(crate) missing: Vec<&'static str>,
}

impl Dist {
    /// `binaries` is a folder of files named like `fnd-hook-linux-x86_64`.
    pub(crate) fn assemble(plan: &Plan, hosts: &[Host], binaries: Option<&Path>) -> Result<Self> {
        if let Some(folder) = binaries {
            folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
        }
        let others: Vec<_> = Host::all().filter(|host| !hosts.contains(host)).collect();
        let mut files = plan.output.clone();
        files.retain(|path, _| {
            !others
                .iter()
                .any(|host| path.is_within(host.id()) || host.facts().plugins.catalog.as_deref() == Some(path.as_str()))
        });
        let mut users: BTreeMap<&str, Vec<RelPath>> = BTreeMap::new();
        for (host, plugin) in
            hosts.iter().flat_map(|host| plan.select(*host, &[]).into_iter().map(|plugin| (*host, plugin)))
        {
            for program in plan.programs(host, plugin) {
                users.entry(program).or_default().push(plugin_folder(host, plugin));
            }
        }
        let mut missing = BTreeSet::new();
        for ((program, folders), platform) in users.iter().flat_map(|user| PLATFORMS.map(|platform| (user, platform))) {
            let name = format!("{program}-{platform}");
            match binary(program, platform, binaries.map(|folder| folder.join(&name)).as_deref())? {
                Some(binary) => {
                    files.extend(folders.iter().map(|folder| (folder.join(&format!("libexec/{name}")), binary.clone())))
                }
                None => drop(missing.insert(platform)),
            }
        }
        // A checkout must not convert line ends, or the sums and the launchers would break.
        files.insert(RelPath::of(".gitattributes"), File::new("* -text\n"));
        files.insert(RelPath::of(SUMS), sums(&files));
        let (missing, platforms) =
            PLATFORMS.into_iter().filter(|_| !users.is_empty()).partition(|platform| missing.contains(platform));
        Ok(Self { files, platforms, missing })
    }

    /// Points `branch` at one commit without parents. Its author and time do not depend on who runs this, or when.
    pub(crate) fn commit(&self, project: &Project, plan: &Plan, branch: &str) -> Checked<Oid> {
        let history = match History::open(project, "`dist --branch`") {
            Ok(history) => history,
            Err(error) => return Ok(Err(error)),
        };
        let (repo, reference) = (&history.repo, format!("refs/heads/{branch}"));
        ensure!(git2::Branch::name_is_valid(branch)?, "git refuses `{branch}` as a branch's name");
        let old = repo.find_reference(&reference).and_then(|old| old.peel_to_commit()).ok();
        let is_ours = |old: &git2::Commit<'_>| {
            old.parent_count() == 0 && old.tree().is_ok_and(|tree| tree.get_name(SUMS).is_some())
        };
        if is_checked_out(repo, &reference)? || old.is_some_and(|old| !is_ours(&old)) {
            let message = format!("the branch `{branch}` is checked out, or holds commits that `dist` did not make");
            return Ok(Err(refusal(message, "name another branch; `dist` replaces its whole history")));
        }
        let mut index = git2::Index::new()?;
        for (path, file) in &self.files {
            let never = IndexTime::new(0, 0);
            let (id, mode) = (repo.blob(&file.bytes)?, if file.executable { 0o100_755 } else { 0o100_644 });
            let path = path.as_str().into();
            index.add(&IndexEntry {
                ctime: never,
                mtime: never,
                dev: 0,
                ino: 0,
                mode,
                uid: 0,
                gid: 0,
                file_size: 0,
                id,
                flags: 0,
                flags_extended: 0,
                path,
            })?;
        }
        let seconds = source_date()?.map(i64::from).or_else(|| Some(history.head()?.time().seconds()));
        let author = Signature::new("fnd-gen", "fnd-gen@localhost", &Time::new(seconds.unwrap_or(0), 0))?;
        let versions: String = plan
            .select(Host::native(), &[])
            .iter()
            .filter_map(|plugin| Some(format!("{} {}\n", plugin.name, plugin.version()?)))
            .collect();
        let message = format!("Publish {}\n\n{versions}", plan.catalog);
        let commit =
            repo.commit(None, &author, &author, &message, &repo.find_tree(index.write_tree_to(repo)?)?, &[])?;
        repo.reference(&reference, commit, true, "fnd-gen dist")?;
        Ok(Ok(commit))
    }
}

/// Whether `git add` would take the files of the project's output folder.
pub(crate) fn is_open_to_git(project: &Project) -> bool {
    History::open(project, "").is_ok_and(|history| {
        let sums = project.out.join(SUMS);
        history.inside(&sums).is_some_and(|path| !history.repo.is_path_ignored(path).unwrap_or(true))
    })
}

fn binary(program: &str, wanted: &str, given: Option<&Path>) -> Result<Option<File>> {
    let Some(path) = given.filter(|path| path.exists()) else {
        return (wanted == platform()).then(|| read_program(program)).transpose();
    };
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    // A mix-up would turn the guards off for everyone on that platform.
    let is_for_platform = match bytes[..] {
        [0x7f, b'E', b'L', b'F', ..] => {
            matches!((wanted, bytes.get(18)), ("linux-x86_64", Some(62)) | ("linux-aarch64", Some(183)))
        }
        [0xcf, 0xfa, 0xed, 0xfe, processor, ..] => {
            matches!((wanted, processor), ("darwin-x86_64", 7) | ("darwin-aarch64", 12))
        }
        [0xca, 0xfe, 0xba, 0xbe, ..] => wanted.starts_with("darwin"),
        _ => false,
    };
    ensure!(is_for_platform, "{} is not a program for {wanted}", path.display());
    Ok(Some(File { executable: true, ..File::new(bytes) }))
}

/// In the format of `sha256sum`, which marks a name that it had to escape.
fn sums(files: &Tree) -> File {
    let line = |(path, file): (&RelPath, &File)| {
        let name = path.as_str().replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r");
        format!("{}{}  {name}\n", if name == path.as_str() { "" } else { "\\" }, sha256(&file.bytes))
    };
    File::new(files.iter().map(line).collect::<String>())
}

fn is_checked_out(repo: &Repository, reference: &str) -> Result<bool> {
    let names = repo.worktrees()?;
    let linked =
        names.iter_bytes().map(|name| repo.commondir().join("worktrees").join(&*String::from_utf8_lossy(name)));
    let mut heads = linked
        .chain([repo.commondir().to_owned()])
        .filter_map(|folder| std::fs::read_to_string(folder.join("HEAD")).ok());
    Ok(heads.any(|head| head.trim().strip_prefix("ref: ") == Some(reference)))
}
