"""The page of `-html` in headless Chromium, as the `karlin` on PATH writes it."""

import random
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

EXAMPLES = Path(__file__).parents[3] / "examples"
PROTEINS = ["blastp", "-query", EXAMPLES / "protein_queries.fa"]
PROTEINS += ["-subject", EXAMPLES / "protein_subjects.fa"]

CONTIG = ["search", EXAMPLES / "contig.fa", EXAMPLES / "dna_subjects.fa"]
CONTIG += ["-evalue", 1e-5]

Show = Callable[..., Page]


def karlin(*arguments: object) -> str:
    return subprocess.check_output(["karlin", *map(str, arguments)], text=True)


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "Chromium must be on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser: Browser, tmp_path: Path) -> Iterator[Show]:
    """Opens a search's page, which must raise no error and ask for nothing but itself."""
    page, file = browser.new_page(), tmp_path / "hits.html"
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error.message))
    # What the page's content policy blocks is no request, but is logged.
    page.on("console", lambda message: errors.append(message.text))

    def run(*search: object, at: str = "") -> Page:
        karlin(*search, "-html", "-out", file)
        page.goto(file.as_uri() + at)
        return page

    yield run
    page.close()
    assert (requests, errors) == ([file.as_uri()], [])


def first_querys_subjects() -> list[list[str]]:
    """Id, length and E-value."""
    rows = table(*PROTEINS, "-max_hsps", 1, fields="qseqid sseqid slen evalue")
    return [row[1:] for row in rows if row[0] == rows[0][0]]


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name).click()


def saved(page: Page, button: str) -> str:
    with page.expect_download() as download:
        press(page, button)
    return download.value.path().read_text()


def saved_table(page: Page) -> list[list[str]]:
    return [line.split("\t") for line in saved(page, "Save table").splitlines()]


def table(*search: object, fields: str) -> list[list[str]]:
    lines = karlin(*search, "-outfmt", f"6 {fields}").splitlines()
    return [line.split("\t") for line in lines]


def column(page: Page, heading: str) -> Locator:
    return page.locator(f"td[data-heading='{heading}']")


def test_filters_take_unrounded_values(show: Show) -> None:
    subjects, page = first_querys_subjects(), show(*PROTEINS)
    evalues = [float(evalue) for *_, evalue in subjects]
    # The page shows one digit, so this bound reads as the E-value that lies above it.
    bound = next(float(f"{e:.0e}") for e in evalues if float(f"{e:.0e}") < 0.97 * e)
    page.get_by_label("E-value up to").fill(str(bound))
    passing = [e for e in evalues if e <= bound]
    expect(page.locator("tr.hit")).to_have_count(len(passing))
    saved = [float(row[4]) for row in saved_table(page)[1:]]
    assert saved == pytest.approx(passing, rel=0.01, abs=0)

    page.get_by_label("E-value up to").fill("")
    identities = [float(row[5]) for row in saved_table(page)[1:]]
    bound = next(round(i, 1) for i in identities if round(i, 1) > i)
    page.get_by_label("Identity from").fill(str(bound))
    expect(page.locator("tr.hit")).to_have_count(sum(i >= bound for i in identities))


@pytest.mark.parametrize(
    ("label", "plain", "spellings"),
    [
        ("Identity from", "40", ["40%", " 40 % ", "40,0"]),
        ("Query cover from", "90", ["90%"]),
        ("Subject cover from", "90", ["90%"]),
        ("E-value up to", "1e-10", ["10^-10", "1 x 10^-10", "E-10", "10**(\u221210)"]),
        ("E-value up to", "0.001", ["0,001", ".001"]),
    ],
)
def test_filters_are_read_as_people_type_them(
    show: Show, label: str, plain: str, spellings: list[str]
) -> None:
    page = show(*PROTEINS)
    rows, box = page.locator("tr.hit"), page.get_by_label(label)
    box.fill(plain)
    passing = rows.count()
    assert 0 < passing < len(first_querys_subjects())
    for spelling in spellings:
        box.fill("many")
        expect(rows).to_have_count(0)
        expect(page.get_by_role("status")).to_contain_text('"many" is not a number')
        expect(page.get_by_role("button", name="Save table")).to_be_disabled()
        box.fill(spelling)
        expect(rows).to_have_count(passing)


@pytest.mark.parametrize("leaves", [False, True])
def test_boxes_table_and_file_agree_after_back(
    browser: Browser, tmp_path: Path, leaves: bool
) -> None:
    page, file, other = browser.new_page(), tmp_path / "a.html", tmp_path / "b.html"
    karlin(*PROTEINS, "-html", "-out", file)
    other.write_text("Elsewhere")
    page.goto(file.as_uri())
    box = page.get_by_label("E-value up to")
    box.fill("1e-5")
    if leaves:
        page.goto(other.as_uri())
    else:
        page.locator("nav a").nth(1).click()
        box.fill("1e-100")
    page.go_back()
    expect(page.locator("nav a").first).to_have_attribute("aria-current", "true")
    saved = [row[0] for row in saved_table(page)[1:]]
    bound = float(box.input_value() or "inf")
    passing = [name for name, _, e in first_querys_subjects() if float(e) <= bound]
    assert saved == passing
    expect(page.locator("tr.hit td:first-child")).to_have_text(passing)
    page.close()


