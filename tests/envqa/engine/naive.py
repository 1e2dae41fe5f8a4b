"""docs/queries.md over plain lists. It shares nothing with the engine, and takes queries as JSON."""

import math
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import mean

from envqa.records import Episode, Note, Outcome, Pose, Sighting, Step
from envqa.records.stamps import iso_datetime

SECOND = 10**9
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
CALENDAR = ("hour", "day", "weekday", "week", "month")
TRIP, DELIVERY = "navigate_to", "deliver"
LISTED = {
    "steps": ("start", "end", "episode", "outcome", "reason", "name"),
    "tasks": ("start", "end", "episode", "outcome", "reason", "name"),
    "sightings": ("start", "episode", "place", "name"),
    "poses": ("start", "episode", "name"),
    "log_lines": ("start", "level", "node", "name"),
}
NAMED_BY = {
    ("steps", "action"): "actions",
    ("steps", "object"): "object",
    ("steps", "target"): "to",
    ("tasks", "task"): "names",
    ("sightings", "object"): "types",
}


class UnknownError(Exception):
    pass


class NoAnchorError(UnknownError):
    pass


class NotModelledError(Exception):
    """It takes a model of the world, such as where each thing was."""


class Record(dict):
    def __missing__(self, field):
        raise NotModelledError


def stamp(text):
    return int(iso_datetime(text).timestamp()) * SECOND


