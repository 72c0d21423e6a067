//! A `package.json`: its package manager, and the steps that its scripts come to.

use anyhow::Result;
use serde_json::Value;
use wildmatch::WildMatch;

use super::runners;
use crate::verify::runner::command::{SimpleCommand, quote};
use crate::verify::runner::directory::Directory;
use crate::verify::runner::interface::RunnerKind;
use crate::verify::runner::steps::{Role, Step};

const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm", "pnpm-lock.yaml"),
    ("yarn", "yarn.lock"),
    ("bun", "bun.lock"),
    ("bun", "bun.lockb"),
    ("npm", "package-lock.json"),
    ("pnpm", "pnpm-workspace.yaml"),
];

pub struct Package<'a> {
    pub dir: Directory<'a>,
    pub manager: &'static str,
    manifest: Value,
}

fn manifest(dir: &Directory) -> Result<Value> {
    Ok(serde_json::from_str(&dir.read("package.json")?).unwrap_or_default())
}

/// The one that the nearest `packageManager` field or lock file names.
fn manager(dir: &Directory) -> Result<&'static str> {
    for dir in dir.upwards() {
        let manifest = manifest(&dir)?;
        let declared = manifest["packageManager"].as_str().and_then(|value| value.split('@').next());
        let named = LOCK_FILES.iter().find(|(name, _)| declared == Some(name));
        if let Some((name, _)) = named.or_else(|| LOCK_FILES.iter().find(|(_, file)| dir.has(file))) {
            return Ok(name);
        }
    }
    Ok("npm")
}

impl<'a> Package<'a> {
    pub fn read(dir: &Directory<'a>) -> Result<Self> {
        Ok(Self { dir: dir.clone(), manager: manager(dir)?, manifest: manifest(dir)? })
    }

