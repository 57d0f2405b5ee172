"""Fields, rounds and profiles, and what can be done with the hits."""

import gc
import pickle
from collections.abc import Callable
from pathlib import Path

import karlin
import pandas
import pytest
from Bio import SeqIO

Command = Callable[..., str]
QUERIES, SUBJECTS = "examples/protein_queries.fa", "examples/protein_subjects.fa"
GENES, GENOMES = "examples/dna_queries.fa", "examples/dna_subjects.fa"


def assert_same(hits: karlin.Hits, table: str) -> None:
    """Equal but for the command's rounding."""
    rows = [line.split("\t") for line in table.splitlines() if "\t" in line]
    assert len(hits) == len(rows) > 0
    for hit, row in zip(hits, rows):
        for field, value, cell in zip(hits.fields, hit, row, strict=True):
            if isinstance(value, float):
                rounded = pytest.approx(
                    float(cell), rel=0.05, abs=6e-4 * (value > 8e-4)
                )
                assert value == rounded, field
            else:
                assert ("N/A" if value is None else str(value)) == cell, field


@pytest.mark.filterwarnings("ignore:the names of taxa")
@pytest.mark.parametrize(
    ("program", "query", "target"),
    [("blastp", QUERIES, SUBJECTS), ("blastn", GENES, GENOMES)],
)
def test_every_field_is_the_commands(
    command: Command, program: str, query: str, target: str
) -> None:
    database = karlin.Database.build(target, "db", parse_seqids=True, taxid=210)
    hits = database.search(query, program=program, fields=karlin.FIELDS)
    outfmt = f"6 {' '.join(karlin.FIELDS)}"
    assert_same(hits, command(program, "-query", query, "-db", "db", "-outfmt", outfmt))
    table = hits.to_pandas()
    assert list(table.columns) == list(karlin.FIELDS)
    assert table.btop.tolist() == [hit.btop for hit in hits]
    assert table.qcovhsp.tolist() == [hit.qcovhsp for hit in hits]
    assert table.qcovus.isna().all() == (program == "blastp")
    assert (table.ppos.dtype, table.staxid.dtype) == ("float64", "Int64")


def test_fields_are_named_as_in_outfmt() -> None:
    hits = karlin.search(GENES, GENOMES, fields="std -gapopen sstrand")
    names = [name for name in karlin.Hit._fields[:12] if name != "gapopen"]
    assert hits.fields == hits[0]._fields == (*names, "sstrand")
    assert pickle.loads(pickle.dumps(hits))[0].sstrand == hits[0].sstrand
    assert list(karlin.stream(GENES, GENOMES, fields=hits.fields)) == hits
    empty = karlin.search([], GENOMES, fields=["sacc", "qlen"])
    assert list(empty.to_pandas().columns) == ["sacc", "qlen"]
    with pytest.raises(karlin.InputError, match="did you mean btop"):
        karlin.search(GENES, GENOMES, fields="btopp")


def test_a_name_is_never_taken_for_a_missing_value() -> None:
    named = {"N/A": "MKVLAWHCDEFGHIKLMNPQRSTVWY"}
    best = karlin.search(named, named)[0]
    assert (best.qaccver, best.saccver, best.stitle, best.staxid) == (
        *["N/A"] * 3,
        None,
    )


def test_hits_outlive_a_collection_and_serve_as_keys() -> None:
    hits = karlin.search(QUERIES, SUBJECTS)
    gc.collect()
    assert type(hits[0]) is karlin.Hit
    assert {hit: 1 for hit in hits}[karlin.Hit(*hits[0])] == 1


def test_parts_of_hits_are_hits() -> None:
    hits = karlin.search(GENES, GENOMES)
    groups = hits.by_query()
    close = hits.filter(lambda hit: hit.pident > 90)
    for part in [hits[1:3], hits[:0], hits[:2] + hits[2:], hits.copy(), close]:
        assert (type(part), part.task) == (karlin.Hits, "blastn")
        assert len(part.to_pandas()) == len(part)
    assert 0 < len(close) < len(hits)
    assert len(groups) == 3
    assert [hit for group in groups.values() for hit in group] == hits
    hits.sort(key=lambda hit: hit.length)
    assert hits.to_pandas().length.is_monotonic_increasing


