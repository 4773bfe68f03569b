//! Finds the native programs that go with this `fnd-gen`, which an install places beside each plugin's launchers.
//! A launcher is a script such as `libexec/fnd-hook`, which starts the binary `libexec/fnd-hook-linux-x86_64`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result};

use crate::base::paths::canonical;
use crate::base::system;
use crate::generator::plan::Plan;
use crate::generator::tree::File;
use crate::protocol::Host;
use crate::protocol::policy::{PROGRAMS, program_variable};

/// The platforms that the launchers can tell apart.
pub(crate) const PLATFORMS: [&str; 6] =
    ["linux-x86_64", "linux-aarch64", "darwin-x86_64", "darwin-aarch64", "windows-x86_64", "windows-aarch64"];

/// The binaries of programs, by the programs' names.
pub(crate) type Programs = BTreeMap<&'static str, File>;

impl Plan {
    /// Reads the programs that the named plugins need on any of the `hosts`.
    /// With no names, all plugins count. A program that cannot be read is left out, and its error goes to `on_error`.
    pub(crate) fn read_programs(
        &self,
        hosts: &[Host],
        plugins: &[String],
        mut on_error: impl FnMut(Error),
    ) -> Programs {
        let mut needed = BTreeSet::new();
        for &host in hosts {
            for plugin in self.selected_plugins(host, plugins) {
                needed.extend(self.programs(host, plugin));
            }
        }
        let mut programs = Programs::new();
        for program in needed {
            match read_program(program) {
                Ok(binary) => {
                    programs.insert(program, binary);
                }
                Err(error) => on_error(error),
            }
        }
        programs
    }
}

/// Finds a program, and reads its binary.
pub(crate) fn read_program(program: &str) -> Result<File> {
    let path = find_program(program)?;
    let bytes = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(File { executable: true, ..File::new(bytes) })
}

/// Looks in the same order as the launcher: at a variable such as `FND_HOOK_BIN`, beside `fnd-gen`, then on `PATH`.
pub(crate) fn find_program(program: &str) -> Result<PathBuf> {
    let variable = program_variable(program);
    if let Some(named) = std::env::var_os(&variable)
        && !named.is_empty()
    {
        return canonical(&named).with_context(|| format!("{variable} names {}", named.display()));
    }
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let folders = fnd_gen_folder().into_iter().chain(std::env::split_paths(&search_path));
    find_in_folders(program, folders).with_context(|| {
        format!("{program} is neither beside fnd-gen nor on PATH; `cargo install` and `cargo build` make it too")
    })
}

/// Finds a program's binary as the launcher does on `PATH`. A relative folder would give a program of the project's.
pub(crate) fn find_in_folders(program: &str, folders: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    let file_name = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    let folders = folders.filter(|folder| folder.is_absolute() && !holds_launchers(folder));
    folders.map(|folder| folder.join(&file_name)).find(|path| path.is_file())
}

/// The folder that holds the running `fnd-gen`, with symlinks resolved.
fn fnd_gen_folder() -> Option<PathBuf> {
    let program = canonical(std::env::current_exe().ok()?).ok()?;
    program.parent().map(Path::to_owned)
}

/// Whether the folder is a plugin's `libexec`. A file named `fnd-hook` there is the launcher, and not the binary.
fn holds_launchers(folder: &Path) -> bool {
    folder.join("fnd-policy.json").exists()
}

/// The part of a binary's name that stands for this machine, such as `linux-x86_64`.
pub(crate) fn platform() -> String {
    format!("{}-{}", system::NAME, std::env::consts::ARCH)
}

/// The name of a program's binary for a platform, such as `fnd-hook-windows-x86_64.exe`.
pub(crate) fn binary_name(program: &str, platform: &str) -> String {
    let ending = if platform.starts_with("windows-") { ".exe" } else { "" };
    format!("{program}-{platform}{ending}")
}

/// Where that binary is in a plugin.
pub(crate) fn binary_path(program: &str, platform: &str) -> String {
    format!("libexec/{}", binary_name(program, platform))
}

/// Whether a path has the form `libexec/PROGRAM-PLATFORM`.
pub(super) fn is_binary(path: &Path) -> bool {
    let is_in_libexec = path.parent().is_some_and(|folder| folder.ends_with("libexec"));
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    is_in_libexec && PROGRAMS.iter().any(|program| name.starts_with(format!("{program}-").as_bytes()))
}
