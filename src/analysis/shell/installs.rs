//! Finds the packages that a command would fetch from a registry by their names.

use super::options::{self, ValueOptions};
use super::script::{Command, UNKNOWN};

const NPM_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "wCF",
    &[
        "registry",
        "prefix",
        "workspace",
        "filter",
        "tag",
        "cwd",
        "dir",
        "omit",
        "include",
        "loglevel",
        "cache",
        "userconfig",
    ],
);
const PIP_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "rceitfpG",
    &[
        "requirement",
        "requirements",
        "constraint",
        "editable",
        "index-url",
        "default-index",
        "extra-index-url",
        "index",
        "find-links",
        "target",
        "prefix",
        "root",
        "python",
        "group",
        "optional",
        "extra",
        "extras",
        "source",
        "platform",
        "python-version",
        "only-binary",
        "no-binary",
        "upgrade-strategy",
        "cache-dir",
        "proxy",
        "timeout",
        "trusted-host",
        "package",
        "project",
        "directory",
    ],
);
const CARGO_OPTIONS: ValueOptions = ValueOptions::short_and_long(
    "Fpj",
    &[
        "features",
        "package",
        "rename",
        "registry",
        "index",
        "git",
        "path",
        "version",
        "vers",
        "target",
        "manifest-path",
        "root",
        "bin",
        "profile",
    ],
);
/// With one of these, a name may come from somewhere other than the one registry.
const OTHER_SOURCES: [&str; 8] =
    ["extra-index-url", "index", "find-links", "no-index", "source", "git", "path", "offline"];

/// The packages that one command installs.
pub(crate) struct Install {
    /// `npm`, `pypi` or `crates`.
    pub(crate) ecosystem: &'static str,
    pub(crate) names: Vec<String>,
    /// The registry's address, if the command or its environment gives one.
    pub(crate) registry: Option<String>,
}

/// Reads `command` as an install by npm, pnpm, yarn, bun, pip, uv, pipx, poetry or cargo.
pub(crate) fn install_by(command: &Command) -> Option<Install> {
    let (ecosystem, arguments) = ecosystem_of(command)?;
    let (value_options, registry_flags, registry_variable): (_, &[&str], _) = match ecosystem {
        "npm" => (NPM_OPTIONS, &["registry"], "npm_config_registry"),
        "pypi" => (PIP_OPTIONS, &["i", "index-url", "default-index"], "PIP_INDEX_URL"),
        _ => (CARGO_OPTIONS, &[], ""),
    };
    let parsed = options::parse(arguments, value_options);
    let names_other_registry = ecosystem == "crates" && parsed.has(&["registry"]);
    if parsed.has(&OTHER_SOURCES) || (ecosystem == "pypi" && parsed.has(&["f"])) || names_other_registry {
        return None;
    }
    let specs = match parsed.operands.as_slice() {
        ["pip" | "tool", "install", specs @ ..] | ["global", "add", specs @ ..] => specs,
        ["install" | "i" | "add", specs @ ..] => specs,
        _ => return None,
    };
    let from_environment = command.env.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(registry_variable));
    let registry = parsed.first_value(registry_flags).or(from_environment.map(|(_, value)| value.as_str()));
    if registry.is_some_and(|address| address.contains(UNKNOWN)) {
        return None;
    }
    let names = specs.iter().filter_map(|spec| name_in(ecosystem, spec)).map(str::to_owned).collect();
    Some(Install { ecosystem, names, registry: registry.map(str::to_owned) })
}

fn ecosystem_of(command: &Command) -> Option<(&'static str, &[String])> {
    let program = command.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    match (program, command.arguments()) {
        ("npm" | "pnpm" | "yarn" | "bun", arguments) => Some(("npm", arguments)),
        ("pip" | "pipx" | "uv" | "poetry" | "pdm", arguments) => Some(("pypi", arguments)),
        ("python" | "py", [flag, module, arguments @ ..]) if flag == "-m" && module == "pip" => {
            Some(("pypi", arguments))
        }
        ("cargo", arguments) => Some(("crates", arguments)),
        _ => None,
    }
}

/// The name in `left-pad@1`, `@scope/name` or `requests[socks]>=2`. A path, an address and an archive have none.
fn name_in<'a>(ecosystem: &str, spec: &'a str) -> Option<&'a str> {
    let is_archive = [".tgz", ".tar.gz", ".whl", ".zip"].iter().any(|ending| spec.ends_with(ending));
    if spec.starts_with('.') || spec.contains([':', '\\', UNKNOWN]) || is_archive {
        return None;
    }
    let scope_length = if ecosystem == "npm" && spec.starts_with('@') { spec.find('/')? + 1 } else { 0 };
    let rest = &spec[scope_length..];
    let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(rest.len());
    let is_path = rest[length..].starts_with('/');
    (length > 0 && !is_path).then_some(&spec[..scope_length + length])
}
