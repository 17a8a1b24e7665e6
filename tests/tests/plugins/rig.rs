//! Plugin files, and hosts that load them.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tempfile::TempDir;
use thinkdial::{Call, Host, HostBuilder, ModelQuery, PluginStatus, TurnRequest, config::Config};
use thinkdial_tests::library;

/// The scripted fixture's library, with this script.
pub(crate) fn scripted(script: &str) -> Vec<u8> {
    fixture_scripted::rewrite(fs::read(library("fixture-scripted")).unwrap(), script)
}

/// The same bytes with every `from` overwritten.
pub(crate) fn patched(mut bytes: Vec<u8>, from: &[u8], to: &[u8]) -> Vec<u8> {
    let places: Vec<_> = memchr::memmem::find_iter(&bytes, from).collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| bytes[at..][..from.len()].copy_from_slice(to));
    bytes
}

pub(crate) fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// A private folder, whatever the umask.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Folder {
        let folder = tempfile::tempdir().unwrap();
        chmod(folder.path(), 0o700);
        Folder(folder)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes over the file in place, if there is one.
    pub(crate) fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::write(&path, bytes).unwrap();
        chmod(&path, 0o644);
        path
    }

    /// A copy of a package's library, under its own name.
    pub(crate) fn copy(&self, package: &str) -> PathBuf {
        let built = library(package);
        self.put(built.file_name().unwrap().to_str().unwrap(), fs::read(&built).unwrap())
    }

    pub(crate) fn builder(&self) -> HostBuilder {
        Host::builder().plugin_path(self.path())
    }

    /// A host with this folder's plugins and no others.
    pub(crate) fn host(&self) -> Host {
        self.builder().no_bundled().build().unwrap()
    }
}

/// The bundled plugins under these packages' libraries, with this configuration.
pub(crate) fn host_with(packages: &[&str], config: impl ToString) -> Host {
    let folder = Folder::new();
    packages.iter().for_each(|package| drop(folder.copy(package)));
    let host = folder.builder().config(Config::parse(&config.to_string()).unwrap()).build().unwrap();
    assert_eq!(failures(&host), [""; 0]);
    host
}

pub(crate) fn failures(host: &Host) -> Vec<String> {
    let line = |status| {
        if let PluginStatus::Failed(line) = status { Some(line) } else { None }
    };
    host.plugins().into_iter().filter_map(|plugin| line(plugin.status)).collect()
}

/// A model's labels, with a star on the default.
pub(crate) fn menu<'a>(host: &Host, model: impl Into<ModelQuery<'a>>) -> String {
    let policy = host.resolve_thinking_policy(model).unwrap();
    let star = |level| {
        if level == policy.default_level() { "*" } else { "" }
    };
    policy.levels().map(|offer| format!("{}{}", offer.label, star(offer.level))).collect::<Vec<_>>().join(" ")
}

pub(crate) fn query(name: &str) -> ModelQuery<'_> {
    let (provider, model) = name.split_once('/').unwrap();
    ModelQuery::new(provider, model)
}

/// The call that this message to the configured model leads to.
pub(crate) fn call(host: &Host, message: &str) -> Call {
    let run = host.prepare_turn(&TurnRequest::new("test", message)).unwrap().run;
    run.call(&run.model).unwrap()
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
