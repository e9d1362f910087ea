//! Redirections: where a command's input comes from, and where its output goes.

use std::collections::BTreeMap;

use brush_parser::ast::{
    Command, CompoundCommand, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect,
    ProcessSubstitutionKind, RedirectList, SubshellCommand,
};

use super::Done;
use crate::inspect::disk::Entry;
use crate::inspect::files::Mode;
use crate::inspect::run::Run;

#[derive(Debug, Clone)]
pub enum Stream {
    Text(String),
    File(String, Mode),
    /// The pipe or substitution that encloses the command.
    Output,
    /// Seen by the agent, like the error stream.
    Terminal,
    Process(std::rc::Rc<Command>),
}

pub struct Plumbing {
    streams: BTreeMap<i32, Stream>,
    /// Files opened for writing, which are emptied even if nothing is written to them.
    opened: Vec<(i32, String, Mode)>,
    /// Each `>(…)`, with the path that feeds it.
    readers: Vec<(String, SubshellCommand)>,
}

impl Plumbing {
    pub(super) fn input(&self, run: &mut Run) -> String {
        match self.streams.get(&0) {
            Some(Stream::Text(text)) => text.clone(),
            Some(Stream::File(word, _)) => run.read(word),
            _ => String::new(),
        }
    }

    fn duplicate(&mut self, fd: i32, of: i32) {
        let default = if of == 1 { Stream::Output } else { Stream::Terminal };
        self.streams.insert(fd, self.streams.get(&of).cloned().unwrap_or(default));
    }

    fn open(&mut self, fd: i32, word: String, mode: Mode) {
        match word.strip_prefix("/dev/fd/").and_then(|number| number.parse().ok()) {
            Some(of) if self.streams.contains_key(&of) => self.duplicate(fd, of),
            _ if word == "/dev/stdout" => self.duplicate(fd, 1),
            _ => {
                self.opened.push((fd, word.clone(), mode));
                self.streams.insert(fd, Stream::File(word, mode));
            }
        }
    }
}

