//! `preview-theme`: whose settings a theme gets, and how the branch's JSON files reach it.

use serde_json::{Value, json};

use super::project::{CONFIG, CONFIG_FILE, Project};

const CREATE: &str = "preview-theme create --name A";
const REFRESH: &str = "preview-theme refresh --theme 100";
const INDEX: &str = "templates/index.json";
const FAQ: &str = "templates/page.faq.json";

fn on_theme(project: &Project, id: u64, file: &str) -> String {
    project.read_store(&format!("themes/{id}/files/{file}"))
}

fn use_editor(project: &Project, id: u64, old: &str, new: &str) {
    project.edit(&format!("../home/store/themes/{id}/files/{INDEX}"), old, new);
}

#[test]
fn a_template_that_the_theme_lacks_is_uploaded() {
    for second_run in [REFRESH, "preview-theme create --name A --reuse"] {
        let project = Project::with_theme();
        project.run(CREATE).ok().lacks("warn=");
        project.repo.write(FAQ, "{}");
        project.run(second_run).ok().says("uploaded=templates/page.faq.json\n").lacks("warn=");
        assert_eq!(on_theme(&project, 100, FAQ), "{}");
    }
}

#[test]
fn a_template_that_shopify_drops_gets_a_warning() {
    let project = Project::with_theme();
    project.run(CREATE).ok();
    project.repo.write(FAQ, "{}");
    project.write_store("drop", FAQ);
    project.run(REFRESH).ok().says("warn=json_not_uploaded file=templates/page.faq.json\n").lacks("uploaded=");
}

#[test]
fn a_changed_template_gets_a_warning_and_is_merged_only_on_request() {
    let project = Project::with_theme();
    project.run(CREATE).ok();
    use_editor(&project, 100, "Tea for every hour", "From the editor");
    project.run(REFRESH).ok().lacks("warn=");

    project.edit(INDEX, "\"padding\": 48", "\"padding\": 8");
    project.repo.commit("Committed changes count too");
    project.run(REFRESH).ok().says("warn=json_differs file=templates/index.json has_branch_changes=no\n");
    assert!(on_theme(&project, 100, INDEX).contains("\"padding\": 48"));
    project.run(&format!("{REFRESH} --merge-json")).ok().says("has_branch_changes=yes\n");
    assert_eq!(
        on_theme(&project, 100, INDEX),
        project.repo.read(INDEX).replace("Tea for every hour", "From the editor")
    );
}

#[test]
fn a_new_theme_has_the_branchs_changes_on_top_of_the_shared_settings() {
    let project = Project::with_theme();
    let template = |order: &[&str]| {
        let sections: serde_json::Map<_, _> = order.iter().map(|id| ((*id).to_owned(), json!({"type": id}))).collect();
        json!({"sections": sections, "order": order}).to_string()
    };
    project.repo.git("switch --quiet main");
    project.repo.write(INDEX, template(&["a", "b", "c", "d"]));
    project.repo.commit("Four sections");
    project.repo.git("switch --quiet --create other");
    // The merchant has added `m` and removed `d`. The branch adds `n`, removes `b`, and puts `c` before `a`.
    project.write_store(&format!("themes/2/files/{INDEX}"), &template(&["m", "a", "b", "c"]));
    project.repo.write(INDEX, template(&["c", "n", "a", "d"]));
    project.run(CREATE).ok().says("warn=json_differs file=templates/index.json has_branch_changes=yes\n");
    let merged: Value = serde_json::from_str(&on_theme(&project, 100, INDEX)).unwrap();
    assert_eq!(merged["order"], json!(["m", "c", "n", "a"]));
    assert_eq!(merged["sections"].as_object().unwrap().keys().collect::<Vec<_>>(), ["m", "a", "c", "n"]);
}

#[test]
fn a_second_ticket_starts_from_the_shared_theme() {
    let project = Project::with_theme();
    project.run("preview-theme create --task A-1 --name A --pin-toml").ok().lacks("warn=");
    assert_eq!(project.repo.read(".fnd/tasks/A-1/notes.md"), "- session-theme: 100\n");
    use_editor(&project, 100, "Tea for every hour", "Only for A");

    let warning = "warn=pin_of_other_task theme_id=100 task=A-1\n";
    project.run("task open B-1").ok().says(warning);
    project.run("preview-theme refresh --task B-1 --theme 100").fails(1, "theme_of_other_task");
    project.run("preview-theme create --task B-1 --name B --pin-toml").ok().says("settings_from=2\n").says(warning);
    assert_eq!(on_theme(&project, 101, INDEX), on_theme(&project, 2, INDEX));
    project.run("task open B-1").ok().says("pinned=yes\n").lacks("warn=");
    project.run("preview-theme pin --task C-1 --theme 2").ok().says("warn=shared_theme_not_recorded\n");
    project.run("preview-theme refresh --theme 2").fails(1, "dev_theme_write_refused");
}

#[test]
fn ignore_rules_hold_and_never_cost_the_editors_settings() {
    let project = Project::with_theme();
    project.repo.write(CONFIG_FILE, format!("{CONFIG}ignore = [\"assets/*.map\"]\n"));
    project.repo.write("assets/base.css.map", "");
    project.run(CREATE).ok();
    use_editor(&project, 100, "Tea for every hour", "From the editor");
    project.repo.write(".shopifyignore", "templates/*.json\n!templates/index.json\n");
    project.run(REFRESH).ok();
    project.repo.remove(INDEX);
    project.run(REFRESH).ok();
    assert!(on_theme(&project, 100, INDEX).contains("From the editor"));
    assert!(!project.repo.has("../home/store/themes/100/files/assets/base.css.map"));
}

#[test]
fn every_runner_takes_an_environment_and_knows_the_default_one() {
    let project = Project::new();
    project.write_store("answer", "{}");
    project.repo.write(CONFIG_FILE, "[environments.default]\nstore = 'shop'\ntheme = '2'\n");
    let pinned = project.run("preview-theme pin --task A-1 --theme 3").ok().says("pin_env=default\n");
    assert_eq!(pinned.value("dev"), "shopify theme dev --environment default --theme 3 --port 9292");

    project.repo.write(CONFIG_FILE, "[environments.eu]\nstore = 'eu'\n[environments.us]\nstore = 'us'\n");
    let get = "theme-json get --engine themecli --theme 3 --file templates/index.json";
    for command in ["preview-theme list", "admin-gql --query {a}", get] {
        project.run(command).fails(1, "ambiguous_env");
        for flag in ["--environment", "--env"] {
            project.write_store("log", "");
            project.run(&format!("{command} {flag} us")).ok();
            assert!(project.read_store("log").contains("--store=us.myshopify.com"));
        }
    }
}

#[test]
fn with_no_sign_in_the_runner_says_how_to_get_one() {
    let project = Project::new();
    project.repo.write(CONFIG_FILE, "store = 'shop'\ntheme = '2'\n");
    project.write_store("signed-out", "");
    project.repo.write("new.json", "{}");
    let set = "theme-json set --theme 3 --file templates/index.json --from new.json";
    for command in [CREATE, "preview-theme pin --theme 3", "preview-theme list", set] {
        project.run(command).fails(3, "not_signed_in").says("shopify theme list --store shop.myshopify.com");
    }
}