def test_table_sorts_filters_and_saves(show: Show) -> None:
    subjects, page = first_querys_subjects(), show(*PROTEINS)
    cells = page.locator("tr.hit td:last-child")
    lengths = [int(length) for _, length, _ in subjects]
    expect(cells).to_have_text([f"{length:,}" for length in lengths])
    for falling in [True, False]:
        page.get_by_role("button", name="Length").click()
        expect(cells).to_have_text([f"{n:,}" for n in sorted(lengths, reverse=falling)])

    page.get_by_label("E-value up to").fill("1e-5")
    clear = sorted(int(length) for _, length, e in subjects if float(e) <= 1e-5)
    assert 1 < len(clear) < len(subjects)
    expect(cells).to_have_text([f"{length:,}" for length in clear])
    expect(page.locator("#graphic g")).to_have_count(len(clear))
    assert [row[8] for row in saved_table(page)] == ["Length", *map(str, clear)]

    page.get_by_label("E-value up to").fill("")
    page.get_by_label("Text").fill("_help")
    named = sum("_HELP" in name for name, _, _ in subjects)
    assert 0 < named < len(subjects)
    expect(cells).to_have_count(named)


@pytest.mark.parametrize("program", ["blastn", "tblastx"])
def test_alignments_have_the_lines_of_the_text_report(show: Show, program: str) -> None:
    search = [program, "-query", EXAMPLES / "dna_queries.fa", "-max_hsps", 20]
    search += ["-subject", EXAMPLES / "dna_subjects.fa"]

    def rows(text: str) -> list[list[str]]:
        lines = text.splitlines()
        return [line.split() for line in lines if line.startswith(("Query ", "Sbjct "))]

    page, shown = show(*search), []
    for link in page.locator("nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "true")
        for button in page.locator("tr.hit button").all():
            button.click()
        shown += rows("\n".join(page.locator("pre").all_text_contents()))
    assert shown
    assert shown == rows(karlin(*search))


def test_titles_stay_text(show: Show, tmp_path: Path) -> None:
    title = "<b>id</b> </script><!-- <img src=x.png> &amp; \"é'"
    file = tmp_path / "<i>.fa"
    file.write_text(f">{title}\nMKVLAWHCDEFGHIKLMNPQRSTVWY\n" * 2)
    page = show("blastp", "-query", file, "-subject", file, at="#2")
    page.locator("#graphic g").first.click()
    expect(page.locator("#query-title")).to_have_text(title)
    expect(page.locator("nav [aria-current] .name")).to_have_text(title)
    expect(page.locator("tr.detail p").first).to_have_text(f"{title} (26 aa)")
    expect(page.locator("h1")).to_contain_text("<i>.fa")
    expect(page.locator("img, b, i:not(#legend i)")).to_have_count(0)


def test_many_alignments_of_a_pair_open_in_steps(show: Show, tmp_path: Path) -> None:
    letters = random.Random(1).choices
    gene, *spacers = ("".join(letters("ACGT", k=100)) for _ in range(31))
    query, subject = tmp_path / "gene.fa", tmp_path / "genome.fa"
    query.write_text(f">gene\n{gene}\n")
    subject.write_text(f">genome\n{gene.join(spacers)}{gene}\n")
    page = show("blastn", "-query", query, "-subject", subject)
    page.locator("tr.hit").click()
    expect(page.locator("polygon")).to_have_count(30)
    expect(page.locator("pre")).to_have_count(20)
    page.get_by_role("button", name="Show more alignments (10 left)").click()
    expect(page.locator("pre")).to_have_count(30)


def write_plasmid(folder: Path) -> list[Path]:
    """Three genes of 600 bases at 1,001, 2,601 and 4,201, against alleles of each.

    The second is on the minus strand. The last matches only half of its one allele.
    """
    letters = random.Random(2).choices
    a, b, c, d = ("".join(letters("ACGT", k=600)) for _ in range(4))
    spacers = ["".join(letters("ACGT", k=1000)) for _ in range(4)]
    reverse = b.translate(str.maketrans("ACGT", "TGCA"))[::-1]
    query, subjects = folder / "plasmid.fa", folder / "alleles.fa"
    parts = (spacer + gene for spacer, gene in zip(spacers, [a, reverse, c, ""]))
    query.write_text(f">plasmid\n{''.join(parts)}\n")
    alleles = {f"a{n}": a[: 600 - n] for n in range(300)}
    alleles |= {"b0": b, "b1": b[:590], "c0": c[:300] + d[:300]}
    subjects.write_text("".join(f">{name}\n{one}\n" for name, one in alleles.items()))
    return [query, subjects]


def test_a_long_query_has_a_row_for_each_locus(show: Show, tmp_path: Path) -> None:
    flags = ["-evalue", 1e-20, "-max_target_seqs", 500]
    page = show("search", *write_plasmid(tmp_path), *flags)
    expect(column(page, "Subject")).to_have_text(["a0", "b0", "c0"])
    expect(column(page, "Strand")).to_have_text(["plus", "minus", "plus"])
    expect(column(page, "Other subjects")).to_have_text(["299", "1", "0"])
    expect(column(page, "Position").nth(1)).to_have_text("2,601\u20133,200")
    expect(page.locator("#graphic text")).to_have_text(["a0", "b0", "c0"])
    expect(page.locator("#cut")).to_be_empty()

    page.get_by_label("Subject cover from").fill("90")
    expect(column(page, "Subject")).to_have_text(["a0", "b0"])
    page.get_by_label("Text").fill("b1")
    expect(column(page, "Subject")).to_have_text(["b1"])
    page.get_by_label("Text").fill("")

    page.locator("#graphic g").nth(1).click()
    press(page, "List all 2 subjects here")
    expect(column(page, "Subject")).to_have_text(["b0", "b1"])
    press(page, "Back to all loci")
    expect(column(page, "Subject")).to_have_text(["a0", "b0"])

    # The text report has no letters past its 250th subject.
    press(page, "Every subject")
    page.get_by_label("Text").fill("a299")
    page.locator("tr.hit").click()
    expect(page.locator("pre")).to_contain_text("Query  1001")


def test_the_graphic_zooms_and_the_table_follows(show: Show, tmp_path: Path) -> None:
    page = show("search", *write_plasmid(tmp_path), "-evalue", 1e-20)
    press(page, "Zoom in")
    expect(page.get_by_role("status")).to_contain_text("1,451\u20134,350; 3 loci")
    press(page, "Move left")
    expect(column(page, "Subject")).to_have_text(["a0", "b0"])
    press(page, "Whole query")
    box = page.locator("#ruler svg").bounding_box()
    assert box
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 10)
    page.mouse.up()
    expect(column(page, "Subject")).to_have_text(["b0"])
    expect(page.get_by_role("status")).to_contain_text("1 of 3 loci")


