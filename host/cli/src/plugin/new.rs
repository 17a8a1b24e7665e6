//! `plugin new`: writes a plugin's crate from the templates.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX},
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use serde_json::{Value, json};

use crate::{Global, Outcome, output};

const MANIFEST: &str = include_str!("template/Cargo.toml.in");
/// The plugin, and its tests against a host.
const PROVIDER: [&str; 2] = [include_str!("template/provider.rs.in"), include_str!("template/provider_test.rs.in")];
const TOOL: [&str; 2] = [include_str!("template/tool.rs.in"), include_str!("template/tool_test.rs.in")];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The plugin's id, the provider or tool that it owns, and the folder to write
    #[arg(value_parser = parse_name)]
    name: String,
    /// Write a tool and not a provider
    #[arg(long)]
    tool: bool,
    /// A checkout of thinkdial, or its plugin-api folder
    #[arg(long, value_name = "DIR", conflicts_with = "api_git")]
    api_path: Option<PathBuf>,
    /// A Git repository of thinkdial
    #[arg(long, value_name = "URL")]
    api_git: Option<String>,
}

/// The name has to serve as an id, a crate's name, a folder and part of a variable's name.
fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_');
    if name.len() > 64 || !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.chars().all(is_allowed) {
        return Err("use up to 64 lower-case letters, digits, - and _, starting with a letter");
    }
    if name == "api" { Err("the crate would have the plugin API's own name; choose another") } else { Ok(name.into()) }
}

pub(super) fn run(global: &Global, args: Args) -> Outcome {
    let Args { name, tool, .. } = &args;
    let (api, host) = sources(&args)?;
    let folder = Path::new(name);
    if folder.exists() && !folder.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(format!("./{name} is already there; choose another name, or move it away").into());
    }

    let krate = format!("thinkdial_plugin_{}", name.replace('-', "_"));
    let key = format!("{}_API_KEY", name.replace('-', "_").to_uppercase());
    let fill = |template: &str| template.replace("@NAME@", name).replace("@CRATE@", &krate).replace("@KEY@", &key);
    let for_tests = |host| format!("\n[dev-dependencies]\nthinkdial = {{ {host}, default-features = false }}\n");
    let manifest = fill(MANIFEST).replace("@HOST@", &host.as_ref().map(for_tests).unwrap_or_default());
    let [plugin, tests] = if *tool { TOOL } else { PROVIDER }.map(fill);
    let files =
        [("Cargo.toml", manifest.replace("@API@", &api)), ("src/lib.rs", plugin), (".gitignore", "/target\n".into())];
    for (file, text) in files.into_iter().chain(host.map(|_| ("tests/host.rs", tests))) {
        let path = folder.join(file);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| fs::write(&path, text));
        written.map_err(|error| format!("{} cannot be written: {error}", path.display()))?;
    }

    let library = format!("target/debug/{DLL_PREFIX}{krate}{DLL_SUFFIX}");
    if global.json {
        output::print_json(json!({ "id": name, "path": name, "library": folder.join(library) }))?;
    } else {
        let last = if *tool { "plugin list".into() } else { format!("explain {name}/large \"/think high\"") };
        output::print(format_args!(
            "Wrote ./{name}. The plugin is in src/lib.rs. Next:\n\n  cd {name}\n  cargo build\n  \
             thinkdial plugin install {library}\n  thinkdial {last}\n"
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Where the API is, and the host if it lies beside it, each as the fields of a Cargo dependency.
fn sources(args: &Args) -> Result<(String, Option<String>), String> {
    // A JSON string is a TOML string too.
    let field = |key: &str, text: &str| format!("{key} = {}", Value::from(text));
    if let Some(url) = &args.api_git {
        return Ok((field("git", url), Some(field("git", url))));
    }
    let api_in = |folder: &Path| {
        let folder = folder.canonicalize().ok()?;
        [folder.join("plugin-api"), folder].into_iter().find(|folder| is_package(folder, "thinkdial-plugin-api"))
    };
    let api = match &args.api_path {
        Some(folder) => api_in(folder).ok_or_else(|| {
            format!("{} does not hold the plugin API; pass a checkout of thinkdial as --api-path", folder.display())
        })?,
        None => std::env::current_dir().unwrap_or_default().ancestors().find_map(api_in).ok_or(
            "the plugin API is not in or above this folder; \
             pass --api-path DIR with a checkout of thinkdial, or --api-git URL with its repository",
        )?,
    };
    let host = Some(api.with_file_name("host")).filter(|folder| is_package(folder, "thinkdial"));
    let path = |folder: PathBuf| field("path", &folder.to_string_lossy());
    Ok((path(api), host.map(path)))
}

fn is_package(folder: &Path, name: &str) -> bool {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
    manifest.lines().any(|line| line == format!("name = \"{name}\""))
}
