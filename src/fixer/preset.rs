//! The coding agents that `git fix` knows: how each is started, and where its final text is.

use anyhow::Result;
use serde_json::Value;

use super::call::{Answer, Call, Role};
use crate::model::text::list;
use crate::os::Cmd;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Preset {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Aider,
}

const ALL: [Preset; 5] = [Preset::Claude, Preset::Codex, Preset::Gemini, Preset::Opencode, Preset::Aider];
const AIDER_HISTORY: &str = "aider-model.log";

/// Where a project sets up hooks, servers and plugins for these programs.
pub const PROJECT_SETTINGS: [&str; 8] =
    [".claude", ".mcp.json", ".codex", ".gemini", ".opencode", "opencode.json", "opencode.jsonc", ".aider.conf.yml"];

pub fn presets_on_path() -> Vec<&'static str> {
    ALL.map(Preset::name).into_iter().filter(|name| which::which(name).is_ok()).collect()
}

impl Preset {
    pub fn named(name: &str) -> Option<Self> {
        ALL.into_iter().find(|preset| preset.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Aider => "aider",
        }
    }

    pub fn install_command(self) -> &'static str {
        match self {
            Self::Claude => "npm install -g @anthropic-ai/claude-code",
            Self::Codex => "npm install -g @openai/codex",
            Self::Gemini => "npm install -g @google/gemini-cli",
            Self::Opencode => "npm install -g opencode-ai",
            Self::Aider => "pipx install aider-chat",
        }
    }

    /// The project's settings that it has no flag to ignore. A `.env` can set any of its options.
    pub fn settings_without_a_switch(self) -> &'static [&'static str] {
        match self {
            Self::Claude | Self::Opencode => &[],
            Self::Codex => &[".codex"],
            Self::Gemini => &[".gemini", ".env"],
            Self::Aider => &[".aider.conf.yml", ".env"],
        }
    }

    /// The flags that let it run the tests and read the attachments. Codex and opencode may run commands anyway.
    fn permissions(self, call: &Call<'_>) -> Vec<String> {
        let whole = call.test_command.filter(|_| call.role == Role::Fixer);
        // These programs judge each command of a compound one on its own.
        let commands =
            whole.into_iter().flat_map(|whole| whole.split(['\n', ';', '|']).flat_map(|part| part.split("&&")));
        let commands = commands.map(|command| command.trim_start_matches(['(', ' ']).trim_end_matches([')', ' ']));
        // A bracket or a comma would end the rule early, so the rule stops short of it.
        let commands =
            commands.filter_map(|command| command.split(['(', ')', ',']).next()).filter(|start| !start.is_empty());
        let dir = call.attachments.map(|dir| dir.display());
        match self {
            Self::Claude => (commands.map(|command| format!("--allowedTools=Bash({command}*)")))
                .chain(dir.map(|dir| format!("--add-dir={dir}")))
                .collect(),
            Self::Gemini => (commands.map(|command| format!("--allowed-tools=run_shell_command({command})")))
                .chain(dir.map(|dir| format!("--include-directories={dir}")))
                .collect(),
            Self::Aider => {
                whole.into_iter().flat_map(|whole| [format!("--test-cmd={whole}"), "--auto-test".into()]).collect()
            }
            Self::Codex | Self::Opencode => Vec::new(),
        }
    }

    /// The prompt comes on standard input.
    pub fn command(self, call: &Call<'_>) -> Cmd {
        let (always, fixer, reviewer) = match self {
            Self::Claude => (
                "-p --output-format json --no-session-persistence",
                "--permission-mode acceptEdits",
                "--permission-mode dontAsk --tools Read,Grep,Glob",
            ),
            Self::Codex => ("exec --json --ephemeral", "-s workspace-write", "-s read-only"),
            Self::Gemini => ("--skip-trust -o json", "--approval-mode auto_edit", "--approval-mode default"),
            Self::Opencode => ("run --format json", "", ""),
            // With --yes-always it would fetch each URL in the prompt and open its help pages.
            Self::Aider => (
                "--message-file /dev/stdin --yes-always --no-auto-commits --no-dirty-commits --no-gitignore \
                 --no-auto-lint --no-detect-urls --no-suggest-shell-commands --no-show-model-warnings \
                 --no-show-release-notes --no-check-update --no-analytics --no-pretty --no-stream",
                "",
                "--chat-mode ask --dry-run",
            ),
        };
        let by_role = if call.role == Role::Reviewer { reviewer } else { fixer };
        // Joined with `=`, a model's name cannot be taken for a flag.
        let mut command = Cmd::new(self.name())
            .args(always.split_whitespace().chain(by_role.split_whitespace()))
            .args(call.model.map(|model| format!("--model={model}")))
            .args(self.permissions(call));
        if !call.trusts_branch {
            command = match self {
                Self::Claude => command.args(["--setting-sources=user", "--strict-mcp-config"]),
                Self::Opencode => command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1"),
                _ => command,
            };
        }
        match self {
            // It would send any file on the machine that a finding names as `@path`.
            Self::Claude => command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
            Self::Codex => command.arg("-"),
            Self::Opencode if call.role == Role::Reviewer => {
                command.env("OPENCODE_PERMISSION", r#"{"edit":"deny","bash":"deny"}"#)
            }
            Self::Opencode if let Some(dir) = call.attachments => {
                let rule = serde_json::json!({"external_directory": {format!("{}/*", dir.display()): "allow"}});
                command.env("OPENCODE_PERMISSION", rule.to_string())
            }
            Self::Aider => command
                .arg("--llm-history-file")
                .arg(call.scratch.join(AIDER_HISTORY))
                .arg("--chat-history-file")
                .arg(call.scratch.join("aider-chat.md"))
                .args(["--input-history-file", "/dev/null", "--"])
                .args(call.files),
            _ => command,
        }
    }

    /// Reads the answer from the output alone, since most of these programs exit with 0 even when they could not work.
    pub fn read_answer(self, call: &Call<'_>, stdout: &str, stderr: &str) -> Result<Answer> {
        let mut answer = match self {
            Self::Claude => claude(stdout, call.role),
            Self::Codex => codex(stdout),
            Self::Gemini => gemini(stdout, stderr),
            Self::Opencode => opencode(stdout),
            Self::Aider => {
                // aider has no flag to move this cache, which would otherwise count as part of the fix.
                (call.enter)(Cmd::shell("rm -rf .aider.tags.cache.v*")).capture()?;
                aider(&call.read_scratch(AIDER_HISTORY))
            }
        };
        if answer.text.trim().is_empty() {
            answer.trouble.get_or_insert_with(|| "gave no answer".to_owned());
        }
        Ok(answer)
    }
}

