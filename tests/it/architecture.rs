//! The invariants of docs/ARCHITECTURE.md that can be read off the code.

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;

use crate::support::{checkout, snapshot};

/// Highest first. A module may import only from the rows below its own.
const LAYERS: [&[&str]; 9] = [
    &["fuzz"],
    &["hosts"],
    &["generator", "tools"],
    &["runtime"],
    &["state"],
    &["project"],
    &["analysis"],
    &["protocol"],
    &["base"],
];

/// The same within the generator.
const GENERATOR_LAYERS: [&[&str]; 18] = [
    &["registry"],
    &["cli"],
    &["adopt"],
    &["verify"],
    &["release"],
    &["team"],
    &["install"],
    &["fetch"],
    &["rig"],
    &["plan"],
    &["stamp"],
    &["render"],
    &["translate"],
    &["source"],
    &["model"],
    &["tree"],
    &["diagnostic"],
    &["per_host"],
];

/// A module's path from the crate's root, such as `["state", "session"]`.
type Module = Vec<String>;

/// Each Rust file below `src/`, without its tests.
fn sources() -> BTreeMap<String, String> {
    let mut sources = BTreeMap::new();
    for (path, (bytes, _)) in snapshot(&checkout().join("src")) {
        let is_test = path.ends_with("tests.rs") || path.contains("/tests/");
        if path.ends_with(".rs") && !is_test {
            let text = String::from_utf8(bytes).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            sources.insert(path, code.to_owned());
        }
    }
    sources
}

fn files_with(needles: &[&str], within: &str) -> Vec<String> {
    let mut files = sources();
    files.retain(|path, text| path.starts_with(within) && needles.iter().any(|needle| text.contains(needle)));
    files.into_keys().collect()
}

fn module_of(file: &str) -> Module {
    let path = file.trim_end_matches(".rs").trim_end_matches("/mod");
    path.split('/').map(str::to_owned).collect()
}

/// The paths that a file's code names, from the crate's root. `use a::{b, c}` gives `a::b` and `a::c`.
fn paths_named(module: &Module, text: &str) -> Vec<Module> {
    let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = Regex::new(r"pub\([^)]*\)").unwrap().replace_all(&code.join("\n"), "pub").into_owned();
    let path_pattern = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut paths = Vec::new();
    for found in path_pattern.captures_iter(&code) {
        let members = found.get(2).map_or("self", |group| group.as_str());
        assert!(!members.contains('{'), "{module:?} nests its imports, which this test cannot follow");
        for member in members.split(',').filter_map(|member| member.split_whitespace().next()) {
            let mut path = module.clone();
            for name in found[1].split("::").chain(member.split("::")) {
                match name {
                    "crate" => path.clear(),
                    "super" => drop(path.pop()),
                    "self" => {}
                    _ => path.push(name.to_owned()),
                }
            }
            paths.push(path);
        }
    }
    paths
}

/// Which of a folder's modules import which others. An import of a file deep inside a module counts for that module.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The imports within each folder. The crate's root is the folder with the empty path.
fn imports_by_folder(sources: &BTreeMap<String, String>) -> BTreeMap<Module, Imports> {
    let modules: BTreeSet<Module> = sources.keys().map(|file| module_of(file)).collect();
    let mut folders: BTreeMap<Module, Imports> = BTreeMap::new();
    for (file, text) in sources.iter().filter(|(file, _)| *file != "lib.rs" && !file.starts_with("bin/")) {
        let importer = module_of(file);
        for path in paths_named(&importer, text) {
            let shared = importer.iter().zip(&path).take_while(|(a, b)| a == b).count();
            let names_a_sibling = shared < importer.len() && shared < path.len() && modules.contains(&path[..=shared]);
            if names_a_sibling {
                let imports = folders.entry(importer[..shared].to_vec()).or_default();
                imports.entry(importer[shared].clone()).or_default().insert(path[shared].clone());
            }
        }
    }
    folders
}

/// The modules that lie on a cycle, or on a path between two.
fn in_cycles(mut imports: Imports) -> Vec<String> {
    loop {
        let before = imports.clone();
        imports.retain(|module, imported| {
            let is_imported = before.values().any(|others| others.contains(module));
            is_imported && imported.iter().any(|other| before.contains_key(other))
        });
        if imports.len() == before.len() {
            return imports.into_keys().collect();
        }
    }
}

fn assert_downward(imports: &Imports, layers: &[&[&str]]) {
    let level = |module: &str| {
        let row = layers.iter().position(|row| row.contains(&module));
        row.unwrap_or_else(|| panic!("`{module}` is in no layer"))
    };
    for (importer, imported) in imports {
        for module in imported {
            assert!(level(importer) < level(module), "{importer} imports {module}");
        }
    }
}

#[test]
fn imports_run_downward() {
    let folders = imports_by_folder(&sources());
    assert_downward(&folders[&Module::new()], &LAYERS);
    assert_downward(&folders[&module_of("generator")], &GENERATOR_LAYERS);
    assert_eq!(files_with(&["ureq::"], ""), ["tools/http.rs"]);
}

