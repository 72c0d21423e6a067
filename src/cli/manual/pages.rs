//! The man pages: one for `git fix`, one for each command, and one for the packet format.

use clap::builder::StyledStr;
use clap::{Arg, ArgAction, Command};

use super::definition::{arguments, as_documented, choice_names, choices, flags, walk};
use super::markdown;
use super::roff::{Page, bold, escape, italic};
use crate::config::KEYS;

const PACKET: &str = "git-fix-packet";

/// Each page's file name, which ends in its section, and its source.
pub fn all(cli: &Command) -> Vec<(String, String)> {
    let root = as_documented(cli);
    let commands = root.get_subcommands().map(|command| (format!("{}.1", page_name(command)), command_page(command)));
    [("git-fix.1".to_owned(), main_page(&root)), (format!("{PACKET}.5"), packet_page())]
        .into_iter()
        .chain(commands)
        .collect()
}

fn page_name(command: &Command) -> String {
    format!("git-fix-{}", command.get_name())
}

fn main_page(root: &Command) -> String {
    let mut page = Page::new("git-fix", 1, &plain(root.get_about()));
    page.section("Synopsis");
    page.paragraph(&synopsis(&[], root));
    page.section("Description");
    describe(&mut page, root);
    page.section("Commands");
    for command in root.get_subcommands() {
        let text = format!("{} See {}.", sentence(&plain(command.get_about())), link(&page_name(command), 1));
        page.item(&bold(command.get_name()), &[text]);
    }
    page.section("Options");
    arguments(root).for_each(|arg| option(&mut page, arg));
    examples(&mut page, &[root]);
    markdown::append(&mut page, include_str!("verdicts.md"));
    markdown::append(&mut page, include_str!("exit-status.md"));
    settings(&mut page);
    markdown::append(&mut page, include_str!("files.md"));
    see_also(&mut page, &[("git", 1), ("git-config", 1), (PACKET, 5), ("githooks", 5)]);
    page.finish()
}

fn command_page(command: &Command) -> String {
    let mut page = Page::new(&page_name(command), 1, &plain(command.get_about()));
    let family: Vec<(Vec<&str>, &Command)> =
        walk(command).into_iter().map(|(path, found)| ([vec![command.get_name()], path].concat(), found)).collect();
    page.section("Synopsis");
    for (path, member) in family.iter().filter(|(_, member)| !member.is_subcommand_required_set()) {
        page.paragraph(&synopsis(path, member));
    }
    page.section("Description");
    describe(&mut page, command);
    if command.has_subcommands() {
        page.section("Commands");
    }
    for (path, member) in &family[1..] {
        page.subsection(&format!("git fix {}", path.join(" ")));
        describe(&mut page, member);
        let own = |arg: &&Arg| !arg.is_global_set() && arg.get_id() != "help";
        arguments(member).filter(own).for_each(|arg| option(&mut page, arg));
    }
    options(&mut page, command);
    examples(&mut page, &family.iter().map(|&(_, member)| member).collect::<Vec<_>>());
    markdown::append(&mut page, include_str!("exit-status.md"));
    page.section("Settings and files");
    page.paragraph(&format!("See {}. {} shows the settings in force.", link("git-fix", 1), bold("git fix doctor")));
    see_also(&mut page, &[("git-fix", 1), (PACKET, 5)]);
    page.finish()
}

fn packet_page() -> String {
    let mut page = Page::new(PACKET, 5, "The packets and finding lists that git fix reads");
    page.section("Description");
    markdown::append(&mut page, include_str!("../../../docs/findings.md"));
    page.section("Exit status, settings and files");
    page.paragraph(&format!("See {}.", link("git-fix", 1)));
    see_also(&mut page, &[("git-fix", 1), ("git-fix-apply", 1)]);
    page.finish()
}

fn synopsis(path: &[&str], command: &Command) -> String {
    let mut words = vec![bold(&[&["git", "fix"], path].concat().join(" ")), format!("[{}]", italic("OPTIONS"))];
    for arg in arguments(command).filter(|arg| !arg.is_positional() && arg.is_required_set()) {
        if let Some(flag) = flags(arg).last() {
            words.push(bold(flag) + &value(arg));
        }
    }
    for arg in arguments(command).filter(|arg| arg.is_positional()) {
        let word = if arg.is_last_set() { format!("{} {}", bold("--"), value(arg)) } else { value(arg) };
        words.push(if arg.is_required_set() { word } else { format!("[{word}]") });
    }
    if command.is_subcommand_required_set() {
        words.push(italic("COMMAND"));
    }
    words.join(" ")
}

