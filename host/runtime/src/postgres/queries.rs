//! The store's calls as SQL.

use thinkdial::session::{Page, Session, SessionPage, SessionPatch, SessionQuery};
use tokio_postgres::{Client, types::Type};

use super::{fault::Fault, server::check_version};

pub(super) async fn get(client: &Client, key: &str) -> Result<Option<Session>, Fault> {
    let sql = "SELECT record FROM thinkdial_sessions WHERE key = $1";
    client.query_typed_opt(sql, &[(&key, Type::TEXT)]).await?.map(|row| decode(row.try_get(0)?)).transpose()
}

pub(super) async fn write(
    client: &Client,
    writer: &str,
    key: &str,
    patch: &SessionPatch,
    messages: &[String],
) -> Result<Session, Fault> {
    client.batch_execute("BEGIN").await?;
    // A row lock would not cover a session that does not exist yet.
    let lock =
        "SELECT version, pg_advisory_xact_lock(hashtext('thinkdial_sessions'), hashtext($1)) FROM thinkdial_schema";
    check_version(client.query_typed_one(lock, &[(&key, Type::TEXT)]).await?.try_get(0)?)?;
    let session = patch.apply(key, get(client, key).await?);
    let save = "
        WITH session AS (
            INSERT INTO thinkdial_sessions (key, agent, writer, record) VALUES ($1, $2, $3, $4)
            ON CONFLICT (key) DO UPDATE SET agent = $2, revision = DEFAULT, writer = $3, record = $4
        ), transcript AS (
            INSERT INTO thinkdial_transcripts
            SELECT $1, (SELECT coalesce(max(position), 0) FROM thinkdial_transcripts WHERE key = $1) + number, message
            FROM unnest($5) WITH ORDINALITY AS batch (message, number)
        )
        SELECT pg_notify('thinkdial_sessions', $3 || ' ' || $1)";
    let messages: Vec<_> = messages.iter().map(String::as_bytes).collect();
    let (agent, record) = (session.agent(), session.encode());
    let texts = [&key, &agent.as_str(), &writer, &record.as_str()];
    let parameters = texts.iter().map(|text| (*text as _, Type::TEXT)).chain([(&messages as _, Type::BYTEA_ARRAY)]);
    client.query_typed(save, &parameters.collect::<Vec<_>>()).await?;
    client.batch_execute("COMMIT").await?;
    Ok(session)
}

pub(super) async fn list(client: &Client, query: &SessionQuery) -> Result<SessionPage, Fault> {
    let (agent, needle) = (query.agent(), query.needle());
    // No key holds a NUL, and the database would refuse one.
    if agent.iter().chain(&needle).any(|text| text.contains('\0')) {
        return Ok(SessionPage::default());
    }
    // One statement sees one snapshot. It is planned with its parameters, so what does not apply falls away.
    let sql = "
        WITH matching AS NOT MATERIALIZED (
            SELECT * FROM thinkdial_sessions
            WHERE ($1 IS NULL OR agent = $1) AND ($2 IS NULL OR strpos(lower(key), $2) > 0)
        )
        SELECT ARRAY(SELECT record FROM matching ORDER BY revision DESC LIMIT $3 OFFSET $4), CASE WHEN $2 IS NULL
            THEN (SELECT coalesce(sum(sessions), 0)::bigint FROM thinkdial_counts WHERE $1 IS NULL OR agent = $1)
            ELSE (SELECT count(*) FROM matching)
        END";
    let (limit, offset) = (bigint(query.limit), bigint(query.offset));
    let row = client
        .query_typed_one(
            sql,
            &[(&agent, Type::TEXT), (&needle, Type::TEXT), (&limit, Type::INT8), (&offset, Type::INT8)],
        )
        .await?;
    let sessions = row.try_get::<_, Vec<&str>>(0)?.into_iter().map(decode).collect::<Result<_, _>>()?;
    Ok(SessionPage { sessions, total: row.try_get::<_, i64>(1)? as usize })
}

pub(super) async fn history(client: &Client, key: &str, page: Page) -> Result<Vec<String>, Fault> {
    let sql = "SELECT message FROM thinkdial_transcripts WHERE key = $1 ORDER BY position DESC LIMIT $2 OFFSET $3";
    let (limit, offset) = (bigint(page.limit), bigint(page.offset));
    let rows = client.query_typed(sql, &[(&key, Type::TEXT), (&limit, Type::INT8), (&offset, Type::INT8)]).await?;
    rows.into_iter().rev().map(|row| String::from_utf8(row.try_get(0)?).map_err(|_| Fault::Damaged)).collect()
}

fn decode(record: &str) -> Result<Session, Fault> {
    Session::decode(record).map_err(|_| Fault::Damaged)
}

/// The server adds the offset to the limit, so each takes at most half the range.
fn bigint(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX).min(i64::MAX / 2)
}
