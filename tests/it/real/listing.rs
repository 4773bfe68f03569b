//! With a whole marketplace installed, each host beyond the default ones lists every skill and agent of the source, or
//! the build has named the loss. `loading.rs` has the default hosts.

use std::collections::BTreeSet;

use super::loading::Components;
use super::sealed;
use crate::corpus::MARKETPLACES;
use crate::rig::json::items;
use crate::rig::{Cline, Copilot, Driver, Gemini, KILO, Kimi, Pi, Qwen};
use crate::support::{Repo, shared};
use crate::user::User;

/// Whether a host's `listed` name stands for the component `PLUGIN:NAME`.
///
/// A host joins the two parts in its own way, and a name that starts with the plugin's does not get it twice. A name
/// that is too long for the host is cut, and ends in a hash.
fn is_name_of(listed: &str, component: &str) -> bool {
    let (plugin, name) = component.split_once(':').unwrap();
    let listed = listed.replace(':', "-");
    let mut spellings = vec![format!("{plugin}-{name}")];
    if name.starts_with(plugin) {
        spellings.push(name.to_owned());
    }
    let (start, last_word) = listed.rsplit_once('-').unwrap_or_default();
    let ends_in_hash = last_word.len() >= 6 && last_word.chars().all(|c| c.is_ascii_hexdigit());
    let is_cut = |spelling: &String| ends_in_hash && spelling.len() > listed.len() && spelling.starts_with(start);
    spellings.contains(&listed) || spellings.iter().any(is_cut)
}

/// Those of `components` that no listed name stands for. Each listed name counts once.
fn unlisted(components: &BTreeSet<String>, mut listed: Vec<String>) -> Vec<String> {
    let mut missing = Vec::new();
    for component in components {
        match listed.iter().position(|name| is_name_of(name, component)) {
            Some(index) => drop(listed.swap_remove(index)),
            None => missing.push(component.clone()),
        }
    }
    missing
}

fn lists_the_corpus(driver: &dyn Driver) {
    let host = driver.program();
    for marketplace in MARKETPLACES {
        let repo = Repo::copy_of(&shared().join("corpus").join(marketplace)).config(&format!("targets = ['{host}']"));
        let source = Components::of(&repo);
        let report = repo.report("build");
        let user = User::with_install(repo, host);
        let session = user.session(driver, "go", Vec::new());
        let loaded = driver.session_inventory(&user.machine, &session).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
        assert_eq!(unlisted(&source.agents, loaded.agents), [""; 0]);

        // A skill that only the user may invoke becomes a command on some hosts, or is kept from the model's list.
        for skill in unlisted(&source.skills, [loaded.skills, loaded.commands].concat()) {
            let (plugin, name) = skill.split_once(':').unwrap();
            let file = format!("skills/{name}/SKILL.md");
            let mut losses = items(&report["losses"]).filter(|loss| loss["plugin"] == plugin && loss["file"] == file);
            assert!(losses.any(|loss| loss["code"] == "invocation"), "{skill} is not listed, and no loss says so");
        }
    }
}

#[test]
#[ignore = "real hosts"]
fn copilot_lists_the_corpus() {
    sealed(|| lists_the_corpus(&Copilot));
}

#[test]
#[ignore = "real hosts"]
fn gemini_lists_the_corpus() {
    sealed(|| lists_the_corpus(&Gemini));
}

#[test]
#[ignore = "real hosts"]
fn qwen_lists_the_corpus() {
    sealed(|| lists_the_corpus(&Qwen));
}

#[test]
#[ignore = "real hosts"]
fn kilo_lists_the_corpus() {
    sealed(|| lists_the_corpus(&KILO));
}

#[test]
#[ignore = "real hosts"]
fn pi_lists_the_corpus() {
    sealed(|| lists_the_corpus(&Pi));
}

#[test]
#[ignore = "real hosts"]
fn kimi_lists_the_corpus() {
    sealed(|| lists_the_corpus(&Kimi));
}

#[test]
#[ignore = "real hosts"]
fn cline_lists_the_corpus() {
    sealed(|| lists_the_corpus(&Cline));
}
