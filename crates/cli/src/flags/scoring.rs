//! The flags of a scoring scheme.

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Scoring")]
pub struct Scoring {
    /// The substitution matrix: BLOSUM45, BLOSUM50, BLOSUM62 (the usual one), BLOSUM80,
    /// BLOSUM90, PAM30, PAM70, PAM250, IDENTITY, or a file, as DNA needs. It brings its own
    /// default gap costs
    #[arg(long, value_name = "NAME", conflicts_with_all = ["reward", "penalty"])]
    pub matrix: Option<String>,
    /// The score of two equal bases
    #[arg(long, value_name = "N")]
    pub reward: Option<i32>,
    /// The score of two different bases, below 0
    #[arg(long, value_name = "N")]
    pub penalty: Option<i32>,
    /// The cost of a gap, before its letters
    #[arg(long, value_name = "N")]
    pub gapopen: Option<i32>,
    /// The cost of each letter of a gap
    #[arg(long, value_name = "N")]
    pub gapextend: Option<i32>,
}

impl Scoring {
    pub fn settings(&self) -> karlin::Scoring {
        karlin::Scoring {
            matrix: self.matrix.clone(),
            reward: self.reward,
            penalty: self.penalty,
            gapopen: self.gapopen,
            gapextend: self.gapextend,
        }
    }
}
