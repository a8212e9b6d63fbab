"""A comparison for a paper: a LaTeX table that needs no package, and figures as SVG and PDF."""

import io
import re
import warnings
from collections.abc import Mapping
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from hoverpilot.common.files import write_atomic
from hoverpilot.reports import drawing, phrases
from hoverpilot.reports.comparison import Comparison

TABLE, FIGURES = "table.tex", "figures"
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#{}"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"$\backslash$",
    "~": r"\~{}",
    "^": r"\^{}",
    "_": r"\_\allowbreak{}",
    "×": r"$\times$",
}


def write_table(out: Path, compared: Comparison) -> Path:
    lines = [
        r"{\small\setlength{\tabcolsep}{3pt}",
        r"\begin{tabular}{@{}p{0.32\linewidth}rrrrl@{}}",
        r"\hline",
        r"Design & Runs & Score & Effect & 95\% interval & Reading \\",
        r"\hline",
    ]
    for design in (compared.reference, *compared.effects):
        seeds = design.seeds(compared.ranked_by, compared.metric)
        spread = rf" \pm {np.std(seeds, ddof=1):.1f}" if len(seeds) > 1 else ""
        score = f"${np.mean(seeds):.1f}{spread}$" if design in compared.scored else ""
        name = rf"\raggedright {{{_escaped(design.name)}}}"
        cells = [name, str(len(seeds)), score, "", "", "baseline"]
        if effect := compared.effects.get(design):
            ends = phrases.interval(compared, effect)
            interval = f"$[{', '.join(ends)}]$" if ends else ""
            cells[3:] = (
                f"${phrases.points(compared, effect.effect):+z.1f}$",
                interval,
                compared.reading(design),
            )
        lines.append(" & ".join(cells) + r" \\")
    note = (
        "% Score is the mean and standard deviation over runs. Effect is the difference from the baseline.\n"
        "% A term that was switched together with others has no score of its own.\n"
        "% All the intervals hold together."
    )
    write_atomic(out / TABLE, "\n".join([note, *lines, r"\hline", r"\end{tabular}}", ""]))
    return out / TABLE


def _escaped(name: str) -> str:
    def spelt(character: str) -> str:
        if character.isascii():
            return _ESCAPES.get(character, character if character.isprintable() else " ")
        # XeTeX and LuaTeX have \Uchar, and take any letter. pdfTeX would stop at one that it lacks.
        return _ESCAPES.get(character, rf"\ifdefined\Uchar {character}\else(U+{ord(character):04X})\fi{{}}")

    return re.sub(r"\.(?=[a-z])", r".\\allowbreak{}", "".join(map(spelt, name)))


def write_figures(out: Path, figures: Mapping[str, Figure]) -> Path:
    for name, figure in figures.items():
        write_atomic(out / FIGURES / f"{name}.svg", drawing.svg(figure))
        pdf = io.BytesIO()
        with matplotlib.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():  # journals refuse type 3
            warnings.filterwarnings("ignore", "Glyph .* missing")
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        write_atomic(out / FIGURES / f"{name}.pdf", pdf.getvalue())
    return out / FIGURES
