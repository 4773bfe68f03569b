//! `fnd-hook memory init`.

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result, ensure};

use crate::base::paths;
use crate::project::checkout;
use crate::runtime::hooks::memory::{FOLDER, VERSION};

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../templates/handoff/", $name)))),*] };
}

const TEMPLATES: [(&str, &str); 8] = templates![
    "STATUS.md",
    "RULES.md",
    "BOOT.md",
    "MAP.md",
    "CHANGELOG.md",
    "SENTINELS",
    "context/TECH_STACK.md",
    "context/PRODUCT.md"
];

/// Adds what is missing, and changes no file that exists.
pub(in crate::runtime) fn run() -> Result<String> {
    let here = std::env::current_dir()?;
    let root = checkout::holder(&here, FOLDER).unwrap_or(checkout::top(&here));
    let (stamp, mut created) = (format!("{VERSION}\n"), Vec::new());
    let others = [
        ("VERSION", stamp.as_str()),
        ("tasks/inbox/.gitkeep", ""),
        ("tasks/now/.gitkeep", ""),
        ("tasks/done/.gitkeep", ""),
    ];
    for (name, text) in TEMPLATES.into_iter().chain(others) {
        let path = root.join(FOLDER).join(name);
        let folder = path.parent().unwrap_or(root);
        ensure!(paths::inside(root, folder).is_some(), "{} leads out of the project", folder.display());
        match std::fs::create_dir_all(folder).and_then(|()| std::fs::File::create_new(&path)) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => continue,
            file => file
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?,
        }
        created.push(format!("created {FOLDER}/{name}"));
    }
    Ok(if created.is_empty() { format!("{FOLDER} has every file already") } else { created.join("\n") })
}
