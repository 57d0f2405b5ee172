import shutil
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Each test runs in an empty folder, but for `examples`."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command() -> Callable[..., str]:
    """Runs the wheel's `karlin`, and gives its output."""
    program = Path(sysconfig.get_path("scripts"), "karlin")
    return lambda *words: subprocess.check_output(
        [program, *map(str, words)], encoding="utf-8"
    )