@pytest.mark.parametrize(
    ("flags", "loci", "notice"),
    [
        (["-range_culling"], ["a0", "b0", "c0"], "Every locus is listed"),
        ([], ["a0", "b0"], "whole loci may be missing"),
    ],
)
def test_a_cut_list_says_so(
    show: Show, tmp_path: Path, flags: list[str], loci: list[str], notice: str
) -> None:
    query, subjects = write_plasmid(tmp_path)
    search = ["blastn", "-query", query, "-subject", subjects, "-max_target_seqs", 5]
    page = show(*search, *flags)
    expect(column(page, "Subject")).to_have_text(loci)
    expect(page.locator("#cut")).to_contain_text(notice)


def test_a_locus_opens_its_own_alignment(show: Show, tmp_path: Path) -> None:
    query, _ = write_plasmid(tmp_path)
    letters, subject = query.read_text().split()[1], tmp_path / "gene.fa"
    subject.write_text(f">gene\n{letters[:500]}\n")
    query.write_text(f">twice\n{letters}{letters[:400]}\n")
    page = show("search", query, subject, "-evalue", 1e-20)
    expect(column(page, "Subject cover")).to_have_text(["100.0%", "80.0%"])
    page.locator("tr.hit").nth(1).click()
    expect(page.locator("pre")).to_contain_text(["Query  5801"])
    expect(page.locator("pre")).to_have_count(1)


def test_several_targets_are_told_apart(show: Show, tmp_path: Path) -> None:
    query, subjects = write_plasmid(tmp_path)
    page = show(
        "search", query, subjects, query, "-evalue", 1e-20, "-max_target_seqs", 2
    )
    files = [str(query), *[str(subjects)] * 3]
    expect(column(page, "File")).to_have_text(files)
    assert [row[-1] for row in saved_table(page)] == ["File", *files]


