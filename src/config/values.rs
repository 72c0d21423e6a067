//! Reads a setting's value. An error says what was expected.

use std::time::Duration;

use crate::model::RepoPath;
use crate::os::GIT_LOCAL_VARIABLES;

/// An empty value unsets.
pub fn text(value: Option<&str>) -> Result<Option<String>, &'static str> {
    let value = value.ok_or("a value; write `key = value`")?.trim();
    Ok((!value.is_empty()).then(|| value.to_owned()))
}

pub fn subject_template(value: Option<&str>) -> Result<Option<String>, &'static str> {
    const SLOTS: [&str; 5] = ["{type}", "{scope}", "{summary}", "{Summary}", "{id}"];
    let Some(template) = text(value)? else { return Ok(None) };
    let rest = SLOTS.iter().fold(template.clone(), |rest, slot| rest.replace(slot, ""));
    if rest.contains(['{', '}', '\n']) {
        return Err("one line whose braces are {type}, {scope}, {summary}, {Summary} or {id}");
    }
    Ok(Some(template))
}

pub fn boolean(value: Option<&str>) -> Result<bool, &'static str> {
    match value.map(str::to_ascii_lowercase).as_deref() {
        None | Some("true" | "yes" | "on" | "1") => Ok(true),
        Some("false" | "no" | "off" | "0" | "") => Ok(false),
        _ => Err("true or false"),
    }
}

pub fn number(value: Option<&str>) -> Result<usize, &'static str> {
    value.and_then(|value| value.trim().parse().ok()).ok_or("a whole number")
}

pub fn duration(value: Option<&str>) -> Result<Duration, &'static str> {
    let value = value.unwrap_or_default().trim();
    let parsed = match value.parse::<u32>() {
        Ok(seconds) => Some(Duration::from_secs(seconds.into())),
        Err(_) => value.parse::<jiff::SignedDuration>().ok().and_then(|time| Duration::try_from(time).ok()),
    };
    parsed.filter(|time| !time.is_zero()).ok_or("a time such as 90s, 30m or 2h")
}

/// `None` for the repository's root.
pub fn directory(value: Option<&str>) -> Result<Option<RepoPath>, &'static str> {
    let path = text(value)?.unwrap_or_default();
    match path.trim_start_matches("./").trim_end_matches('/') {
        "" | "." => Ok(None),
        path => RepoPath::new(path).map(Some).ok_or("a directory inside the repository"),
    }
}

/// Each value adds a path; an empty one starts the list again.
pub fn add_path(paths: &mut Vec<RepoPath>, value: Option<&str>) -> Result<(), &'static str> {
    match text(value)? {
        Some(path) => paths.push(
            RepoPath::new(path.trim_start_matches("./").trim_matches('/')).ok_or("a path inside the repository")?,
        ),
        None => paths.clear(),
    }
    Ok(())
}

/// Each value adds a name; an empty one starts the list again.
pub fn add_name(names: &mut Vec<String>, value: Option<&str>) -> Result<(), &'static str> {
    match text(value)? {
        Some(name) => names.push(name),
        None => names.clear(),
    }
    Ok(())
}

/// Each value adds the variables that it lists; an empty one starts the list again.
pub fn add_variables(names: &mut Vec<String>, value: Option<&str>) -> Result<(), &'static str> {
    let Some(listed) = text(value)? else {
        names.clear();
        return Ok(());
    };
    for name in listed.split([' ', ',']).filter(|name| !name.is_empty()) {
        if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err("the name of a variable, such as GITHUB_TOKEN");
        }
        if GIT_LOCAL_VARIABLES.contains(&name) {
            return Err("a variable that tests can keep: it would point their git at your repository");
        }
        names.push(name.to_owned());
    }
    Ok(())
}

pub fn check_full_path(value: Option<&str>) -> Result<(), &'static str> {
    match text(value)? {
        Some(path) if !path.starts_with('/') && !path.starts_with("~/") => Err("a path that starts with / or ~/"),
        _ => Ok(()),
    }
}

/// One of `choices`, in any case.
pub fn one_of<T: Copy>(value: Option<&str>, choices: &[(&str, T)]) -> Option<T> {
    let value = value?.trim();
    choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(value)).map(|&(_, choice)| choice)
}
