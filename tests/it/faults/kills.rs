//! Ctrl-C and kill -9 at seeded moments of `apply`, `lint`, `plan`, `pick`, `undo`, a fixer's run, and fixes
//! to uncommitted work.
//!
//! Each call of git, each filtered file of a checkout and each test run is a step, which waits at a
//! gate. A moment is a step and a delay after its gate opens. At an earlier step the repository is pruned.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};
use std::time::Duration;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rustix::process::{Signal, kill_process, kill_process_group};

use super::*;
use crate::support::needs;

/// Notes the step, and whether a landing is under way, then takes one line from the gate.
const STEP: &str = r#"if [ -n "$GATE" ]; then
    phase=outside; for journal in "$STATE"/pending/*.json "$STATE"/stashed/v2/*; do [ ! -e "$journal" ] || phase=landing; done
    echo $phase >>~/steps; read -r _ <"$GATE"
fi"#;

/// Has a child in its process group and one in a session of its own.
const SUITE: &str = "sleep 600 & setsid sleep 600 & ~/meddle; ~/step; kill $!; grep -qx new a.txt";

/// What suites, linters and fixers do with git. These calls are no steps.
const MEDDLE: &str = "exec >/dev/null 2>&1; GATE=; git stash; git stash pop; git tag -d v1; git config user.name Suite";

const LINTER: &str = "~/meddle; ~/step; if grep -qx old a.txt; then cat ~/../findings; else echo '[]'; fi";

const FIXER: &str = "~/meddle; echo new >a.txt; ~/step; echo new >z.txt; GATE= git commit -qam mine
printf '## Diagnosis\\nroot_cause: old\\naffected_files: a.txt, z.txt\\napproach: new\\n\\nFIX_APPLIED\\n'";

const PLAN_ITEM: &str = "# M1 — mend

**File(s):** a.txt

## How
**Before** (lines 1–1):

```
old
```

**After:**

```
new
```
";

/// Each drops every object that nothing refers to. `git gc` gives up while a ref is locked, and so may the reflog.
const PRUNES: [&str; 3] = [
    "git reflog expire --expire=now HEAD refs/heads/work || :; git gc -q --prune=now || git prune",
    "git repack -adq",
    "git repack -Adq; git prune",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Blow {
    /// As a terminal sends it, to the process group.
    CtrlC,
    Kill,
    /// The run and all that it started, as when its container is stopped.
    KillAll,
    /// The run must land, in spite of the pruning.
    Nothing,
}

#[derive(Debug, Clone, Copy)]
struct Moment {
    blow: Blow,
    step: usize,
    delay: Duration,
    /// One of [`PRUNES`], and the step before which it runs.
    prune: Option<(&'static str, usize)>,
}

struct Scene {
    name: &'static str,
    repo: Repo,
    command: String,
    /// Shell code that leads from the state after `command` to the one before it.
    back: String,
    before: String,
    after: String,
    /// For each step of a whole run, whether it is part of the landing.
    steps: Vec<bool>,
}

impl Scene {
    fn new(name: &'static str, init_flags: &[&str]) -> Self {
        let repo = Repo::unborn(init_flags);
        repo.write(".gitattributes", "b.txt filter=step\nz.txt filter=step\n");
        repo.write("a.txt", "old\n");
        repo.sh("git add a.txt; git commit -qm first; git tag v1; echo precious >a.txt; git stash -q").exits(0);
        let repo = busy(repo);
        repo.sh("chmod 600 z.txt gone/e.txt d/c.txt; chmod 640 a.txt d/untracked").exits(0);
        let apply = format!("apply {}", fixes(&repo));
        repo.script("../home/step", STEP);
        repo.script("../home/meddle", MEDDLE);
        repo.script("../bin/git", &format!("{STEP}\nexec '{}' \"$@\"", which::which("git").unwrap().display()));
        repo.git(&["config", "filter.step.smudge", "~/step; cat"]);
        repo.git(&["config", "fix.test", SUITE]);
        // `git repack` and `git prune` leave the commits that they drop in the graph, which fails `git fsck`.
        repo.git(&["config", "gc.writeCommitGraph", "false"]);
        let undo = "git fix undo".to_owned();
        let (command, back) = match name.strip_prefix("undo of ").unwrap_or(name) {
            "apply" => (apply, undo),
            "apply --branch" => (format!("{apply} --branch fixes"), undo),
            "apply --staged" | "apply --no-commit" => {
                let edit =
                    "for file in a.txt z.txt; do echo staged >>$file; git add $file; echo unstaged >>$file; done";
                repo.sh(edit).exits(0);
                (format!("{apply} {}", name.rsplit(' ').next().unwrap()), undo)
            }
            "apply --amend" => {
                repo.sh("git commit -q --allow-empty --only -m last").exits(0);
                // Once it is amended, only the reflog holds that commit, and one of the prunes expires that.
                repo.sh("echo HEAD | git pack-objects -q --revs --stdout >~/last.pack").exits(0);
                (format!("{apply} --amend"), format!("git unpack-objects -q <~/last.pack; {undo}"))
            }
            "lint" => {
                save(&repo, &[swap("a.txt", "old", "new"), swap("z.txt", "old", "new")]);
                repo.git(&["config", "fix.linter.mine.command", LINTER]);
                ("lint mine".to_owned(), undo)
            }
            "fixer" => {
                repo.script("../home/fixer", FIXER);
                let findings =
                    save(&repo, &[json!({"file": "a.txt", "line": 1, "summary": "old", "fix_hint": "renew"})]);
                (format!("apply {findings} --fixer ~/fixer"), undo)
            }
            "plan" => {
                // The user's change is in the file that the plan changes, so all of their work is stashed.
                repo.write("docs/combs/plans/one/M1-mend.md", PLAN_ITEM);
                let edit = "echo mine >>a.txt; chmod 640 a.txt";
                repo.sh(&format!("seq 9 >>a.txt; git commit -qm longer a.txt; {edit}; git add docs")).exits(0);
                ("plan --dirty=stash".to_owned(), format!("git checkout -q a.txt; {undo}; {edit}"))
            }
            _ => {
                repo.sh(&format!("cd \"$(git fix fork one)\"; git fix {apply} --no-test")).exits(0);
                ("pick one".to_owned(), undo)
            }
        };
        let (command, back) =
            if name.starts_with("undo") { ("undo".to_owned(), format!("git fix {command}")) } else { (command, back) };
        let mut scene = Self { name, repo, command, back, before: String::new(), after: String::new(), steps: vec![] };
        if name.starts_with("undo") {
            scene.go_back();
        }
        scene.before = snapshot(&scene.repo);
        let (mut run, _gate) = scene.start(10_000);
        assert!(run.wait().unwrap().success(), "{name}: {}", scene.repo.read("../said"));
        scene.steps = scene.repo.read("../home/steps").lines().map(|phase| phase == "landing").collect();
        scene.after = snapshot(&scene.repo);
        assert!(scene.before != scene.after && scene.steps.contains(&true));
        scene.go_back();
        scene
    }

    fn go_back(&self) {
        self.repo.sh(&self.back).exits(0);
    }

    /// Starts the command with no fork and no cached pass, and lets it take `free` steps.
    fn start(&self, free: usize) -> (Child, File) {
        let repo = &self.repo;
        repo.sh("rm -rf ~/gate .git/fix/cache .git/fix/fixes .git/fix/plans ~/.cache/git-fix/*/0; mkfifo ~/gate; : >~/steps").exits(0);
        let mut gate = File::options().read(true).write(true).open(repo.home().join("gate")).unwrap();
        gate.write_all(&vec![b'\n'; free]).unwrap();
        // A shell's background job would inherit an ignored Ctrl-C.
        let script = format!("PATH=$1:$PATH exec env --default-signal=INT git-fix {} >../said 2>&1", self.command);
        let mut command = repo.command("sh", &["-c", &script, "sh", repo.outside("bin").to_str().unwrap()]);
        command.env("GATE", repo.home().join("gate")).env("STATE", repo.dir.join(".git/fix"));
        (command.stdin(Stdio::null()).process_group(0).spawn().unwrap(), gate)
    }

    /// Returns whether the branch is new afterwards, and whether there was anything to recover.
    fn strike(&self, moment: Moment) -> (bool, bool) {
        let Moment { blow, step, delay, prune } = moment;
        let (repo, when) = (&self.repo, format!("{}: {moment:?}", self.name));
        let first_stop = prune.map_or(step, |(_, step)| step);
        let (mut run, mut gate) = self.start(first_stop);
        let mut has_ended = false;
        let mut reach = |step: usize| {
            wait_until(&when, || {
                has_ended = run.try_wait().unwrap().is_some();
                has_ended || repo.read("../home/steps").lines().count() > step
            })
        };
        if let Some((prune, _)) = prune {
            reach(first_stop);
            repo.sh(prune).exits(0);
            gate.write_all(&vec![b'\n'; step - first_stop]).unwrap();
        }
        reach(step);
        gate.write_all(&[b'\n'; 10_000]).unwrap();
        std::thread::sleep(delay);
        match blow {
            _ if has_ended => {}
            Blow::CtrlC => kill_process_group(Pid::from_child(&run), Signal::INT).unwrap(),
            Blow::Kill => run.kill().unwrap(),
            Blow::KillAll => kill_all(repo, &run),
            Blow::Nothing => {}
        }
        let status = run.wait().unwrap();
        assert!(blow != Blow::Nothing || status.success(), "{when}: {}", repo.read("../said"));
        if let (Blow::KillAll, Some((prune, _))) = (blow, prune) {
            repo.sh(prune).exits(0);
        }

        // Recovery starts at once, and is refused while a checkout that outlived the run holds the lock.
        let mut recovered = false;
        wait_until(&when, || {
            let ran = repo.fix(&["recover"]);
            assert!(ran.code == 0 || ran.stderr.contains("holds the lock"), "{when}: {ran:#?}");
            recovered = !ran.stdout.contains("nothing to recover");
            ran.code == 0
        });
        assert_no_process_is_left(repo, &when);
        let now = snapshot(repo);
        assert!(now == self.before || now == self.after, "{when}:\n{now}\nbefore:\n{}", self.before);
        assert!(blow != Blow::CtrlC || !recovered, "{when}: {}", repo.read("../said"));
        assert!(blow != Blow::Nothing || now == self.after, "{when}");
        assert_sound(repo, &when);
        if now == self.after {
            self.go_back();
            assert_state(repo, &self.before, &when);
        }
        (now == self.after, recovered)
    }
}

