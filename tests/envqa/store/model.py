"""A memory as plain lists, written from the documentation, and records that collide as often as they can."""

from dataclasses import replace

from hypothesis import strategies as st

from envqa.records import Episode, Frame, Note, Outcome, Pose, Sighting, Step

TIMES = st.integers(0, 12)
NAMES = st.sampled_from(["mug", "sink", "tür"])
ACTIONS = st.sampled_from(["Take", "Put"])
CAMERAS = st.sampled_from(["head", "wrist"])
EPISODE_IDS = st.sampled_from(["a", "b", "c"])
IN_EPISODE = EPISODE_IDS | st.just("")


@st.composite
def steps(draw, ids=st.sampled_from("stuvw")):  # noqa: B008
    start, outcome = draw(TIMES), draw(st.sampled_from(Outcome))
    return Step(
        id=draw(ids),
        action=draw(ACTIONS),
        args=tuple(draw(st.lists(NAMES, max_size=2))),
        start=start,
        end=None if outcome is Outcome.RUNNING else start + draw(st.integers(0, 3)),
        outcome=outcome,
        episode=draw(IN_EPISODE),
        parent_id=draw(st.sampled_from(["", "", "s"])),
        source=draw(st.sampled_from(["arm", "base"])),
        sequence=draw(st.integers(0, 2)),
    )


def frame(stamp, camera="head", episode="", jpeg=b"\xff\xd8"):
    return Frame(id=f"{camera}@{stamp}", stamp=stamp, camera=camera, episode=episode, jpeg=jpeg)


EPISODES = st.builds(
    lambda name, start, length, task: Episode(id=name, start=start, end=length and start + length, task=task),
    EPISODE_IDS,
    TIMES,
    st.none() | st.integers(1, 5),
    st.sampled_from(["", "tea", "tidy"]),
)
SIGHTINGS = st.builds(
    Sighting, id=st.sampled_from("klmn"), stamp=TIMES, type=NAMES, place=NAMES | st.just(""), episode=IN_EPISODE
)
FRAMES = st.builds(frame, TIMES, CAMERAS, IN_EPISODE)
POSES = st.builds(
    Pose, stamp=TIMES, x=st.sampled_from([0.0, 1.0]), y=st.just(0.0), episode=IN_EPISODE, place=NAMES | st.just("")
)
NOTES = st.builds(Note, stamp=TIMES, text=NAMES)
RECORDS = st.one_of(steps(), EPISODES, SIGHTINGS, FRAMES, POSES, NOTES)


def time_of(record):
    return record.start if isinstance(record, Step | Episode) else record.stamp


def key_of(record):
    if isinstance(record, Pose):
        return Pose, record.stamp, record.x
    return record if isinstance(record, Note) else (type(record), record.id)


class Model:
    def __init__(self):
        self.rows = {}  # in the order of first writing
        self.announced = set()

    def all(self, kind):
        return sorted((row for row in self.rows.values() if isinstance(row, kind)), key=time_of)

    def everything(self):
        return [row for kind in (Episode, Step, Sighting, Frame, Pose, Note) for row in self.all(kind)]

    def write(self, record):
        """Whether it was new."""
        old = self.rows.get(key_of(record))
        if isinstance(record, Episode):
            return self._episode(record, old)
        if isinstance(record, Step):
            self._imply_episode(record)
        if isinstance(record, Frame | Pose):
            record = replace(record, episode=record.episode or self._episode_at(record.stamp))
        if old is None or isinstance(record, Sighting) or (isinstance(record, Step) and supersedes(record, old)):
            self.rows[key_of(record)] = record
        elif isinstance(record, Pose) and record.place:  # a new robot file names it anew
            self.rows[key_of(record)] = replace(old, place=record.place)
        return old is None

    def _imply_episode(self, step):
        if step.episode and step.episode not in self.announced:
            end = step.start if step.end is None else step.end
            old = self.rows.get((Episode, step.episode), Episode(id=step.episode, start=step.start, end=end))
            self.rows[Episode, step.episode] = replace(old, start=min(old.start, step.start), end=max(old.end, end))

    def _episode(self, episode, old):
        new = episode.id not in self.announced
        self.announced.add(episode.id)
        if not new and old.end is not None and episode.end is None:
            episode = old
        self.rows[key_of(episode)] = episode
        left_open = {other.id for other in self.all(Episode) if other.end is None and other.start < episode.start}
        for row in self.all(Frame | Pose):
            after = episode.end is not None and row.stamp > episode.end
            if after and row.episode == episode.id:
                self.rows[key_of(row)] = replace(row, episode="")
            elif not after and row.stamp >= episode.start and row.episode in {"", *left_open}:
                self.rows[key_of(row)] = replace(row, episode=episode.id)
        return new

    def _episode_at(self, stamp):
        begun = [episode for episode in self.all(Episode) if episode.id in self.announced and episode.start <= stamp]
        return begun[-1].id if begun and (begun[-1].end is None or stamp <= begun[-1].end) else ""


def supersedes(new, old):
    if new.source != old.source or new.sequence != old.sequence:
        return new.source != old.source or new.sequence > old.sequence
    return new.outcome is not Outcome.RUNNING or old.outcome is Outcome.RUNNING or new.start > old.start
