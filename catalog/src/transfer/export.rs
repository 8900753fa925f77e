//! All that a caller may see, as records that an empty catalog can import from the top down.

use std::ops::Bound;

use cairn_shared::access::{Grant, Role};
use cairn_shared::explain::DelegationRecord;
use cairn_shared::record::{GrantRecord, GroupRecord, Member, PolicyTagRecord, Record, UserRecord};

use crate::access::Target;
use crate::caller::Caller;
use crate::error::Result;
use crate::logs::Shown;
use crate::tree::{Key, ROOT};
use crate::view::View;
use cairn_shared::glossary::TERM;

/// A piece is cut after this many bytes, or this many entries, so that other requests get a turn.
const PIECE_BYTES: usize = 512 * 1024;
const PIECE_ENTRIES: usize = 2_000;

/// Where the next piece starts. Each stage remembers the last thing that it wrote.
enum Stage {
    Users(Option<String>),
    Groups(Option<String>),
    Definitions,
    Entries(Pass, Option<Key>),
    Done,
}

/// One walk through the entries in order of id.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// Terms without their links, since any entry may link to them and they to each other.
    Terms,
    Entries,
    /// What refers to entries: lineage, grants, products, delegations and row policies.
    Links,
}

/// The pieces of an export, each made of whole lines. Every piece is read by the caller's rights
/// at that moment.
pub struct Export {
    caller: Caller,
    stage: Stage,
}

impl Export {
    pub(crate) fn new(caller: Caller) -> Self {
        Self { caller, stage: Stage::Users(None) }
    }
}

impl Iterator for Export {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let stage = std::mem::replace(&mut self.stage, Stage::Done);
        (!matches!(stage, Stage::Done)).then(|| {
            self.caller.read_logged("aspect.export", |view, shown| {
                let mut piece = Piece { view, shown, bytes: Vec::new() };
                self.stage = piece.fill(stage)?;
                Ok(piece.bytes)
            })
        })
    }
}

struct Piece<'a> {
    view: &'a View<'a>,
    shown: &'a mut Shown,
    bytes: Vec<u8>,
}

fn after(last: Option<String>) -> (Bound<String>, Bound<String>) {
    (last.map_or(Bound::Unbounded, Bound::Excluded), Bound::Unbounded)
}

