//! A scripted model on loopback. It speaks just enough of four APIs to have an agent edit a file and then answer.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// What the model does in one conversation.
#[derive(Clone)]
pub enum Script {
    /// Has the agent replace the line `old` of `file`, whether or not it offers a tool for that, then says `text`.
    Edit { file: &'static str, old: &'static str, new: &'static str, text: String },
    /// Has the agent run this command, raises the limit in `a.py`, then says `text`.
    Run { command: String, text: String },
    /// Answers every request with this error and status 400.
    Refuse(&'static str),
}

pub struct Asked {
    pub path: String,
    pub body: String,
}

pub struct Model {
    pub url: String,
    server: Arc<Server>,
    pub asked: Arc<Mutex<Vec<Asked>>>,
}

impl Model {
    /// `script` is given the body of each request.
    pub fn start(script: impl Fn(&str) -> Script + Send + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let model =
            Self { url: format!("http://{}", server.server_addr()), server: server.clone(), asked: Arc::default() };
        let asked = model.asked.clone();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let (path, mut body) = (request.url().to_owned(), String::new());
                request.as_reader().read_to_string(&mut body).unwrap();
                let (status, text) = answer(&path, &body, script(&body));
                asked.lock().unwrap().push(Asked { path, body });
                let kind = if text.starts_with('{') { "application/json" } else { "text/event-stream" };
                let header = Header::from_bytes("Content-Type", kind).unwrap();
                // An agent may hang up on a request that it no longer needs.
                let _ = request.respond(Response::from_string(text).with_status_code(status).with_header(header));
            }
        });
        model
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

enum Turn {
    Call(&'static str, Value),
    Say(String),
}

fn answer(path: &str, body: &str, script: Script) -> (u16, String) {
    let error = |status: u16, message: &str| {
        let error = json!({"type": "invalid_request_error", "code": status, "message": message});
        (status, json!({"type": "error", "error": error}).to_string())
    };
    let mut command = None;
    let (file, old, new, text) = match script {
        Script::Run { command: given, text } => {
            command = Some(given);
            ("a.py", "limit = 1", "limit = 2", text)
        }
        Script::Edit { file, old, new, text } => (file, old, new, text),
        Script::Refuse(message) => return error(400, message),
    };
    let request: Value = serde_json::from_str(body).unwrap_or_default();
    let results = |mark: &str| body.matches(&format!("\"{mark}\"")).count();
    // A request with no tools is the agent's own business, such as a title for the session.
    let turn = |shell: (&'static str, &str), calls: Vec<Turn>, done: usize| {
        let run = command.iter().map(|command| Turn::Call(shell.0, json!({shell.1: command, "description": "test"})));
        let next = run.chain(calls).nth(done).filter(|_| request["tools"].is_array());
        next.unwrap_or_else(|| Turn::Say(text.clone()))
    };
    let replace = json!({"file_path": file, "old_string": old, "new_string": new});
    let endpoint = path.split('?').next().unwrap();
    let stream = if endpoint.ends_with("/messages") {
        let calls = vec![Turn::Call("Read", json!({"file_path": file})), Turn::Call("Edit", replace)];
        anthropic(turn(("Bash", "command"), calls, results("tool_result")), results("tool_result"))
    } else if endpoint.ends_with("/responses") {
        let patch = format!("*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch\n");
        let call = Turn::Call("exec_command", json!({"cmd": format!("apply_patch <<'END'\n{patch}END\n")}));
        responses(
            turn(("exec_command", "cmd"), vec![call], results("function_call_output")),
            results("function_call_output"),
        )
    } else if endpoint.ends_with(":streamGenerateContent") {
        let mut replace = replace;
        replace["instruction"] = "fix it".into();
        gemini(turn(
            ("run_shell_command", "command"),
            vec![Turn::Call("replace", replace)],
            results("functionResponse"),
        ))
    } else if endpoint.ends_with("/chat/completions") && request["stream"] == true {
        let edit = json!({"filePath": file, "oldString": old, "newString": new});
        let calls = vec![Turn::Call("read", json!({"filePath": file})), Turn::Call("edit", edit)];
        chat(turn(("bash", "command"), calls, results("tool_call_id")), results("tool_call_id"))
    } else if endpoint.ends_with("/chat/completions") {
        // aider has no tools: the edit is part of the text.
        let content = format!("{text}\n\n{file}\n```\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n```\n");
        let choice = json!({"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"});
        return (200, json!({"id": "c", "object": "chat.completion", "choices": [choice]}).to_string());
    } else {
        return error(404, "no such endpoint");
    };
    (200, stream)
}

fn events(events: &[Value]) -> String {
    let name = |event: &Value| event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
    events.iter().map(|event| format!("{}data: {event}\n\n", name(event))).collect()
}

fn anthropic(turn: Turn, step: usize) -> String {
    let (block, delta, stop) = match turn {
        Turn::Call(name, input) => (
            json!({"type": "tool_use", "id": format!("toolu_{step}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        Turn::Say(text) => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}), "end_turn")
        }
    };
    let usage = json!({"input_tokens": 1, "output_tokens": 1});
    let id = format!("msg_{step}");
    let message =
        json!({"id": id, "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
    events(&[
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}),
        json!({"type": "message_stop"}),
    ])
}

fn responses(turn: Turn, step: usize) -> String {
    let item = match turn {
        Turn::Call(name, input) => {
            json!({"type": "function_call", "call_id": format!("call_{step}"), "name": name, "arguments": input.to_string()})
        }
        Turn::Say(text) => {
            json!({"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
        }
    };
    events(&[
        json!({"type": "response.created", "response": {"id": "r"}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": "r"}}),
    ])
}

fn gemini(turn: Turn) -> String {
    let part = match turn {
        Turn::Call(name, input) => json!({"functionCall": {"name": name, "args": input}}),
        Turn::Say(text) => json!({"text": text}),
    };
    events(&[json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]})])
}

fn chat(turn: Turn, step: usize) -> String {
    let (delta, stop) = match turn {
        Turn::Call(name, input) => {
            let function = json!({"name": name, "arguments": input.to_string()});
            let call = json!({"index": 0, "id": format!("call_{step}"), "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        Turn::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
    };
    events(&[
        json!({"id": "c", "choices": [{"index": 0, "delta": delta}]}),
        json!({"id": "c", "choices": [{"index": 0, "delta": {}, "finish_reason": stop}]}),
    ]) + "data: [DONE]\n\n"
}
