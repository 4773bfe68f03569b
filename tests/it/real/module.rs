//! Our module, on Claude Code.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use walkdir::WalkDir;

use super::plugins::{both_plugins, our_plugin};
use super::sealed;
use crate::hooks::economy::handle;
use crate::rig::{Claude, Machine, Step};
use crate::slim::tickets;
use crate::user::User;

#[test]
#[ignore = "real hosts"]
fn it_is_valid_well_typed_and_passes_its_own_tests() {
    sealed(|| {
        let user = User::with_real_hosts(our_plugin());
        let machine = &user.machine;
        let plugin = user.repo.path("generated/claude/fnd");
        assert_passes(machine, machine.command("claude").args(["plugin", "validate", "--strict"]).arg(&plugin));
        let test_log = assert_passes(machine, machine.command("claude").args(["plugin", "test"]).arg(&plugin));
        assert!(test_log.contains("band.test.ts"));

        write_typescript_config(&user);
        let mut tsc = machine.command("tsc");
        let checked_files = assert_passes(machine, tsc.args(["--listFiles", "--project"]).arg(&user.repo.root));
        assert!(checked_files.contains("band.tsx"));
    });
}

/// Runs a command that must succeed, and returns both its stdout and its stderr.
#[track_caller]
fn assert_passes(machine: &Machine, command: &mut Command) -> String {
    let output = machine.run(command).unwrap();
    let printed = output.stdout + &output.stderr;
    assert_eq!(output.status, Some(0), "{printed}");
    printed
}

fn write_typescript_config(user: &User) {
    let config = json!({
        "compilerOptions": {
            "target": "es2023",
            "lib": ["es2023"],
            "module": "esnext",
            "moduleResolution": "bundler",
            "types": [],
            "strict": true,
            "noUncheckedIndexedAccess": true,
            "noEmit": true,
            "jsx": "react",
            "jsxFactory": "h",
            "jsxFragmentFactory": "Fragment",
        },
        "files": [hosts_type_declarations(user)],
        "include": ["generated/claude/fnd/hooks"],
    });
    user.repo.write("tsconfig.json", config.to_string());
}

/// The host writes its declarations into the home folder when its skill for plugin authors is called.
fn hosts_type_declarations(user: &User) -> PathBuf {
    user.session(&Claude, "go", vec![Step::Tool { name: "Skill", input: json!({"skill": "plugin-authoring"}) }]);
    let mut files = WalkDir::new(user.repo.root.with_file_name("home")).into_iter().filter_map(Result::ok);
    files.find(|file| file.path().ends_with("types/claude-code.d.ts")).unwrap().into_path()
}

#[test]
#[ignore = "real hosts"]
fn pasted_json_reaches_the_model_rewritten_in_one_submission() {
    sealed(|| {
        let user = User::with_install(both_plugins(), "claude");
        let pasted = tickets(250);
        assert!(pasted.len() > 50_000);
        let session = user.session(&Claude, &format!("Count {pasted}"), Vec::new());
        assert_eq!(session.main.len(), 1, "{}", session.output);

        let text = session.main_text();
        let end_of_pasted = &pasted[pasted.len() - 2000..];
        assert!(text.contains("Count {\"$slim\"") && !text.contains(end_of_pasted));
        let (_, from_prompt) = text.split_once("Count {").unwrap();
        let up_to_first_handle = from_prompt.split_inclusive(">>").next().unwrap();
        assert!(user.repo.read(handle(up_to_first_handle)) == pasted);
    });
}
