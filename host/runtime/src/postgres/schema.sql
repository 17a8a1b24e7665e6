CREATE TABLE thinkdial_schema (version integer NOT NULL);

-- `revision` grows with every write, which orders the list and tells a watcher what it missed.
-- `writer` identifies the open store that wrote last. The "C" collation folds only ASCII case.
CREATE TABLE thinkdial_sessions (
    key text COLLATE "C" PRIMARY KEY,
    agent text COLLATE "C" NOT NULL,
    revision bigint GENERATED ALWAYS AS IDENTITY,
    writer text NOT NULL,
    record text NOT NULL
);
CREATE INDEX ON thinkdial_sessions (revision);
CREATE INDEX ON thinkdial_sessions (agent, revision);

-- Messages are bytes, because text cannot hold a NUL.
CREATE TABLE thinkdial_transcripts (
    key text COLLATE "C" REFERENCES thinkdial_sessions ON DELETE CASCADE,
    position bigint,
    message bytea NOT NULL,
    PRIMARY KEY (key, position)
);

-- Counting rows takes time in proportion to their number, so the counts are kept.
CREATE TABLE thinkdial_counts (agent text COLLATE "C" PRIMARY KEY, sessions bigint NOT NULL);

CREATE FUNCTION thinkdial_count() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF old.agent IS DISTINCT FROM new.agent THEN
        -- In a fixed order, so that sessions which move in opposite directions cannot deadlock.
        INSERT INTO thinkdial_counts AS counts
        SELECT * FROM (VALUES (old.agent, -1), (new.agent, 1)) AS change (agent, sessions)
        WHERE agent IS NOT NULL ORDER BY agent
        ON CONFLICT (agent) DO UPDATE SET sessions = counts.sessions + excluded.sessions;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER count AFTER INSERT OR UPDATE OR DELETE ON thinkdial_sessions
FOR EACH ROW EXECUTE FUNCTION thinkdial_count();
