"""The programs, tasks and flags that differ.py draws from."""

from __future__ import annotations

import itertools

from differ_profiles import PROFILE_PROGRAMS

Flag = tuple[str, ...]

# A name that is listed more often is drawn more often. The others are drawn with --program.
PROGRAMS = ["blastn"] * 7 + ["blastp"] * 5 + ["blastx", "tblastn"] * 3
PROGRAMS += ["psiblast"] * 2 + ["tblastx"]
IN_ROUNDS = ("psiblast", "deltablast")
TASKS = {
    "blastp": ["blastp", "blastp", "blastp-fast", "blastp-short"],
    "blastn": ["megablast", "blastn"] * 2 + ["dc-megablast", "blastn-short"],
    "blastx": ["blastx", "blastx", "blastx-fast"],
    "tblastn": ["tblastn", "tblastn", "tblastn-fast"],
}
MATRICES = (
    "BLOSUM45 15 2,BLOSUM45 19 1,BLOSUM50 13 2,BLOSUM62 9 2,BLOSUM62 9 1,BLOSUM62 13 1,"
    "BLOSUM62 6 2,BLOSUM80 10 1,BLOSUM90 10 1,PAM30 9 1,PAM30 5 2,PAM70 10 1,PAM250 14 2"
)
PATTERN_MATRICES = (
    "BLOSUM45 15 2,BLOSUM45 19 1,BLOSUM62 9 2,BLOSUM62 12 1,BLOSUM80 10 1,PAM30 9 1,"
    "PAM30 5 2,PAM70 10 1"
)
DNA_SCORES = (
    "1 -1 2 1,1 -1 3 2,1 -1 0 2,1 -2 2 2,1 -2 1 1,1 -2 0 2,1 -3 2 2,1 -3 5 2,1 -4 1 2,1 -5 3 3,"
    "2 -3 5 2,2 -3 2 2,2 -3 0 4,2 -5 2 4,2 -7 4 2,3 -2 5 5,4 -5 12 8,4 -5 3 5,5 -4 10 6,5 -4 8 6"
)


def each(names: str, values: str) -> list[Flag]:
    """each("-a -b", "1 2,3 4") is [("-a", "1", "-b", "2"), ("-a", "3", "-b", "4")]."""
    flags = names.split()
    rows = (value.split(" ", len(flags) - 1) for value in values.split(","))
    return [tuple(itertools.chain(*zip(flags, row))) for row in rows]


def menu(program: str, task: str, in_database: bool) -> list[list[Flag]]:
    """The choices for a search. At most one flag is drawn from each inner list."""
    choices: list[list[Flag]] = [
        each("-evalue", "1e-50,1e-20,1e-10,1e-5,1e-3,1,1000"),
        each("-soft_masking", "true,false"),
        [("-lcase_masking",)],
        each("-qcov_hsp_perc", "10,50,80"),
        each("-max_hsps", "1,2,5"),
        each("-max_target_seqs", "1,5,20,10000"),
        each("-culling_limit", "1,2,5")
        + each("-best_hit_overhang -best_hit_score_edge", "0.1 0.1,0.25 0.05"),
        [("-subject_besthit",)],
        each("-query_loc", "5-200,10-1000"),
        each("-dbsize", "1000000,200000000,100000000000")
        + each("-searchsp", "1000000,10000000000000"),
        each("-window_size", "0,15,40,100"),
        each("-xdrop_ungap", "5,10,20,40"),
        [("-parse_deflines",)],
    ]
    if program != "tblastx":
        choices.append(each("-xdrop_gap", "10,30,50,150"))
        choices.append(each("-xdrop_gap_final", "15,50,150,500"))
    if program == "phiblast":
        return of_patterns(choices, in_database)
    if program in PROFILE_PROGRAMS:
        lacking = ("-culling_limit", "-subject_besthit")
        choices = [choice for choice in choices if choice[0][0] not in lacking]
        choices += [each("-comp_based_stats", "0,1")] * 3
        return [*choices, each("-seg", "yes,10 1.8 2.1"), [("-use_sw_tback",)]]
    if program == "deltablast":
        # docs/psiblast.md says what BLAST+ does with these.
        lacking = ("-query_loc", "-soft_masking")
        choices = [choice for choice in choices if choice[0][0] not in lacking]
        choices = [[f for f in choice if f[0] != "-searchsp"] for choice in choices]
    if program in ("blastn", "blastx", "tblastx"):
        choices.append(each("-strand", "plus,minus"))
    choices += of_database(program) if in_database else [each("-subject_loc", "20-900")]
    return choices + (of_dna(task) if program == "blastn" else of_protein(program))


