//! `karlin link`: a folder in which karlin goes by BLAST+'s names.

use crate::command::{Call, Command, Run};
use karlin_core::{Error, Result};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

pub const COMMAND: Command = Command::new::<Flags>(
    "link",
    "Fill a folder with links named blastp, makeblastdb and so on",
)
.examples(&["~/karlin-bin && export PATH=~/karlin-bin:$PATH"]);

#[derive(clap::Args)]
struct Flags {
    /// The folder, which is made if need be. Put it first on PATH
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let program = call
            .script
            .as_ref()
            .map_or_else(env::current_exe, fs::canonicalize);
        let program = program
            .map_err(|cause| Error::input(format!("cannot find the karlin program: {cause}")))?;
        let stand_ins = call.commands.iter().filter(|c| c.blast_title.is_some());
        let links: Vec<_> = (stand_ins.flat_map(Command::names))
            .map(|name| self.folder.join(name))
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
        for link in &links {
            point(link, &program).map_err(|cause| failed(link, cause))?;
        }
        call.note(format_args!(
            "put {} first on PATH to use karlin in place of BLAST+",
            self.folder.display()
        ));
        Ok(())
    }
}

/// Whether something is there other than a link to this karlin or an earlier one.
fn is_foreign(link: &Path, program: &Path) -> bool {
    match fs::read_link(link) {
        Ok(target) => target != program && target.file_name() != Some("karlin".as_ref()),
        Err(_) => link.exists(),
    }
}

fn point(link: &Path, program: &Path) -> io::Result<()> {
    match fs::read_link(link) {
        Ok(target) if target == program => return Ok(()),
        Ok(_) => fs::remove_file(link)?,
        Err(_) => {}
    }
    std::os::unix::fs::symlink(program, link)
}
