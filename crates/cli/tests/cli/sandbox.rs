//! A scratch folder to run the program in.

use std::path::{Path, PathBuf};
use std::process::Command;

pub const NULL: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

pub struct Sandbox(tempfile::TempDir);

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// An empty folder, but for the bundled example in `examples`.
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        #[cfg(unix)]
        std::os::unix::fs::symlink(repository().join("examples"), sandbox.path("examples"))
            .unwrap();
        // Windows cannot go up from where a link leads, as the lists of profiles do.
        #[cfg(windows)]
        for folder in [
            "examples",
            "crates/cli/tests/recorded/profiles",
            "crates/cli/tests/recorded/patterns",
        ] {
            sandbox.copy(folder);
        }
        sandbox
    }

    /// Copies the files of one of the repository's folders to the same place here.
    #[cfg(windows)]
    fn copy(&self, folder: &str) {
        std::fs::create_dir_all(self.path(folder)).unwrap();
        for file in repository()
            .join(folder)
            .read_dir()
            .unwrap()
            .map(Result::unwrap)
        {
            std::fs::copy(file.path(), self.path(folder).join(file.file_name())).unwrap();
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Where `karlin link` puts a program.
    pub fn program(&self, name: &str) -> PathBuf {
        self.path(&format!("{name}{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// karlin with these arguments, which are split at spaces outside 'quotes'.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_karlin"));
        command.current_dir(self.0.path()).env_remove("BLASTDB");
        for (index, piece) in arguments.split('\'').enumerate() {
            match index % 2 {
                0 => command.args(piece.split_whitespace()),
                _ => command.arg(piece),
            };
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The standard output of a run that must succeed in silence.
    #[track_caller]
    pub fn output(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{arguments}");
        outcome.stdout
    }

    /// Checks that a run exits with `status` and one line that holds `words`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, status: i32, words: &str) {
        let outcome = self.run(arguments);
        let said = &outcome.stderr;
        assert_eq!(outcome.status, status, "{arguments}: {said}");
        assert_eq!(said.lines().count(), 1, "{arguments}: {said}");
        assert!(said.contains(words), "{arguments}: {said}");
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}