#[test]
fn no_folder_has_an_import_cycle() {
    let mut cycles = BTreeMap::new();
    for (folder, imports) in imports_by_folder(&sources()) {
        cycles.insert(folder.join("/"), in_cycles(imports));
    }
    cycles.retain(|_, modules| !modules.is_empty());
    assert_eq!(cycles, BTreeMap::new());
}

#[test]
fn a_cycle_is_found_however_it_is_spelled() {
    let sources = [
        ("state/mod.rs", ""),
        ("state/log.rs", "use super::{\n    session,\n    spill,\n};"),
        ("state/session/mod.rs", ""),
        ("state/session/file.rs", "fn save() { crate::state::log::append() }"),
        ("state/spill.rs", "// use super::log;"),
    ];
    let sources = sources.map(|(file, text)| (file.to_owned(), text.to_owned())).into();
    let imports = imports_by_folder(&sources).remove(&module_of("state")).unwrap();
    assert_eq!(in_cycles(imports), ["log", "session"]);
}

#[test]
fn only_the_command_line_prints() {
    let printers = files_with(&["println!", "anstream::", "io::stdout", "io::stderr"], "generator/");
    assert_eq!(printers, ["generator/cli/print.rs"]);
}

/// What code names when it reads the disk or the environment, or starts a program.
const OUTSIDE_WORLD: [&str; 6] = ["std::fs", "std::env", "std::process", ".exists()", ".is_dir()", ".is_file()"];

#[test]
fn translating_and_rendering_are_pure() {
    let mut layers = ["generator/translate", "generator/render", "generator/model"].map(str::to_owned).to_vec();
    layers.extend(host_folders().iter().map(|host| format!("hosts/{host}/translate")));
    for layer in layers {
        assert_eq!(files_with(&OUTSIDE_WORLD, &layer), [""; 0]);
        assert_eq!(files_with(&["std::time", "CARGO_PKG"], &layer), [""; 0]);
    }
}

#[test]
fn only_one_module_knows_the_operating_system() {
    let users = files_with(&["std::os::", "rustix", "cfg(unix", "cfg(windows", "cfg!(windows", "target_os"], "");
    assert!(!users.is_empty() && users.iter().all(|file| file.starts_with("base/system/")), "{users:?}");
    assert_eq!(files_with(&[".canonicalize()", "fs::canonicalize"], ""), [""; 0], "use `paths::canonical`");
}

#[test]
fn analysis_reads_nothing_but_its_text() {
    assert_eq!(files_with(&OUTSIDE_WORLD, "analysis/"), [""; 0]);
}

/// The names of the folders in `src/hosts/`.
fn host_folders() -> BTreeSet<String> {
    let files = sources().into_keys();
    files.filter_map(|file| Some(file.strip_prefix("hosts/")?.split_once('/')?.0.to_owned())).collect()
}

/// The help texts that name a host: all are in the config's schema.
const HELP_TEXTS: [&str; 2] =
    ["On OpenCode and Kilo CLI, deny the plainest bypasses", "The servers that Cursor's `mcp.pruned.json` keeps"];

/// Whether `word` stands in the line in any case, alone or as a part of a name such as `a_word` or `SomeWord`.
fn has_word(line: &str, word: &str) -> bool {
    let capitals = word.to_uppercase();
    let spellings = [
        format!("(^|[^A-Za-z]){word}([^a-z]|$)"),
        format!("(^|[^A-Za-z]){capitals}([^A-Za-z]|$)"),
        // Only the second letter must be small, so that `OpenCode` is found too.
        format!("{}{}(?i:{})([^a-z]|$)", &capitals[..1], &word[1..2], &word[2..]),
    ];
    line.to_lowercase().contains(word) && Regex::new(&spellings.join("|")).unwrap().is_match(line)
}

#[test]
fn a_hosts_name_is_found_in_any_spelling_but_not_inside_a_word() {
    for line in ["// Zed does", "ZED_HOME", "is_zed()", "struct ForZed;", "\".zed-plugin\""] {
        assert!(has_word(line, "zed"), "{line}");
    }
    assert!(!has_word("serialized, SIZED, ZEDS and Zedekiah", "zed"));
}

#[test]
fn only_a_hosts_own_folder_names_it() {
    let mut hosts = host_folders();
    // Claude Code is also the source's format.
    assert!(hosts.remove("claude") && !hosts.is_empty());
    let mut mentions = Vec::new();
    for (file, text) in sources().iter().filter(|(file, _)| !file.starts_with("hosts/")) {
        for line in text.lines() {
            let names_a_host = hosts.iter().any(|host| has_word(line, host));
            if names_a_host && !HELP_TEXTS.iter().any(|help| line.contains(help)) {
                mentions.push(format!("{file}: {}", line.trim()));
            }
        }
    }
    assert_eq!(mentions, [""; 0]);
}

#[test]
fn stand_ins_do_not_use_the_codecs() {
    let mut users = files_with(&["::wire", "::codec", ".codec()"], "hosts/");
    users.retain(|file| file.ends_with("/standin.rs"));
    assert_eq!(users, [""; 0]);
    assert_eq!(files_with(&["::codec", ".codec()"], "generator/verify/"), [""; 0]);
}

#[test]
fn one_module_knows_the_yaml_library() {
    assert_eq!(files_with(&["serde_saphyr"], ""), ["generator/source/yaml.rs"]);
}
