import gzip
import pickle
import random
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import karlin
import pytest
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

Command = Callable[..., str]
QUERIES, SUBJECTS = "examples/protein_queries.fa", "examples/protein_subjects.fa"
GENES, GENOMES = "examples/dna_queries.fa", "examples/dna_subjects.fa"
RECORDS = list(SeqIO.parse(Path(__file__).parents[3] / QUERIES, "fasta"))


def assert_rows(
    hits: karlin.Hits, table: Callable[[str], str], fields: list[str]
) -> None:
    """Equal but for the command's rounding."""
    rows = [line.split("\t") for line in table(f"6 {' '.join(fields)}").splitlines()]
    assert len(hits) == len(rows) > 0
    for hit, row in zip(hits, rows):
        for field, cell in zip(fields, row, strict=True):
            value = getattr(hit, field)
            if isinstance(value, float):
                mantissa, _, exponent = cell.partition("e")
                unit = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
                assert abs(value - float(cell)) <= unit, field
            else:
                assert str(value) == cell, field


@pytest.mark.parametrize(
    ("program", "query", "target"),
    [
        ("blastp", QUERIES, SUBJECTS),
        ("blastn", GENES, GENOMES),
        ("blastx", GENES, SUBJECTS),
        ("tblastn", QUERIES, GENOMES),
        ("tblastx", GENES, GENOMES),
    ],
)
def test_hits_are_the_commands_rows(
    command: Command, program: str, query: str, target: str
) -> None:
    hits = karlin.search(query, target, program=program)
    words = [program, "-query", query, "-subject", target, "-outfmt"]
    fields = [
        field for field in karlin.Hit._fields if field not in ("staxid", "stitle")
    ]
    assert_rows(hits, lambda outfmt: command(*words, outfmt), fields)


def test_program_and_task_are_those_of_karlin_search(command: Command) -> None:
    hits = karlin.search(GENES, GENOMES)
    assert (hits.program, hits.task) == ("blastn", "blastn")
    words = ["search", GENES, GENOMES, "-outfmt"]
    assert_rows(
        hits, lambda outfmt: command(*words, outfmt), list(karlin.Hit._fields[:12])
    )
    assert karlin.search(GENES, SUBJECTS).program == "blastx"
    assert karlin.search(GENES, GENOMES, task="megablast").task == "megablast"


def test_built_database_and_part_of_it(command: Command) -> None:
    command(
        "makeblastdb",
        "-in",
        SUBJECTS,
        "-dbtype",
        "prot",
        "-parse_seqids",
        "-taxid",
        210,
        "-out",
        "DB",
    )
    database = karlin.Database("DB")
    assert (database.molecule, len(database)) == ("prot", 44)
    words = ["blastp", "-query", QUERIES, "-db", "DB", "-max_target_seqs", 3, "-outfmt"]
    hits = database.search(QUERIES, max_target_seqs=3)
    assert_rows(hits, lambda outfmt: command(*words, outfmt), list(karlin.Hit._fields))

    Path("ids").write_text("Q7TU81\n")
    assert {hit.saccver for hit in karlin.search(QUERIES, "DB", seqidlist="ids")} == {
        "Q7TU81"
    }
    with pytest.raises(karlin.InputError, match="-seqidlist .* opened"):
        database.search(QUERIES, seqidlist="ids")


@pytest.mark.parametrize(
    "make",
    [
        lambda: Path(QUERIES),
        lambda: Path(QUERIES).read_text(),
        lambda: gzip.compress(Path(QUERIES).read_bytes()),
        lambda: RECORDS,
        lambda: SeqIO.parse(QUERIES, "fasta"),
        lambda: {record.id: str(record.seq) for record in RECORDS},
        lambda: [SeqRecord(record.seq, id=record.id) for record in RECORDS],
    ],
)
def test_every_form_of_the_queries_gives_the_same(make: Callable[[], Any]) -> None:
    assert karlin.search(make(), SUBJECTS) == karlin.search(QUERIES, SUBJECTS)


def test_a_list_of_files_is_read_in_turn() -> None:
    hits = karlin.search(QUERIES, SUBJECTS)
    assert karlin.search([QUERIES, Path(QUERIES)], [SUBJECTS]) == hits + hits
    assert len(karlin.Database([QUERIES, SUBJECTS, "MKVLAWHC"])) == 3 + 44 + 1


def test_open_file_is_read_whole() -> None:
    with open(QUERIES) as file:
        assert karlin.search(file, SUBJECTS) == karlin.search(QUERIES, SUBJECTS)


@pytest.mark.parametrize("kind", [str, Seq, lambda letters: str(letters).lower()])
def test_bare_sequences(kind: Callable[[Any], Any]) -> None:
    letters = RECORDS[0].seq
    best = karlin.search(kind(letters), kind(letters))[0]
    assert (best.qaccver, best.saccver, best.pident) == ("Query_1", "Subject_1", 100)
    assert best.qseq == best.sseq == str(letters)


def test_flags_of_every_type(command: Command) -> None:
    hits = karlin.search(
        GENES,
        GENOMES,
        task="blastn",
        dust=False,
        soft_masking=False,
        ungapped=True,
        lcase_masking=False,
        query_loc=(100, 900),
        penalty=-2,
        reward=1,
        word_size=None,
    )
    flags = "-task blastn -dust no -soft_masking false -ungapped -query_loc 100-900 -penalty -2"
    words = [
        "blastn",
        "-query",
        GENES,
        "-subject",
        GENOMES,
        "-reward",
        1,
        *flags.split(),
    ]
    fields = [*karlin.Hit._fields[:12], "qlen", "qcovs"]
    assert_rows(hits, lambda outfmt: command(*words, "-outfmt", outfmt), fields)


