//! New objects, held in memory and written as one pack.
//!
//! A stack of fixes is many versions of a few files and trees, each a small change to the last.
//! Keeping those as deltas makes the memory, the time to compress and the disk grow with the changes.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::rc::Rc;

use anyhow::{Result, bail};
use fdeflate::StoredOnlyCompressor;
use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use gix::zlib::Compression;
use gix::zlib::stream::deflate;

use crate::repo::id::Id;

/// The longest chain of deltas, as in git's own packs.
const MAX_DEPTH: usize = 50;
/// How many of the latest blobs and trees a new one is compared with.
const WINDOW: usize = 16;
/// Compressing less than this costs more time than the bytes are worth.
const COMPRESS_FROM: usize = 512;

#[derive(Default)]
pub struct Pack {
    objects: Vec<Object>,
    /// Where each object is in `objects`.
    positions: HashMap<Id, usize>,
    /// The position and the whole content of the latest objects, newest first.
    window: VecDeque<(usize, Vec<u8>)>,
    size: usize,
}

struct Object {
    kind: Kind,
    /// The whole content or, with a base, only the part that differs from it.
    bytes: Vec<u8>,
    base: Option<Base>,
}

/// An earlier object that starts and ends with the same bytes.
#[derive(Clone, Copy)]
struct Base {
    position: usize,
    size: usize,
    /// The number of bytes that the two share at the start.
    head: usize,
    /// The number of bytes that the two share at the end.
    tail: usize,
    /// The length of the chain of deltas, this one included.
    depth: usize,
}

impl Pack {
    pub fn count(&self) -> usize {
        self.objects.len()
    }

    /// The number of bytes that it holds.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn add(&mut self, id: Id, kind: Kind, data: Vec<u8>) {
        if self.positions.contains_key(&id) {
            return;
        }
        let position = self.objects.len();
        let base = self.base_for(kind, &data);
        let bytes = match base {
            Some(base) => data[base.head..data.len() - base.tail].to_vec(),
            None => data.clone(),
        };
        self.size += bytes.len();
        self.positions.insert(id, position);
        self.objects.push(Object { kind, bytes, base });
        if kind != Kind::Commit {
            // The next version of this file or tree will be more like this one than like its base.
            if let Some(base) = base {
                self.window.retain(|(other, _)| *other != base.position);
            }
            self.window.truncate(WINDOW - 1);
            self.window.push_front((position, data));
        }
    }

    /// The newest object that `data` is mostly the same as.
    fn base_for(&self, kind: Kind, data: &[u8]) -> Option<Base> {
        for (position, old) in &self.window {
            let candidate = &self.objects[*position];
            if candidate.kind != kind {
                continue;
            }
            let head = shared_length(old.chunks(64).zip(data.chunks(64)), old.iter().zip(data));
            let (old_rest, rest) = (&old[head..], &data[head..]);
            let backwards = old_rest.iter().rev().zip(rest.iter().rev());
            let tail = shared_length(old_rest.rchunks(64).zip(rest.rchunks(64)), backwards);
            if head + tail <= data.len() / 2 + 16 {
                continue;
            }
            let depth = candidate.base.map_or(1, |base| base.depth + 1);
            // A delta has four bytes for an offset.
            let is_usable = depth <= MAX_DEPTH && u32::try_from(old.len()).is_ok();
            return is_usable.then_some(Base { position: *position, size: old.len(), head, tail, depth });
        }
        None
    }

    pub fn read(&self, id: &gix::oid) -> Option<(Kind, Vec<u8>)> {
        let position = *self.positions.get(id)?;
        Some((self.objects[position].kind, self.content(position)))
    }

    pub fn all(&self) -> impl Iterator<Item = (Kind, Vec<u8>)> {
        self.objects.iter().enumerate().map(|(position, object)| (object.kind, self.content(position)))
    }

    fn content(&self, position: usize) -> Vec<u8> {
        if let Some((_, whole)) = self.window.iter().find(|(other, _)| *other == position) {
            return whole.clone();
        }
        let object = &self.objects[position];
        let Some(base) = object.base else { return object.bytes.clone() };
        let mut content = self.content(base.position);
        content.splice(base.head..base.size - base.tail, object.bytes.iter().copied());
        content
    }

    /// The objects in git's pack format.
    pub fn encode(&self, hash: gix::hash::Kind) -> Result<Vec<u8>> {
        let mut pack = [b"PACK".as_slice(), &2u32.to_be_bytes(), &u32::try_from(self.count())?.to_be_bytes()].concat();
        let mut offsets: Vec<usize> = Vec::with_capacity(self.count());
        let compressed = SharedBuffer::default();
        let mut compressor = deflate::Write::new(compressed.clone(), Compression::BEST_SPEED);
        for Object { kind, bytes, base } in &self.objects {
            offsets.push(pack.len());
            let header = match (base, kind) {
                (Some(base), _) => Header::OfsDelta { base_distance: (pack.len() - offsets[base.position]) as u64 },
                (None, Kind::Blob) => Header::Blob,
                (None, Kind::Tree) => Header::Tree,
                (None, Kind::Commit) => Header::Commit,
                (None, Kind::Tag) => Header::Tag,
            };
            let delta = base.map(|base| base.delta(bytes));
            let data = delta.as_ref().unwrap_or(bytes);
            header.write_to(data.len() as u64, &mut pack)?;
            if data.len() < COMPRESS_FROM {
                store_uncompressed(data, &mut pack)?;
            } else {
                compressor.write_all(data)?;
                compressor.flush()?;
                compressor.reset();
                pack.append(&mut compressed.0.borrow_mut());
            }
        }
        let mut hasher = gix::hash::hasher(hash);
        hasher.update(&pack);
        let Ok(checksum) = hasher.try_finalize() else { bail!("cannot hash the pack") };
        pack.extend_from_slice(checksum.as_bytes());
        Ok(pack)
    }
}

