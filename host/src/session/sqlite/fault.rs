//! What can be wrong with a store's file, and what to do about it.

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("the file is damaged or is no database; restore it from a backup, or move it away to start afresh")]
    Damaged,
    #[error("the file is another program's database; move it away or choose another")]
    Foreign,
    #[error("a newer thinkdial wrote it (schema version {0}); upgrade thinkdial")]
    Newer(i32),
    #[error("it is read-only; make the file and its folder writable")]
    ReadOnly,
    #[error("the file was deleted or replaced while in use; restart the program")]
    Replaced,
    #[error("another process keeps it locked; try again, or stop that process")]
    Locked,
    #[error("{}; check the path, its permissions and the free space", .0.to_lowercase())]
    System(String),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Fault {
        match error.sqlite_error_code() {
            // Our statements fit our schema, so it is the content that fails a conversion.
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => Fault::Damaged,
            Some(ErrorCode::ReadOnly) => Fault::ReadOnly,
            Some(ErrorCode::DatabaseBusy) => Fault::Locked,
            Some(ErrorCode::CannotOpen) => Fault::System("the file cannot be opened".into()),
            Some(_) => Fault::System(error.to_string()),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(_: serde_json::Error) -> Fault {
        Fault::Damaged
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Fault {
        Fault::System(error.to_string())
    }
}
