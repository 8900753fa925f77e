//! Parses SQL, once its tokens show that the syntax tree will be small and shallow enough.

use sqlparser::ast::Statement;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Token, Tokenizer};

use crate::dialect::System;
use crate::limits::{MAX_BYTES, MAX_CHAIN, MAX_NESTING, MAX_QUERIES, MAX_TOKENS, Refusal, Traced};

/// The parser recurses on joins without counting them, in frames far larger than a drop's.
const JOIN_WEIGHT: usize = 20;

pub fn statements(sql: &str, system: System) -> Traced<Vec<Statement>> {
    if sql.len() > MAX_BYTES {
        return Err(Refusal::TooLong);
    }
    let grammar = system.grammar();
    let tokens = Tokenizer::new(grammar, sql).tokenize_with_location();
    let tokens = tokens.map_err(|_| Refusal::Unparsable)?;
    let mut measured = Parser::new(grammar).with_tokens_with_locations(tokens);
    check_shape(&mut measured)?;
    // One for the statement, and one each for its query and expression.
    let parser = Parser::new(grammar).with_recursion_limit(MAX_NESTING + 3);
    parser.with_tokens_with_locations(measured.into_tokens()).parse_statements().map_err(|error| {
        match error {
            ParserError::RecursionLimitExceeded => Refusal::TooDeep,
            _ => Refusal::Unparsable,
        }
    })
}

/// An upper bound on the height of the tree that the tokens within one pair of brackets give.
#[derive(Default)]
struct Height {
    /// Set operations, joins and pivots, which chain across commas.
    clauses: usize,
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

    fn end_item(&mut self) {
        self.tallest_item = self.tallest_item.max(self.operators + self.tallest_bracket);
        (self.operators, self.tallest_bracket) = (0, 0);
    }
}

/// The parser limits its own recursion, but builds `a + b + …` in a loop, to any height.
fn check_shape(parser: &mut Parser) -> Traced<()> {
    let (mut height, mut around) = (Height::default(), Vec::new());
    let (mut queries, mut previous) = (0, Keyword::NoKeyword);
    for _ in 0..=MAX_TOKENS {
        let token = &parser.peek_token_ref().token;
        let keyword = if let Token::Word(word) = token { word.keyword } else { Keyword::NoKeyword };
        match token {
            Token::EOF if around.is_empty() => return Ok(()),
            Token::EOF => return Err(Refusal::Unparsable),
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
                    height.clauses += 1;
                }
                Keyword::JOIN | Keyword::PIVOT | Keyword::UNPIVOT | Keyword::MATCH_RECOGNIZE => {
                    height.clauses += JOIN_WEIGHT;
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
