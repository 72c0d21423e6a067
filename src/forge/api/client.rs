//! Sends JSON requests through a transport, waits out rate limits, and joins pages.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::retry;
use super::transport::{Request, Response, Transport};
use crate::forge::endpoint::Endpoint;
use crate::forge::error::{Result, if_allowed};
use crate::model::halt::{AnswerFlaw, ForgeCall, ForgeHalt};
use crate::model::{ForgeKind, Observer};

/// How long one call waits for rate limits in all.
const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);
const MOST_PAGES: usize = 2000;

pub struct Api<'a> {
    forge: ForgeKind,
    transport: Box<dyn Transport>,
    /// The refusal for a login that the forge does not accept.
    no_login: ForgeHalt,
    observer: &'a dyn Observer,
}

impl<'a> Api<'a> {
    pub fn new(endpoint: &Endpoint<'_>, transport: impl Transport + 'static, observer: &'a dyn Observer) -> Self {
        Self { forge: endpoint.kind, transport: Box::new(transport), no_login: endpoint.no_login(), observer }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.query(&Request { method: "GET", path, body: None })
    }

    pub fn get_if_allowed<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        if_allowed(self.get(path))
    }

    pub fn get_text(&self, path: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.read(&Request { method: "GET", path, body: None })?.body).into_owned())
    }

    /// A request that changes nothing, whatever its method.
    pub fn query<T: DeserializeOwned>(&self, request: &Request<'_>) -> Result<T> {
        self.parse(request, &self.read(request)?)
    }

    /// Every page of a list that is paged by number. `path` has a query that sets the page size.
    pub fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let mut seen = 0;
        self.pages(1, |page| {
            let request = Request { method: "GET", path: &format!("{path}&page={page}"), body: None };
            let response = self.read(&request)?;
            let items = self.parse::<Option<Vec<T>>>(&request, &response)?.unwrap_or_default();
            seen += items.len() as u64;
            // A short page is not the end: a server may cap its size, or filter it.
            let has_more = match (response.header("x-next-page"), response.number("x-total-count")) {
                (Some(next), _) => !next.is_empty(),
                (None, total) => !items.is_empty() && total.is_none_or(|total| seen < total),
            };
            Ok((items, has_more.then_some(page + 1)))
        })
    }

    /// Like [`Self::list`], for a list at the JSON `pointer` in each answer. It reads on until a page is empty,
    /// so it also suits a list whose `x-total-count` covers only one page.
    pub fn list_in<T: DeserializeOwned>(&self, path: &str, pointer: &str) -> Result<Vec<T>> {
        self.pages(1, |page| {
            let answer: Value = self.get(&format!("{path}&page={page}"))?;
            let unreadable = |flaw| self.unreadable(ForgeCall::Request(path.to_owned()), flaw);
            let items = answer.pointer(pointer).ok_or_else(|| unreadable(AnswerFlaw::NoList))?;
            let items = Option::<Vec<T>>::deserialize(items)
                .map_err(|error| unreadable(AnswerFlaw::Json(error.to_string())))?;
            let items = items.unwrap_or_default();
            let next = (!items.is_empty()).then_some(page + 1);
            Ok((items, next))
        })
    }

    /// Joins pages. `page` takes a cursor, and returns that page's items and the next cursor, if there is one.
    pub fn pages<T, C>(&self, first: C, mut page: impl FnMut(C) -> Result<(Vec<T>, Option<C>)>) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut cursor = first;
        for _ in 0..MOST_PAGES {
            let (items, next) = page(cursor)?;
            all.extend(items);
            let Some(next) = next else { return Ok(all) };
            cursor = next;
        }
        Err(self.unreadable(ForgeCall::List, AnswerFlaw::Endless { pages: MOST_PAGES }))
    }

    /// A request that changes something. It is sent again only after a rate limit, which means that it had no effect.
    pub fn write<T: DeserializeOwned>(&self, method: &'static str, path: &str, body: &Value) -> Result<T> {
        let request = Request { method, path, body: Some(body) };
        self.parse(&request, &self.send(&request)?)
    }

    pub fn unreadable(&self, call: ForgeCall, flaw: AnswerFlaw) -> ForgeHalt {
        ForgeHalt::Unreadable { forge: self.forge, call, flaw }
    }

    fn read(&self, request: &Request<'_>) -> Result<Response> {
        retry::read(|| self.send(request))
    }

    fn send(&self, request: &Request<'_>) -> Result<Response> {
        let mut waited = Duration::ZERO;
        let response = loop {
            let response = self.transport.send(request)?;
            let Some(wait) = response.rate_limit(jiff::Timestamp::now()) else { break response };
            let limited = ForgeHalt::RateLimited { forge: self.forge, seconds: wait.as_secs() };
            waited = waited.saturating_add(wait);
            if waited > LONGEST_WAIT {
                return Err(limited);
            }
            self.observer.progress(&limited.to_string(), None);
            std::thread::sleep(wait);
        };
        match response.status {
            200..300 => Ok(response),
            401 => Err(self.no_login.clone()),
            status => Err(ForgeHalt::Status {
                forge: self.forge,
                call: request.as_call(),
                status,
                message: response.message(),
            }),
        }
    }

    fn parse<T: DeserializeOwned>(&self, request: &Request<'_>, response: &Response) -> Result<T> {
        let body = if response.body.trim_ascii().is_empty() { b"null" } else { &response.body[..] };
        serde_json::from_slice(body)
            .map_err(|error| self.unreadable(request.as_call(), AnswerFlaw::Json(error.to_string())))
    }
}
