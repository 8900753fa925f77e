//! The Parquet library recurses once for each level of a schema, so a small file could overflow
//! the stack. This measures the schema first, in Thrift's compact encoding.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};

use crate::file::varint;
use crate::schema::ensure_width;

const LEVELS: usize = 64;
/// A list or a map takes three elements of a schema.
const ELEMENTS_A_COLUMN: u64 = 3;
const SCHEMA_FIELD: u64 = 2;
const CHILDREN_FIELD: u64 = 5;

pub(super) fn check(mut footer: &[u8]) -> Result<()> {
    let (input, mut id) = (&mut footer, 0);
    while let Some(kind) = next_field(input, &mut id)? {
        if id == SCHEMA_FIELD {
            return check_elements(input);
        }
        skip(input, kind, 0)?;
    }
    bail!("it has no schema")
}

fn check_elements(input: &mut &[u8]) -> Result<()> {
    let (elements, _) = list_start(input)?;
    ensure_width(usize::try_from(elements / ELEMENTS_A_COLUMN)?)?;
    // How many children each open group still lacks.
    let mut open = Vec::<u64>::new();
    for _ in 0..elements {
        let (mut id, mut children) = (0, 0);
        while let Some(kind) = next_field(input, &mut id)? {
            match id {
                CHILDREN_FIELD => children = varint(input)? >> 1,
                _ => skip(input, kind, 0)?,
            }
        }
        while open.pop_if(|lacking| *lacking == 0).is_some() {}
        if let Some(lacking) = open.last_mut() {
            *lacking -= 1;
        }
        open.push(children);
        ensure!(children < elements, "a group has more fields than the schema");
        ensure!(open.len() <= LEVELS, "its columns nest more than {LEVELS} levels deep");
    }
    Ok(())
}

fn nibbles(input: &mut &[u8]) -> Result<(u64, u8)> {
    let mut byte = 0;
    input.read_exact(std::slice::from_mut(&mut byte))?;
    Ok((u64::from(byte >> 4), byte & 0xf))
}

/// The type of a struct's next field, or `None` at its end.
fn next_field(input: &mut &[u8], id: &mut u64) -> Result<Option<u8>> {
    let (step, kind) = nibbles(input)?;
    if kind != 0 {
        *id = if step == 0 { varint(input)? >> 1 } else { id.saturating_add(step) };
    }
    Ok((kind != 0).then_some(kind))
}

fn list_start(input: &mut &[u8]) -> Result<(u64, u8)> {
    let (length, kind) = nibbles(input)?;
    Ok((if length == 0xf { varint(input)? } else { length }, kind))
}

/// Passes over a value of one of the types that schemas use.
fn skip(input: &mut &[u8], kind: u8, depth: usize) -> Result<()> {
    const BYTE: u8 = 3;
    const BINARY: u8 = 8;
    const STRUCT: u8 = 12;
    let length = match kind {
        // A boolean's type is its value.
        1 | 2 => 0,
        BYTE => 1,
        4..=6 => varint(input).map(|_integer| 0)?,
        BINARY => usize::try_from(varint(input)?)?,
        STRUCT if depth < LEVELS => {
            while let Some(kind) = next_field(input, &mut 0)? {
                skip(input, kind, depth + 1)?;
            }
            0
        }
        _ => bail!("its schema is damaged"),
    };
    *input = input.get(length..).context("it ends too soon")?;
    Ok(())
}
