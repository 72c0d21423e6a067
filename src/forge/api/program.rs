//! Requests that `gh api` or `glab api` sends for us, with its own login.

use std::ffi::OsString;
use std::io::{Read, Seek};

use super::{Request, Response, TIMEOUT, Transport};
use crate::forge::{Error, Project, Result};
use crate::model::Halt;
use crate::model::text::{one_line, truncate};
use crate::os::{Cmd, Exit};

/// These would colour or pad the answer, or print the request.
const DISTORTING: [&str; 6] = ["CLICOLOR_FORCE", "DEBUG", "GH_DEBUG", "GH_FORCE_TTY", "GLAB_DEBUG", "GLAB_DEBUG_HTTP"];
/// `gh`'s exit status when it has no login.
const NEEDS_LOGIN: Exit = Exit::Code(4);

pub struct Program {
    name: &'static str,
    forge: &'static str,
    no_login: Error,
    /// The variables that name the host. Neither program takes a port in `--hostname`.
    env: Vec<(&'static str, Option<OsString>)>,
    tokens: &'static [&'static str],
}

impl Program {
    pub fn new(
        project: &Project,
        name: &'static str,
        mut env: Vec<(&'static str, Option<OsString>)>,
        tokens: &'static [&'static str],
    ) -> Result<Self> {
        let forge = project.forge_name();
        if which::which(name).is_err() {
            return Err(Error::Unusable(Halt::new(
                format!("forge-cli-missing: install {name} to use git fix against {forge}"),
                format!("put {name} on PATH, log in with `{name} auth login`, then run the command again"),
            )));
        }
        env.extend(DISTORTING.map(|name| (name, None)));
        Ok(Self { name, forge, no_login: project.no_login(), env, tokens })
    }
}

impl Transport for Program {
    fn send(&self, request: &Request<'_>) -> Result<Response> {
        // Outside any repository, from whose remotes glab would pick a host of its own.
        let mut cmd = Cmd::new(self.name).dir("/").envs(&self.env).env("NO_COLOR", "1").inherit(self.tokens);
        cmd = cmd.args(["api", "--include", "--method", request.method, request.path]);
        if let Some(body) = request.body {
            cmd = cmd.args(["--header", "Content-Type: application/json", "--input", "-"]).input(body.to_string());
        }
        let no_answer = |cause: &str| Error::NoAnswer { forge: self.forge, cause: truncate(&one_line(cause), 300) };
        let (exit, stdout, stderr) = capture(cmd).map_err(|error| no_answer(&format!("{error:#}")))?;
        let said = String::from_utf8_lossy(&stderr);
        match (exit, response(&stdout)) {
            (Exit::TimedOut, _) => Err(no_answer(&format!("{} timed out after {} s", self.name, TIMEOUT.as_secs()))),
            // The second is how glab says so.
            (_, None) if exit == NEEDS_LOGIN || said.contains("Unauthenticated") => Err(self.no_login.clone()),
            // An answer that broke off has its status line too.
            (_, Some(answer)) if exit.success() || answer.status >= 300 || !answer.json().is_null() => Ok(answer),
            _ => Err(no_answer(&format!("{}: {said}", self.name))),
        }
    }
}

/// Runs a program that talks to a forge, within the timeout: its exit, output and error output.
pub fn capture(cmd: Cmd) -> anyhow::Result<(Exit, Vec<u8>, Vec<u8>)> {
    let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
    let exit = cmd.supervise_apart(&files[0], &files[1], TIMEOUT)?;
    let mut streams = [Vec::new(), Vec::new()];
    for (file, bytes) in files.iter_mut().zip(&mut streams) {
        file.rewind()?;
        file.read_to_end(bytes)?;
    }
    let [stdout, stderr] = streams;
    Ok((exit, stdout, stderr))
}

/// Reads a status line, headers, a blank line and a body.
fn response(output: &[u8]) -> Option<Response> {
    let mut lines = output.split_inclusive(|&byte| byte == b'\n');
    let first = String::from_utf8_lossy(lines.next()?);
    let status = first.strip_prefix("HTTP/")?.split_whitespace().nth(1)?.parse().ok()?;
    let head = lines.by_ref().map(String::from_utf8_lossy).take_while(|line| !line.trim().is_empty());
    let header = |line: &str| line.split_once(':').map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned()));
    let headers = head.filter_map(|line| header(&line)).collect();
    Some(Response { status, headers, body: lines.flatten().copied().collect() })
}
