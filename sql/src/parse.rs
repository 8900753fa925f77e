//! Parses SQL, once its tokens show that the syntax tree will be small and shallow enough.

use sqlparser::ast::Statement;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use crate::dialect::System;
use crate::limits::{MAX_BYTES, MAX_CHAIN, MAX_NESTING, MAX_QUERIES, MAX_TOKENS, Refusal, Traced};

// What else takes stack that the parser does not count, in operators.
const SET_OPERATION_WEIGHT: usize = 2;
/// The first INTERSECT within a pair of brackets, and the first of the other set operations.
const SET_PRECEDENCE_WEIGHT: usize = 130;
/// Only where `a JOIN b JOIN c` nests to the right.
const JOIN_WEIGHT: usize = 60;
const PIVOT_WEIGHT: usize = 20;
/// A misplaced `(+)` makes the parser walk what precedes it, in large frames.
const MAX_BEFORE_OUTER_JOIN_MARK: usize = 100;

pub fn statements(sql: &str, system: System) -> Traced<Vec<Statement>> {
    if sql.len() > MAX_BYTES {
        return Err(Refusal::TooLong);
    }
    let grammar = system.grammar();
    let tokens = Tokenizer::new(grammar, sql).tokenize_with_location();
    let mut tokens = tokens.map_err(|_| Refusal::Unparsable)?;
    if system == System::MySql {
        respell_stored_view(&mut tokens);
    }
    let mut measured = Parser::new(grammar).with_tokens_with_locations(tokens);
    check_shape(&mut measured, !grammar.supports_left_associative_joins_without_parens())?;
    let parser = Parser::new(grammar).with_recursion_limit(MAX_NESTING);
    parser.with_tokens_with_locations(measured.into_tokens()).parse_statements().map_err(|error| {
        match error {
            ParserError::RecursionLimitExceeded => Refusal::TooDeep,
            _ => Refusal::Unparsable,
        }
    })
}

/// MySQL stores views with `!` for NOT and `CAST(a AS char charset utf8)`, which the parser lacks.
fn respell_stored_view(tokens: &mut Vec<TokenWithSpan>) {
    let is = |token: &TokenWithSpan, keyword| matches!(&token.token, Token::Word(it) if it.keyword == keyword);
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    let mut kept = Vec::with_capacity(tokens.len());
    for mut token in tokens.drain(..) {
        if token.token == Token::ExclamationMark {
            token.token = Token::make_keyword("NOT");
        }
        if token.token == Token::RParen
            && let [.., kind, charset, _] = kept.as_slice()
            && is(charset, Keyword::CHARSET)
            && (is(kind, Keyword::CHAR) || kind.token == Token::RParen)
        {
            kept.truncate(kept.len() - 2);
        }
        kept.push(token);
    }
    *tokens = kept;
}

/// An upper bound on the height of the tree that the tokens within one pair of brackets give.
#[derive(Default)]
struct Height {
    /// Set operations, joins and pivots, which chain across commas.
    clauses: usize,
    has_union: bool,
    has_intersect: bool,
    /// Of the current item of a list.
    operators: usize,
    tallest_bracket: usize,
    tallest_item: usize,
    /// Within `STRUCT<…>`, a comma does not end the item.
    open_types: usize,
}

impl Height {
    fn total(&self) -> usize {
        self.clauses + self.tallest_item.max(self.operators + self.tallest_bracket)
    }

    fn add_set_operation(&mut self, keyword: Keyword) {
        let is_intersect = keyword == Keyword::INTERSECT;
        let seen = if is_intersect { &mut self.has_intersect } else { &mut self.has_union };
        let is_first = !std::mem::replace(seen, true);
        self.clauses += if is_first { SET_PRECEDENCE_WEIGHT } else { SET_OPERATION_WEIGHT };
    }

    fn end_item(&mut self) {
        self.tallest_item = self.tallest_item.max(self.operators + self.tallest_bracket);
        (self.operators, self.tallest_bracket) = (0, 0);
    }
}

/// The parser limits its own recursion, but builds `a + b + …` in a loop, to any height.
fn check_shape(parser: &mut Parser, joins_nest: bool) -> Traced<()> {
    let (mut height, mut around) = (Height::default(), Vec::new());
    let (mut queries, mut previous) = (0, Keyword::NoKeyword);
    for _ in 0..=MAX_TOKENS {
        let token = &parser.peek_token_ref().token;
        let keyword = if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        match token {
            Token::EOF if around.is_empty() => return Ok(()),
            Token::EOF => return Err(Refusal::Unparsable),
            Token::LParen
                if height.operators + height.tallest_bracket > MAX_BEFORE_OUTER_JOIN_MARK
                    && parser.peek_tokens() == [Token::LParen, Token::Plus, Token::RParen] =>
            {
                return Err(Refusal::TooDeep);
            }
            Token::LParen | Token::LBracket | Token::LBrace => {
                // `INT[][]…` and `a{1}{1}…` chain by brackets alone.
                height.operators += usize::from(*token != Token::LParen);
                around.push(std::mem::take(&mut height));
            }
            Token::RParen | Token::RBracket | Token::RBrace => {
                let inner = height.total() + 1;
                height = around.pop().ok_or(Refusal::Unparsable)?;
                height.tallest_bracket = height.tallest_bracket.max(inner);
            }
            Token::SemiColon => {
                queries += 1;
                if around.is_empty() {
                    height = Height::default();
                }
            }
            Token::Comma if height.open_types == 0 => height.end_item(),
            Token::Comma | Token::Period | Token::Number(..) => {}
            Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) => {}
            Token::Word(_) => match keyword {
                Keyword::NoKeyword => {}
                Keyword::SELECT | Keyword::VALUES => queries += 1,
                Keyword::UNION | Keyword::EXCEPT | Keyword::INTERSECT | Keyword::MINUS => {
                    height.add_set_operation(keyword);
                }
                Keyword::JOIN if joins_nest => height.clauses += JOIN_WEIGHT,
                Keyword::PIVOT | Keyword::UNPIVOT | Keyword::MATCH_RECOGNIZE => {
                    height.clauses += PIVOT_WEIGHT;
                }
                _ => height.operators += usize::from(parser.get_next_precedence() != Ok(0)),
            },
            symbol => {
                height.operators += 1;
                let is_type = matches!(previous, Keyword::STRUCT | Keyword::ARRAY | Keyword::MAP);
                height.open_types = match symbol {
                    Token::Lt if is_type => height.open_types + 1,
                    Token::Gt => height.open_types.saturating_sub(1),
                    Token::ShiftRight => height.open_types.saturating_sub(2),
                    _ => height.open_types,
                };
            }
        }
        if around.len() > MAX_NESTING || height.total() > MAX_CHAIN {
            return Err(Refusal::TooDeep);
        }
        if queries > MAX_QUERIES {
            break;
        }
        previous = keyword;
        parser.advance_token();
    }
    Err(Refusal::TooLong)
}