/// The number of equal pairs at the start of `bytes`. `blocks` gives the same data in chunks, which compare faster.
fn shared_length<'a>(
    blocks: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    bytes: impl Iterator<Item = (&'a u8, &'a u8)>,
) -> usize {
    let skipped: usize = blocks.take_while(|(a, b)| a == b).map(|(block, _)| block.len()).sum();
    skipped + bytes.skip(skipped).take_while(|(a, b)| a == b).count()
}

impl Base {
    /// Git's instructions to copy the head, insert `middle` and copy the tail.
    fn delta(self, middle: &[u8]) -> Vec<u8> {
        let mut delta = Vec::new();
        // The sizes of the base and of the result come first, in groups of seven bits.
        for mut size in [self.size, self.head + middle.len() + self.tail] {
            while size >= 0x80 {
                delta.push(size as u8 | 0x80);
                size >>= 7;
            }
            delta.push(size as u8);
        }
        let copy = |delta: &mut Vec<u8>, start: usize, end: usize| {
            for from in (start..end).step_by(0xffff) {
                // The instruction to copy, with four bytes of offset and two of length after it.
                delta.push(0b1011_1111);
                delta.extend((from as u32).to_le_bytes());
                delta.extend(((end - from).min(0xffff) as u16).to_le_bytes());
            }
        };
        copy(&mut delta, 0, self.head);
        // The instruction to insert is the number of bytes, at most 127.
        for part in middle.chunks(0x7f) {
            delta.push(part.len() as u8);
            delta.extend(part);
        }
        copy(&mut delta, self.size - self.tail, self.size);
        delta
    }
}

/// Appends `data` as a zlib stream that is not compressed. Gix's compressor can write one too,
/// but it clears a large table for each stream, and a pack holds thousands of tiny objects.
fn store_uncompressed(data: &[u8], pack: &mut Vec<u8>) -> io::Result<()> {
    let mut end = Cursor::new(pack);
    end.seek(SeekFrom::End(0))?;
    let mut stream = StoredOnlyCompressor::new(end)?;
    stream.write_data(data)?;
    stream.finish().map(drop)
}

/// Output that can be taken while the compressor holds it, so that one compressor, which is
/// costly to set up, serves every object of a pack.
#[derive(Default, Clone)]
struct SharedBuffer(Rc<RefCell<Vec<u8>>>);

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::repo::Repo;
    use crate::repo::git::Git;

    proptest! {
        #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

        #[test]
        fn git_reads_back_every_version(
            size in prop::sample::select(vec![0, 40, 600, 140_000]),
            edits in prop::collection::vec((any::<usize>(), 0..200usize, prop::collection::vec(0..3u8, 0..300)), 60..130),
        ) {
            let dir = tempfile::tempdir().unwrap();
            Git::anywhere(dir.path()).args(["init", "-q"]).run().unwrap();
            let repo = Repo::at(dir.path()).unwrap();
            let (mut content, mut versions) = ((0..size).map(|at| (at % 251) as u8).collect::<Vec<u8>>(), Vec::new());
            for (at, removed, added) in edits {
                let at = at % (content.len() + 1);
                content.splice(at..content.len().min(at + removed), added);
                versions.push((repo.objects().write_blob(content.clone()).unwrap(), content.clone()));
            }
            for _ in ["in memory", "as git has stored them"] {
                prop_assert!(versions.iter().all(|(id, content)| repo.objects().read(*id).unwrap() == *content));
                repo.objects().flush().unwrap();
            }
        }
    }

    #[test]
    fn grows_with_the_changes() {
        let (mut pack, mut content) = (Pack::default(), vec![b'a'; 10_000]);
        for version in 0..MAX_DEPTH * 2 {
            content[version * 50] = b'b';
            pack.add(Id::from([version as u8; 20]), Kind::Blob, content.clone());
        }
        assert!(pack.size() < 21_000, "{}", pack.size());
    }
}
