//! `admin-gql` and `theme-json`, through the Admin API and through the Shopify CLI.

use serde_json::{Value, json};

use super::mock_server::Reply;
use super::project::Project;
use super::transcript::{Transcript, run};

const API: &str = "shop.myshopify.com/admin/api/2026-01/graphql.json";
const QUERY: &str = r#"admin-gql --query {shop{name}} --variables {"a":1}"#;
const GET: &str = "theme-json get --theme 3 --file templates/index.json";
/// It lacks the theme's id at its end.
const SET: &str = "theme-json set --file templates/index.json --from new.json --theme";

/// Makes a project with an Admin API token, and a `new.json` to write to a theme.
fn with_token() -> Project {
    let project = Project::new();
    project.repo.write(".env", "SHOPIFY_ADMIN_TOKEN=shpat_s3cret\nSHOPIFY_ADMIN_API_VERSION=2026-01\n");
    project.repo.write("new.json", r#"{"a": 1, "b": 2}"#);
    project
}

/// Replies to a read, with a theme of this role whose file has this content.
fn theme(role: &str, content: &str) -> Reply {
    Reply::json(json!({"data": {"theme": {"role": role, "files": {"nodes": [{"body": {"content": content}}]}}}}))
}

/// Replies to a write, with these user errors.
fn written(errors: Value) -> Reply {
    Reply::json(json!({"data": {"themeFilesUpsert": {"userErrors": errors}}}))
}

/// Runs a query that gets this reply, and asserts that it took exactly one request.
#[track_caller]
fn query_once(project: &Project, reply: Reply) -> Transcript {
    let requests_before = project.server.requests().len();
    project.server.on(API, [reply]);
    let transcript = project.run(QUERY);
    assert_eq!(project.server.requests().len(), requests_before + 1);
    transcript
}

#[test]
fn the_cli_is_asked_first_and_the_token_is_used_without_its_sign_in() {
    let project = with_token();
    project.server.on(API, [Reply::json(json!({"data": {"by": "token"}}))]);
    project.run(&format!("{QUERY} --engine store")).fails(3, "no_admin_credentials");
    assert_eq!(project.run(QUERY).ok().text, "{\"data\":{\"by\":\"token\"}}\n");
    project.write_store("answer", "A banner\n{\n  \"by\": \"cli\"\n}\n");
    project.run(&format!("{QUERY} --engine store")).ok();
    assert_eq!(project.run(QUERY).ok().text, "{\"data\":{\"by\":\"cli\"}}\n");
    assert_eq!(project.read_store("query"), "{shop{name}}");
    assert_eq!(project.read_store("variables"), r#"{"a":1}"#);
    let requests = project.server.requests();
    assert_eq!(requests.len(), 1);
    assert!(requests[0].headers.contains("x-shopify-access-token: shpat_s3cret"));
    assert_eq!(requests[0].body, r#"{"query":"{shop{name}}","variables":{"a":1}}"#);
}

#[test]
fn a_mutation_needs_its_flag_and_is_never_sent_twice() {
    let project = with_token();
    for query in ["mutation{a}", "query{a}#\nmutation{b}"] {
        project.run(&format!("admin-gql --query {query}")).fails(1, "mutation_refused");
    }
    assert_eq!(project.read_store("log"), "");
    project.write_store("answer", "{}");
    project.run(r#"admin-gql --query {mutation(a:"}mutation")}"#).ok();
    project.write_store("fail-execute", "GraphQL operation failed. Run shopify store auth");
    project.run("admin-gql --query mutation{a} --allow-mutations").fails(4, "graphql_failed");
    assert_eq!(project.read_store("log").matches("--allow-mutations").count(), 1);
    assert_eq!(project.server.requests().len(), 0);
}

#[test]
fn both_kinds_of_throttling_are_waited_out_but_not_for_ever() {
    let project = with_token();
    let cost = json!({"requestedQueryCost": 5, "throttleStatus": {"currentlyAvailable": 5, "restoreRate": 50.0}});
    let throttled =
        Reply::json(json!({"errors": [{"extensions": {"code": "THROTTLED"}}], "extensions": {"cost": cost}}));
    project.server.on(API, [Reply::rate_limited("0.0"), throttled.clone(), Reply::json(json!({"data": "done"}))]);
    project.run(QUERY).ok().says("done");
    assert_eq!(project.server.requests_to(API).len(), 3);
    project.server.on(API, [throttled]);
    project.run(QUERY).fails(4, "rate_limited");
}

#[test]
fn each_bad_answer_has_its_own_error_and_no_redirect_is_followed() {
    let project = with_token();
    query_once(&project, Reply::status(401)).fails(3, "unauthorized");
    query_once(&project, Reply::redirect("/elsewhere")).fails(4, "redirect_refused");
    query_once(&project, Reply::status(200)).fails(4, "empty_reply");
    query_once(&project, Reply::file("text/html", "<html>")).fails(4, "bad_reply");
    query_once(&project, Reply::status(503).with_header("Retry-After", "0")).fails(4, "http_error");
    project.run(&format!("{QUERY} --store example.com")).fails(2, "invalid_store");
}

#[test]
fn a_store_that_never_answers_meets_the_timeout() {
    let project = with_token();
    project.server.on(API, [Reply::never()]);
    run(project.command(QUERY).env("FND_TOOLS_TIMEOUT", "1")).fails(4, "network").says("timeout");
}

#[test]
fn a_file_is_printed_or_saved_where_git_ignores_it() {
    let project = with_token();
    project.server.on(API, [theme("MAIN", "{\"a\": 1}\n")]);
    assert_eq!(project.run(GET).ok().text, "{\"a\": 1}\n");
    project.run(&format!("{GET} --out out/index.json")).ok();
    assert_eq!(project.repo.read("out/index.json"), "{\"a\": 1}\n");
    project.run(&format!("{GET} --out templates/index.json")).fails(1, "out_dir_tracked");
    project.server.on(API, [Reply::json(json!({"data": {"theme": null}}))]);
    project.run(GET).fails(1, "theme_not_found");
    project.server.on(API, [Reply::json(json!({"data": {}}))]);
    project.run(GET).fails(4, "bad_reply");
}

#[test]
fn a_write_is_read_back_and_a_mismatch_exits_6() {
    let project = with_token();
    let set = format!("{SET} 3");
    let old = theme("UNPUBLISHED", r#"{"a":1,"b":0}"#);
    let new = theme("UNPUBLISHED", r#"/* Note */ {"b":2,"a":1.0}"#);
    // The replies are to the check of the theme's role, the write, a stale read and a fresh one.
    project.server.on(API, [old.clone(), written(json!([])), old.clone(), new]);
    project.run(&set).ok().says("verified=true");
    let sent: Value = serde_json::from_str(&project.server.requests_to(API)[1].body).unwrap();
    assert_eq!(sent["variables"]["id"], "gid://shopify/OnlineStoreTheme/3");
    assert_eq!(sent["variables"]["files"][0]["body"]["value"], project.repo.read("new.json"));
    project.server.on(API, [old.clone(), written(json!([])), old.clone()]);
    project.run(&set).fails(6, "not_applied").says("differs at .b.");
    project.server.on(API, [old, written(json!([{"code": "FILE_VALIDATION_ERROR", "message": "No such block"}]))]);
    project.run(&set).fails(4, "write_refused").says("No such block");
}

#[test]
fn without_admin_credentials_the_theme_commands_read_and_write() {
    let project = with_token();
    let set = format!("{SET} 3");
    project.repo.remove(".env");
    project.write_store("drop", "templates/index.json");
    project.run(&set).fails(6, "not_applied");
    project.write_store("drop", "");
    project.run(&set).ok().says("verified=true");
    assert_eq!(project.run(GET).ok().text, "{\"a\": 1, \"b\": 2}\n");
    project.run("theme-json get --theme 3 --file templates/none.json").fails(1, "file_not_found");
}

#[test]
fn neither_engine_writes_to_the_live_theme() {
    let project = with_token();
    project.server.on(API, [theme("MAIN", "{}")]);
    for engine in ["auto", "gql", "themecli"] {
        project.run(&format!("{SET} 1 --engine {engine}")).fails(1, "live_theme_refused");
    }
    assert!(project.server.requests().iter().all(|request| !request.body.contains("mutation")));
    assert!(!project.read_store("log").contains("theme push"));
}

#[test]
fn an_expired_sign_in_counts_as_none() {
    for message in ["Token refresh failed for shop.myshopify.com (HTTP 400).", "No refresh token stored for shop."] {
        let project = with_token();
        project.write_store("answer", "{}");
        project.write_store("fail-execute", &format!("{message}\n").repeat(3));
        query_once(&project, Reply::json(json!({"data": "by token"}))).ok().says("by token");
        project.repo.remove(".env");
        project.run(QUERY).fails(3, "no_admin_credentials").says("shopify store auth");
        project.run(GET).ok().says(r#"{"of":3}"#);
    }
}

#[test]
fn the_lack_of_a_sign_in_is_remembered_while_there_is_a_token() {
    let project = with_token();
    project.server.on(API, [Reply::json(json!({"data": "by token"}))]);
    let cli_starts = || project.read_store("log").lines().count();
    project.run(QUERY).ok();
    project.run(QUERY).ok();
    assert_eq!(cli_starts(), 1);
    run(project.command(QUERY).env("FND_GQL_PROBE_CACHE", "0")).ok();
    assert_eq!(cli_starts(), 2);
    project.repo.remove(".env");
    project.write_store("answer", r#"{"by": "cli"}"#);
    project.run(QUERY).ok().says("cli");
}

#[test]
fn the_cli_gets_a_version_only_from_the_user() {
    let project = Project::new();
    project.write_store("answer", "{}");
    project.run(QUERY).ok();
    assert!(!project.read_store("log").contains("--version"));
    project.run(&format!("{QUERY} --api-version 2026-07")).ok();
    assert!(project.read_store("log").contains("--version=2026-07"));
}

#[test]
fn through_the_cli_throttling_is_waited_out_and_errors_are_json() {
    let project = Project::new();
    let failure = |code: &str| {
        format!(r#"GraphQL operation failed. │ │ {{ "errors": [{{"extensions": {{"code": "{code}"}}}}] }}"#)
    };
    project.write_store("answer", r#"{"a": 1}"#);
    project.write_store("fail-execute", &failure("THROTTLED"));
    project.run(QUERY).ok().says(r#"{"data":{"a":1}}"#);
    project.write_store("fail-execute", &failure("undefinedField"));
    project
        .run(QUERY)
        .fails(4, "graphql_failed")
        .says("{\"errors\":[{\"extensions\":{\"code\":\"undefinedField\"}}]}\n");
}

#[test]
fn a_read_only_call_cannot_be_made_to_write() {
    let project = with_token();
    project.run("admin-gql --read-only --query mutation{a} --allow-mutations").exits(2);
    assert_eq!(project.read_store("log"), "");
}
