//! The projects that several of the tests install.

use serde_json::json;

use crate::support::{Repo, checkout};

/// A copy of this project's own plugins, as they are committed.
pub(super) fn our_marketplace() -> Repo {
    let repo = Repo::copy_of(&checkout().join("source-plugin"));
    repo.copy_in(&checkout().join("templates"), "templates");
    repo.copy_in(&checkout().join("generated"), "generated");
    for with_version_marker in ["README.md", "Cargo.toml", "Cargo.lock"] {
        repo.write(with_version_marker, std::fs::read(checkout().join(with_version_marker)).unwrap());
    }
    repo.config(&our_config().to_string())
}

/// One of our plugins as a project of its own, built.
pub(super) fn ours_alone(name: &str) -> Repo {
    let repo = Repo::copy_of(&checkout().join("source-plugin").join(name));
    repo.copy_in(&checkout().join("templates"), "templates");
    let mut config = our_config();
    config.remove("markers");
    config["plugins"].as_table_mut().unwrap().retain(|plugin, _| plugin == name);
    repo.config(&config.to_string()).built()
}

pub(super) fn our_plugin() -> Repo {
    ours_alone("fnd")
}

fn our_config() -> toml_edit::DocumentMut {
    std::fs::read_to_string(checkout().join("fnd-gen.toml")).unwrap().parse().unwrap()
}

/// Our plugin and the probe, built as one marketplace, without the servers that need a network.
pub(super) fn both_plugins() -> Repo {
    let repo = Repo::empty();
    repo.copy_in(&checkout().join("templates"), "templates");
    repo.copy_in(&checkout().join("source-plugin/fnd"), "source-plugin/fnd");
    repo.copy_in(&checkout().join("tests/fixtures/probe"), "source-plugin/probe");

    let manifest_path = "source-plugin/fnd/.claude-plugin/plugin.json";
    let mut manifest = repo.json(manifest_path);
    manifest.as_object_mut().unwrap().remove("mcpServers");
    repo.write(manifest_path, manifest.to_string());

    let entries = ["fnd", "probe"].map(|name| json!({"name": name, "source": format!("./{name}")}));
    let catalog = json!({"name": "both", "owner": {"name": "A"}, "plugins": entries});
    repo.write("source-plugin/.claude-plugin/marketplace.json", catalog.to_string());

    let our_config = our_config().to_string();
    let our_hooks = &our_config[our_config.find("[plugins.fnd.hooks]").unwrap()..];
    repo.config(&format!("[plugins.fnd]\ntools = true\n{our_hooks}\n[plugins.probe.hooks]\nagent-fence = {{}}")).built()
}
