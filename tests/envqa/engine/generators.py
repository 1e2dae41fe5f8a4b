"""Random memories, and random queries about them as JSON."""

from datetime import datetime

from envqa.query.codec import read_query
from envqa.query.queries import Aspect
from envqa.query.sources import IncidentKind
from envqa.records import Episode, InputError, Note, Outcome, Pose, Sighting, Step
from envqa.records.stamps import iso_datetime

SECOND = 10**9
# Berlin's clocks go forward on the last Sunday of March, and back on the last of October.
BEGINNINGS = ["2026-03-27T21:00+01:00", "2026-03-28T22:00+01:00", "2026-10-24T22:00+02:00", "2026-10-25T01:00+02:00"]
PLACES, THINGS, TASKS = ["hall", "lab", "ward_3"], ["cup", "towel", "valve_3"], ["round", "restock", "tidy up"]
ACTIONS = {"navigate_to": [PLACES], "inspect": [THINGS], "pick": [THINGS], "deliver": [THINGS, PLACES], "beep": []}
OUTCOMES, LEVELS = [str(outcome) for outcome in Outcome], ["info", "warn", "error", "fatal"]
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
COMMON_FIELDS = ["name", "start", "episode", "task", "place", "hour", "day", "weekday", "week", "month"]
OWN_FIELDS = {
    "steps": ["end", "outcome", "reason", "action", "action", "object", "target"],
    "tasks": ["end", "outcome", "reason"],
    "sightings": ["object"],
    "log_lines": ["level", "node"],
}


