//! Serves a bare repository on loopback as a forge does: over git's HTTP protocol, and as an archive of each branch.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use tiny_http::{Header, Request, Response, Server};

use crate::support::Repo;

const REPOSITORY: &str = "owner/plugin.git";

pub(super) struct GitServer {
    server: Arc<Server>,
    folder: Repo,
}

impl GitServer {
    pub(super) fn start() -> Self {
        let folder = Repo::empty();
        folder.git(&format!("init --quiet --bare --initial-branch main {REPOSITORY}"));
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (listener, root) = (server.clone(), folder.root.clone());
        std::thread::spawn(move || listener.incoming_requests().for_each(|request| answer(request, &root)));
        Self { server, folder }
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}/{REPOSITORY}", self.server.server_addr())
    }

    /// Pushes the repository's `main` and its tags.
    pub(super) fn receive(&self, repo: &Repo) {
        assert!(
            repo.program("git")
                .args(["push", "--quiet", "--tags"])
                .arg(self.path())
                .arg("main")
                .status()
                .unwrap()
                .success()
        );
    }

    /// The repository on the disk, to which its owner pushes.
    pub(super) fn path(&self) -> PathBuf {
        self.folder.path(REPOSITORY)
    }
}

impl Drop for GitServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn answer(mut request: Request, root: &Path) {
    let url = request.url().to_owned();
    let (path, query) = url.split_once('?').unwrap_or((&url, ""));
    let mut git = Command::new("git");
    git.env_clear().env("PATH", "/usr/bin:/bin").current_dir(root.join(REPOSITORY));
    if let Some((_, archive)) = path.split_once("/archive/") {
        let zip = git.args(["archive", "--format=zip", "--prefix=plugin/", archive.trim_end_matches(".zip")]).output();
        request.respond(Response::from_data(zip.unwrap().stdout)).ok();
        return;
    }

    // `git http-backend` is a CGI program.
    let mut body = tempfile::tempfile().unwrap();
    std::io::copy(request.as_reader(), &mut body).and_then(|_| body.flush()).and_then(|()| body.rewind()).unwrap();
    git.arg("http-backend").stdin(body).env("GIT_PROJECT_ROOT", root).env("GIT_HTTP_EXPORT_ALL", "1");
    git.env("PATH_INFO", path).env("QUERY_STRING", query).env("REQUEST_METHOD", request.method().as_str());
    for header in request.headers() {
        let name = header.field.to_string().to_uppercase().replace('-', "_");
        let prefix = if name == "CONTENT_TYPE" { "" } else { "HTTP_" };
        git.env(format!("{prefix}{name}"), header.value.as_str());
    }
    let output = git.output().unwrap().stdout;
    let head_length = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
    let mut response = Response::from_data(&output[head_length + 4..]);
    for line in String::from_utf8_lossy(&output[..head_length]).lines() {
        match line.strip_prefix("Status: ") {
            Some(status) => response = response.with_status_code(status[..3].parse::<u16>().unwrap()),
            None => response.add_header(line.parse::<Header>().unwrap()),
        }
    }
    request.respond(response).ok();
}