def of_database(program: str) -> list[list[Flag]]:
    """differ_trials.py writes the list of ids, and gives the subjects taxids and masks."""
    taxa = each("-taxids", "562") + each("-negative_taxids", "562")
    ids = each("-seqidlist", "ids") + each("-negative_seqidlist", "ids")
    choices = [ids + [(*flag, "-no_taxid_expansion") for flag in taxa]] * 2
    if program not in IN_ROUNDS:
        algorithm = "21" if program in ("blastp", "blastx") else "11"
        choices.append(
            each("-db_soft_mask", algorithm) + each("-db_hard_mask", algorithm)
        )
    # With -subject, BLAST+ scores in the standard code whatever -db_gencode says.
    if program in ("tblastn", "tblastx"):
        choices.append(each("-db_gencode", "2,4,5,6,11"))
    return choices


def of_patterns(common: list[list[Flag]], in_database: bool) -> list[list[Flag]]:
    """karlin refuses the first three flags, and docs/patterns.md says how the others differ."""
    lacking = ["-dbsize", "-window_size", "-xdrop_ungap"]
    lacking += ["-culling_limit", "-subject_besthit"]
    choices = [choice for choice in common if choice[0][0] not in lacking]
    choices += of_database("psiblast") if in_database else []
    choices += [each("-matrix -gapopen -gapextend", PATTERN_MATRICES)] * 2
    # BLAST+ makes the next round's PSSM from the listed subjects alone, so one excludes the other.
    lengths = next(choice for choice in choices if choice[0][0] == "-max_target_seqs")
    lengths += each("-num_iterations", "2,3") * 3
    return [*choices, each("-seg", "yes"), lengths, lengths, lengths]


def of_dna(task: str) -> list[list[Flag]]:
    choices: list[list[Flag]] = [
        each("-dust", "no,yes,10 32 1"),
        each("-perc_identity", "70,80,90,97,100"),
        each("-min_raw_gapped_score", "30,100"),
        [("-ungapped",)],
    ]
    words = "4,6,7,9,15,20"
    scores = each("-reward -penalty -gapopen -gapextend", DNA_SCORES)
    if task == "megablast":
        words = "11,16,20,24,48,64"
        scores += each("-reward -penalty", "1 -3,2 -3,1 -4") * 2
        choices.append([("-no_greedy", "-gapopen", "2", "-gapextend", "2")])
    if task == "dc-megablast":
        words = "11,12"
        kinds = ("coding", "optimal", "coding_and_optimal")
        templates = ",".join(f"{kind} {n}" for kind in kinds for n in (16, 18, 21))
        choices += [each("-template_type -template_length", templates)] * 2
    return choices + [each("-word_size", words), scores] * 2


def of_protein(program: str) -> list[list[Flag]]:
    choices: list[list[Flag]] = [
        each("-word_size", "2,3,4,5,6"),
        each("-threshold", "9,11,13,16,21,999"),
        each("-seg", "yes,no,10 1.8 2.1"),
    ]
    if program == "tblastx":
        choices.append(each("-matrix", "BLOSUM45,BLOSUM80,PAM30,PAM250"))
    else:
        matrices = each("-matrix -gapopen -gapextend", MATRICES)
        choices += [matrices, each("-comp_based_stats", "0,0,1,2,3")] * 2
        choices.append([("-use_sw_tback",)])
    if program in ("blastp", "blastx", "tblastn"):
        choices.append([("-ungapped", "-comp_based_stats", "0")])
    if program in ("blastx", "tblastx"):
        choices.append(each("-query_gencode", "2,4,5,6,11"))
    if program in ("blastx", "tblastn"):
        choices.append(each("-max_intron_length", "100,1000,20000"))
        choices.append(each("-sum_stats", "true,false"))
    if program in IN_ROUNDS:
        rounds = each("-num_iterations", "2,3")
        rounds += each("-num_iterations -inclusion_ethresh", "2 1e-10,3 1e-5")
        rounds += each("-num_iterations -pseudocount", "2 5,2 30")
        choices += [rounds] * (12 if program == "psiblast" else 3)
    if program == "deltablast":
        choices += [each("-domain_inclusion_ethresh", "1e-30,1e-5,1")] * 3
    return choices
