//! One request and its response, however they travel.

use std::time::Duration;

use serde_json::Value;

use crate::forge::error::Result;
use crate::model::halt::ForgeCall;
use crate::model::text::{one_line, truncate};

pub const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Request<'a> {
    pub method: &'static str,
    /// From the API's root, with no slash in front.
    pub path: &'a str,
    pub body: Option<&'a Value>,
}

pub struct Response {
    pub status: u16,
    /// Names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub trait Transport {
    /// Sends the request once. A response with an error status is still `Ok`.
    fn send(&self, request: &Request<'_>) -> Result<Response>;
}

impl Request<'_> {
    /// How an error names this request.
    pub fn as_call(&self) -> ForgeCall {
        ForgeCall::Request(format!("{} {}", self.method, self.path.split('?').next().unwrap_or_default()))
    }
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.trim())
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        self.header(name)?.parse().ok()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    /// What an error's body says.
    pub fn message(&self) -> String {
        let json = self.json();
        let said = [&json["message"], &json["error"]["message"], &json["error"]].into_iter().find(|v| !v.is_null());
        let said = said.map(|said| said.as_str().map_or_else(|| said.to_string(), str::to_owned));
        truncate(&one_line(said.as_deref().unwrap_or("no reason given")), 200)
    }

    /// How long to wait, if this response says that a rate limit is reached.
    pub fn rate_limit(&self, now: jiff::Timestamp) -> Option<Duration> {
        let is_spent = ["x-ratelimit-remaining", "ratelimit-remaining"].iter().any(|name| self.number(name) == Some(0));
        let is_limited = match self.status {
            429 => true,
            403 => is_spent || self.header("retry-after").is_some() || self.message().contains("rate limit"),
            // GraphQL reports it in the body.
            200 => is_spent && self.json()["errors"][0]["type"].as_str().is_some_and(|is| is.starts_with("RATE_LIMIT")),
            _ => false,
        };
        if !is_limited {
            return None;
        }
        let seconds_until = |second: u64| second.saturating_sub(now.as_second().unsigned_abs());
        let retry_date = self.header("retry-after").and_then(|date| jiff::fmt::rfc2822::parse(date).ok());
        let seconds = if let Some(seconds) = self.number("retry-after") {
            seconds
        } else if let Some(date) = retry_date {
            seconds_until(date.timestamp().as_second().unsigned_abs())
        } else if is_spent && let Some(reset) = self.number("x-ratelimit-reset").or(self.number("ratelimit-reset")) {
            seconds_until(reset)
        } else {
            60
        };
        Some(Duration::from_secs(seconds.max(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::Response;

    #[test]
    fn tells_a_rate_limit_from_other_answers_and_reads_its_wait() {
        let spent = "x-ratelimit-remaining=0;x-ratelimit-reset=1030";
        for (status, headers, body, wait) in [
            (429, "retry-after=7", "", Some(7)),
            (429, "retry-after=Thu, 01 Jan 1970 00:17:00 GMT", "", Some(20)),
            (429, "ratelimit-remaining=0;ratelimit-reset=5", "", Some(1)),
            (429, "", "", Some(60)),
            (403, spent, "", Some(30)),
            (403, "", r#"{"message": "You have exceeded a secondary rate limit"}"#, Some(60)),
            (403, "x-ratelimit-remaining=9;x-ratelimit-reset=1030", "", None),
            (200, spent, r#"{"errors": [{"type": "RATE_LIMITED"}]}"#, Some(30)),
            (200, spent, r#"{"data": {}}"#, None),
        ] {
            let pairs = headers.split(';').filter_map(|header| header.split_once('='));
            let response =
                Response { status, headers: pairs.map(|(a, b)| (a.into(), b.into())).collect(), body: body.into() };
            let now = jiff::Timestamp::from_second(1000).unwrap();
            assert_eq!(response.rate_limit(now).map(|wait| wait.as_secs()), wait, "{status} {headers} {body}");
        }
    }
}
