//! Starting again after the GPU is lost. The window's own painter cannot change its device, so the process is replaced,
//! and finds the unsaved work as it would after a crash.

use crate::arguments::Arguments;
use crate::session::Session;
use ludus_core::{Error, ErrorCode, Result};
use std::ffi::OsString;
use std::process::Command;
use std::time::{Duration, Instant};

/// A saved shader that hangs the GPU would otherwise start the editor for ever.
const LEAST_RUN: Duration = Duration::from_secs(30);
const HELP: &str = "unsaved work is offered at the next start; update the driver, try another --adapter, or look for an endless loop in a shader";

pub struct Restart {
    arguments: Arguments,
    started: Instant,
}

impl Restart {
    pub fn new(arguments: Arguments) -> Self {
        Self { arguments, started: Instant::now() }
    }

    /// Starts the editor again if the device is lost, and otherwise returns.
    pub fn watch(&self, session: &Session) {
        if let Some(loss) = session.gpu.gpu.loss().map(|it| it.message().to_owned()) {
            let outcome = self.next_arguments(session, &loss).and_then(|arguments| start_again(&arguments, &loss));
            std::process::exit(outcome.inspect_err(|error| eprintln!("error: {error}")).unwrap_or(1));
        }
    }

    /// Keeps the unsaved work, whether or not there is to be a next editor.
    pub fn next_arguments(&self, session: &Session, loss: &str) -> Result<Vec<OsString>> {
        session.keeper.keep_draft_now(&session.project, &session.opened)?;
        let Arguments { screenshot, scale, adapter, after_lost_device, .. } = &self.arguments;
        if screenshot.is_some() || (*after_lost_device && self.started.elapsed() < LEAST_RUN) {
            return Err(Error::new(ErrorCode::Device, loss, HELP));
        }
        let mut arguments = vec!["--after-lost-device".into(), format!("--scale={scale}").into()];
        arguments.extend(adapter.iter().map(|it| format!("--adapter={it}").into()));
        arguments
            .extend(["--".into(), session.opened.clone().into_os_string()].into_iter().filter(|it| !it.is_empty()));
        Ok(arguments)
    }
}

/// Returns the exit code for this process, where it cannot simply become the next.
fn start_again(arguments: &[OsString], loss: &str) -> Result<i32> {
    eprintln!("{loss}; starting again");
    let failed =
        |error| Error::new(ErrorCode::Device, format!("{loss}, and the editor cannot start again: {error}"), HELP);
    let mut command = Command::new(std::env::current_exe().map_err(failed)?);
    command.args(arguments);
    #[cfg(unix)]
    return Err(failed(std::os::unix::process::CommandExt::exec(&mut command)));
    #[cfg(not(unix))]
    command.spawn().map(|_| 0).map_err(failed)
}
