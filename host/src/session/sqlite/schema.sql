-- `revision` grows with every write, which orders the list and tells watchers what is new.
-- `writer` identifies the open store that wrote last.
CREATE TABLE sessions (
    key TEXT PRIMARY KEY,
    agent TEXT NOT NULL,
    revision INTEGER NOT NULL,
    writer INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX sessions_by_revision ON sessions (revision);
CREATE INDEX sessions_by_agent ON sessions (agent, revision);

CREATE TABLE transcripts (
    key TEXT NOT NULL,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (key, position)
) STRICT;

-- Counting rows takes time in proportion to their number, so the counts are kept.
CREATE TABLE counts (agent TEXT PRIMARY KEY, sessions INTEGER NOT NULL) STRICT, WITHOUT ROWID;

CREATE TRIGGER count_new AFTER INSERT ON sessions BEGIN
    INSERT INTO counts VALUES (new.agent, 1) ON CONFLICT DO UPDATE SET sessions = sessions + 1;
END;
CREATE TRIGGER count_moved AFTER UPDATE OF agent ON sessions WHEN old.agent <> new.agent BEGIN
    UPDATE counts SET sessions = sessions - 1 WHERE agent = old.agent;
    INSERT INTO counts VALUES (new.agent, 1) ON CONFLICT DO UPDATE SET sessions = sessions + 1;
END;
CREATE TRIGGER count_deleted AFTER DELETE ON sessions BEGIN
    UPDATE counts SET sessions = sessions - 1 WHERE agent = old.agent;
END;
