//! The variables that JavaScript's tools need wherever a run's commands run.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::os::FORGE_TOKENS;

/// For a command in `dir`, which is the checkout `root` or below it.
pub fn for_tools(root: &Path, dir: &Path) -> Vec<(&'static str, Option<OsString>)> {
    let dirs: Vec<&Path> = dir.ancestors().take_while(|dir| dir.starts_with(root)).collect();
    let mut variables = blank_tokens(&dirs);
    // These two may share a cache between checkouts, and would replay a pass from it.
    // They are set for any project, since a command may start them in any directory.
    let cache = |name: &str| Some(root.join(name).into());
    variables.extend([
        ("TURBO_FORCE", Some("true".into())),
        ("TURBO_CACHE_DIR", cache(".turbo/cache")),
        ("NX_SKIP_NX_CACHE", Some("true".into())),
        ("NX_DAEMON", Some("false".into())),
        ("NX_CACHE_DIRECTORY", cache(".nx/cache")),
        ("NX_WORKSPACE_DATA_DIRECTORY", cache(".nx/workspace-data")),
    ]);
    variables
}

/// An empty value for each withheld token that a package manager's settings name. Yarn refuses to start without one.
fn blank_tokens(dirs: &[&Path]) -> Vec<(&'static str, Option<OsString>)> {
    let withheld: Vec<&str> = FORGE_TOKENS.iter().copied().filter(|name| env::var_os(name).is_some()).collect();
    if withheld.is_empty() {
        return Vec::new();
    }
    let home = env::home_dir();
    let places = dirs.iter().copied().chain(home.as_deref());
    let mut files: Vec<PathBuf> =
        places.flat_map(|dir| [".npmrc", ".yarnrc", ".yarnrc.yml"].map(|name| dir.join(name))).collect();
    files.extend(["NPM_CONFIG_USERCONFIG", "npm_config_userconfig"].iter().filter_map(env::var_os).map(PathBuf::from));
    let settings: Vec<u8> = files.iter().filter_map(|file| fs::read(file).ok()).flatten().collect();
    let settings = String::from_utf8_lossy(&settings);
    let named = withheld.into_iter().filter(|name| settings.contains(&format!("${{{name}}}")));
    named.map(|name| (name, Some(OsString::new()))).collect()
}
