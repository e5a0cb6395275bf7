//! Temporary files beside an output: drafts, and locks.
//!
//! A run holds the system's lock on each of its own, and the system takes that back however the run ends. So one that
//! can be locked is a dead run's, and is removed. Only the holder of a file's lock removes it, and whoever gets a lock
//! checks that the name still leads to that file.

use same_file::Handle;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const PREFIX: &str = ".ludus-";
const SUFFIX: &str = ".tmp";
const DIGITS: usize = 16;
/// A folder with more entries is swept once by each process, or filling it would take quadratic time.
const CROWD: usize = 1000;

/// A locked file, which is removed when this is dropped.
pub struct Scratch {
    pub path: PathBuf,
    pub file: File,
}

fn path_in(folder: &Path, number: u64) -> PathBuf {
    folder.join(format!("{PREFIX}{number:0DIGITS$x}{SUFFIX}"))
}

fn is_scratch(entry: &fs::DirEntry) -> bool {
    let name = entry.file_name();
    let number = name.to_str().and_then(|name| name.strip_prefix(PREFIX)?.strip_suffix(SUFFIX));
    number.is_some_and(|it| it.len() == DIGITS && it.bytes().all(|digit| digit.is_ascii_hexdigit()))
        && entry.file_type().is_ok_and(|it| it.is_file())
}

/// NFS locks only a file that is open for writing, and another user's file may only be readable.
fn open(path: &Path) -> io::Result<File> {
    if !path.symlink_metadata()?.is_file() {
        return Err(io::Error::other("a temporary file's name is taken"));
    }
    File::options().read(true).write(true).open(path).or_else(|_| File::open(path))
}

impl Scratch {
    /// A new, empty file. It also clears the folder of what dead runs have left.
    pub fn new(folder: &Path) -> io::Result<Self> {
        sweep(folder);
        loop {
            let path = path_in(folder, RandomState::new().hash_one(std::process::id()));
            if let Some(own) = Self::wait_for(File::create_new(&path)?, path)? {
                return Ok(own);
            }
        }
    }

    /// The file that all runs know by this number, once no other holds it.
    pub fn shared(folder: &Path, number: u64) -> io::Result<Self> {
        loop {
            let path = path_in(folder, number);
            let file = match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => match open(&path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => continue,
                    opened => opened?,
                },
                created => created?,
            };
            if let Some(own) = Self::wait_for(file, path)? {
                return Ok(own);
            }
        }
    }

    fn wait_for(file: File, path: PathBuf) -> io::Result<Option<Self>> {
        // On a disk that has no locks this fails, and so does every sweep.
        while file.lock().is_err_and(|error| error.kind() == ErrorKind::Interrupted) {}
        Self::claim(file, path)
    }

    /// `None` if the locked file's last holder has removed it.
    fn claim(file: File, path: PathBuf) -> io::Result<Option<Self>> {
        let named = match Handle::from_path(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            named => named?,
        };
        Ok((named == Handle::from_file(file.try_clone()?)?).then(|| Self { path, file }))
    }

    /// The path of a temporary folder that lives and dies with this file.
    pub fn folder(&self) -> PathBuf {
        self.path.with_extension("d")
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(self.folder());
        _ = fs::remove_file(&self.path);
    }
}

fn sweep(folder: &Path) {
    static CROWDED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    let crowded = || CROWDED.lock().unwrap_or_else(PoisonError::into_inner);
    if crowded().contains(folder) {
        return;
    }
    for (place, entry) in fs::read_dir(folder).into_iter().flatten().map_while(Result::ok).enumerate() {
        if place == CROWD {
            crowded().insert(folder.into());
        }
        if is_scratch(&entry)
            && let Ok(file) = open(&entry.path())
            && file.try_lock().is_ok()
        {
            drop(Scratch::claim(file, entry.path()));
        }
    }
}
