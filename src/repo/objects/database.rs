//! Reads objects, and builds new ones in memory until [`Objects::flush`].

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow};
use gix::bstr::BStr;
use gix::objs::tree::Editor;
use gix::objs::{Find, Kind as ObjectKind, Tree, TreeRef, WriteTo};

use super::entry::{EntryKind, TreeEntry};
use super::pack::Pack;
use crate::model::RepoPath;
use crate::repo::git::Git;
use crate::repo::id::{Id, parse_id};

/// Fewer objects than this are stored loose, as a fetch would.
const PACK_FROM: usize = 100;

type Listing = HashMap<Vec<u8>, TreeEntry>;

pub struct Objects {
    /// Opened anew after each flush, since gix's handle can take in only a fixed number of new packs.
    disk: RefCell<gix::odb::Handle>,
    dir: PathBuf,
    hash: gix::hash::Kind,
    work_tree: PathBuf,
    git_dir: PathBuf,
    /// What the next flush stores.
    pending: RefCell<Pack>,
    /// The trees that have been parsed, by id.
    listings: RefCell<HashMap<Id, Rc<Listing>>>,
}

impl Objects {
    pub(in crate::repo) fn open(work_tree: &Path, git_dir: &Path, dir: &Path, format: &str) -> Result<Self> {
        let hash = format.parse().map_err(|_| anyhow!("unknown object format {format}"))?;
        let disk = gix::odb::at(dir, hash).with_context(|| format!("cannot open {}", dir.display()))?;
        let (work_tree, git_dir) = (work_tree.to_owned(), git_dir.to_owned());
        Ok(Self {
            disk: RefCell::new(disk),
            dir: dir.to_owned(),
            hash,
            work_tree,
            git_dir,
            pending: RefCell::default(),
            listings: RefCell::default(),
        })
    }

    pub fn empty_tree(&self) -> Id {
        Id::empty_tree(self.hash)
    }

    pub fn read(&self, id: Id) -> Result<Vec<u8>> {
        let mut buffer = Vec::new();
        if let Ok(Some(found)) = self.try_find(&id, &mut buffer) {
            return Ok(found.data.to_vec());
        }
        // A partial clone lacks it, and only git can fetch it.
        let output =
            Git::new(&self.work_tree, &self.git_dir, ["cat-file", "--batch"]).input(format!("{id}\n")).bytes()?;
        // The content stands between a header line and a last newline.
        let body = memchr::memchr(b'\n', &output).and_then(|header| output.get(header + 1..output.len() - 1));
        body.map(<[u8]>::to_vec).with_context(|| format!("object {id} is missing"))
    }

    pub fn tree_of(&self, commit: Id) -> Result<Id> {
        let data = self.read(commit)?;
        let hex = data.strip_prefix(b"tree ").and_then(|rest| rest.get(..self.hash.len_in_hex()));
        parse_id(&String::from_utf8_lossy(hex.with_context(|| format!("{commit} is not a commit"))?))
    }

    /// What `tree` holds at `path`, following no links.
    pub fn entry(&self, tree: Id, path: &RepoPath) -> Result<Option<TreeEntry>> {
        let mut at = TreeEntry { kind: EntryKind::Directory, id: tree };
        for name in path.components() {
            if at.kind != EntryKind::Directory {
                return Ok(None);
            }
            let Some(&child) = self.listing(at.id)?.get(name) else { return Ok(None) };
            at = child;
        }
        Ok(Some(at))
    }

    /// The content of the regular file at `path`, as git stores it.
    pub fn file(&self, tree: Id, path: &str) -> Result<Option<Vec<u8>>> {
        let Some(path) = RepoPath::new(path) else { return Ok(None) };
        match self.entry(tree, &path)? {
            Some(entry) if entry.kind.is_file() => self.read(entry.id).map(Some),
            _ => Ok(None),
        }
    }

    fn listing(&self, tree: Id) -> Result<Rc<Listing>> {
        if let Some(listing) = self.listings.borrow().get(&tree) {
            return Ok(Rc::clone(listing));
        }
        let entries = self.parse_tree(tree)?.entries.into_iter();
        let listing = entries.map(|entry| {
            (entry.filename.into(), TreeEntry { kind: EntryKind::from_git(entry.mode.kind()), id: entry.oid })
        });
        let listing = Rc::new(listing.collect());
        self.listings.borrow_mut().insert(tree, Rc::clone(&listing));
        Ok(listing)
    }

    fn parse_tree(&self, tree: Id) -> Result<Tree> {
        if tree == self.empty_tree() {
            return Ok(Tree::empty());
        }
        let data = self.read(tree)?;
        Ok(TreeRef::from_bytes(&data, self.hash)
            .map_err(|error| anyhow!("tree {tree} is damaged: {error}"))?
            .into_owned())
    }

    /// `tree` with each path set to its entry, or removed.
    pub fn edit_tree(&self, tree: Id, changes: &[(RepoPath, Option<TreeEntry>)]) -> Result<Id> {
        let mut editor = Editor::new(self.parse_tree(tree)?, self, self.hash);
        for (path, entry) in changes {
            let names = path.components().map(BStr::new);
            let edited = match entry {
                Some(entry) => editor.upsert(names, entry.kind.to_git(), entry.id),
                None => editor.remove(names),
            };
            edited.map_err(|error| anyhow!("cannot change {path} in tree {tree}: {error}"))?;
        }
        editor.write(|tree| {
            let mut data = Vec::new();
            tree.write_to(&mut data)?;
            self.write(ObjectKind::Tree, data)
        })
    }

    pub fn write_blob(&self, content: Vec<u8>) -> Result<Id> {
        self.write(ObjectKind::Blob, content)
    }

    pub(in crate::repo) fn write(&self, kind: ObjectKind, data: Vec<u8>) -> Result<Id> {
        /// Bounds the memory that new objects take.
        const MOST_PENDING: usize = 128 << 20;
        let id = gix::objs::compute_hash(self.hash, kind, &data)
            .map_err(|error| anyhow!("cannot hash an object: {error}"))?;
        self.pending.borrow_mut().add(id, kind, data);
        if self.pending.borrow().size() > MOST_PENDING {
            self.flush()?;
        }
        Ok(id)
    }

    /// Stores the new objects, so that the git command sees them.
    pub fn flush(&self) -> Result<()> {
        let pending = self.pending.take();
        if pending.count() == 0 {
            return Ok(());
        }
        let command = if pending.count() < PACK_FROM { ["unpack-objects", "-q"] } else { ["index-pack", "--stdin"] };
        let pack = pending.encode(self.hash)?;
        Git::new(&self.work_tree, &self.git_dir, command).input(pack).run()?;
        self.disk.replace(gix::odb::at(&self.dir, self.hash)?);
        Ok(())
    }
}

impl Find for Objects {
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::Result<Option<gix::objs::Data<'a>>> {
        match self.pending.borrow().read(id) {
            Some((kind, data)) => {
                *buffer = data;
                Ok(Some(gix::objs::Data { kind, object_hash: self.hash, data: buffer }))
            }
            None => self.disk.borrow().try_find(id, buffer),
        }
    }
}
