//! Puts plugins into a home, and takes them out.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use super::{
    Library, Opening,
    exports::{self, CRATE_PREFIX},
    files_in, open, trust,
};
use crate::{Error, Home, Result, check::Report};

impl Home {
    /// Checks a copy of `file`, and if it passes, renames it into place, so that a running host never sees half of it.
    /// It replaces the installed plugin with the same id.
    ///
    /// `check` is [`check::file`](crate::check::file), in this process or another. The path is `None` if it fails.
    pub fn install_plugin(
        &self,
        file: &Path,
        check: impl FnOnce(&Path) -> Result<Report>,
    ) -> Result<(Report, Option<PathBuf>)> {
        let folder = self.plugins();
        let unwritable = |error| Error::file(&folder, format!("cannot be written: {error}"));
        trust::check(file, Opening::Trial).map_err(|problem| Error::file(file, problem))?;
        create_folder(&folder).map_err(unwritable)?;
        trust::check_one(&folder).map_err(|problem| Error::file(&folder, problem))?;

        // The copy keeps the file's name, which tells its plugin from those that it builds on.
        let stage = tempfile::Builder::new().prefix(".").tempdir_in(&folder).map_err(unwritable)?;
        let copy = stage.path().join(file.file_name().unwrap_or_default());
        restrict(stage.path()).and_then(|()| copy_durably(file, &copy)).map_err(unwritable)?;
        let report = check(&copy)?;
        let Some(id) = report.id.as_deref().filter(|_| report.passes()) else { return Ok((report, None)) };

        let symbol = |name: &Path| exports::entry_symbol(&fs::File::open(&copy).ok()?, name).ok();
        let usual = self.plugin_file(id);
        let place =
            if symbol(&usual) == symbol(&copy) { usual } else { folder.join(copy.file_name().unwrap_or_default()) };
        let (twins, others): (Vec<_>, Vec<_>) = self.started_but(&place).partition(|(_, other)| other.id == id);
        for (_, other) in others {
            if let Some(provider) = other.providers().find(|&theirs| report.providers.iter().any(|ours| ours == theirs))
            {
                let problem =
                    format!("the installed plugin {} owns the provider {provider}; remove it first", other.id);
                return Err(Error::file(file, problem));
            }
        }
        fs::rename(&copy, &place).map_err(unwritable)?;
        twins.iter().try_for_each(|(twin, _)| fs::remove_file(twin)).map_err(unwritable)?;
        Ok((report, Some(place)))
    }

    /// Deletes an installed plugin, and returns where it was. One that does not load goes by the name of its file.
    pub fn remove_plugin(&self, id: &str) -> Result<PathBuf> {
        let (id, files) = (id.trim().to_lowercase(), files_in(&self.plugins()).unwrap_or_default());
        let usual = self.plugin_file(&id);
        let is_named = |path: &&PathBuf| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&id));
        // Names come first, so that a plugin that crashes the process can be removed without running it.
        let named = files.iter().find(|&path| *path == usual).or_else(|| files.iter().find(is_named)).cloned();
        let path = named.or_else(|| Some(self.started_but(&usual).find(|(_, library)| library.id == id)?.0));
        let path = path.ok_or_else(|| {
            let hint =
                format!("to switch off one that is bundled or elsewhere, set plugins.entries.{id}.enabled to false");
            Error::file(&self.plugins(), format!("no plugin {id:?} is installed here; {hint}"))
        })?;
        fs::remove_file(&path).map_err(|error| Error::file(&path, format!("cannot be removed: {error}")))?;
        Ok(path)
    }

    fn plugin_file(&self, id: &str) -> PathBuf {
        self.plugins().join(format!("{DLL_PREFIX}{CRATE_PREFIX}{id}{DLL_SUFFIX}"))
    }

    /// The installed plugins that start, without opening `left_out`.
    fn started_but(&self, left_out: &Path) -> impl Iterator<Item = (PathBuf, Library)> {
        let files = files_in(&self.plugins()).unwrap_or_default().into_iter().filter(move |path| path != left_out);
        files.filter_map(|path| open(&path, Opening::PrivateCopy).ok().map(|library| (path, library)))
    }
}

fn create_folder(folder: &Path) -> io::Result<()> {
    folder.parent().map_or(Ok(()), fs::create_dir_all)?;
    match fs::create_dir(folder) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        created => created.and_then(|()| restrict(folder)),
    }
}

fn copy_durably(from: &Path, to: &Path) -> io::Result<()> {
    let mut copy = fs::File::create_new(to)?;
    io::copy(&mut fs::File::open(from)?, &mut copy)?;
    restrict(to).and_then(|()| copy.sync_all())
}

/// Whatever the umask, only the owner may write.
fn restrict(path: &Path) -> io::Result<()> {
    cfg_select! {
        unix => fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)),
        _ => path.metadata().map(drop),
    }
}
