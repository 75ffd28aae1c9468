//! Writing results atomically, and never over an input.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use tempfile::TempPath;

use super::{Format, Table, encode};
use crate::data::Source;
use crate::error::{Error, Result};
use crate::observer::Observer;

const SUMMARY: &str = "summary.json";

/// The part of an earlier run's summary that says what it wrote.
#[derive(Default, serde::Deserialize)]
struct Listing {
    #[serde(rename = "mirtle_files")]
    files: Vec<PathBuf>,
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
        // Opened by hand, so that the file gets the user's usual permissions instead of private ones.
        let file = tempfile::Builder::new()
            .prefix(".mirtle-")
            .make_in(parent, |path| fs::File::create_new(path))?;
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
        let earlier = fs::read(self.folder.join(SUMMARY))
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Listing { files: earlier } = earlier.unwrap_or_default();
        let names = self
            .staged
            .iter()
            .filter_map(|(_, path)| path.strip_prefix(&self.folder).ok()?.to_str());
        summary["mirtle_files"] = names.collect();
        self.file(SUMMARY, |out| writeln!(out, "{summary:#}"))?;
        let (folder, inputs) = (self.folder.clone(), self.inputs.clone());
        let paths = self.commit(observer)?;
        let inside = earlier
            .iter()
            .filter(|name| name.components().all(|part| matches!(part, Component::Normal(_))));
        for stale in inside.map(|name| folder.join(name)).filter(|path| !paths.contains(path)) {
            if stale.canonicalize().is_ok_and(|real| !inputs.contains(&real)) {
                fs::remove_file(&stale).map_err(|cause| cannot_write(&stale, cause))?;
            }
        }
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
        for folder in self.created.iter().rev() {
            // Fails, as it should, if someone else has put a file there meanwhile.
            let _ = fs::remove_dir(folder);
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