def test_table_has_the_same_types_without_hits() -> None:
    hits = karlin.search(QUERIES, SUBJECTS)
    table, empty = hits.to_pandas(), karlin.search([], SUBJECTS).to_pandas()
    assert list(table.columns) == list(karlin.Hit._fields)
    assert list(table.evalue) == [hit.evalue for hit in hits]
    assert empty.empty
    assert list(empty.dtypes) == list(table.dtypes)


def test_hits_can_be_sent_to_another_process() -> None:
    hits = karlin.search(QUERIES, SUBJECTS)
    copy = pickle.loads(pickle.dumps(hits))
    assert (copy, copy.task) == (hits, "blastp")


def test_threads_share_a_database() -> None:
    database = karlin.Database(SUBJECTS)
    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(database.search, RECORDS))
    assert [hit for part in parts for hit in part] == list(
        karlin.stream(QUERIES, database)
    )


@pytest.mark.parametrize(
    ("query", "target", "flags", "error", "words"),
    [
        ("missing.fa", SUBJECTS, {}, ValueError, "missing.fa"),
        (QUERIES, "swissprot", {}, karlin.DatabaseError, "swissprot"),
        (QUERIES, "SILVA", {}, karlin.DatabaseError, "SILVA"),
        (QUERIES, SUBJECTS, {"evalu": 1}, karlin.InputError, "did you mean -evalue"),
        (QUERIES, SUBJECTS, {"evalue": -1}, karlin.InputError, "-evalue"),
        (QUERIES, SUBJECTS, {"outfmt": 6}, karlin.InputError, "-outfmt"),
        (QUERIES, SUBJECTS, {"dust": False}, karlin.InputError, "-dust does not apply"),
        (QUERIES, SUBJECTS, {"taxids": 9606}, karlin.InputError, "-taxids"),
        (QUERIES, GENOMES, {"program": "blastn"}, karlin.InputError, "holds protein"),
        (QUERIES, SUBJECTS, {"program": "blast"}, karlin.InputError, "blastp"),
        ([">a\nMKV"], SUBJECTS, {}, karlin.InputError, "FASTA text"),
        (["missing.fa"], SUBJECTS, {}, karlin.InputError, "missing.fa"),
        ({"a": QUERIES}, SUBJECTS, {}, karlin.InputError, "in a list"),
        ([QUERIES, GENES], SUBJECTS, {}, karlin.InputError, "holds DNA"),
        (5, SUBJECTS, {}, TypeError, "int"),
    ],
)
def test_faults_are_named(
    query: Any, target: str, flags: dict[str, Any], error: type[Exception], words: str
) -> None:
    with pytest.raises(error, match=words):
        karlin.search(query, target, **flags)


def test_a_cut_list_is_a_warning_unless_its_length_was_given() -> None:
    query = str(RECORDS[0].seq[:60])
    copies = [query] * 501
    with pytest.warns(karlin.KarlinWarning, match="cut at 500 subjects"):
        assert len(karlin.search(query, copies, max_hsps=1)) == 500
    assert len(karlin.search(query, copies, max_hsps=1, max_target_seqs=500)) == 500


def test_warning_points_at_the_caller() -> None:
    with pytest.warns(karlin.KarlinWarning, match="left out") as caught:
        karlin.search("My proteins, 2024:\n" + Path(QUERIES).read_text(), SUBJECTS)
    assert caught[0].filename == __file__


def test_ctrl_c_stops_a_search_while_other_threads_run() -> None:
    """The search is long, its steps are short, and only a running thread can send the signal."""
    letters = random.Random(1).choices
    proteins = ["".join(letters("ACDEFGHIKLMNPQRSTVWY", k=500)) for _ in range(10)]
    database = karlin.Database(proteins)
    queries = b">peptide\nMKVLAWHC\n" * 5_000_000
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        database.search(queries, num_threads=1)

    def is_idle() -> bool:
        before = time.process_time()
        time.sleep(0.2)
        return time.process_time() - before < 0.002

    assert any(is_idle() for _ in range(300))


def test_reciprocal_best_hits_are_the_commands(command: Command) -> None:
    hits = karlin.rbh(QUERIES, SUBJECTS)
    words = ["rbh", QUERIES, SUBJECTS, "-outfmt"]
    assert_rows(
        hits, lambda outfmt: command(*words, outfmt), ["qstart", "slen", "score"]
    )
    assert len(hits) < len(karlin.search(QUERIES, SUBJECTS))


def test_a_pattern_gives_the_rows_of_the_command(command: Command) -> None:
    pattern = "[GS]-x(0,3)-G-x(1,2)-[KR]-x(0,2)-[LIV]"
    SeqIO.write(RECORDS[2], "query", "fasta")
    hits = karlin.search("query", SUBJECTS, phi_pattern=pattern)
    flags = ["-phi_pattern", pattern, "-outfmt", "6 saccver qstart score"]
    table = command("psiblast", "-query", "query", "-subject", SUBJECTS, *flags)
    rows = [f"{hit.saccver}\t{hit.qstart}\t{hit.score}" for hit in hits]
    assert rows == table.splitlines() != []
