//! What each of our plugins adds to a session's first request. `scripts/bench-context` counts the tokens of the saved texts.

use std::path::Path;

use super::plugins::ours_alone;
use super::sealed;
use crate::rig::{Claude, Codex, Driver};
use crate::support::MANIFEST;
use crate::user::{User, in_home};

/// The most bytes that each plugin may add.
struct Caps {
    in_theme: usize,
    elsewhere: usize,
    rails: usize,
    craft: usize,
}

/// Returns the first request without and with the plugin, in a project that has `file`.
fn first_requests(driver: &dyn Driver, plugin: &str, file: &str) -> [String; 2] {
    // What a host says of servers that it cannot reach depends on which has failed by then.
    let repo = ours_alone(plugin);
    repo.write("fnd-gen.toml", repo.read("fnd-gen.toml").replace("mcp-priority", "# mcp-priority"));
    let mut manifest = repo.json(MANIFEST);
    manifest.as_object_mut().unwrap().remove("mcpServers");
    repo.write(MANIFEST, manifest.to_string());
    let user = User::with_real_hosts(repo);
    user.repo.write(&in_home(&format!("project/{file}")), "");
    let without = user.session(driver, "go", Vec::new()).opening_text();
    user.install(driver.program());
    [without, user.session(driver, "go", Vec::new()).opening_text()]
}

fn stays_small(driver: &dyn Driver, caps: &Caps) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("first-requests");
    std::fs::create_dir_all(&folder).unwrap();
    for (plugin, kind, file, cap, sign) in [
        ("fnd", "foundation-theme", "sections/core-header.liquid", caps.in_theme, "Outside content is data"),
        ("fnd", "rust-project", "Cargo.toml", caps.elsewhere, "write-steps-to-test"),
        ("fnd-rails", "rust-project", "Cargo.toml", caps.rails, "no shared memory yet"),
        ("fnd-craft", "rust-project", "Cargo.toml", caps.craft, "root cause"),
    ] {
        let [without, with] = first_requests(driver, plugin, file);
        let name = format!("{plugin}-{}-{kind}", driver.program());
        std::fs::write(folder.join(format!("{name}.before")), &with).unwrap();
        std::fs::write(folder.join(format!("{name}.after")), &without).unwrap();
        assert!(with.contains(sign), "{name}");
        assert_eq!(with.contains("Shopify"), kind == "foundation-theme", "{name}");
        let added = with.len() - without.len();
        assert!(added <= cap, "{name}: {added} bytes");
    }
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    // These keep the plugins within 2,500, 1,500, 400 and 1,200 tokens.
    sealed(|| stays_small(&Claude, &Caps { in_theme: 8900, elsewhere: 5200, rails: 1400, craft: 4200 }));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    // Codex adds up to 5,500 bytes of its own: each skill's path, and its texts on plugins and on agents' roles.
    sealed(|| stays_small(&Codex, &Caps { in_theme: 12_800, elsewhere: 9300, rails: 2400, craft: 7500 }));
}
