//! Tests of all the hosts together.

mod codecs;
mod made_up_host;

use super::{GENERATOR, RUNTIME};
use crate::generator::model::Catalog;
use crate::protocol::{Host, register_hosts};

/// The registered host with this id.
fn host(id: &str) -> Host {
    all_hosts().find(|host| host.id() == id).expect("the host is registered")
}

fn all_hosts() -> impl Iterator<Item = Host> {
    register_hosts(RUNTIME);
    Host::all()
}

#[test]
fn the_two_registries_list_the_same_hosts() {
    let runtime: Vec<_> = RUNTIME.iter().map(|host| host.id).collect();
    let generator: Vec<_> = GENERATOR.iter().map(|support| support.host.id).collect();
    assert_eq!(runtime, generator);
}

#[test]
fn each_hosts_facts_agree_with_its_code() {
    for support in GENERATOR {
        let host = host(support.host.id);
        assert_eq!(support.probe.is_some(), host.facts().tested_version.is_some(), "{host}");
        assert_eq!(support.settings.is_none(), host.is_native(), "{host}");

        let has_catalog_path = host.facts().plugins.catalog.is_some();
        let empty = Catalog { name: "demo".to_owned(), ..Catalog::default() };
        assert_eq!(support.translator.catalog(&empty, &[]).is_some(), has_catalog_path, "{host}");
        assert!(has_catalog_path || support.installer.marketplace().is_none(), "{host}");
    }
}

#[test]
fn the_default_targets_are_those_of_the_first_release() {
    let defaults: Vec<_> = all_hosts().filter(|host| host.facts().is_default_target).map(Host::id).collect();
    assert_eq!(defaults, ["claude", "cursor", "codex", "opencode"]);
}
