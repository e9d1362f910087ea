//! `exceptions`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;

use super::output::{self, DIM, Usage, paint, plain};
use crate::host::Host;
use crate::inspect::Machine;
use crate::judge::{Rule, Scope};
use crate::privacy::Redacted;
use crate::root::Root;
use crate::setup::settings;
use crate::setup::status::history;
use crate::store::IncidentFilter;
use crate::text::left;
use crate::wire::control::{self, Request};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the exceptions in force, and how often each was used
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Add one, from an incident or by naming its parts. There are no wildcards
    Add(Add),
    /// End one now
    Remove {
        /// The exception's id, or the start of it
        id: String,
    },
}

#[derive(clap::Args)]
pub struct Add {
    /// Take the rule, the project, the effect and the target from this incident or approval
    #[arg(long, value_name = "ID", conflicts_with_all = ["rule", "effect", "target", "project"])]
    from: Option<String>,
    /// The rule's id, such as TR-WORK-LOSS
    #[arg(long, required_unless_present = "from")]
    rule: Option<Rule>,
    /// The kind of effect, as `tracerook check --json` gives it under `scopes`
    #[arg(long, required_unless_present = "from")]
    effect: Option<String>,
    /// The effect's exact target, from the same place
    #[arg(long, required_unless_present = "from")]
    target: Option<String>,
    /// A folder in the project [default: the current one]
    #[arg(long, value_name = "FOLDER")]
    project: Option<PathBuf>,
    /// Why this is safe
    #[arg(long)]
    reason: String,
    /// How long it lasts
    #[arg(long, value_name = "DURATION", default_value = "24h", value_parser = output::duration)]
    expires: SignedDuration,
    /// Only for this host
    #[arg(long)]
    agent: Option<Host>,
    /// Only for this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(root: &Root, command: Command) -> Result<()> {
    let mut exceptions = history(root)?.exceptions()?;
    match command {
        Command::List { json: true } => output::json(&exceptions)?,
        Command::List { .. } if exceptions.is_empty() => tell!("There are no exceptions."),
        Command::List { .. } => {
            for exception in exceptions {
                say!("{}  {}", paint(DIM, &exception.id), plain(&exception));
                say!(
                    "{:12}{} left, used {}: {}",
                    "",
                    left(exception.expires_at),
                    crate::effect::count(exception.uses as usize, "time"),
                    plain(exception.reason)
                );
            }
        }
        Command::Add(args) => add(root, args)?,
        Command::Remove { id } => {
            exceptions.retain(|exception| exception.id.starts_with(&id));
            control::ask(root, Request::RemoveException { id: output::only(exceptions, "exception", &id)?.id })?;
        }
    }
    Ok(())
}

fn add(root: &Root, args: Add) -> Result<()> {
    let history = history(root)?;
    let (scope, project) = match (args.from, args.rule, args.effect, args.target) {
        (Some(id), ..) => {
            let incident = output::only(
                history.incidents(&IncidentFilter { id: id.clone(), ..IncidentFilter::default() }, 2)?,
                "incident",
                &id,
            )?;
            (incident.report.scopes.into_iter().next().context("that incident has no finding")?, incident.project)
        }
        (None, Some(rule), Some(effect), Some(target)) => {
            if !Scope::is_effect(&effect) {
                return Err(Usage(format!(
                    "`{effect}` is not an effect; `tracerook check --json COMMAND` gives it under `scopes`"
                ))
                .into());
            }
            if target.trim_matches(['*', '/']).is_empty() || target.ends_with('*') {
                return Err(Usage("an exception names one exact target; there are no wildcards".into()).into());
            }
            let machine = Machine::new(root);
            let project = machine.project(&std::path::absolute(args.project.unwrap_or_else(|| ".".into()))?);
            let target = Redacted::new(&root.shown(target.as_ref()));
            (Scope { rule, effect, target }, project.map(|project| Redacted::new(&machine.shown(&project.root))))
        }
        _ => unreachable!("clap requires --from or all three parts"),
    };
    let project = project.context("an exception belongs to a project, and the home folder is none")?;
    let session = args.session.map(|id| output::only(history.sessions(&id, "", 2)?, "session", &id)).transpose()?;
    let mut exception = settings::draft_exception(
        scope,
        project,
        session.map(|found| (found.agent, found.source_session_id)),
        &args.reason,
        args.expires,
    )?;
    exception.agent = exception.agent.or(args.agent);
    tell!("{}, for {}.", plain(&exception), left(exception.expires_at));
    let rule = exception.scope.rule;
    if rule.is_critical() {
        ensure!(
            output::ask(&format!("{rule} is a critical rule. Type its id to confirm:"))? == rule.id(),
            "a critical rule needs its id, {rule}, typed to confirm. Nothing was changed"
        );
        exception.lifts_denial = true;
    }
    let id = exception.id.clone();
    settings::add_exception(root, exception)?;
    say!("{id}");
    Ok(())
}
