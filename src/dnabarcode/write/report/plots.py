"""Plots in the style of the pages."""

import io
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from dnabarcode.arrays import Array
from dnabarcode.write.report.parts import COLOURS, Colour, Plot

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INK = "#3d4752"
_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.parse_math": False,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "xtick.color": _INK,
    "ytick.color": _INK,
    "axes.edgecolor": COLOURS["grey"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#edf0f3",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "barcode",
}


def plot(caption: str, draw: Callable[[Axes], object], size: tuple[float, float] = (11.8, 3.8)) -> Plot:
    """Draw on fresh axes, `size` inches wide and high. Labelled artists get a legend above."""
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _STYLE]):
        figure = Figure(figsize=size, layout="constrained")
        axes = figure.subplots()
        draw(axes)
        if labels := axes.get_legend_handles_labels()[1]:
            axes.legend(
                loc="lower left", bbox_to_anchor=(0, 1.01), ncols=len(labels), borderaxespad=0, handletextpad=0.3
            )
        figure.savefig(svg := io.BytesIO(), format="svg", dpi=170, metadata={"Date": None, "Creator": None})
    return Plot(caption, svg.getvalue())


def cloud(axes: Axes, x: Array, y: Array, area: Array | float, colour: Colour, marker: str, label: str) -> None:
    """Any number of marks, drawn as pixels so that the page stays small. Their shape tells what their colour does."""
    style: dict[str, Any] = {"color": COLOURS[colour], "marker": marker, "linewidths": 0}
    axes.scatter(x, y, area, alpha=0.6, rasterized=True, clip_on=False, **style)
    axes.scatter([], [], 45, label=label, **style)
