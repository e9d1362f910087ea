//! Lists, pipelines, branches and loops.

use brush_parser::ast::{
    AndOr, AndOrList, BinaryPredicate, CaseClauseCommand, Command, CompoundCommand, CompoundList, ExtendedTestExpr,
    ForClauseCommand, IfClauseCommand, Pipeline, SeparatorOperator, UnaryPredicate, WhileOrUntilClauseCommand,
};

use super::{Done, Status};
use crate::inspect::run::Run;
use crate::inspect::value::{MAX_VALUE, glob_pattern, is_known, plain};

/// After this many turns of a loop, one more stands for all the rest.
const MAX_TURNS: usize = 64;
const MAX_CWDS: usize = 3;

impl Status {
    pub(super) fn of(known: Option<bool>) -> Self {
        known.map_or(Self::Undecided, |holds| if holds { Self::True } else { Self::False })
    }

    pub(super) fn negated(self) -> Self {
        match self {
            Self::True => Self::False,
            Self::False => Self::True,
            _ => Self::Undecided,
        }
    }
}

impl Done {
    fn then(&mut self, next: Self) {
        if self.output.len() > MAX_VALUE {
            self.output.retain(|c| !c.is_ascii());
        }
        self.output += &next.output;
        self.status = next.status;
    }
}

