"""Building, fetching, describing and masking."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import karlin
import pytest
from Bio import SeqIO

Command = Callable[..., str]
SUBJECTS = "examples/protein_subjects.fa"
GENES, GENOMES = "examples/dna_queries.fa", "examples/dna_subjects.fa"
SMALL = {"g1 the first": "AACCGGTTACGATCGATTTGCA", "g2": "ACGTTGCATGCATGCAAATGCC"}


def test_build_is_that_of_makeblastdb(command: Command) -> None:
    database = karlin.Database.build(SUBJECTS, "ours", parse_seqids=True, title="T")
    command(
        "makeblastdb",
        "-in",
        SUBJECTS,
        "-dbtype",
        "prot",
        "-parse_seqids",
        "-out",
        "theirs",
    )
    for extension in ["psq", "phr"]:
        ours, theirs = (Path(f"{name}.{extension}") for name in ["ours", "theirs"])
        assert ours.read_bytes() == theirs.read_bytes()
    info, lengths = database.info(), list(map(len, SeqIO.parse(SUBJECTS, "fasta")))
    assert (info["title"], info["molecule"], info["sequences"]) == ("T", "prot", 44)
    assert (info["letters"], info["longest"]) == (sum(lengths), max(lengths))
    fetched = command("blastdbcmd", "-db", "ours", "-entry", "all", "-outfmt", "%a %s")
    assert [f"{one.id} {one.seq}" for one in database] == fetched.splitlines()
    karlin.check("ours")
    # Windows lets nobody overwrite a file that is mapped.
    del database
    Path("ours.psq").write_bytes(
        Path("ours.psq").read_bytes().replace(b"\x0b", b"\x0c")
    )
    with pytest.raises(karlin.DatabaseError, match="ours.psq"):
        karlin.check("ours")


def test_parts_strands_and_taxa_are_fetched() -> None:
    taxa = {"g1": 562, "g2": 210}
    database = karlin.Database.build(SMALL, "a b", parse_seqids=True, taxid_map=taxa)
    assert database["g1"] == karlin.Entry("g1", "the first", SMALL["g1 the first"], 562)
    assert database["g2"].fasta() == f">g2\n{SMALL['g2']}\n"
    assert (database["g1", 1, 3].seq, database["g1", 3, 1].seq) == ("AAC", "GTT")
    assert database.fetch("g1", range=(1, 3), strand="minus")[0].seq == "GTT"
    assert database.fetch("g1", range=(3, 1), strand="minus")[0].seq == "GTT"
    assert [one.id for one in database.fetch(("g2", "g1", "g2"))] == ["g2", "g1", "g2"]
    assert [
        one.id for one in database.fetch(taxids=[210], no_taxid_expansion=True)
    ] == ["g2"]
    assert [(one["taxid"], one["sequences"]) for one in database.taxa()] == [
        (210, 1),
        (562, 1),
    ]
    assert database.fetch([]) == []
    assert "g1" in database and "g3" not in database
    with pytest.raises(KeyError):
        database["g3"]
    with pytest.raises(karlin.InputError, match="not found: g3, and 1 more"):
        database.fetch(["g3", "g1", "g4"])
    with pytest.warns(karlin.KarlinWarning, match="g3"):
        assert len(database.fetch(["g3", "g1"], skip_missing=True)) == 1


@pytest.mark.parametrize("parse_seqids", [True, False, None])
def test_what_a_search_found_is_fetched(parse_seqids: bool | None) -> None:
    database = karlin.Database(GENOMES)
    if parse_seqids is not None:
        database = karlin.Database.build(database, "db", parse_seqids=parse_seqids)
    hits = database.search(GENES)
    assert any(hit.sstart > hit.send for hit in hits)
    parts = database.fetch((hit.saccver, hit.sstart, hit.send) for hit in hits)
    assert [one.seq for one in parts] == [hit.sseq.replace("-", "") for hit in hits]
    assert [one.id for one in parts] == [hit.saccver for hit in hits]


def test_an_id_of_several_sequences_is_not_taken_for_the_first() -> None:
    database = karlin.Database(">a\nMKVLW\n>a\nWLVKM\n")
    assert [one.seq for one in database.fetch("a")] == ["MKVLW", "WLVKM"]
    with pytest.raises(karlin.InputError, match="2 sequences have the id a"):
        database["a"]


def test_a_file_is_iterated_and_its_entries_are_queries() -> None:
    entries = list(karlin.Database(GENES))
    records = [(one.description, str(one.seq)) for one in SeqIO.parse(GENES, "fasta")]
    assert [(f"{one.id} {one.description}", one.seq) for one in entries] == records
    assert karlin.search(entries, GENOMES) == karlin.search(GENES, GENOMES)


def test_alias_joins_and_narrows() -> None:
    karlin.Database.build(SMALL, "small", parse_seqids=True)
    karlin.Database.build(GENES, "genes", parse_seqids=True)
    assert len(karlin.Database.alias(["small", Path("genes")], "both")) == 5
    Path("ids").write_text("g2\n")
    few = karlin.Database.alias("small", "few", seqidlist="ids")
    assert [one.id for one in few] == ["g2"]
    assert len(karlin.Database.build("both", "copy", input_type="blastdb")) == 5


def test_masks_are_the_commands_and_go_into_a_database(command: Command) -> None:
    (one,) = karlin.dustmasker({"a b": "GCTAGTCAAAAAAAGTCGATC"})
    assert one == karlin.Masked("a", "b", "GCTAGTCaaaaaaaGTCGATC", None, ((8, 14),))
    masked = karlin.segmasker(SUBJECTS, window=10)
    ends = [f"{first - 1} - {last - 1}" for one in masked for first, last in one.masks]
    lines = command("segmasker", "-in", SUBJECTS, "-window", 10).splitlines()
    assert ends == [line for line in lines if line[0] != ">"] != []

    karlin.segmasker(SUBJECTS, window=10, outfmt="maskinfo_asn1_bin", out="masks")
    database = karlin.Database.build(SUBJECTS, "db", mask_data="masks", mask_id="low")
    assert database.info()["masks"] == ["low"]
    fetched = database.fetch(mask_sequence_with="low")
    assert [one.seq for one in fetched] == [one.seq for one in masked]


def test_repeats_are_counted_and_masked_as_by_the_command(command: Command) -> None:
    karlin.mk_counts(GENOMES, "ours", unit=7, t_low_pct=80, sformat="obinary")
    flags = "-unit 7 -t_low_pct 80 -sformat obinary -out theirs"
    command("windowmasker", "-mk_counts", "-in", GENOMES, *flags.split())
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()

    masked = karlin.windowmasker(GENES, Path("ours"), t_thres_pct=99, dust=True)
    ends = [f"{first - 1} - {last - 1}" for one in masked for first, last in one.masks]
    flags = "-ustat ours -t_thres_pct 99 -dust true"
    lines = command("windowmasker", "-in", GENES, *flags.split()).splitlines()
    assert ends == [line for line in lines if line[0] != ">"] != []
    with pytest.raises(karlin.InputError, match="-t_thres are for masking"):
        karlin.mk_counts(GENOMES, "ours", t_thres=5)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"parse_seqid": True}, "unknown keyword parse_seqid"),
        ({"dbtype": "rna"}, "not one of"),
        ({"taxid_map": {"g1": 1}}, "needs -parse_seqids"),
        ({"taxid": 1, "taxid_map": {}}, "either"),
        ({"mask_id": "low"}, "for each mask_data"),
        ({"max_file_sz": "9GB"}, "below 4GiB"),
    ],
)
def test_faults_of_a_build_are_named(flags: dict[str, Any], words: str) -> None:
    with pytest.raises(karlin.InputError, match=words):
        karlin.Database.build(SMALL, "db", **flags)
    assert not list(Path().glob("db*"))
