//! Keeps a long-running host in step with its files.

use std::{thread, time::Duration};

use thinkdial::Host;

const INTERVAL: Duration = Duration::from_millis(500);

/// Takes up changed plugins, catalogs and configuration from now on, on a thread of its own, and calls `on_reload`
/// each time. A change that cannot be used is logged, and the host stays as it was.
pub fn reload_on_change(host: Host, on_reload: impl Fn() + Send + 'static) {
    thread::spawn(move || {
        loop {
            thread::sleep(INTERVAL);
            match host.reload_if_changed() {
                Ok(true) => on_reload(),
                Ok(false) => {}
                Err(error) => log::warn!("the change was not taken up: {error}"),
            }
        }
    });
}
