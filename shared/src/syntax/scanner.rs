//! Cuts a query into operators, brackets and leaves.

use super::predicate::{self, Key, Operator};
use super::{Query, SyntaxError, joined};
use crate::Time;
use crate::search::Mode;

pub(super) enum Token {
    Open,
    Close,
    And,
    Or,
    Not,
    Leaf(Query),
}

pub(super) struct Spanned {
    pub token: Token,
    pub index: usize,
}

pub(super) fn scan(text: &str, mode: Mode, now: Time) -> Result<Vec<Spanned>, SyntaxError> {
    let mut scanner = Scanner { chars: text.chars().collect(), at: 0, mode, now };
    let mut tokens = Vec::new();
    loop {
        scanner.take_while(char::is_whitespace);
        let index = scanner.at;
        match scanner.peek() {
            Some(first) => tokens.push(Spanned { token: scanner.token(first)?, index }),
            None => return Ok(tokens),
        }
    }
}

/// Phones and word processors curl quotes.
fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”' | '„')
}

fn ends_text(c: char) -> bool {
    c.is_whitespace() || c == '(' || c == ')'
}

struct Scanner {
    chars: Vec<char>,
    at: usize,
    mode: Mode,
    now: Time,
}

impl Scanner {
    fn peek(&self) -> Option<char> {
        self.chars.get(self.at).copied()
    }

    fn eat(&mut self, wanted: impl Fn(char) -> bool) -> bool {
        let found = self.peek().is_some_and(wanted);
        self.at += usize::from(found);
        found
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let start = self.at;
        while self.eat(&wanted) {}
        self.since(start)
    }

    fn since(&self, start: usize) -> String {
        self.chars.get(start..self.at).unwrap_or_default().iter().collect()
    }

    /// Runs `read`, and steps back to where it began if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        if found.is_none() {
            self.at = start;
        }
        found
    }

    fn enclosed(&mut self, is_mark: fn(char) -> bool) -> Option<String> {
        self.attempt(|s| {
            let inside = s.eat(is_mark).then(|| s.take_while(|c| !is_mark(c)))?;
            s.eat(is_mark).then_some(inside)
        })
    }

    /// Text up to `ends`, which does not count inside quotes or backticks.
    fn text(&mut self, ends: fn(char) -> bool) -> String {
        let start = self.at;
        while self.enclosed(|c| c == '`').is_some()
            || self.enclosed(is_quote).is_some()
            || self.eat(|c| !ends(c))
        {}
        self.since(start)
    }

    fn token(&mut self, first: char) -> Result<Token, SyntaxError> {
        let negates = first == '-'
            && self.chars.get(self.at + 1).is_some_and(|&c| !c.is_whitespace() && c != '-');
        if negates || matches!(first, '(' | ')') {
            self.at += 1;
            return Ok(match first {
                '(' => Token::Open,
                ')' => Token::Close,
                _ => Token::Not,
            });
        }
        // `"db"."table"` is a pasted name, not a phrase.
        let phrase = self.attempt(|s| {
            let phrase = s.enclosed(is_quote)?;
            let goes_on = s.peek() == Some('.') && s.chars.get(s.at + 1).is_some_and(|&c| c != ' ');
            (!goes_on).then_some(phrase)
        });
        if let Some(phrase) = phrase {
            return Ok(Token::Leaf(Query::Phrase(phrase)));
        }
        if let Some(predicate) = self.attempt(Self::predicate) {
            return predicate.map(Token::Leaf);
        }
        let text = self.text(ends_text);
        let is =
            |word| text == word || (self.mode == Mode::Keyword && text.eq_ignore_ascii_case(word));
        Ok(match () {
            () if is("AND") => Token::And,
            () if is("OR") => Token::Or,
            () if is("NOT") => Token::Not,
            () => Token::Leaf(Query::Text(text)),
        })
    }

    /// With `spaced`, an operator other than `:` may have spaces around it.
    fn operator(&mut self, spaced: bool) -> Option<Operator> {
        self.attempt(|s| {
            if s.eat(|c| c == ':') {
                return Some(Operator::Has);
            }
            s.take_while(|c| spaced && c == ' ');
            let operator = Operator::from_sign(&s.take_while(|c| matches!(c, '<' | '>' | '=')))?;
            s.take_while(|c| spaced && c == ' ');
            Some(operator)
        })
    }

    fn name(&mut self) -> String {
        self.enclosed(is_quote)
            .unwrap_or_else(|| self.take_while(|c| !ends_text(c) && !":=<>".contains(c)))
    }

    fn predicate(&mut self) -> Option<Result<Query, SyntaxError>> {
        let start = self.at;
        let word = self.take_while(|c| c.is_alphanumeric() || "_-.".contains(c));
        let key = Key::named(&word);
        let operator = self.operator(matches!(key, Some(Key::Time(_))));
        let build = |key, operator, inner, scanner: &mut Self| {
            scanner.values(|value, index, now| {
                predicate::build(key, operator, inner, value, now)
                    .map_err(|fault| fault.place(start, index))
            })
        };
        match (key, operator, word.split_once('.')) {
            (Some(key @ (Key::Label | Key::Aspect)), Some(operator), _) => {
                let inner = self.attempt(|s| Some((s.name(), s.operator(key == Key::Aspect)?)));
                build(key, operator, inner.as_ref(), self)
            }
            (Some(key), Some(operator), _) => build(key, operator, None, self),
            (None, _, Some((head, label))) if Key::named(head) == Some(Key::Label) => {
                match operator {
                    Some(inner) => {
                        build(Key::Label, Operator::Is, Some(&(label.into(), inner)), self)
                    }
                    None => Some(Ok(Query::Predicate(predicate::label_key(Operator::Is, label)))),
                }
            }
            (None, Some(inner), Some(_)) if inner != Operator::Has => {
                build(Key::Aspect, Operator::Has, Some(&(word.clone(), inner)), self)
            }
            _ => None,
        }
    }

    /// One value, or `(a|b)` for any of several, or `(a,b)` for all of them.
    fn values(
        &mut self,
        build: impl Fn(&str, usize, Time) -> Result<super::Predicate, SyntaxError>,
    ) -> Option<Result<Query, SyntaxError>> {
        let value = |s: &mut Self, ends| {
            let index = s.at;
            let text = s.text(ends).replace(is_quote, "");
            (!text.trim().is_empty())
                .then(|| build(text.trim(), index, s.now).map(Query::Predicate))
        };
        if !self.eat(|c| c == '(') {
            return value(self, ends_text);
        }
        let (mut any, mut all) = (Vec::new(), Vec::new());
        loop {
            match value(self, |c| "|,)".contains(c)) {
                Some(Ok(query)) => all.push(query),
                Some(error) => return Some(error),
                None => {}
            }
            if !self.eat(|c| c == ',') {
                any.extend(joined(std::mem::take(&mut all), Query::All));
                if !self.eat(|c| c == '|') {
                    self.eat(|c| c == ')');
                    return joined(any, Query::Any).map(Ok);
                }
            }
        }
    }
}
