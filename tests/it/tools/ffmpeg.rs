//! What the runners do with ffmpeg: frames of videos, and narrower screenshots.
//!
//! Most tests use the stand-in, whose inputs tests/fixtures/ffmpeg explains. The ignored ones show that the real
//! program takes the same arguments.

use std::process::Command;

use super::mock_server::Reply;
use super::project::Project;
use super::ticket::{ATTACHMENTS, FETCH_TICKET, content_address, with_attachments};
use super::transcript::run;
use crate::support::{on_path, snapshot};

const FRAMES: &str = ".fnd/tasks/SHOP-1/tmp/attachments/1-clip.mp4.frames";

/// Makes a project whose ticket has one video, of a length such as `00:01:30.00`.
fn with_video(length: &str) -> Project {
    let project = with_attachments(&[("clip.mp4", "video/mp4")]);
    project.server.on(&content_address(1), [Reply::file("video/mp4", format!("video {length}"))]);
    project
}

/// Has the real ffmpeg make a file from its test pattern, and returns the file's bytes.
fn test_pattern(project: &Project, name: &str, arguments: &str) -> Vec<u8> {
    let file = project.repo.root.with_file_name(name);
    let mut ffmpeg = Command::new(on_path("ffmpeg"));
    run(ffmpeg.args(["-nostdin", "-f", "lavfi"]).args(arguments.split(' ')).arg(&file)).ok();
    std::fs::read(file).unwrap()
}

fn png_width(png: &[u8]) -> u32 {
    const WIDTH_OFFSET: usize = 16;
    u32::from_be_bytes(*png[WIDTH_OFFSET..].first_chunk().unwrap())
}

#[test]
fn a_video_becomes_frames_and_a_broken_one_leaves_nothing() {
    let project = with_attachments(&[("clip.mp4", "video/mp4"), ("broken.mp4", "video/mp4")]);
    project.server.on(&content_address(1), [Reply::file("video/mp4", "video 00:00:02.00")]);
    let fetched = project.run(FETCH_TICKET).fails(4, "download_failed");
    fetched.says("id=1 kind=video status=downloaded").says("id=2 kind=video status=failed");

    assert_eq!(project.files_in(FRAMES).len(), 8);
    assert_eq!(project.repo.path(ATTACHMENTS).read_dir().unwrap().count(), 1);
    assert_eq!(project.repo.read(&format!("{FRAMES}/01-00m00s.png")), "frame at 0.125");
    assert_eq!(project.repo.read(&format!("{FRAMES}/08-00m01s.png")), "frame at 1.875");
}

#[test]
fn a_longer_video_gives_more_frames_up_to_a_limit() {
    let half_minute = with_video("00:00:30.00");
    half_minute.run(FETCH_TICKET).ok();
    assert_eq!(half_minute.files_in(FRAMES).len(), 10);

    let hour = with_video("01:00:00.00");
    hour.run(FETCH_TICKET).ok();
    assert_eq!(hour.files_in(FRAMES).len(), 24);
    assert_eq!(hour.repo.read(&format!("{FRAMES}/24-58m45s.png")), "frame at 3525.000");
}

#[test]
fn a_kept_video_gets_its_frames_later_without_a_second_download() {
    let project = with_video("00:00:02.00");
    project.run(&format!("{FETCH_TICKET} --no-frames")).ok().says("status=downloaded");
    assert_eq!(project.files_in(ATTACHMENTS), ["1-clip.mp4"]);

    project.run(&format!("{FETCH_TICKET} --keep-video")).ok().says("status=downloaded");
    assert_eq!(project.files_in(FRAMES).len(), 8);
    assert!(project.repo.has(&format!("{ATTACHMENTS}/1-clip.mp4")));

    project.run(FETCH_TICKET).ok().says("status=cached");
    assert_eq!(project.server.requests_to(&content_address(1)).len(), 1);
}

#[test]
fn without_ffmpeg_a_video_is_fetched_only_to_be_kept() {
    let project = with_video("00:00:02.00");
    project.run_with_only_git(FETCH_TICKET).ok().says("status=skipped").says("reason=no_ffmpeg");
    assert!(project.server.requests_to(&content_address(1)).is_empty());
    project.run_with_only_git(&format!("{FETCH_TICKET} --keep-video")).ok().says("status=downloaded");
    assert_eq!(project.files_in(ATTACHMENTS), ["1-clip.mp4"]);
}

#[test]
fn a_screenshot_is_narrowed_only_if_it_is_still_and_gets_smaller() {
    let project = Project::new();
    project.server.on("i.imgur.com/wide", [Reply::file("image/png", "wide picture")]);
    project.server.on("i.imgur.com/tiny", [Reply::file("image/jpeg", "tiny picture")]);
    project.server.on("i.imgur.com/moving", [Reply::file("image/gif", "wide picture")]);
    for name in ["wide", "tiny", "moving"] {
        project.run(&format!("screenshots --out out https://i.imgur.com/{name}")).ok();
    }
    assert_eq!(project.repo.read("out/i.imgur.com-wide.png"), "narrowed");
    assert_eq!(project.repo.read("out/i.imgur.com-tiny.jpg"), "tiny picture");
    assert_eq!(project.repo.read("out/i.imgur.com-moving.gif"), "wide picture");
    assert_eq!(project.files_in("out").len(), 3);
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_real_ffmpeg_makes_a_video_into_frames() {
    let project = with_attachments(&[("clip.mp4", "video/mp4"), ("broken.mp4", "video/mp4")]);
    project.use_real_ffmpeg();
    let video = test_pattern(&project, "clip.mp4", "-i testsrc=duration=2:size=64x48:rate=25 -c:v mpeg4");
    project.server.on(&content_address(1), [Reply::file("video/mp4", video)]);
    let fetched = project.run(FETCH_TICKET).fails(4, "download_failed");
    fetched.says("id=1 kind=video status=downloaded").says("id=2 kind=video status=failed");

    let saved = snapshot(&project.repo.path(ATTACHMENTS));
    assert_eq!(saved.len(), 8, "{:?}", saved.keys());
    for path in saved.keys() {
        assert!(path.starts_with("1-clip.mp4.frames/"), "{path}");
        let frame = std::fs::read(project.repo.path(ATTACHMENTS).join(path)).unwrap();
        assert!(frame.starts_with(b"\x89PNG"), "{path}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_real_ffmpeg_narrows_a_screenshot_and_leaves_a_broken_one() {
    let project = Project::new();
    project.use_real_ffmpeg();
    let wide = test_pattern(&project, "wide.png", "-i testsrc=size=3200x200 -frames:v 1 -compression_level 0");
    project.server.on("i.imgur.com/wide", [Reply::file("image/png", wide)]);
    project.server.on("i.imgur.com/broken", [Reply::file("image/png", "picture")]);
    project.run("screenshots --out out https://i.imgur.com/wide https://i.imgur.com/broken").ok();

    let narrowed = std::fs::read(project.repo.path("out/i.imgur.com-wide.png")).unwrap();
    assert_eq!(png_width(&narrowed), 1600);
    assert_eq!(project.repo.read("out/i.imgur.com-broken.png"), "picture");
}
