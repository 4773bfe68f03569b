//! The rails and the memory on the real hosts.

use super::{install, new_user, sealed};
use crate::rig::{Claude, Codex, Driver, Opencode, Script, Step};
use crate::support::{Repo, component};

/// The requests at a stop that reached the model.
fn keeps_a_secret_off_disk(driver: &dyn Driver) -> usize {
    let repo = Repo::plugin(&[("skills/a/SKILL.md", &component("", "A"))]);
    let repo = repo.config(
        "[plugins.demo.hooks]\nsecret-guard = {}\nmemory = {}\nquality-gate = {}\ncheckpoint = {}\nskill-index = {}",
    );
    let machine = new_user(&repo);
    install(&repo, &machine, driver.program());
    let files = [(".handoff/STATUS.md", "STATUS-MARK"), ("src/CONTEXT.md", "CONTEXT-MARK"), ("package.json", "{}")];
    files.iter().for_each(|(path, text)| repo.write(&format!("../home/project/{path}"), text));
    let write = |name: &str, content: String| Step::Write {
        path: machine.project.join(name).to_str().unwrap().into(),
        content,
    };
    let main = vec![
        write("src/pay.js", format!("key = 'sk_{}_51Hq8ZbLkd93mAq0Pz7vW2xT'", "live")),
        write("src/cart.js", "fine".into()),
    ];
    let session = driver.session(&machine, &Script { prompt: "go".into(), main, ..Script::default() }).unwrap();
    assert_eq!(
        ["src/pay.js", "src/cart.js", ".git/refs/fnd/checkpoints/main/1"]
            .map(|file| machine.project.join(file).exists()),
        [false, true, true]
    );
    for heard in ["a Stripe live key", "STATUS-MARK", "CONTEXT-MARK", "a: Does a thing"] {
        assert!(session.told().contains(heard), "{heard}: {}", session.output);
    }
    let is_nudged = |request: &&serde_json::Value| {
        ["Code has changed (src/cart.js)", "This session changed src/cart.js"]
            .iter()
            .all(|item| request.to_string().contains(item))
    };
    session.main.iter().filter(is_nudged).count()
}

#[test]
#[ignore = "real hosts"]
fn on_claude() {
    sealed(|| assert_eq!(keeps_a_secret_off_disk(&Claude), 1));
}

#[test]
#[ignore = "real hosts"]
fn on_codex() {
    sealed(|| assert_eq!(keeps_a_secret_off_disk(&Codex), 1));
}

/// `opencode run` may exit before a hook can send the model back, so the request arrives once at most.
#[test]
#[ignore = "real hosts"]
fn on_opencode() {
    sealed(|| assert!(keeps_a_secret_off_disk(&Opencode) <= 1));
}
