//! Files whose extension names a language that they are not quite written in. A parser's error proves nothing there.

use memchr::memmem;

use super::language::Language;
use crate::model::RepoPath;

pub enum Dialect {
    /// Helm, Jinja, ERB and the like make the real file from it.
    Template,
    /// JavaScript with JSX, which only a compiler reads.
    Jsx,
    /// JavaScript with Flow's types.
    Flow,
}

impl Dialect {
    /// `error` is what the language's own parser has said of the file.
    pub fn of(path: &RepoPath, content: &[u8], error: &str) -> Option<Self> {
        let has = |marks: &[&str]| marks.iter().any(|mark| memmem::find(content, mark.as_bytes()).is_some());
        let is_in = |wanted: fn(&str) -> bool| path.ancestors().any(|dir| wanted(dir.name()));
        let has_tags = has(&["{{", "{%", "<%"]);
        match Language::of(path, content) {
            // As cookiecutter names its directories.
            _ if has_tags && is_in(|dir| dir.contains("{{")) => Some(Self::Template),
            Language::Yaml | Language::Json | Language::JsonWithComments | Language::Toml => {
                let is_among_templates = has_tags && is_in(|dir| matches!(dir, "template" | "templates"));
                (is_among_templates || has_directive(content)).then_some(Self::Template)
            }
            Language::JavaScript if has(&["// @flow", "* @flow"]) => Some(Self::Flow),
            Language::JavaScript if error.contains("Unexpected token '<'") && has(&["</", "/>"]) => Some(Self::Jsx),
            _ => None,
        }
    }
}

/// Whether a line starts with a template's control flow. A bare `{{` is not enough: Ansible's YAML has those.
fn has_directive(content: &[u8]) -> bool {
    let starts = ["{{-", "{{ if ", "{{ range ", "{{ end ", "{%", "<%"];
    // In a block of text, as `key: |` starts one, a template is only a string.
    let mut block_indent = None;
    String::from_utf8_lossy(content).lines().filter(|line| !line.trim().is_empty()).any(|line| {
        let indent = line.len() - line.trim_start().len();
        if block_indent.is_some_and(|outer| indent > outer) {
            return false;
        }
        block_indent = line.trim_end().trim_end_matches(['-', '+']).ends_with(['|', '>']).then_some(indent);
        starts.iter().any(|start| line.trim_start().starts_with(start))
    })
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Expect::*, Project};

    #[test]
    fn a_template_is_not_held_to_the_syntax_of_what_it_makes() {
        Project::new().expect(&[
            ("chart/templates/a.yaml", "name: {{ .Values.name }}-web\n", Skipped("a template")),
            ("a.yml", "a:\n  {{- if .Values.b }}\n  b: 1\n  {{- end }}\n", Skipped("a template")),
            ("config/database.yml", "<% if ci %>\na: 1\n<% end %>\n", Skipped("a template")),
            ("{{cookiecutter.name}}/a.json", "{\"a\": {{ cookiecutter.a }} }", Skipped("a template")),
            ("chart/templates/plain.yaml", "a: b: c\n", Fail("chart/templates/plain.yaml:1:")),
            ("play.yml", "path: {{ home }}/bin\n", Fail("play.yml:1:")),
            ("play.yml", "text: |-\n  {% if a %}\n  {% endif %}\na: b: c\n", Fail("play.yml:4:")),
        ]);
    }
}
