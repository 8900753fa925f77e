//! One entry, as a caller sees it.

use std::convert::Infallible;

use cairn_shared::access::{Party, Principal, Role};
use cairn_shared::classification::Classification;
use cairn_shared::entry::{self, Ancestor, ClassificationOrigin, Entry};
use cairn_shared::id::EntryId;

use super::merge::pair_columns;
use super::{Column, Layers};
use crate::access::{Target, in_force};
use crate::error::{Error, Result};
use crate::tree::{Key, Tag, keys};
use crate::view::View;

fn present<V>(
    items: impl IntoIterator<Item = (String, Option<V>)>,
) -> impl Iterator<Item = (String, V)> {
    items.into_iter().filter_map(|(key, value)| Some((key, value?)))
}

impl View<'_> {
    /// Takes out the links to hidden terms, and the aspects of hidden types.
    pub(crate) fn redact(&self, mut layers: Layers) -> Layers {
        let sight = &self.sight;
        for layer in layers.each_layer() {
            layer.retain_links(|term| sight.sees(term), |kind| sight.aspect_types.contains(kind));
        }
        layers
    }

    /// The layers of a visible entry, without what the caller may not see.
    pub(crate) fn layers(&self, key: Key) -> Result<Layers> {
        let layers = Layers::load(self.sql, key)?;
        Ok(self.redact(layers.ok_or_else(|| Error::storage("an entry has no layers"))?))
    }

    pub(crate) fn owners(&self, key: Key) -> Vec<Party> {
        let owners = self.outline.owners_of(self.outline.scope(key));
        owners.map(|owner| self.state.people.party(owner)).collect()
    }

    /// Unlike its owners, a hidden ancestor's stewards stay hidden with it.
    fn stewards(&self, key: Key) -> Vec<Party> {
        let mut stewards: Vec<&Principal> = Vec::new();
        let visible = self.state.tree.upward(key).filter(|&at| self.sight.sees(at));
        for held in visible.flat_map(|at| self.state.grants.on(&Target::Entry(at))) {
            if held.role == Role::Steward
                && in_force(held.expires, self.now)
                && !stewards.contains(&&held.principal)
            {
                stewards.push(&held.principal);
            }
        }
        stewards.into_iter().map(|steward| self.state.people.party(steward)).collect()
    }

    /// A hidden node shows only its segment, which the ids below it hold anyway.
    pub(crate) fn shown_name(&self, key: Key) -> String {
        let node = self.state.tree.node(key);
        if self.sight.sees(key) { node.name() } else { node.segment() }.to_owned()
    }

    pub(crate) fn ancestors(&self, key: Key) -> Result<Vec<Ancestor>> {
        let tree = &self.state.tree;
        let above = tree.upward(key).skip(1).take_while(|&above| tree.node(above).is_entry());
        let ancestor = |key| {
            Ok(Ancestor {
                id: tree.id(key)?,
                name: self.shown_name(key),
                visible: self.sight.sees(key),
            })
        };
        let mut path = above.map(ancestor).collect::<Result<Vec<_>>>()?;
        path.reverse();
        Ok(path)
    }

    fn shown_columns(&self, columns: Vec<Column>) -> Result<Vec<entry::Column>> {
        let shown = |column: Column| {
            Ok(entry::Column {
                name: column.name,
                kind: column.kind.unwrap_or_default(),
                mode: column.mode.filter(|mode| !mode.is_empty()),
                description: column.description.unwrap_or_default(),
                classification: column.notes.classification,
                policy_tag: column.policy_tag.filter(|tag| !tag.is_empty()),
                labels: present(column.notes.labels).collect(),
                terms: self.ids(&self.visible_in_order(column.notes.terms))?,
                aspects: present(column.notes.aspects).collect(),
                fields: self.shown_columns(column.fields)?,
            })
        };
        columns.into_iter().map(shown).collect()
    }

    fn classification_origin(&self, key: Key) -> ClassificationOrigin {
        let node = self.state.tree.node(key);
        match self.classification(key) {
            Classification::Unclassified => ClassificationOrigin::Unset,
            level if level == node.own_classification() => ClassificationOrigin::Own,
            level if level == node.column_classification() => ClassificationOrigin::Columns,
            _ => ClassificationOrigin::Inherited,
        }
    }

    /// Those who hold a role by a grant on this very entry.
    fn holders(&self, key: Key, role: Role) -> Vec<Principal> {
        let held = self.state.grants.on(&Target::Entry(key)).iter();
        held.filter(|held| held.role == role && in_force(held.expires, self.now))
            .map(|held| held.principal.clone())
            .collect()
    }

    /// The terms that name this one as related.
    fn related_to(&self, key: Key) -> Vec<Key> {
        let link = Tag::Related(key);
        let naming = self
            .state
            .tree
            .tags
            .find(&link)
            .map(|_| self.tagged(self.sight.entries.clone(), |tag| *tag == link));
        naming.iter().flat_map(keys).collect()
    }

    /// An id that the entry once had finds it too; the answer has the one that it has now.
    pub(crate) fn entry(&self, id: &EntryId) -> Result<Entry> {
        let (key, tree) = (self.find_or_follow(id)?, &self.state.tree);
        let id = tree.id(key)?;
        let mut layers = self.layers(key)?;
        let mut sources = Vec::from_iter(layers.reporters().cloned());
        if sources.is_empty() {
            sources.extend(layers.sources.keys().cloned());
        }
        let merged = layers.take_merged();
        let mut retired_columns = Vec::new();
        let Ok(()) = pair_columns::<Infallible>(
            "",
            &layers.people.columns,
            &merged.columns,
            &mut |path, noted, shown| {
                retired_columns.extend((shown.is_none() && noted.says_anything()).then(path));
                Ok(shown.is_some())
            },
        );
        retired_columns.sort();
        let related = self.visible_in_order(
            self.related_to(key).into_iter().chain(merged.related.iter().flatten().copied()),
        );
        let linked = merged
            .all_notes()
            .flat_map(|notes| &notes.terms)
            .chain(&related)
            .chain(&merged.replaced_by);
        let linked_terms = self.linked_terms(&self.visible_in_order(linked.copied()))?;
        let node = tree.node(key);
        Ok(Entry {
            system: id.system().to_owned(),
            id,
            abbreviations: merged.abbreviations.unwrap_or_default(),
            status: merged.status,
            replaced_by: self.ids(merged.replaced_by.as_slice())?.pop(),
            related: self.ids(&related)?,
            domain: self.domain(key).map(str::to_owned),
            layer: self.outline.layer(key, node),
            own_classification: Some(node.own_classification())
                .filter(|&own| own != Classification::Unclassified),
            own_owners: self.holders(key, Role::Owner),
            own_stewards: self.holders(key, Role::Steward),
            starred: self.has_starred(key)?,
            kind: tree.kind(key).to_owned(),
            name: self.shown_name(key),
            path: self.ancestors(key)?,
            description: merged.description.unwrap_or_default(),
            synonyms: merged.synonyms.unwrap_or_default(),
            location: merged.location.filter(|location| !location.is_empty()),
            classification: self.classification(key),
            classification_origin: self.classification_origin(key),
            owners: self.owners(key),
            stewards: self.stewards(key),
            labels: present(merged.notes.labels).collect(),
            terms: self.ids(&self.visible_in_order(merged.notes.terms))?,
            aspects: present(merged.notes.aspects).collect(),
            columns: self.shown_columns(merged.columns)?,
            retired_columns,
            linked_terms,
            sources,
            children: self.shown_children(key).count(),
            roles: Role::ALL
                .iter()
                .copied()
                .filter(|&role| self.may(role, &Target::Entry(key)))
                .collect(),
            created: layers.created,
            updated: layers.updated,
        })
    }
}
