"""The file format. `PRAGMA user_version` is the number of the last migration that a file has had."""

from envqa.store.triggers import TRIGGERS

APPLICATION_ID = 0x456E5141  # "EnQA"
PAGE_SIZE = 4096
# From SQLite's file format: a long row keeps at least so much in its table's page, and the rest in pages of its own.
_LEAST_IN_PAGE = (PAGE_SIZE - 12) * 32 // 255 - 23
_IN_OWN_PAGE = PAGE_SIZE - 4

_FORMAT_2 = """
CREATE TABLE episodes (
    id TEXT PRIMARY KEY, start INTEGER NOT NULL, "end" INTEGER,
    task TEXT NOT NULL DEFAULT '', label TEXT NOT NULL DEFAULT '',
    scene TEXT NOT NULL DEFAULT '', renderer TEXT NOT NULL DEFAULT '',
    -- 0 while the episode is known only from the steps that name it
    announced INTEGER NOT NULL,
    -- what "latest" goes by: the start or, without a clock, the time of import
    recency INTEGER NOT NULL,
    -- of its first and last top-level steps, if it has any
    first_start INTEGER, last_end INTEGER, last_outcome TEXT, last_reason TEXT
);
CREATE INDEX episodes_by_start ON episodes (start);
CREATE INDEX episodes_by_recency ON episodes (recency);
CREATE INDEX episodes_by_task ON episodes (task, start);
CREATE INDEX episodes_by_label ON episodes (label, recency);
CREATE INDEX episodes_announced ON episodes (start) WHERE announced;
CREATE INDEX episodes_open ON episodes (start) WHERE "end" IS NULL;
CREATE INDEX episodes_in_doubt ON episodes (start) WHERE last_outcome IS NOT 'succeeded';

-- Robots repeat themselves, so names are matched once in this small table and not on every step.
CREATE TABLE deeds (id INTEGER PRIMARY KEY, action TEXT NOT NULL, args TEXT NOT NULL, UNIQUE (action, args));
CREATE TABLE deed_args (
    name TEXT NOT NULL, position INTEGER NOT NULL, deed INTEGER NOT NULL REFERENCES deeds,
    PRIMARY KEY (name, position, deed)
) WITHOUT ROWID;
CREATE TABLE names (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (kind, name));

CREATE TABLE steps (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, deed INTEGER NOT NULL REFERENCES deeds,
    start INTEGER NOT NULL, "end" INTEGER, outcome TEXT NOT NULL, reason TEXT NOT NULL,
    episode TEXT NOT NULL, parent_id TEXT NOT NULL, source TEXT NOT NULL, sequence INTEGER NOT NULL
);
CREATE INDEX steps_by_start ON steps (start);
CREATE INDEX steps_by_episode ON steps (episode, start);
CREATE INDEX steps_by_parent ON steps (parent_id, start) WHERE parent_id != '';
CREATE INDEX steps_by_source ON steps (source, sequence) WHERE sequence > 0;
-- These hold all that is needed to filter, count and time, so that no row is read for that.
CREATE INDEX steps_by_deed ON steps (deed, start, serial, outcome, parent_id, "end", episode);
CREATE INDEX steps_by_outcome ON steps (outcome, start, serial, deed, parent_id) WHERE outcome != 'succeeded';

CREATE TABLE sightings (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, type TEXT NOT NULL,
    object_id TEXT NOT NULL, place TEXT NOT NULL, states TEXT NOT NULL, attributes TEXT NOT NULL,
    episode TEXT NOT NULL, image_id TEXT NOT NULL, box TEXT
);
CREATE INDEX sightings_by_stamp ON sightings (stamp);
CREATE INDEX sightings_by_type ON sightings (type, stamp);
CREATE INDEX sightings_by_object ON sightings (object_id, stamp);
CREATE INDEX sightings_by_episode ON sightings (episode, stamp);
CREATE INDEX sightings_by_episode_and_type ON sightings (episode, type, stamp);
CREATE INDEX sightings_by_place ON sightings (place, type, object_id, stamp);

CREATE TABLE frames (
    serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, camera TEXT NOT NULL,
    episode TEXT NOT NULL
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
    UNIQUE (stamp, frame_id, x, y, yaw)
);
CREATE INDEX poses_by_episode ON poses (episode, stamp);

CREATE TABLE notes (
    serial INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, text TEXT NOT NULL, level TEXT NOT NULL,
    source TEXT NOT NULL, UNIQUE (stamp, source, text)
);
CREATE INDEX notes_by_level ON notes (level, stamp, serial, source);

-- What a model worked out about one episode's frames
CREATE TABLE derived (model TEXT NOT NULL, episode TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (episode, model));

-- What was forgotten, and so is never stored again. The blobs are digests of names.
CREATE TABLE forgotten (
    serial INTEGER PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL, episode BLOB, camera TEXT,
    wiped INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE forgotten_steps (
    id BLOB PRIMARY KEY, until INTEGER, source BLOB NOT NULL, sequence INTEGER NOT NULL
) WITHOUT ROWID;
-- The stretch of time from which the disk budget has dropped the rows of a table
CREATE TABLE dropped (kind TEXT PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL) WITHOUT ROWID;

-- When a message was published, on the wall clock, and when it was first heard, on a simulated one
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, published INTEGER NOT NULL UNIQUE, heard INTEGER NOT NULL);

-- The totals let a question about a year be answered without reading the year. Triggers keep them true.
-- Of each deed over all time, and of each action in the bucket `start >> shift`.
-- `timed` steps have a clock and an end, and `duration` is the sum of their lengths.
CREATE TABLE deed_totals (
    deed INTEGER NOT NULL, outcome TEXT NOT NULL, top_level INTEGER NOT NULL,
    count INTEGER NOT NULL, timed INTEGER NOT NULL, duration INTEGER NOT NULL,
    PRIMARY KEY (deed, outcome, top_level)
) WITHOUT ROWID;
CREATE TABLE action_totals (
    shift INTEGER NOT NULL, bucket INTEGER NOT NULL, action TEXT NOT NULL, outcome TEXT NOT NULL,
    top_level INTEGER NOT NULL, count INTEGER NOT NULL, timed INTEGER NOT NULL, duration INTEGER NOT NULL,
    PRIMARY KEY (shift, bucket, action, outcome, top_level)
) WITHOUT ROWID;
-- Each place in which an object has been seen
CREATE TABLE sighted (
    type TEXT NOT NULL, object_id TEXT NOT NULL, place TEXT NOT NULL, PRIMARY KEY (type, object_id, place)
) WITHOUT ROWID;
""" + ";\n".join(TRIGGERS.values())

# By format, the statements that lead to it from the one before; the first starts from an empty file.
# A released migration never changes; a new format adds one.
MIGRATIONS = {2: _FORMAT_2}
FORMAT_VERSION = max(MIGRATIONS)


def padding_before(data: bytes) -> int:
    """So many bytes leave the data wholly in pages of its own, which deleting it zeroes."""
    return _LEAST_IN_PAGE + -len(data) % _IN_OWN_PAGE