/// Each JSON value that starts a line. Warnings may come between them.
fn json_values(output: &str) -> Vec<Value> {
    let mut values = Vec::new();
    let mut rest = output;
    while !rest.is_empty() {
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
        if rest.starts_with(['{', '['])
            && let Some(Ok(value)) = stream.next()
        {
            match value {
                Value::Array(items) => values.extend(items),
                other => values.push(other),
            }
            rest = &rest[stream.byte_offset()..];
        }
        rest = rest.split_once('\n').map_or("", |(_, after)| after);
    }
    values
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn reported_error(error: &Value) -> String {
    let message = [error, &error["message"], &error["data"]["message"]].into_iter().find_map(Value::as_str);
    format!("reported an error: {}", message.map_or_else(|| error.to_string(), str::to_owned))
}

fn claude(stdout: &str, role: Role) -> Answer {
    let result = json_values(stdout).into_iter().rfind(|value| value["type"] == "result").unwrap_or_default();
    if result["is_error"] == true {
        let cause = if result["result"].is_string() { &result["result"] } else { &result["subtype"] };
        return Answer { text: String::new(), trouble: Some(reported_error(cause)) };
    }
    // A refused shell command is routine when only edits are allowed.
    let refused: Vec<String> = (result["permission_denials"].as_array().into_iter().flatten())
        .filter(|denial| denial["tool_name"].as_str().is_some_and(|tool| tool.ends_with("Edit") || tool == "Write"))
        .map(|denial| format!("{} {}", string(&denial["tool_name"]), string(&denial["tool_input"]["file_path"])))
        .collect();
    let trouble = (role != Role::Reviewer && !refused.is_empty()).then(|| format!("was denied {}", list(refused)));
    Answer { text: string(&result["result"]), trouble }
}

/// Only `turn.failed` is a failure: codex also gives its warnings the type `error`.
fn codex(stdout: &str) -> Answer {
    let events = json_values(stdout);
    let message = events.iter().rfind(|event| event["item"]["type"] == "agent_message");
    Answer {
        text: message.map(|event| string(&event["item"]["text"])).unwrap_or_default(),
        trouble: events
            .iter()
            .rfind(|event| event["type"] == "turn.failed")
            .map(|event| reported_error(&event["error"])),
    }
}

fn gemini(stdout: &str, stderr: &str) -> Answer {
    let result = json_values(stdout).pop().or_else(|| json_values(stderr).pop()).unwrap_or_default();
    Answer {
        text: string(&result["response"]),
        trouble: result.get("error").filter(|e| !e.is_null()).map(reported_error),
    }
}

fn opencode(stdout: &str) -> Answer {
    let events = json_values(stdout);
    let parts: Vec<&Value> =
        events.iter().filter(|event| event["type"] == "text").map(|event| &event["part"]).collect();
    let last_message =
        parts.iter().filter(|part| parts.last().is_some_and(|last| last["messageID"] == part["messageID"]));
    Answer {
        text: last_message.map(|part| string(&part["text"])).collect::<Vec<_>>().join("\n"),
        trouble: events.iter().rfind(|event| event["type"] == "error").map(|event| reported_error(&event["error"])),
    }
}

/// Its standard output mixes the reply with its own messages, so this reads its record of what the model said.
fn aider(history: &str) -> Answer {
    let last = history.rsplit_once("\nLLM RESPONSE ").map_or("", |(_, last)| last);
    let lines = last.lines().skip(1).map_while(|line| line.strip_prefix("ASSISTANT"));
    Answer { text: lines.map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(line))).collect(), trouble: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fixers_refused_edit_is_trouble_for_claude() {
        let trouble = |tool: &str, role| {
            let denial = serde_json::json!({"tool_name": tool, "tool_input": {"file_path": "a.py"}});
            let result = serde_json::json!({"type": "result", "result": "done", "permission_denials": [denial]});
            claude(&format!("[warning] first\n{result}\n"), role).trouble
        };
        assert_eq!(trouble("Edit", Role::Fixer).as_deref(), Some("was denied Edit a.py"));
        assert_eq!(trouble("Bash", Role::Fixer), None);
        assert_eq!(trouble("Edit", Role::Reviewer), None);
    }
}
