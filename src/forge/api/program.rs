//! Requests that `gh api` or `glab api` sends for us, with its own login.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek};

use super::transport::{Request, Response, TIMEOUT, Transport};
use crate::forge::endpoint::Endpoint;
use crate::forge::error::Result;
use crate::model::ForgeKind;
use crate::model::halt::ForgeHalt;
use crate::model::text::{one_line, truncate};
use crate::os::{Cmd, Exit};

/// Variables that are unset for the program, since they would colour or pad the answer, or print the request.
const DISTORTING: [&str; 6] = ["CLICOLOR_FORCE", "DEBUG", "GH_DEBUG", "GH_FORCE_TTY", "GLAB_DEBUG", "GLAB_DEBUG_HTTP"];
/// `gh`'s exit status when it has no login.
const NEEDS_LOGIN: Exit = Exit::Code(4);

pub struct Program {
    name: &'static str,
    forge: ForgeKind,
    no_login: ForgeHalt,
    /// The variables that name the host. Neither program takes a port in `--hostname`.
    env: Vec<(&'static str, Option<OsString>)>,
    /// The variables with a token that the program may see.
    tokens: &'static [&'static str],
}

impl Program {
    pub fn new(
        endpoint: &Endpoint<'_>,
        name: &'static str,
        mut env: Vec<(&'static str, Option<OsString>)>,
        tokens: &'static [&'static str],
    ) -> Result<Self> {
        let forge = endpoint.kind;
        if which::which(name).is_err() {
            return Err(ForgeHalt::ProgramMissing { forge, program: name });
        }
        env.extend(DISTORTING.map(|name| (name, None)));
        Ok(Self { name, forge, no_login: endpoint.no_login(), env, tokens })
    }
}

impl Transport for Program {
    fn send(&self, request: &Request<'_>) -> Result<Response> {
        // It runs outside any repository, since glab would otherwise take the host from that repository's remotes.
        let mut cmd = Cmd::new(self.name).dir("/").envs(&self.env).env("NO_COLOR", "1").inherit(self.tokens);
        cmd = cmd.args(["api", "--include", "--method", request.method, request.path]);
        if let Some(body) = request.body {
            cmd = cmd.args(["--header", "Content-Type: application/json", "--input", "-"]).input(body.to_string());
        }
        let no_answer = |cause: &str| ForgeHalt::NoAnswer { forge: self.forge, cause: truncate(&one_line(cause), 300) };
        let Captured { exit, stdout, stderr } = capture(cmd).map_err(|error| no_answer(&format!("{error:#}")))?;
        let said = String::from_utf8_lossy(&stderr);
        match (exit, parse_response(&stdout)) {
            (Exit::TimedOut, _) => {
                Err(ForgeHalt::ProgramTimedOut { forge: self.forge, program: self.name, seconds: TIMEOUT.as_secs() })
            }
            // gh reports a missing login by its exit status, and glab in words.
            (_, None) if exit == NEEDS_LOGIN || said.contains("Unauthenticated") => Err(self.no_login.clone()),
            // A response that broke off still has its status line, so a success from a failed program must parse.
            (_, Some(answer)) if exit.success() || answer.status >= 300 || !answer.json().is_null() => Ok(answer),
            _ => Err(no_answer(&format!("{}: {said}", self.name))),
        }
    }
}

pub struct Captured {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs a program that talks to a forge, and stops it at the timeout.
pub fn capture(cmd: Cmd) -> anyhow::Result<Captured> {
    let stdout = tempfile::tempfile()?;
    let stderr = tempfile::tempfile()?;
    let exit = cmd.supervise_apart(&stdout, &stderr, TIMEOUT)?;
    Ok(Captured { exit, stdout: read_back(stdout)?, stderr: read_back(stderr)? })
}

fn read_back(mut file: File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Reads a status line, headers, a blank line and a body.
fn parse_response(output: &[u8]) -> Option<Response> {
    let mut lines = output.split_inclusive(|&byte| byte == b'\n');
    let first = String::from_utf8_lossy(lines.next()?);
    let status = first.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
    let head = lines.by_ref().map(String::from_utf8_lossy).take_while(|line| !line.trim().is_empty());
    let header = |line: &str| line.split_once(':').map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned()));
    let headers = head.filter_map(|line| header(&line)).collect();
    Some(Response { status, headers, body: lines.flatten().copied().collect() })
}
