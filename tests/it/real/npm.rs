//! fnd-gen as a user of `npx` gets it.

use std::path::Path;

use super::sealed;
use super::user::shell;
use crate::rig::Claude;
use crate::support::{FND_GEN, Repo, checkout};
use crate::user::User;

#[test]
#[ignore = "real hosts"]
fn the_packed_package_works_without_rust() {
    sealed(|| {
        let user = User::with_npm(Repo::empty());
        assert!(["cargo", "rustc", "fnd-gen", "fnd-hook"].iter().all(|program| user.machine.find(program).is_none()));
        for program in ["fnd-gen", "fnd-hook", "fnd-tools"] {
            let built = Path::new(FND_GEN).with_file_name(program);
            user.repo.link(&format!("programs/{program}-linux-{}", std::env::consts::ARCH), built.to_str().unwrap());
            user.repo.write(&format!("programs/{program}-darwin-aarch64"), "");
            user.repo.write(&format!("programs/{program}-windows-x86_64.exe"), "");
        }
        let in_work_folder = |script: &str| {
            user.output_of("sh", &["-ec", &format!("cd \"$0\"; {script}"), user.repo.root.to_str().unwrap()])
        };
        let packed =
            in_work_folder(&format!("'{}' programs packed", checkout().join("scripts/npm-packages").display()));
        assert_eq!(packed.lines().count(), 4, "{packed}");
        assert!(in_work_folder("tar -tzf packed/fnd-gen-win32-x64-*.tgz").contains("package/bin/fnd-hook.exe"));

        in_work_folder(
            "mkdir demo; cd demo; npm init --yes; npm install ../packed/fnd-gen-[0-9]*.tgz ../packed/*-linux-*.tgz",
        );
        in_work_folder("cd demo; npx fnd-gen init; npx fnd-gen build; npx fnd-gen install --yes --target claude");
        assert_eq!(in_work_folder("cd demo; rm -r generated/codex; npx fnd-gen check >/dev/null || echo $?"), "1\n");

        // The installed plugin must not need the package.
        user.repo.remove("demo/node_modules");
        let session = user.session(&Claude, "go", vec![shell("git commit --allow-empty -m wip --no-verify")]);
        assert!(session.main_text().contains("git hooks with `--no-verify`"), "{}", session.output);
    });
}
