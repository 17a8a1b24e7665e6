//! A loaded library has its own `log` and its own panic hook. This sends both to the host's `log`.

use abi_stable::{prefix_type::WithMetadata, std_types::RStr};
use log::{Level, LevelFilter, Log, Metadata, Record};

use super::{
    guard::guard,
    layout::{Logger, LoggerRef},
};

/// The host's side.
pub(super) const HOST: LoggerRef = {
    const LOGGER: &WithMetadata<Logger> = &WithMetadata::new(Logger { enabled, log });
    LoggerRef(LOGGER.static_as_prefix())
};

fn decode(level: usize) -> Level {
    Level::iter().find(|&known| known as usize == level).unwrap_or(Level::Trace)
}

extern "C" fn enabled(level: usize, target: RStr<'_>) -> bool {
    guard(|| Ok(log::log_enabled!(target: target.as_str(), decode(level)))).unwrap_or(false)
}

extern "C" fn log(level: usize, target: RStr<'_>, text: RStr<'_>) {
    // A logger that panics loses this record and nothing else.
    let _ = guard(|| {
        log::log!(target: target.as_str(), decode(level), "{text}");
        Ok(())
    });
}

/// A plugin's side.
pub(super) extern "C" fn attach(host: LoggerRef) {
    if log::set_boxed_logger(Box::new(Forwarder(host))).is_ok() {
        // The host is asked about every record, so it can change its level at any time.
        log::set_max_level(LevelFilter::Trace);
        // The caller gets the message as an error; only the place is news.
        std::panic::set_hook(Box::new(|panic| log::debug!("{panic}")));
    }
}

struct Forwarder(LoggerRef);

impl Log for Forwarder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        self.0.enabled()(metadata.level() as usize, metadata.target().into())
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            self.0.log()(record.level() as usize, record.target().into(), record.args().to_string().as_str().into());
        }
    }

    fn flush(&self) {}
}