/// Stops them all first, so that none cleans up after another.
fn kill_all(repo: &Repo, run: &Child) {
    let _ = kill_process_group(Pid::from_child(run), Signal::STOP);
    for signal in [Signal::STOP, Signal::STOP, Signal::KILL, Signal::KILL] {
        for pid in processes(repo) {
            let _ = kill_process(pid, signal);
        }
    }
}

#[test]
fn ctrl_c_does_not_cut_the_last_steps_of_an_undo_short() {
    needs!("setsid", "mkfifo", "sha256sum");
    let scene = Scene::new("undo of apply --branch", &[]);
    let last = scene.steps.iter().rposition(|&is_landing| is_landing).unwrap();
    for step in [last - 2, last] {
        assert_eq!(scene.strike(Moment { blow: Blow::CtrlC, step, delay: Duration::ZERO, prune: None }), (true, false));
    }
}

/// The moment inside git's own update is too short to aim at, so its locks are made by hand.
#[test]
fn recovery_unlocks_the_tables_that_a_killed_update_was_compacting() {
    needs!("setsid", "mkfifo", "sha256sum");
    if !has_reftable() {
        return;
    }
    let scene = Scene::new("undo of apply", &["--ref-format=reftable"]);
    let first = scene.steps.iter().position(|&is_landing| is_landing).unwrap();
    let (mut run, _gate) = scene.start(first);
    wait_until("the landing has begun", || scene.repo.read("../home/steps").contains("landing"));
    kill_all(&scene.repo, &run);
    run.wait().unwrap();
    scene.repo.sh("for table in .git/reftable/*.ref; do : >$table.lock; done; git fix recover").exits(0);
    assert_sound(&scene.repo, "after recovery");
}

