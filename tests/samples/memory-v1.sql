-- A memory file of format 1, dumped. It never changes.
PRAGMA application_id = 1164857665;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE deed_args (
    name TEXT NOT NULL, position INTEGER NOT NULL, deed INTEGER NOT NULL REFERENCES deeds,
    PRIMARY KEY (name, position, deed)
) WITHOUT ROWID;
INSERT INTO "deed_args" VALUES('kühlschrank''; DROP TABLE steps',0,2);
INSERT INTO "deed_args" VALUES('mug',0,1);
CREATE TABLE deeds (id INTEGER PRIMARY KEY, action TEXT NOT NULL, args TEXT NOT NULL, UNIQUE (action, args));
INSERT INTO "deeds" VALUES(1,'CoolObject','["mug"]');
INSERT INTO "deeds" VALUES(2,'OpenObject','["k\u00fchlschrank''; DROP TABLE steps"]');
CREATE TABLE derived (model TEXT NOT NULL, episode TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (episode, model));
INSERT INTO "derived" VALUES('perception','e1',X'006D7567');
CREATE TABLE episodes (
    id TEXT PRIMARY KEY, start INTEGER NOT NULL, "end" INTEGER,
    task TEXT NOT NULL DEFAULT '', label TEXT NOT NULL DEFAULT '',
    scene TEXT NOT NULL DEFAULT '', renderer TEXT NOT NULL DEFAULT '',
    -- 0 while the episode is known only from the steps that name it
    announced INTEGER NOT NULL,
    -- what "latest" goes by: the start or, without a clock, the time of import
    recency INTEGER NOT NULL
);
INSERT INTO "episodes" VALUES('e1',1772460000000000000,1772460000000000090,'chill the mug','chill','kitchen-1','embedded',1,1772460000000000000);
CREATE TABLE forgotten (serial INTEGER PRIMARY KEY, since INTEGER, until INTEGER, episode TEXT, camera TEXT);
INSERT INTO "forgotten" VALUES(1,NULL,NULL,'e0',NULL);
CREATE TABLE frames (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, camera TEXT NOT NULL,
    episode TEXT NOT NULL, jpeg BLOB NOT NULL
);
INSERT INTO "frames" VALUES(1,'eye@1',1772460000000000030,'camera/image_raw','e1',X'FFD800FFD9');
CREATE TABLE names (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (kind, name));
INSERT INTO "names" VALUES(1,'task','chill the mug');
INSERT INTO "names" VALUES(2,'action','CoolObject');
INSERT INTO "names" VALUES(3,'object','mug');
INSERT INTO "names" VALUES(4,'action','OpenObject');
INSERT INTO "names" VALUES(5,'object','kühlschrank''; DROP TABLE steps');
INSERT INTO "names" VALUES(6,'object','fridge');
CREATE TABLE notes (
    serial INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, text TEXT NOT NULL, level TEXT NOT NULL,
    source TEXT NOT NULL, UNIQUE (stamp, source, text)
);
INSERT INTO "notes" VALUES(1,1772460000000000040,'battery low','warn','base');
CREATE TABLE poses (
    serial INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL,
    yaw REAL NOT NULL, frame_id TEXT NOT NULL, episode TEXT NOT NULL, UNIQUE (stamp, frame_id, x, y, yaw)
);
INSERT INTO "poses" VALUES(1,1772460000000000030,1.5,-2.0,0.25,0.5,'map','e1');
CREATE TABLE sightings (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, type TEXT NOT NULL,
    object_id TEXT NOT NULL, place TEXT NOT NULL, states TEXT NOT NULL, attributes TEXT NOT NULL,
    episode TEXT NOT NULL, image_id TEXT NOT NULL, box TEXT
);
INSERT INTO "sightings" VALUES(1,'v1',1772460000000000030,'mug','Mug|1','fridge','["cold", "empty"]','["colour:red"]','e1','eye@1','[1, 2, 30, 40]');
CREATE TABLE steps (
    serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, deed INTEGER NOT NULL REFERENCES deeds,
    start INTEGER NOT NULL, "end" INTEGER, outcome TEXT NOT NULL, reason TEXT NOT NULL,
    episode TEXT NOT NULL, parent_id TEXT NOT NULL, source TEXT NOT NULL, sequence INTEGER NOT NULL
);
INSERT INTO "steps" VALUES(1,'s1',1,1772460000000000000,1772460000000000080,'succeeded','','e1','','arm',4);
INSERT INTO "steps" VALUES(2,'s2',2,1772460000000000010,1772460000000000020,'failed','stuck','e1','s1','',0);
CREATE INDEX episodes_by_start ON episodes (start);
CREATE INDEX episodes_by_recency ON episodes (recency);
CREATE INDEX episodes_by_task ON episodes (task, start);
CREATE INDEX episodes_by_label ON episodes (label, recency);
CREATE INDEX steps_by_start ON steps (start);
CREATE INDEX steps_by_deed ON steps (deed, start);
CREATE INDEX steps_by_episode ON steps (episode, start);
CREATE INDEX steps_by_parent ON steps (parent_id, start) WHERE parent_id != '';
CREATE INDEX steps_by_outcome ON steps (outcome, start) WHERE outcome != 'succeeded';
CREATE INDEX steps_by_source ON steps (source, sequence) WHERE sequence > 0;
CREATE INDEX sightings_by_stamp ON sightings (stamp);
CREATE INDEX sightings_by_type ON sightings (type, stamp);
CREATE INDEX sightings_by_place ON sightings (place, stamp);
CREATE INDEX sightings_by_object ON sightings (object_id, stamp);
CREATE INDEX sightings_by_episode ON sightings (episode, stamp);
CREATE INDEX sightings_by_episode_and_type ON sightings (episode, type, stamp);
CREATE INDEX frames_by_stamp ON frames (stamp);
CREATE INDEX frames_by_episode ON frames (episode, stamp);
CREATE INDEX poses_by_episode ON poses (episode, stamp);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('names',6);
COMMIT;
