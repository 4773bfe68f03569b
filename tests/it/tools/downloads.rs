//! `jira-attachments` and `screenshots`: where they send requests, and what they save.

use super::mock_server::Reply;
use super::project::Project;
use super::ticket::{ATTACHMENTS, FETCH_TICKET, JIRA_API, content_address, with_attachments};

#[test]
fn hostile_names_stay_in_the_folder_and_forge_no_line() {
    let project =
        with_attachments(&[("/../../up.png", "image/png"), ("a\nerror=x.png", "image/png"), ("a.zip", "text/zip")]);
    project.run(FETCH_TICKET).ok().says("id=3 kind=other status=skipped").says("attachments=3\n").lacks("\nerror=");
    assert_eq!(project.files_in(ATTACHMENTS), ["1-_.._.._up.png", "2-a_error_x.png"]);
    assert_eq!(project.repo.git("status --porcelain"), "");
    project.run(FETCH_TICKET).ok().says("id=1 kind=image status=cached");
    assert_eq!(project.server.requests_to(&content_address(1)).len(), 1);
}

#[test]
fn a_tracked_folder_or_missing_credentials_stop_it_before_any_request() {
    let project = with_attachments(&[("a.png", "image/png")]);
    project.repo.link("out/link", "../layout");
    for folder in ["assets", "out/../assets", "out/link"] {
        project.run(&format!("{FETCH_TICKET} --out {folder}")).fails(1, "out_dir_tracked");
    }
    project.run("screenshots --out assets https://i.imgur.com/a.png").fails(1, "out_dir_tracked");
    project.repo.remove(".env");
    project.run(FETCH_TICKET).fails(3, "no_jira_credentials");
    assert!(project.server.requests().is_empty());
    assert!(!project.repo.has("assets"));
}

#[test]
fn the_token_goes_to_jira_alone_and_only_its_media_store_is_followed() {
    let project = with_attachments(&[("a.png", "image/png"), ("b.png", "image/png")]);
    project.server.on(&content_address(1), [Reply::redirect("https://example.com/a")]);
    project.server.on(
        &content_address(2),
        [Reply::rate_limited("0"), Reply::redirect("https://api.media.atlassian.com/b?token=t")],
    );
    project.server.on("api.media.atlassian.com/b", [Reply::file("image/png", "stored")]);
    project.run(FETCH_TICKET).fails(4, "download_failed").says("redirect_refused");
    assert_eq!(project.repo.read(&format!("{ATTACHMENTS}/2-b.png")), "stored");
    assert!(project.server.requests_to("example.com").is_empty());
    for request in project.server.requests() {
        let has_token = request.headers.contains("authorization: Basic ");
        assert_eq!(has_token, request.url.starts_with(JIRA_API), "{}", request.url);
    }
}

#[test]
fn a_link_off_the_list_is_never_asked_for() {
    let project = Project::new();
    for link in [
        "https://example.com/a.png",
        "http://i.imgur.com/a.png",
        "https://i.imgur.com.example.com/a.png",
        "https://i.imgur.com@example.com/a.png",
        "https://i.imgur.com:8443/a.png",
    ] {
        project.run(&format!("screenshots --out out {link}")).exits(1).says("host_not_allowed");
    }
    assert!(project.server.requests().is_empty());
}

#[test]
fn the_list_holds_at_each_redirect_and_for_the_image_of_a_page() {
    let project = Project::new();
    project.server.on("imgur.com/a", [Reply::redirect("//i.imgur.com/a")]);
    project.server.on("i.imgur.com/a", [Reply::redirect("https://example.com/a.png")]);
    let page = r#"<meta property="og:image" content="https://example.com/b.png">"#;
    project.server.on("imgur.com/b", [Reply::file("text/html", page)]);
    project.server.on("imgur.com/c", [Reply::redirect("/c")]);
    project.run("screenshots --out out https://imgur.com/a").exits(1).says("host_not_allowed");
    project.run("screenshots --out out https://imgur.com/b").exits(1).says("host_not_allowed");
    project.run("screenshots --out out https://imgur.com/c").exits(4).says("too_many_redirects");
    assert_eq!(project.server.requests_to("i.imgur.com").len(), 1);
    assert!(project.server.requests_to("example.com").is_empty());
}

#[test]
fn a_page_leads_to_its_image_which_is_fetched_once() {
    let project = Project::new();
    let page = r#"<meta name="a" content="b"><meta content="https://image.prntscr.com/x?a&amp;b" property="og:image">"#;
    project.server.on("prnt.sc/abc", [Reply::file("text/html; charset=utf-8", page)]);
    project.server.on("image.prntscr.com/x", [Reply::file("image/png", "picture")]);
    project.run("screenshots --out out https://prnt.sc/abc").ok().says("status=downloaded");
    project.run("screenshots --out out https://prnt.sc/abc").ok().says("status=cached");
    assert_eq!(project.files_in("out"), ["prnt.sc-abc.png"]);
    assert_eq!(project.repo.read("out/prnt.sc-abc.png"), "picture");
    assert_eq!(project.server.requests_to("image.prntscr.com/x?a&b").len(), 1);
}

#[test]
fn what_is_no_image_or_too_large_is_not_saved_and_the_rest_is() {
    let project = Project::new();
    project.server.on("i.imgur.com/a", [Reply::file("image/svg+xml", "<svg/>")]);
    let over_20_megabytes = vec![0_u8; (20 << 20) + 1];
    project.server.on("i.imgur.com/b", [Reply::file("image/png", over_20_megabytes)]);
    project.server.on("i.imgur.com/c", [Reply::file("image/gif", "picture")]);
    let fetched =
        project.run("screenshots --out out https://i.imgur.com/a https://i.imgur.com/b https://i.imgur.com/c");
    fetched.fails(1, "not_all_downloaded").says("not_an_image").says("too_large");
    assert_eq!(project.files_in("out"), ["i.imgur.com-c.gif"]);
}
