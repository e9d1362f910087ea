//! Make and just: the recipes that a goal would run, with their variables filled in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crate::inspect::args::Args;
use crate::inspect::disk::text_of;
use crate::inspect::run::Run;
use crate::inspect::value::{MAX_VALUE, literal};

#[derive(Default)]
struct Book {
    variables: BTreeMap<String, String>,
    /// In the file's order, so that the first is the default.
    recipes: Vec<Recipe>,
    /// Values that are worked out whatever the goal.
    eager: Vec<String>,
}

#[derive(Default, Clone)]
struct Recipe {
    names: Vec<String>,
    parameters: Vec<String>,
    needs: String,
    lines: Vec<String>,
}

fn logical_lines(text: &str) -> Vec<String> {
    text.replace("\r\n", "\n").replace("\\\n", " ").lines().map(str::to_owned).collect()
}

fn read_makefile(text: &str, book: &mut Book) -> Vec<String> {
    let mut included = Vec::new();
    for line in logical_lines(text) {
        if let (Some(command), Some(recipe)) = (line.strip_prefix('\t'), book.recipes.last_mut()) {
            recipe.lines.push(command.into());
            continue;
        }
        let line = line
            .split('#')
            .next()
            .unwrap_or_default()
            .trim()
            .trim_start_matches("export ")
            .trim_start_matches("override ");
        let colon = line.find(':').filter(|&at| !line[at..].trim_start_matches(':').starts_with('='));
        match (line.split_once('='), colon) {
            _ if line.trim_start_matches('-').starts_with("include ") => {
                included.extend(line.split_whitespace().skip(1).map(str::to_owned))
            }
            (Some((left, value)), colon) if colon.is_none_or(|at| at > left.len()) && !line.starts_with("$(") => {
                let name = left.trim_end_matches([':', '?', '+', '!']).trim().to_owned();
                let value = match (left.chars().last(), book.variables.get(&name)) {
                    (Some('?'), Some(_)) => continue,
                    (Some('+'), Some(old)) => format!("{old} {}", value.trim()),
                    (Some('!'), _) => format!("$(shell {value})"),
                    _ => value.trim().to_owned(),
                };
                book.eager.extend(left.ends_with([':', '!']).then(|| value.clone()));
                book.variables.insert(name, value);
            }
            _ if line.starts_with("$(shell") => book.eager.push(line.into()),
            (_, Some(at)) => {
                let (needs, command) = line[at..]
                    .trim_start_matches(':')
                    .split_once(';')
                    .unwrap_or((line[at..].trim_start_matches(':'), ""));
                let names = line[..at].split_whitespace().map(str::to_owned).collect();
                book.recipes.push(Recipe {
                    names,
                    needs: needs.into(),
                    lines: vec![command.into()],
                    ..Recipe::default()
                });
            }
            _ => {}
        }
    }
    included
}

fn read_justfile(text: &str) -> Book {
    let mut book = Book::default();
    for line in logical_lines(text) {
        if line.starts_with([' ', '\t']) {
            book.recipes.last_mut().into_iter().for_each(|recipe| recipe.lines.push(line.trim().into()));
        } else if let Some((name, value)) = line.split_once(":=") {
            book.variables.insert(name.split_whitespace().last().unwrap_or_default().into(), value.trim().into());
        } else if let Some((head, needs)) = line.split_once(':').filter(|_| !line.starts_with(['#', '['])) {
            let mut words = head.trim_start_matches('@').split_whitespace().map(str::to_owned);
            let names = words.next().into_iter().collect();
            book.recipes.push(Recipe {
                names,
                parameters: words.collect(),
                needs: needs.replace(['(', ')'], " "),
                lines: Vec::new(),
            });
        }
    }
    book
}

