//! The output of `cargo test`, whose JSON needs a nightly toolchain.

use super::totals::number_before;
use crate::verify::runner::results::{Status, Tally};

/// Names a test `binary::module::test`, and a doc test `crate::src/lib.rs - item`.
pub fn read(output: &str, tally: &mut Tally) {
    let mut binary = "";
    let (mut started, mut ended) = (0, 0);
    let (mut named_passes, mut named_failures) = (0, 0);
    let (mut passes, mut failures) = (0, 0);
    for line in output.lines().map(str::trim) {
        if let Some(name) = binary_name(line) {
            binary = name;
        } else if line.starts_with("running ") && (line.ends_with(" tests") || line.ends_with(" test")) {
            started += 1;
        } else if line.starts_with("test result: ") {
            ended += 1;
            passes += number_before(line, "passed");
            failures += number_before(line, "failed");
        } else if started > ended
            && let Some((name, status)) = result(line)
        {
            tally.add(&if binary.is_empty() { name.to_owned() } else { format!("{binary}::{name}") }, status);
            named_passes += usize::from(status == Status::Passed);
            named_failures += usize::from(status == Status::Failed);
        }
    }
    tally.add_unnamed_passes(passes.saturating_sub(named_passes));
    // Cargo stops at the first red target. With --no-fail-fast it runs them all, and ends with `N targets failed:`.
    let has_stopped = output.contains("test failed, to rerun pass")
        && !(output.contains(" target failed:") || output.contains(" targets failed:"));
    let has_not_compiled = output.lines().any(|line| line.starts_with("error: could not compile"));
    if started != ended || named_failures != failures || has_stopped || has_not_compiled {
        tally.stop_early();
    }
}

/// `m`, from `Running unittests src/lib.rs (target/debug/deps/m-1f2e)` or `Doc-tests m`.
fn binary_name(line: &str) -> Option<&str> {
    if let Some(name) = line.strip_prefix("Doc-tests ") {
        return Some(name);
    }
    let path = line.strip_prefix("Running ")?.strip_suffix(')')?;
    Some(path.rsplit('/').next()?.rsplit_once('-')?.0)
}

fn result(line: &str) -> Option<(&str, Status)> {
    let (name, outcome) = match line.strip_prefix("test ") {
        Some(rest) => rest.split_once(" ... ")?,
        // With --quiet, only the failures are named.
        None => (line.strip_suffix(" --- FAILED")?, "FAILED"),
    };
    let status = match outcome.split([',', ' ']).next()? {
        "ok" => Status::Passed,
        "FAILED" => Status::Failed,
        "ignored" => Status::Skipped,
        _ => return None,
    };
    // A doc test is named after its line, which any fix may move.
    Some((name.split(" (line ").next()?.trim_end_matches(" - should panic"), status))
}
