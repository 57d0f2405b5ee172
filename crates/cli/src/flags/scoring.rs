//! The flags of a scoring scheme.

use karlin_search::Options;

#[derive(clap::Args, Clone, Debug)]
#[command(rename_all = "snake_case", next_help_heading = "Scoring")]
pub struct Scoring {
    /// The substitution matrix: BLOSUM45, BLOSUM50, BLOSUM62 (the usual one), BLOSUM80,
    /// BLOSUM90, PAM30, PAM70, PAM250 or IDENTITY. It brings its own default gap costs
    #[arg(long, value_name = "NAME")]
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
    /// Changes a task's defaults by the flags that were given.
    pub fn apply(&self, options: &mut Options) {
        if let Some(name) = &self.matrix {
            options.set_matrix(name);
        }
        options.reward = self.reward.unwrap_or(options.reward);
        options.penalty = self.penalty.unwrap_or(options.penalty);
        options.gap_open = self.gapopen.unwrap_or(options.gap_open);
        options.gap_extend = self.gapextend.unwrap_or(options.gap_extend);
    }
}
