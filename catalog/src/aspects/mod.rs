//! Aspect types and entry types, and checking aspects against them.

mod definitions;
mod entry_types;
mod values;

pub(crate) use self::values::each_scalar;
