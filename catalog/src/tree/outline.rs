//! What follows from one walk down the tree: the order of ids, and what each entry inherits.
//! It is made again on the first read after either changes, so neither a new owner
//! nor a dataset's new classification reindexes anything.

use std::ops::Range;

use cairn_shared::Time;
use cairn_shared::access::{Principal, Role};
use cairn_shared::classification::Classification;
use cairn_shared::entry::Medallion;
use cairn_shared::id::EntryId;
use hashbrown::HashMap;

use super::{Key, KeySet, Node, ROOT, TagId, Tree};
use crate::access::{Grants, People, Target, Validity};
use crate::text::Splitter;

pub(crate) struct Outline {
    /// Every node in order of id, so a subtree is a range.
    order: Vec<Key>,
    places: Vec<Place>,
    subtree_ends: HashMap<Key, u32>,
    pub scopes: Vec<Scope>,
    /// Every principal that owns something, in order.
    pub owners: Vec<Principal>,
    /// For each word of an owner's name, the positions of the owners that have it.
    pub owners_by_word: HashMap<String, Vec<u32>>,
    /// The nodes that are entries.
    pub entries: KeySet,
    pub validity: Validity,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// Only the order of ranks may show in an answer: their values count hidden entries.
    pub rank: u32,
    pub scope: u32,
}

/// What a stretch of the tree has in common.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub system: Key,
    /// Positions in [`Outline::owners`], nearest first.
    pub owners: Vec<u32>,
    /// These three are for entries that have none of their own.
    pub classification: Classification,
    pub domain: Option<TagId>,
    pub layer: Option<Medallion>,
}

struct Walk<'a> {
    tree: &'a Tree,
    own_owners: HashMap<Key, Vec<u32>>,
    /// The parents and the owned. The rest, nearly all nodes, need no lookup.
    notable: KeySet,
    scope_ids: HashMap<Scope, u32>,
    outline: Outline,
}

impl Walk<'_> {
    fn scope_of(&mut self, key: Key, node: Node<'_>, outer: u32, has_children: bool) -> u32 {
        let owners = self.own_owners.get(&key);
        let is_classified = node.own_classification() != Classification::Unclassified;
        let hands_down = has_children
            && (is_classified || node.own_domain().is_some() || node.own_layer().is_some());
        let is_system = key != ROOT && node.parent() == ROOT;
        if owners.is_none() && !hands_down && !is_system {
            return outer;
        }
        let mut scope = self.outline.scopes.get(outer as usize).cloned().unwrap_or_default();
        if let Some(owners) = owners {
            scope.owners.retain(|owner| !owners.contains(owner));
            scope.owners.splice(0..0, owners.iter().copied());
        }
        if hands_down {
            scope.classification =
                if is_classified { node.own_classification() } else { scope.classification };
            scope.domain = node.own_domain().or(scope.domain);
            scope.layer = node.own_layer().or(scope.layer);
        }
        if is_system {
            scope.system = key;
        }
        *self.scope_ids.entry(scope).or_insert_with_key(|scope| {
            self.outline.scopes.push(scope.clone());
            self.outline.scopes.len() as u32 - 1
        })
    }

    fn visit(&mut self, key: Key, outer: u32) {
        let (node, is_notable) = (self.tree.node(key), self.notable.contains(key as usize));
        let children = if is_notable { self.tree.children(key) } else { &[] };
        let scope =
            if is_notable { self.scope_of(key, node, outer, !children.is_empty()) } else { outer };
        if let Some(place) = self.outline.places.get_mut(key as usize) {
            *place = Place { rank: self.outline.order.len() as u32, scope };
            self.outline.entries.set(key as usize, node.is_entry());
        }
        self.outline.order.push(key);
        if !children.is_empty() {
            children.iter().for_each(|&child| self.visit(child, scope));
            self.outline.subtree_ends.insert(key, self.outline.order.len() as u32);
        }
    }
}

