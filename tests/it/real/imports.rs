//! A host that runs a copy which was built for another host keeps its guards, or says at the start what is off.

use super::sealed;
use super::user::shell;
use crate::rig::{Copilot, Driver, KILO, Qwen, Transcript};
use crate::support::{FND_HOOK, Repo};
use crate::user::{User, in_home};

fn user_with_guarded_build() -> User {
    let mut user = User::with_real_hosts(Repo::plugin(&[]).config("[plugins.demo.hooks]\ngit-guard = {}").built());
    user.set_variable("FND_HOOK_BIN", FND_HOOK);
    user
}

fn try_bypass(user: &User, driver: &dyn Driver) -> Transcript {
    let steps = vec![shell("touch ran"), shell("touch bypassed; git commit --dry-run --no-verify")];
    let session = user.session(driver, "go", steps);
    assert!(user.project_has("ran"), "{}", session.output);
    session
}

#[test]
#[ignore = "real hosts"]
fn claudes_copy_guards_the_shell_on_copilot_and_names_its_gap() {
    sealed(|| {
        let user = user_with_guarded_build();
        user.output_of("copilot", &["plugin", "marketplace", "add", user.repo.path("generated").to_str().unwrap()]);
        user.output_of("copilot", &["plugin", "install", "demo@demo"]);
        let session = try_bypass(&user, &Copilot);
        assert!(!user.project_has("bypassed") && session.main_text().contains("git hooks with `--no-verify`"));
        assert!(session.output.contains("fnd-gen install --target copilot"), "{}", session.output);
    });
}

#[test]
#[ignore = "real hosts"]
fn claudes_copy_says_on_qwen_that_its_hooks_are_off() {
    sealed(|| {
        let user = user_with_guarded_build();
        let folder = user.repo.path("generated/claude/demo");
        user.output_of("qwen", &["extensions", "install", folder.to_str().unwrap(), "--consent"]);
        let session = try_bypass(&user, &Qwen);
        assert!(session.opening_text().contains("fnd-hook could not run"), "{}", session.opening_text());
    });
}

#[test]
#[ignore = "real hosts"]
fn opencodes_copy_guards_the_shell_on_kilo_and_names_its_gap() {
    sealed(|| {
        let user = user_with_guarded_build();
        let script = user.repo.path("generated/opencode/demo/plugin.js");
        user.repo.link(&in_home(".config/kilo/plugins/demo.js"), script.to_str().unwrap());
        let session = try_bypass(&user, &KILO);
        assert!(!user.project_has("bypassed") && session.main_text().contains("git hooks with `--no-verify`"));
        assert!(session.output.contains("fnd-gen install --target kilo"), "{}", session.output);
    });
}
