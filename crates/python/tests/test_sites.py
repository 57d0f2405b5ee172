"""Sites and products, on the bundled example."""

from pathlib import Path

import karlin
import pandas
import pytest
from Bio.Seq import Seq
from Bio.SeqUtils.MeltingTemp import Tm_NN

SUBJECTS = Path(__file__).parents[3] / "examples" / "dna_subjects.fa"
GUIDE = "TTCAGTAATATTTTCTTGGA"
FORWARD, REVERSE = "CGCCCACGCARACAATATCA", "TGGATGGTTTCCACCCCCTT"


def test_sites_and_their_counts() -> None:
    hits = karlin.sites({"g1": GUIDE}, SUBJECTS, mismatches=4, pam="NGG")
    assert [(hit.qaccver, hit.sstart, hit.mismatch, hit.pam) for hit in hits] == [
        ("g1", 1351, 0, "GGG"),
        ("g1", 1353, 4, "GGG"),
    ]
    assert list(hits.to_pandas().sseq) == [GUIDE, "TTCGGTAATGTTCTCTTTGA"]
    counts = karlin.site_counts(GUIDE, SUBJECTS, mismatches=4, pam="NGG")
    assert [count.sites for count in counts] == [1, 0, 0, 0, 1]
    assert karlin.sites("A" * 20, SUBJECTS, fields="sstart").fields == ("sstart",)


def test_peptides() -> None:
    protein = "MKTAYIAKQRQISFVKSHFSRQLEERLGLIEVQ"
    assert not karlin.sites("QLSFVKSHF", protein)
    assert karlin.sites("QLSFVKSHF", protein, equate_il=True)[0].sstart == 11


def test_products_have_the_temperatures_of_biopython() -> None:
    products = karlin.pcr(SUBJECTS, forward=FORWARD, reverse=Seq(REVERSE))
    assert [(one.sstart, one.length) for one in products] == [(951, 270), (953, 270)]
    for one in products:
        assert one.ftm == pytest.approx(Tm_NN(one.sseq[:20]))  # type: ignore[no-untyped-call]
        assert one.rtm == pytest.approx(Tm_NN(REVERSE))  # type: ignore[no-untyped-call]
    assert list(pandas.DataFrame(products).primers) == ["FR", "FR"]
    (whole,) = karlin.pcr_coverage(SUBJECTS, pairs={"#1, folD": (FORWARD, REVERSE)})
    assert whole == ("#1,_folD", None, None, 15, 2, 2)


def test_any_name_may_name_a_pair() -> None:
    pairs = {name: (FORWARD, REVERSE) for name in ("Brassica", "GATTACAT")}
    assert [one.qaccver for one in karlin.pcr_coverage(SUBJECTS, pairs=pairs)] == [
        *pairs
    ]


def test_dna_goes_before_protein_of_the_same_name(tmp_path: Path) -> None:
    name = tmp_path / "both"
    karlin.Database.build(SUBJECTS, name)
    karlin.Database.build(SUBJECTS.with_name("protein_subjects.fa"), name)
    assert len(karlin.sites(GUIDE, name)) == 1
    assert karlin.site_counts(GUIDE, name)[0].sites == 1
    assert len(karlin.pcr(name, forward=FORWARD, reverse=REVERSE)) == 2
    assert len(karlin.sites(GUIDE, karlin.Database(name, program="blastn"))) == 1


def test_refusals() -> None:
    with pytest.raises(karlin.InputError, match="by chance alone"):
        karlin.sites("ACGTACGTAC", SUBJECTS, mismatches=4)
    with pytest.raises(karlin.InputError, match="does not apply to sites"):
        karlin.sites(GUIDE, SUBJECTS, evalue=1)
    with pytest.raises(karlin.InputError, match="-reverse must be given"):
        karlin.pcr(SUBJECTS, forward=FORWARD)
    with pytest.raises(karlin.InputError, match="-trim_primers cannot be used"):
        karlin.pcr_coverage(
            SUBJECTS, forward=FORWARD, reverse=REVERSE, trim_primers=True
        )
    with pytest.raises(karlin.InputError, match="is not a sequence of DNA"):
        karlin.sites({"probe": f"{GUIDE}-TAMRA"}, SUBJECTS)
    with pytest.raises(karlin.InputError, match="with their bases do not fit"):
        repeat = ">s\n" + (FORWARD.replace("R", "G") + "C" * 999) * 200 + "T" * 219
        karlin.pcr(
            repeat, forward=FORWARD, reverse="A" * 20, max_length=10**6, memory="64M"
        )
