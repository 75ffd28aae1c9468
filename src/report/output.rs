//! Writing results atomically, and never over an input or a file of the user's.

use std::cell::Cell;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tempfile::TempPath;

use super::{Format, Table, encode};
use crate::data::Source;
use crate::data::listing::{self, SUMMARY};
use crate::error::{Error, Result};
use crate::observer::Observer;
use crate::read::holds_decisions;

/// How the name of a staged file starts.
const STAGING: &str = ".mirtle-";

thread_local! {
    static FORCED: Cell<bool> = const { Cell::new(false) };
}
/// Every file that has been staged and may still exist.
static STAGED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Lets a `save` within `work` replace files that mirtle did not write, as `--force` does.
/// An input is still never replaced.
///
/// ```
/// # let simulation = mirtle::simulate(&mirtle::SimulateOptions::demo(), &())?;
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("responses.csv"), "someone's own")?;
/// let save = || simulation.save(&folder, mirtle::Format::Csv);
/// assert!(save().is_err() && mirtle::force(save).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn force<T>(work: impl FnOnce() -> T) -> T {
    let before = FORCED.replace(true);
    let result = work();
    FORCED.set(before);
    result
}

/// Fails if one of `paths` holds a file that is not ours, unless that is [forced](force).
pub(crate) fn spare<'a>(
    paths: impl IntoIterator<Item = &'a PathBuf>,
    is_ours: impl Fn(&PathBuf) -> bool,
) -> Result<()> {
    let foreign = paths.into_iter().find(|path| !FORCED.get() && path.is_file() && !is_ours(path));
    foreign.map_or(Ok(()), |path| Err(not_ours(path)))
}

/// Fails if someone has written decisions into the review list among an earlier run's files, all of
/// which the next run replaces or removes.
pub(crate) fn spare_decisions(earlier: &[PathBuf]) -> Result<()> {
    let is_review = |path: &&PathBuf| path.file_stem().is_some_and(|stem| stem == "review");
    match earlier.iter().filter(is_review).find(|path| !FORCED.get() && holds_decisions(path)) {
        Some(path) => Err(Error::output(format!(
            "{} holds decisions or notes, which would be lost",
            path.display()
        ))
        .help("rename it and pass it with --decisions, choose another --out, or pass --force")),
        None => Ok(()),
    }
}

fn not_ours(path: &Path) -> Error {
    Error::output(format!(
        "{} is not mirtle's own output, and will not be overwritten",
        path.display()
    ))
    .help("choose another --out, or pass --force")
}

/// Removes the staged files, and lets no more be made while `end` ends the process.
#[cfg(unix)]
pub(crate) fn abandon(end: impl FnOnce()) {
    let staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
    staged.iter().for_each(|path| drop(fs::remove_file(path)));
    end();
}

/// Files that appear together at [`Output::commit`], or not at all.
pub(crate) struct Output {
    folder: PathBuf,
    format: Format,
    inputs: Vec<PathBuf>,
    staged: Vec<(TempPath, PathBuf)>,
    /// Folders made for this output, outermost first, to remove if it is abandoned.
    created: Vec<PathBuf>,
}

impl Output {
    /// Prepares to write into `folder`, leaving `inputs` alone.
    pub fn new(folder: &Path, format: Format, inputs: &[Source]) -> Self {
        let inputs = inputs.iter().filter_map(|source| source.path.canonicalize().ok()).collect();
        Self { folder: folder.into(), format, inputs, staged: Vec::new(), created: Vec::new() }
    }

    /// Stages a table as `NAME.EXTENSION`.
    pub fn table(&mut self, name: &str, table: &Table) -> Result<()> {
        let format = self.format;
        self.file(format!("{name}.{}", format.extension()), |out| encode::write(table, format, out))
    }

    /// Stages several tables.
    pub fn tables(&mut self, tables: &[(&str, Table)]) -> Result<()> {
        tables.iter().try_for_each(|(name, table)| self.table(name, table))
    }

