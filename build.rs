//! Turns the guard rules in `guard-rules/` into the index that `fnd-hook` embeds, so that no hook call parses them.
//! With glibc, it also links the unwinder in, so that no call loads it as a shared library.

#[expect(dead_code, reason = "only the part that writes an index is needed here")]
#[path = "src/analysis/command_rules/rule.rs"]
mod rule;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde::Deserialize;

use self::rule::{CommandRule, RuleIndex};

const RULES_FOLDER: &str = "guard-rules";

/// One file of our rules.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    rules: Vec<CommandRule>,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={RULES_FOLDER}");
    if env::var("TARGET")?.ends_with("-linux-gnu") {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(RULES_FOLDER)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();

    let mut rules = Vec::new();
    for path in paths {
        let text = fs::read_to_string(&path)?;
        let file: RuleFile = toml_edit::de::from_str(&text).map_err(|error| format!("{}: {error}", path.display()))?;
        rules.extend(file.rules);
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("rules"), RuleIndex::write(&rules)?)?;
    Ok(())
}
