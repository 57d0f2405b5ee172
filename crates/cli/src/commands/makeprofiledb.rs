//! `makeprofiledb`: builds a database of profiles for `rpsblast`, `rpstblastn` and `deltablast`.

use crate::command::{Call, Command, Refusal, Run};
use crate::flags::Threads;
use karlin::databases::{BuildProfiles, ProfileType, Taxids, listed_files};
use karlin::settings::values;
use karlin::{Error, Result};
use std::path::PathBuf;

pub const COMMAND: Command = Command::new::<Flags>(
    "makeprofiledb",
    "Build a database of profiles from PSSMs, alignments or HMMs",
)
.blast_title("Application to create databases for rpsblast, version")
.examples(&[
    "-in families.pn -out families",
    "-in Pfam-A.hmm.gz -out pfam",
    "-in Cdd.pn -dbtype delta -out cdd_delta",
])
.refusing(&[Refusal {
    flags: &["binary"],
    advice: "give the PSSMs in ASN.1 text, as psiblast and CDD do",
}]);

fn database_type(text: &str) -> Result<ProfileType, &'static str> {
    match text {
        "rps" => Ok(ProfileType::Rps),
        "delta" => Ok(ProfileType::delta(None, None)),
        "cobalt" => Ok(ProfileType::Cobalt),
        _ => Err("give rps, delta or cobalt"),
    }
}

#[derive(clap::Args)]
#[command(rename_all = "snake_case")]
struct Flags {
    /// A file of alignments or of profile HMMs, or a list of such files and of PSSMs, as psiblast
    /// -out_pssm writes them; - is a list on standard input
    #[arg(long = "in", value_name = "FILE")]
    input: PathBuf,
    /// The database's name, with its folder. By default, the list's
    #[arg(long, value_name = "NAME")]
    out: Option<PathBuf>,
    /// The title that reports show. By default, the list's name
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// What the database is for: rps for rpsblast and rpstblastn, delta for deltablast too, or cobalt. Default: rps
    #[arg(long, value_name = "TYPE", value_parser = database_type)]
    dbtype: Option<ProfileType>,
    /// Keep the ids of the PSSMs, which must differ. With false, their titles name them. Default: true
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean)]
    index: Option<bool>,
    /// The least score of a word hit, where a PSSM states none. Default: 9.82
    #[arg(long, value_name = "SCORE", value_parser = values::above_zero)]
    threshold: Option<f64>,
    /// Take -threshold even where a PSSM states its own
    #[arg(long)]
    force: bool,

    /// The matrix. Default: BLOSUM62
    #[arg(long, value_name = "NAME", help_heading = "Where the PSSMs do not say")]
    matrix: Option<String>,
    /// The cost of a gap, before its letters. Default: that of the matrix
    #[arg(long, value_name = "N")]
    gapopen: Option<i32>,
    /// The cost of each letter of a gap. Default: that of the matrix
    #[arg(long, value_name = "N")]
    gapextend: Option<i32>,
    /// How many stored points make one of the matrix, for PSSMs without scores. Default: 100
    #[arg(long, value_name = "N", value_parser = values::above_zero)]
    scale: Option<f64>,

    /// Leave out a profile unless a position has this many independent observations. Default: 6
    #[arg(long, value_name = "X", value_parser = values::real, help_heading = "With -dbtype delta")]
    obsr_threshold: Option<f64>,
    /// Leave out a profile if a position has under two, or shares that do not sum to 1. Default: true
    #[arg(long, value_name = "BOOLEAN", value_parser = values::boolean)]
    exclude_invalid: Option<bool>,

    /// One taxid for all the profiles
    #[arg(long, value_name = "TAXID", help_heading = "Taxonomy")]
    taxid: Option<u32>,
    /// A file with an id and its taxid on each line
    #[arg(long, value_name = "FILE", conflicts_with = "taxid")]
    taxid_map: Option<PathBuf>,

    /// The version of the format: 4 or 5. Default: 5
    #[arg(long, value_name = "N", help_heading = "Files")]
    blastdb_version: Option<u32>,
    /// The most profiles in a volume. Default: 2500
    #[arg(long, value_name = "N", value_parser = values::positive)]
    max_smp_vol: Option<usize>,
    /// Add the log to this file, in place of standard output
    #[arg(long, value_name = "FILE")]
    logfile: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
}

impl Run for Flags {
    fn run(self, call: &Call) -> Result<()> {
        let named = (self.input.as_os_str() != "-").then_some(&self.input);
        let out = (self.out.as_ref().or(named))
            .ok_or_else(|| Error::input("give the new database a name with -out"))?;
        let dbtype = match (self.dbtype, self.obsr_threshold, self.exclude_invalid) {
            (Some(ProfileType::Delta { .. }), least, excludes) => {
                ProfileType::delta(least, excludes)
            }
            (_, Some(_), _) => return Err(Error::input("-obsr_threshold needs -dbtype delta")),
            (_, _, Some(_)) => return Err(Error::input("-exclude_invalid needs -dbtype delta")),
            (dbtype, ..) => dbtype.unwrap_or_default(),
        };
        let usual = BuildProfiles::new(listed_files(&self.input)?, out);
        let build = BuildProfiles {
            list: Some(self.input.clone()),
            title: self.title.or(named.map(|list| list.display().to_string())),
            dbtype,
            threshold: self.threshold.unwrap_or(usual.threshold),
            force_threshold: self.force,
            matrix: self.matrix,
            gap_open: self.gapopen,
            gap_extend: self.gapextend,
            scale: self.scale.map(|scale| scale.ceil() as i32),
            index_ids: self.index.unwrap_or(usual.index_ids),
            taxids: (self.taxid.map(Taxids::All)).or(self.taxid_map.map(Taxids::Map)),
            version: self.blastdb_version.unwrap_or(usual.version),
            volume_size: self.max_smp_vol.unwrap_or(usual.volume_size),
            ..usual
        };
        call.console
            .log_to(self.logfile.as_deref(), &build.inputs())?;
        let built = self.threads.install(call, || build.run(&call.watch))?;
        call.console.end_bar();
        for line in &built.excluded {
            call.console.log(&format!("{line}\n"))?;
        }
        match built.replaced {
            true => call
                .console
                .log("Deleted existing BLAST database with identical name.\n"),
            false => Ok(()),
        }
    }
}
