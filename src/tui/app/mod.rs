//! The dashboard's state: which screen, which pop-up, and where each key goes.

/// Borrows only the data and the clock, so that a screen can be changed beside it.
macro_rules! view {
    ($app:ident) => {
        View { data: &$app.data, clock: &$app.clock }
    };
}

mod draw;

use std::collections::{HashSet, VecDeque};
use std::time::Duration;

use anyhow::Result;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use jiff::{SignedDuration, Timestamp};
use ratatui::text::Span;

use super::data::{Clock, Data, Message, Order, Query, Reply};
use super::keys::{self, Action};
use super::screens::{Effect, Screens, Start, Tab, View};
use super::source::Source;
use super::widgets::style::{self, bad};
use super::widgets::text::sentence;
use super::widgets::{Dialog, Doc, Verdict};

const NOTE_TIME: SignedDuration = SignedDuration::from_secs(5);

#[derive(Debug, PartialEq)]
pub enum Ending {
    Quit,
    /// The installed copy is to carry on, on this screen.
    HandOver(Tab),
}

pub struct App {
    source: Box<dyn Source>,
    is_demo: bool,
    clock: Clock,
    data: Data,
    query: Query,
    tab: Tab,
    screens: Screens,
    /// The first is in sight. One that arrives later never takes its keys.
    dialogs: VecDeque<Box<Dialog>>,
    is_searching: bool,
    /// What is out of sight cannot be answered.
    is_too_small: bool,
    note: Option<(String, Timestamp)>,
    /// For each order that has not been answered, what to say meanwhile.
    running: Vec<Option<&'static str>>,
    /// It ends this way once every order has been answered, since ending would cut one short.
    leaving: Option<Ending>,
    announced: HashSet<String>,
    bell: bool,
}

impl App {
    pub fn new(source: Box<dyn Source>, start: &Start, clock: Clock) -> Self {
        let (tab, screens) = Screens::new(start);
        let mut app = Self {
            source,
            is_demo: start.is_demo,
            clock,
            data: Data::default(),
            query: Query::default(),
            tab,
            screens,
            dialogs: VecDeque::new(),
            is_searching: false,
            is_too_small: false,
            note: None,
            running: Vec::new(),
            leaving: None,
            announced: HashSet::new(),
            bell: false,
        };
        app.ask();
        app
    }

    pub fn take_bell(&mut self) -> bool {
        std::mem::take(&mut self.bell)
    }

    /// How long the picture stays true if nothing happens.
    pub fn patience(&self) -> Duration {
        let is_arming = self.dialogs.front().is_some_and(|dialog| dialog.is_arming(self.clock.now));
        let pause_left = self.paused_until().map(|until| until.duration_since(self.clock.now).as_secs());
        Duration::from_millis(match () {
            () if is_arming || self.screens.approvals.is_settling(&self.clock) => 50,
            () if self.data.pending().next().is_some() => 250,
            () if self.note.is_some() || pause_left.is_some_and(|seconds| seconds < 120) => 1000,
            () => 15_000,
        })
    }

    fn paused_until(&self) -> Option<Timestamp> {
        self.data.state.as_ref()?.status.paused_until
    }

    pub fn receive(&mut self, message: Message, now: Timestamp) -> Option<Ending> {
        self.source.tick(now);
        if self.paused_until().is_some_and(|until| self.clock.now < until && until <= now) {
            self.source.reassess();
        }
        self.clock.now = now;
        self.note.take_if(|(_, since)| now.duration_since(*since) > NOTE_TIME);
        match message {
            Message::Quit => return Some(Ending::Quit),
            Message::Key(key) => {
                if let ending @ Some(_) = self.press(key) {
                    return ending;
                }
            }
            Message::Paste(text) => self.paste(&text),
            Message::Replaced => self.hand_over(),
            Message::Focus => self.source.reassess(),
            Message::Tick => {}
            Message::State(state) => self.data.state = Some(*state),
            Message::Summary(summary) => {
                (self.data.summary, self.data.unreadable) = (Some(summary), None);
                self.queue_changed();
            }
            Message::Sessions(sessions) => {
                self.data.sessions = Some(sessions);
                self.screens.sessions.follow(view!(self));
            }
            Message::Incidents(incidents) => {
                self.data.incidents = Some(incidents);
                self.screens.incidents.follow(view!(self));
            }
            Message::Feed(feed) => self.data.feed = Some(feed),
            Message::Call(id, call) => drop(self.data.calls.insert(id, call)),
            Message::Unreadable(why) => self.data.unreadable = Some(why),
            Message::Done(progress, reply) => self.answered(progress, reply),
        }
        self.ask();
        // A hand-over that nobody asked for would take away what the person is reading or typing.
        self.leaving.take_if(|ending| self.running.is_empty() && (*ending == Ending::Quit || self.dialogs.is_empty()))
    }

    fn hand_over(&mut self) {
        self.leaving.get_or_insert(Ending::HandOver(self.tab));
    }

