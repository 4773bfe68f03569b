//! One local server that plays every service. `fnd-tools` sends it a request for `https://HOST/PATH` as `/HOST/PATH`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

/// A server that gives scripted replies and records the requests. An address without a script gives a 404.
pub(crate) struct MockServer {
    server: Arc<Server>,
    traffic: Arc<Mutex<Traffic>>,
}

impl MockServer {
    pub(crate) fn start() -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let traffic = Arc::new(Mutex::new(Traffic::default()));
        let mock = Self { server: server.clone(), traffic: traffic.clone() };
        std::thread::spawn(move || serve(&server, &traffic));
        mock
    }

    pub(crate) fn port(&self) -> u16 {
        self.server.server_addr().to_ip().unwrap().port()
    }

    /// Sets the replies for `HOST/PATH`, which are given in turn. The last one is repeated.
    pub(crate) fn on<const N: usize>(&self, address: &str, replies: [Reply; N]) {
        self.traffic.lock().unwrap().replies.insert(address.to_owned(), replies.into());
    }

    /// Returns every request so far.
    pub(crate) fn requests(&self) -> Vec<SeenRequest> {
        self.traffic.lock().unwrap().requests.clone()
    }

    /// Returns the requests whose address starts with `prefix`.
    pub(crate) fn requests_to(&self, prefix: &str) -> Vec<SeenRequest> {
        self.requests().into_iter().filter(|request| request.url.starts_with(prefix)).collect()
    }
}

impl Drop for MockServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// What the server is to reply, by address, and what it has been asked.
#[derive(Default)]
struct Traffic {
    replies: BTreeMap<String, Vec<Reply>>,
    requests: Vec<SeenRequest>,
}

impl Traffic {
    /// Records a request, and picks the reply to it.
    fn reply_to(&mut self, request: SeenRequest) -> Reply {
        let without_query = request.url.split('?').next().unwrap();
        let reply = match self.replies.get_mut(without_query) {
            Some(replies) if replies.len() > 1 => replies.remove(0),
            Some(replies) => replies[0].clone(),
            None => Reply::status(404),
        };
        self.requests.push(request);
        reply
    }
}

fn serve(server: &Server, traffic: &Mutex<Traffic>) {
    // Dropping a request would answer it.
    let mut unanswered = Vec::new();
    for mut request in server.incoming_requests() {
        let seen = SeenRequest::read(&mut request);
        let reply = traffic.lock().unwrap().reply_to(seen);
        let Some(status) = reply.status else {
            unanswered.push(request);
            continue;
        };
        let mut response = Response::from_data(reply.body).with_status_code(status);
        if let Some(header) = reply.header {
            response.add_header(header);
        }
        request.respond(response).ok();
    }
}

/// A request that the server got.
#[derive(Clone)]
pub(crate) struct SeenRequest {
    /// The host, path and query.
    pub(crate) url: String,
    /// `name: value` lines, with the names in lower case.
    pub(crate) headers: String,
    pub(crate) body: String,
}

impl SeenRequest {
    fn read(request: &mut Request) -> Self {
        let url = request.url().strip_prefix('/').unwrap().to_owned();
        let mut headers = Vec::new();
        for header in request.headers() {
            headers.push(format!("{}: {}", header.field.to_string().to_lowercase(), header.value));
        }
        let body = std::io::read_to_string(request.as_reader()).unwrap();
        Self { url, headers: headers.join("\n"), body }
    }
}

/// What the server does with one request.
#[derive(Clone)]
pub(crate) struct Reply {
    /// Without a status, no answer ever comes.
    status: Option<u16>,
    header: Option<Header>,
    body: Vec<u8>,
}

impl Reply {
    pub(crate) fn status(status: u16) -> Self {
        Self { status: Some(status), header: None, body: Vec::new() }
    }

    pub(crate) fn never() -> Self {
        Self { status: None, header: None, body: Vec::new() }
    }

    pub(crate) fn file(media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::status(200) }.with_header("Content-Type", media_type)
    }

    pub(crate) fn json(body: Value) -> Self {
        Self::file("application/json", body.to_string())
    }

    pub(crate) fn redirect(target: &str) -> Self {
        Self::status(303).with_header("Location", target)
    }

    pub(crate) fn rate_limited(seconds: &str) -> Self {
        Self::status(429).with_header("Retry-After", seconds)
    }

    pub(crate) fn with_header(self, name: &str, value: &str) -> Self {
        Self { header: Some(Header::from_bytes(name, value).unwrap()), ..self }
    }
}
