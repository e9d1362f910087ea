//! The programs whose meaning a table cannot carry.

mod agents;
mod archives;
mod containers;
mod copy;
mod filters;
mod find;
mod git;
mod git_discard;
mod git_push;
mod github;
mod http;
mod interpreters;
mod machine;
mod packages;
mod recipes;
mod remote;

pub use filters::Encoding;
pub use find::Search;

use super::args::Args;
use super::code::Language;
use super::run::Run;
use crate::policy::Model;

impl Run<'_> {
    pub fn model(&mut self, model: Model, name: &str, args: &Args, rehearsal: bool) -> String {
        match model {
            Model::Cloud | Model::Copy | Model::Github if rehearsal => self.unknown("…"),
            Model::Agent => self.agent(name, args),
            Model::Awk => self.awk(args),
            Model::Chmod => self.permissions(name, args),
            Model::Cloud => {
                self.by_verb(name, args, true);
                self.unknown("…")
            }
            Model::Codec => self.codec(name, args),
            Model::Container => self.container(name, args),
            Model::Copy => self.copier(name, args),
            Model::Dd => self.dd(args),
            Model::Env => self.env(name, args),
            Model::Find => self.find(name, args),
            Model::Git => self.git_command(name, args, rehearsal),
            Model::Github => self.github(args),
            Model::Grep => self.grep(name, args),
            Model::Http => self.http(name, args),
            Model::Interpreter => self.interpreter(name, args, Language::Other),
            Model::Javascript => self.interpreter(name, args, Language::JavaScript),
            Model::Just => self.just(args, rehearsal),
            Model::Kill => self.kill(name, args),
            Model::Make => self.make(args, rehearsal),
            Model::Packages => self.packages(name, args),
            Model::Patch => {
                let patch = args.operands.first().cloned().unwrap_or_else(|| self.stdin());
                let patch = self.reveal(&patch);
                self.patch(&patch);
                String::new()
            }
            Model::Python => self.interpreter(name, args, Language::Python),
            Model::Rewrite => self.rewrite(name, args),
            Model::Shell => self.shell_program(name, args),
            Model::Socket => self.socket(name, args),
            Model::Ssh => self.ssh(args),
            Model::Tar => self.archive(name, args),
            Model::Tracerook => self.tracerook(args),
            Model::Transfer => self.transfer(args),
            Model::Xargs => self.xargs(name, args),
        }
    }
}
