//! Writes results so that they appear whole or not at all.
//!
//! A table that is cut short looks complete, and an empty one reads as "no hits". So a regular
//! file changes only when its result is finished.

mod draft;

use crate::{Error, Result, os};
use draft::Draft;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf, absolute};

/// A buffered destination for results.
///
/// A regular file is written out of sight, and takes its name in [`Output::finish`];
/// dropping the `Output` leaves what was there before. Pipes and devices are written directly.
/// Write errors name the file and keep their kind, so a closed pipe can be told from a fault.
pub struct Output {
    name: String,
    writer: BufWriter<Sink>,
}

enum Sink {
    Direct(Box<dyn Write + Send>),
    Staged(Draft),
}

impl Output {
    /// Opens `path`, or standard output for `-`. `inputs` are the files that it must not
    /// replace, which may include the other outputs of the same work.
    pub fn create(path: impl AsRef<Path>, inputs: &[&Path]) -> Result<Self> {
        let path = path.as_ref();
        let (name, sink) = if path == Path::new("-") {
            (
                "standard output".into(),
                Sink::Direct(Box::new(io::stdout())),
            )
        } else {
            let name = path.display().to_string();
            if inputs.iter().any(|input| is_same_file(path, input)) {
                return Err(Error::input(match path.exists() {
                    true => {
                        format!("{name} is also an input, or is named twice: write to another file")
                    }
                    false => format!("{name} is named twice: give each output its own file"),
                }));
            }
            let sink = Sink::open(path).map_err(|error| named(&name, &error));
            (
                name,
                sink.map_err(|error| Error::output(error.to_string()))?,
            )
        };
        let writer = BufWriter::with_capacity(1 << 16, sink);
        Ok(Self { name, writer })
    }

    /// Writes what is buffered and puts the file in place. A closed pipe is no failure.
    pub fn finish(self) -> Result<()> {
        let sink = self.writer.into_inner().map_err(|error| error.into_error());
        match sink.and_then(Sink::commit) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::output(named(&self.name, &error).to_string()))
            }
            _ => Ok(()),
        }
    }
}

