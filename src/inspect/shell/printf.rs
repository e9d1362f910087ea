//! The text that `echo`, `printf` and `$'…'` produce.

use std::iter::Peekable;
use std::str::Chars;

use crate::inspect::value::{MAX_VALUE, plain};

fn number(chars: &mut Peekable<Chars>, radix: u32, digits: usize) -> char {
    let digits = std::iter::from_fn(|| chars.next_if(|c| c.is_digit(radix))?.to_digit(radix)).take(digits);
    // An escape must not be able to forge a hole.
    char::from_u32(digits.fold(0, |code, digit| code * radix + digit))
        .filter(|c| *c < '\u{100000}')
        .unwrap_or('\u{FFFD}')
}

/// Backslash escapes, which the shell, Python and JavaScript largely share.
pub fn unescape(text: &str) -> String {
    let mut result = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '\\' {
            result.push(c);
        } else if chars.peek().is_some_and(|c| c.is_digit(8)) {
            let digits = if chars.peek() == Some(&'0') && chars.clone().take(4).filter(|c| c.is_digit(8)).count() == 4 {
                4
            } else {
                3
            };
            result.push(number(&mut chars, 8, digits));
        } else {
            match chars.next() {
                Some('n') => result.push('\n'),
                Some('t') => result.push('\t'),
                Some('r') => result.push('\r'),
                Some('e' | 'E') => result.push('\u{1b}'),
                Some('x') => result.push(number(&mut chars, 16, 2)),
                Some('u') => result.push(number(&mut chars, 16, 4)),
                Some('U') => result.push(number(&mut chars, 16, 8)),
                Some(same @ ('\\' | '\'' | '"')) => result.push(same),
                other => result.extend(['\\'].into_iter().chain(other)),
            }
        }
    }
    result
}

pub fn echo(arguments: &[String]) -> String {
    let is_option = |word: &&String| {
        word.len() > 1 && word.strip_prefix('-').is_some_and(|letters| letters.chars().all(|c| "neE".contains(c)))
    };
    let options: String = arguments.iter().take_while(is_option).cloned().collect();
    let text = arguments[arguments.iter().take_while(is_option).count()..].join(" ");
    let text = if options.contains('e') { unescape(&text) } else { text };
    if options.contains('n') { text } else { text + "\n" }
}

pub fn printf(format: &str, arguments: &[String]) -> String {
    let format = unescape(&plain(format));
    let mut arguments = arguments.iter().peekable();
    let mut result = String::new();
    loop {
        let remaining = arguments.len();
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.find(|c| c.is_ascii_alphabetic() || *c == '%')) {
                None => result.push(c),
                Some(Some('%') | None) => result.push('%'),
                Some(Some(kind)) => {
                    let argument = arguments.next().map_or("", String::as_str);
                    result += &match kind {
                        'b' => unescape(argument),
                        'q' => crate::text::shell_quote(argument),
                        _ => argument.to_owned(),
                    };
                }
            }
        }
        if arguments.peek().is_none() || arguments.len() == remaining || result.len() > MAX_VALUE {
            return result;
        }
    }
}
