//! Runs Cargo from a test: offline, on the workspace's locked versions, and into one target folder.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use thinkdial_tests::root;

use crate::rig::{assert_has, chmod};

pub(crate) fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

/// Runs a Cargo command in a crate's folder, and returns its standard output.
pub(crate) fn cargo(folder: &Path, command: &str, args: &[&str]) -> String {
    fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([command, "--offline"]).args(args).current_dir(folder).env("CARGO_TARGET_DIR", scratch().join("target"));
    let output = cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}{}", String::from_utf8_lossy(&output.stdout));
    String::from_utf8(output.stdout).unwrap()
}

/// A file that [`cargo`] built, which no umask leaves open to others.
pub(crate) fn built(name: &str) -> PathBuf {
    let folder = scratch().join("target/debug");
    chmod(&folder, 0o755);
    chmod(&folder.join(name), 0o755);
    folder.join(name)
}

/// One change to a copied file: its path, the text to find, and what to put there.
pub(crate) type Patch<'a> = (&'a str, &'a str, &'a str);

/// Copies files and folders of the repository to a scratch folder, with patches.
pub(crate) fn copy(from: &Path, paths: &[&str], to: &str, patches: &[Patch<'_>]) -> PathBuf {
    let to = scratch().join(to);
    let mut pending: Vec<_> = paths.iter().map(PathBuf::from).collect();
    while let Some(path) = pending.pop() {
        if let Ok(entries) = fs::read_dir(from.join(&path)) {
            // A crate inside another one is not needed to build it.
            let is_own = |path: &PathBuf| !from.join(path).join("Cargo.toml").exists();
            pending.extend(entries.map(|entry| path.join(entry.unwrap().file_name())).filter(is_own));
            continue;
        }
        let mut bytes = fs::read(from.join(&path)).unwrap();
        for (_, old, new) in patches.iter().filter(|(file, ..)| path == Path::new(file)) {
            let text = String::from_utf8(bytes).unwrap();
            assert_has(&text, old);
            bytes = text.replacen(old, new, 1).into();
        }
        write(&to.join(path), &bytes);
    }
    to
}

/// Leaves an unchanged file alone, so that Cargo does not build it again.
fn write(path: &Path, bytes: &[u8]) {
    if fs::read(path).ok().as_deref() != Some(bytes) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
}

/// Builds a `lib.rs` as a plugin or a `main.rs` as a program, against the API and the host in `checkout`.
///
/// `flags` apply to this crate alone. Every crate gets the same dependencies, so that they are built once.
pub(crate) fn build(name: &str, source: &Path, checkout: &Path, flags: &[&str]) -> PathBuf {
    let (target, file) = match source.ends_with("lib.rs") {
        true => ("[lib]\ncrate-type = ['cdylib']".into(), format!("lib{name}.so")),
        false => (format!("[[bin]]\nname = '{name}'"), name.into()),
    };
    let script = source.with_file_name("../build.rs");
    let script = if script.exists() { format!("{script:?}") } else { "false".into() };
    let (api, host) = (checkout.join("plugin-api"), checkout.join("host"));
    let manifest = format!(
        "package = {{ name = '{name}', version = '0.1.0', edition = '2024', build = {script} }}
        {target}
        path = {source:?}
        [dependencies]
        abi_stable = {{ version = '0.11', default-features = false }}
        thinkdial-plugin-api.path = {api:?}
        thinkdial = {{ path = {host:?}, default-features = false }}
        [workspace]"
    );
    let folder = scratch().join("crates").join(name);
    write(&folder.join("Cargo.toml"), manifest.as_bytes());
    cargo(&folder, "rustc", &[&["--"], flags].concat());
    built(&file)
}

/// What the fixture application prints with these plugins.
pub(crate) fn run_app(app: &Path, plugins: &[&Path]) -> String {
    let output = Command::new(app).args(plugins).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