impl Piece<'_> {
    fn write(&mut self, record: &Record) -> Result<()> {
        serde_json::to_writer(&mut self.bytes, record)?;
        self.bytes.push(b'\n');
        Ok(())
    }

    fn is_full(&self) -> bool {
        self.bytes.len() >= PIECE_BYTES
    }

    fn fill(&mut self, stage: Stage) -> Result<Stage> {
        let people = &self.view.state.people;
        match stage {
            Stage::Users(_) | Stage::Groups(_) if !self.view.is_admin() => Ok(Stage::Definitions),
            Stage::Users(last) => {
                for (id, user) in people.users.range(after(last)) {
                    let (name, disabled) = (user.name.clone(), user.disabled.then_some(true));
                    let (id, service) = (id.clone(), user.service.then_some(true));
                    self.write(&Record::User(UserRecord {
                        id: id.clone(),
                        name,
                        disabled,
                        service,
                    }))?;
                    if self.is_full() {
                        return Ok(Stage::Users(Some(id)));
                    }
                }
                Ok(Stage::Groups(None))
            }
            Stage::Groups(last) => {
                for (id, group) in people.groups().range(after(last)) {
                    let members = group.members.clone().into_iter().map(|member| match member {
                        (principal, Some(expires)) => Member::Expiring { principal, expires },
                        (principal, None) => Member::Lasting(principal),
                    });
                    let (name, members) = (group.name.clone(), Some(members.collect()));
                    self.write(&Record::Group(GroupRecord {
                        id: id.clone(),
                        name,
                        members,
                        delete: false,
                    }))?;
                    if self.is_full() {
                        return Ok(Stage::Groups(Some(id.clone())));
                    }
                }
                Ok(Stage::Definitions)
            }
            Stage::Definitions => self.definitions().map(|()| Stage::Entries(Pass::Terms, None)),
            Stage::Entries(pass, last) => self.entries(pass, last),
            Stage::Done => Ok(Stage::Done),
        }
    }

    fn definitions(&mut self) -> Result<()> {
        let (state, sight) = (self.view.state, &self.view.sight);
        for (id, definition) in
            state.aspect_types.iter().filter(|(id, _)| sight.aspect_types.contains(*id))
        {
            self.write(&Record::AspectType(definition.clone()))?;
            self.grants(&Target::AspectType(id.clone()))?;
        }
        for (id, masking) in state.policy_tags.iter() {
            self.write(&Record::PolicyTag(PolicyTagRecord {
                id: id.clone(),
                masking: masking.clone(),
            }))?;
            self.grants(&Target::PolicyTag(id.clone()))?;
        }
        self.grants(&Target::CATALOG)
    }

    /// Grants name users and groups, which only an admin's export defines.
    fn grants(&mut self, target: &Target) -> Result<()> {
        let held = self.view.state.grants.on(target);
        if held.is_empty() || !self.view.may(Role::Admin, &Target::CATALOG) {
            return Ok(());
        }
        held.iter().try_for_each(|held| {
            let Grant { principal, role, on, expires } = held.to_grant(&self.view.state.tree)?;
            self.write(&Record::Grant(GrantRecord { principal, role, on, expires, delete: false }))
        })
    }

    fn entries(&mut self, pass: Pass, last: Option<Key>) -> Result<Stage> {
        let view = self.view;
        let first = last.map_or(0, |key| view.outline.place(key).rank + 1);
        let rest = view.outline.in_order(first..view.outline.span(ROOT).end).iter().copied();
        let wanted = |&key: &Key| {
            view.sight.sees(key) && (pass != Pass::Terms || view.state.tree.kind(key) == TERM)
        };
        for (count, key) in (1..).zip(rest.filter(wanted)) {
            match pass {
                Pass::Terms | Pass::Entries => self.entry(key, pass)?,
                Pass::Links => self.links(key)?,
            }
            if self.is_full() || count == PIECE_ENTRIES {
                return Ok(Stage::Entries(pass, Some(key)));
            }
        }
        Ok(match pass {
            Pass::Terms => Stage::Entries(Pass::Entries, None),
            Pass::Entries => Stage::Entries(Pass::Links, None),
            Pass::Links => {
                view.entry_types()
                    .into_iter()
                    .try_for_each(|kind| self.write(&Record::EntryType(kind)))?;
                if view.is_admin() {
                    let mut all = view.perimeters()?.into_iter();
                    all.try_for_each(|perimeter| self.write(&Record::Perimeter(perimeter)))?;
                }
                Stage::Done
            }
        })
    }

    fn entry(&mut self, key: Key, pass: Pass) -> Result<()> {
        let mut layers = self.view.layers(key)?;
        let mut has_links = false;
        let mut keep_term = |_| {
            has_links = true;
            pass != Pass::Terms
        };
        layers.each_layer().for_each(|layer| layer.retain_links(&mut keep_term, |_| true));
        if pass == Pass::Entries && !has_links && self.view.state.tree.kind(key) == TERM {
            return Ok(());
        }
        let notes = layers.sources.values().chain([&layers.people]).flat_map(|it| it.all_notes());
        let kinds = notes.flat_map(|notes| notes.aspects()).map(|(kind, _)| kind);
        self.shown.aspects(self.view.state, || self.view.state.tree.id(key), kinds)?;
        let mut records = self.view.entry_records(key, layers)?.into_iter();
        records.try_for_each(|record| self.write(&Record::Entry(Box::new(record))))
    }

    fn links(&mut self, key: Key) -> Result<()> {
        let tree = &self.view.state.tree;
        let mut edges = self.view.lineage_records(key)?.into_iter();
        edges.try_for_each(|edge| self.write(&Record::Lineage(edge)))?;
        self.grants(&Target::Entry(key))?;
        if let Some(product) = self.view.product_record(key)? {
            self.write(&Record::Product(product))?;
        }
        if self.view.is_admin() {
            if let Some(runs) = self.view.job_runs_record(key)? {
                self.write(&Record::JobRuns(runs))?;
            }
            if self.view.state.delegations.contains(&key) {
                self.write(&Record::Delegation(DelegationRecord {
                    on: tree.id(key)?,
                    delete: false,
                }))?;
            }
            let mut policies = self.view.row_policies(key)?.into_iter();
            policies.try_for_each(|policy| self.write(&Record::RowPolicy(policy)))?;
        }
        Ok(())
    }
}
