"""Charts as SVG. Each has its own background, so it can be read on a light page or a dark one."""

import math
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree as ET

WIDTH = 900
BLUE = "#8490dc"
PALETTE = ("#e0852b", "#2f9e6e", "#c8507f", "#2aa3c2", "#7a55c2")

_INK, _FAINT, _LINE = "#191c27", "#5f6579", "#e0e2ea"
_LEFT, _RIGHT, _TOP, _PLOT = 76, 16, 44, 150
_LONGEST_LABEL = 30
_LETTER = 0.56  # the mean width of one, in ems


def bars(title: str, items: Sequence[tuple[str, int]], colours: Mapping[str, str] | None = None) -> str:
    """Upright bars. Long labels are slanted."""
    slot = min(48.0, (WIDTH - _LEFT - _RIGHT) / len(items))
    longest = max(len(_label(name)) for name, _ in items) * 11 * _LETTER
    slanted = longest > slot
    base = _TOP + _PLOT
    chart = _chart(title, base + (round(longest * 0.87) + 20 if slanted else 28))
    step = _tick_step(max(count for _, count in items))
    ceiling = step * math.ceil(max(count for _, count in items) / step)
    for tick in range(0, ceiling + 1, step):
        y = base - _PLOT * tick / ceiling
        _add(chart, "path", d=f"M{_LEFT} {y:.1f}h{slot * len(items):.1f}", stroke=_LINE)
        _add(chart, "text", f"{tick:,}", x=_LEFT - 6, y=y + 4, fill=_FAINT, text_anchor="end")
    labels = _add(chart, "g", text_anchor="end" if slanted else "middle")
    for index, (name, count) in enumerate(items):
        x, height = _LEFT + slot * (index + 0.5), _PLOT * count / ceiling
        fill = (colours or {}).get(name, BLUE)
        bar = _add(chart, "rect", x=x - slot * 0.4, y=base - height, width=slot * 0.8, height=height, fill=fill)
        _add(bar, "title", f"{name}: {count:,}")
        place = f"translate({x + 4:.1f} {base + 9})rotate(-60)" if slanted else f"translate({x:.1f} {base + 15})"
        _add(labels, "text", _label(name), transform=place)
    return ET.tostring(chart, "unicode")


def cloud(title: str, items: Sequence[tuple[str, int]]) -> str:
    """Words in alphabetical rows, each with an area that grows with its count."""
    most = max(count for _, count in items)
    rows: list[list[tuple[str, float]]] = [[]]
    for word, count in sorted(items):
        entry = _label(word), 11 + 33 * math.sqrt(count / most)
        if sum((len(text) + 1) * size * _LETTER for text, size in (*rows[-1], entry)) > WIDTH * 0.92:
            rows.append([])
        rows[-1].append(entry)
    heights = [max(size for _, size in row) + 6 for row in rows]
    chart = _chart(title, round(_TOP + sum(heights) + 12))
    for index, row in enumerate(rows):
        line = _add(chart, "text", x=WIDTH / 2, y=_TOP - 8 + sum(heights[: index + 1]), text_anchor="middle")
        for place, (word, size) in enumerate(row):
            _add(line, "tspan", f"{word} ", font_size=size, fill=PALETTE[(2 * index + place) % len(PALETTE)])
    return ET.tostring(chart, "unicode")


def grid(title: str, rows: Mapping[str, Mapping[str, int]], columns: Sequence[str]) -> str:
    """A table whose cells are shaded by their counts."""
    left, height = 220, 28
    width = (WIDTH - left - _RIGHT) / len(columns)
    most = max(count for row in rows.values() for count in row.values())
    chart = _chart(title, _TOP + 28 + height * len(rows))
    cells = _add(chart, "g", text_anchor="middle")
    for place, column in enumerate(columns):
        _add(cells, "text", _label(column), x=left + width * (place + 0.5), y=_TOP + 6)
    for index, (name, row) in enumerate(rows.items()):
        y = _TOP + 16 + height * index
        _add(chart, "text", _label(name), x=left - 10, y=y + 17, text_anchor="end")
        for place, column in enumerate(columns):
            x, count = left + width * place, row.get(column, 0)
            shade = f"{0.06 + 0.94 * count / most:.2f}"
            _add(cells, "rect", x=x, y=y, width=width - 2, height=height - 2, fill=BLUE, opacity=shade)
            _add(cells, "text", f"{count:,}" if count else "", x=x + width / 2, y=y + 17)
    return ET.tostring(chart, "unicode")


def _chart(title: str, height: int) -> ET.Element:
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {height}", "role": "img"}
    type_ = {"font-family": "system-ui, sans-serif", "font-size": "11", "fill": _INK}
    chart = ET.Element("svg", frame | type_ | {"aria-label": title})
    _add(chart, "rect", width=WIDTH, height=height, rx=8, fill="#fff")
    _add(chart, "text", title, x=16, y=24, font_size=14, font_weight=600)
    return chart


def _add(parent: ET.Element, tag: str, text: str = "", **attributes: str | float) -> ET.Element:
    spelled = {
        name.replace("_", "-"): value if isinstance(value, str) else f"{round(value, 1):g}"
        for name, value in attributes.items()
    }
    element = ET.SubElement(parent, tag, spelled)
    element.text = "".join(letter if letter.isprintable() else " " for letter in text)  # XML cannot hold the others
    return element


def _label(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


def _tick_step(most: int) -> int:
    """1, 2 or 5 times a power of ten, for at most five steps."""
    return next(step for power in range(20) for lead in (1, 2, 5) if 5 * (step := int(lead * 10**power)) >= most)
