//! The form in which a halt is shown.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wording {
    /// One line that says what happened.
    pub message: String,
    /// One line that says what to do next.
    pub next: String,
    /// Output that shows the cause.
    pub output: Option<String>,
}

impl Wording {
    pub fn new(message: impl Into<String>, next: impl Into<String>) -> Self {
        Self { message: message.into(), next: next.into(), output: None }
    }

    pub fn showing(self, output: impl Into<String>) -> Self {
        let output = output.into();
        Self { output: (!output.trim().is_empty()).then_some(output), ..self }
    }
}
