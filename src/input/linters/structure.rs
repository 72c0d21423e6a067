//! Gets at the parts that a report must have, with an error that says which is wrong.

use std::rc::Rc;

use crate::input::error::{Error, Result};
use crate::input::node::{Node, Value};

/// The items of the list under `key`. A missing or null value is an empty list.
pub fn list<'a>(map: &Value<'a>, key: &str) -> Result<Rc<[Node<'a>]>> {
    let Some(node) = map.get(key) else { return Ok(Rc::default()) };
    match node.open()? {
        Value::List(items) => Ok(items),
        Value::Null => Ok(Rc::default()),
        _ => Err(node.error(format!("`{key}` is not a list"), "pass the report as the tool wrote it")),
    }
}

/// The error for a report that lacks the key which holds its findings.
pub fn lacks(node: &Node, format: &str, key: &str) -> Error {
    node.error(format!("bad {format} report: no `{key}`"), "pass the report as the tool wrote it")
}
