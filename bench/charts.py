"""SVG charts of the stored results. They have no background, and their colours are of middle
lightness, so that they read on light and on dark pages."""

from __future__ import annotations

import math
from html import escape

import scope
from jobs import Job, finished, side_by_side
from structure import coverage_at

WIDTH = 720
GREY = "#767d86"
COLOURS = ("#b8860b", "#2f81f7", "#2da44e", "#a371f7", "#e5534b", "#14a3a8")
GRID = f'stroke="{GREY}" stroke-opacity=".25"'
DASHED = 'stroke-dasharray="5 3"'


def svg(title: str, height: int, shapes: list[str]) -> str:
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
        f' viewBox="0 0 {WIDTH} {height}" role="img" font-family="sans-serif"'
        f' font-size="13" fill="{GREY}">'
    )
    return "\n".join([start, f"<title>{escape(title)}</title>", *shapes, "</svg>\n"])


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    """Words whose middle is at the height y."""
    return f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def line(style: str, *points: tuple[float, float]) -> str:
    path = " ".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in points)
    return f'<polyline points="{path}" fill="none" {style}/>'


def ticks(low: float, high: float) -> list[float]:
    """A few round numbers, the first and last of which enclose a range."""
    least = max(high - low, 0.01) / 8
    power = 10 ** math.floor(math.log10(least))
    step = next(power * m for m in (1, 2, 5, 10) if power * m >= least)
    return [n * step for n in range(int(low / step), int(high / step) + 2)]


def speed(jobs: list[Job]) -> str | None:
    """A bar for each workload."""
    results = finished(jobs)
    speeds = {
        ours.search: results[theirs].seconds / results[ours].seconds
        for theirs, ours in side_by_side(results)
    }
    if not speeds:
        return None
    left, right, top, pitch = 140, WIDTH - 50, 24, 24
    bottom = top + pitch * len(speeds)
    marks = ticks(0, max(1, *speeds.values()))

    def x(times: float) -> float:
        return left + (right - left) * times / marks[-1]

    shapes = []
    for mark in marks:
        shapes.append(line(GRID, (x(mark), top), (x(mark), bottom)))
        shapes.append(text(x(mark), bottom + 12, f"{mark:g}", "middle"))
    for row, (name, times) in enumerate(speeds.items()):
        y = top + pitch * (row + 0.5)
        shapes += [
            text(left - 8, y, name, "end"),
            line(f'stroke="{COLOURS[1]}" stroke-width="15"', (left, y), (x(times), y)),
            text(max(x(times), x(1)) + 6, y, f"{times:.1f}×"),
        ]
    title = "karlin's speed, in multiples of BLAST+'s"
    shapes += [
        line(f'stroke="{GREY}" {DASHED}', (x(1), top - 4), (x(1), bottom)),
        text(x(1), top - 13, "BLAST+", "middle"),
        text((left + right) / 2, bottom + 34, title, "middle"),
    ]
    return svg(title, bottom + 48, shapes)


def coverage(jobs: list[Job]) -> str | None:
    """A curve for each search, up to its last hit. Each of karlin's is solid, and shares its
    colour with the peer that follows it, which is dashed."""
    decades, steps = range(-2, 2), 20
    samples = [n / steps for n in range(decades[0] * steps, decades[-1] * steps + 1)]
    curves = {}
    for job in finished(jobs):
        points = scope.curve(job)
        last = math.log10(max(points[-1].errors, 10 ** samples[1]))
        powers = [p for p in samples if p < last] + [min(last, samples[-1])]
        curves[job] = [(p, coverage_at(points, 10**p * (1 + 1e-9))) for p in powers]
    if not curves:
        return None
    left, right, top, bottom = 60, WIDTH - 230, 12, 392
    shares = [share for curve in curves.values() for _, share in curve]
    marks = ticks(min(shares), max(shares))

    def x(power: float) -> float:
        return left + (right - left) * (power - decades[0]) / (len(decades) - 1)

    def y(share: float) -> float:
        return bottom - (bottom - top) * (share - marks[0]) / (marks[-1] - marks[0])

    shapes = []
    for power in decades:
        shapes.append(line(GRID, (x(power), top), (x(power), bottom)))
        shapes.append(text(x(power), bottom + 14, f"{10**power:g}", "middle"))
    for mark in marks:
        shapes.append(line(GRID, (left, y(mark)), (right, y(mark))))
        shapes.append(text(left - 6, y(mark), f"{mark:.2f}", "end"))
    for job, curve in curves.items():
        pair = jobs.index(job) // 2
        is_peer = job.who != "karlin"
        style = f'stroke="{COLOURS[pair]}" stroke-width="1.8" {DASHED * is_peer}'
        key = top + 36 + 56 * (len(COLOURS) - 1 - pair) + 20 * is_peer
        shapes += [
            line(style, *((x(power), y(share)) for power, share in curve)),
            line(style, (right + 18, key), (right + 47, key)),
            text(right + 54, key, f"{job.who} {job.search}"),
        ]
    across = text(-(top + bottom) / 2, 10, "coverage of the superfamily", "middle")
    shapes += [
        f'<g transform="rotate(-90)">{across}</g>',
        text((left + right) / 2, bottom + 36, "errors per query", "middle"),
    ]
    return svg("Coverage against errors per query on SCOPe", bottom + 50, shapes)
