//! A plugin is native code with the host's rights, so nobody else may be able to replace it.

use std::path::Path;

/// Refuses a library that another user can write to, or can swap in its folder or in its link's.
pub(super) fn check(library: &Path) -> Result<(), String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let target = library.canonicalize().map_err(unreadable)?;
    let link = std::path::absolute(library).map_err(unreadable)?;
    let folders = [link.parent(), target.parent()].into_iter().flatten();
    std::iter::once(target.as_path()).chain(folders).try_for_each(|path| match exposure(path).map_err(unreadable)? {
        Some((who, remedy)) => Err(format!("refused, because {who} can write to {}; {remedy}", path.display())),
        None => Ok(()),
    })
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
        Some(("another user, its owner,", "run chown on it, or install a copy"))
    } else {
        None
    })
}

#[cfg(not(unix))]
fn exposure(_: &Path) -> std::io::Result<Option<(&'static str, &'static str)>> {
    Ok(None)
}
