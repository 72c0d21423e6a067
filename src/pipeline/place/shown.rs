//! One change alone, as a diff for people.

use crate::edit::{Change, Composition, unified};
use crate::model::RepoPath;
use crate::model::text::one_line;
use crate::pipeline::sources::Sources;

pub fn diff(change: &Change, sources: &Sources) -> String {
    let mut alone = Composition::default();
    alone.add(0, change);
    change.paths().into_iter().map(|path| diff_of_file(&alone, sources, path)).collect()
}

fn diff_of_file(composition: &Composition<'_>, sources: &Sources, path: &RepoPath) -> String {
    let before = sources.bytes(path);
    let old_name = if before.is_some() { one_line(&format!("a/{path}")) } else { "/dev/null".to_owned() };
    let Some(after) = sources.render(composition, path) else {
        return unified(&old_name, before.unwrap_or_default(), "/dev/null", &[]);
    };
    let mode = match after.executable {
        Some(true) => "mode 100755\n",
        Some(false) => "mode 100644\n",
        None => "",
    };
    let new_name = one_line(&format!("b/{}", after.path));
    mode.to_owned() + &unified(&old_name, before.unwrap_or_default(), &new_name, &after.content)
}
