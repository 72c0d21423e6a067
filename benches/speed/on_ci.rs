//! What the search costs with `--test-on-ci`. An integration test has the Gitea and its runner, so this runs that test.

use std::process::Command;

use anyhow::{Context, Result};

use crate::table::row;

pub fn rounds() -> Result<()> {
    let mut test = Command::new(env!("CARGO"));
    test.args(["test", "--test", "it", "--", "--nocapture", "on_ci::three_bad"]).env("GIT_FIX_REQUIRE_TOOLS", "1");
    let output = test.output()?;
    let [said, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let counts = said.lines().find_map(|line| Some(line.split_once("trials and rounds: ")?.1));
    let [trials, rounds]: [usize; 2] = serde_json::from_str(counts.with_context(|| format!("{said}{errors}"))?)?;
    let (measure, result) =
        ("3 bad fixes among 1,000 on CI, 8 trials at a time", format!("{rounds} rounds, with {trials} trials"));
    row([measure, &result, "", "", "at most 15"], Some(rounds <= 15 && output.status.success()))
}
