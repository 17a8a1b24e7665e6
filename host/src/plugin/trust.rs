//! A plugin is native code with the host's rights, so nobody else may be able to replace it.

use std::path::Path;

use super::Opening;

/// Refuses a library that another user can write to, or can swap in its folder or in its link's.
pub(super) fn check(library: &Path, opening: Opening) -> Result<(), String> {
    let target = library.canonicalize().map_err(unreadable)?;
    if !target.is_file() {
        return Err("this is not a file; a plugin is a library that cargo build leaves in its target folder".into());
    }
    check_one(&target)?;
    let link = std::path::absolute(library).map_err(unreadable)?;
    let folders = [link.parent(), target.parent()].into_iter().flatten();
    // Nobody can swap a file in a folder such as /tmp, so one that a person names may be tried there.
    folders.filter(|folder| !(opening == Opening::Trial && is_sticky(folder))).try_for_each(check_one)
}

/// Refuses one file or folder that another user can write to.
pub(super) fn check_one(path: &Path) -> Result<(), String> {
    let Some((who, remedy)) = exposure(path).map_err(unreadable)? else { return Ok(()) };
    let remedy = if is_sticky(path) { "move the plugin to a folder of your own" } else { remedy };
    Err(format!("refused, because {who} can write to {}; {remedy}", path.display()))
}

pub(super) fn unreadable(error: std::io::Error) -> String {
    format!("cannot be read: {error}; check the path and its permissions")
}

/// Who else can write to `path`, and what would stop them.
#[cfg(unix)]
fn exposure(path: &Path) -> std::io::Result<Option<(&'static str, &'static str)>> {
    use std::os::unix::fs::MetadataExt;

    const ROOT: u32 = 0;
    let (file, user) = (path.metadata()?, rustix::process::geteuid().as_raw());
    // Many systems give each user a group of their own, under the same number, and make new files writable by it.
    let group_is_private = user != ROOT && file.gid() == user;
    Ok(if file.mode() & 0o002 != 0 {
        Some(("other users", "run chmod go-w on it"))
    } else if file.mode() & 0o020 != 0 && !group_is_private {
        Some(("other users in its group", "run chmod g-w on it"))
    } else if ![user, ROOT].contains(&file.uid()) {
        Some(("another user, its owner,", "run chown on it, or use a copy of your own"))
    } else {
        None
    })
}

/// Whether this is a folder in which only a file's owner may replace it.
#[cfg(unix)]
fn is_sticky(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let owners = [0, rustix::process::geteuid().as_raw()];
    path.metadata().is_ok_and(|folder| folder.is_dir() && folder.mode() & 0o1000 != 0 && owners.contains(&folder.uid()))
}

#[cfg(not(unix))]
fn exposure(_: &Path) -> std::io::Result<Option<(&'static str, &'static str)>> {
    Ok(None)
}

#[cfg(not(unix))]
fn is_sticky(_: &Path) -> bool {
    false
}