    fn answered(&mut self, progress: Option<&'static str>, reply: Result<Reply>) {
        if let Some(at) = self.running.iter().position(|own| *own == progress) {
            self.running.remove(at);
        }
        match reply {
            Ok(Reply::HandOver) => self.hand_over(),
            Ok(Reply::Said(words)) => self.note = Some((words, self.clock.now)),
            Ok(Reply::Dialog(dialog)) => self.dialogs.push_back(dialog),
            Err(error) => {
                // Whoever was about to quit should learn that their order failed.
                self.leaving.take_if(|ending| *ending == Ending::Quit);
                let body = Doc::of(bad(sentence(format!("{error:#}"))));
                self.dialogs.push_back(Dialog::read("That did not work", body).into());
            }
        }
    }

    fn ask(&mut self) {
        let query = self.screens.query(&self.clock);
        if query != self.query {
            self.source.look(&query);
            self.query = query;
        }
    }

    fn queue_changed(&mut self) {
        let pending: HashSet<_> = self.data.pending().map(|approval| approval.id.clone()).collect();
        let has_arrival = !pending.is_subset(&self.announced);
        self.bell |= has_arrival;
        self.dialogs.retain(|dialog| dialog.approval.as_ref().is_none_or(|id| pending.contains(id)));
        let listed: HashSet<_> = self.data.summary.iter().flat_map(|all| &all.approvals).map(|one| &one.id).collect();
        self.data.calls.retain(|id, _| listed.contains(id));
        self.screens.approvals.follow(view!(self), has_arrival);
        self.announced = pending;
    }

    fn paste(&mut self, text: &str) {
        match (self.dialogs.front_mut(), self.screens.get(self.tab).search()) {
            (Some(dialog), _) => dialog.paste(text),
            (None, Some(search)) if self.is_searching => search.extend(text.trim().chars().take(200)),
            _ => {}
        }
    }

    fn press(&mut self, key: KeyEvent) -> Option<Ending> {
        if key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c') {
            return Some(Ending::Quit);
        }
        if self.is_too_small {
            return keys::meaning(key, [Action::Quit]).map(|_| Ending::Quit);
        }
        self.note = None;
        self.leaving.take_if(|ending| *ending == Ending::Quit);
        if let Some(dialog) = self.dialogs.pop_front() {
            match dialog.press(key, self.clock.now) {
                Verdict::Stays(dialog) => self.dialogs.push_front(dialog),
                Verdict::Ordered(order) => self.order(order),
                Verdict::Closed => {}
            }
            return None;
        }
        let screen = self.screens.get(self.tab);
        if let Some(search) = screen.search().filter(|_| self.is_searching) {
            if key.code == KeyCode::Esc {
                search.clear();
            }
            self.is_searching = keys::edit(search, key);
            return None;
        }
        let offered = screen.actions(view!(self)).into_iter().chain(keys::MOVES).chain(keys::EVERYWHERE);
        match (keys::meaning(key, offered)?, key.code) {
            (Action::Quit, _) => self.leaving = Some(Ending::Quit),
            (Action::Screen, KeyCode::Char(digit)) => self.go(Tab::ALL[digit as usize - '1' as usize]),
            (Action::NextScreen, _) => self.go(self.tab.after(1)),
            (Action::PreviousScreen, _) => self.go(self.tab.after(Tab::ALL.len() - 1)),
            (Action::Search, _) => self.is_searching = true,
            (Action::Help, _) => self.help(),
            (action, _) => screen.update(action, view!(self)).into_iter().for_each(|effect| self.apply(effect)),
        }
        None
    }

    fn go(&mut self, tab: Tab) {
        self.tab = tab;
        match tab {
            Tab::Approvals => self.screens.approvals.enter(view!(self)),
            // A host's settings change with no word from the daemon.
            Tab::Overview | Tab::Integrations | Tab::Settings => self.source.reassess(),
            Tab::Sessions | Tab::Incidents => {}
        }
    }

    fn order(&mut self, order: Order) {
        self.running.push(order.progress());
        self.source.order(order);
    }

    fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Order(order) => self.order(order),
            Effect::Ask(dialog) => self.dialogs.push_back(dialog),
            Effect::Both(order, dialog) => {
                self.order(order);
                self.dialogs.push_back(dialog);
            }
            Effect::Session(id) => {
                self.screens.sessions.show(&id);
                self.go(Tab::Sessions);
            }
            Effect::IncidentsOf(session) => {
                self.screens.incidents.show_session(session);
                self.go(Tab::Incidents);
            }
        }
    }

    fn help(&mut self) {
        let own = self.screens.get(self.tab).actions(view!(self));
        let mut doc = Doc::default();
        for (heading, actions) in
            [(self.tab.title(), own), ("Everywhere", [&keys::EVERYWHERE[..], &keys::MOVES].concat())]
        {
            doc.heading(heading);
            for (key, _, help) in actions.into_iter().map(Action::words) {
                doc.hanging(Span::styled(format!("{key:>6}  "), style::KEY), help);
            }
        }
        self.dialogs.push_back(Dialog::read("Keys", doc).into());
    }
}