/// As above, for a kill between the creation of a pack's `.keep` file and the write to it.
#[test]
fn recovery_removes_an_unfinished_keep_file_and_none_of_the_users() {
    let repo = busy(Repo::unborn(&[]));
    let keep_all = "git repack -adq; for pack in .git/objects/pack/*.pack; do : >${pack%.pack}.keep; done";
    let listing = repo.sh(&format!("{keep_all}; ls .git/objects/pack")).exits(0).stdout;
    repo.sh("mkdir -p .git/fix/trials/0; : >.git/objects/pack/pack-0.keep; git fix recover").exits(0);
    assert_eq!(repo.sh("ls .git/objects/pack").stdout, listing);
}

/// As above, this makes by hand what a killed `git worktree add` leaves.
#[test]
fn recovery_forgets_a_half_made_fork_and_no_worktree_of_the_users() {
    let repo = busy(Repo::unborn(&[]));
    repo.git(&["worktree", "add", "-q", "--lock", "--no-checkout", "../mine"]);
    for (name, damage, next) in [("one", "rm HEAD", "git fix recover"), ("two", ": >commondir", "git fix undo")] {
        let half_made = format!("cd .git/worktrees/repo; echo initializing >locked; rm index; {damage}");
        repo.sh(&format!("git fix fork {name}; ({half_made}); {next}")).exits(0);
        assert_sound(&repo, damage);
        assert!(repo.has(".git/worktrees/mine") && !repo.has(".git/worktrees/repo"));
    }
}

