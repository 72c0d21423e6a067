//! Why a run of a command does not show a reported bug.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoProof {
    Passes,
    /// It prints what was reported and exits with 0, and nothing says what it should print.
    Unjudged,
    OtherFailure,

    // It could not run.
    CommandMissing,
    FileMissing,
    ModuleMissing,
    SyntaxError,
    BuildFails,
    NoTest,
}

impl NoProof {
    /// The end of a sentence about the command, such as `passes on main at 1a2b3c4`.
    pub fn on(self, place: &str) -> String {
        let cause = match self {
            Self::Passes => return format!("passes on {place}"),
            Self::Unjudged => {
                return format!("prints the reported output on {place}, but nothing says what it should print");
            }
            Self::OtherFailure => return format!("ends in another way than the reported one on {place}"),
            Self::CommandMissing => "a command is missing",
            Self::FileMissing => "a file or directory is missing",
            Self::ModuleMissing => "something that it imports is missing",
            Self::SyntaxError => "it has a syntax error",
            Self::BuildFails => "it does not build",
            Self::NoTest => "no test was collected",
        };
        format!("could not run on {place}: {cause}")
    }
}