impl Write for Output {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer
            .write(bytes)
            .map_err(|error| named(&self.name, &error))
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer
            .write_all(bytes)
            .map_err(|error| named(&self.name, &error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer
            .flush()
            .map_err(|error| named(&self.name, &error))
    }
}

#[cold]
fn named(name: &str, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        let special = os::is_device(path) || path.is_dir();
        let Some(target) = link_target(path).filter(|_| !special) else {
            let file = appending(path).open(path)?;
            return Ok(Self::Direct(Box::new(file)));
        };
        Draft::new(target).map(Self::Staged)
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::Direct(mut writer) => writer.flush(),
            Self::Staged(draft) => draft.commit(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Direct(writer) => writer,
            Self::Staged(draft) => &mut draft.file,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// The way to open `path` so as to add to it. The devices of Windows take only plain writes.
pub fn appending(path: &Path) -> fs::OpenOptions {
    let mut options = File::options();
    options.write(true).append(!os::is_device(path));
    options
}

/// Whether a file could be created under this path, to judge by its last part.
pub fn is_file_name(path: &Path) -> bool {
    let last = path.to_string_lossy().chars().next_back();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Windows would take what follows a colon for a hidden stream of another file.
    let is_forbidden = cfg!(windows) && name.contains([':', '<', '>', '|', '?', '*', '"']);
    last.is_some_and(|last| !std::path::is_separator(last)) && !is_forbidden
}

/// Where a chain of links ends, which need not exist yet. There is no such place for a loop, or
/// for an open descriptor such as `/dev/stdout`.
fn link_target(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let descriptors = ["/proc", "/dev/fd", "/dev/stdout"];
        if cfg!(unix) && descriptors.iter().any(|place| path.starts_with(place)) {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = path.with_file_name("").join(next),
            Err(_) => return Some(path),
        }
    }
    None
}

/// Whether `output` is a regular file, or will be one, that `other` names too, by whatever link.
/// A device such as `/dev/null` can serve any number of uses.
pub fn is_same_file(output: &Path, other: &Path) -> bool {
    let is_stdin = other == Path::new("-");
    if os::is_device(output) {
        return false;
    }
    if let Some(own) = os::file_id(output) {
        let other = match is_stdin {
            true => os::stdin_id(),
            false => os::file_id(other),
        };
        return output.is_file() && other == Some(own);
    }
    let place = |path| {
        let path = absolute(link_target(path)?).ok()?;
        let name = match cfg!(windows) {
            true => path.file_name()?.to_string_lossy().to_lowercase().into(),
            false => path.file_name()?.to_owned(),
        };
        Some(os::real_path(path.parent()?).ok()?.join(name))
    };
    !is_stdin && place(output).is_some_and(|own| place(other) == Some(own))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::ErrorKind;
    use std::os::unix::fs::{PermissionsExt, symlink};

    fn started(path: &Path) -> Output {
        let mut output = Output::create(path, &[]).unwrap();
        output.write_all(b"new").unwrap();
        output.flush().unwrap();
        output
    }

    #[test]
    fn a_file_changes_only_when_finished() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("result");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, PermissionsExt::from_mode(0o640)).unwrap();
        drop(started(&path));
        let output = started(&path);
        if draft::unnamed_in(folder.path()).is_some() {
            assert_eq!(
                fs::read_dir(&folder).unwrap().count(),
                1,
                "a kill would leave litter"
            );
        }
        assert_eq!(fs::read(&path).unwrap(), b"old");
        output.finish().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o777,
            0o640
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn an_open_handle_and_another_name_see_the_result() {
        let folder = tempfile::tempdir().unwrap();
        let [path, twin] = ["result", "twin"].map(|name| folder.path().join(name));
        fs::write(&path, "").unwrap();
        fs::hard_link(&path, &twin).unwrap();
        for old in ["", "o", "a longer result"] {
            fs::write(&path, old).unwrap();
            let held = fs::File::open(&path).unwrap();
            started(&path).finish().unwrap();
            assert_eq!(io::read_to_string(held).unwrap(), "new");
            assert!(is_same_file(&path, &twin));
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        }
    }

    #[test]
    fn a_link_is_written_through_and_a_new_file_has_the_usual_mode() {
        let folder = tempfile::tempdir().unwrap();
        let [link, file, usual] = ["link", "file", "usual"].map(|name| folder.path().join(name));
        symlink("file", &link).unwrap();
        started(&link).finish().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        fs::write(&usual, "").unwrap();
        let mode = |path| fs::metadata(path).unwrap().permissions();
        assert_eq!(mode(file), mode(usual));
    }

    #[test]
    fn an_input_is_refused_under_any_name() {
        let folder = tempfile::tempdir().unwrap();
        let [input, soft, hard] = ["in", "soft", "hard"].map(|name| folder.path().join(name));
        fs::write(&input, "precious").unwrap();
        symlink(&input, &soft).unwrap();
        fs::hard_link(&input, &hard).unwrap();
        for path in [&input, &soft, &hard] {
            let error = Output::create(path, &[&input]).err().unwrap();
            assert!(error.message.contains("also an input"), "{error}");
        }
    }

    #[test]
    fn two_outputs_share_a_device_but_no_file() {
        let (folder, null) = (tempfile::tempdir().unwrap(), Path::new("/dev/null"));
        let [path, same] = ["out", "./out"].map(|name| folder.path().join(name));
        assert!(Output::create(&path, &[&same]).is_err());
        assert!(Output::create(null, &[null]).is_ok());
        // A device cannot be synchronised, as some network mounts cannot.
        os::sync(&fs::File::open(null).unwrap()).unwrap();
    }

    #[test]
    fn a_place_that_cannot_be_written_is_named_at_once() {
        let folder = tempfile::tempdir().unwrap();
        for path in [folder.path().join("typo/result"), folder.path().to_owned()] {
            let error = Output::create(&path, &[]).err().unwrap();
            assert_eq!(error.kind, ErrorKind::Output);
            assert!(error.message.contains(path.to_str().unwrap()), "{error}");
        }
    }
}