def test_all_queries_are_saved_at_once(show: Show) -> None:
    search = ["blastn", "-query", EXAMPLES / "dna_queries.fa", "-task", "blastn"]
    search += ["-subject", EXAMPLES / "dna_subjects.fa"]
    page = show(*search)
    page.get_by_label("E-value up to").fill("1e-5")
    page.get_by_label("What to save").select_option("All queries")
    rows = table(*search, "-evalue", 1e-5, fields="qacc sacc sstart send sseq")
    pairs = list(dict.fromkeys((query, subject) for query, subject, *_ in rows))
    assert [tuple(row[:2]) for row in saved_table(page)[1:]] == pairs
    records = [one.splitlines() for one in saved(page, "Save FASTA").split(">")[1:]]
    assert [(title.split()[0], "".join(lines)) for title, *lines in records] == [
        (f"{name}:{'c' * (int(a) > int(b))}{a}-{b}", letters.replace("-", ""))
        for _, name, a, b, letters in rows
    ]


def test_rounds_are_numbered_and_new_subjects_marked(show: Show) -> None:
    search = ["psiblast", *PROTEINS[1:], "-num_iterations", 9]
    search += ["-inclusion_ethresh", 1e-45]
    included: dict[str, dict[int, set[str]]] = {}
    for query, number, subject, e in table(*search, fields="qacc round sacc evalue"):
        subjects = included.setdefault(query, {}).setdefault(int(number), set())
        subjects.update([subject] * (float(e) < 1e-45))
    index, rounds = max(enumerate(included.values(), 1), key=lambda one: len(one[1]))
    new = rounds[2] - rounds[1]
    assert new

    page = show(*search, at=f"#{index}")
    expect(page.locator("h1")).to_contain_text("psiblast")
    expect(page.locator("nav a")).to_have_count(3)
    expect(page.locator("#convergence")).to_contain_text(
        f"converged in round {len(rounds)}"
    )
    expect(page.locator("mark")).to_have_count(0)
    press(page, f"Round 2: {len(new)} new")
    marked = page.locator("tr.hit:has(mark) button")
    assert set(marked.all_text_contents()) == new
    page.get_by_label("New subjects only").check()
    expect(page.locator("tr.hit")).to_have_count(len(new))


def test_the_list_of_queries_follows_the_filters_and_the_keys(show: Show) -> None:
    page = show(*PROTEINS)
    expect(page.locator("nav .number")).to_have_text(["1", "2", "3"])
    page.get_by_label("E-value up to").fill("1e-30")
    rows = table(*PROTEINS, "-evalue", 1e-30, "-max_hsps", 1, fields="qacc")
    counts = Counter(query for (query,) in rows).values()
    expect(page.locator("nav .count")).to_have_text([str(n) for n in counts])

    page.get_by_label("Find a query").focus()
    for key in ["Tab", "Tab", "End", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#query-title")).to_be_focused()
    expect(page.get_by_role("status")).to_contain_text("Query 2 of 3")
    page.keyboard.press("Shift+Tab")
    expect(page.locator("nav a").nth(1)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.get_by_label("Text")).to_be_focused()

    page.get_by_label("Text").fill(first_querys_subjects()[0][0])
    page.get_by_label("Queries to list").select_option("without")
    expect(page.locator("nav li:visible .number")).to_have_text(["2", "3"])
    page.get_by_label("Find a query").fill("3")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Query 3 of 3")


def test_nothing_is_cut_off_on_a_phone(show: Show) -> None:
    page = show(*CONTIG)
    page.locator("tr.hit").first.click()
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.locator("pre").first).not_to_contain_text("Sbjct")
    too_wide = "(all) => all.filter((one) => one.scrollWidth > one.clientWidth).length"
    assert page.locator("html, #table, pre, td.id button").evaluate_all(too_wide) == 0


def test_domains_are_drawn_in_order_along_the_protein(
    show: Show, tmp_path: Path
) -> None:
    records = (EXAMPLES / "protein_queries.fa").read_text().split("\n>")
    one, two = ("".join(record.splitlines()[1:])[:120] for record in records[:2])
    families, protein = tmp_path / "families.sto", tmp_path / "protein.fa"
    family = "# STOCKHOLM 1.0\n#=GF ID {}\nrow {}\n//\n"
    families.write_text(family.format("<b>one", one) + family.format("two", two))
    protein.write_text(f">protein\n{two}{one}{two[:60]}\n")
    karlin("makeprofiledb", "-in", families, "-out", tmp_path / "families")
    page = show("search", protein, tmp_path / "families")

    names = ["two", "<b>one", "two"]
    expect(page.get_by_role("status")).to_contain_text("3 domains")
    expect(page.locator("#graphic text")).to_have_text(names)
    expect(page.locator("td.id button")).to_have_text(names)
    boxes = page.locator("#graphic .domain").all()
    first, middle, last = (box.get_attribute("style") for box in boxes)
    assert first == last != middle
    # A whole end is two curves, and the last domain lacks its second half.
    assert [box.get_attribute("d").count("Q") for box in boxes] == [4, 4, 2]
    page.locator("#graphic g").nth(1).click()
    expect(page.locator("tr.detail strong").first).to_have_text("<b>one")
