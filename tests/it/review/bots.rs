//! Comments in the layouts of the review bots. The words are made up.

use super::forges::{REVIEWER, Server, Site};
use super::{BASE, auto, draft, review};

/// Each bot's login, and what it writes above and below its suggestion. Every title is "Spell the number out".
const BOTS: [(&str, &str, &str); 7] = [
    (
        "coderabbitai[bot]",
        "_⚠️ Potential issue_ | _🟠 Major_\n\n**Spell the number out.**\n\nDigits read badly.\n\n\
         <!-- suggestion_start -->\n\n<details>\n<summary>📝 Committable suggestion</summary>\n\n> ‼️ **IMPORTANT**\n> Review it.",
        "</details>\n\n<!-- suggestion_end -->\n\n<details>\n<summary>🤖 Prompt for AI Agents</summary>\n\n\
         ```\nIn a.txt, change the line.\n```\n\n</details>\n\n<!-- This is an auto-generated comment by CodeRabbit -->",
    ),
    (
        "coderabbitai[bot]",
        "**<picture><img src=\"https://h.test/a.svg\" alt=\"\"></picture> Minor** · **Style** · **Quick win**\n\n\
         **Spell the number out**",
        "",
    ),
    (
        "copilot-pull-request-reviewer[bot]",
        "[nitpick] Spell the number out. A reader of this file takes in a word faster than a digit.",
        "_Copilot uses AI. Check for mistakes._",
    ),
    ("gemini-code-assist[bot]", "![medium](https://h.test/medium-priority.svg)\n\nSpell the number out.", ""),
    (
        "chatgpt-codex-connector[bot]",
        "**<sub><sub>![P1 Badge](https://h.test/P1.svg)</sub></sub>  Spell the number out**\n\nDigits read badly.",
        "Useful? React with 👍 / 👎.",
    ),
    (
        "greptile-apps[bot]",
        "<a href=\"#\"><img alt=\"P1\" src=\"https://h.test/p1.svg\" align=\"top\"></a> **Spell the number out**\n\nWhy.",
        "<details><summary>Prompt To Fix With AI</summary>\n\nFix this.\n\n</details>\n\n\
         <sub>Note: reply to teach me.</sub>",
    ),
    (
        "cursor[bot]",
        "### Spell the number out\n\n**Low Severity**\n\n<!-- DESCRIPTION START -->\nWhy.\n<!-- DESCRIPTION END -->",
        "<!-- BUGBOT_BUG_ID: 1 -->\n\n<!-- LOCATIONS START\na.txt#L1-L2\nLOCATIONS END -->\n\
         <div><a href=\"https://h.test/open\"><img alt=\"Fix in Cursor\" src=\"https://h.test/a.png\"></a></div>\n\n\
         <sup>Reviewed for commit 1a2b3c4.</sup>",
    ),
];

#[test]
fn subjects_and_replies_have_the_title_and_thanks_are_no_finding() {
    let Some(site) = Site::github(&BASE) else { return };
    let (repo, pull) = (&site.repo, draft(&site));
    for ((bot, above, below), line) in BOTS.into_iter().zip((2..).step_by(2)) {
        repo.git(&["config", "--add", "fix.trustedReviewer", bot]);
        site.remark(pull, bot, "a.txt", line, &format!("{above}\n\n```suggestion\nword {line}\n```\n\n{below}"));
    }
    let overview =
        "## Overview\n\nThis adds a file. You should review it.\n\n| File | Description |\n|-|-|\n| a.txt | New |";
    site.forge.talk(BOTS[2].0, pull, overview);
    let reviewed = repo.head();

    assert_eq!(auto(repo).exits(0).gives(&["VERIFIED"; 7]).json()["ready_to_merge"], true);
    for subject in repo.git(&["log", "-7", "--format=%s"]).lines() {
        assert_eq!(subject, "fix(a): spell the number out");
    }
    let replies = site.replies(pull);
    assert!(replies.iter().all(|reply| reply.body.starts_with("Spell the number out. fixed in ")), "{replies:?}");

    let marker = "<!-- This is an auto-generated reply by CodeRabbit -->";
    repo.git(&["switch", "-q", "--detach", &reviewed]);
    site.remark(pull, BOTS[0].0, "a.txt", 2, &format!("`@owner`, thank you! That should read well.\n\n🐇\n\n{marker}"));
    site.remark(pull, BOTS[3].0, "a.txt", 8, "Understood. The change addresses my concern.");
    site.remark(pull, REVIEWER, "a.txt", 6, "Thanks @owner, looks good!");
    site.remark(pull, BOTS[0].0, "a.txt", 4, &format!("Thanks. However, the digit is still there.\n\n{marker}"));
    repo.git(&["switch", "-q", "work"]);
    assert_eq!(review(repo, &[]).exits(0).column("line"), [4]);
}
