import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def examples(page: Path) -> list[str]:
    return re.findall(
        r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


PAGES = [
    page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if examples(page)
]


def test_the_manual_has_examples() -> None:
    assert ROOT / "docs/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page: Path) -> None:
    exec(compile("\n".join(examples(page)), page, "exec"), {})  # noqa: S102
