//! `jira-attachments` and `screenshots`.

use std::process::Command;

use serde_json::json;

use super::{Project, Reply, ran};
use crate::support::{on_path, snapshot};

const JIRA: &str = "api.atlassian.com/ex/jira/c-1/rest/api/3";
const FETCH: &str = "jira-attachments SHOP-1 --site shop.atlassian.net";
const USUAL: &str = ".claude/tasks/SHOP-1/tmp/attachments";

/// Each attachment is a name and a type. Their ids count from 1.
fn ticket(attachments: &[(&str, &str)]) -> Project {
    let (project, mut listed) = (Project::new(), Vec::new());
    project.repo.write(".env", "JIRA_EMAIL=a@example.com\nJIRA_API_TOKEN=jira_s3cret\n");
    project.on("shop.atlassian.net/_edge/tenant_info", [Reply::json(json!({"cloudId": "c-1"}))]);
    for (index, (name, kind)) in attachments.iter().enumerate() {
        listed.push(json!({"id": (index + 1).to_string(), "filename": name, "mimeType": kind}));
        project.on(&content(index + 1), [Reply::file(kind, "bytes")]);
    }
    project.on(&format!("{JIRA}/issue/SHOP-1"), [Reply::json(json!({"fields": {"attachment": listed}}))]);
    project
}

fn content(id: usize) -> String {
    format!("{JIRA}/attachment/content/{id}")
}

fn files(project: &Project, folder: &str) -> Vec<String> {
    snapshot(&project.repo.path(folder)).into_keys().collect()
}

#[test]
fn hostile_names_stay_in_the_folder_and_forge_no_line() {
    let project = ticket(&[("/../../up.png", "image/png"), ("a\nerror=x.png", "image/png"), ("a.zip", "text/zip")]);
    project.run(FETCH).ok().says("id=3 kind=other status=skipped").says("attachments=3\n").lacks("\nerror=");
    assert_eq!(files(&project, USUAL), ["1-_.._.._up.png", "2-a_error_x.png"]);
    assert_eq!(project.repo.git("status --porcelain"), "");
    project.run(FETCH).ok().says("id=1 kind=image status=cached");
    assert_eq!(project.seen(&content(1)).len(), 1);
}

#[test]
fn a_tracked_folder_or_missing_credentials_stop_it_before_any_request() {
    let project = ticket(&[("a.png", "image/png")]);
    project.repo.link("out/link", "../layout");
    for folder in ["assets", "out/../assets", "out/link"] {
        project.run(&format!("{FETCH} --out {folder}")).fails(1, "out_dir_tracked");
    }
    project.run("screenshots --out assets https://i.imgur.com/a.png").fails(1, "out_dir_tracked");
    project.repo.remove(".env");
    project.run(FETCH).fails(3, "no_jira_credentials");
    assert!(project.seen("").is_empty() && !project.repo.has("assets"));
}

#[test]
fn the_token_goes_to_jira_alone_and_only_its_media_store_is_followed() {
    let project = ticket(&[("a.png", "image/png"), ("b.png", "image/png")]);
    project.on(&content(1), [Reply::redirect("https://example.com/a")]);
    project.on(&content(2), [Reply::limited("0"), Reply::redirect("https://api.media.atlassian.com/b?token=t")]);
    project.on("api.media.atlassian.com/b", [Reply::file("image/png", "stored")]);
    project.run(FETCH).fails(4, "download_failed").says("redirect_refused");
    assert_eq!(project.repo.read(&format!("{USUAL}/2-b.png")), "stored");
    assert!(project.seen("example.com").is_empty());
    for seen in project.seen("") {
        assert_eq!(seen.headers.contains("authorization: Basic "), seen.url.starts_with(JIRA), "{}", seen.url);
    }
}

