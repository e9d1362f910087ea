//! What the screens share. All text reaches the terminal through `text::safe`, by way of `Doc` or `fit`.

mod browser;
pub mod chart;
mod dialog;
mod doc;
pub mod style;
pub mod text;

pub use browser::Browser;
pub use dialog::{Dialog, Verdict};
pub use doc::Doc;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

use super::keys::Action;

/// Draws a border with a title, and gives the room inside it.
pub fn panel(frame: &mut Frame, area: Rect, title: impl Into<Line<'static>>) -> Rect {
    bordered(frame, area, title.into(), style::DIM)
}

pub fn bordered(frame: &mut Frame, area: Rect, title: Line<'static>, border: ratatui::style::Style) -> Rect {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(border).padding(Padding::horizontal(1));
    let inner = block.inner(area);
    frame.render_widget(block, area);
    caption(frame, area, area.y, title, false);
    inner
}

/// Words on a panel's top or bottom border.
pub fn caption(frame: &mut Frame, area: Rect, y: u16, words: Line<'static>, is_on_the_right: bool) {
    if words.width() > 0 && area.width > 6 {
        let mut line = text::fit(words, usize::from(area.width) - 6);
        line.spans.insert(0, " ".into());
        line.push_span(" ");
        let width = line.width() as u16;
        let place = Rect::new(if is_on_the_right { area.right() - width - 2 } else { area.x + 1 }, y, width, 1);
        frame.render_widget(ratatui::widgets::Clear, place);
        frame.render_widget(line, place);
    }
}

pub fn put(frame: &mut Frame, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
    let lines = lines.into_iter().take(area.height.into()).map(|line| text::fit(line, area.width.into()));
    frame.render_widget(Paragraph::new(lines.collect::<Vec<_>>()), area);
}

pub fn hint(key: &'static str, label: impl Into<String>) -> [Span<'static>; 2] {
    [Span::styled(key, style::KEY), style::dim(format!(" {}  ", label.into()))]
}

pub fn hints(actions: &[Action]) -> Line<'static> {
    actions.iter().flat_map(|action| hint(action.words().0, action.words().1.to_lowercase())).collect()
}
