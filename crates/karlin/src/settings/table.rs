//! The table of every setting of a search.
//!
//! An entry gives the help, the name and the type, and then four columns: what the help calls the
//! value (nothing for a switch), the function that reads it, the programs that take the setting,
//! and its [`Scope`]. To add a setting, add an entry here and apply it in `options.rs`.

use super::entry::{ALL, Field, N, P, PSI, Path, Reader, Scope, Setting, TN, TX, X, settings};
use super::values::*;
use crate::output::PlotFile;
use karlin_core::mask::{Dust, Seg};
use karlin_report::{AlignmentOrder, Format, Side, SubjectOrder};
use karlin_search::{Composition, Pattern, Program, Shard, Strand, TemplateKind};
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

settings! {
    "Search" {
        /// Use this program, and not the one that the letters suggest
        program: Option<Program> = "NAME", program, ALL, Reading;
    }
    "Input" {
        /// The queries, in FASTA, FASTQ, GenBank or EMBL, compressed or not; - is standard input
        query: Option<PathBuf> = "FILE", Path, ALL, Request;
        /// Search with the profile HMMs of this HMMER3 file, by hybrid alignment
        in_hmm: Option<PathBuf> = "FILE", Path, P | TN, Request;
        /// The database to search, or several in quotes. Files of sequences will do too
        db: Option<String> = "NAME", word, ALL, Request;
        /// A FASTA file to search, in place of a database
        subject: Option<PathBuf> = "FILE", Path, ALL, Request;
        /// Start no alignment in what this algorithm masked in the database: its id or name
        db_soft_mask: Option<String> = "ALGORITHM", word, ALL, Hits;
        /// Align nothing that this algorithm masked in the database
        db_hard_mask: Option<String> = "ALGORITHM", word, ALL, Hits;
    }
    "Part of a database" {
        /// Search only the sequences whose GIs are in this file
        gilist: Option<PathBuf> = "FILE", Path, ALL, Opening;
        /// Leave out the sequences whose GIs are in this file
        negative_gilist: Option<PathBuf> = "FILE", Path, ALL, Opening;
        /// Search only the sequences whose ids are in this file
        seqidlist: Option<PathBuf> = "FILE", Path, ALL, Opening;
        /// Leave out the sequences whose ids are in this file
        negative_seqidlist: Option<PathBuf> = "FILE", Path, ALL, Opening;
        /// Search only these taxa and those below them, such as 562,9606
        taxids: Option<Vec<u32>> = "TAXIDS", taxids, ALL, Opening;
        /// Leave out these taxa and those below them
        negative_taxids: Option<Vec<u32>> = "TAXIDS", taxids, ALL, Opening;
        /// As -taxids, from a file
        taxidlist: Option<PathBuf> = "FILE", Path, ALL, Opening;
        /// As -negative_taxids, from a file
        negative_taxidlist: Option<PathBuf> = "FILE", Path, ALL, Opening;
        /// Match the given taxids exactly, without the taxa below them
        no_taxid_expansion: bool = "", boolean, ALL, Opening;
    }
    "Input" {
        /// Read the files as this program's kind of sequence, whatever they look like
        force_molecule: bool = "", boolean, ALL, Reading;
    }
    "Output" {
        /// Where to write. A file appears only once it is whole
        out: Option<PathBuf> = "FILE", Path, ALL, Request;
        /// 0 pairwise; 1 and 2 anchored on the query, with and without dots for identities; 3 and 4
        /// the same but flat; 5 XML; 6 table; 7 table with comments; 10 CSV; 20 CSV with a header;
        /// 8, 9 and 12 Seq-align in ASN.1 text, binary and JSON; 11 NCBI's archive; 15 JSON and
        /// 16 XML2, or 13 and 14 for a file a query; 17 SAM (blastn only, with SQ for the letters
        /// and SR for subjects as references); 18 the subjects by organism; archive for karlin's
        /// own archive, which needs no database; gff, bed or paf; fasta for
        /// the matched parts of the subjects; msa for those aligned under the query; lca for
        /// each query's taxon. Tables take a delimiter and fields, as in '6 delim=; std qlen'
        outfmt: Option<Format> = "FORMAT", Format::from_str, ALL, Request;
        /// With -outfmt gff or bed, the side that the features lie on: query or subject. Default:
        /// query in blastx, rpsblast and rpstblastn, and otherwise subject
        features_on: Option<Side> = "SIDE", side, ALL, Request;
        /// With -outfmt fasta, add this many letters of the subject at each end; all gives whole
        /// subjects
        flank: Option<usize> = "N", flank, ALL, Request;
        /// With -outfmt lca, the tree: a folder of NCBI's nodes.dmp and names.dmp, a table of ids and
        /// lineages, or titles for the lineages in the subjects' titles. Default: NCBI's files on BLASTDB
        taxonomy: Option<PathBuf> = "SOURCE", Path, ALL, Request;
        /// With -outfmt lca, give the lowest taxon that holds this share of the subjects, above 50.
        /// Default: 100
        lca_majority: Option<f64> = "PERCENT", majority, ALL, Request;
        /// With -outfmt lca, also write the number of queries in each taxon, as Kraken reports it
        kraken_report: Option<PathBuf> = "FILE", Path, ALL, Request;
        /// Write one web page with a graphic, a table and the alignments. With -outfmt 0 to 4, or under
        /// a BLAST+ name, write that text report as HTML instead, as BLAST+ does
        html: bool = "", boolean, ALL, Request;
        /// Report this many subjects for each query: the best, after every filter. Default: 500
        max_target_seqs: Option<usize> = "N", positive, ALL, Hits;
        /// The subjects to list in formats 0 to 4. Default: 500
        num_descriptions: Option<usize> = "N", count, ALL, Request;
        /// The subjects to show alignments of. Default: 250 in formats 0 to 4
        num_alignments: Option<usize> = "N", count, ALL, Request;
        /// The columns in a line of an alignment, in formats 0 to 4. Default: 60. In fasta and msa,
        /// the letters in a line. Default: 80
        line_length: Option<usize> = "N", positive, ALL, Request;
        /// Order subjects, in formats 0 to 4, by 0 E-value, 1 score, 2 total score, 3 identity or
        /// 4 query coverage
        sorthits: Option<SubjectOrder> = "ORDER", subject_order, ALL, Request;
        /// Order a subject's alignments, in format 0, by 0 E-value, 1 score, 2 query start,
        /// 3 identity or 4 subject start
        sorthsps: Option<AlignmentOrder> = "ORDER", alignment_order, ALL, Request;
        /// Show GI numbers in formats 0 to 4
        show_gis: bool = "", boolean, ALL, Request;
        /// Parse the first word of the titles of queries and of -subject for ids
        parse_deflines: bool = "", boolean, ALL, Reading;
        /// Also draw the alignments as a dot plot, in SVG
        plot: Option<PlotFile> = "FILE", PlotFile::from_str, ALL, Request;
    }
    "Search" {
        /// A set of defaults; the first is the usual one
        task: Option<String> = "NAME", word, !TX, Reading;
        /// Take the program's sensitive task, which finds the most distant relatives
        sensitive: bool = "", boolean, P | X | TN | PSI, Hits;
        /// Search only this part of each query, counted from 1
        query_loc: Option<Range<usize>> = "START-STOP", window, ALL, Hits;
        /// Search only this part of each sequence of -subject
        subject_loc: Option<Range<usize>> = "START-STOP", window, ALL, Hits;
        /// The strands of the query to search: both (the default), plus or minus
        strand: Option<Strand> = "STRAND", strand, N | X | TX, Hits;
        /// NCBI's number of the genetic code that translates the query. Default: 1
        query_gencode: Option<u8> = "N", u8::from_str, X | TX, Hits;
        /// NCBI's number of the genetic code that translates the subjects. Default: 1
        db_gencode: Option<u8> = "N", u8::from_str, TN | TX, Hits;
    }
    "Scoring" {
        /// The substitution matrix: BLOSUM45, BLOSUM50, BLOSUM62 (the usual one), BLOSUM80,
        /// BLOSUM90, PAM30, PAM70, PAM250, IDENTITY, or a file, as DNA needs. It brings its own
        /// default gap costs
        matrix: Option<String> = "NAME", word, ALL, Hits;
        /// The score of two equal bases
        reward: Option<i32> = "N", i32::from_str, N, Hits;
        /// The score of two different bases, below 0
        penalty: Option<i32> = "N", i32::from_str, N, Hits;
        /// The cost of a gap, before its letters
        gapopen: Option<i32> = "N", gap_cost, !TX, Hits;
        /// The cost of each letter of a gap
        gapextend: Option<i32> = "N", gap_cost, !TX, Hits;
        /// Let an alignment change its frame at this cost, such as 15, to run through the lost and
        /// added bases of a long read or a pseudogene
        frameshift: Option<i32> = "COST", i32::from_str, X | TN, Hits;
    }
    "Statistics" {
        /// Fit the scores to each pair's composition: 0 not at all, 1 by rescaling, 2 by adjusting
        /// the matrix where the pair suits it (the default), 3 by adjusting it always
        comp_based_stats: Option<Composition> = "MODE", composition, P | X | TN | PSI, Hits;
        /// Give alignments that follow each other on a subject one E-value. Default: true
        sum_stats: Option<bool> = "BOOLEAN", boolean, X | TN | TX | PSI, Hits;
        /// The longest intron, in bases, between alignments that are linked
        max_intron_length: Option<usize> = "N", count, X | TN | TX, Hits;
        /// Compute E-values as if the database had this many letters
        dbsize: Option<usize> = "N", size, ALL, Hits;
        /// Compute E-values for this effective search space
        searchsp: Option<usize> = "N", size, ALL, Hits;
    }
    "Seeds" {
        /// The length of the words that start an alignment
        word_size: Option<usize> = "N", count, ALL, Hits;
        /// The least score of a word hit
        threshold: Option<f64> = "SCORE", real, !N, Hits;
        /// Ask for a second word hit within this distance on the diagonal; with 0, one is enough
        window_size: Option<usize> = "N", count, ALL, Hits;
        /// Let the second hit lie this many diagonals away
        off_diagonal_range: Option<usize> = "N", count, N, Hits;
        /// The discontiguous template: coding, optimal or coding_and_optimal
        template_type: Option<TemplateKind> = "KIND", template_kind, N, Hits;
        /// The length of the template: 16, 18 or 21
        template_length: Option<usize> = "N", count, N, Hits;
        /// Start the alignments of the first round where this PROSITE pattern matches both
        /// sequences: a file, or a pattern such as 'C-x(2,4)-C-x(12)-H'
        phi_pattern: Option<Pattern> = "FILE", Pattern::find, PSI, Hits;
    }
    "Extension" {
        /// Make alignments without gaps
        ungapped: bool = "", boolean, P | N | X | TN, Hits;
        /// How far the score may fall in an extension without gaps
        xdrop_ungap: Option<f64> = "BITS", real, ALL, Hits;
        /// How far it may fall in the first extension with gaps
        xdrop_gap: Option<f64> = "BITS", real, !TX, Hits;
        /// How far it may fall in the final one
        xdrop_gap_final: Option<f64> = "BITS", real, !TX, Hits;
        /// The score without gaps that starts an extension with them. Default: 22
        gap_trigger: Option<f64> = "BITS", above_zero, PSI, Hits;
        /// Extend by dynamic programming in megablast too
        no_greedy: bool = "", boolean, N, Hits;
        /// The least raw score of a gapped alignment
        min_raw_gapped_score: Option<i32> = "N", i32::from_str, N, Hits;
        /// Align each hit by Smith-Waterman, and not by X-drop extension
        use_sw_tback: bool = "", boolean, P | X | TN | PSI, Hits;
    }
    "Masking" {
        /// Mask low complexity in the query with SEG: yes, no, or 'window trigger extension'.
        /// Default: no in blastp, and '12 2.2 2.5' in translated searches
        seg: Option<Option<Seg>> = "SETTING", seg, !N, Hits;
        /// Mask low complexity in the query with DUST: yes, no, or 'level window linker'.
        /// Default: '20 64 1', and no in blastn-short or with -window_masker_db
        dust: Option<Option<Dust>> = "SETTING", dust, N, Hits;
        /// Mask the repeats in the query, by these counts of windowmasker -mk_counts
        window_masker_db: Option<String> = "FILE", word, N, Hits;
        /// Mask what is in lower case, in the queries and in -subject
        lcase_masking: bool = "", boolean, ALL, Hits;
        /// Let alignments run through masks, where none starts. Default: true in blastn only
        soft_masking: Option<bool> = "BOOLEAN", boolean, ALL, Hits;
    }
    "Filters" {
        /// The largest E-value to report. Default: 10, but 1000 in blastn-short, 20000 in
        /// blastp-short, 0.01 where domains are listed by default, and 0.001 with -outfmt lca
        evalue: Option<f64> = "E", real, ALL, Hits;
        /// With profile HMMs, keep what reaches each model's gathering thresholds (GA), whatever its
        /// E-value
        cut_ga: bool = "", boolean, P | X | TN, Hits;
        /// With profiles as the target, list each query's domains in order. Of two that share more than
        /// this much of the shorter, the better stays. Default: 30 in karlin search and with HMMs
        domain_overlap: Option<f64> = "PERCENT", real, P | X, Hits;
        /// The least identity of an alignment
        perc_identity: Option<f64> = "PERCENT", real, ALL, Hits;
        /// The least share of the query that an alignment covers
        qcov_hsp_perc: Option<f64> = "PERCENT", real, ALL, Hits;
        /// The least share of the subject that an alignment covers
        scov_hsp_perc: Option<f64> = "PERCENT", real, ALL, Hits;
        /// Keep every subject whose bit score is within this share of the best, however many. With 0,
        /// these are the best and those that tie with it. -max_target_seqs then cuts no ties.
        /// Default: 10 with -outfmt lca
        top_percent: Option<f64> = "PERCENT", real, ALL, Hits;
        /// The most alignments to keep for a subject
        max_hsps: Option<usize> = "N", positive, ALL, Hits;
        /// Drop an alignment when this many better ones cover its part of the query
        culling_limit: Option<usize> = "N", count, ALL, Hits;
        /// Apply the length of the list to each part of a query, so that every locus keeps its
        /// best subjects
        range_culling: bool = "", boolean, ALL, Hits;
        /// Do so only for queries of at least this many letters; 0 for none. Default: 0, but 2000
        /// for DNA queries in karlin search
        long_query: Option<usize> = "N", count, ALL, Hits;
        /// Keep only the best hits along the query. One may stick out of a better one by this
        /// share of that one's length, and still go. Default, once either is given: 0.1
        best_hit_overhang: Option<f64> = "SHARE", real, ALL, Hits;
        /// Keep only the best hits along the query. One goes if its score per letter is lower than
        /// a better one's by this share. Default, once either is given: 0.1
        best_hit_score_edge: Option<f64> = "SHARE", real, ALL, Hits;
        /// In each subject, drop alignments whose part of the query a better one covers
        subject_besthit: bool = "", boolean, ALL, Hits;
    }
    "Seeds" {
        /// Choose the cheapest -word_size and -threshold that miss no more than this share of the
        /// alignments at the E-value cutoff
        miss_rate: Option<f64> = "P", chance, ALL, Hits;
    }
    "Position-specific scores" {
        /// Start from this checkpoint, as -out_pssm writes it, in place of a query
        in_pssm: Option<PathBuf> = "FILE", Path, TN | PSI, Request;
        /// Start from this alignment: aligned FASTA, Clustal or Stockholm
        in_msa: Option<PathBuf> = "FILE", Path, TN | PSI, Request;
        /// The row of the alignment that is the query. Default: 1
        msa_master_idx: Option<usize> = "N", positive, TN | PSI, Request;
        /// Make the scores without the query's row
        ignore_msa_master: bool = "", boolean, TN | PSI, Request;
        /// The most rounds; 0 goes on until no new subject is included. Default: 1
        num_iterations: Option<usize> = "N", count, PSI, Request;
        /// Alignments with a lower E-value go into the next round's scores. Default: 0.002
        inclusion_ethresh: Option<f64> = "X", above_zero, PSI, Request;
        /// The weight of the pseudocounts. Default: 0, for a weight that suits each position
        pseudocount: Option<usize> = "N", up_to::<999_999>, PSI, Request;
        /// Write the scores that the last round searched with, as a checkpoint
        out_pssm: Option<PathBuf> = "FILE", Path, PSI, Request;
        /// Write them as a table
        out_ascii_pssm: Option<PathBuf> = "FILE", Path, PSI, Request;
        /// Write the subjects that the last round includes, as -outfmt msa aligns them
        out_msa: Option<PathBuf> = "FILE", Path, PSI, Request;
        /// Write the scores that are made from the last round's hits instead
        save_pssm_after_last_round: bool = "", boolean, PSI, Request;
        /// Write the scores of every round, to FILE.1, FILE.2 and so on
        save_each_pssm: bool = "", boolean, PSI, Request;
    }
    "Scores from domains" {
        /// Make the first round's scores from the query's domains in this database, which
        /// makeprofiledb -dbtype delta builds. Default: cdd_delta in deltablast
        rpsdb: Option<String> = "NAME", word, PSI, Request;
        /// Domains with a lower E-value go into those scores. Default: 0.05
        domain_inclusion_ethresh: Option<f64> = "X", above_zero, PSI, Request;
        /// Report each query's domains before its first round
        show_domain_hits: bool = "", boolean, PSI, Request;
    }
    "Search strategies" {
        /// Take the queries, the target and the flags from this file, as far as none are given here
        import_search_strategy: Option<PathBuf> = "FILE", Path, ALL, Request;
        /// Also write the queries, the target and the flags to this file, in NCBI's ASN.1
        export_search_strategy: Option<PathBuf> = "FILE", Path, ALL, Request;
    }
    "Running" {
        /// Threads to use. The output does not depend on it. Default: every core that the job
        /// was given, or one when started under a BLAST+ name
        num_threads: Option<usize> = "N", positive, ALL, Hits;
        /// The memory to keep within, such as 8G; a larger database is read piece by piece. The
        /// output does not depend on it. Default: the job's limit, or the machine's memory
        memory: Option<u64> = "SIZE", memory, ALL, Hits;
        /// Search only the Ith of N parts of the database, and write a partial result for
        /// karlin merge, which takes the flags of the format
        shard: Option<Shard> = "I/N", Shard::from_str, ALL, Request;
        /// Print each stage's counts and time on standard error
        stages: bool = "", boolean, ALL, Request;
        /// Has no effect: threads always share both queries and subjects
        mt_mode: Option<usize> = "MODE", up_to::<2>, P | N | X | TN, Request;
        /// Has no effect: karlin needs no index
        use_index: Option<bool> = "BOOLEAN", boolean, N, Request;
        /// Has no effect: karlin needs no index
        index_name: Option<String> = "NAME", word, N, Request;
    }
}
