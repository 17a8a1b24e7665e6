//! A library that another user could replace is not run.

use std::os::unix::fs::{MetadataExt, chown, symlink};

use thinkdial::check;

use crate::rig::*;

#[test]
fn a_library_or_folder_that_others_can_write_to_is_refused_with_the_reason() {
    let folder = Folder::new();
    // Running any of it would end the tests.
    let file = folder.put("a.so", scripted("start=crash"));
    for (path, open, closed) in [(file.as_path(), 0o666, 0o644), (folder.path(), 0o777, 0o700)] {
        chmod(path, open);
        let reason = format!("refused, because other users can write to {}; run chmod go-w on it", path.display());
        assert_eq!(failures(&folder.host()), [format!("{}: {reason}", file.display())]);
        assert_eq!(check::file(&file, &[]).findings[0].example, reason);
        chmod(path, closed);
    }
}

#[test]
fn a_link_is_only_as_safe_as_the_folder_that_it_leads_to() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    symlink(elsewhere.put("real.so", scripted("")), folder.path().join("link.so")).unwrap();
    assert_eq!(failures(&folder.host()), [""; 0]);
    chmod(elsewhere.path(), 0o777);
    assert_has(&failures(&folder.host())[0], &format!("other users can write to {};", elsewhere.path().display()));
}

#[test]
fn a_shared_temporary_folder_is_never_loaded_from_but_a_file_in_it_can_be_checked() {
    let folder = Folder::new();
    let file = folder.put("a.so", scripted(""));
    chmod(folder.path(), 0o1777);
    assert_has(&failures(&folder.host())[0], "; move the plugin to a folder of your own");
    check::file(&file, &[]).assert_passes();
}

#[test]
fn a_group_may_write_only_if_it_is_the_users_own_and_no_other_user_may_own_the_file() {
    let folder = Folder::new();
    let file = folder.put("a.so", scripted(""));
    let (user, group) = file.metadata().map(|file| (file.uid(), file.gid())).unwrap();
    chmod(&file, 0o664);
    let is_refused = failures(&folder.host()).concat().contains("other users in its group can write to");
    assert_eq!(is_refused, user == 0 || group != user);

    chmod(&file, 0o644);
    // Only root can give a file away.
    if chown(&file, Some(user + 1), None).is_ok() {
        assert_has(&failures(&folder.host())[0], "another user, its owner, can write to");
    }
}
