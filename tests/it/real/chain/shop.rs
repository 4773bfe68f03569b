//! A theme developer's machine: our plugin, a small theme with an `origin`, and stand-ins for every service.

use serde_json::json;

use crate::real::plugins::our_plugin;
use crate::support::{MANIFEST, checkout, snapshot};
use crate::user::{User, in_home};

/// What someone has typed into the editor of the shared theme. The repository does not have it.
pub(super) const MERCHANTS_HEADING: &str = "Winter teas are in";
const SERVERS: [&str; 3] = ["atlassian", "figma-dev-mode", "chrome-devtools-mcp"];
const CONFIG: &str = "[environments.dev]\nstore = \"shop\"\ntheme = \"2\"\n";
const SETTINGS: &str = "[foundation]\njira-site = \"teapot.atlassian.net\"\nbase-branch = \"develop\"\n";

pub(super) struct Shop {
    pub(super) user: User,
    /// The folder from which the host runs the plugin.
    pub(super) plugin_root: String,
    /// All the Markdown of the installed plugin.
    pub(super) prose: String,
}

impl Shop {
    pub(super) fn open(host: &str) -> Self {
        let mut user = User::with_real_hosts(our_plugin());
        use_mock_servers(&user);
        set_up_store(&mut user);
        user.install(host);
        let plugin_root = user.plugin_root(host, "fnd");
        let files = snapshot(plugin_root.as_ref()).into_iter();
        let texts = files.filter(|(path, _)| path.ends_with(".md") || path.ends_with(".toml"));
        let prose = texts.map(|(_, (bytes, _))| String::from_utf8(bytes).unwrap()).collect();
        let shop = Self { user, plugin_root, prose };
        shop.clone_theme();
        shop
    }

    fn clone_theme(&self) {
        let repo = &self.user.repo;
        repo.copy_in(&checkout().join("tests/fixtures/theme/base"), &in_home("project"));
        repo.write(&in_home("project/.gitignore"), "shopify.theme.toml\n");
        repo.write(&in_home("project/shopify.theme.toml"), CONFIG);
        repo.write(&in_home("project/.claude/fnd.toml"), SETTINGS);
        self.git(&["switch", "--create", "develop"]);
        self.git(&["add", "."]);
        self.git(&["commit", "--message", "feat: add the theme"]);
        self.git(&["init", "--bare", "../origin.git"]);
        self.git(&["remote", "add", "origin", "../origin.git"]);
        self.git(&["push", "origin", "develop"]);
    }

    #[track_caller]
    pub(super) fn git(&self, arguments: &[&str]) -> String {
        self.user.output_of("git", arguments)
    }

    #[track_caller]
    pub(super) fn read_home(&self, path: &str) -> String {
        self.user.repo.read(&in_home(path))
    }

    /// The absolute path of a file of the theme's checkout.
    pub(super) fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.user.machine.project.display())
    }
}

/// The mocks keep the names of the servers that they stand in for, since the plugin's permission rules name those.
fn use_mock_servers(user: &User) {
    let script = checkout().join("tests/fixtures/theme/services/server.sh");
    let mut manifest = user.repo.json(MANIFEST);
    manifest["mcpServers"] = json!({});
    for server in SERVERS {
        manifest["mcpServers"][server] = json!({"command": "sh", "args": [script, server]});
    }
    user.repo.write(MANIFEST, manifest.to_string());
    user.replace_in("fnd-gen.toml", "\"shopify-dev-mcp\", ", "");
}

fn set_up_store(user: &mut User) {
    let real_cli = user.machine.find("shopify").unwrap();
    user.repo.link(&in_home("store/real-cli"), real_cli.to_str().unwrap());
    for program in ["shopify", "gh"] {
        let stand_in = checkout().join("tests/fixtures").join(program);
        user.repo.link(&in_home(&format!("bin/{program}")), stand_in.to_str().unwrap());
    }
    let home = user.machine.home().unwrap().display().to_string();
    let path = format!("{home}/bin:{}", user.machine.variable("PATH").unwrap().display());
    user.set_variable("PATH", path);
    user.set_variable("SHOPIFY_CLI_NO_ANALYTICS", "1");

    user.repo.write(&in_home("store/answer"), r#"{"shop": {"name": "Teapot"}}"#);
    for (id, name, role) in [(1, "Live", "live"), (2, "Shared", "unpublished")] {
        let theme = in_home(&format!("store/themes/{id}"));
        user.repo.write(&format!("{theme}/name"), name);
        user.repo.write(&format!("{theme}/role"), role);
        user.repo.copy_in(&checkout().join("tests/fixtures/theme/base"), &format!("{theme}/files"));
        user.replace_in(&format!("{theme}/files/templates/index.json"), "Tea for every hour", MERCHANTS_HEADING);
    }
}