def test_rounds_are_the_commands(command: Command) -> None:
    flags = {"num_iterations": 5, "out_pssm": "ours"}
    with pytest.warns(karlin.KarlinWarning, match="only the PSSM"):
        hits = karlin.search(QUERIES, SUBJECTS, fields="std round", **flags)
    words = ["psiblast", "-query", QUERIES, "-subject", SUBJECTS, "-num_iterations", 5]
    assert_same(hits, command(*words, "-out_pssm", "theirs", "-outfmt", "6 std round"))
    assert Path("ours").read_text() == Path("theirs").read_text()
    assert hits.program == "psiblast"
    assert len(hits.converged) == command(*words).count("CONVERGED") > 0
    assert set(hits.converged) <= set(hits.by_query())
    for query, last in hits.last_round().by_query().items():
        rounds = [hit.round for hit in hits if hit.qaccver == query]
        assert [hit.round for hit in last] == [max(rounds)] * rounds.count(max(rounds))

    again = karlin.search(None, SUBJECTS, in_pssm="ours")
    assert again.fields == (*karlin.Hit._fields, "round")
    words = ["psiblast", "-in_pssm", "ours", "-subject", SUBJECTS, "-outfmt", 6]
    assert [hit.saccver for hit in again] == command(*words).split()[1::12]


def test_an_hmm_is_a_query(command: Command) -> None:
    letters = str(next(SeqIO.parse(QUERIES, "fasta")).seq)[:40]
    alphabet, steps = "ACDEFGHIKLMNPQRSTVWY", "0.02 4.6 4.6 0.7 0.7 0.7 0.7"
    even = " ".join(["2.99573"] * 20)
    lines = ["HMMER3/f [3.3]", "NAME  start", f"LENG  {len(letters)}", "ALPH  amino"]
    lines += [
        f"HMM {' '.join(alphabet)}",
        "m->m m->i m->d i->m i->i d->m d->d",
        even,
        steps,
    ]
    for number, letter in enumerate(letters, 1):
        costs = ("0.47804" if one == letter else "3.91202" for one in alphabet)
        lines += [f"{number} {' '.join(costs)} - {letter} - - -", even, steps]
    Path("start.hmm").write_text("\n".join([*lines, "//\n"]))
    hits = karlin.Database(SUBJECTS).search(in_hmm="start.hmm", fields="std")
    words = ["blastp", "-in_hmm", "start.hmm", "-subject", SUBJECTS, "-outfmt", 6]
    assert_same(hits, command(*words))
    assert karlin.search("start.hmm", SUBJECTS, fields="std") == hits
    (domain,) = karlin.search(QUERIES, "start.hmm", evalue=1e-6)
    assert (domain.saccver, domain.qstart, domain.qend) == ("start", 1, 40)


def test_a_series_names_its_sequences() -> None:
    named = {record.id: str(record.seq) for record in SeqIO.parse(QUERIES, "fasta")}
    table = pandas.DataFrame({"id": list(named), "seq": list(named.values())})
    series = table.set_index("id")["seq"]
    assert karlin.search(series, SUBJECTS) == karlin.search(QUERIES, SUBJECTS)
    assert list(karlin.search(table.seq[1:], series).by_query()) == ["1", "2"]
    assert karlin.search(QUERIES, series)[0].saccver == table.id[0]
    with pytest.raises(TypeError, match="one column"):
        karlin.search(table, SUBJECTS)
    with pytest.raises(TypeError, match="^lost: a sequence is a string"):
        karlin.search(pandas.Series({"kept": "MKVLAWHC", "lost": None}), SUBJECTS)
    with pytest.warns(karlin.KarlinWarning, match="'gene 1' and 'gene 2'"):
        karlin.search(series.set_axis(["gene 1", "gene 2", "gene 3"]), SUBJECTS)


def test_hits_show_as_a_short_table_whose_titles_stay_text() -> None:
    letters = str(next(SeqIO.parse(QUERIES, "fasta")).seq)
    hits = karlin.search(letters, {f"<b>{n} \u202e&": letters for n in range(30)})
    caption, heading, *rows = repr(hits).splitlines()
    assert caption == "30 hits of blastp"
    assert heading.split() == [*karlin.Hit._fields[:12], "stitle"]
    assert [row.split()[0] for row in rows[14:17]] == ["14", "…", "25"]
    page = hits._repr_html_()
    assert page.count("<tr>") == len(rows) + 1
    assert "&lt;b&gt;29" in page
    assert "<b>" not in page and "\u202e" not in page
    assert repr(hits[:0]) == "0 hits of blastp"


def test_rpsdb_makes_the_search_deltablast(command: Command) -> None:
    pssm = Path(__file__).parents[2] / "cli/tests/recorded/profiles/bare1.smp"
    Path("list").write_text(f"{pssm}\n")
    command("makeprofiledb", "-in", "list", "-dbtype", "delta", "-out", "domains")
    hits = karlin.search(QUERIES, SUBJECTS, fields="std", rpsdb="domains")
    assert hits.program == "deltablast"
    words = ["deltablast", "-query", QUERIES, "-subject", SUBJECTS, "-rpsdb", "domains"]
    assert_same(hits, command(*words, "-outfmt", 6))
