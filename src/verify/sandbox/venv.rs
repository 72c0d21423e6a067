//! Gives a fork a stand-in for the user's Python virtual environment.
//!
//! It imports the user's packages but is an environment of its own, so a
//! Makefile that runs `pip install -e .` cannot repoint the user's at the fork.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::os;

/// Larger programs are compiled ones, with no path in them to change.
const MAX_SCRIPT_BYTES: u64 = 64 << 10;

pub fn is_venv(dir: &Path) -> bool {
    dir.join("pyvenv.cfg").is_file()
}

/// The name of the environment at the project's root.
pub fn project_venv(root: &Path) -> Option<&'static str> {
    [".venv", "venv", "env", ".env"].into_iter().find(|name| is_venv(&root.join(name)))
}

/// The environment of `dir`, or of the nearest directory above it short of the root. Both paths are from `root`.
pub fn nested_venv(root: &Path, dir: &Path) -> Option<PathBuf> {
    let mut below_root = dir.ancestors().filter(|dir| !dir.as_os_str().is_empty());
    below_root.find_map(|dir| Some(dir.join(project_venv(&root.join(dir))?)))
}

/// Makes the stand-in for the environment at `path`. Its interpreter runs the script `guard` when it starts.
pub fn shadow(root: &Path, fork: &Path, path: &Path, guard: Option<&Path>) -> Result<()> {
    let (real, shadow) = (root.join(path), fork.join(path));
    fs::create_dir_all(shadow.join("bin"))?;
    fs::copy(real.join("pyvenv.cfg"), shadow.join("pyvenv.cfg"))?;
    // As in an environment that Python 3.13 or uv makes.
    fs::write(shadow.join(".gitignore"), "*\n")?;

    for program in fs::read_dir(real.join("bin")).into_iter().flatten().flatten() {
        let (from, to, metadata) = (program.path(), shadow.join("bin").join(program.file_name()), program.metadata()?);
        let is_python = os::bytes_of(program.file_name().as_ref()).starts_with(b"python");
        if metadata.is_file() && is_python {
            fs::copy(from, to)?;
        } else if metadata.is_file() && metadata.len() <= MAX_SCRIPT_BYTES {
            fs::write(&to, repoint(&fs::read(from)?, &real, &shadow))?;
            fs::set_permissions(to, metadata.permissions())?;
        } else {
            os::symlink(fs::read_link(&from).ok().filter(|_| is_python).unwrap_or(from), to)?;
        }
    }
    for version in fs::read_dir(real.join("lib")).into_iter().flatten().flatten() {
        let packages = version.path().join("site-packages");
        if packages.is_dir() {
            let own = shadow.join("lib").join(version.file_name()).join("site-packages");
            fs::create_dir_all(&own)?;
            copy_editable_installs(&packages, &own, root, fork)?;
            let mut start_up = format!("import os, site; site.addsitedir({})\n", in_python(&packages));
            if let Some(script) = guard.map(in_python) {
                start_up +=
                    &format!("import os; exec(open({script}).read(), {{'__name__': '', '__file__': {script}}})\n");
            }
            fs::write(own.join("zz-git-fix.pth"), start_up)?;
        }
    }
    if real.join("lib64").is_symlink() {
        os::symlink("lib", shadow.join("lib64"))?;
    }
    Ok(())
}

/// A Python expression for the path, whatever bytes it holds.
fn in_python(path: &Path) -> String {
    let bytes: String = os::bytes_of(path).iter().map(|byte| format!("\\x{byte:02x}")).collect();
    format!("os.fsdecode(b'{bytes}')")
}

/// Repeats each editable install for the fork, ahead of the user's. `PYTHONPATH` is not
/// enough: a Makefile may set its own, and a package's directory may have another name.
fn copy_editable_installs(packages: &Path, own: &Path, root: &Path, fork: &Path) -> Result<()> {
    for entry in fs::read_dir(packages)?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !(name.ends_with(".pth") || (name.starts_with('_') && name.contains("editable") && name.ends_with(".py"))) {
            continue;
        }
        let Ok(content) = fs::read(entry.path()) else { continue };
        let pieces = content.split_inclusive(|byte| b"'\"\n".contains(byte));
        let moved = pieces.flat_map(|piece| path_in_fork(piece, root, fork).unwrap_or_else(|| piece.to_vec()));
        let moved: Vec<u8> = moved.collect();
        if moved != content {
            fs::write(own.join(entry.file_name()), moved)?;
        }
    }
    Ok(())
}

/// If `piece` starts with a path in the user's checkout that the fork has too, the same text for the fork.
/// A piece is a line or the inside of a quoted string, with the byte that ends it.
fn path_in_fork(piece: &[u8], root: &Path, fork: &Path) -> Option<Vec<u8>> {
    let rest = piece.strip_prefix(os::bytes_of(root))?;
    let inside = rest.split(|byte| b"'\"\n".contains(byte)).next()?;
    let moved = |tail: &[u8]| [os::bytes_of(fork), tail].concat();
    let target = os::path_from_bytes(&moved(inside)).to_owned();
    // A lone module is named without its extension.
    (target.starts_with(fork) && (target.exists() || target.with_extension("py").exists())).then(|| moved(rest))
}

/// Makes a script start the stand-in's interpreter.
fn repoint(script: &[u8], real: &Path, shadow: &Path) -> Vec<u8> {
    let (first, rest) = script.split_at(memchr::memchr(b'\n', script).unwrap_or(script.len()));
    if first.starts_with(b"#!") && memchr::memmem::find(first, b"/bin/python").is_some() {
        // Valid as both shell and Python, and unlike a `#!` line it takes a path of any length, with spaces.
        let launcher = b"#!/bin/sh\n'''exec' \"$(dirname -- \"$0\")/python\" \"$0\" \"$@\" #'''";
        let has_future_import = memchr::memmem::find(rest, b"from __future__").is_some();
        let direct = [b"#!", os::bytes_of(&shadow.join("bin/python"))].concat();
        return [if has_future_import { &direct } else { launcher.as_slice() }, rest].concat();
    }
    let (real, mut out, mut from) = (os::bytes_of(real), Vec::new(), 0);
    for at in memchr::memmem::find_iter(script, real).filter(|_| !script.contains(&0)) {
        out.extend([&script[from..at], os::bytes_of(shadow)].concat());
        from = at + real.len();
    }
    [&out, &script[from..]].concat()
}
