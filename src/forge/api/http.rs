//! Requests that we send ourselves. The token goes to addresses under one root and nowhere else.

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::transport::{Request, Response, TIMEOUT, Transport};
use crate::forge::error::Result;
use crate::model::ForgeKind;
use crate::model::halt::ForgeHalt;

const MOST_REDIRECTS: usize = 3;
const MOST_BYTES: u64 = 64 << 20;

pub struct Http {
    forge: ForgeKind,
    /// Ends in a slash.
    root: String,
    authorization: Option<String>,
    agent: Agent,
}

impl Http {
    pub fn new(forge: ForgeKind, root: String, authorization: Option<String>) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(TIMEOUT))
            .user_agent(concat!("git-fix/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        Self { forge, root, authorization, agent: config.build().into() }
    }

    /// Whether the path is there and answers with a JSON object that has this key.
    pub fn answers_with(&self, path: &str, key: &str) -> bool {
        let answer = self.send(&Request { method: "GET", path, body: None });
        answer.is_ok_and(|answer| answer.status == 200 && answer.json().get(key).is_some())
    }

    fn send_to(&self, url: &str, request: &Request<'_>) -> std::result::Result<Response, ureq::Error> {
        let mut builder = ureq::http::Request::builder().method(request.method).uri(url);
        builder = builder.header("accept", "application/json");
        if let Some(authorization) = &self.authorization {
            builder = builder.header("authorization", authorization);
        }
        let mut answer = match request.body {
            Some(body) => self.agent.run(builder.header("content-type", "application/json").body(body.to_string())?),
            None => self.agent.run(builder.body(())?),
        }?;
        let headers = answer.headers().iter();
        let headers = headers.map(|(name, value)| (name.to_string(), value.to_str().unwrap_or_default().to_owned()));
        Ok(Response {
            status: answer.status().as_u16(),
            headers: headers.collect(),
            body: answer.body_mut().with_config().limit(MOST_BYTES).read_to_vec()?,
        })
    }
}

impl Transport for Http {
    fn send(&self, request: &Request<'_>) -> Result<Response> {
        let mut url = format!("{}{}", self.root, request.path);
        let mut redirects = 0;
        loop {
            let sent = self.send_to(&url, request);
            let response = sent.map_err(|error| ForgeHalt::NoAnswer { forge: self.forge, cause: error.to_string() })?;
            // A repository that was renamed redirects.
            if !matches!(response.status, 301 | 302 | 307 | 308) || redirects == MOST_REDIRECTS {
                return Ok(response);
            }
            let next = response.header("location").and_then(|to| Url::parse(&url).ok()?.join(to).ok());
            let Some(next) = next else { return Ok(response) };
            if !next.as_str().starts_with(&self.root) {
                let to = format!("{}{}", next.origin().ascii_serialization(), next.path());
                return Err(ForgeHalt::RedirectedAway { from: self.root.clone(), to });
            }
            url = next.into();
            redirects += 1;
        }
    }
}
