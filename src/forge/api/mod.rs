//! JSON calls to any forge. `client` handles rate limits and paging, over `http` or `program` as its transport.

mod client;
mod http;
mod program;
mod retry;
mod transport;
mod values;

pub use client::Api;
pub use http::Http;
pub use program::{Program, capture};
pub use retry::{RETRY_PAUSES, write_once};
pub use transport::Request;
pub use values::{escape, escape_path, text};
