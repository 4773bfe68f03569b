//! What only Kilo needs of its loader.

use super::sealed;
use super::user::shell;
use crate::rig::{KILO, Step};
use crate::support::{Repo, component};
use crate::user::User;

#[test]
#[ignore = "real hosts"]
fn a_long_agent_outlives_a_reload_of_the_config_and_commands_still_start() {
    sealed(|| {
        // The text is longer than one variable of a program's environment may be.
        let agent = component("", &format!("THE-SCOUT {}", "looks around. ".repeat(15_000)));
        let user = User::with_install(Repo::plugin(&[("agents/scout.md", &agent)]), "kilo");
        let steps = vec![
            shell(r#"echo '{"permission": {"webfetch": "allow"}}' > ~/.config/kilo/kilo.json; sleep 2"#),
            shell("touch ran"),
            Step::Spawn { agent: "demo:scout".into() },
        ];
        let session = user.session(&KILO, "go", steps);
        assert!(user.project_has("ran"), "{}", session.output);
        assert!(session.subagent_text().contains("THE-SCOUT"), "{}", session.output);
    });
}
