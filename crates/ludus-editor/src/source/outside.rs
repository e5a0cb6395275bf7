//! The user's own editor and formatter. No shell reads their command lines, so a file's name is only ever an argument.

use super::Source;
use crate::dialogs;
use crate::project::saving;
use crate::session::Session;
use ludus_core::{Error, ErrorCode, Result};
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(10);

fn failure(what: &str, reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::Io, format!("the {what} failed: {reason}"), "check its command in Preferences")
}

fn words(what: &str, line: &str) -> Result<Vec<String>> {
    shlex::split(line)
        .filter(|words| !words.is_empty())
        .ok_or_else(|| failure(what, "its command is empty, or has a quote that is not closed"))
}

fn launch(line: &str, path: &str, number: u32) -> Result<()> {
    let mut words = words("outside editor", line)?;
    words.extend((!line.contains("{file}")).then(|| "{file}".into()));
    let arguments = words[1..].iter().map(|word| word.replace("{line}", &number.to_string()).replace("{file}", path));
    let mut child = Command::new(&words[0])
        .args(arguments)
        .stdin(Stdio::null())
        .spawn()
        .map_err(|error| failure("outside editor", error))?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// Returns whether a command is set, and otherwise asks for one.
fn is_set(session: &mut Session, what: &str, line: &str) -> bool {
    if line.trim().is_empty() {
        dialogs::preferences::open(session);
        session.report::<()>(Err(Error::new(
            ErrorCode::InvalidSettings,
            format!("no {what} is set"),
            "give its command here, and try again",
        )));
    }
    !line.trim().is_empty()
}

pub fn open(session: &mut Session, file: String, number: u32) {
    let line = session.preferences.outside_editor.clone();
    if is_set(session, "outside editor", &line) {
        saving::with_graph_on_disk(session, move |session| {
            let path = session.project.home().map(|home| home.package.join(&file)).unwrap_or_default();
            session.report(launch(&line, &path.to_string_lossy(), number));
        });
    }
}

fn read_all(pipe: Option<impl Read + Send + 'static>) -> std::sync::mpsc::Receiver<std::io::Result<String>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        pipe.map(|pipe| {
            sender.send(std::io::read_to_string(pipe.take(4 * ludus_graph::package::files::MAX_FILE_BYTES as u64)))
        })
    });
    receiver
}

fn format(line: &str, text: String, folder: Option<std::path::PathBuf>) -> Result<String> {
    let (words, refuse) = (words("formatter", line)?, |reason: &dyn std::fmt::Display| failure("formatter", reason));
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .current_dir(folder.unwrap_or(".".into()));
    let (mut child, deadline) = (command.spawn().map_err(|error| refuse(&error))?, Instant::now() + PATIENCE);
    let (input, outputs) = (child.stdin.take(), [read_all(child.stdout.take()), read_all(child.stderr.take())]);
    std::thread::spawn(move || input.map(|mut pipe| pipe.write_all(text.as_bytes())));
    while child.try_wait().is_ok_and(|status| status.is_none()) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(5));
    }
    let [output, complaint] = outputs.map(|it| {
        it.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .ok()
            .and_then(|it| it.ok())
            .unwrap_or_default()
    });
    _ = child.kill();
    match child.wait().map_err(|error| refuse(&error))? {
        _ if Instant::now() >= deadline => Err(refuse(&"it took more than ten seconds")),
        status if !status.success() => Err(refuse(&complaint.lines().next().map_or(status.to_string(), String::from))),
        _ if output.trim().is_empty() => Err(refuse(&"it printed nothing")),
        _ => Ok(output),
    }
}

impl Source {
    pub(super) fn format(&mut self, session: &mut Session) {
        let (line, file, text) = (session.preferences.formatter.clone(), self.file.clone(), self.buffer.text.clone());
        let folder = session.project.home().map(|home| home.package.clone()).filter(|it| it.is_dir());
        if !file.ends_with(".wgsl") {
            session.tell("Only shaders are formatted");
        } else if is_set(session, "formatter", &line) {
            self.formatter.start(move |()| Ok([file, text.clone(), format(&line, text, folder)?]));
        }
    }

    pub(super) fn take_formatted(&mut self, session: &mut Session) {
        let Some([file, before, after]) = self.formatter.take().and_then(|result| session.report(result)) else {
            return;
        };
        if file != self.file || before != self.buffer.text {
            return session.tell("The text changed while it was being formatted, so it was left as it is");
        }
        let [line, column] = ludus_project::source::place_at(&before, self.buffer.selection.start);
        let at = ludus_project::source::offset_at(&after, line, column);
        (self.buffer.text, self.buffer.selection) = (after, at..at);
        self.commit(session, Some("Format Document"));
    }
}
