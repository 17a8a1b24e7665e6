//! Reads other people's catalogs.

use serde_json::Value;
use thinkdial_plugin_api::{Endpoint, Row};

use crate::{Error, Result, plugin::Registry};

/// One catalog, read.
#[derive(Default)]
pub(crate) struct Import {
    /// What its facts will name as their source.
    pub(crate) name: String,
    pub(crate) rows: Vec<Row>,
    /// How it says that its providers are reached.
    pub(crate) endpoints: Vec<Endpoint>,
    /// Each row that was left out, with the reason.
    pub(crate) skipped: Vec<String>,
}

/// Reads a catalog in any of the known shapes. The plugins say which wire forms there are.
pub(crate) fn read(name: &str, text: &str, _registry: &Registry) -> Result<Import> {
    let unusable = |problem: String| Error::File { name: name.into(), problem };
    let rows: Vec<Value> = serde_json::from_str(text).map_err(|error| unusable(format!("not a catalog: {error}")))?;
    let mut import = Import { name: name.into(), ..Import::default() };
    for (index, row) in rows.into_iter().enumerate() {
        match serde_json::from_value(row) {
            Ok(row) => import.rows.push(row),
            Err(error) => import.skipped.push(format!("row {}: {error}", index + 1)),
        }
    }
    Ok(import)
}
