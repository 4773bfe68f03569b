//! `fnd-tools`, against real git, a stand-in for the Shopify CLI and one mock of every service.

mod admin;
mod downloads;
mod figma;
mod preview_theme;
mod qa_stores;
mod worktree;

use std::collections::BTreeMap;
use std::process::{Command, Output, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use crate::support::{FND_TOOLS, Repo, checkout, on_path};

/// Every token in these tests holds this word, and no run may print it.
const SECRET: &str = "s3cret";
const CONFIG_FILE: &str = "shopify.theme.toml";
const CONFIG: &str = "[environments.dev]\nstore = \"shop\"\ntheme = \"2\"\npassword = \"shptka_s3cret\"\n";

/// A theme's checkout. Its store has the live theme 1, the shared theme 2 and the spare theme 3.
struct Project {
    repo: Repo,
    server: Arc<Server>,
    traffic: Arc<Mutex<Traffic>>,
}

#[derive(Default)]
struct Traffic {
    replies: BTreeMap<String, Vec<Reply>>,
    seen: Vec<Seen>,
}

#[derive(Clone)]
struct Seen {
    /// The host, path and query.
    url: String,
    /// `name: value` lines, with the names in lower case.
    headers: String,
    body: String,
}

#[derive(Clone)]
struct Reply {
    /// With 0, no answer ever comes.
    status: u16,
    header: Option<Header>,
    body: Vec<u8>,
}

impl Reply {
    fn status(status: u16) -> Self {
        Self { status, header: None, body: Vec::new() }
    }

    fn with(self, name: &str, value: &str) -> Self {
        Self { header: Some(Header::from_bytes(name, value).unwrap()), ..self }
    }

    fn file(kind: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::status(200) }.with("Content-Type", kind)
    }

    fn json(body: Value) -> Self {
        Self::file("application/json", body.to_string())
    }

    fn redirect(target: &str) -> Self {
        Self::status(303).with("Location", target)
    }

    fn limited(seconds: &str) -> Self {
        Self::status(429).with("Retry-After", seconds)
    }
}

fn serve(server: &Server, traffic: &Mutex<Traffic>) {
    let mut unanswered = Vec::new();
    for mut request in server.incoming_requests() {
        let (url, mut body) = (request.url()[1..].to_owned(), String::new());
        request.as_reader().read_to_string(&mut body).unwrap();
        let line = |header: &Header| format!("{}: {}", header.field.to_string().to_lowercase(), header.value);
        let headers = request.headers().iter().map(line).collect::<Vec<_>>().join("\n");
        let mut traffic = traffic.lock().unwrap();
        let reply = match traffic.replies.get_mut(url.split('?').next().unwrap()) {
            Some(replies) if replies.len() > 1 => replies.remove(0),
            Some(replies) => replies[0].clone(),
            None => Reply::status(404),
        };
        traffic.seen.push(Seen { url, headers, body });
        drop(traffic);
        if reply.status == 0 {
            unanswered.push(request);
            continue;
        }
        let response = Response::from_data(reply.body).with_status_code(reply.status);
        request.respond(reply.header.into_iter().fold(response, |response, own| response.with_header(own))).ok();
    }
}

impl Project {
    fn new() -> Self {
        let repo = Repo::empty();
        repo.write(".gitignore", ".env\nshopify.theme.toml\n/out\n");
        repo.write("layout/theme.liquid", "first");
        repo.write(CONFIG_FILE, CONFIG);
        repo.link("../home/bin/shopify", checkout().join("tests/fixtures/shopify").to_str().unwrap());
        repo.write("../home/store/log", "");
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let traffic = Arc::new(Mutex::new(Traffic::default()));
        let project = Self { repo: repo.in_git(), server: server.clone(), traffic: traffic.clone() };
        std::thread::spawn(move || serve(&server, &traffic));
        for (id, name, role) in [(1, "Live", "live"), (2, "Shared", "unpublished"), (3, "Spare", "unpublished")] {
            project.put(&format!("themes/{id}/name"), name);
            project.put(&format!("themes/{id}/role"), role);
            project.put(&format!("themes/{id}/files/templates/index.json"), &format!("{{\"of\":{id}}}"));
        }
        project
    }

    /// Writes into the stand-in's store; tests/fixtures/shopify says what its files mean.
    fn put(&self, path: &str, text: &str) {
        self.repo.write(&format!("../home/store/{path}"), text);
    }

    #[track_caller]
    fn stored(&self, path: &str) -> String {
        self.repo.read(&format!("../home/store/{path}"))
    }

    /// The replies for `HOST/PATH`, in turn. The last one is repeated.
    fn on<const N: usize>(&self, address: &str, replies: [Reply; N]) {
        self.traffic.lock().unwrap().replies.insert(address.to_owned(), replies.into());
    }

    /// The requests whose address starts with this.
    fn seen(&self, start: &str) -> Vec<Seen> {
        self.traffic.lock().unwrap().seen.iter().filter(|seen| seen.url.starts_with(start)).cloned().collect()
    }

    fn command(&self, arguments: &str) -> Command {
        let (mut command, home) = (Command::new(FND_TOOLS), self.repo.root.with_file_name("home"));
        command.args(arguments.split(' ')).current_dir(&self.repo.root).env_clear();
        command.env("HOME", &home).env("PATH", format!("{}/bin:/usr/bin:/bin", home.display()));
        command.env("FND_TOOLS_MOCK_PORT", self.server.server_addr().to_ip().unwrap().port().to_string());
        command.env("FND_CPT_THROTTLE_WAITS", "0 0");
        command.env("FND_CPT_OVERLAY_VERIFY_WAIT", "0").env("FND_THEME_JSON_VERIFY_WAIT", "0");
        command
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> Ran {
        ran(&mut self.command(arguments))
    }

    /// With git as the only program on the path.
    #[track_caller]
    fn run_bare(&self, arguments: &str) -> Ran {
        if !self.repo.has("../bare/git") {
            self.repo.link("../bare/git", &on_path("git"));
        }
        ran(self.command(arguments).env("PATH", self.repo.root.with_file_name("bare")))
    }

    /// All are started before any is waited for.
    fn run_together(&self, runs: impl Iterator<Item = String>) -> Vec<Ran> {
        let start = |run: String| self.command(&run).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let children: Vec<_> = runs.map(start).collect();
        children.into_iter().map(|child| Ran::new(&child.wait_with_output().unwrap()).ok()).collect()
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

struct Ran {
    status: Option<i32>,
    /// Standard output, then standard error.
    said: String,
}

#[track_caller]
fn ran(command: &mut Command) -> Ran {
    Ran::new(&command.output().unwrap())
}

impl Ran {
    #[track_caller]
    fn new(output: &Output) -> Self {
        let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
        Self { status: output.status.code(), said: said.into_owned() }.lacks(SECRET)
    }

    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.said);
        self
    }

    #[track_caller]
    fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    fn fails(self, status: i32, error: &str) -> Self {
        self.exits(status).says(&format!("error={error}\n"))
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.said.contains(text), "no `{text}` in:\n{}", self.said);
        self
    }

    #[track_caller]
    fn lacks(self, text: &str) -> Self {
        assert!(!self.said.contains(text), "`{text}` in:\n{}", self.said);
        self
    }

    /// Of a pair that has its line to itself.
    #[track_caller]
    fn value(&self, key: &str) -> String {
        let value = self.said.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        value.unwrap_or_else(|| panic!("no `{key}` in:\n{}", self.said)).to_owned()
    }
}
