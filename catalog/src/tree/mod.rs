//! The tree of entries, held in memory: each one's place, and the few facts that filters, facets
//! and sorting need. A clone shares its pages until one is written, so a change works on its own
//! copy and a failed change is simply dropped.

mod outline;
mod page;
mod tags;

use std::cmp::Ordering;
use std::sync::Arc;

use cairn_shared::id::{EntryId, write_segment};
use hashbrown::HashMap;

pub(crate) use self::outline::Outline;
pub(crate) use self::page::{Facts, Node};
use self::page::{PAGE_NODES, Page};
pub(crate) use self::tags::{Tag, TagId, Tags};
use crate::error::{Error, Result};
use crate::host::Sql;
use crate::store::{Shelf, params, shelf};
use crate::text::compare_names;

/// An entry's permanent identity, and its document number in the index.
pub(crate) type Key = u32;

/// The whole catalog. Its children are the systems. Neither it nor they are entries.
pub(crate) const ROOT: Key = 0;

pub(crate) type KeySet = fixedbitset::FixedBitSet;

pub(crate) fn keys(set: &KeySet) -> impl Iterator<Item = Key> {
    set.ones().map(|key| key as Key)
}

const PAGES: Shelf = shelf!("tree_pages");

#[derive(Clone)]
pub(crate) struct Tree {
    pages: Vec<Arc<Page>>,
    /// In order of segment.
    children: HashMap<Key, Arc<Vec<Key>>>,
    pub tags: Arc<Tags>,
    /// Counts the changes that an [`Outline`] would show. Most edits are not among them.
    pub shape: u64,
}

impl Tree {
    pub fn load(sql: &dyn Sql) -> Result<Self> {
        let count =
            sql.one("SELECT coalesce(max(key), 0) FROM entries", &[], |r| r.integer::<u32>())?;
        let numbers: Vec<u32> = (0..=count.unwrap_or(0) / PAGE_NODES).collect();
        let mut pages = Vec::with_capacity(numbers.len());
        PAGES.each_of(sql, &numbers, |_, bytes| {
            pages.push(Arc::new(postcard::from_bytes::<Page>(bytes)?));
            Ok(())
        })?;
        if count == Some(ROOT) {
            pages = vec![Arc::new(Page::with_root())];
        }
        if pages.len() != numbers.len() {
            return Err(Error::storage("a page of the entry tree is missing"));
        }
        let tags = Tags::load(sql, pages.iter().flat_map(|page| page.all_tags()))?;
        let mut tree = Self { pages, children: HashMap::new(), tags: Arc::new(tags), shape: 0 };
        let mut children: HashMap<Key, Vec<Key>> = HashMap::new();
        for key in 1..tree.len() as Key {
            children.entry(tree.node(key).parent()).or_default().push(key);
        }
        for (parent, mut keys) in children {
            keys.sort_by(|&a, &b| compare_names(tree.node(a).segment(), tree.node(b).segment()));
            tree.children.insert(parent, Arc::new(keys));
        }
        Ok(tree)
    }

    /// Writes the pages that differ from those of the tree that this one was cloned from.
    pub fn save(&mut self, sql: &dyn Sql, original: &Self) -> Result<()> {
        for (number, page) in self.pages.iter_mut().enumerate() {
            if !original.pages.get(number).is_some_and(|before| Arc::ptr_eq(before, page)) {
                *page = Arc::new(page.compacted());
                PAGES.replace(sql, number as u32, &postcard::to_allocvec(&**page)?)?;
            }
        }
        Ok(())
    }

    /// One more than the highest key.
    pub fn len(&self) -> usize {
        let full_pages = self.pages.len().saturating_sub(1);
        full_pages * PAGE_NODES as usize + self.pages.last().map_or(0, |page| page.len())
    }

    pub fn empty_set(&self) -> KeySet {
        KeySet::with_capacity(self.len())
    }

