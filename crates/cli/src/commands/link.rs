//! `karlin link`: a folder in which karlin goes by BLAST+'s names.
//!
//! Few users of Windows may make symbolic links, so there the names are hard links or copies.

use crate::command::{Call, Command, Run};
#[cfg(windows)]
use karlin_core::output::is_same_file;
use karlin_core::{Error, Result};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub const COMMAND: Command = Command::new::<Flags>(
    "link",
    "Fill a folder with links named blastp, makeblastdb and so on",
)
.examples(&[EXAMPLE]);

const EXAMPLE: &str = match cfg!(windows) {
    true => r"C:\karlin-bin",
    false => "~/karlin-bin && export PATH=~/karlin-bin:$PATH",
};

#[derive(clap::Args)]
struct Flags {
    /// The folder, which is made if need be. Put it first on PATH
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let program = match &call.script {
            // Python's launcher takes the ending off its own name.
            Some(script) if cfg!(windows) => fs::canonicalize(script.with_extension("exe")),
            Some(script) => fs::canonicalize(script),
            None => env::current_exe(),
        };
        let program = program
            .map_err(|cause| Error::input(format!("cannot find the karlin program: {cause}")))?;
        let stand_ins = call.commands.iter().filter(|c| c.blast_title.is_some());
        let links: Vec<_> = (stand_ins.flat_map(Command::names))
            .map(|name| {
                self.folder
                    .join(format!("{name}{}", env::consts::EXE_SUFFIX))
            })
            .collect();
        if let Some(taken) = links.iter().find(|link| is_foreign(link, &program)) {
            return Err(Error::output(format!(
                "{} exists and is not a link to karlin; remove it or choose another folder",
                taken.display()
            )));
        }
        let failed = |path: &Path, cause: io::Error| {
            Error::output(format!("cannot create {}: {cause}", path.display()))
        };
        fs::create_dir_all(&self.folder).map_err(|cause| failed(&self.folder, cause))?;
        let mut source = &program;
        for link in &links {
            point(link, source).map_err(|cause| failed(link, cause))?;
            // On another drive the first name is a copy, which the others can share.
            if cfg!(windows) {
                source = link;
            }
        }
        call.note(format_args!(
            "put {} first on PATH to use karlin in place of BLAST+",
            self.folder.display()
        ));
        Ok(())
    }
}

/// Whether something is there other than a link to this karlin or an earlier one.
#[cfg(unix)]
fn is_foreign(link: &Path, program: &Path) -> bool {
    match fs::read_link(link) {
        Ok(target) => target != program && target.file_name() != Some("karlin".as_ref()),
        Err(_) => link.exists(),
    }
}

#[cfg(unix)]
fn point(link: &Path, program: &Path) -> io::Result<()> {
    match fs::read_link(link) {
        Ok(target) if target == program => return Ok(()),
        Ok(_) => fs::remove_file(link)?,
        Err(_) => {}
    }
    std::os::unix::fs::symlink(program, link)
}

/// Whether something is there other than this karlin or an earlier one.
#[cfg(windows)]
fn is_foreign(link: &Path, program: &Path) -> bool {
    // The wheel's launcher names this module, and the program holds the words by looking for them.
    let mark = std::hint::black_box(&b"karlin._command"[..]);
    let is_karlin = |bytes: Vec<u8>| memchr::memmem::find(&bytes, mark).is_some();
    link.exists() && !is_same_file(link, program) && !fs::read(link).is_ok_and(is_karlin)
}

#[cfg(windows)]
fn point(link: &Path, program: &Path) -> io::Result<()> {
    // A program that is running could not be removed.
    let is_copy = |bytes: Vec<u8>| fs::read(program).is_ok_and(|own| own == bytes);
    if is_same_file(link, program) || fs::read(link).is_ok_and(is_copy) {
        return Ok(());
    }
    if link.exists() {
        fs::remove_file(link)?;
    }
    fs::hard_link(program, link).or_else(|_| fs::copy(program, link).map(drop))
}