def memory(rng, episodes, most_steps):
    clock = int(iso_datetime(rng.choice(BEGINNINGS)).timestamp()) * SECOND
    records = []

    def step(start, length, episode, parent=""):
        action = rng.choice(list(ACTIONS))
        outcome = Outcome(rng.choice(OUTCOMES + ["succeeded"] * 6 + ["failed"]))
        has_end = outcome != "running" and (outcome != "unknown" or rng.random() < 0.5)
        records.append(
            Step(
                id=f"s{len(records)}",
                action=action,
                args=tuple(map(rng.choice, ACTIONS[action])),
                start=start,
                end=start + length if has_end else None,
                outcome=outcome,
                reason=rng.choice(["", "too heavy", "no power"]) if outcome in ("failed", "cancelled") else "",
                episode=episode,
                parent_id=parent,
            )
        )
        return records[-1]

    for number in range(episodes):
        name, start = f"e{number}", clock
        clock += rng.choice([0, 0, 60]) * SECOND
        for _ in range(rng.randint(most_steps // 3 + 1, most_steps)):
            length = rng.choice([0, 10, 10, 20, 60, 600, 3600]) * SECOND
            parent = step(clock, length, name)
            if length and rng.random() < 0.25:
                for half in range(rng.randint(1, 2)):
                    step(clock + half * length // 2, length // 2, name, parent.id)
            moment = clock + rng.choice([0, length // 2])
            if rng.random() < 0.5:
                looks, place = tuple(rng.sample(["red", "small"], rng.randint(0, 2))), rng.choice([*PLACES, ""])
                seen = {"type": rng.choice(THINGS), "place": place, "attributes": looks, "episode": name}
                records.append(Sighting(id=f"v{len(records)}", stamp=moment, **seen))
            if rng.random() < 0.5 and length:
                records.append(
                    Pose(stamp=moment, x=rng.randint(0, 9), y=rng.randint(0, 9), episode=name, place=rng.choice(PLACES))
                )
            if rng.random() < 0.4:
                text = f"{rng.choice(['Low battery', 'Tür zu', '100% done'])} {len(records)}"
                records.append(Note(stamp=moment, text=text, level=rng.choice(LEVELS), source=rng.choice(["a", "b"])))
            clock += length + rng.choice([0, 0, 10, 1800]) * SECOND
        task, label = rng.choice([*TASKS, *TASKS, ""]), rng.choice(["", "", "nightly"])
        records.append(Episode(id=name, start=start, end=clock, task=task, label=label))
        clock += rng.choice([10, 3600, 8 * 3600, 30 * 3600]) * SECOND
    return records


class Queries:
    """Their times are mostly those at which something began or ended, since that is where mistakes show."""

    KINDS = ("steps",) * 6 + ("tasks",) * 2 + ("sightings", "poses", "log_lines")
    TYPES = ("select",) * 10 + ("compare", "compare", "combine", "in_order", "summary")
    MEASURES = ("records", "exists", "values", "values", "count", "count", "share", "every", "duration", "duration")
    MEASURES += ("age", "distance")

    def __init__(self, rng, records):
        self.rng = rng
        times = {getattr(r, name, None) for r in records for name in ("start", "end", "stamp")}
        self.stamps = sorted(times - {None}) or [0]
        self.now = self.iso(self.stamps[-1] + 3600 * SECOND)
        self.episodes = [r.id for r in records if isinstance(r, Episode)] or ["e0"]
        self.ids = [r.id for r in records if isinstance(r, Step)] or ["s0"]

    def valid(self):
        kind = self.rng.choice(self.TYPES)
        while True:
            query = getattr(self, kind)()
            try:
                read_query(query)
            except InputError:
                continue
            return query

    def plain(self):
        """Chance seldom leaves a query so plain that it takes a quick path, or meets a record at its anchor's edge."""
        field, kind = self.field("steps"), self.rng.choice(["sightings", "poses", "log_lines"])
        query, now = {"type": "select", "source": {"type": "steps"}}, {"now": self.now}
        for measure in ({"type": "values", "field": field}, {"type": "values", "field": "day"}, {"type": "duration"}):
            yield query | {"scope": now | self.some(since=(0.3, self.time)), "measure": measure}
        for side in ("before", "after"):
            yield query | {"source": {"type": kind}, "scope": now | {side: {"source": self.source("steps")}}}

    def some(self, **options):
        """Each option is a chance, and a way to make its value."""
        return {name.rstrip("_"): make() for name, (chance, make) in options.items() if self.rng.random() < chance}

    def one(self, *values):
        return lambda: self.rng.choice(values)

    def names(self, names):
        return lambda: sorted(set(self.rng.choices(names, k=self.rng.randint(1, 3))))

    @staticmethod
    def iso(stamp):
        return datetime.fromtimestamp(max(stamp, 0) // SECOND).astimezone().isoformat()

    def time(self):
        text = self.iso(self.rng.choice(self.stamps) + self.rng.choice([0, 0, 0, 1, -1, 7200]) * SECOND)
        return text[:10] if self.rng.random() < 0.2 else text

    def filters(self, kind):
        outcomes = (0.3, self.names([*OUTCOMES, "succeeded", "succeeded"]))
        return {
            "steps": {
                "actions": (0.4, self.names(list(ACTIONS))),
                "outcomes": outcomes,
                "object": (0.12, self.names(THINGS)),
                "involving": (0.1, self.names(THINGS + PLACES)),
                "trips": (0.1, self.one(True, False)),
                "has_object": (0.05, self.one(True)),
                "level": (0.3, self.one("top", "child", "any")),
                "ids": (0.03, self.names(self.ids)),
            },
            "tasks": {"names": (0.4, self.names(TASKS)), "outcomes": outcomes, "ids": (0.1, self.names(self.episodes))},
            "sightings": {
                "types": (0.4, self.names(THINGS)),
                "attributes": (0.3, self.names(["red", "small"])),
                "placed": (0.2, self.one(True)),
            },
            "log_lines": {
                "levels": (0.4, self.names(LEVELS)),
                "containing": (0.4, self.names(["BATTERY", "TÜR", "%", "_", "done"])),
            },
        }.get(kind, {})

    def source(self, kind=None):
        kind = kind or self.rng.choice(self.KINDS)
        source = {"type": kind} | self.some(**self.filters(kind))
        if kind == "steps" and self.rng.random() < 0.15:  # those whose arguments say where they went
            return {"type": kind, "actions": self.names(["navigate_to", "deliver"])()} | self.some(
                to=(0.5, self.names(PLACES))
            )
        return source

    def anchor(self):
        return {"source": self.source()} | self.some(position=(0.6, self.one(1, 1, 2, -2)))

    def scope(self):
        scope = self.some(
            episode=(0.15, self.one(*self.episodes[:3], "latest", "nightly")),
            since=(0.2, self.time),
            until=(0.2, self.time),
            at=(0.06, self.time),
            weekdays=(0.1, self.names([*WEEKDAYS, "saturday", "sunday", "sunday"])),
            place=(0.08, self.names(PLACES)),
            after=(0.1, self.anchor),
            before=(0.1, self.anchor),
            during=(0.06, self.anchor),
        )
        reach = 0.3 if scope.keys() & {"after", "before"} else 0
        return scope | self.some(reach=(reach, self.one("episode", "next"))) | {"now": self.now}

    def field(self, kind):
        return self.rng.choice(COMMON_FIELDS + 2 * OWN_FIELDS.get(kind, []))

    def values(self, kind):
        besides = self.names([*THINGS, *ACTIONS, *TASKS, "failed", "sunday", "23"])
        options = self.some(besides=(0.2, besides), absent=(0.3, self.one(True)))
        return {"type": "values", "field": self.field(kind)} | options

    def measure(self, kind, name=None):
        name = name or self.rng.choice(self.MEASURES)
        matching = (1, lambda: self.source(kind))
        options = {
            "exists": {"at_least": (0.3, self.one(0, 2, 3)), "at_most": (0.3, self.one(0, 1, 2, 5))},
            "count": {"distinct": (0.3, lambda: self.values(kind))},
            "share": {"matching": matching, "weight": (0.4, self.one("duration"))},
            "every": {"matching": matching},
            "duration": {"stat": (0.7, self.one("mean", "min", "max", "each"))},
            "age": {"unit": (0.5, self.one("days"))},
        }
        return self.values(kind) if name == "values" else {"type": name} | self.some(**options.get(name, {}))

    def pick(self):
        end = self.rng.choice(["first", "last", "last", "longest", "shortest", "attempts"])
        return {"end": end} | self.some(count=(0.4, self.one(2, 3, 10)), skip=(0.2, self.one(1, 2)))

    def part(self, kind, measure):
        return {"type": "select", "source": self.source(kind), "scope": self.scope(), "measure": measure}

    def select(self):
        kind = self.rng.choice(self.KINDS)
        query = self.part(kind, self.measure(kind))
        query |= self.some(pick=(0.25, self.pick), group_by=(0.5, lambda: self.field(kind)))
        return query | self.some(
            across=(0.4 * ("group_by" in query), self.one("most", "least", "mean")),
            order=(0.25, self.one("ascending", "descending")),
            limit=(0.2, self.one(1, 2, 5)),
            above=(0.1, self.one(0, 1, 2, 50)),
        )

    def compare(self):
        kind, by = self.rng.choice(self.KINDS), self.rng.choice(["happened", "earlier", "later", "order", *[None] * 6])
        name = "exists" if by == "happened" else "records" if by else self.rng.choice(["count", "duration", "share"])
        measure = self.measure(kind, name)
        a, b = (self.part(kind, measure) | self.some(pick=(name == "records" or 0.1, self.pick)) for _ in "ab")
        by = by or self.rng.choice(["greater", "smaller", "is_greater", "is_smaller", "difference", "both"])
        return {"type": "compare", "a": a, "b": b, "by": by}

    def combine(self):
        kind = self.rng.choice(self.KINDS)
        measure = self.measure(kind, self.rng.choice(["exists", "values", "values"]))
        parts = [self.part(kind, measure) for _ in range(self.rng.randint(2, 3))]
        return {"type": "combine", "op": self.rng.choice(["and", "but_not"]), "parts": parts}

    def in_order(self):
        sources = [self.source(self.rng.choice(["steps", "steps", "tasks"])) for _ in range(self.rng.randint(2, 3))]
        return {"type": "in_order", "sources": sources, "scope": self.scope()}

    def summary(self):
        return {"type": "summary", "scope": self.scope()}


ODD = ["", " ", "_", "-", "%", "'", '"', "\x00", "ü", "名", "🤖", "a\nb", "3,4", "hand", "latest", "x" * 300, "=1+1"]
NAMES = [*ODD, *THINGS * 3, *PLACES * 3, "mug", "fridge", "tomato", "door", "dock", "ward_5", "sink", "towels"]
STATES = ["open", "closed", "docked", "charged", "empty", "full", "complete", "sliced", "water", "on", "", "名"]
VERBS = [
    *ACTIONS,
    *ODD,
    "PutObject",
    "PickupObject",
    "open_door",
    "dock",
    "collide",
    "spin",
    "move",
    "LoadDishwasher",
]
EXTREMES = ["1970-01-01T00:00Z", "1970-01-02", "1971-06-01", "2261-12-31T23:59:59", "2262-04-11T23:47:16.854775Z"]


def odd_memory(rng):
    """Odd names, and records that lack whatever may be lacking: a clock, a date, an episode or an end."""
    clock = rng.choice([-(10**15), 0, 1_774_000_000 * SECOND, 9_200_000_000 * SECOND])
    records = [Episode(id="e0", start=clock, task=rng.choice(NAMES))] * rng.randint(0, 1)
    for number in range(rng.randint(0, 14)):
        clock += rng.choice([0, SECOND, 900 * SECOND])
        name, own = rng.choice(NAMES), {"id": f"s{number}", "episode": rng.choice(["", "e0", "e0"])}
        step = {"action": rng.choice(VERBS), "args": tuple(rng.choices(NAMES, k=rng.randint(0, 3))), "start": clock}
        ending = {"end": rng.choice([None, clock, clock + SECOND]), "reason": rng.choice(["", "stuck", name])}
        seen = {"place": rng.choice(NAMES), "states": (rng.choice(STATES),), "object_id": rng.choice(["", name])}
        choices = [
            Step(**own, **step, **ending, outcome=Outcome(rng.choice(OUTCOMES)), source=rng.choice(["", "topic:/a"])),
            Step(**own, **step, end=clock + SECOND, parent_id=rng.choice(["", "", "s0"])),
            Step(**own, action=rng.choice(["dock", "undock", "open_door", "navigate_to"]), start=clock, end=clock),
            Sighting(**own, stamp=clock, type=name, attributes=(rng.choice(["colour:red", *ODD]),), **seen),
            Pose(stamp=clock, x=number, y=0, frame_id=rng.choice(["map", "odom"]), episode=own["episode"]),
            Note(stamp=clock, text=rng.choice(["stuck", name]), level=rng.choice(LEVELS), source="controller_server"),
        ]
        records.append(rng.choice(choices))
    return records


class AnyQueries(Queries):
    """Every type, field and source that the types accept."""

    KINDS = (*Queries.KINDS, "incidents", "spells")
    TYPES = (*Queries.TYPES, "state", "state", "state", "state", "verify", "mixture", "difference")
    MEASURES = (*Queries.MEASURES, "distance_to_goal")

    def summary(self):
        kinds = [{}, {"type": "story"}, {"type": "story", "of": "stop"}]
        return super().summary() | self.rng.choice(kinds)

    def time(self):
        return self.rng.choice(EXTREMES) if self.rng.random() < 0.3 else super().time()

    def scope(self):
        scope = super().scope() if self.rng.random() < 0.7 else {}
        scope.pop("now", None)
        return scope | self.some(now=(0.5, self.time), place=(0.03, self.names(NAMES)), episode=(0.02, self.one(*ODD)))

    def filters(self, kind):
        names = self.names(NAMES)
        roles = dict.fromkeys(("to", "from", "near", "with", "hit", "break", "object", "involving"), (0.06, names))
        return super().filters(kind) | {
            "steps": roles | {"actions": (0.3, self.names(VERBS))},
            "sightings": {"types": (0.4, names), "attributes": (0.2, self.names(["red", *ODD]))},
            "log_lines": {"containing": (0.3, names)},
            "incidents": {"kinds": (0.7, self.names(list(IncidentKind))), "about": (0.2, names)},
            "spells": {"state": (1, self.one(*STATES, "docked", "open")), "subject": (0.5, names)},
        }.get(kind, {})

    def field(self, kind):
        return self.rng.choice(["reason", "end", *[super().field(kind)] * 10])

    def pick(self):
        return super().pick() | self.some(count=(0.05, self.one(100_000)), skip=(0.03, self.one(1_000_000)))

    def state(self):
        aspect = self.rng.choice([*Aspect, *["place", "contents", "condition", "members"] * 4])
        return {"type": "state", "aspect": str(aspect), "scope": self.scope()} | self.some(
            subject=(0.6, self.names(NAMES)),
            measure=(0.5, self.one("count", "exists", "none")),
            among=(0.5, self.names(STATES if aspect in ("condition", "members") else NAMES)),
            besides=(0.2, self.names(NAMES)),
            side=(0.05, self.one("near", "under")),
            edge=(0.3, self.one("beginning", "end")),
        )

    def verify(self):
        return {"type": "verify", "claim": self.rng.choice([self.select, self.combine, self.in_order])()}

    def mixture(self):
        parts = [self.rng.choice([self.select, self.state])() for _ in range(2)]
        if self.rng.random() < 0.5:
            return self.compare() | {"a": parts[0], "b": parts[0] | {"scope": self.scope()}}
        return {"type": "combine", "op": self.rng.choice(["and", "but_not", "not_since"]), "parts": parts}

    def difference(self):
        a, b = (
            self.part(self.rng.choice(self.KINDS), {"type": "values", "field": field}) | {"pick": self.pick()}
            for field in self.rng.choices(["start", "end"], k=2)
        )
        return {"type": "compare", "a": a, "b": b, "by": "difference"}
