//! The rails and the memory on the real hosts.

use serde_json::Value;

use super::sealed;
use crate::rig::{Claude, Codex, Driver, OPENCODE, Step, Transcript};
use crate::support::{Repo, component};
use crate::user::{User, in_home};

const CONFIG: &str =
    "[plugins.demo.hooks]\nsecret-guard = {}\nmemory = {}\nquality-gate = {}\ncheckpoint = {}\nskill-index = {}";

/// Runs a session that writes a secret and a harmless file, and checks what each hook did before the stop.
fn checked_session(driver: &dyn Driver) -> Transcript {
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "A"))]).config(CONFIG);
    let user = User::with_install(repo, driver.program());
    user.repo.write(&in_home("project/.handoff/STATUS.md"), "STATUS-MARK");
    user.repo.write(&in_home("project/src/CONTEXT.md"), "CONTEXT-MARK");
    user.repo.write(&in_home("project/package.json"), "{}");

    // The key is put together here, so that no scanner finds one in this file.
    let secret = format!("key = 'sk_{}_51Hq8ZbLkd93mAq0Pz7vW2xT'", "live");
    let steps = vec![write(&user, "src/pay.js", &secret), write(&user, "src/cart.js", "fine")];
    let session = user.session(driver, "go", steps);
    assert!(!user.project_has("src/pay.js"));
    assert!(user.project_has("src/cart.js"));
    assert!(user.project_has(".git/refs/fnd/checkpoints/main/1"));
    for note in ["a Stripe live key", "STATUS-MARK", "CONTEXT-MARK", "a: Does a thing"] {
        assert!(session.main_text().contains(note), "{note}: {}", session.output);
    }
    session
}

fn write(user: &User, path: &str, content: &str) -> Step {
    let path = user.machine.project.join(path);
    Step::Write { path: path.to_str().unwrap().into(), content: content.into() }
}

/// How many requests carry what the quality gate and the memory ask for at a stop.
fn requests_after_stop(session: &Transcript) -> usize {
    session.main.iter().filter(|request| has_both_reminders(request)).count()
}

fn has_both_reminders(request: &Value) -> bool {
    let text = request.to_string();
    text.contains("Code has changed (src/cart.js)") && text.contains("This session changed src/cart.js")
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    sealed(|| assert_eq!(requests_after_stop(&checked_session(&Claude)), 1));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| assert_eq!(requests_after_stop(&checked_session(&Codex)), 1));
}

/// `opencode run` may exit before a hook can send the model back, so the request arrives once at most.
#[test]
#[ignore = "real hosts"]
fn on_opencode() {
    sealed(|| assert!(requests_after_stop(&checked_session(&OPENCODE)) <= 1));
}
