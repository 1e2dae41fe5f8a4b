"""An `Inventory`: what a recording holds."""

from envqa.engine.context import Context
from envqa.engine.scopes import within
from envqa.engine.windows import Window, local_day, midnights
from envqa.query.queries import Inventory
from envqa.query.results import Cause, Result, UnknownError, listing
from envqa.query.sources import Runs
from envqa.records.stamps import has_date


def inventory(context: Context, query: Inventory, window: Window) -> Result:
    span, timeline = window.of_stamps(with_edge=False), context.timeline
    heard = [each for each in timeline.coverage(span, context.shown or ()) if each.loss is None]
    names = {each.source for each in heard} - {""}
    if query.of == "signals":
        names = {signal.name for signal in context.signals if signal.topic in names}
    elif query.of == "days":
        stretches = {(max(e.start, span.since or 0), min(e.end, (span.until or e.end + 1) - 1)) for e in heard}
        days = (day for start, end in stretches if has_date(start) for day in midnights(start, end)[:-1])
        names = {local_day(day).isoformat() for day in days}
    if not names:
        raise UnknownError(Cause.NO_CLOCK if heard and query.of == "days" else Cause.NOT_RECORDED)
    runs = within(context, Runs(), window).cited()
    return listing(query.of.removesuffix("s"), sorted(names), matched=len(names), evidence=runs)
