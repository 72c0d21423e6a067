//! Finds the siblings that import each other in a circle. A subfolder counts as one sibling.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::imports::{Import, Names};

/// Stands for the file of the folder's own module, be it `a/mod.rs` or `a.rs`.
const OWN_FILE: &str = "mod.rs";

/// For each importing and imported sibling, the items.
type Edges = BTreeMap<(String, String), BTreeSet<String>>;

/// Siblings that can each reach all the others.
pub struct Circle {
    folder: Names,
    members: BTreeSet<String>,
    edges: Edges,
}

pub fn circles(imports: &[Import]) -> Vec<Circle> {
    let mut circles = Vec::new();
    for (folder, edges) in edges_by_folder(imports) {
        for members in groups(&edges) {
            let mut edges = edges.clone();
            edges.retain(|(from, to), _| members.contains(from) && members.contains(to));
            circles.push(Circle { folder: folder.clone(), members, edges });
        }
    }
    circles
}

/// Puts each import in the deepest folder that holds both of its ends.
fn edges_by_folder(imports: &[Import]) -> BTreeMap<Names, Edges> {
    let mut folders: BTreeMap<Names, Edges> = BTreeMap::new();
    for import in imports {
        let depth = import.from.iter().zip(&import.to).take_while(|(from, to)| from == to).count();
        let sibling = |module: &Names| module.get(depth).map_or(OWN_FILE, String::as_str).to_owned();
        let edges = folders.entry(import.from[..depth].to_vec()).or_default();
        edges.entry((sibling(&import.from), sibling(&import.to))).or_default().insert(import.item.clone());
    }
    folders
}

/// The members of each circle.
fn groups(edges: &Edges) -> BTreeSet<BTreeSet<String>> {
    let mut groups = BTreeSet::new();
    for (start, _) in edges.keys() {
        let mut members = reachable(edges, start);
        members.retain(|member| reachable(edges, member).contains(start));
        if !members.is_empty() {
            groups.insert(members);
        }
    }
    groups
}

fn reachable(edges: &Edges, start: &str) -> BTreeSet<String> {
    let mut reached = BTreeSet::new();
    let mut to_visit = vec![start];
    while let Some(sibling) = to_visit.pop() {
        for (from, to) in edges.keys() {
            if from == sibling && reached.insert(to.clone()) {
                to_visit.push(to);
            }
        }
    }
    reached
}

impl fmt::Display for Circle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let listed = |names: &BTreeSet<String>| names.iter().cloned().collect::<Vec<_>>().join(", ");
        writeln!(f, "circle in src/{}: {}", self.folder.join("/"), listed(&self.members))?;
        for ((from, to), items) in &self.edges {
            writeln!(f, "  {from} -> {to} ({})", listed(items))?;
        }
        Ok(())
    }
}
