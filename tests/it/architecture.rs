//! The invariants of docs/ARCHITECTURE.md that can be read off the code.

use crate::support::{checkout, snapshot};

/// Highest first. A module may import only from those after it.
const GENERATOR_LAYERS: [&str; 13] = [
    "cli",
    "verify",
    "release",
    "install",
    "rig",
    "plan",
    "stamp",
    "render",
    "host",
    "source",
    "model",
    "tree",
    "diagnostic",
];

fn sources() -> Vec<(String, String)> {
    snapshot(&checkout().join("src"))
        .into_iter()
        .map(|(path, (bytes, _))| (path, String::from_utf8(bytes).unwrap()))
        .collect()
}

fn files_with(needles: &[&str], within: &str) -> Vec<String> {
    let has = |text: &str| needles.iter().any(|needle| text.contains(needle));
    sources().into_iter().filter(|(path, text)| path.starts_with(within) && has(text)).map(|(path, _)| path).collect()
}

#[test]
fn imports_run_downward() {
    for (level, layer) in GENERATOR_LAYERS.iter().enumerate() {
        for higher in &GENERATOR_LAYERS[..level] {
            let upward = files_with(
                &[&format!("generator::{higher}"), &format!("super::super::{higher}")],
                &format!("generator/{layer}"),
            );
            let from_top = [".rs", "/mod.rs"]
                .map(|top| files_with(&[&format!("super::{higher}")], &format!("generator/{layer}{top}")));
            assert_eq!([upward, from_top.concat()].concat(), [""; 0], "{layer} imports {higher}");
        }
    }
    // A group would hide its members from the searches above.
    assert_eq!(files_with(&["crate::{", "generator::{", "super::super::{", "crate::tools"], "generator/"), [""; 0]);
    assert_eq!(files_with(&["crate::{"], ""), [""; 0]);
    assert_eq!(files_with(&["crate::generator", "crate::runtime", "crate::tools"], "protocol/"), [""; 0]);
    assert_eq!(files_with(&["crate::generator", "crate::tools"], "runtime/"), [""; 0]);
    assert_eq!(files_with(&["crate::generator"], "tools/"), [""; 0]);
    assert_eq!(files_with(&["ureq::"], ""), ["tools/http.rs"]);
}

#[test]
fn only_the_command_line_prints() {
    let printers = files_with(&["println!", "anstream::", "io::stdout", "io::stderr"], "generator/");
    assert_eq!(printers, ["generator/cli/print.rs"]);
}

#[test]
fn translating_and_rendering_are_pure() {
    for layer in ["generator/host", "generator/render", "generator/model"] {
        assert_eq!(files_with(&["std::fs", "std::env", "std::time", "std::process", "CARGO_PKG"], layer), [""; 0]);
    }
}

#[test]
fn one_module_knows_the_yaml_library() {
    assert_eq!(files_with(&["serde_saphyr"], ""), ["generator/source/yaml.rs"]);
}
