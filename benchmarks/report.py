"""The table and the chart of benchmarks/compare."""
import math
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    setup: str
    row: str
    ours: float
    theirs: float
    target: float | None

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def is_met(self) -> bool:
        return self.target is None or self.ratio <= self.target


def duration(nanoseconds: float) -> str:
    scale, unit = next((pair for pair in ((1e9, "s"), (1e6, "ms"), (1e3, "µs")) if nanoseconds >= pair[0]), (1, "ns"))
    return f"{float(f'{nanoseconds / scale:.3g}'):g} {unit}"


def table(results: list[Result]) -> str:
    lines = ["| Setup | Row | jshmem | Peer | Ratio | Target |", "|---|---|--:|--:|--:|--:|"]
    for result in results:
        ratio = f"{result.ratio:.2f}" if result.is_met else f"**{result.ratio:.2f}**"
        target = "" if result.target is None else f"{result.target:.2f}"
        lines.append(f"| {result.setup} | {result.row} | {duration(result.ours)} | {duration(result.theirs)} | {ratio} | {target} |")
    return "\n".join(lines) + "\n"


def chart(results: list[Result]) -> str:
    """Draws each ratio as a bar from 1, on a logarithmic scale, and its target as a tick."""
    def x(ratio: float) -> int:
        return round(520 + 64 * math.log2(min(max(ratio, 1 / 32), 8)))

    height = 50 + 15 * len(results)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {height}" font-family="sans-serif" font-size="11">',
             f'<rect width="760" height="{height}" fill="white"/>',
             '<text x="8" y="14">jshmem\'s time as a share of its peer\'s. A tick marks the target.</text>']
    for mark in (0.05, 0.1, 0.25, 0.5, 1, 2, 4):
        parts.append(f'<path d="M{x(mark)} 38V{height - 6}" stroke="#ccc"/><text x="{x(mark)}" y="33" text-anchor="middle">{mark}</text>')
    for number, result in enumerate(results):
        y, (left, right) = 42 + 15 * number, sorted((x(1), x(result.ratio)))
        colour = "#2b7bba" if result.ratio <= 1 else "#d9661f"
        parts.append(f'<text x="8" y="{y + 9}">{result.setup}</text><text x="75" y="{y + 9}">{result.row}</text>'
                     f'<rect x="{left}" y="{y}" width="{max(1, right - left)}" height="10" fill="{colour}"/>')
        if result.target is not None:
            parts.append(f'<path d="M{x(result.target)} {y - 1}v12" stroke="black" stroke-width="2"/>')
    return "\n".join(parts) + "\n</svg>\n"


def publish(results: list[Result], docs: Path) -> None:
    page = docs / "performance.md"
    page.write_text(re.sub(r"(?m)^\| Setup \| Row .*\n(\|.*\n)*", table(results), page.read_text("utf-8")), "utf-8")
    (docs / "performance.svg").write_text(chart(results), "utf-8")
