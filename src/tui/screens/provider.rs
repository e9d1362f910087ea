use super::View;
use super::settings::Row;
use crate::setup::status::Status;
use crate::tui::data::State;
use crate::tui::widgets::style::plain;
use ratatui::text::Span;
pub fn label(_: &Status, _: bool) -> Span<'static> {
    plain("Local rules")
}
pub fn health(_: &Status) -> Span<'static> {
    plain("Local rules")
}
pub fn trouble(_: &Status) -> Option<(String, String)> {
    None
}
pub fn rows(_: &State, _: View) -> Vec<Row> {
    Vec::new()
}
pub fn has_own_row(_: &str) -> bool {
    false
}
