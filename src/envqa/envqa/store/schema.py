"""The file format. `PRAGMA user_version` is its number, and `migration` has the way here from earlier ones."""

from envqa.store import trouble

APPLICATION_ID = 0x456E5141  # "EnQA"
FORMAT_VERSION = 4
KNOWN_FORMATS = (2, 4)
PAGE_SIZE = 4096
# From SQLite's file format: a long row keeps at least so much in its table's page, and the rest in pages of its own.
_LEAST_IN_PAGE = (PAGE_SIZE - 12) * 32 // 255 - 23
_IN_OWN_PAGE = PAGE_SIZE - 4

QUARTER = 900 * 10**9  # the narrowest bucket of the totals. Every time zone is a whole number of these from UTC.
IS_LATE = f"first_start / {QUARTER} != start / {QUARTER}"  # an episode's first step is in another bucket than its start
OWNER = "run INTEGER NOT NULL DEFAULT 0, lane INTEGER NOT NULL DEFAULT 0"  # the columns that say whose a record is

SCHEMA = f"""
-- A robot's runs that lie on one clock. Lane 0 also has the records of no known run.
CREATE TABLE lanes (lane INTEGER PRIMARY KEY, robot TEXT NOT NULL, line INTEGER NOT NULL, UNIQUE (robot, line));
-- A run that was forgotten loses its id and its places, which are JSON. `recency` is its start or, without a date, just
-- after all that the memory had when it was `stored`, by the wall clock.
CREATE TABLE runs (
    run INTEGER PRIMARY KEY, id TEXT UNIQUE, start INTEGER NOT NULL, "end" INTEGER NOT NULL, medium TEXT NOT NULL,
    origin INTEGER NOT NULL, lane INTEGER NOT NULL REFERENCES lanes, recency INTEGER NOT NULL,
    stored INTEGER NOT NULL, checksum INTEGER NOT NULL, places TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX runs_by_lane ON runs (lane, recency);
CREATE INDEX runs_by_recency ON runs (recency);
-- When each source was heard, where `loss` is empty, and otherwise what is missing from it
CREATE TABLE coverage (
    serial INTEGER PRIMARY KEY, source TEXT NOT NULL, shows TEXT NOT NULL, start INTEGER NOT NULL,
    "end" INTEGER NOT NULL, loss TEXT NOT NULL, count INTEGER NOT NULL, number INTEGER NOT NULL, {OWNER},
    UNIQUE (run, source, shows, loss, number)
);
CREATE INDEX coverage_by_kind ON coverage (shows, lane, "end");

CREATE TABLE episodes (
    id TEXT PRIMARY KEY, start INTEGER NOT NULL, "end" INTEGER,
    task TEXT NOT NULL DEFAULT '', label TEXT NOT NULL DEFAULT '',
    scene TEXT NOT NULL DEFAULT '', renderer TEXT NOT NULL DEFAULT '',
    -- 0 while the episode is known only from the steps that name it
    announced INTEGER NOT NULL,
    -- what "latest" goes by: the start or, without a date, its run's or the time of import
    recency INTEGER NOT NULL,
    -- of its first and last top-level steps, if it has any
    first_start INTEGER, last_end INTEGER, last_outcome TEXT, last_reason TEXT,
    {OWNER},
    -- the latest time at which it is known to lack a top-level step
    cut INTEGER
);
CREATE INDEX episodes_by_run ON episodes (run);
CREATE INDEX episodes_by_start ON episodes (start);
CREATE INDEX episodes_by_lane ON episodes (lane, start) WHERE lane != 0;
CREATE INDEX episodes_by_recency ON episodes (recency);
CREATE INDEX episodes_by_task ON episodes (task, start);
CREATE INDEX episodes_by_label ON episodes (label, recency);
CREATE INDEX episodes_announced ON episodes (start) WHERE announced;
CREATE INDEX episodes_open ON episodes (start) WHERE "end" IS NULL;
CREATE INDEX episodes_in_doubt ON episodes (start) WHERE last_outcome IS NOT 'succeeded';
CREATE INDEX episodes_late ON episodes (start) WHERE {IS_LATE};

CREATE TABLE names (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (kind, name));

-- `args` is JSON
CREATE TABLE steps (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, action TEXT NOT NULL, args TEXT NOT NULL,
    start INTEGER NOT NULL, "end" INTEGER, outcome TEXT NOT NULL, reason TEXT NOT NULL,
    episode TEXT NOT NULL, parent_id TEXT NOT NULL, source TEXT NOT NULL, sequence INTEGER NOT NULL,
    {OWNER}
);
CREATE INDEX steps_by_start ON steps (start);
CREATE INDEX steps_by_lane ON steps (lane, start) WHERE lane != 0;
CREATE INDEX steps_by_episode ON steps (episode, start);
CREATE INDEX steps_by_parent ON steps (parent_id, start) WHERE parent_id != '';
CREATE INDEX steps_by_source ON steps (source, sequence) WHERE sequence > 0;
CREATE INDEX steps_of_trouble ON steps (start) WHERE {trouble.IN_REASON};
CREATE INDEX steps_failed ON steps (lane, {trouble.ENDED}, start) WHERE {trouble.IS_FAILURE};
CREATE INDEX steps_by_action ON steps (lane, action, parent_id = '', start);
CREATE INDEX steps_by_outcome ON steps (outcome, start, serial, lane, parent_id) WHERE outcome != 'succeeded';
CREATE INDEX steps_by_mishap ON steps (lane, action, outcome, start) WHERE outcome != 'succeeded';
-- Each argument of each step, with all that is needed to filter, count and time it. `slot` is `min(position, 2)`.
CREATE TABLE mentions (
    lane INTEGER NOT NULL, name TEXT NOT NULL, action TEXT NOT NULL, slot INTEGER NOT NULL, top_level INTEGER NOT NULL,
    start INTEGER NOT NULL, serial INTEGER NOT NULL, position INTEGER NOT NULL, arity INTEGER NOT NULL,
    outcome TEXT NOT NULL, length INTEGER, PRIMARY KEY (lane, name, action, slot, top_level, start, serial, position)
) WITHOUT ROWID;
CREATE INDEX mentions_in_mishaps ON mentions (lane, name, action, slot, top_level, start, serial, outcome)
WHERE outcome != 'succeeded';

CREATE TABLE sightings (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, type TEXT NOT NULL,
    object_id TEXT NOT NULL, place TEXT NOT NULL, states TEXT NOT NULL, attributes TEXT NOT NULL,
    episode TEXT NOT NULL, image_id TEXT NOT NULL, box TEXT, {OWNER}
);
CREATE INDEX sightings_by_stamp ON sightings (stamp);
CREATE INDEX sightings_by_type ON sightings (type, stamp, serial, lane);
CREATE INDEX sightings_by_object ON sightings (object_id, stamp);
CREATE INDEX sightings_by_episode ON sightings (episode, stamp);
CREATE INDEX sightings_by_episode_and_type ON sightings (episode, type, stamp);
CREATE INDEX sightings_by_place ON sightings (place, type, object_id, stamp);

CREATE TABLE frames (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, camera TEXT NOT NULL,
    episode TEXT NOT NULL, {OWNER}
);
CREATE INDEX frames_by_stamp ON frames (stamp);
CREATE INDEX frames_by_episode ON frames (episode, stamp);
-- The padding fills the part of a row that SQLite moves between pages, and leaves stale copies of.
CREATE TABLE pixels (frame INTEGER PRIMARY KEY REFERENCES frames, padding BLOB NOT NULL, jpeg BLOB NOT NULL);
-- For searching: what an image-text model made of a frame and of its parts
CREATE TABLE vectors (
    frame INTEGER NOT NULL REFERENCES frames, model TEXT NOT NULL, padding BLOB NOT NULL, data BLOB NOT NULL,
    UNIQUE (frame, model)
);

CREATE TABLE poses (
    serial INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL,
    yaw REAL NOT NULL, frame_id TEXT NOT NULL, episode TEXT NOT NULL, place TEXT NOT NULL, jumped INTEGER NOT NULL,
    {OWNER}, source TEXT NOT NULL DEFAULT '', UNIQUE (stamp, lane, frame_id, x, y, yaw)
);
CREATE INDEX poses_by_lane ON poses (lane, stamp) WHERE lane != 0;
CREATE INDEX poses_by_episode ON poses (episode, stamp);

CREATE TABLE notes (
    serial INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, text TEXT NOT NULL, level TEXT NOT NULL,
    source TEXT NOT NULL, count INTEGER NOT NULL DEFAULT 1, repeats INTEGER, {OWNER},
    UNIQUE (stamp, lane, source, text)
);
CREATE INDEX notes_by_level ON notes (level, lane, stamp, serial, source, count);
CREATE INDEX notes_repeated ON notes (stamp) WHERE repeats NOT NULL;
CREATE INDEX notes_of_trouble ON notes (stamp, serial, lane) WHERE {trouble.IN_LINE};

CREATE TABLE signals (
    signal INTEGER PRIMARY KEY, name TEXT NOT NULL, topic TEXT NOT NULL, kind TEXT NOT NULL, quantity TEXT NOT NULL,
    part TEXT NOT NULL, unit TEXT NOT NULL, UNIQUE (name, topic, kind)
);
-- `data` is as in `blocks.py`. A number's extremes and mean let a long period be answered without reading it.
CREATE TABLE readings (
    serial INTEGER PRIMARY KEY, signal INTEGER NOT NULL REFERENCES signals, start INTEGER NOT NULL,
    "end" INTEGER NOT NULL, least REAL, greatest REAL, mean REAL, {OWNER}, data BLOB NOT NULL,
    UNIQUE (signal, lane, start)
);
CREATE INDEX readings_by_start ON readings (start);
-- See `outlines.py`. The signal 0 stands for the poses, and a day and a quarter go by their first stamps.
CREATE TABLE outlines (
    lane INTEGER NOT NULL, signal INTEGER NOT NULL, day INTEGER NOT NULL, kind TEXT NOT NULL, data BLOB NOT NULL,
    UNIQUE (lane, signal, day, kind)
);
CREATE TABLE stale (
    serial INTEGER PRIMARY KEY, lane INTEGER NOT NULL, signal INTEGER NOT NULL, quarter INTEGER NOT NULL,
    UNIQUE (lane, signal, quarter)
);

CREATE TABLE maps (
    serial INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, frame_id TEXT NOT NULL, resolution REAL NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, yaw REAL NOT NULL, {OWNER}, png BLOB NOT NULL, UNIQUE (stamp, lane)
);

-- What a model worked out about one episode's frames
CREATE TABLE derived (model TEXT NOT NULL, episode TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (episode, model));

-- What was forgotten, and so is never stored again. The blobs are digests of names.
CREATE TABLE forgotten (
    serial INTEGER PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL, episode BLOB, camera TEXT,
    wiped INTEGER NOT NULL DEFAULT 0, run INTEGER, lane INTEGER, reach INTEGER
);
CREATE TABLE forgotten_steps (
    id BLOB PRIMARY KEY, until INTEGER, source BLOB NOT NULL, sequence INTEGER NOT NULL
) WITHOUT ROWID;

-- When a message was published, by its publisher's clock, and when it was first heard, on the timeline
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, published INTEGER NOT NULL UNIQUE, heard INTEGER NOT NULL);

-- The totals let a question about a year be answered without reading the year. They are of each action or task, and
-- under an empty blob of all, in the day, the hour and the quarter of an hour that begin at `bucket`.
-- The `timed` ones have a clock and an end, and the last three columns are of their lengths.
CREATE TABLE totals (
    kind TEXT NOT NULL, width INTEGER NOT NULL, lane INTEGER NOT NULL, name TEXT NOT NULL, bucket INTEGER NOT NULL,
    top_level INTEGER NOT NULL, outcome TEXT NOT NULL, count INTEGER NOT NULL, timed INTEGER NOT NULL,
    duration INTEGER NOT NULL, shortest INTEGER, longest INTEGER,
    PRIMARY KEY (kind, width, lane, name, bucket, top_level, outcome)
) WITHOUT ROWID;
-- What a transaction has still to add to the totals, or with a negative count to take from them
CREATE TABLE changes (kind, lane, name, quarter, top_level, outcome, count, duration, shortest, longest);
-- Each place in which an object has been seen
CREATE TABLE sighted (
    type TEXT NOT NULL, object_id TEXT NOT NULL, place TEXT NOT NULL, PRIMARY KEY (type, object_id, place)
) WITHOUT ROWID;
"""


def padding_before(data: bytes) -> int:
    """So many bytes leave the data wholly in pages of its own, which deleting it zeroes."""
    return _LEAST_IN_PAGE + -len(data) % _IN_OWN_PAGE