impl Outline {
    pub fn new(tree: &Tree, grants: &Grants, people: &People, now: Time) -> Self {
        let mut validity = Validity::since(now);
        let owning = grants.all().filter(|g| g.role == Role::Owner && validity.admits(g.expires));
        let mut owning: Vec<_> = owning.collect();
        owning.sort_by(|a, b| a.principal.cmp(&b.principal));
        let (mut owners, mut own_owners) = (Vec::new(), HashMap::<Key, Vec<u32>>::new());
        for grant in owning {
            if let Target::Entry(key) = grant.target {
                if owners.last() != Some(&grant.principal) {
                    owners.push(grant.principal.clone());
                }
                own_owners.entry(key).or_default().push(owners.len() as u32 - 1);
            }
        }
        let (mut owners_by_word, mut splitter) =
            (HashMap::<String, Vec<u32>>::new(), Splitter::default());
        for (position, owner) in (0..).zip(&owners) {
            // The domain of an address would match half the catalog.
            let name = people.name(owner).split('@').next().unwrap_or_default();
            splitter.split(name, |run| {
                owners_by_word.entry_ref(run.whole()).or_default().push(position)
            });
        }
        let outline = Self {
            order: Vec::with_capacity(tree.len()),
            places: vec![Place::default(); tree.len()],
            subtree_ends: HashMap::new(),
            scopes: vec![Scope::default()],
            owners,
            owners_by_word,
            entries: tree.empty_set(),
            validity,
        };
        let notable =
            tree.parents().chain(own_owners.keys().copied()).map(|key| key as usize).collect();
        let mut walk = Walk { tree, own_owners, notable, scope_ids: HashMap::new(), outline };
        walk.visit(ROOT, 0);
        walk.outline
    }

    #[inline]
    pub fn place(&self, key: Key) -> Place {
        self.places.get(key as usize).copied().unwrap_or_default()
    }

    /// The ranks of a node and all below it.
    pub fn span(&self, key: Key) -> Range<u32> {
        let start = self.place(key).rank;
        start..self.subtree_ends.get(&key).copied().unwrap_or(start + 1)
    }

    pub fn in_order(&self, ranks: Range<u32>) -> &[Key] {
        self.order.get(ranks.start as usize..ranks.end as usize).unwrap_or_default()
    }

    /// The lowest rank of any id after this one, whether or not this one exists.
    pub fn rank_after(&self, tree: &Tree, id: &EntryId) -> u32 {
        let (key, missing) = tree.descend(id);
        let Some(segment) = missing else { return self.place(key).rank + 1 };
        let (Ok(position) | Err(position)) = tree.child_position(key, segment);
        tree.children(key).get(position).map_or(self.span(key).end, |&next| self.place(next).rank)
    }

    pub fn scope(&self, key: Key) -> &Scope {
        static NONE: Scope = Scope {
            system: ROOT,
            owners: Vec::new(),
            classification: Classification::Unclassified,
            domain: None,
            layer: None,
        };
        self.scopes.get(self.place(key).scope as usize).unwrap_or(&NONE)
    }

    pub fn owners_of(&self, scope: &Scope) -> impl Iterator<Item = &Principal> {
        scope.owners.iter().filter_map(|&owner| self.owners.get(owner as usize))
    }

    #[inline]
    pub fn domain(&self, key: Key, node: Node<'_>) -> Option<TagId> {
        node.own_domain().or_else(|| self.scope(key).domain)
    }

    #[inline]
    pub fn layer(&self, key: Key, node: Node<'_>) -> Option<Medallion> {
        node.own_layer().or_else(|| self.scope(key).layer)
    }

    #[inline]
    pub fn classification(&self, key: Key, node: Node<'_>) -> Classification {
        let base = match node.own_classification() {
            Classification::Unclassified => self.scope(key).classification,
            own => own,
        };
        base.max(node.column_classification())
    }
}
