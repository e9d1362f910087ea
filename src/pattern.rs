//! Regular expressions that stay small. There are about 170, and the daemon keeps them all.
//!
//! They match bytes, so `\w`, `\b` and `(?i)` are ASCII and `.{0,9}` counts bytes: a Unicode class
//! makes an automaton several times larger. What a search learns is kept apart, where [`rest`] can
//! free it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex_automata::Input;
use regex_automata::meta::{Cache, Config, Regex};
use regex_automata::util::iter::Searcher;
use regex_automata::util::syntax;

thread_local! {
    static CACHES: RefCell<HashMap<usize, Box<Cache>>> = RefCell::default();
}

/// Frees what this thread's searches have learnt. The next ones are slower, and learn it again.
pub fn rest() {
    CACHES.take();
}

pub struct Pattern {
    regex: Regex,
    id: usize,
}

/// One match: the range of each group that took part, the whole match first.
pub type Groups = Vec<Range<usize>>;

fn whole_characters(text: &str, range: Range<usize>) -> Range<usize> {
    text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)
}

impl Pattern {
    /// `source` is TraceRook's own, and a test compiles it.
    pub fn new(source: &str) -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let regex = Regex::builder()
            .configure(Config::new().auto_prefilter(false).onepass(false).utf8_empty(false))
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .build(source)
            .unwrap_or_else(|error| panic!("{source}: {error:?}"));
        Self { regex, id: MADE.fetch_add(1, Ordering::Relaxed) }
    }

    fn search<T>(&self, search: impl FnOnce(&Regex, &mut Cache) -> T) -> T {
        CACHES.with_borrow_mut(|caches| {
            search(&self.regex, caches.entry(self.id).or_insert_with(|| self.regex.create_cache().into()))
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.search(|regex, cache| regex.search_half_with(cache, &Input::new(text).earliest(true))).is_some()
    }

    pub fn find_all<'t>(&self, text: &'t str) -> impl Iterator<Item = Range<usize>> + use<'_, 't> {
        let next = |input: &Input| Ok(self.search(|regex, cache| regex.search_with(cache, input)));
        let found = Searcher::new(Input::new(text)).into_matches_iter(next).infallible();
        found.map(|found| whole_characters(text, found.range()))
    }

    pub fn groups<'t>(&self, text: &'t str) -> impl Iterator<Item = Groups> + use<'_, 't> {
        self.find_all(text).map(|found| {
            let mut groups = self.regex.create_captures();
            let input = Input::new(text).range(found.clone());
            self.search(|regex, cache| regex.search_captures_with(cache, &input, &mut groups));
            let inner = groups.iter().skip(1).flatten().map(|span| whole_characters(text, span.range()));
            [found].into_iter().chain(inner).collect()
        })
    }

    /// Replaces each match by what `with` makes of its groups' text, the whole match first.
    pub fn replace_all(&self, text: &str, with: impl Fn(&[&str]) -> String) -> String {
        let (mut replaced, mut done) = (String::new(), 0);
        for groups in self.groups(text) {
            let parts: Vec<_> = groups.iter().map(|range| &text[range.clone()]).collect();
            replaced.extend([&text[done..groups[0].start.max(done)], &with(&parts)]);
            done = groups[0].end;
        }
        replaced + &text[done..]
    }
}