#[test]
fn the_branch_is_wholly_old_or_new_and_nothing_is_lost_or_left() {
    needs!("setsid", "mkfifo", "sha256sum");
    let reftable: &[&str] = if has_reftable() { &["--ref-format=reftable"] } else { &[] };
    let scenes = [
        Scene::new("apply", &[]),
        Scene::new("apply --branch", reftable),
        Scene::new("pick", &[]),
        Scene::new("undo of apply", reftable),
        Scene::new("undo of apply --branch", &[]),
        Scene::new("lint", &[]),
        Scene::new("plan", &[]),
        Scene::new("fixer", &[]),
    ];
    strike_at_random(&scenes, 24);
}

#[test]
fn ctrl_c_does_not_pass_for_missing_objects() {
    let repo = Repo::new(&[("a.txt", "old\n")]);
    repo.write("../findings", list(&[swap("a.txt", "old", "new")]));
    // The pause lets the checks that run beside this one get out of the process group.
    let ctrl_c = "case $* in *'rev-list --objects'*) sleep 1; touch ~/sent; kill -s INT -- -$PPID;; esac";
    repo.script("../bin/git", &format!("{ctrl_c}\nexec '{}' \"$@\"", which::which("git").unwrap().display()));
    let script = "PATH=$1:$PATH exec git-fix apply --no-test --yes ../findings";
    let mut command = repo.command("sh", &["-c", script, "sh", repo.outside("bin").to_str().unwrap()]);
    let output = command.process_group(0).output().unwrap();
    assert!(repo.has("../home/sent") && repo.read("a.txt") == "new\n", "{output:?}");
}

#[test]
fn uncommitted_work_has_all_of_the_fixes_or_none() {
    needs!("setsid", "mkfifo", "sha256sum");
    let names = ["apply --staged", "undo of apply --staged", "apply --no-commit", "apply --amend"];
    strike_at_random(&names.map(|name| Scene::new(name, &[])), 12);
}

/// Each run is undone, which leaves unreferenced copies of the objects that the next one makes.
#[test]
#[ignore = "makes about a thousand runs"]
fn a_run_lands_whichever_step_a_prune_comes_before() {
    needs!("setsid", "mkfifo", "sha256sum");
    let ways = ["apply", "apply --branch", "apply --staged", "apply --no-commit", "apply --amend"];
    let others = ["pick", "lint", "plan", "fixer", "undo of apply", "undo of apply --staged"];
    for name in ways.into_iter().chain(others) {
        let scene = Scene::new(name, &[]);
        for step in 0..scene.steps.len() {
            scene.strike(Moment { blow: Blow::Nothing, step, delay: Duration::ZERO, prune: Some((PRUNES[0], step)) });
        }
        tell(&format!("{name}: {} steps have passed", scene.steps.len()));
    }
}

