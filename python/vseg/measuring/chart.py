"""`counts.csv` as a chart."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vseg.measuring.intervals import DAY, IntervalCount, Intervals
from vseg.measuring.marks import shortened
from vseg.results import UNNAMED
from vseg.runs.lettering import SYSTEM_FONTS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANEL_SIZE = (6.0, 2.6)  # Inches.
MOST_TICKS, MOST_GAPS = 6, 120  # Bars are set apart only while they are wider than the gaps.
NO_CHART = "the chart of the counts needs matplotlib: pip install 'vseg[plot]'"


def write_chart(path: Path, rows: Sequence[IntervalCount], intervals: Intervals) -> None:
    if find_spec("matplotlib") is None:
        warnings.warn(NO_CHART, stacklevel=1)
        return
    from matplotlib import font_manager, style

    installed = font_manager.fontManager.ttflist
    fonts = sorted({font.name for font in installed if Path(font.fname).name in SYSTEM_FONTS})
    # Users' names are no formulas, and their own style must not send them through TeX.
    with style.context(["default", {"text.parse_math": False, "font.family": ["sans", *fonts]}]):
        draw_chart(rows, intervals).savefig(path)


def draw_chart(rows: Sequence[IntervalCount], intervals: Intervals) -> Figure:
    """A panel for each line and direction, with the classes stacked."""
    from matplotlib.figure import Figure

    panels: dict[tuple[str, str], dict[str | None, list[int]]] = {}
    for row in rows:
        panels.setdefault((row.line, row.direction), {}).setdefault(row.name, []).append(row.count)
    lines = len(panels) // 2
    figure = Figure((2 * PANEL_SIZE[0], lines * PANEL_SIZE[1] + 0.4), layout="constrained")
    grid = figure.subplots(lines, 2, sharex=True, sharey=True, squeeze=False)
    for axes, ((line, direction), counts) in zip(grid.flat, panels.items(), strict=True):
        total = sum(map(sum, counts.values()))
        axes.set_title(f"{shortened(line)}, {direction}: {total}", loc="left")
        _draw_bars(axes, counts, intervals.edges)
    highest = max(np.sum(list(counts.values()), axis=0).max() for counts in panels.values())
    edges = intervals.edges
    ticks = edges[1:-1] if len(edges) > 3 else edges[:-1]  # The outer two are seldom round.
    ticks = ticks[:: math.ceil(len(ticks) / MOST_TICKS)]
    grid[0, 0].set_xticks(ticks, _tick_labels(ticks, intervals))
    grid[0, 0].set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * max(highest, 1)))
    grid[0, 0].yaxis.get_major_locator().set_params(integer=True, nbins=5)
    clock = intervals.clock
    figure.supxlabel("Time of day" if clock else "Time from the start of the input", size="medium")
    figure.supylabel("Crossings", size="medium")
    return figure


def _draw_bars(axes: Axes, counts: dict[str | None, list[int]], edges: list[float]) -> None:
    tops = np.cumsum(list(counts.values()), axis=0)
    bars = [
        axes.stairs(top, edges, baseline=top - own, fill=True)
        for top, own in zip(tops, counts.values(), strict=True)
    ]
    if len(edges) <= MOST_GAPS:
        axes.vlines(edges[1:-1], 0, tops.max(), "white", linewidth=1.5)
    if any(counts):
        labels = [f"{shortened(name or UNNAMED)}: {sum(own)}" for name, own in counts.items()]
        axes.legend(bars, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    axes.spines[["top", "right"]].set_visible(False)


def _tick_labels(ticks: list[float], intervals: Intervals) -> list[str]:
    times = [timedelta(seconds=round(tick, 1)) for tick in ticks]
    if (clock := intervals.clock) is None:
        return [str(time).removesuffix("00000") for time in times]
    moments = [clock + time for time in times]
    form = "%H:%M:%S" if any(each.second for each in moments) else "%H:%M"
    form += "\n%Y-%m-%d" if ticks[-1] - ticks[0] >= DAY else ""
    return [each.strftime(form) for each in moments]
