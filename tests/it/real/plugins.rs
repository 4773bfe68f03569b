//! The projects that several of the tests install.

use serde_json::json;

use crate::support::{Repo, checkout};

/// A copy of this project's own plugin, as it is committed.
pub(super) fn our_plugin() -> Repo {
    let repo = Repo::copy_of(&checkout().join("source-plugin"));
    repo.copy_in(&checkout().join("templates"), "templates");
    repo.copy_in(&checkout().join("generated"), "generated");
    for with_version_marker in ["README.md", "Cargo.toml", "Cargo.lock"] {
        repo.write(with_version_marker, std::fs::read(checkout().join(with_version_marker)).unwrap());
    }
    repo.config(&std::fs::read_to_string(checkout().join("fnd-gen.toml")).unwrap())
}

/// Our plugin and the probe, built as one marketplace, without the servers that need a network.
pub(super) fn both_plugins() -> Repo {
    let repo = our_plugin();
    repo.remove("source-plugin");
    repo.copy_in(&checkout().join("source-plugin"), "source-plugin/fnd");
    repo.copy_in(&checkout().join("tests/fixtures/probe"), "source-plugin/probe");

    let manifest_path = "source-plugin/fnd/.claude-plugin/plugin.json";
    let mut manifest = repo.json(manifest_path);
    manifest.as_object_mut().unwrap().remove("mcpServers");
    repo.write(manifest_path, manifest.to_string());

    let entries = ["fnd", "probe"].map(|name| json!({"name": name, "source": format!("./{name}")}));
    let catalog = json!({"name": "both", "owner": {"name": "A"}, "plugins": entries});
    repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());

    let our_config = repo.read("fnd-gen.toml");
    let our_hooks = &our_config[our_config.find("[plugins.fnd.hooks]").unwrap()..];
    repo.config(&format!("[plugins.fnd]\ntools = true\n{our_hooks}\n[plugins.probe.hooks]\nagent-fence = {{}}")).built()
}