impl Run<'_> {
    /// Runs `work` on the text of a build file, from that file's folder.
    fn with_book(
        &mut self,
        path: Option<PathBuf>,
        goals: &[String],
        work: impl FnOnce(&mut Self, String) -> String,
    ) -> String {
        let Some(path) = path else { return self.unknown("…") };
        let content = self.read(&text_of(&path));
        let from_disk = self.is_from_disk(&content);
        let text = self.executed(&content);
        self.entering(format!("{} {goals:?}", path.display()), from_disk, |run| work(run, text))
    }

    pub(super) fn make(&mut self, args: &Args, rehearsal: bool) -> String {
        let names = args
            .value("-f --file --makefile")
            .map_or_else(|| ["GNUmakefile", "makefile", "Makefile"].map(String::from).to_vec(), |file| vec![file]);
        let names = names.iter().map(|name| if name == "-" { "/dev/stdin" } else { name });
        let path = names.filter_map(|name| self.local(name)).find(|path| self.exists(path));
        let (settings, mut goals): (Vec<_>, Vec<_>) =
            args.operands.iter().cloned().partition(|word| word.contains('='));
        goals.retain(|goal| goal.parse::<u32>().is_err());
        self.with_book(path, &args.operands, |run, text| {
            let mut book = Book::default();
            book.variables.extend(
                [("MAKE", "make"), ("RM", "rm -f"), ("CURDIR", &run.shell.cwd)]
                    .map(|(name, value)| (name.into(), value.into())),
            );
            for file in read_makefile(&text, &mut book).iter().take(16) {
                let text =
                    run.local(file).filter(|path| run.place(path).mark.is_none()).and_then(|path| run.text_at(&path));
                read_makefile(&text.unwrap_or_default(), &mut book);
            }
            book.variables.extend(
                settings
                    .iter()
                    .filter_map(|word| word.split_once('='))
                    .map(|(name, value)| (name.into(), value.into())),
            );
            book.eager
                .iter()
                .filter(|value| value.contains("shell"))
                .for_each(|value| drop(run.make_text(&book, value)));
            if goals.is_empty() {
                let first =
                    book.recipes.iter().flat_map(|recipe| &recipe.names).find(|name| !name.starts_with(['.', '%']));
                goals.extend(book.variables.get(".DEFAULT_GOAL").or(first).cloned());
            }
            let mut done = BTreeSet::new();
            goals.iter().filter(|_| !rehearsal).map(|goal| run.make_goal(&mut book, goal, &mut done)).collect()
        })
    }

    fn make_goal(&mut self, book: &mut Book, goal: &str, done: &mut BTreeSet<String>) -> String {
        let mut output = String::new();
        if !done.insert(goal.into()) {
            return output;
        }
        for recipe in book.recipes.clone().iter().filter(|recipe| recipe.names.iter().any(|name| name == goal)) {
            for need in self.make_text(book, &recipe.needs).split_whitespace() {
                output += &self.nested(|run| run.make_goal(book, need, done));
            }
            book.variables.insert("@".into(), goal.into());
            for line in &recipe.lines {
                let code = self.make_text(book, line);
                output += &self.child_shell(code.trim_start_matches(['@', '-', '+', ' ', '\t']), &[]);
            }
        }
        output
    }

    fn make_text(&mut self, book: &Book, text: &str) -> String {
        let (mut result, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$').filter(|_| result.len() < MAX_VALUE) {
            result += before;
            let mut level = 0;
            let end = after.char_indices().find(|(_, c)| {
                level += i32::from("({".contains(*c)) - i32::from(")}".contains(*c));
                level <= 0
            });
            let (reference, after) = after.split_at(end.map_or(after.len(), |(at, c)| at + c.len_utf8()));
            rest = after;
            let name =
                if reference.len() > 2 { reference.get(1..reference.len() - 1).unwrap_or_default() } else { reference };
            result += &match (name.split_once(' '), book.variables.get(name)) {
                _ if name == "$" => "$".into(),
                _ if !self.step() => String::new(),
                (Some(("shell", code)), _) => {
                    let code = self.nested(|run| run.make_text(book, code));
                    self.child_shell(&code, &[]).trim().replace('\n', " ")
                }
                (Some(("wildcard" | "abspath" | "realpath" | "strip", inner)), _) => {
                    self.nested(|run| run.make_text(book, inner))
                }
                (_, Some(value)) => self.entering(format!("$({name})"), false, |run| run.make_text(book, value)),
                (None, None) if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                    self.make_variable(name, rest)
                }
                _ => self.unknown("…"),
            };
        }
        result + rest
    }

    /// Make, unlike a login shell, has nowhere else to get a variable: one that is not set is empty.
    /// That matters where it leaves a bare `/`.
    fn make_variable(&mut self, name: &str, following: &str) -> String {
        let value = self.variable(name);
        let bares_root = following.starts_with("/*") || following == "/" || following.starts_with("/ ");
        if bares_root && !crate::inspect::value::is_known(&value) { String::new() } else { value }
    }

    pub(super) fn just(&mut self, args: &Args, rehearsal: bool) -> String {
        let path = args
            .value("-f --justfile")
            .map_or_else(|| self.nearest(&["justfile", "Justfile", ".justfile"]), |file| self.local(&file));
        let folder: Vec<_> =
            path.iter().filter_map(|path| path.parent()).map(|folder| literal(&text_of(folder))).collect();
        self.with_book(path.filter(|_| !rehearsal), &args.operands, |run, text| {
            let mut book = read_justfile(&text);
            let (settings, mut words): (Vec<_>, Vec<_>) =
                args.operands.iter().cloned().partition(|word| word.contains('='));
            book.variables.extend(
                settings
                    .iter()
                    .filter_map(|word| word.split_once('='))
                    .map(|(name, value)| (name.into(), format!("'{value}'"))),
            );
            if words.is_empty() {
                words.extend(book.recipes.first().and_then(|recipe| recipe.names.first()).cloned());
            }
            run.in_folders(&folder, |run| run.just_recipes(&mut book, &words, &mut BTreeSet::new()))
        })
    }

    fn just_recipes(&mut self, book: &mut Book, words: &[String], done: &mut BTreeSet<String>) -> String {
        let mut output = String::new();
        let mut words = words.iter();
        while let Some(goal) = words.next() {
            let Some(recipe) =
                book.recipes.iter().find(|recipe| recipe.names.contains(goal) && done.insert(goal.clone())).cloned()
            else {
                continue;
            };
            let needs: Vec<_> =
                recipe.needs.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect();
            output += &self.nested(|run| run.just_recipes(book, &needs, done));
            for parameter in &recipe.parameters {
                let (name, default) = parameter
                    .trim_start_matches(['+', '*', '$'])
                    .split_once('=')
                    .unwrap_or((parameter.trim_start_matches(['+', '*', '$']), "''"));
                book.variables
                    .insert(name.into(), words.next().map_or_else(|| default.into(), |word| format!("'{word}'")));
            }
            let lines: Vec<_> =
                recipe.lines.iter().map(|line| self.just_line(book, line.trim_start_matches(['@', '-']))).collect();
            let scripts =
                if lines.first().is_some_and(|line| line.starts_with("#!")) { vec![lines.join("\n")] } else { lines };
            output.extend(scripts.iter().map(|code| self.child_shell(code, &[])));
        }
        output
    }

    fn just_line(&mut self, book: &Book, line: &str) -> String {
        let mut parts = line.split("{{");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |text, part| {
            let (expression, after) = part.split_once("}}").unwrap_or((part, ""));
            text + &self.just_value(book, expression) + after
        })
    }

    fn just_value(&mut self, book: &Book, expression: &str) -> String {
        let expression = expression.trim();
        if let Some((left, right, joint)) = [(" / ", "/"), (" + ", "")]
            .iter()
            .find_map(|(sign, joint)| expression.split_once(sign).map(|(l, r)| (l, r, joint)))
        {
            return self.nested(|run| run.just_value(book, left) + joint + &run.just_value(book, right));
        }
        let inner = expression.split(['"', '\'', '`']).nth(1).unwrap_or_default();
        match (expression.chars().next(), book.variables.get(expression)) {
            (Some('"' | '\''), _) => inner.to_owned(),
            (Some('`'), _) => self.child_shell(expression.trim_matches('`'), &[]).trim().to_owned(),
            (_, Some(value)) => self.entering(format!("{{{expression}}}"), false, |run| run.just_value(book, value)),
            _ if expression.starts_with("env") => self.variable(inner),
            _ if expression.starts_with("home_dir") => self.variable("HOME"),
            _ if expression.starts_with("justfile_dir") => self.shell.cwd.clone(),
            _ => self.unknown("…"),
        }
    }
}