    /// Stages a file, whose name may lead through sub-folders.
    pub fn file(
        &mut self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> Result<()> {
        let path = self.folder.join(name);
        if path.canonicalize().is_ok_and(|real| self.inputs.contains(&real)) {
            return Err(Error::output(format!(
                "{} is an input of this run, and will not be overwritten",
                path.display()
            ))
            .help("choose another --out"));
        }
        let staged = self.stage(&path, write).map_err(|cause| cannot_write(&path, cause))?;
        self.staged.push((staged, path));
        Ok(())
    }

    fn stage(
        &mut self,
        path: &Path,
        write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<TempPath> {
        if path.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let parent = path.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let missing: Vec<&Path> =
            parent.ancestors().take_while(|p| !p.as_os_str().is_empty() && !p.exists()).collect();
        self.created.extend(missing.into_iter().rev().map(Path::to_path_buf));
        fs::create_dir_all(parent)?;
        let mut staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
        // Opened by hand, so that the file gets the user's usual permissions instead of private ones.
        let file = tempfile::Builder::new()
            .prefix(STAGING)
            .make_in(parent, |path| fs::File::create_new(path))?;
        staged.push(file.path().into());
        drop(staged);
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
        write(&mut out)?;
        out.flush()?;
        drop(out);
        Ok(file.into_temp_path())
    }

    /// Commits along with `summary.json`, which gains a list of the files. Files that an earlier run
    /// listed there and this one does not write are removed, since they would describe another fit.
    pub fn commit_listed(
        mut self,
        mut summary: serde_json::Value,
        observer: &dyn Observer,
    ) -> Result<Vec<PathBuf>> {
        let earlier = listing::of(&self.folder);
        let paths = self.staged.iter().map(|staged| &staged.1);
        spare(paths.chain([&self.folder.join(SUMMARY)]), |path| earlier.contains(path))?;
        spare_decisions(&earlier)?;
        let names = self
            .staged
            .iter()
            .filter_map(|(_, path)| path.strip_prefix(&self.folder).ok()?.to_str());
        summary["mirtle_files"] = names.collect();
        self.file(SUMMARY, |out| writeln!(out, "{summary:#}"))?;
        let (folder, inputs) = (self.folder.clone(), self.inputs.clone());
        let paths = self.commit(observer)?;
        for stale in earlier.into_iter().filter(|path| !paths.contains(path)) {
            if stale.canonicalize().is_ok_and(|real| !inputs.contains(&real)) {
                fs::remove_file(&stale).map_err(|cause| cannot_write(&stale, cause))?;
            }
        }
        sweep(&folder);
        Ok(paths)
    }

    /// Puts every staged file in place, unless the work was cancelled, and returns their paths.
    pub fn commit(mut self, observer: &dyn Observer) -> Result<Vec<PathBuf>> {
        observer.step("writing")?;
        let mut paths = Vec::new();
        for (staged, path) in std::mem::take(&mut self.staged) {
            staged.persist(&path).map_err(|failure| cannot_write(&path, failure.error))?;
            paths.push(path);
        }
        self.created.clear();
        Ok(paths)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.staged.clear();
        STAGED.lock().unwrap_or_else(PoisonError::into_inner).retain(|path| path.exists());
        for folder in self.created.iter().rev() {
            // Fails, as it should, if someone else has put a file there meanwhile.
            let _ = fs::remove_dir(folder);
        }
    }
}

/// Removes what a run that was killed had staged in a folder of results.
fn sweep(folder: &Path) {
    let staged = STAGED.lock().unwrap_or_else(PoisonError::into_inner);
    let entries =
        [folder.into(), folder.join("figures")].into_iter().flat_map(fs::read_dir).flatten();
    for entry in entries.flatten().filter(|entry| !staged.contains(&entry.path())) {
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(STAGING));
        if random
            .is_some_and(|own| own.len() == 6 && own.bytes().all(|b| b.is_ascii_alphanumeric()))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    Error::output(format!("cannot write {}: {cause}", path.display()))
        .help("choose another --out, or make room there")
        .caused_by(cause)
}

/// Writes one file atomically.
pub(crate) fn write_file(
    path: &Path,
    inputs: &[Source],
    observer: &dyn Observer,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> Result<()> {
    let mut output = Output::new(Path::new(""), Format::Csv, inputs);
    output.file(path, write)?;
    output.commit(observer).map(drop)
}