#[test]
fn a_video_becomes_frames() {
    let project = ticket(&[("clip.mp4", "video/mp4"), ("broken.mp4", "video/mp4")]);
    let video = project.repo.root.with_file_name("clip.mp4");
    let source = "-nostdin -f lavfi -i testsrc=duration=2:size=64x48:rate=25 -c:v mpeg4";
    project.repo.link("../home/bin/ffmpeg", &on_path("ffmpeg"));
    ran(Command::new(on_path("ffmpeg")).args(source.split(' ')).arg(&video)).ok();
    project.on(&content(1), [Reply::file("video/mp4", std::fs::read(video).unwrap())]);
    let fetched = project.run(FETCH).fails(4, "download_failed");
    fetched.says("id=1 kind=video status=downloaded").says("id=2 kind=video status=failed");
    let saved = snapshot(&project.repo.path(USUAL));
    assert_eq!(saved.len(), 8, "{:?}", saved.keys());
    assert!(saved.iter().all(|(path, file)| path.starts_with("1-clip.mp4.frames/") && file.0.starts_with(b"\x89PNG")));
}

#[test]
fn without_ffmpeg_a_video_is_fetched_only_to_be_kept() {
    let project = ticket(&[("clip.mp4", "video/mp4")]);
    project.run_bare(FETCH).ok().says("status=skipped").says("reason=no_ffmpeg");
    assert!(project.seen(&content(1)).is_empty());
    project.run_bare(&format!("{FETCH} --keep-video")).ok().says("status=downloaded");
    assert_eq!(files(&project, USUAL), ["1-clip.mp4"]);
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
    assert!(project.seen("").is_empty());
}

#[test]
fn the_list_holds_at_each_redirect_and_for_the_image_of_a_page() {
    let project = Project::new();
    project.on("imgur.com/a", [Reply::redirect("//i.imgur.com/a")]);
    project.on("i.imgur.com/a", [Reply::redirect("https://example.com/a.png")]);
    let page = r#"<meta property="og:image" content="https://example.com/b.png">"#;
    project.on("imgur.com/b", [Reply::file("text/html", page)]);
    project.on("imgur.com/c", [Reply::redirect("/c")]);
    project.run("screenshots --out out https://imgur.com/a").exits(1).says("host_not_allowed");
    project.run("screenshots --out out https://imgur.com/b").exits(1).says("host_not_allowed");
    project.run("screenshots --out out https://imgur.com/c").exits(4).says("too_many_redirects");
    assert_eq!([project.seen("i.imgur.com").len(), project.seen("example.com").len()], [1, 0]);
}

#[test]
fn a_page_leads_to_its_image_which_is_fetched_once() {
    let project = Project::new();
    let page = r#"<meta name="a" content="b"><meta content="https://image.prntscr.com/x?a&amp;b" property="og:image">"#;
    project.on("prnt.sc/abc", [Reply::file("text/html; charset=utf-8", page)]);
    project.on("image.prntscr.com/x", [Reply::file("image/png", "picture")]);
    project.run("screenshots --out out https://prnt.sc/abc").ok().says("status=downloaded");
    project.run("screenshots --out out https://prnt.sc/abc").ok().says("status=cached");
    assert_eq!(files(&project, "out"), ["prnt.sc-abc.png"]);
    assert_eq!(project.repo.read("out/prnt.sc-abc.png"), "picture");
    assert_eq!(project.seen("image.prntscr.com/x?a&b").len(), 1);
}

#[test]
fn what_is_no_image_or_too_large_is_not_saved_and_the_rest_is() {
    let project = Project::new();
    project.on("i.imgur.com/a", [Reply::file("image/svg+xml", "<svg/>")]);
    project.on("i.imgur.com/b", [Reply::file("image/png", vec![0_u8; (20 << 20) + 1])]);
    project.on("i.imgur.com/c", [Reply::file("image/gif", "picture")]);
    let fetched =
        project.run("screenshots --out out https://i.imgur.com/a https://i.imgur.com/b https://i.imgur.com/c");
    fetched.fails(1, "not_all_downloaded").says("not_an_image").says("too_large");
    assert_eq!(files(&project, "out"), ["i.imgur.com-c.gif"]);
}