def calendar(start):
    moment = datetime.fromtimestamp(start // SECOND)
    day = moment.date()
    return {
        "hour": moment.hour,
        "day": str(day),
        "weekday": WEEKDAYS[day.weekday()],
        "week": str(day - timedelta(day.weekday())),
        "month": f"{day:%Y-%m}",
    }


def needed(value):
    if not value:
        raise UnknownError
    return value


def ended(record):
    return record["start"] if record["end"] is None else record["end"]


def seconds(record):
    return (record["end"] - record["start"]) / SECOND


def begun(record):
    return record.get("began", record["start"])


def is_during(record, anchor):
    if anchor["kind"] != "log_lines" and record["episode"] != anchor["episode"]:
        return False
    if (record["kind"], anchor["kind"]) == ("tasks", "steps"):
        return True
    is_open = anchor["kind"] == "steps" and anchor["end"] is None
    return anchor["start"] <= begun(record) and (is_open or begun(record) < max(ended(anchor), anchor["start"] + 1))


def is_own_task(record, anchor):
    return record["kind"] == "tasks" and anchor["kind"] != "log_lines" and record["episode"] == anchor["episode"]


def is_before(record, anchor):
    if record["kind"] == anchor["kind"] == "steps":
        return record["number"] < anchor["number"]
    shows_the_past = anchor["kind"] == "steps" and record["kind"] in ("sightings", "poses")
    return begun(record) < anchor["start"] + shows_the_past and not is_own_task(record, anchor)


def is_after(record, anchor):
    if record["kind"] == anchor["kind"] == "steps":
        return record["number"] > anchor["number"] and record["start"] >= ended(anchor)
    edge = max(ended(anchor), anchor["start"] + (anchor["kind"] != "steps"))
    return begun(record) >= edge and not is_own_task(record, anchor)


def follows(record, other):
    """By their starts."""
    if record["kind"] == other["kind"] == "steps":
        return record["number"] > other["number"]
    return begun(record) >= other["start"] + (other["kind"] != "steps") and not is_own_task(record, other)


class Naive:
    """A record is a dict of its fields. Ties in time are in the order of writing."""

    def __init__(self, records):
        def of(kind, time):
            return sorted((r for r in records if isinstance(r, kind)), key=lambda r: getattr(r, time))

        self.episodes = {e.id: e for e in of(Episode, "start")}
        steps = [self.step(step, number) for number, step in enumerate(of(Step, "start"))]
        self.tables = {"steps": steps}
        self.tables |= {
            "tasks": list(map(self.task, self.episodes.values())),
            "sightings": [
                self.record("sightings", s.stamp, s.episode, s.type, object=s.type, place=s.place, looks=s.attributes)
                for s in of(Sighting, "stamp")
            ],
            "poses": [
                self.record("poses", p.stamp, p.episode, p.place, place=p.place, point=(p.x, p.y))
                for p in of(Pose, "stamp")
            ],
            "log_lines": [
                self.record("log_lines", n.stamp, self.episode_at(n.stamp), n.text, level=n.level, node=n.source)
                for n in of(Note, "stamp")
            ],
        }
        for record in (*steps, *self.tables["tasks"], *self.tables["log_lines"]):
            if record.get("action") != "pick":
                record["place"] = record.get("target") or self.robots_place(record)

    def record(self, kind, start, episode, name, **fields):
        task = self.episodes[episode].task if episode else ""
        fields = {"kind": kind, "start": start, "end": None, "episode": episode, "task": task, "name": name} | fields
        return Record({key: None if value == "" else value for key, value in fields.items()} | calendar(start))

    def episode_at(self, moment):
        return next((e.id for e in self.episodes.values() if e.start <= moment <= e.end), "")

    def step(self, step, number):
        return self.record(
            "steps",
            step.start,
            step.episode,
            " ".join((step.action, *step.args)),
            number=number,
            id=step.id,
            end=step.end,
            outcome=step.outcome,
            reason=step.reason,
            action=step.action,
            args=step.args,
            object=step.args[0] if step.args else "",
            target=step.args[-1] if step.action in (TRIP, DELIVERY) else "",
            parent=step.parent_id,
        )

    def task(self, episode):
        first, last = (
            [s for s in self.tables["steps"] if s["episode"] == episode.id and not s["parent"]][n] for n in (0, -1)
        )
        name = episode.task or episode.label or episode.id
        ending = {
            "outcome": last["outcome"],
            "reason": last["reason"],
            "end": None if last["outcome"] == "running" else ended(last),
        }
        return self.record(
            "tasks", first["start"], episode.id, name, task=name, id=episode.id, began=episode.start, **ending
        )

    def robots_place(self, record):
        """By its last pose, or else by its last trip."""
        moment = ended(record) if record["kind"] == "steps" else record["start"]
        poses = [p for p in self.tables["poses"] if p["episode"] == record["episode"] and p["start"] <= moment]
        trips = [] if poses else self.trips_before(record)
        return poses[-1]["place"] if poses else trips[-1]["target"] if trips else None

    def trips_before(self, record):
        return [
            step
            for step in self.tables["steps"][: record.get("number")]
            if (step["episode"], step["action"], step["outcome"]) == (record["episode"], TRIP, "succeeded")
            and step["end"] <= record["start"]
        ]

    @staticmethod
    def place(record):
        if record.get("action", TRIP) != TRIP:
            raise NotModelledError
        return record["place"]

    def run(self, query):
        """The rows, or None for unknown. `may_be_unknown` is set where an absence needs a record that would show it."""
        self.may_be_unknown = False
        try:
            return getattr(self, query["type"])(query)
        except UnknownError:
            return None

    # Which records

    def fits(self, record, source):
        tests = {
            "type": lambda _: True,
            "level": lambda level: level == "any" or bool(record["parent"]) == (level == "child"),
            "actions": lambda names: record["action"] in names,
            "outcomes": lambda names: record["outcome"] in names,
            "ids": lambda names: record["id"] in names,
            "object": lambda names: record["object"] in names,
            "involving": lambda names: set(record["args"]) & set(names),
            "to": lambda names: record["target"] in names,
            "trips": lambda wanted: (record["action"] == TRIP) == wanted,
            "has_object": lambda _: record["object"] and record["action"] != TRIP,
            "names": lambda names: self.episodes[record["id"]].task in names,
            "types": lambda names: record["name"] in names,
            "attributes": lambda names: set(names) <= set(record["looks"]),
            "placed": lambda _: record["place"],
            "levels": lambda names: record["level"] in names,
            "containing": lambda texts: any(text.lower() in record["name"].lower() for text in texts),
        }
        return all(tests[name](value) for name, value in source.items())

    def in_period(self, source, period):
        records = [r for r in self.tables[source["type"]] if self.fits(r, source) and period(r)]
        if source["type"] == "steps" and "level" not in source:
            return [r for r in records if not r["parent"]] or records
        return records

    def bounds(self, scope):
        """Tests for the episode and the period, and for the anchors."""
        name, since, until = scope.get("episode"), scope.get("since", "1971-01-01"), scope.get("until", "2200-01-01")
        episode = name and needed([e.id for e in self.episodes.values() if name in (e.id, e.label, "latest")])[-1]
        since, until, tests = stamp(since), stamp(until), []

        def period(record):
            return episode in (None, record["episode"]) and since <= begun(record) < until

        def find(anchor):
            if anchor["source"]["type"] == "tasks" and "during" in scope and anchor is not scope["during"]:
                raise NotModelledError
            found = [r for r in self.in_period(anchor["source"], period) if all(test(r) for test in tests)]
            position = anchor.get("position", -1)
            if abs(position) > len(found):
                self.note_absence(anchor["source"], {})
                raise NoAnchorError
            return found[position - 1 if position > 0 else position]

        if "during" in scope:
            during = find(scope["during"])
            if during["kind"] == "tasks":  # all of it, wherever the period ends
                episode, since, until = during["episode"], 0, math.inf
            else:
                tests.append(lambda r: is_during(r, during))
        if "before" in scope:
            near = before = find(scope["before"])
            tests.append(lambda r: is_before(r, before))
        if "after" in scope:
            near = after = find(scope["after"])
            tests.append(lambda r: is_after(r, after))
        if scope.get("reach") == "episode":
            tests.append(lambda r: r["episode"] == near["episode"])
        return period, tests, near if scope.get("reach") == "next" else None

    def note_absence(self, source, scope):
        kind = source["type"]
        is_unheard = kind == "log_lines" and not self.tables[kind]
        is_unsure = (
            source.get("outcomes") == ["succeeded"] or "ids" in source or "at" in scope
        )  # an outcome may be lacking
        self.may_be_unknown |= kind in ("sightings", "poses") or is_unheard or is_unsure or "place" in scope

    def found(self, source, scope):
        period, tests, near = self.bounds(scope)
        if "during" in scope and source["type"] == "tasks" and scope["during"]["source"]["type"] == "steps":
            if scope.keys() & {"after", "before"}:
                raise NotModelledError
            period = lambda _: True  # noqa: E731
        records = [r for r in self.in_period(source, period) if all(test(r) for test in tests)]
        if near:
            records = self.next_to(near, source, scope, period, tests)
        if "at" in scope:
            at = stamp(scope["at"])
            past = [r for r in records if r["start"] <= at]
            records = [r for r in past if (r is past[-1] if r["end"] is None else r["end"] > at)]
        records = [r for r in records if r["weekday"] in scope.get("weekdays", WEEKDAYS)]
        if "place" in scope:
            records = [r for r in records if self.place(r) in scope["place"]]
        if not records:
            self.note_absence(source, scope)
        return records

    def next_to(self, anchor, source, scope, period, tests):
        if (
            anchor["kind"] != "steps"
            or anchor["parent"]
            or source.keys() - {"type", "outcomes"}
            or source["type"] != "steps"
        ):
            raise NotModelledError
        deeds = source if source.get("outcomes") == ["succeeded"] else {"type": "steps"}
        steps = [s for s in self.in_period(deeds | {"level": "top"}, period) if all(test(s) for test in tests)]
        steps = [s for s in steps if s["episode"] == anchor["episode"]]
        return [s for s in (steps[:1] if "after" in scope else steps[-1:]) if self.fits(s, source)]

    @staticmethod
    def picked(records, pick):
        end, skip = pick["end"], pick.get("skip", 0)
        if end == "attempts":
            if not records:
                raise NoAnchorError
            own = [r for r in records if r["kind"] == "tasks" or r["episode"] == records[-1]["episode"]]
            successes = [n for n, r in enumerate(own[:-1]) if r["outcome"] == "succeeded"]
            return own[successes[-1] + 1 if successes else 0 :]
        part = slice(skip, skip + pick.get("count", 1))
        if end in ("first", "last"):
            return records[part] if end == "first" else records[::-1][part][::-1]
        timed = [r for r in records if r["end"] is not None]
        needed(timed or skip or not records)
        return sorted(sorted(timed, key=seconds, reverse=end == "longest")[part], key=lambda r: r["start"])

    def chosen(self, query):
        records = self.found(query["source"], query.get("scope", {}))
        return self.picked(records, query["pick"]) if "pick" in query else records

    # Measures

    @staticmethod
    def values(records, measure, source):
        field = measure["field"]
        values = [r[field] for r in records if r[field] is not None]
        if field not in ("start", "end"):
            values = list(dict.fromkeys(values))
        if source["type"] == "sightings" and field in ("name", "object"):
            values.sort()
        if (
            field == "reason"
            and source["type"] == "steps"
            and not values
            and records
            and records[-1]["outcome"] == "failed"
        ):
            raise NotModelledError  # the log may give one
        needed(values or not records or measure.get("absent"))
        if measure.get("absent"):
            values = sorted(set(source[NAMED_BY[source["type"], field]]) - set(values))
        return [value for value in values if str(value) not in measure.get("besides", ())]

    def metres(self, records, query):
        """Over each two poses in a row that are both chosen, or within one unbroken run of the records."""
        if query["source"]["type"] == "poses":
            if "pick" in query and query["scope"].keys() & {"place", "weekdays"}:
                raise NotModelledError
            runs = [None]
        else:
            runs = []
            for r in records:
                is_joined = runs and r["episode"] == runs[-1][0] and r["start"] <= runs[-1][2]
                runs.append(
                    (*runs[-1][:2], max(runs.pop()[2], ended(r))) if is_joined else (r["episode"], r["start"], ended(r))
                )
        chosen = set(map(id, records))

        def holds(run, pose):
            return pose["episode"] == run[0] and run[1] <= pose["start"] <= run[2] if run else id(pose) in chosen

        legs = [
            math.dist(a["point"], b["point"])
            for a, b in pairwise(self.tables["poses"])
            if a["episode"] == b["episode"] and any(holds(run, a) and holds(run, b) for run in runs)
        ]
        return sum(needed(legs))

    def measured(self, records, query):
        source, measure = query["source"], query.get("measure", {"type": "records"})
        now = stamp(query["scope"]["now"])
        match measure["type"]:
            case "records":
                return [tuple(r[field] for field in LISTED[source["type"]]) for r in records]
            case "exists":
                return [(measure.get("at_least", 1) <= len(records) <= measure.get("at_most", math.inf),)]
            case "values":
                if measure["field"] in ("start", "end", "reason") or ("pick" in query and measure["field"] != "object"):
                    needed(records)
                return [(value,) for value in self.values(records, measure, source)]
            case "count":
                if "absent" in measure.get("distinct", ()):
                    self.measured(records, query | {"measure": measure["distinct"]})  # unknown where that is
                return [(len(self.values(records, measure["distinct"], source) if "distinct" in measure else records),)]
            case "every":
                others = [r for r in needed(records) if not self.fits(r, measure["matching"])]
                if others and "unknown" not in measure["matching"].get("outcomes", ["unknown"]):
                    needed(any(r["outcome"] != "unknown" for r in others))
                return [(not others,)]
            case "share":
                by_time = measure.get("weight") == "duration"
                weights = [(seconds(r) if by_time else 1, r) for r in records if not by_time or r["end"] is not None]
                part = sum(weight for weight, r in weights if self.fits(r, measure["matching"]))
                return [(100 * part / needed(sum(weight for weight, _ in weights)),)]
            case "duration":
                if "pick" in query:
                    records = [r | {"end": now} if r["outcome"] == "running" else r for r in records]
                timed = needed([r for r in records if r["end"] is not None])
                if (stat := measure.get("stat", "sum")) == "each":
                    return [(r["start"], r["name"], seconds(r)) for r in timed]
                return [({"sum": sum, "mean": mean, "min": min, "max": max}[stat](map(seconds, timed)),)]
            case "age":
                start = needed(records)[-1]["start"]
                if measure.get("unit") == "days":
                    then, today = (datetime.fromtimestamp(each // SECOND).date() for each in (start, now))
                    return [((today - then).days,)]
                return [((now - start) / SECOND,)]
            case "distance":
                return [(self.metres(records, query),)]

    def groups(self, records, query):
        field, measure = query["group_by"], query.get("measure", {"type": "records"})
        groups = {}
        for record in records:
            groups.setdefault(record[field], []).append(record)
        keys = list(groups)
        is_a_sum = measure["type"] in ("count", "duration", "distance") and measure.get("stat", "sum") == "sum"
        is_a_sum &= "absent" not in measure.get("distinct", ())
        if is_a_sum and query.get("across") in ("least", "mean"):
            listed = query["source"].get(NAMED_BY.get((query["source"]["type"], field)))
            if listed:
                keys += sorted(listed)
            elif field in ("action", "object", "target") and "pick" not in query:
                outcomes = query["source"].get("outcomes", ["succeeded"])
                if query["source"]["type"] == "steps" and {"failed", "cancelled"}.issuperset(outcomes):
                    attempts = {name: value for name, value in query["source"].items() if name != "outcomes"}
                    keys += [step[field] for step in self.found(attempts, query["scope"])]
            elif field in (*CALENDAR, "episode", "task") and "pick" not in query:
                if query["scope"].keys() & {"at", "reach"}:
                    raise NotModelledError
                anywhere = {name: value for name, value in query["scope"].items() if name != "place"}
                keys += [step[field] for step in self.found({"type": "steps"}, anywhere)]
        keys = list(dict.fromkeys(keys))
        if field in CALENDAR:
            keys.sort(key=WEEKDAYS.index if field == "weekday" else None)
        rows, blanks = [], []
        for key in keys:
            members = groups.get(key, [])
            try:
                rows += [(key, *row) for row in (self.measured(members, query) if members else [(0,)])]
            except UnknownError:
                blanks.append(key)
                rows.append((key, *[None] * (3 if measure.get("stat") == "each" else 1)))
        own = [row for row in rows if row[0] in groups]
        needed(not own or any(row[0] is not None for row in own))
        if len(blanks) == len(groups):
            self.measured(records[-1:], query)  # unknown, unless it makes something of no records
        return rows

    def select(self, query):
        try:
            records = self.chosen(query)
        except NoAnchorError:
            measure = query.get("measure", {"type": "records"})
            is_claim = measure["type"] == "exists" and measure.get("at_least", 1) and "group_by" not in query
            needed(is_claim and query["source"]["type"] in ("steps", "tasks"))
            return [(False,)]
        rows = self.groups(records, query) if "group_by" in query else self.measured(records, query)
        if across := query.get("across"):
            numbers = {key: round(number, 9) for key, number in rows if None not in (key, number)}
            best = (max if across == "most" else min)(numbers.values(), default=None)
            rows = [(best, key) for key, number in numbers.items() if number == best]
            rows = [(mean(needed(numbers).values()),)] if across == "mean" else rows
        if "order" in query:
            known = [row for row in rows if row[-1] is not None]
            known.sort(key=lambda row: row[-1], reverse=query["order"] == "descending")
            rows = known + [row for row in rows if row[-1] is None]
        return [(rows[0][0] > query["above"],)] if "above" in query else rows[: query.get("limit", 1000)]

    # The other queries

    def compare(self, query):
        """Without the columns that name the sides."""
        by, parts = query["by"], (query["a"], query["b"])
        if by in ("earlier", "later", "order"):
            first, second = (needed(self.chosen(part))[0] for part in parts)
            a, b = ((r["start"], r.get("number", 0) * (first["kind"] == second["kind"])) for r in (first, second))
            needed(a != b)
        elif by == "happened":
            found = {side: self.maybe(query[side]) for side in "ab"}
            sides = [side for side in "ab" if found[side]]
            if self.may_be_unknown:
                raise NotModelledError
            needed(sides or None not in found.values())
            return [(side,) for side in [side for side in sides if not self.is_childs(query[side])] or sides]
        else:
            a, b = (self.select(part)[0][-1] for part in parts)
        match by:
            case "difference":
                return [(a - b,)]
            case "both":
                return [(a,), (b,)]
            case "is_greater" | "is_smaller":
                return [(a > b if by == "is_greater" else a < b,)]
            case "order":
                return [("before" if a < b else "after",)]
        best = max(a, b) if by in ("greater", "later") else min(a, b)
        return [(side,) for side, value in (("a", a), ("b", b)) if value == best]

    def maybe(self, query):
        try:
            return self.select(query)[0][-1]
        except UnknownError:
            return None

    def is_childs(self, query):
        return any(record.get("parent") for record in self.chosen(query)[-1:])

    def combine(self, query):
        is_and = query["op"] == "and"
        if query["parts"][0]["measure"]["type"] != "values":
            first, *others = map(self.maybe, query["parts"])
            is_refuted = first is False or (not is_and) in others
            return [(not is_refuted and needed(None not in (first, *others)),)]
        first, *others = ([row[-1] for row in self.select(part | {"limit": None})] for part in query["parts"])
        return [(value,) for value in first if all((value in other) == is_and for other in others)]

    def in_order(self, query):
        if query["scope"].get("reach") == "next" or "at" in query["scope"]:
            raise NotModelledError
        last, parents = None, []
        for source in query["sources"]:
            try:
                records = self.found(source, query["scope"])
            except NoAnchorError:
                return [(False,)]
            if own := [r for r in records if last and r["id"] == last.get("parent") and r not in parents]:
                parents += own
            elif not (last := next((r for r in records if last is None or follows(r, last)), None)):
                return [(False,)]
        return [(True,)]

    def summary(self, query):
        steps = self.found({"type": "steps", "level": "top"}, query["scope"])
        tasks = self.found({"type": "tasks"}, query["scope"])
        actions = Counter(step["action"] for step in steps if step["outcome"] == "succeeded")
        names = Counter(filter(None, (self.episodes[task["id"]].task for task in tasks)))
        rows = [("outcome", str(outcome), sum(step["outcome"] == outcome for step in steps)) for outcome in Outcome]
        rows += [(of, *pair) for of, counts in (("action", actions), ("task", names)) for pair in counts.most_common(5)]
        return [*rows, ("task", None, len(tasks))] if steps else []