impl Run<'_> {
    pub(super) fn plumbing(&self) -> Plumbing {
        Plumbing { streams: self.shell.streams.clone(), opened: Vec::new(), readers: Vec::new() }
    }

    pub(super) fn redirected(
        &mut self,
        redirects: Option<&RedirectList>,
        work: impl FnOnce(&mut Self) -> Done,
    ) -> Done {
        let Some(redirects) = redirects else { return work(self) };
        let mut plumbing = self.plumbing();
        redirects.0.iter().for_each(|redirect| self.redirect(redirect, &mut plumbing));
        let numbered = plumbing.streams.range(2..).map(|(fd, stream)| (*fd, stream.clone())).collect();
        let outer = std::mem::replace(&mut self.shell.streams, numbered);
        let done = self.with_input(&plumbing, work);
        self.shell.streams = outer;
        self.deliver(plumbing, done)
    }

    pub(super) fn redirect(&mut self, redirect: &IoRedirect, plumbing: &mut Plumbing) {
        let (fd, text) = match redirect {
            IoRedirect::HereString(fd, word) => (fd, self.joined(&word.value) + "\n"),
            IoRedirect::HereDocument(fd, document) if document.requires_expansion => {
                (fd, self.document(&document.doc.value))
            }
            IoRedirect::HereDocument(fd, document) => (fd, document.doc.value.clone()),
            IoRedirect::OutputAndError(word, appends) => {
                let word = self.fields(&word.value).join(" ");
                return plumbing.open(1, word, if *appends { Mode::Append } else { Mode::Replace });
            }
            IoRedirect::File(fd, kind, target) => {
                let reads = matches!(kind, Kind::Read | Kind::ReadAndWrite | Kind::DuplicateInput);
                let fd = fd.unwrap_or(i32::from(!reads));
                let word = match target {
                    Target::Fd(of) => of.to_string(),
                    Target::Filename(word) | Target::Duplicate(word) => self.fields(&word.value).join(" "),
                    Target::ProcessSubstitution(kind, body) => self.substituted_process(kind, body, plumbing),
                };
                match (kind, word.trim_end_matches('-').parse()) {
                    (Kind::DuplicateInput | Kind::DuplicateOutput, Ok(of)) => plumbing.duplicate(fd, of),
                    (Kind::DuplicateInput | Kind::DuplicateOutput, _) if word == "-" => {}
                    _ if reads => drop(plumbing.streams.insert(fd, Stream::File(word, Mode::Append))),
                    (Kind::Append, _) => plumbing.open(fd, word, Mode::Append),
                    _ => plumbing.open(fd, word, Mode::Replace),
                }
                return;
            }
        };
        plumbing.streams.insert(fd.unwrap_or(0), Stream::Text(text));
    }

    /// The path that stands for `<(…)` or `>(…)`.
    pub(super) fn substituted_process(
        &mut self,
        kind: &ProcessSubstitutionKind,
        body: &SubshellCommand,
        plumbing: &mut Plumbing,
    ) -> String {
        let content = match kind {
            ProcessSubstitutionKind::Read => self.subshell(|run| run.list(&body.list)).output,
            ProcessSubstitutionKind::Write => String::new(),
        };
        let path = format!("/dev/fd/{}", 63 + self.overlay.len());
        self.overlay.insert(path.clone().into(), Entry::File(content));
        if matches!(kind, ProcessSubstitutionKind::Write) {
            plumbing.readers.push((path.clone(), body.clone()));
        }
        path
    }

    /// `exec` with redirections alone. `{name}` before one asks the shell to pick the number.
    pub(super) fn keep_streams(&mut self, plumbing: &Plumbing, named: Option<&String>) {
        self.shell.streams = plumbing.streams.clone();
        if let Some(name) = named {
            let fd = 10 + self.shell.streams.len() as i32;
            let stream = self.shell.streams.remove(&0).or_else(|| self.shell.streams.remove(&1));
            self.shell.streams.extend(stream.map(|stream| (fd, stream)));
            self.assign(name.trim_matches(['{', '}']), vec![fd.to_string()]);
        }
        for stream in self.shell.streams.values_mut() {
            let reader =
                plumbing.readers.iter().find(|(path, _)| matches!(stream, Stream::File(own, _) if own == path));
            reader.into_iter().for_each(|(_, body)| {
                *stream = Stream::Process(Command::Compound(CompoundCommand::Subshell(body.clone()), None).into())
            });
        }
    }

    /// Runs a coprocess twice over: now, and when something is written to it.
    pub(super) fn coprocess(&mut self, name: &str, body: &Command) {
        let output = self.forking(|run| run.command(body)).output;
        self.shell.streams.extend([(60, Stream::Text(output)), (61, Stream::Process(body.clone().into()))]);
        self.assign(name, vec!["60".into(), "61".into()]);
    }

    pub(super) fn with_input(&mut self, plumbing: &Plumbing, work: impl FnOnce(&mut Self) -> Done) -> Done {
        for (fd, stream) in plumbing.streams.range(3..) {
            let content = match stream {
                Stream::Text(text) => text.clone(),
                Stream::File(word, _)
                    if !plumbing.opened.iter().any(|(own, ..)| own == fd)
                        && (!word.starts_with("/dev/")
                            || word.starts_with("/dev/fd/")
                            || word.starts_with("/dev/tcp/")) =>
                {
                    self.read(word)
                }
                _ => continue,
            };
            self.overlay.insert(format!("/dev/fd/{fd}").into(), Entry::File(content));
        }
        if !matches!(plumbing.streams.get(&0), Some(Stream::Text(_) | Stream::File(..))) {
            return work(self);
        }
        let input = plumbing.input(self);
        let outer = self.shell.stdin.replace(input);
        let done = work(self);
        self.shell.stdin = outer;
        done
    }

    /// Sends a command's output where it was redirected, and returns what is left.
    pub(super) fn deliver(&mut self, plumbing: Plumbing, mut done: Done) -> Done {
        let target = plumbing.streams.get(&1);
        for (fd, word, mode) in &plumbing.opened {
            if word != "/dev/null" && !matches!(target, Some(Stream::File(own, _)) if own == word) {
                let content = if *fd != 2 { String::new() } else { self.unknown("…") };
                self.write(word, &content, if word.starts_with("/dev/fd/") { Mode::Append } else { *mode });
            }
        }
        match target {
            Some(Stream::File(word, mode)) => {
                let just_opened = plumbing.opened.iter().any(|(_, own, _)| own == word);
                self.write(word, &std::mem::take(&mut done.output), if just_opened { *mode } else { Mode::Append });
            }
            Some(Stream::Process(body)) => {
                let input = std::mem::take(&mut done.output);
                self.forking(|run| {
                    run.shell.stdin = Some(input);
                    run.command(body)
                });
            }
            Some(Stream::Terminal) => self.show(&std::mem::take(&mut done.output)),
            _ => {}
        }
        for (path, body) in plumbing.readers {
            let input = self.read(&path);
            done.output += &self.subshell(|run| {
                run.shell.stdin = Some(input);
                run.list(&body.list).output
            });
        }
        done
    }
}
