//! A skill of our plugin can run both of its programs.

use std::path::Path;

use serde_json::json;

use super::plugins::both_plugins;
use super::sealed;
use crate::rig::{Claude, Codex, Driver, OPENCODE, Step};
use crate::user::{User, in_home};

/// The prompt and the steps load the skill. In a second session, the model runs the commands as the skill showed them.
fn runs_both(driver: &dyn Driver, prompt: &str, steps: Vec<Step>) {
    let user = User::with_install(both_plugins(), driver.program());
    user.repo.write(&in_home("project/layout/theme.liquid"), "");
    let skill = user.session(driver, prompt, steps).main_text();

    let commands = vec![as_shown(&skill, "fnd-tools\" profile"), as_shown(&skill, "fnd-hook\" --version")];
    let session = user.session(driver, "go", commands);
    let text = session.main_text();
    assert!(text.contains("profile=theme"), "{}", session.output);
    assert!(text.contains(concat!("fnd-hook ", env!("CARGO_PKG_VERSION"))), "{}", session.output);
}

/// The command `sh "ROOT/libexec/ENDING`, with the root that the skill's text gives.
fn as_shown(skill: &str, ending: &str) -> Step {
    let tail = format!("/libexec/{ending}");
    let (before_tail, _) = skill.rsplit_once(&tail).unwrap_or_else(|| panic!("no {ending} in {skill}"));
    let (_, shown_root) = before_tail.rsplit_once("sh \"").unwrap();
    // On Codex the path leads from the skill's file.
    let root = Path::new(skill_folder(skill).unwrap_or("")).join(shown_root);
    Step::Shell(format!("sh \"{}{tail}", root.display()))
}

/// The skill's folder, which only Codex tells the model.
fn skill_folder(skill: &str) -> Option<&str> {
    let (_, from_path) = skill.rsplit_once("<path>")?;
    let (folder, _) = from_path.split_once("/SKILL.md")?;
    Some(folder)
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    sealed(|| runs_both(&Claude, "/fnd:smoke-test", Vec::new()));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| runs_both(&Codex, "$fnd:smoke-test", Vec::new()));
}

#[test]
#[ignore = "real hosts"]
fn on_opencode() {
    let load_skill = Step::Tool { name: "skill", input: json!({"name": "fnd:smoke-test"}) };
    sealed(|| runs_both(&OPENCODE, "go", vec![load_skill]));
}
