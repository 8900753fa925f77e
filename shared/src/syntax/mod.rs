//! The search syntax: words, quoted text, predicates, and the operators that join them.
//!
//! People type half-finished queries and paste odd names, so the parser forgives what it can: an
//! open quote, a stray bracket or a dangling operator is dropped and the rest is searched. Only a
//! predicate that cannot mean anything, or a query past the limits, is an error.

mod period;
mod predicate;
mod scanner;
#[cfg(test)]
mod tests;

use std::iter::Peekable;
use std::vec::IntoIter;

pub use self::period::Period;
pub use self::predicate::{Comparison, Operator, Predicate, TextField, TextTest, TimeField};
use self::scanner::{Spanned, Token};
use crate::search::Mode;
use crate::{Time, limits};

#[derive(Debug, Clone, PartialEq)]
pub enum Query {
    /// With no parts, this matches everything.
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    /// Unquoted text without a space: a word, or a name made of several.
    Text(String),
    Phrase(String),
    Predicate(Predicate),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    /// The character at fault, counted from 1.
    pub position: usize,
    pub message: String,
}

impl SyntaxError {
    fn at(index: usize, message: impl Into<String>) -> Self {
        Self { position: index + 1, message: message.into() }
    }
}

/// Parses a query. `now` anchors relative dates such as `-30d`.
pub fn parse(text: &str, mode: Mode, now: Time) -> Result<Query, SyntaxError> {
    if text.chars().nth(limits::QUERY_CHARS).is_some() {
        let message = format!("a query has at most {} characters", limits::QUERY_CHARS);
        return Err(SyntaxError::at(limits::QUERY_CHARS, message));
    }
    let mut parser = Parser { tokens: scanner::scan(text, mode, now)?.into_iter().peekable() };
    let parsed = parser.alternatives(0, false)?;
    // With nothing but operators and brackets, they are what the person is looking for.
    let as_words = || Query::All(text.split_whitespace().map(|w| Query::Text(w.into())).collect());
    Ok(parsed.unwrap_or_else(as_words))
}

struct Parser {
    tokens: Peekable<IntoIter<Spanned>>,
}

fn joined(mut parts: Vec<Query>, join: fn(Vec<Query>) -> Query) -> Option<Query> {
    if parts.len() > 1 { Some(join(parts)) } else { parts.pop() }
}

impl Parser {
    /// Reads up to the closing bracket, or the end. AND binds tighter than OR.
    fn alternatives(&mut self, depth: usize, closes: bool) -> Result<Option<Query>, SyntaxError> {
        let (mut any, mut all) = (Vec::new(), Vec::new());
        loop {
            all.extend(self.operand(depth)?);
            let joins =
                |next: &Spanned| matches!(next.token, Token::Or | Token::And | Token::Close);
            match self.tokens.next_if(joins).map(|next| next.token) {
                Some(Token::Or) => any.extend(joined(std::mem::take(&mut all), Query::All)),
                Some(Token::Close) if closes => break,
                None if self.tokens.peek().is_none() => break,
                _ => {}
            }
        }
        any.extend(joined(all, Query::All));
        Ok(joined(any, Query::Any))
    }

    fn operand(&mut self, depth: usize) -> Result<Option<Query>, SyntaxError> {
        let starts = |next: &Spanned| !matches!(next.token, Token::Or | Token::And | Token::Close);
        let Some(Spanned { token, index }) = self.tokens.next_if(starts) else { return Ok(None) };
        if depth >= limits::QUERY_DEPTH && matches!(token, Token::Open | Token::Not) {
            let message = format!("a query nests at most {} levels deep", limits::QUERY_DEPTH);
            return Err(SyntaxError::at(index, message));
        }
        Ok(match token {
            Token::Open => self.alternatives(depth + 1, true)?,
            Token::Not => self.operand(depth + 1)?.map(|query| Query::Not(Box::new(query))),
            Token::Leaf(query) => Some(query),
            Token::Or | Token::And | Token::Close => None,
        })
    }
}