    /// An unknown key gives a node that is no entry.
    #[inline]
    pub fn node(&self, key: Key) -> Node<'_> {
        let page = self.pages.get((key / PAGE_NODES) as usize);
        page.and_then(|page| page.node((key % PAGE_NODES) as usize)).unwrap_or(Node::NONE)
    }

    pub fn children(&self, key: Key) -> &[Key] {
        self.children.get(&key).map_or(&[], |keys| keys)
    }

    /// The nodes that have, or once had, children.
    fn parents(&self) -> impl Iterator<Item = Key> {
        self.children.keys().copied()
    }

    /// Where a segment stands, or would stand, among the children of `parent`.
    pub fn child_position(&self, parent: Key, segment: &str) -> Result<usize, usize> {
        let order = |&key: &Key| -> Ordering { compare_names(self.node(key).segment(), segment) };
        self.children(parent).binary_search_by(order)
    }

    pub fn child(&self, parent: Key, segment: &str) -> Option<Key> {
        self.children(parent).get(self.child_position(parent, segment).ok()?).copied()
    }

    /// The deepest node on the way to an id, and the first segment that has no node yet.
    pub fn descend<'a>(&self, id: &'a EntryId) -> (Key, Option<&'a str>) {
        let mut key = ROOT;
        for segment in [id.system()].into_iter().chain(id.segments().iter().map(String::as_str)) {
            match self.child(key, segment) {
                Some(child) => key = child,
                None => return (key, Some(segment)),
            }
        }
        (key, None)
    }

    /// The node of an id, which may be a retired entry's.
    pub fn find(&self, id: &EntryId) -> Option<Key> {
        let (key, missing) = self.descend(id);
        missing.is_none().then_some(key)
    }

    /// The key itself, then each ancestor up to and including the root.
    pub fn upward(&self, key: Key) -> impl Iterator<Item = Key> {
        std::iter::successors(Some(key), |&key| (key != ROOT).then(|| self.node(key).parent()))
    }

    /// The system, then each segment.
    pub fn path(&self, key: Key) -> Vec<&str> {
        let below_root = self.upward(key).take_while(|&key| key != ROOT);
        let mut path: Vec<&str> = below_root.map(|key| self.node(key).segment()).collect();
        path.reverse();
        path
    }

    pub fn id(&self, key: Key) -> Result<EntryId> {
        let mut path = self.path(key).into_iter().map(str::to_owned);
        Ok(EntryId::new(path.next().unwrap_or_default(), path.collect())?)
    }

    /// Appends the id as text. Cheaper than [`Self::id`] when many are looked at.
    pub fn write_id(&self, key: Key, out: &mut String) {
        let node = self.node(key);
        if node.parent() != ROOT {
            self.write_id(node.parent(), out);
            out.push(if self.node(node.parent()).parent() == ROOT { ':' } else { '.' });
        }
        // Writing to a string cannot fail.
        let _ = write_segment(out, node.segment());
    }

    /// The entry's type, such as `table`.
    pub fn kind(&self, key: Key) -> &str {
        match self.node(key).tags().first().and_then(|&tag| self.tags.get(tag)) {
            Some(Tag::Type(kind)) => kind,
            _ => "",
        }
    }

    /// The node of an id, made along with its ancestors if need be. A new node is no entry until
    /// it has facts.
    pub fn make(&mut self, sql: &dyn Sql, id: &EntryId) -> Result<Key> {
        loop {
            let (parent, missing) = self.descend(id);
            let Some(segment) = missing else { return Ok(parent) };
            let key = self.len() as Key;
            sql.execute("INSERT INTO entries VALUES (?, ?, ?)", params![key, parent, segment])?;
            if key.is_multiple_of(PAGE_NODES) {
                self.pages.push(Arc::default());
            }
            if let Some(page) = self.pages.last_mut() {
                Arc::make_mut(page).push(parent, segment);
            }
            self.adopt(parent, segment, key);
        }
    }

    fn adopt(&mut self, parent: Key, segment: &str, key: Key) {
        self.shape += 1;
        let (Ok(position) | Err(position)) = self.child_position(parent, segment);
        Arc::make_mut(self.children.entry(parent).or_default()).insert(position, key);
    }

    /// Gives a node another parent and segment. Its facts must then be set again.
    pub fn relocate(&mut self, sql: &dyn Sql, key: Key, parent: Key, segment: &str) -> Result<()> {
        sql.execute(
            "UPDATE entries SET parent = ?, segment = ? WHERE key = ?",
            params![parent, segment, key],
        )?;
        let siblings = self.children.entry(self.node(key).parent()).or_default();
        Arc::make_mut(siblings).retain(|&sibling| sibling != key);
        if let Some(page) = self.pages.get_mut((key / PAGE_NODES) as usize) {
            Arc::make_mut(page).set_place((key % PAGE_NODES) as usize, parent, segment);
        }
        self.adopt(parent, segment, key);
        Ok(())
    }

    /// `None` retires the entry.
    pub fn set_facts(&mut self, key: Key, facts: Option<Facts<'_>>) {
        let has_children = !self.children(key).is_empty();
        let outlined = |node: Node<'_>| {
            (
                node.is_entry(),
                has_children
                    .then(|| (node.own_classification(), node.own_domain(), node.own_layer())),
            )
        };
        let before = outlined(self.node(key));
        if let Some(page) = self.pages.get_mut((key / PAGE_NODES) as usize) {
            Arc::make_mut(page).set_facts((key % PAGE_NODES) as usize, facts);
        }
        self.shape += u64::from(outlined(self.node(key)) != before);
    }

    pub fn tag_id(&mut self, sql: &dyn Sql, tag: Tag) -> Result<TagId> {
        match self.tags.find(&tag) {
            Some(id) => Ok(id),
            None => Arc::make_mut(&mut self.tags).add(sql, tag),
        }
    }
}
