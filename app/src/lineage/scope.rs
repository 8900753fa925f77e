//! What the address says of a lineage view, and the addresses that change it.

use cairn_shared::id::EntryId;
use cairn_shared::lineage::Direction;

use crate::address::Address;

pub const DEPTH: u32 = 2;
/// How many neighbours of a node are shown before the rest are folded.
const FOLD: usize = 12;
/// How many more each unfolding shows.
const UNFOLD: usize = 50;

/// One more step from a node; `up=LIMIT,ID` or `down=LIMIT,ID` in the address.
#[derive(Clone, PartialEq)]
pub struct Expansion {
    pub id: EntryId,
    pub side: Direction,
    pub limit: usize,
}

/// All that decides what the graph holds.
#[derive(Clone, PartialEq)]
pub struct Scope {
    pub root: EntryId,
    pub direction: Direction,
    pub depth: u32,
    pub fold: usize,
    pub expansions: Vec<Expansion>,
    /// The nodes that list their columns.
    pub opened: Vec<EntryId>,
    /// The column whose path is lit.
    pub column: Option<(EntryId, String)>,
}

impl Scope {
    pub fn read(root: &EntryId, here: &Address) -> Self {
        let mut expansions = Vec::new();
        for side in [Direction::Up, Direction::Down] {
            expansions.extend(here.all(side.as_str()).filter_map(|value| {
                let (limit, id) = value.split_once(',')?;
                Some(Expansion { id: id.parse().ok()?, side, limit: limit.parse().ok()? })
            }));
        }
        let holder = here.param("of").parse().unwrap_or_else(|_| root.clone());
        let column = Some(here.param("column")).filter(|column| !column.is_empty());
        Self {
            root: root.clone(),
            direction: here.param("direction").parse().unwrap_or_default(),
            depth: here.param("depth").parse().unwrap_or(DEPTH).clamp(1, 100),
            fold: here.param("fold").parse().unwrap_or(FOLD).max(1),
            expansions,
            opened: here.all("open").filter_map(|id| id.parse().ok()).collect(),
            column: column.map(|column| (holder, column.to_owned())),
        }
    }

    pub fn is_expanded(&self, id: &EntryId, side: Direction) -> bool {
        self.expansions.iter().any(|known| known.side == side && known.id == *id)
    }

    pub fn lit(&self, here: &Address, id: &EntryId, column: &str) -> Address {
        let holder = if *id == self.root { String::new() } else { id.to_string() };
        unselected(here).set("of", holder).set("column", column)
    }

    /// Shows more neighbours of a node than the `shown` that it has on that side.
    pub fn expanded(&self, here: &Address, id: &EntryId, side: Direction, shown: usize) -> Address {
        let limit = if shown < self.fold { self.fold } else { shown + UNFOLD };
        collapsed(here, id, side).and(side.as_str(), format!("{limit},{id}"))
    }
}

/// What the panel beside the graph is about.
#[derive(Clone, PartialEq)]
pub enum Selection {
    Node(EntryId),
    Edge(EntryId, EntryId),
}

impl Selection {
    pub fn read(here: &Address) -> Option<Self> {
        let id = |key| here.param(key).parse().ok();
        id("node").map(Self::Node).or_else(|| Some(Self::Edge(id("from")?, id("to")?)))
    }

    pub fn address(&self, here: &Address) -> Address {
        match self {
            Self::Node(id) => unselected(here).set("node", id),
            Self::Edge(from, to) => unselected(here).set("from", from).set("to", to),
        }
    }
}

pub fn unselected(here: &Address) -> Address {
    here.clone().set("node", "").set("from", "").set("to", "")
}

fn without(here: &Address, key: &str, is_dropped: &dyn Fn(&str) -> bool) -> Address {
    let kept = here.all(key).filter(|value| !is_dropped(value));
    kept.fold(here.clone().set(key, ""), |address, value| address.and(key, value))
}

pub fn collapsed(here: &Address, id: &EntryId, side: Direction) -> Address {
    let id = id.to_string();
    without(here, side.as_str(), &|value| value.split_once(',').is_some_and(|(_, of)| of == id))
}

pub fn columns_toggled(here: &Address, id: &EntryId) -> Address {
    let id = id.to_string();
    match here.all("open").any(|open| open == id) {
        true => without(here, "open", &|open| open == id),
        false => here.clone().and("open", id),
    }
}

pub fn unlit(here: &Address) -> Address {
    here.clone().set("of", "").set("column", "")
}
