//! Finds what Cargo built for this run: the binary, and the plugins' libraries.

use std::{
    env::consts::{DLL_EXTENSION, DLL_PREFIX, EXE_EXTENSION},
    fs,
    path::{Path, PathBuf},
};

use tempfile::TempDir;

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are a folder of the repository")
}

/// The `thinkdial` binary. `cargo test --workspace` builds it; before any narrower run, `cargo build` has to.
pub fn binary() -> PathBuf {
    built(deps().with_file_name("thinkdial").with_extension(EXE_EXTENSION))
}

/// The library of a package that this crate depends on, such as `thinkdial-plugin-zai`.
pub fn library(package: &str) -> PathBuf {
    built(deps().join(format!("{DLL_PREFIX}{}.{DLL_EXTENSION}", package.replace('-', "_"))))
}

/// The package names of the plugins in `plugins/`, in order.
pub fn bundled_packages() -> Vec<String> {
    let folders = fs::read_dir(root().join("plugins")).unwrap();
    let mut names: Vec<_> =
        folders.map(|folder| format!("thinkdial-plugin-{}", folder.unwrap().file_name().display())).collect();
    names.sort();
    names
}

/// A new folder with copies of these packages' libraries.
pub fn plugin_dir(packages: impl IntoIterator<Item = impl AsRef<str>>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for library in packages.into_iter().map(|package| library(package.as_ref())) {
        fs::copy(&library, folder.path().join(library.file_name().unwrap())).unwrap();
    }
    folder
}

/// Tests and benchmarks run from the folder that the libraries are built in.
fn deps() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

fn built(path: PathBuf) -> PathBuf {
    assert!(path.exists(), "{} is not built; run `cargo build --workspace` with the same profile", path.display());
    path
}
