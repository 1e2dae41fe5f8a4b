"""The page: one file that needs no other, and may fetch none."""

import base64
import hashlib
import re
import time
from pathlib import Path

import jinja2

from envqa import __version__
from envqa.english.render.phrasing import counted
from envqa.records.stamps import SECOND, has_clock, has_date, to_datetime
from envqa.report import words
from envqa.report.contents import contents_of
from envqa.report.subject import Subject

_OWN, _SHARED = Path(__file__).parent / "static", Path(__file__).parents[1] / "viewer" / "static"
_STYLES = (_SHARED / "theme.css", _SHARED / "uplot.min.css", _SHARED / "drawing.css", _OWN / "report.css")
_MODULES = (_SHARED / "dom.js", _SHARED / "draw-map.js", _SHARED / "draw-plots.js", _OWN / "report.js")


def page_of(subject: Subject, title: str) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_OWN),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters |= {"when": words.when, "clock": words.clock, "day": words.day, "lasting": words.length}
    templates.filters |= {"counted": counted}
    templates.tests |= {"timed": has_clock}
    style = _joined(*_STYLES)
    library = f"/*\n{_joined(_SHARED / 'uplot.LICENSE.txt')}*/\n{_joined(_SHARED / 'uplot.min.js')}"
    script = re.sub(r"^import .*\n", "", _joined(*_MODULES), flags=re.MULTILINE)  # they are now one module
    shares = subject.shares.values()
    dated = [stamp for share in shares if has_date(share.start) for stamp in (share.start, share.end)]
    return templates.get_template("report.html").render(
        vars(contents_of(subject)),
        title=title,
        period=words.stretch(min(dated), max(dated)) if dated else "",
        zone=_zone(dated),
        robots=list(dict.fromkeys(share.run.robot for share in shares if share.run.robot)),
        recorded=sum(share.end - share.start for share in shares if has_clock(share.start)),
        written=words.day(time.time_ns()),
        version=__version__,
        second=SECOND,
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; "
        f"script-src {_digest(library)} {_digest(script)}; base-uri 'none'; form-action 'none'",
        style=style,
        library=library,
        script=script,
    )


def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _zone(stamps: list[int]) -> str:
    """The reader may be in another. Over a change of the clocks, there are two."""
    offsets = dict.fromkeys(f"{to_datetime(stamp):%z}" for stamp in stamps)
    return " and ".join(f"UTC{offset[:3]}:{offset[3:5]}".removesuffix("+00:00") for offset in offsets)
