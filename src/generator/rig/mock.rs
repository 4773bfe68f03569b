//! A scripted model on loopback. Each host's driver supplies the wire format.

use std::collections::VecDeque;

use anyhow::{Result, anyhow};
use serde_json::Value;
use tiny_http::{Header, Request, Response, Server};

use super::machine::Ran;
use super::{SUBAGENT_TASK, Script, Step, Transcript};

pub(crate) enum Lane {
    Main,
    Subagent,
    /// A title or a summary: it uses up no step.
    Aside,
}

pub(crate) struct ModelApi {
    pub(crate) route: &'static str,
    pub(crate) lane: fn(&Request, &Value) -> Lane,
    /// The event stream for a step, or for "done". The number is unique in the session.
    pub(crate) reply: fn(Option<&Step>, usize) -> String,
}

/// Serves the script while `host` runs with the model's address.
pub(crate) fn serve(wire: &ModelApi, script: &Script, host: impl FnOnce(&str) -> Result<Ran>) -> Result<Transcript> {
    let server = Server::http("127.0.0.1:0").map_err(|error| anyhow!("cannot listen on loopback: {error}"))?;
    let address = format!("http://{}", server.server_addr());
    std::thread::scope(|scope| {
        let model = scope.spawn(|| answer(&server, wire, script));
        let ran = host(&address);
        server.unblock();
        let (transcript, ran) = (model.join().map_err(|_| anyhow!("the scripted model failed"))?, ran?);
        Ok(Transcript { output: ran.stdout + &ran.stderr, ..transcript })
    })
}

fn answer(server: &Server, wire: &ModelApi, script: &Script) -> Transcript {
    let (mut main, mut subagent): (VecDeque<_>, VecDeque<_>) =
        (script.main.iter().collect(), script.subagent.iter().collect());
    let mut transcript = Transcript::default();
    for (number, mut request) in server.incoming_requests().enumerate() {
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        if request.url().split('?').next() != Some(wire.route) {
            request.respond(Response::empty(404)).ok();
            continue;
        }
        let step = match (wire.lane)(&request, &body) {
            Lane::Main => {
                transcript.main.push(body);
                main.pop_front()
            }
            Lane::Subagent => {
                transcript.subagent.push(body);
                subagent.pop_front()
            }
            Lane::Aside => None,
        };
        let mut response = Response::from_string((wire.reply)(step, number));
        Header::from_bytes("content-type", "text/event-stream")
            .into_iter()
            .for_each(|header| response.add_header(header));
        request.respond(response).ok();
    }
    transcript
}

/// The lane of a request that holds `tools` and `messages`.
pub(crate) fn chat_lane(_: &Request, body: &Value) -> Lane {
    let first = super::items(&body["messages"]).find(|message| message["role"] == "user");
    if super::items(&body["tools"]).next().is_none() && !super::strings(body).contains(SUBAGENT_TASK) {
        Lane::Aside
    } else if first.is_some_and(|message| super::strings(message).contains(SUBAGENT_TASK)) {
        Lane::Subagent
    } else {
        Lane::Main
    }
}

pub(crate) fn named_events(events: &[Value]) -> String {
    events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or(""))).collect()
}
