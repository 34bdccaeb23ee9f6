//! The `xpcheck` command.

use std::process::ExitCode;

use xpcheck::{cli, fuzz::Host};

fn main() -> xpcheck::Result<ExitCode> {
    Ok(cli::run(&Host::executable()?, std::env::args_os().skip(1).collect()).into())
}
