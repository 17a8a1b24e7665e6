//! Keeps panics from crossing the boundary, where they would abort the process.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
};

use abi_stable::{sabi_types::RRef, std_types::RStr};

use super::layout::{Callback, Failure, Outcome};

/// Runs code on behalf of the other side.
#[inline]
pub(super) fn guard<T>(run: impl FnOnce() -> crate::Result<T>) -> Outcome<T> {
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(result) => result.map_err(Failure::from).into(),
        Err(payload) => Outcome::RErr(Failure { panicked: true, message: panic_message(payload).into() }),
    }
}

#[cold]
fn panic_message(payload: Box<dyn std::any::Any + Send>) -> String {
    match payload.downcast::<String>().or_else(|other| other.downcast::<&str>().map(|text| Box::new(text.to_string())))
    {
        Ok(message) => *message,
        Err(other) => {
            // Dropping an unknown payload could panic again, and nothing would catch that.
            std::mem::forget(other);
            "no message".into()
        }
    }
}

impl From<crate::Error> for Failure {
    fn from(error: crate::Error) -> Failure {
        Failure { panicked: false, message: error.to_string().into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<'a, T> Callback<'a, T> {
    pub(super) fn new<F: Fn(&str) -> crate::Result<T>>(closure: &'a F) -> Self {
        unsafe extern "C" fn call<T, F: Fn(&str) -> crate::Result<T>>(
            closure: RRef<'_, ()>,
            text: RStr<'_>,
        ) -> Outcome<T> {
            // SAFETY: `new` pairs this function only with a pointer to an `F`.
            let closure: &F = unsafe { closure.transmute_into_ref() };
            guard(|| closure(text.as_str()))
        }
        // SAFETY: `()` has no size and no alignment, and the pointer is only ever cast back to `F`.
        Callback { closure: unsafe { RRef::new(closure).transmute() }, call: call::<T, F> }
    }

    pub(super) fn call(&self, text: &str) -> Result<T, Failure> {
        // SAFETY: the two fields are private, and `new` made them for each other.
        unsafe { (self.call)(self.closure, text.into()) }.into_result()
    }
}

impl<T> Clone for Callback<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Callback<'_, T> {}
