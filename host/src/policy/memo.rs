//! Remembers a catalog entry's policies, so that a lookup takes no lock and calls no plugin.

use std::sync::OnceLock;

use super::Policy;
use crate::{Result, subject::Subject};

/// An entry is asked about under a few names and runtimes. Callers choose those, so there has to be a bound.
const MOST_KEPT: usize = 8;

/// A list that only grows.
#[derive(Default)]
pub(crate) struct Memo(OnceLock<Box<Kept>>);

struct Kept {
    provider: Box<str>,
    id: Box<str>,
    runtime: Option<Box<str>>,
    policy: Policy,
    next: Memo,
}

impl Memo {
    #[inline]
    pub(crate) fn policy(&self, subject: &Subject<'_>) -> Result<Policy> {
        let mut slot = self;
        for _ in 0..MOST_KEPT {
            match slot.0.get() {
                Some(kept) if kept.is_about(subject) => return Ok(kept.policy),
                Some(kept) => slot = &kept.next,
                None => return slot.fill(subject),
            }
        }
        Policy::build(subject)
    }

    #[cold]
    fn fill(&self, subject: &Subject<'_>) -> Result<Policy> {
        let policy = Policy::build(subject)?;
        let (provider, id, runtime) = (subject.provider.as_ref(), subject.id, subject.runtime.as_deref());
        let next = Memo::default();
        // If another thread was first, this policy is kept the next time.
        let _ = self.0.set(Box::new(Kept {
            provider: provider.into(),
            id: id.into(),
            runtime: runtime.map(Into::into),
            policy,
            next,
        }));
        Ok(policy)
    }
}

impl Kept {
    #[inline]
    fn is_about(&self, subject: &Subject<'_>) -> bool {
        self.runtime.as_deref() == subject.runtime.as_deref()
            && *self.id == *subject.id
            && *self.provider == *subject.provider
    }
}
