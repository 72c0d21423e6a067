//! The path that an artifact location stands for.

use percent_encoding::percent_decode_str;

use super::log::{self, ArtifactLocation, Run};

/// A base may be relative to another. The bound ends a log whose bases refer to each other.
const MOST_BASES: usize = 16;

/// A base that the run does not define leaves the path relative.
pub fn path(run: &Run, location: &ArtifactLocation) -> Option<String> {
    let listed = || run.artifacts.as_ref()?.get(log::index(location.index)?)?.location.as_ref();
    let mut location = if location.uri.is_some() { location } else { listed()? };
    let mut uri = location.uri.clone()?;
    for _ in 0..MOST_BASES {
        let base = location.uri_base_id.as_ref().and_then(|id| run.original_uri_base_ids.as_ref()?.get(id));
        let Some(base) = base else { break };
        if is_absolute(&uri) {
            break;
        }
        if let Some(front) = base.uri.as_deref().filter(|front| !front.is_empty()) {
            uri = format!("{}/{uri}", front.strip_suffix('/').unwrap_or(front));
        }
        location = base;
    }
    let path = without_scheme(&uri);
    Some(percent_decode_str(path).decode_utf8().map_or_else(|_| path.to_owned(), Into::into))
}

fn is_absolute(uri: &str) -> bool {
    uri.starts_with('/') || uri.split('/').next().is_some_and(|first| first.contains(':'))
}

fn without_scheme(uri: &str) -> &str {
    let rest = match uri.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => rest,
        _ => return uri,
    };
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|path| path.starts_with('/'));
    let path = local.unwrap_or(rest);
    // `/C:/a` is the Windows path `C:/a`.
    match path.as_bytes() {
        [b'/', drive, b':', ..] | [b'/', drive, b'%', b'3', b'A' | b'a', ..] if drive.is_ascii_alphabetic() => {
            &path[1..]
        }
        _ => path,
    }
}
