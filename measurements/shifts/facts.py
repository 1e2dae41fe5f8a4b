"""The true values behind the questions' labels, from the generator's own signals and never from a bag.

A fact is a few words, such as `max speed`, `at battery collision` or `time_above left_temp 70`. A moment is a mark or a
time of day. A fact that ends in `> N` or `< N` is 1 or 0. A time is in seconds from the shift's start.
"""

from datetime import datetime, time

import numpy as np

from measurements.shifts.shift import TICK, Shift


def moment(shift: Shift, word: str) -> float:
    if word in shift.marks:
        return shift.marks[word]
    return (datetime.combine(shift.start, time.fromisoformat(word), shift.start.tzinfo) - shift.start).total_seconds()


def fact(shift: Shift, text: str) -> float:
    def tick(word: str) -> int:
        return round(moment(shift, word) / TICK)

    match text.split():
        case [*rest, ">", limit]:
            return float(fact(shift, " ".join(rest)) > float(limit))
        case [*rest, "<", limit]:
            return float(fact(shift, " ".join(rest)) < float(limit))
        case ["when", word]:
            return moment(shift, word)
        case ["span", start, end]:
            return moment(shift, end) - moment(shift, start)
        case ["logs", part]:  # lines with this level or node, or with these words joined by _
            lines = [fields for _, topic, fields in shift.messages if topic == "/rosout"]
            words = part.replace("_", " ")
            if part.isdigit():
                return sum(line["level"] == int(part) for line in lines)
            return sum(part == line["name"] or words in line["msg"].lower() for line in lines)
        case ["goals", action, *states]:
            lists = [fields["status_list"] for _, topic, fields in shift.messages if topic.startswith(f"/{action}/_")]
            return sum(str(goals[-1]["status"]) in (states or ["1"]) for goals in lists)
        case ["topics"]:
            return len(shift.types)
        case ["messages", name]:
            return sum(topic == name for _, topic, _ in shift.messages)
        case ["at", signal, word]:
            return float(shift.signals[signal][tick(word)])
        case ["change", signal, start, end]:
            return float(shift.signals[signal][tick(end)] - shift.signals[signal][tick(start)])
        case ["max" | "min" | "mean" as measure, signal, *window]:
            start, end = window or ("start", "end")
            return float(getattr(np, measure)(shift.signals[signal][tick(start) : tick(end) + 1]))
        case ["when_max" | "when_min" as measure, signal]:
            values = shift.signals[signal]
            return shift.first(values == (values.max() if measure == "when_max" else values.min()))
        case [measure, signal, limit] if measure.endswith(("_above", "_below")):
            values = shift.signals[signal]
            holds = values > float(limit) if measure.endswith("_above") else values < float(limit)
            match measure.partition("_")[0]:
                case "first":
                    return shift.first(holds)
                case "last":
                    return shift.last(holds)
                case "time":
                    return float(holds.sum() * TICK)
                case "times":
                    return int((np.diff(holds.astype(int), prepend=0) == 1).sum())
    raise ValueError(f"not a fact: {text}")
