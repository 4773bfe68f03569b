//! `fnd-tools screenshots`. A ticket's links are a stranger's, so the list of hosts is the boundary.

use std::path::PathBuf;

use anyhow::Result;
use regex_lite::Regex;

use super::downloads::Folder;
use super::ffmpeg;
use super::file::write_whole;
use super::http::{self, Answer, Url};
use super::report::{self, Failure, Status, row};

/// Each service's hosts. A redirect or a page's image must stay among them.
const SERVICES: [&[&str]; 5] = [
    &["imgur.com", "i.imgur.com"],
    &["prnt.sc", "prntscr.com", "image.prntscr.com", "img.lightshot.app", "i.imgur.com"],
    &["gyazo.com", "i.gyazo.com", "thumb.gyazo.com"],
    &["share.cleanshot.com", "cleanshot.com", "brief.cleanshot.cloud", "media.cleanshot.cloud"],
    &["snipboard.io", "i.snipboard.io"],
];
/// SVG is left out: it is a document that can hold scripts.
const IMAGES: [(&str, &str); 4] =
    [("image/png", "png"), ("image/jpeg", "jpg"), ("image/gif", "gif"), ("image/webp", "webp")];
const MAX_REDIRECTS: usize = 5;
const MAX_PAGE_BYTES: u64 = 2 << 20;
const MAX_IMAGE_BYTES: u64 = 20 << 20;

#[derive(clap::Args)]
pub(super) struct Screenshots {
    /// The folder to save them in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Pages or images on Lightshot, Imgur, Gyazo, CleanShot or Snipboard
    #[arg(required = true)]
    url: Vec<String>,
}

impl Screenshots {
    pub(super) fn run(&self) -> Result<()> {
        let (folder, mut worst) = (Folder::open(&self.out)?, None);
        for url in &self.url {
            match fetch(url, &folder) {
                Ok((status, path)) => row(&[("url", url), ("status", status), ("path", &path.to_string_lossy())]),
                Err(error) => {
                    let is_refusal =
                        error.downcast_ref::<Failure>().is_some_and(|failure| failure.status == Status::Refused);
                    row(&[
                        ("url", url),
                        ("status", if is_refusal { "refused" } else { "failed" }),
                        ("reason", &format!("{}: {error:#}", report::code(&error))),
                    ]);
                    worst = if is_refusal { worst.or(Some(Status::Refused)) } else { Some(Status::Failed) };
                }
            }
        }
        worst.map_or(Ok(()), |status| Err(status.because("not_all_downloaded", "the rows say why")))
    }
}

fn not_allowed() -> anyhow::Error {
    Status::Refused
        .because("host_not_allowed", "it is not, or leads away from, an https address of a known screenshot service")
}

fn fetch(link: &str, folder: &Folder) -> Result<(&'static str, PathBuf)> {
    let url = Url::parse(link).ok_or_else(not_allowed)?;
    let hosts = SERVICES.iter().find(|hosts| has(hosts, &url)).ok_or_else(not_allowed)?;
    let slug = url.path().trim_matches('/');
    let stem = format!("{}-{}", url.host(), slug.rsplit_once('.').map_or(slug, |(stem, _)| stem));
    let file = |ending: &str| folder.path(&format!("{stem}.{ending}"));
    if let Some(cached) = IMAGES.iter().filter_map(|(_, ending)| file(ending).ok()).find(|file| file.is_file()) {
        return Ok(("cached", cached));
    }
    let (page, mut answer) = follow(url, hosts)?;
    if media_type(&answer) == "text/html" {
        let image = preview_image(&String::from_utf8_lossy(&answer.bytes(MAX_PAGE_BYTES)?));
        let image = image
            .ok_or_else(|| Status::Failed.because("no_image", "the page names no image; it may have been removed"))?;
        answer = follow(page.join(&image).ok_or_else(not_allowed)?, hosts)?.1;
    }
    let (_, ending) = IMAGES
        .iter()
        .find(|(kind, _)| *kind == media_type(&answer))
        .ok_or_else(|| Status::Refused.because("not_an_image", "it is no PNG, JPEG, GIF or WebP"))?;
    let file = file(ending)?;
    write_whole(&file, &answer.bytes(MAX_IMAGE_BYTES)?)?;
    // One frame is all that narrowing would keep of the others.
    if ["png", "jpg"].contains(ending) {
        ffmpeg::narrow(&file)?;
    }
    Ok(("downloaded", file))
}

fn has(hosts: &[&str], url: &Url) -> bool {
    let host = url.host();
    hosts.contains(&host.strip_prefix("www.").unwrap_or(&host))
}

fn follow(mut url: Url, hosts: &[&str]) -> Result<(Url, Answer)> {
    for _ in 0..=MAX_REDIRECTS {
        let answer = has(hosts, &url).then(|| http::send(&url, None, None)).ok_or_else(not_allowed)??;
        match answer.redirect() {
            Some(target) => url = url.join(target).ok_or_else(not_allowed)?,
            None => return Ok((url, answer.ok("")?)),
        }
    }
    Err(Status::Failed.because("too_many_redirects", "it redirects again and again"))
}

fn media_type(answer: &Answer) -> String {
    answer.header("content-type").unwrap_or("").split(';').next().unwrap_or("").trim().to_ascii_lowercase()
}

fn preview_image(page: &str) -> Option<String> {
    let (names_it, content) =
        (Regex::new(r#"["']og:image["']"#).ok()?, Regex::new(r#"\scontent\s*=\s*["']([^"']+)"#).ok()?);
    let tag = page
        .split("<meta")
        .filter_map(|rest| rest.split('>').next())
        .find(|tag| tag.contains("og:image") && names_it.is_match(tag))?;
    Some(content.captures(tag)?[1].replace("&amp;", "&"))
}
