//! Holds an answer to a JSON Schema. A model wrote both, so neither is trusted.

use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use thinkdial_plugin_api::{Result, Value};

const MOST_BYTES: usize = 64 << 10;
/// References multiply the work: each pair can double it.
const MOST_REFERENCES: usize = 32;
/// Validation recurses through the schema once for each level of the answer. Only the pages that it touches are real.
const STACK_BYTES: usize = 256 << 20;
const MOST_FAULTS_SHOWN: usize = 5;
const LOCATION: &str = "urn:llm-task:schema";

pub(crate) struct Schema {
    schemas: Schemas,
    root: SchemaIndex,
}

impl Schema {
    pub(crate) fn compile(schema: &Value) -> Result<Schema> {
        if schema.to_string().len() > MOST_BYTES || references(schema) > MOST_REFERENCES {
            let size = MOST_BYTES >> 10;
            return Err(format!("A schema is limited to {size} KiB and {MOST_REFERENCES} references.").into());
        }
        on_deep_stack(|| {
            let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
            // The default loader reads files. This one knows no scheme, so a reference cannot leave the schema.
            compiler.use_loader(Box::new(SchemeUrlLoader::new()));
            compiler.add_resource(LOCATION, schema.clone()).map_err(unusable)?;
            let root = compiler.compile(LOCATION, &mut schemas).map_err(unusable)?;
            Ok(Schema { schemas, root })
        })
    }

    pub(crate) fn check(&self, answer: &Value) -> Result<()> {
        on_deep_stack(|| {
            let mismatch = |error| format!("The model's answer does not match the schema: {}.", faults(&error)).into();
            self.schemas.validate(answer, self.root).map_err(mismatch)
        })
    }
}

fn unusable(error: CompileError) -> String {
    match error {
        CompileError::ValidationError { src, .. } => format!("The schema is invalid: {}.", faults(&src)),
        CompileError::UnsupportedUrlScheme { url } | CompileError::LoadUrlError { url, .. } => {
            format!("The schema refers to {url}, which is never fetched. Put that part under $defs.")
        }
        other => format!("The schema is invalid: {other}."),
    }
}

fn references(schema: &Value) -> usize {
    let is_reference = |key: &str| usize::from(matches!(key, "$ref" | "$dynamicRef" | "$recursiveRef"));
    match schema {
        Value::Array(items) => items.iter().map(references).sum(),
        Value::Object(fields) => fields.iter().map(|(key, value)| is_reference(key) + references(value)).sum(),
        _ => 0,
    }
}

/// The first few leaves of the tree of causes, on one line.
fn faults(error: &ValidationError<'_, '_>) -> String {
    let (mut pending, mut leaves) = (vec![error], Vec::new());
    while let Some(error) = pending.pop().filter(|_| leaves.len() < MOST_FAULTS_SHOWN) {
        if error.causes.is_empty() {
            leaves.push(format!("at '{}', {}", error.instance_location, error.kind));
        }
        pending.extend(error.causes.iter().rev());
    }
    leaves.join("; ")
}

fn on_deep_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
