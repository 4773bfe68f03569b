//! `qa-stores`: its registry stays private and whole, and a password is printed only on request.

use std::os::unix::fs::PermissionsExt;

use super::project::Project;
use super::transcript::run;

const REGISTRY: &str = "../home/.config/fnd/qa-stores.json";

#[test]
fn the_registry_is_private_even_after_it_was_opened_up() {
    let project = Project::new();
    // The first round creates the file, and the second finds it readable by all.
    for _ in 0..2 {
        project.run("qa-stores set a.myshopify.com").ok();
        let mode = project.repo.path(REGISTRY).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
        project.repo.chmod(REGISTRY, 0o644);
    }
}

#[test]
fn only_get_prints_a_password() {
    let project = Project::new();
    project.repo.write("../typed", "open sesame\n");
    let mut set = project.command("qa-stores set https://A.myshopify.com/cart --alias uat --password-stdin");
    run(set.stdin(std::fs::File::open(project.repo.path("../typed")).unwrap())).ok().lacks("sesame");
    for verb in ["set a.myshopify.com --theme 7:Sale", "list", "list --json", "find sale"] {
        project.run(&format!("qa-stores {verb}")).ok().says("a.myshopify.com").lacks("sesame");
    }
    assert_eq!(project.run("qa-stores get UAT").ok().says("themes=7:Sale").value("password"), "open sesame");
    project.run("qa-stores set b.myshopify.com --alias uat").fails(2, "alias_taken");
    project.run("qa-stores unset uat").ok().lacks("sesame");
    project.run("qa-stores get uat").fails(1, "no_such_store");
}

#[test]
fn parallel_changes_lose_nothing() {
    let project = Project::new();
    project.run_in_parallel((0..12).map(|number| format!("qa-stores set s{number}.myshopify.com")));
    assert_eq!(project.repo.json(REGISTRY)["stores"].as_object().unwrap().len(), 12);
}

#[test]
fn a_corrupt_or_newer_registry_is_left_as_it_is_and_not_quoted() {
    let project = Project::new();
    for text in ["", r#"{"format": 1, "stores": {"a.com": "s3cret"}}"#, r#"{"format": 2, "stores": {}}"#] {
        project.repo.write(REGISTRY, text);
        for verb in ["list", "set b.myshopify.com", "unset a.com"] {
            project.run(&format!("qa-stores {verb}")).fails(3, "registry_unreadable");
        }
        assert_eq!(project.repo.read(REGISTRY), text);
    }
}
