//! `preview-theme`, and the Shopify CLI's flags.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use super::project::{CONFIG, CONFIG_FILE, Project};
use super::transcript::{SECRET, run};
use crate::real::sealed;

const CREATE: &str = "preview-theme create --name Task";

fn theme_count(project: &Project) -> usize {
    project.repo.path("../home/store/themes").read_dir().unwrap().count()
}

#[test]
fn a_new_theme_has_this_code_and_the_shared_settings() {
    let project = Project::new();
    project.repo.write("templates/index.json", "{}");
    let made = project.run(&format!("{CREATE} --pin-toml")).ok().says("overlay=ok\n").says("theme_id=100\n");
    assert_eq!(made.value("preview_url"), "https://shop.myshopify.com?preview_theme_id=100");
    assert_eq!(project.read_store("themes/100/files/layout/theme.liquid"), "first");
    assert_eq!(project.read_store("themes/100/files/templates/index.json"), r#"{"of":2}"#);
    assert!(!project.repo.has("../home/store/themes/100/files/shopify.theme.toml"));
    assert_eq!(project.repo.toml(CONFIG_FILE)["environments"]["dev"]["theme"], "100");
}

#[test]
fn reuse_writes_over_the_one_theme_of_that_name() {
    let project = Project::new();
    project.run("preview-theme create --name Spare --reuse").ok().says("reused=yes\n").says("theme_id=3\n");
    assert_eq!(project.read_store("themes/3/files/templates/index.json"), r#"{"of":2}"#);
    assert_eq!(theme_count(&project), 3);
    project.run("preview-theme create --name Spare").ok().says("reused=no\n");
    project.run("preview-theme create --name Spare --reuse").fails(1, "ambiguous_name");
}

#[test]
fn a_refresh_uploads_the_code_and_leaves_the_settings() {
    let project = Project::new();
    project.repo.write("templates/index.json", "{}");
    project.run("preview-theme refresh --theme 3").ok();
    assert_eq!(project.read_store("themes/3/files/layout/theme.liquid"), "first");
    assert_eq!(project.read_store("themes/3/files/templates/index.json"), r#"{"of":3}"#);
}

#[test]
fn the_live_the_shared_and_an_unchecked_theme_are_refused() {
    let project = Project::new();
    for (arguments, error) in [
        ("refresh --theme 1 --allow-dev-theme --allow-unverified", "live_theme_refused"),
        ("create --name Live --reuse", "live_theme_refused"),
        ("pin --theme 1", "live_theme_refused"),
        ("refresh --theme 2", "dev_theme_write_refused"),
        ("create --name Shared --reuse", "dev_theme_write_refused"),
        ("refresh --theme 9", "theme_not_found"),
    ] {
        project.run(&format!("preview-theme {arguments}")).fails(1, error);
    }
    project.write_store("fail-list", "Offline");
    project.run("preview-theme refresh --theme 3").fails(1, "refresh_unverifiable");
    project.run_with_only_git("preview-theme refresh --theme 3").fails(3, "no_shopify_cli");
    assert!(!project.read_store("log").contains("theme push"));
    assert_eq!(project.repo.read(CONFIG_FILE), CONFIG);
    project.run("preview-theme refresh --theme 2 --allow-dev-theme").ok();
}

#[test]
fn a_throttled_push_goes_on_in_the_theme_that_it_made() {
    let project = Project::new();
    project.write_store("fail-push", "Throttled\nGraphQL Error (Code: 429)");
    project.run(CREATE).ok().says("note=throttled").says("theme_id=100\n");
    assert_eq!(theme_count(&project), 4);
    assert_eq!(project.read_store("themes/100/files/layout/theme.liquid"), "first");
}

#[test]
fn a_create_that_fails_leaves_no_theme() {
    let project = Project::new();
    project.write_store("fail-pull", "Offline");
    project.run(CREATE).fails(4, "overlay_pull_failed");
    project.write_store("fail-push", "Throttled\nThrottled\nThrottled");
    project.run(CREATE).fails(4, "push_failed").says("note=orphan_deleted theme_id=100");
    assert_eq!(theme_count(&project), 3);
}

#[test]
fn the_read_back_names_a_dropped_file() {
    let project = Project::new();
    project.write_store("drop", "templates/index.json");
    project.run(CREATE).ok().says("warn=overlay_file_dropped file=templates/index.json\n").says("overlay=partial\n");
}

#[test]
fn a_dropped_file_is_noticed_where_the_theme_has_an_older_one() {
    let project = Project::new();
    project.write_store("drop", "templates/index.json");
    project.run("preview-theme create --name Spare --reuse").ok().says("overlay=partial\n");
}

#[test]
fn the_cli_gets_the_token_only_in_its_environment_and_inherits_no_flag() {
    let project = Project::new();
    run(project.command(CREATE).env("SHOPIFY_FLAG_PUBLISH", "1")).ok();
    let variables = project.read_store("env");
    assert_eq!(variables.lines().collect::<BTreeSet<_>>(), BTreeSet::from(["SHOPIFY_CLI_THEME_TOKEN=shptka_s3cret"]));
    project.write_store("fail-push", "The token shptka_s3cret is wrong");
    project.run("preview-theme refresh --theme 3").fails(4, "push_failed").says("The token [redacted] is wrong");
    assert!(!project.read_store("log").contains(SECRET));
    project.repo.write(CONFIG_FILE, "password = \"shptka_s3cret\n");
    project.run(CREATE).fails(3, "config_unreadable");
}

#[test]
fn pins_and_an_unpin_give_back_the_bytes() {
    let project = Project::new();
    project.add_theme(4, "Other", "unpublished");
    for lines in [
        "# Ours\n[environments.dev]\nstore = 'shop'\n  theme   = 2 # Shared\n\n[environments.live]\ntheme = '1'\n",
        "[environments.dev]\nstore = 'shop'\ntheme = '2'\n",
        "[environments.dev]\nstore = 'shop' # No theme\n",
        "theme = '2'\nstore = 'shop'\n",
    ] {
        let crlf = lines.replace('\n', "\r\n");
        let with_byte_order_mark = format!("\u{feff}{lines}");
        for text in [lines, lines.trim_end(), crlf.as_str(), crlf.trim_end(), with_byte_order_mark.as_str()] {
            pin_twice_and_unpin(&project, text);
        }
    }
    project.run("preview-theme unpin").ok().says("toml_unpinned=no\n");
}

/// Asserts that a config with this text names the second pinned theme, and has the same bytes after an unpin.
fn pin_twice_and_unpin(project: &Project, text: &str) {
    project.repo.write(CONFIG_FILE, text);
    project.run("preview-theme pin --theme 3").ok().says("pin=pinned\n");
    project.run("preview-theme pin --theme 4").ok().says("pin=pinned\n");
    let config = project.repo.toml(CONFIG_FILE);
    let environment = config.pointer("/environments/dev").unwrap_or(&config);
    assert_eq!(environment["theme"], "4", "{text:?}");
    project.run("preview-theme unpin").ok().says("toml_unpinned=yes\n");
    assert_eq!(project.repo.read(CONFIG_FILE), text);
}

#[test]
fn a_config_with_no_line_to_pin_below_is_left_as_it_is() {
    let project = Project::new();
    project.repo.write(CONFIG_FILE, "path = '.'\n");
    project.run("preview-theme pin --theme 3 --store shop").fails(3, "config_unsupported");
    assert_eq!(project.repo.read(CONFIG_FILE), "path = '.'\n");
}

#[test]
#[ignore = "needs the Shopify CLI from npm"]
fn the_real_cli_has_every_verb_and_flag_that_we_use() {
    sealed(|| {
        let project = Project::new();
        make_every_kind_of_call(&project);
        let log = project.read_store("log");
        let used = flags_by_verb(&log);
        let verbs: Vec<_> = used.keys().map(String::as_str).collect();
        assert_eq!(verbs, ["store execute", "theme delete", "theme list", "theme pull", "theme push"]);

        for (verb, flags) in &used {
            let help = real_help(&project, verb);
            // Whole words, so that `--theme-editor-sync` cannot stand in for `--theme`.
            let words: BTreeSet<_> = help.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').collect();
            for flag in flags {
                assert!(words.contains(flag), "`shopify {verb}` has no {flag}:\n{help}");
            }
        }
    });
}

/// Has the runners call the stand-in in each way that they can, so that its log holds every flag.
fn make_every_kind_of_call(project: &Project) {
    project.write_store("fail-push", "Offline");
    project.run(CREATE).fails(4, "push_failed");
    project.run(CREATE).ok();
    project.run("preview-theme refresh --theme 3").ok();
    project.repo.write("new.json", "{}");
    project.run("theme-json set --engine themecli --theme 3 --file templates/index.json --from new.json").ok();
    project.write_store("answer", "{}");
    project.run("admin-gql --query mutation{a} --allow-mutations").ok();
}

/// Reads from the stand-in's log which flags each verb, such as `theme push`, was given.
fn flags_by_verb(log: &str) -> BTreeMap<String, BTreeSet<&str>> {
    let mut used: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for call in log.lines() {
        let words: Vec<_> = call.split([' ', '=']).collect();
        let verb = format!("{} {}", words[0], words[1]);
        used.entry(verb).or_default().extend(words.into_iter().filter(|word| word.starts_with("--")));
    }
    used
}

/// Returns the real CLI's help for a verb.
fn real_help(project: &Project, verb: &str) -> String {
    let hosts = std::env::var("FND_TEST_HOSTS").expect("FND_TEST_HOSTS is not set; run scripts/real-hosts");
    let home = project.repo.root.with_file_name("home");
    let mut shopify = Command::new(format!("{hosts}/shopify"));
    shopify.args(verb.split(' ')).arg("--help").current_dir(&home).env_clear();
    shopify.env("HOME", &home).env("PATH", format!("{hosts}:/usr/bin:/bin"));
    run(&mut shopify).ok().says(&format!("shopify {verb}")).text
}
