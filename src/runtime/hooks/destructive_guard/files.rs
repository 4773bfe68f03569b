//! Removing files, and writing to disks.

use std::path::{Path, PathBuf};

use super::expendable::{self, LITTER, REGENERABLE};
use super::{Risk, ask, deny};
use crate::analysis::shell::options::{self, ValueOptions};
use crate::analysis::shell::{Command, UNKNOWN, found_paths, inline};
use crate::base::paths::normalise;
use crate::base::wildcard::is_in;
use crate::project::checkout;
use crate::runtime::call::Call;

/// Single files that git usually cannot bring back.
const UNTRACKED: &str = ".env .env.local .env.production *.db *.sqlite *.sqlite3 *.tfstate *.pem";
const SYSTEM: &str = "/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /media /mnt /opt /private /proc /root /sbin /srv /sys /usr /var \
    /usr/bin /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var/lib /var/log /Applications /Library /System /Users /Volumes";
const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/dm-* /dev/mapper/*";

pub(super) struct Places<'a> {
    call: &'a Call<'a>,
}

impl<'a> Places<'a> {
    pub(super) fn of(call: &'a Call<'a>) -> Self {
        Self { call }
    }

    pub(super) fn judge(&self, command: &Command) -> Option<Risk> {
        let arguments = command.arguments();
        let removal = |paths: &[&str], is_recursive| {
            paths.iter().filter_map(|path| self.removal(&command.cwd, path, is_recursive)).max()
        };
        let parsed = |short| options::parse(arguments, ValueOptions::short(short));
        match command.program().split('@').next().unwrap_or("") {
            "rm" | "grm" | "unlink" => {
                let parsed = parsed("");
                removal(
                    &parsed.operands,
                    parsed.options.iter().any(|option| {
                        if option.is_long { "recursive".starts_with(option.name) } else { "rR".contains(option.name) }
                    }),
                )
            }
            "rimraf" | "del-cli" => removal(&parsed("").operands, true),
            "shred" => disk(&parsed("ns").operands)
                .or_else(|| removal(&parsed("ns").operands, false).or(ask("overwrites files beyond recovery"))),
            "find"
                if arguments.iter().any(|word| word == "-delete")
                    || arguments.windows(2).any(|pair| pair[0].starts_with("-exec") && pair[1] == "rm") =>
            {
                let mut paths = found_paths(arguments);
                if finds_only_empty_folders(arguments) {
                    paths.retain(|path| !normalise(&command.cwd, path).starts_with(checkout::top(self.call.project)));
                }
                removal(&paths.iter().map(String::as_str).collect::<Vec<_>>(), true)
            }
            "rsync" => {
                let parsed =
                    options::parse(arguments, ValueOptions::new("ef", &["exclude", "include", "filter", "rsh"]));
                let deletes = parsed.options.iter().any(|option| option.name.starts_with("del"))
                    && !parsed.has(&["n", "dry-run"]);
                match parsed.operands.last().filter(|_| deletes)? {
                    remote if remote.contains(':') => ask(format!("deletes whatever else is in `{remote}`")),
                    local => removal(&[local], true),
                }
            }
            "mv" => match &parsed("tS").operands[..] {
                [sources @ .., _] => removal(sources, true)
                    .filter(|risk| matches!(risk, Risk::Deny(_)))
                    .and(ask("moves a folder that everything else depends on")),
                [] => None,
            },
            "chmod" | "chown" | "chgrp" => self.permissions(command),
            "dd" => disk(&arguments.iter().filter_map(|word| word.strip_prefix("of=")).collect::<Vec<_>>()),
            "cp" => disk(parsed("").operands.last().map_or(&[], std::slice::from_ref)),
            "python" | "python3" | "node" | "ruby" | "perl" | "bun" | "deno" => {
                let removed = arguments
                    .iter()
                    .chain([&command.stdin])
                    .flat_map(|code| removed_by_code(command, code))
                    .collect::<Vec<_>>();
                removal(&removed.iter().map(String::as_str).collect::<Vec<_>>(), true)
            }
            _ => partitioning(command),
        }
    }

    /// Whether `path` is in a temporary folder, and apart from the project.
    pub(super) fn is_scratch(&self, path: &Path) -> bool {
        let project = checkout::top(self.call.project);
        expendable::is_temporary(path, &home()) && !path.starts_with(project) && !project.starts_with(path)
    }

    fn removal(&self, cwd: &Path, written: &str, is_recursive: bool) -> Option<Risk> {
        let mut path = normalise(cwd, Some(written).filter(|written| !written.is_empty())?);
        // A glob for everything in a folder is as good as the folder.
        while path
            .file_name()
            .is_some_and(|name| ["*", "**", ".*", ".[!.]*", ".[^.]*", ".??*"].iter().any(|all| name == *all))
        {
            path.pop();
        }
        let (text, shown) = (path.to_string_lossy(), written.replace(UNKNOWN, "$…").replace("/?*", "/…"));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let (home, project) = (home(), checkout::top(self.call.project));
        let is_a_home =
            path.parent().is_some_and(|parent| parent == Path::new("/home") || parent == Path::new("/Users"));
        let whole = [
            (
                home.starts_with(&path) || is_a_home || SYSTEM.split_whitespace().any(|folder| folder == text),
                "a home or system folder",
            ),
            (project.starts_with(&path), "the whole project"),
            (
                [".git", ".git/objects", ".git/refs"].iter().any(|part| path == project.join(part)),
                "the repository's history",
            ),
        ];
        if let Some((_, what)) = whole.iter().find(|(is, _)| *is) {
            return if is_recursive { deny(format!("removes {what}")) } else { ask(format!("removes `{shown}`")) };
        }
        let is_unknown = text.contains(UNKNOWN);
        let is_harmless = match path.strip_prefix(project) {
            // A variable at the start may hold any folder, and only the path's end says what it is.
            _ if written.starts_with(UNKNOWN) => is_in(REGENERABLE, &name),
            Ok(inside) if inside.starts_with(".git") => is_in("*.lock *.sample", &name),
            Ok(inside) => {
                let is_one_file = !is_unknown
                    && !text.contains(['*', '?', '['])
                    && !written.ends_with('*')
                    && !path.is_dir()
                    && (!is_recursive || path.extension().is_some() || path.is_file());
                expendable::is_output(project, inside)
                    || is_in(LITTER, &name)
                    || is_one_file && !is_in(UNTRACKED, &name)
            }
            Err(_) => expendable::is_temporary(&path, &home) || expendable::is_cache_elsewhere(&path, &home),
        };
        match (is_harmless, is_unknown, path.starts_with(project)) {
            (true, ..) => None,
            (_, true, _) => ask(format!("removes `{shown}`, and the command does not show what that is")),
            (.., true) => ask(format!("removes `{shown}`, which is not known as build output")),
            _ => ask(format!("removes `{shown}`, which is outside the project")),
        }
    }

    fn permissions(&self, command: &Command) -> Option<Risk> {
        let parsed = options::parse(command.arguments(), ValueOptions::NONE);
        let (setting, paths) = parsed.operands.split_first().filter(|_| parsed.has(&["R", "recursive"]))?;
        let is_drastic = command.program() != "chmod"
            || ["777", "666", "000", "a+rwx", "a+w", "o+w", "ugo+rwx"].iter().any(|mode| setting.ends_with(mode));
        let judge = |path: &&str| {
            let is_inside = normalise(&command.cwd, path).starts_with(checkout::top(self.call.project));
            match self.removal(&command.cwd, path, true)? {
                Risk::Deny(_) if !is_inside => deny("changes the permissions of a whole home or system folder"),
                _ if is_drastic || !is_inside => ask(format!("changes the permissions of everything in `{path}`")),
                _ => None,
            }
        };
        paths.iter().filter_map(judge).max()
    }
}

fn home() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/root".into())
}

fn finds_only_empty_folders(arguments: &[String]) -> bool {
    // `find` deletes before it looks at the tests that follow.
    let tests: Vec<_> = arguments.iter().map(String::as_str).take_while(|word| *word != "-delete").collect();
    tests.windows(2).any(|pair| pair == ["-type", "d"])
        && tests.windows(2).any(|pair| pair[1] == "-empty" && !["!", "-not", "("].contains(&pair[0]))
        && !arguments.iter().any(|word| is_in("-o -or , -exec*", word))
}

fn disk(paths: &[&str]) -> Option<Risk> {
    paths.iter().find(|path| is_in(DISKS, path)).and_then(|path| deny(format!("writes over the disk `{path}`")))
}

pub(super) fn disk_redirect(command: &Command) -> Option<Risk> {
    disk(&command.writes.iter().map(|write| write.path.as_str()).collect::<Vec<_>>())
}

fn partitioning(command: &Command) -> Option<Risk> {
    let words: Vec<_> = command.arguments().iter().map(String::as_str).collect();
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
    let writes = match command.program() {
        "wipefs" => has(&["-a", "--all", "-af", "-fa", "-o"]) && !has(&["-n", "--no-act"]),
        "sgdisk" | "sfdisk" | "fdisk" | "gdisk" | "parted" => {
            !has(&["-l", "--list", "-p", "--print", "print", "-d", "--dump"])
        }
        "cryptsetup" => has(&["luksFormat", "erase", "luksErase"]),
        "nvme" => has(&["format", "sanitize"]),
        "diskutil"
            if words
                .first()
                .is_some_and(|verb| is_in("erase* zeroDisk randomDisk secureErase partitionDisk reformat", verb)) =>
        {
            return deny("erases a disk");
        }
        program => is_in("mkfs* mke2fs mkswap mkdosfs newfs* blkdiscard pvcreate", program),
    };
    disk(if writes { &words } else { &[] })
}

/// The folders that inline code removes, as a shell would name them.
fn removed_by_code(command: &Command, code: &str) -> Vec<String> {
    let names = ["rmtree", "rmSync", "rmdirSync", "rm_rf", "rm_r", "remove_tree", "removeSync"];
    let target = |arguments: &str| {
        let argument = arguments.split([',', '\n', ';']).next().unwrap_or("");
        let (home, literal) =
            (std::env::home_dir().unwrap_or_default().display().to_string(), argument.split(['"', '\'']).nth(1));
        match literal {
            Some("HOME") => home,
            _ if ["homedir()", "home()", "Dir.home", "env.HOME"].iter().any(|call| argument.contains(call)) => {
                format!("{home}/{}", literal.unwrap_or(""))
            }
            Some(path) if argument.contains("expand") => path.replacen('~', &home, 1),
            Some(path) if !argument.starts_with('f') && !argument.contains(['+', '[']) => path.to_owned(),
            _ if argument.contains("cwd()") => ".".to_owned(),
            _ => UNKNOWN.to_string(),
        }
    };
    inline::calls(command, code, &names).into_iter().take(32).map(target).collect()
}
