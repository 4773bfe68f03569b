//! A model that follows a script, served on loopback. Each host's driver supplies the wire format.

use anyhow::{Result, anyhow};
use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

use super::json::{all_text, items};
use super::machine::ProgramOutput;
use super::script::{SUBAGENT_TASK, Script, Step};
use super::transcript::Transcript;

/// The wire format in which a host talks to its model.
pub(crate) struct ModelApi {
    /// The end of the path of the URL that requests go to.
    pub(crate) route: &'static str,
    /// Tells from a request and its body who sent it.
    pub(crate) requester: fn(&Request, &Value) -> Requester,
    /// Writes the event stream that makes a step's tool call. Without a step, the model says that it is done.
    /// The `usize` is the request's number, which is unique in the session.
    pub(crate) reply: fn(Option<&Step>, usize) -> String,
}

/// The part of a host that a request comes from.
pub(crate) enum Requester {
    MainAgent,
    Subagent,
    /// The host wants a title or a summary, which uses up no step.
    Housekeeping,
}

/// Serves the script for as long as `run_host` runs. `run_host` is given the model's URL.
pub(crate) fn serve(
    api: &ModelApi,
    script: &Script,
    run_host: impl FnOnce(&str) -> Result<ProgramOutput>,
) -> Result<Transcript> {
    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!("cannot listen on loopback: {error}"))?;
    let address = format!("http://{}", server.server_addr());
    std::thread::scope(|scope| {
        let model = scope.spawn(|| answer_requests(&server, api, script));
        let host_result = run_host(&address);
        // This ends the loop in `answer_requests`, so it must come before the join, even if the host failed.
        server.unblock();
        let transcript = model.join().map_err(|_| anyhow!("the scripted model failed"))?;
        let printed = host_result?;
        Ok(Transcript { output: printed.stdout + &printed.stderr, ..transcript })
    })
}

/// Answers each request with its sender's next step, until the server is unblocked.
fn answer_requests(server: &Server, api: &ModelApi, script: &Script) -> Transcript {
    let mut main_steps = script.main.iter();
    let mut subagent_steps = script.subagent.iter();
    let mut transcript = Transcript::default();
    for (number, mut request) in server.incoming_requests().enumerate() {
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let path = request.url().split('?').next().unwrap_or("");
        if !path.ends_with(api.route) {
            request.respond(Response::empty(404)).ok();
            continue;
        }
        let step = match (api.requester)(&request, &body) {
            Requester::MainAgent => {
                transcript.main.push(body);
                main_steps.next()
            }
            Requester::Subagent => {
                transcript.subagent.push(body);
                subagent_steps.next()
            }
            Requester::Housekeeping => None,
        };
        respond_with_events(request, (api.reply)(step, number));
    }
    transcript
}

fn respond_with_events(request: Request, events: String) {
    let mut response = Response::from_string(events);
    if let Ok(header) = Header::from_bytes("content-type", "text/event-stream") {
        response.add_header(header);
    }
    request.respond(response).ok();
}

/// Tells who sent a request, in an API whose requests hold `tools` and `messages`.
pub(crate) fn chat_requester(_request: &Request, body: &Value) -> Requester {
    let offers_tools = items(&body["tools"]).next().is_some();
    if !offers_tools && !has_subagent_task(body) {
        return Requester::Housekeeping;
    }
    let first_prompt = items(&body["messages"]).find(|message| message["role"] == "user");
    if first_prompt.is_some_and(has_subagent_task) { Requester::Subagent } else { Requester::MainAgent }
}

fn has_subagent_task(value: &Value) -> bool {
    all_text(value).contains(SUBAGENT_TASK)
}

/// Writes a stream of server-sent events, each named by its `type`.
pub(crate) fn event_stream(events: &[Value]) -> String {
    let mut stream = String::new();
    for event in events {
        let name = event["type"].as_str().unwrap_or("");
        stream += &format!("event: {name}\ndata: {event}\n\n");
    }
    stream
}
