//! Reads objects, and builds new ones in memory. From there they go to the trial store when git must see them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use gix::bstr::BStr;
use gix::objs::tree::Editor;
use gix::objs::{Find, Kind as ObjectKind, Tree, TreeRef, TreeRefIter, Write, WriteTo};

use super::entry::{EntryKind, TreeEntry};
use super::pack::Pack;
use super::stores::Stores;
use crate::model::RepoPath;
use crate::repo::id::{Id, parse_id};

/// Fewer objects than this are stored loose, as a fetch would.
const PACK_FROM: usize = 100;

type Listing = HashMap<Vec<u8>, TreeEntry>;
/// A path from some tree, and the blob that holds the link's target.
type Link = (Vec<u8>, Id);

pub struct Objects {
    pub(in crate::repo) stores: Arc<Stores>,
    hash: gix::hash::Kind,
    users: RefCell<Option<gix::odb::Handle>>,
    trials: RefCell<Option<gix::odb::Handle>>,
    /// What the next flush stores.
    pending: RefCell<Pack>,
    /// The trees that have been parsed, by id.
    listings: RefCell<HashMap<Id, Rc<Listing>>>,
    /// The symbolic links in and below each tree that has been searched for them.
    links: RefCell<HashMap<Id, Rc<Vec<Link>>>>,
}

impl Objects {
    pub(in crate::repo) fn open(stores: Arc<Stores>) -> Result<Self> {
        let (dir, hash) = (&stores.users_dir, stores.hash);
        let users = gix::odb::at(dir, hash).with_context(|| format!("cannot open {}", dir.display()))?;
        Ok(Self {
            stores,
            hash,
            users: RefCell::new(Some(users)),
            trials: RefCell::default(),
            pending: RefCell::default(),
            listings: RefCell::default(),
            links: RefCell::default(),
        })
    }

    pub fn empty_tree(&self) -> Id {
        Id::empty_tree(self.hash)
    }

    pub fn read(&self, id: Id) -> Result<Vec<u8>> {
        if let Some((_, data)) = self.find(&id) {
            return Ok(data);
        }
        // A partial clone lacks it, and only git can fetch it.
        let git = self.stores.reading_trials(self.stores.git(&["cat-file", "--batch"]));
        let output = git.input(format!("{id}\n")).bytes()?;
        // The content stands between a header line and a last newline.
        let body = memchr::memchr(b'\n', &output).and_then(|header| output.get(header + 1..output.len() - 1));
        body.map(<[u8]>::to_vec).with_context(|| format!("object {id} is missing"))
    }

    fn find(&self, id: &gix::oid) -> Option<(ObjectKind, Vec<u8>)> {
        let pending = self.pending.borrow().read(id);
        pending.or_else(|| self.find_trial(id)).or_else(|| self.find_in(&self.users, &self.stores.users_dir, id))
    }

    /// An object that has been flushed to the trial store, by any thread.
    pub(super) fn find_trial(&self, id: &gix::oid) -> Option<(ObjectKind, Vec<u8>)> {
        self.find_in(&self.trials, self.stores.existing_trials_dir()?, id)
    }