/// A positional argument, or what follows a flag.
fn value(arg: &Arg) -> String {
    let Some(count) = arg.get_num_args().filter(|count| count.takes_values()) else { return String::new() };
    let name =
        italic(&arg.get_value_names().map_or_else(|| arg.get_id().as_str().to_uppercase(), |names| names.join(" ")));
    let equals = if arg.is_require_equals_set() { "=" } else { " " };
    match arg.is_positional() {
        true if count.max_values() > 1 || matches!(arg.get_action(), ArgAction::Append) => format!("{name}..."),
        true => name,
        false if count.min_values() == 0 => format!("[{equals}{name}]"),
        false => format!("{equals}{name}"),
    }
}

fn describe(page: &mut Page, command: &Command) {
    paragraphs(command.get_long_about().or(command.get_about())).iter().for_each(|text| page.paragraph(text));
}

fn options(page: &mut Page, command: &Command) {
    page.section("Options");
    let mut headings = vec![None];
    for heading in arguments(command).map(Arg::get_help_heading) {
        if !headings.contains(&heading) {
            headings.push(heading);
        }
    }
    for heading in headings {
        heading.into_iter().for_each(|title| page.subsection(title));
        arguments(command).filter(|arg| arg.get_help_heading() == heading).for_each(|arg| option(page, arg));
    }
}

fn option(page: &mut Page, arg: &Arg) {
    let term = flags(arg).iter().map(|flag| bold(flag)).collect::<Vec<_>>().join(", ") + &value(arg);
    let mut text = match arg.get_action() {
        ArgAction::Help => vec![escape("Print help.")],
        _ => paragraphs(arg.get_long_help().or(arg.get_help())),
    };
    let explained: Vec<(String, String)> =
        choices(arg).iter().map(|choice| (bold(choice.get_name()), sentence(&plain(choice.get_help())))).collect();
    let has_help = explained.iter().any(|(_, help)| !help.is_empty());
    let mut facts = String::new();
    if !explained.is_empty() && !has_help {
        facts +=
            &format!(" One of {}.", choice_names(arg).iter().map(|name| bold(name)).collect::<Vec<_>>().join(", "));
    }
    if let ([default], true) = (arg.get_default_values(), arg.get_action().takes_values()) {
        facts += &format!(" Default: {}.", bold(&default.to_string_lossy()));
    }
    match text.last_mut() {
        Some(last) => *last += &facts,
        None => text.push(facts),
    }
    page.item(&term, &text);
    if has_help {
        page.nested(&explained);
    }
}

/// Reads `Examples:` and the indented lines below it, where `# ` starts a remark.
fn examples(page: &mut Page, commands: &[&Command]) {
    let help: Vec<String> = commands.iter().map(|command| plain(command.get_after_long_help())).collect();
    let lines = help.iter().flat_map(|text| text.lines()).filter(|line| !matches!(line.trim(), "" | "Examples:"));
    let lines: Vec<&str> = lines.collect();
    if !lines.is_empty() {
        page.section("Examples");
    }
    let is_code = |line: &str| line.starts_with(' ') && !line.trim_start().starts_with("# ");
    for block in lines.chunk_by(|a, b| is_code(a) == is_code(b)) {
        if is_code(block[0]) {
            page.code(&block.iter().map(|line| line.strip_prefix("  ").unwrap_or(line)).collect::<Vec<_>>().join("\n"));
        } else {
            let words: Vec<&str> = block.iter().map(|line| line.trim().trim_start_matches("# ")).collect();
            page.paragraph(&format!("{}:", escape(words.join(" ").trim_end_matches(['.', ':']))));
        }
    }
}

fn settings(page: &mut Page) {
    markdown::append(
        page,
        "## Settings\n\nSettings use git's own syntax. Later wins: the defaults, the `.gitfix` committed in HEAD, \
         `git config`, flags.",
    );
    for key in KEYS {
        let default = if key.default.is_empty() { String::new() } else { format!(" Default: {}.", key.default) };
        let private = if key.allowed_in_gitfix { "" } else { " Not read from .gitfix." };
        page.item(&bold(key.name), &[escape(&format!("{}{default}{private}", key.about))]);
    }
}

fn see_also(page: &mut Page, pages: &[(&str, u8)]) {
    page.section("See also");
    page.paragraph(&pages.iter().map(|&(name, section)| link(name, section)).collect::<Vec<_>>().join(", "));
}

fn link(name: &str, section: u8) -> String {
    format!("{}({section})", bold(name))
}

fn plain(text: Option<&StyledStr>) -> String {
    text.map(ToString::to_string).unwrap_or_default()
}

fn paragraphs(text: Option<&StyledStr>) -> Vec<String> {
    plain(text).split("\n\n").map(sentence).filter(|text| !text.is_empty()).collect()
}

/// As roff, with the full stop that clap's summaries lack.
fn sentence(text: &str) -> String {
    let text = text.trim();
    escape(text) + if text.is_empty() || text.ends_with(['.', ':', '?']) { "" } else { "." }
}
