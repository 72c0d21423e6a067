//! Progress and questions, on the terminal or standard error.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use owo_colors::OwoColorize;

use super::print;
use super::questions::{approve, confirm};
use crate::model::text::{one_line, printable};
use crate::model::{Event, Observer, SearchNews};
use crate::os;
use crate::pipeline::{Choice, Decision, Preview, Proposal, Ui};

/// Quick counted work gets no bar.
const BAR_AFTER: Duration = Duration::from_millis(300);

pub struct Silent;

impl Observer for Silent {
    fn observe(&self, _: &Event) {}
}

pub struct Screen {
    /// Answers come from here even when the findings are piped in.
    terminal: Option<RefCell<BufReader<File>>>,
    bar: RefCell<Option<(ProgressBar, String)>>,
    started: OnceCell<Instant>,
    /// How far the search under way is, to show beside whatever runs, and when it began.
    search: RefCell<Option<(SearchNews, Instant)>>,
    /// Whether steps go to standard output, as the start of a text report.
    prints_steps: bool,
}

impl Screen {
    pub fn new() -> Self {
        let terminal = io::stderr().is_terminal().then(|| os::open_terminal().ok()).flatten();
        Self {
            terminal: terminal.map(|tty| RefCell::new(BufReader::new(tty))),
            bar: RefCell::default(),
            started: OnceCell::new(),
            search: RefCell::default(),
            prints_steps: false,
        }
    }

    pub fn printing_steps(self, prints_steps: bool) -> Self {
        Self { prints_steps, ..self }
    }

    pub fn has_terminal(&self) -> bool {
        self.terminal.is_some()
    }

    pub fn clear(&self) {
        if let Some((bar, _)) = self.bar.take() {
            bar.finish_and_clear();
        }
    }

    fn show_progress(&self, doing: &str, steps: Option<(usize, usize)>) {
        if steps.is_some() && self.started.get_or_init(Instant::now).elapsed() < BAR_AFTER {
            return;
        }
        if steps.is_none() || self.bar.borrow().as_ref().is_none_or(|(_, shown)| shown != doing) {
            self.clear();
            let template =
                if steps.is_some() { "{msg} [{bar:30}] {pos}/{len}" } else { "{spinner} {elapsed:>3} {wide_msg}" };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
            let bar = ProgressBar::no_length().with_style(style.progress_chars("=> ")).with_message(one_line(doing));
            let elapsed = self.search.borrow().as_ref().map(|(_, began)| began.elapsed());
            let bar = bar.with_elapsed(elapsed.unwrap_or_default());
            bar.enable_steady_tick(Duration::from_millis(120));
            self.bar.replace(Some((bar, doing.to_owned())));
        }
        if let (Some((bar, _)), Some((done, total))) = (&*self.bar.borrow(), steps) {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    /// The answer in lower case; `None` at the end of input.
    fn ask(&self, question: &str) -> Result<Option<String>> {
        Ok(self.ask_as_typed(question)?.map(|answer| answer.to_lowercase()))
    }

    fn ask_as_typed(&self, question: &str) -> Result<Option<String>> {
        print::err(&format!("{} ", question.bold()));
        let mut line = Vec::new();
        let read = match &self.terminal {
            Some(terminal) => terminal.borrow_mut().read_until(b'\n', &mut line)?,
            None => io::stdin().lock().read_until(b'\n', &mut line)?,
        };
        if read == 0 || !self.has_terminal() {
            print::err("\n");
        }
        Ok((read > 0).then(|| String::from_utf8_lossy(&line).trim().to_owned()))
    }
}

impl Observer for Screen {
    fn observe(&self, event: &Event) {
        match event {
            Event::Progress { doing, steps } if self.has_terminal() => {
                let search = self.search.borrow().as_ref().map(|(news, _)| format!("{news} | ")).unwrap_or_default();
                self.show_progress(&format!("{search}{doing}"), *steps);
            }
            Event::Search(news @ SearchNews::Trial { .. }) if self.has_terminal() => {
                let began = self.search.take().map_or_else(Instant::now, |(_, began)| began);
                self.search.replace(Some((news.clone(), began)));
            }
            Event::SearchEnded => _ = self.search.take(),
            Event::Search(news) => self.tell(&news.to_string()),
            _ => {}
        }
    }
}

impl Ui for Screen {
    fn tell(&self, line: &str) {
        self.clear();
        print::err(&format!("{}\n", printable(line).replace('\n', "\n        ")));
    }

    fn record_step(&self, line: &str) {
        self.clear();
        let indent = &line[..line.len() - line.trim_start_matches(' ').len()];
        let line = format!("{indent}{}\n", one_line(line));
        if self.prints_steps { print::out(&line) } else { print::err(&line) }
    }

    fn pause(&self) {
        self.clear();
    }

    fn can_ask(&self) -> bool {
        self.has_terminal()
    }

    fn allows(&self, action: &str, shown: &str) -> Result<bool> {
        self.clear();
        if shown.contains("\ndiff --git ") {
            print::err(&print::diff(shown));
        } else {
            print::err(&print::indented(shown));
        }
        loop {
            match self.ask(&format!("OK to {}? [y/N]", one_line(action)))?.as_deref() {
                Some("y" | "yes") => return Ok(true),
                None | Some("" | "n" | "no") => return Ok(false),
                Some(_) => {}
            }
        }
    }

    fn pick(&self, question: &str, answers: &[&'static str]) -> Result<Option<&'static str>> {
        if !self.has_terminal() {
            return Ok(None);
        }
        self.clear();
        let choices: Vec<String> = answers.iter().map(|answer| format!("[{}]{}", &answer[..1], &answer[1..])).collect();
        while let Some(typed) = self.ask(&format!("{} {}", one_line(question), choices.join(", ")))? {
            if let Some(answer) = answers.iter().find(|answer| !typed.is_empty() && answer.starts_with(&typed)) {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    fn choose(&self, proposal: &Proposal<'_>) -> Result<Option<Choice>> {
        self.clear();
        approve::choose(proposal, &|question| self.ask(question))
    }

    fn confirm(&self, preview: &Preview<'_>) -> Result<Decision> {
        self.clear();
        confirm::decide(preview, &|question| self.ask_as_typed(question))
    }

    fn edit_diff(&self, editor: &str, diff: &str) -> Result<Option<String>> {
        approve::edit(editor, diff)
    }
}