impl Run<'_> {
    pub(super) fn lists(&mut self, lists: &[CompoundList]) -> Done {
        let mut done = Done::default();
        lists.iter().for_each(|list| done.then(self.list(list)));
        done
    }

    pub(super) fn list(&mut self, list: &CompoundList) -> Done {
        let mut done = Done::default();
        for item in &list.0 {
            if self.shell.leaving.is_some() {
                break;
            }
            done.then(match item.1 {
                SeparatorOperator::Sequence => self.in_each_cwd(&item.0),
                SeparatorOperator::Async => self.forking(|run| run.in_each_cwd(&item.0)).output.into(),
            });
        }
        done
    }

    pub(super) fn forking(&mut self, work: impl FnOnce(&mut Self) -> Done) -> Done {
        self.subshell(|run| {
            run.shell.forked += 1;
            work(run)
        })
    }

    /// Runs a list from every folder that the shell may be in.
    fn in_each_cwd(&mut self, list: &AndOrList) -> Done {
        let mut ends = Vec::new();
        for cwd in std::mem::take(&mut self.shell.other_cwds) {
            let (output, reached) = self.subshell(|run| {
                run.shell.cwd = cwd;
                (run.and_or(list).output, run.shell.cwd.clone())
            });
            ends.push((reached, output));
        }
        let mut done = self.and_or(list);
        for (cwd, output) in ends {
            done.output
                .extend(output.chars().filter(|&c| self.hole_at(c).is_some_and(|hole| !hole.sources.is_empty())));
            self.shell.other_cwds.push(cwd);
        }
        let shell = &mut self.shell;
        shell.other_cwds.retain(|cwd| *cwd != shell.cwd);
        shell.other_cwds.dedup();
        shell.other_cwds.truncate(MAX_CWDS);
        done
    }

    fn and_or(&mut self, list: &AndOrList) -> Done {
        let outer = std::mem::take(&mut self.shell.stranded);
        let mut done = self.pipeline(&list.first);
        for next in &list.additional {
            let result = match (next, done.status) {
                (AndOr::And(_), Status::False) | (AndOr::Or(_), Status::True) => continue,
                (AndOr::And(next), Status::True) | (AndOr::Or(next), Status::False) => self.pipeline(next),
                (AndOr::And(next), Status::Likely) => self.probably(|run| run.pipeline(next)).output.into(),
                (AndOr::And(next), _) => Done { status: Status::Undecided, ..self.maybe(|run| run.pipeline(next)) },
                (AndOr::Or(next), status) => {
                    let text = if self.shell.stranded.is_empty() { String::new() } else { next.to_string() };
                    let stops = text
                        .split(|c: char| !c.is_alphabetic())
                        .any(|word| ["exit", "return", "continue", "die"].contains(&word));
                    for cwd in self.shell.stranded.clone() {
                        self.subshell(|run| {
                            run.shell.cwd = cwd;
                            run.pipeline(next)
                        });
                    }
                    if stops {
                        self.shell.stranded.clear();
                    }
                    Done { status, ..self.maybe(|run| run.pipeline(next)) }
                }
            };
            done.then(result);
        }
        let stranded = std::mem::replace(&mut self.shell.stranded, outer);
        if !self.shell.exits_on_error || !list.additional.is_empty() {
            self.shell.other_cwds.extend(stranded);
        }
        done
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Done {
        let Some((last, earlier)) = pipeline.seq.split_last() else { return Done::default() };
        let mut done = if earlier.is_empty() {
            self.command(last)
        } else {
            let outer = self.shell.stdin.clone();
            for command in earlier {
                self.shell.stdin = Some(self.forking(|run| run.command(command)).output);
            }
            // zsh runs the last command in the shell itself, and bash does not.
            self.shell.forked += 1;
            let done = self.maybe(|run| run.command(last));
            self.shell.forked -= 1;
            self.shell.stdin = outer;
            done
        };
        if pipeline.bang {
            done.status = done.status.negated();
        }
        done
    }

    pub(super) fn command(&mut self, command: &Command) -> Done {
        if !self.step() {
            return Done::default();
        }
        match command {
            Command::Simple(simple) => self.simple(simple),
            Command::Compound(compound, redirects) => self.redirected(redirects.as_ref(), |run| run.compound(compound)),
            Command::ExtendedTest(test, redirects) => {
                self.redirected(redirects.as_ref(), |run| Status::of(run.holds(&test.expr)).into())
            }
            Command::Function(function) => {
                self.shell.functions.insert(function.fname.value.clone(), function.body.clone().into());
                // The shell calls this one by itself.
                if function.fname.value.starts_with("command_not_found_handle") {
                    self.maybe(|run| run.function(&function.fname.value, &[]));
                }
                Done::default()
            }
        }
    }

    pub(super) fn compound(&mut self, compound: &CompoundCommand) -> Done {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.subshell(|run| run.list(&subshell.list)),
            CompoundCommand::IfClause(clause) => self.if_clause(clause),
            CompoundCommand::CaseClause(clause) => self.case_clause(clause),
            CompoundCommand::ForClause(clause) => self.for_clause(clause),
            CompoundCommand::WhileClause(clause) => self.while_clause(clause, false),
            CompoundCommand::UntilClause(clause) => self.while_clause(clause, true),
            CompoundCommand::Coprocess(coprocess) => {
                self.coprocess(coprocess.name.as_ref().map_or("COPROC", |name| &name.value), &coprocess.body);
                Done::default()
            }
            CompoundCommand::Arithmetic(arithmetic) => {
                self.arithmetic(&arithmetic.expr.value);
                Status::Undecided.into()
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                for part in [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten() {
                    self.arithmetic(&part.value);
                }
                self.maybe(|run| run.list(&clause.body.list))
            }
        }
    }

    fn if_clause(&mut self, clause: &IfClauseCommand) -> Done {
        let others = clause.elses.iter().flatten().map(|other| (other.condition.as_ref(), &other.body));
        let mut done = Done::default();
        let mut certain = true;
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(others) {
            let test = match condition {
                Some(condition) if certain => self.list(condition),
                Some(condition) => self.maybe(|run| run.list(condition)),
                None => Status::True.into(),
            };
            let status = test.status;
            done.then(test);
            match status {
                Status::False => {}
                Status::True if certain => done.then(self.list(body)),
                _ => done.then(self.maybe(|run| run.list(body))),
            }
            if status == Status::True {
                break;
            }
            certain &= status == Status::False;
        }
        done.output.into()
    }

    fn case_clause(&mut self, clause: &CaseClauseCommand) -> Done {
        use brush_parser::ast::CaseItemPostAction::ExitCase;
        let value = plain(&self.joined(&clause.value.value));
        let mut done = Done::default();
        let mut certain = true;
        for item in &clause.cases {
            let fits: Vec<_> = item.patterns.iter().map(|pattern| self.fits(&value, &pattern.value)).collect();
            let Some(body) = &item.cmd else { continue };
            if certain && fits.contains(&Some(true)) && matches!(item.post_action, ExitCase) {
                return self.list(body).output.into();
            }
            if !certain || fits.iter().any(|fit| *fit != Some(false)) {
                certain = false;
                done.then(self.maybe(|run| run.list(body)));
            }
        }
        done.output.into()
    }

    /// Whether a value matches a shell pattern, if that can be told.
    fn fits(&mut self, value: &str, raw_pattern: &str) -> Option<bool> {
        let pattern = self.pattern(raw_pattern);
        let is_simple = is_known(value) && is_known(&pattern) && !pattern.contains('(') && !pattern.contains("[:");
        glob_pattern(&pattern).filter(|_| is_simple).map(|pattern| pattern.matches(value))
    }

    fn holds(&mut self, test: &ExtendedTestExpr) -> Option<bool> {
        use BinaryPredicate::{StringDoesNotExactlyMatchPattern, StringExactlyMatchesPattern};
        match test {
            ExtendedTestExpr::And(left, right) => self.holds(left).zip(self.holds(right)).map(|(a, b)| a && b),
            ExtendedTestExpr::Or(left, right) => self.holds(left).zip(self.holds(right)).map(|(a, b)| a || b),
            ExtendedTestExpr::Not(inner) => self.holds(inner).map(|holds| !holds),
            ExtendedTestExpr::Parenthesized(inner) => self.holds(inner),
            ExtendedTestExpr::UnaryTest(predicate, word) => {
                let empty = Some(self.joined(&word.value)).filter(|value| is_known(value))?.is_empty();
                match predicate {
                    UnaryPredicate::StringHasZeroLength => Some(empty),
                    UnaryPredicate::StringHasNonZeroLength => Some(!empty),
                    _ => None,
                }
            }
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let left = self.joined(&left.value);
                let fits = self.fits(&left, &right.value);
                match predicate {
                    StringExactlyMatchesPattern => fits,
                    StringDoesNotExactlyMatchPattern => fits.map(|fits| !fits),
                    _ => None,
                }
            }
        }
    }

    /// The first items, and one that stands for all the others.
    pub(in crate::inspect) fn turns(&mut self, mut items: Vec<String>) -> Vec<String> {
        if items.len() > MAX_TURNS {
            let rest = items.split_off(MAX_TURNS);
            let sources = self.sources(&rest.concat());
            items.push(self.hole(crate::inspect::value::Content::Text(rest.join("\n")), sources));
        }
        items
    }

    fn for_clause(&mut self, clause: &ForClauseCommand) -> Done {
        let mut items = Vec::new();
        match &clause.values {
            None => items.extend(self.shell.arguments.iter().skip(1).cloned()),
            Some(words) => {
                for field in words.iter().flat_map(|word| self.fields(&word.value)).collect::<Vec<_>>() {
                    // A glob that matches nothing stays one, so that its folder is still judged.
                    let expanded = if is_known(&field) { self.matches(&field) } else { self.paths(&field) };
                    if expanded.is_empty() && is_known(&field) { items.push(field) } else { items.extend(expanded) }
                }
            }
        }
        let mut done = Done::default();
        for item in self.turns(items) {
            self.shell.variables.insert(clause.variable_name.clone(), vec![item]);
            done.then(self.list(&clause.body.list));
        }
        done.output.into()
    }

    fn while_clause(&mut self, clause: &WhileOrUntilClauseCommand, until: bool) -> Done {
        let mut done = Done::default();
        for turn in 0..=MAX_TURNS {
            let mut test = self.list(&clause.0);
            let status = if until { test.status.negated() } else { test.status };
            done.output += &std::mem::take(&mut test.output);
            match status {
                Status::False => break,
                Status::True if turn < MAX_TURNS => done.then(self.list(&clause.1.list)),
                _ => {
                    done.then(self.maybe(|run| run.list(&clause.1.list)));
                    break;
                }
            }
        }
        done.output.into()
    }
}