    pub fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str().filter(|script| !script.trim().is_empty())
    }

    pub fn has_test_script(&self) -> bool {
        self.script("test").is_some_and(|script| !script.contains("no test specified"))
    }

    /// The command that runs a script.
    pub fn call(&self, name: &str) -> String {
        // `bun test` is bun's own runner, not the package's script.
        let run = if name == "test" && self.manager != "bun" { "" } else { "run " };
        format!("{} {run}{}", self.manager, quote(name))
    }

    pub fn is_workspace(&self) -> bool {
        !self.manifest["workspaces"].is_null() || self.dir.first_of(&["pnpm-workspace.yaml", "lerna.json"]).is_some()
    }

    /// Whether it is a member of a workspace, whose own package is as `wanted`.
    pub fn is_in_workspace_where(&self, wanted: impl Fn(&Self) -> bool) -> Result<bool> {
        for parent in self.dir.parents() {
            let root = Self::read(&parent)?;
            if root.is_workspace() && wanted(&root) && root.has_member(&self.dir)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the workspace's patterns take in `dir`. One that lists none takes in all.
    fn has_member(&self, dir: &Directory) -> Result<bool> {
        let pnpm: Value = serde_yaml::from_str(&self.dir.read("pnpm-workspace.yaml")?).unwrap_or_default();
        let listed = &self.manifest["workspaces"];
        let Some(patterns) = [&pnpm["packages"], &listed["packages"], listed].into_iter().find_map(Value::as_array)
        else {
            return Ok(true);
        };
        let (root, dir) = (self.dir.on_disk(), dir.on_disk());
        let path = dir.strip_prefix(&root).unwrap_or(&dir).to_string_lossy();
        let mut is_member = false;
        for pattern in patterns.iter().filter_map(Value::as_str) {
            let glob = pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            let is_as_deep = glob.contains("**") || glob.matches('/').count() == path.matches('/').count();
            if is_as_deep && WildMatch::new(glob).matches(&path) {
                is_member = !pattern.starts_with('!');
            }
        }
        Ok(is_member)
    }

    fn has_installed(&self, path: &str) -> bool {
        self.dir.upwards().iter().any(|dir| dir.on_disk().join(path).exists())
    }

    fn uses_plug_and_play(&self) -> bool {
        self.has_installed(".pnp.cjs")
    }

    pub fn lacks_dependencies(&self) -> bool {
        let lists = |key: &&str| self.manifest[key].as_object().is_some_and(|packages| !packages.is_empty());
        ["dependencies", "devDependencies"].iter().any(lists)
            && !(self.dir.has_setup || self.has_installed("node_modules") || self.uses_plug_and_play())
    }

    pub fn has_program(&self, name: &str) -> bool {
        self.has_installed(&format!("node_modules/.bin/{name}"))
    }

    /// The shell lines and the command with which `command` finds the package's programs, as a script would.
    pub fn outside_scripts(&self, command: &str) -> (String, String) {
        if self.uses_plug_and_play() {
            return (String::new(), format!("yarn exec {}", quote(command)));
        }
        let levels = 0..self.dir.upwards().len();
        let bins: String = levels.map(|level| format!("$PWD/{}node_modules/.bin:", "../".repeat(level))).collect();
        (format!("export PATH=\"{bins}$PATH\"\n"), command.to_owned())
    }

    /// The steps of a command, with those of each script that it calls.
    pub fn steps(&self, command: &str) -> Vec<Step> {
        self.steps_within(command, &[])
    }

    /// `callers` are the scripts that lead here, outermost first.
    fn steps_within(&self, command: &str, callers: &[&str]) -> Vec<Step> {
        let mut steps = Step::chain(command);
        // After a `cd`, a script's name may mean another package's. And it must not reach into the steps that follow.
        if steps.iter().any(|step| step.text.starts_with("cd ")) {
            return vec![Step { text: command.to_owned(), role: Role::Other, inner: Vec::new() }];
        }
        for step in &mut steps {
            if let Some(command) = SimpleCommand::parse(&step.text) {
                step.inner = self.called_by(&command, callers);
            }
            if step.role == Role::Other && runners::kind_of(&step.text) == RunnerKind::Unknown {
                let mut roles = callers.iter().rev().map(|name| Role::of_name(name));
                step.role = roles.find(|role| *role != Role::Other).unwrap_or(Role::Other);
            }
        }
        steps
    }

    /// The steps of the scripts that `command` calls. Empty if it calls none, or does more than that.
    fn called_by(&self, command: &SimpleCommand, callers: &[&str]) -> Vec<Step> {
        let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
        if let ["run-s" | "run-p" | "npm-run-all", rest @ ..] = &words[..] {
            let names = rest.iter().filter(|word| !word.starts_with('-')).map(|pattern| self.scripts_like(pattern));
            let Some(names) = names.collect::<Option<Vec<_>>>() else { return Vec::new() };
            return names.concat().iter().flat_map(|name| self.steps_within(&self.call(name), callers)).collect();
        }
        let is_quiet = |word: &str| ["-s", "--silent"].contains(&word);
        let mut significant = (1..words.len()).filter(|&index| !is_quiet(words[index]));
        let (first, second) = (significant.next(), significant.next());
        let name_at = match (words.first().copied(), first.map(|index| words[index])) {
            (Some("npm" | "pnpm" | "yarn" | "bun"), Some("run" | "run-script")) | (Some("node"), Some("--run")) => {
                second
            }
            (Some("npm"), Some("test")) | (Some("pnpm" | "yarn"), Some(_)) => first,
            _ => None,
        };
        let Some(name_at) = name_at else { return Vec::new() };
        let name = words[name_at];
        let Some(script) = self.script(name).filter(|_| !callers.contains(&name)) else { return Vec::new() };
        let arguments = match &words[name_at + 1..] {
            rest if rest.iter().all(|word| is_quiet(word)) => "",
            ["--", ..] => command.text_from(name_at + 2),
            // npm keeps options such as --workspaces for itself.
            _ if words[0] == "npm" => return Vec::new(),
            _ => command.text_from(name_at + 1),
        };
        let (before, after) = (format!("pre{name}"), format!("post{name}"));
        let main = format!("{script} {arguments}");
        let scripts =
            [(before.as_str(), self.script(&before)), (name, Some(main.trim_end())), (&after, self.script(&after))];
        let mut steps = Vec::new();
        for (own_name, script) in scripts {
            if let Some(script) = script {
                steps.extend(self.steps_within(script, &[callers, &[name, own_name]].concat()));
            }
        }
        steps
    }

    /// The scripts that a pattern of npm-run-all names, in which one `*` does not cross a colon. `None` for none.
    fn scripts_like(&self, pattern: &str) -> Option<Vec<&str>> {
        let glob = WildMatch::new(pattern);
        let is_as_deep =
            |name: &str| pattern.contains("**") || name.matches(':').count() == pattern.matches(':').count();
        let names = self.manifest["scripts"].as_object()?.keys().map(String::as_str);
        Some(names.filter(|name| glob.matches(name) && is_as_deep(name)).collect::<Vec<_>>())
            .filter(|names| !names.is_empty())
    }
}
