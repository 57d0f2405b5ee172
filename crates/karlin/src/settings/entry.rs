//! What the table of settings says of each, and the macro that writes it.

use karlin_search::Program;
use std::ffi::OsStr;
use std::fmt::Display;
use std::path::PathBuf;

// The programs that take a setting: blastp, blastn, blastx, tblastn, tblastx and psiblast.
pub const P: u8 = 1;
pub const N: u8 = 2;
pub const X: u8 = 4;
pub const TN: u8 = 8;
pub const TX: u8 = 16;
pub const PSI: u8 = 32;
pub const ALL: u8 = u8::MAX;

/// `rpsblast` and `rpstblastn` take the settings of `blastp` and `blastx`, but for these.
const NOT_FOR_PROFILES: &str = "sensitive task subject subject_loc in_hmm db_soft_mask db_hard_mask matrix \
                                cut_ga gapopen gapextend word_size threshold miss_rate ungapped \
                                max_intron_length frameshift";
/// `deltablast` takes the settings of `psiblast`, but for these other ways to start.
const NOT_AFTER_DOMAINS: &str = "in_pssm in_msa msa_master_idx ignore_msa_master phi_pattern";

pub(super) fn is_listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// Which calls of a [`Database`](crate::Database) take a setting. A [`Request`](crate::Request)
/// takes them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// It chooses part of a database, when that is opened.
    Opening,
    /// It says how sequences are read, those of the target and the queries alike.
    Reading,
    /// It shapes the hits of one search.
    Hits,
    /// It names an input or shapes a report, so only a request takes it.
    Request,
}

/// An entry of the table, whose settings are the fields of `S`.
pub struct Setting<S> {
    pub name: &'static str,
    pub heading: &'static str,
    pub help: &'static str,
    /// What the help calls the value. It is empty for a switch.
    pub value_name: &'static str,
    pub scope: Scope,
    pub(super) programs: u8,
    pub(super) set: fn(&mut S, &OsStr) -> Result<(), String>,
    pub(super) is_given: fn(&S) -> bool,
}

impl<S> Setting<S> {
    /// Whether stored results can be written with this setting too.
    pub fn shapes_report(&self) -> bool {
        self.heading == "Output" && !matches!(self.name, "plot" | "flank")
    }

    /// Whether a search for reciprocal best hits takes this setting. It needs the one best score of
    /// every pair of sequences, so nothing may cut its lists.
    pub fn applies_to_pairs(&self) -> bool {
        const OF_LISTS: &str = "max_target_seqs num_descriptions num_alignments top_percent max_hsps \
                                culling_limit best_hit_overhang best_hit_score_edge subject_besthit \
                                range_culling long_query shard in_hmm cut_ga domain_overlap";
        !matches!(
            self.heading,
            "Position-specific scores" | "Search strategies"
        ) && self.programs != PSI
            && !is_listed(OF_LISTS, self.name)
    }

    /// Whether this setting makes a search `deltablast`.
    pub fn is_of_domains(&self) -> bool {
        self.heading == "Scores from domains"
    }

    /// Whether it suits rounds that start from domains, or else those that do not.
    pub fn suits_start(&self, from_domains: bool) -> bool {
        match from_domains {
            true => !is_listed(NOT_AFTER_DOMAINS, self.name),
            false => !self.is_of_domains(),
        }
    }

    /// Whether a program takes this setting. `psiblast` is `blastp` in rounds.
    pub fn applies_to(&self, program: Program, in_rounds: bool) -> bool {
        let bit = match program {
            _ if in_rounds => PSI,
            _ if program.searches_profiles() && is_listed(NOT_FOR_PROFILES, self.name) => 0,
            Program::Rpsblast if self.name == "sum_stats" => X,
            Program::Blastp | Program::Rpsblast => P,
            Program::Blastn => N,
            Program::Blastx | Program::Rpstblastn => X,
            Program::Tblastn => TN,
            Program::Tblastx => TX,
        };
        self.programs & bit != 0
    }
}

/// Reads a value from its text, or says what is wrong with that.
pub trait Reader<T> {
    fn read(self, text: &OsStr) -> Result<T, String>;
}

impl<T, E: Display, F: Fn(&str) -> Result<T, E>> Reader<T> for F {
    fn read(self, text: &OsStr) -> Result<T, String> {
        self(text.to_str().ok_or("the value is not UTF-8")?).map_err(|cause| cause.to_string())
    }
}

/// The reader of a path, which need not be UTF-8.
pub struct Path;

impl Reader<PathBuf> for Path {
    fn read(self, text: &OsStr) -> Result<PathBuf, String> {
        match text.is_empty() {
            true => Err("give the name of a file".into()),
            false => Ok(text.into()),
        }
    }
}

/// A switch, or a value that may be missing.
pub trait Field {
    fn is_given(&self) -> bool;
}

impl Field for bool {
    fn is_given(&self) -> bool {
        *self
    }
}

impl<T> Field for Option<T> {
    fn is_given(&self) -> bool {
        self.is_some()
    }
}

macro_rules! settings {
    ($($heading:literal {$(
        $(#[doc = $help:literal])+
        $name:ident: $type:ty = $value_name:literal, $reader:expr, $programs:expr, $scope:ident;
    )+})+) => {
        /// The settings of a search. Each that is not given takes the default of the task.
        #[derive(Clone, Debug, Default)]
        pub struct Settings {
            $($($(#[doc = $help])+ pub $name: $type,)+)+
        }

        /// Every setting, in the order of the help.
        pub const TABLE: &[Setting<Settings>] = &[$($(Setting {
            name: stringify!($name),
            heading: $heading,
            help: concat!($($help),+).trim_ascii_start(),
            value_name: $value_name,
            scope: Scope::$scope,
            programs: $programs,
            set: |settings, text| Reader::read($reader, text).map(|value| settings.$name = value.into()),
            is_given: |settings| Field::is_given(&settings.$name),
        },)+)+];
    };
}
pub(super) use settings;
