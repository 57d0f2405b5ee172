"""The page of `-html` in headless Chromium, as the `karlin` on PATH writes it."""

import random
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

EXAMPLES = Path(__file__).parents[3] / "examples"
PROTEINS = ["blastp", "-query", EXAMPLES / "protein_queries.fa"]
PROTEINS += ["-subject", EXAMPLES / "protein_subjects.fa"]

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
    table = karlin(*PROTEINS, "-max_hsps", 1, "-outfmt", "6 qseqid sseqid slen evalue")
    rows = [line.split("\t") for line in table.splitlines()]
    return [row[1:] for row in rows if row[0] == rows[0][0]]


def saved_table(page: Page) -> list[list[str]]:
    with page.expect_download() as download:
        page.get_by_role("button", name="Save table").click()
    return [line.split("\t") for line in download.value.path().read_text().splitlines()]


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
    assert [row[-1] for row in saved_table(page)] == ["Length", *map(str, clear)]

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
    expect(page.locator("nav [aria-current] span").first).to_have_text(title)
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
