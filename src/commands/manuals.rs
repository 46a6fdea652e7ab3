//! What shells and `man` need, made from the same definitions as `--help`.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap_complete::Shell;
use serde_json::json;

use super::Found;
use crate::output;

/// Print the script that completes graft's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft completions bash > ~/.local/share/bash-completion/completions/graft
  graft completions zsh > ~/.zfunc/_graft
  graft completions fish > ~/.config/fish/completions/graft.fish")]
pub(crate) struct CompletionsArgs {
    /// The shell to write it for
    shell: Shell,
}

/// Print graft's manual page, or write one for each command
#[derive(clap::Args)]
#[command(after_help = "Examples:
  graft man | man -l -
  graft man --out ~/.local/share/man/man1")]
pub(crate) struct ManArgs {
    /// The folder for the pages
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

/// Without the commands that graft keeps for itself.
pub(crate) fn public(cli: &clap::Command) -> clap::Command {
    clap::Command::new("graft")
        .version(env!("CARGO_PKG_VERSION"))
        .about(cli.get_about().cloned().unwrap_or_default())
        .after_help(cli.get_after_help().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .args(cli.get_arguments())
        .subcommands(cli.get_subcommands().filter(|it| !it.is_hide_set()))
}

pub(crate) fn completions(
    args: CompletionsArgs,
    mut cli: clap::Command,
    json: bool,
) -> Result<Found> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "graft", &mut script);
    print(&script, json)
}

pub(crate) fn man(args: ManArgs, cli: clap::Command, json: bool) -> Result<Found> {
    let Some(folder) = args.out else {
        let mut page = Vec::new();
        clap_mangen::Man::new(cli).render(&mut page)?;
        return print(&page, json);
    };
    (fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(cli, &folder)))
        .with_context(|| format!("cannot write the pages into {}", folder.display()))?;
    if json {
        output::json(&json!({ "folder": folder }))?;
    }
    Ok(Found::Something)
}

fn print(text: &[u8], json: bool) -> Result<Found> {
    if json {
        output::json(&json!({ "text": String::from_utf8_lossy(text) }))?;
    } else {
        output::bytes(text)?;
    }
    Ok(Found::Something)
}
