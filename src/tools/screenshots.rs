//! `fnd-tools screenshots`: downloads the images behind links to screenshot services.
//!
//! Anyone can write a link into a ticket, so a request goes only to the hosts in `SERVICES`.

use std::path::PathBuf;

use anyhow::Result;
use regex_lite::Regex;

use super::downloads::DownloadFolder;
use super::failure::{self, Status};
use super::ffmpeg;
use super::file::write_whole;
use super::http::{self, NO_CREDENTIAL, Response, Url};
use super::report::row;

/// A link's redirects, and the image that its page shows, must be on hosts of the same service as the link.
const SERVICES: [Service; 5] = [
    Service { hosts: &["imgur.com", "i.imgur.com"] },
    Service { hosts: &["prnt.sc", "prntscr.com", "image.prntscr.com", "img.lightshot.app", "i.imgur.com"] },
    Service { hosts: &["gyazo.com", "i.gyazo.com", "thumb.gyazo.com"] },
    Service { hosts: &["share.cleanshot.com", "cleanshot.com", "brief.cleanshot.cloud", "media.cleanshot.cloud"] },
    Service { hosts: &["snipboard.io", "i.snipboard.io"] },
];
/// SVG is left out: it is a document that can hold scripts.
const IMAGE_FORMATS: [ImageFormat; 4] = [
    ImageFormat { media_type: "image/png", extension: "png", may_be_animated: false },
    ImageFormat { media_type: "image/jpeg", extension: "jpg", may_be_animated: false },
    ImageFormat { media_type: "image/gif", extension: "gif", may_be_animated: true },
    ImageFormat { media_type: "image/webp", extension: "webp", may_be_animated: true },
];
const MAX_REDIRECTS: usize = 5;
const MAX_PAGE_BYTES: u64 = 2 << 20;
const MAX_IMAGE_BYTES: u64 = 20 << 20;

/// The arguments of `fnd-tools screenshots`.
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
    /// Prints a row for each link. One that fails does not stop the others.
    pub(super) fn run(&self) -> Result<()> {
        let folder = DownloadFolder::open(&self.out)?;
        // `Failed` outranks `Refused`, and `None` means that every link was saved.
        let mut worst_status = None;
        for link in &self.url {
            match fetch(link, &folder) {
                Ok(saved) => {
                    let status = if saved.was_cached { "cached" } else { "downloaded" };
                    row(&[("url", link), ("status", status), ("path", &saved.path.to_string_lossy())]);
                }
                Err(error) if failure::status_of(&error) == Status::Refused => {
                    row(&[("url", link), ("status", "refused"), ("reason", &failure::reason(&error))]);
                    worst_status = worst_status.or(Some(Status::Refused));
                }
                Err(error) => {
                    row(&[("url", link), ("status", "failed"), ("reason", &failure::reason(&error))]);
                    worst_status = Some(Status::Failed);
                }
            }
        }
        match worst_status {
            Some(status) => Err(status.because("not_all_downloaded", "the rows say why")),
            None => Ok(()),
        }
    }
}

/// A kind of image that is saved.
struct ImageFormat {
    media_type: &'static str,
    extension: &'static str,
    /// Scaling an image down keeps only its first frame, so an image that may be animated is left at its size.
    may_be_animated: bool,
}

/// An image in the download folder.
struct SavedImage {
    path: PathBuf,
    /// Whether an earlier run had downloaded it.
    was_cached: bool,
}

/// Downloads the image behind a link, unless the folder has it already.
fn fetch(link: &str, folder: &DownloadFolder) -> Result<SavedImage> {
    let url = Url::parse(link).ok_or_else(host_not_allowed)?;
    let service = SERVICES.iter().find(|service| service.serves(&url)).ok_or_else(host_not_allowed)?;
    let stem = file_stem(&url);
    if let Some(path) = find_cached(folder, &stem) {
        return Ok(SavedImage { path, was_cached: true });
    }

    let response = service.request_image(url)?;
    let media_type = response.media_type();
    let Some(format) = IMAGE_FORMATS.iter().find(|format| format.media_type == media_type) else {
        return Err(Status::Refused.because("not_an_image", "it is no PNG, JPEG, GIF or WebP"));
    };
    let path = folder.path_for(&format!("{stem}.{}", format.extension))?;
    write_whole(&path, &response.bytes(MAX_IMAGE_BYTES)?)?;
    if !format.may_be_animated {
        ffmpeg::narrow(&path)?;
    }
    Ok(SavedImage { path, was_cached: false })
}

/// Names a download after its link: `https://i.imgur.com/abc.png` gives `i.imgur.com-abc`.
fn file_stem(url: &Url) -> String {
    let path = url.path().trim_matches('/');
    let without_extension = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    format!("{}-{without_extension}", url.host())
}

fn find_cached(folder: &DownloadFolder, stem: &str) -> Option<PathBuf> {
    IMAGE_FORMATS
        .iter()
        .filter_map(|format| folder.path_for(&format!("{stem}.{}", format.extension)).ok())
        .find(|path| path.is_file())
}

/// A screenshot service, known by the hosts of its pages and images.
struct Service {
    hosts: &'static [&'static str],
}

impl Service {
    fn serves(&self, url: &Url) -> bool {
        let host = url.host();
        self.hosts.contains(&host.strip_prefix("www.").unwrap_or(&host))
    }

    /// Requests `url` and, if that is a page, the image that the page shows.
    fn request_image(&self, url: Url) -> Result<Response> {
        let (final_url, response) = self.follow_redirects(url)?;
        if response.media_type() != "text/html" {
            return Ok(response);
        }
        let page = response.bytes(MAX_PAGE_BYTES)?;
        let Some(image_link) = open_graph_image(&String::from_utf8_lossy(&page)) else {
            return Err(Status::Failed.because("no_image", "the page names no image; it may have been removed"));
        };
        let image_url = final_url.join(&image_link).ok_or_else(host_not_allowed)?;
        let (_, image) = self.follow_redirects(image_url)?;
        Ok(image)
    }

    /// Returns the address at which the redirects end, and its response.
    fn follow_redirects(&self, mut url: Url) -> Result<(Url, Response)> {
        for _ in 0..=MAX_REDIRECTS {
            if !self.serves(&url) {
                return Err(host_not_allowed());
            }
            let response = http::get(&url, NO_CREDENTIAL)?;
            match response.redirect() {
                Some(target) => url = url.join(target).ok_or_else(host_not_allowed)?,
                None => return Ok((url, response.require_success()?)),
            }
        }
        Err(Status::Failed.because("too_many_redirects", "it redirects again and again"))
    }
}

/// Reads the link in a page's `<meta property="og:image" content="LINK">`.
fn open_graph_image(page: &str) -> Option<String> {
    let image_property = Regex::new(r#"["']og:image["']"#).ok()?;
    let content_attribute = Regex::new(r#"\scontent\s*=\s*["']([^"']+)"#).ok()?;
    let mut meta_tags = page.split("<meta").filter_map(|rest| rest.split('>').next());
    // The plain search spares most tags the slower regular expression.
    let image_tag = meta_tags.find(|tag| tag.contains("og:image") && image_property.is_match(tag))?;
    let link = content_attribute.captures(image_tag)?.get(1)?;
    Some(link.as_str().replace("&amp;", "&"))
}

fn host_not_allowed() -> anyhow::Error {
    let hint = "it is not, or leads away from, an https address of a known screenshot service";
    Status::Refused.because("host_not_allowed", hint)
}