/// No step lies between the writes of two files, so what a kill there leaves is finished by hand.
#[test]
fn recovery_takes_back_a_half_written_rewrite_and_keeps_later_edits() {
    needs!("setsid", "mkfifo", "sha256sum");
    let scene = Scene::new("apply --staged", &[]);
    let (repo, unfixed) = (&scene.repo, scene.repo.read("z.txt"));
    let landing_steps = scene.steps.iter().filter(|&&is_landing| is_landing).count();
    // The number of earlier steps varies from run to run, since git does not always filter a file equally often.
    let (mut run, mut gate) = scene.start(0);
    for taken in 0.. {
        wait_until("the next step", || repo.read("../home/steps").lines().count() > taken);
        if repo.read("../home/steps").matches("landing").count() == landing_steps {
            break;
        }
        gate.write_all(b"\n").unwrap();
    }
    kill_all(repo, &run);
    run.wait().unwrap();
    assert_eq!(repo.read("z.txt"), "new\nstaged\nunstaged\n");
    let record: Value = serde_json::from_str(&repo.read(".git/fix/pending/main.json")).unwrap();
    repo.write("z.txt", unfixed);
    repo.write(format!(".git-fix-{}", record["run"].as_str().unwrap()), "ne");
    repo.sh("echo later >>a.txt; git gc -q --prune=now; git fix recover")
        .exits(0)
        .says("later changes to a.txt are kept");
    assert_eq!(repo.read("a.txt"), "new\nstaged\nunstaged\nlater\n");
    repo.write("a.txt", "old\nstaged\nunstaged\n");
    assert_state(repo, &scene.before, "after recovery");
    assert_sound(repo, "after recovery");
}

fn strike_at_random(scenes: &[Scene], usual_moments: usize) {
    let number = |name: &str, default: usize| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (moments, seed) = (number("GIT_FIX_TEST_KILLS", usual_moments), number("GIT_FIX_TEST_KILLS_SEED", 9));
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed as u8; 32]);
    let mut tally = BTreeMap::<_, [usize; 4]>::new();
    for moment in 0..moments {
        let scene = &scenes[moment % scenes.len()];
        let blows = [Blow::CtrlC, Blow::Kill, Blow::KillAll];
        let is_spared = moment % 25 == 10;
        let blow = if is_spared { Blow::Nothing } else { blows[moment % blows.len()] };
        // The landing is short, and gets half of the moments to itself.
        let anywhere = random.random_range(0..2) == 0;
        let steps: Vec<usize> = (0..scene.steps.len()).filter(|&step| anywhere || scene.steps[step]).collect();
        let step = steps[random.random_range(0..steps.len())];
        let longest = [2_000, 10_000, 50_000][random.random_range(0..3)];
        let delay = Duration::from_micros(random.random_range(0..longest));
        let prune = (PRUNES[random.random_range(0..PRUNES.len())], random.random_range(0..=step));
        let (is_new, recovered) = scene.strike(Moment { blow, step, delay, prune: Some(prune) });
        if (moment + 1) % 25 == 0 {
            tell(&format!("{} moments have passed", moment + 1));
        }
        let row = tally.entry((scene.name.split(' ').next().unwrap(), blow)).or_default();
        for (count, counts) in row.iter_mut().zip([true, !is_new, is_new, recovered]) {
            *count += usize::from(counts);
        }
    }
    for scene in scenes {
        scene.repo.sh(&format!("git fix {}", scene.command)).exits(0);
        assert_eq!(snapshot(&scene.repo), scene.after, "{}", scene.name);
    }
    let rows = tally.iter().map(|((command, blow), [all, old, new, recovered])| {
        format!("{command} {blow:?}: {all} moments, {old} old, {new} new, {recovered} recovered\n")
    });
    tell(&rows.collect::<String>());
}