    fn find_in(
        &self,
        handle: &RefCell<Option<gix::odb::Handle>>,
        dir: &Path,
        id: &gix::oid,
    ) -> Option<(ObjectKind, Vec<u8>)> {
        let mut buffer = Vec::new();
        let mut look = |handle: &gix::odb::Handle| {
            let found = handle.try_find(id, &mut buffer).ok()?;
            Some(found.map(|object| (object.kind, object.data.to_vec())))
        };
        if let Some(answer) = handle.borrow().as_ref().and_then(&mut look) {
            return answer;
        }
        // A handle fails once more packs have appeared than it has room for.
        look(handle.borrow_mut().insert(gix::odb::at(dir, self.hash).ok()?))?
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

    /// The path and the target of each symbolic link in `tree`.
    pub fn links_in(&self, tree: Id) -> Result<Vec<(RepoPath, Vec<u8>)>> {
        let mut links = Vec::new();
        for (path, blob) in self.link_blobs(tree)?.iter() {
            if let Some(path) = RepoPath::new(path.as_slice()) {
                links.push((path, self.read(*blob)?));
            }
        }
        Ok(links)
    }

    fn link_blobs(&self, tree: Id) -> Result<Rc<Vec<Link>>> {
        if let Some(links) = self.links.borrow().get(&tree) {
            return Ok(Rc::clone(links));
        }
        let data = self.read_tree(tree)?;
        let mut links = Vec::new();
        for entry in TreeRefIter::from_bytes(&data, self.hash) {
            let entry = entry.map_err(|error| anyhow!("tree {tree} is damaged: {error}"))?;
            let name: &[u8] = entry.filename;
            if entry.mode.is_link() {
                links.push((name.to_vec(), entry.oid.to_owned()));
            } else if entry.mode.is_tree() {
                let inner = self.link_blobs(entry.oid.to_owned())?;
                links.extend(inner.iter().map(|(path, blob)| ([name, b"/", path].concat(), *blob)));
            }
        }
        let links = Rc::new(links);
        self.links.borrow_mut().insert(tree, Rc::clone(&links));
        Ok(links)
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

    /// The empty tree need not be in any store.
    fn read_tree(&self, tree: Id) -> Result<Vec<u8>> {
        if tree == self.empty_tree() { Ok(Vec::new()) } else { self.read(tree) }
    }

    fn parse_tree(&self, tree: Id) -> Result<Tree> {
        let data = self.read_tree(tree)?;
        Ok(TreeRef::from_bytes(&data, self.hash)
            .map_err(|error| anyhow!("tree {tree} is damaged: {error}"))?
            .into_owned())
    }

    /// `tree` with each path set to its entry, or removed.
    pub fn edit_tree(&self, tree: Id, changes: &[(RepoPath, Option<TreeEntry>)]) -> Result<Id> {
        if let [(path, Some(entry))] = changes
            && let Some(edited) = self.with_other_content(tree, &path.components().collect::<Vec<_>>(), *entry)?
        {
            return Ok(edited);
        }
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

    /// The edit that most commits make, done without rebuilding each tree: only an id changes in it.
    /// `None` unless `tree` has a file of the same mode at the path of `names`.
    fn with_other_content(&self, tree: Id, names: &[&[u8]], file: TreeEntry) -> Result<Option<Id>> {
        let Some((name, inner_names)) = names.split_first() else { return Ok(None) };
        let mut data = self.read_tree(tree)?;
        let mut entries = TreeRefIter::from_bytes(&data, self.hash);
        let Some(old) = entries.by_ref().map_while(Result::ok).find(|entry| entry.filename == *name) else {
            return Ok(None);
        };
        let new = match inner_names {
            [] if file.kind.is_file() && old.mode == file.kind.to_git().into() => Some(file.id),
            [_, ..] if old.mode.is_tree() => self.with_other_content(old.oid.to_owned(), inner_names, file)?,
            _ => None,
        };
        let Some(new) = new else { return Ok(None) };
        // An entry ends with its id.
        let end = entries.offset_to_next_entry(&data);
        data[end - new.as_bytes().len()..end].copy_from_slice(new.as_bytes());
        self.write(ObjectKind::Tree, data).map(Some)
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

    /// Takes the new objects as one pack, if they are many and the trial store has none that they could need.
    pub(super) fn take_whole_pack(&self) -> Result<Option<Vec<u8>>> {
        if self.pending.borrow().count() < PACK_FROM || self.stores.existing_trials_dir().is_some() {
            return Ok(None);
        }
        self.pending.take().encode(self.hash).map(Some)
    }

    /// Writes the new objects to the trial store, where forks and other threads see them.
    pub(in crate::repo) fn flush(&self) -> Result<()> {
        let pending = self.pending.take();
        if pending.count() >= PACK_FROM {
            return self.stores.add_trial_pack(pending.encode(self.hash)?);
        }
        for (kind, data) in pending.all() {
            let dir = self.stores.trials_dir()?;
            let written = gix::odb::loose::Store::at(dir, self.hash).write_buf(kind, &data);
            written.map_err(|error| anyhow!("cannot write an object in {}: {error:#}", dir.display()))?;
        }
        Ok(())
    }
}

impl Find for Objects {
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::Result<Option<gix::objs::Data<'a>>> {
        let Some((kind, data)) = self.find(id) else { return Ok(None) };
        *buffer = data;
        Ok(Some(gix::objs::Data { kind, object_hash: self.hash, data: buffer }))
    }
}
