//! Lineage. Edges between entries are stored. Edges between columns are worked out for each
//! caller, from the SQL and the schemas that they see. A hidden entry is absent from both, and so
//! is every path through it.

mod account;
mod columns;
mod drawing;
mod edge;
mod feeds;
mod flows;
mod graph;
mod impact;
mod perimeters;
mod steps;

use cairn_shared::id::EntryId;
use cairn_shared::limits;
use cairn_shared::lineage::{
    ColumnLineage, ColumnLineageRequest, Edge, Impact, ImpactRequest, Lineage, LineageRequest,
    Perimeters,
};

pub(crate) use self::account::{JobAccount, OPENLINEAGE, StatedColumn};
pub(crate) use self::flows::{FLOW_TRIGGERS, has_unjudged_flows};
pub(crate) use self::perimeters::Perimeter;
use crate::caller::Caller;
use crate::error::{Error, Result};

const DEFAULT_DEPTH: u32 = 3;

fn checked_depth(asked: Option<u32>) -> Result<u32> {
    let reason = || format!("lineage goes at most {} steps deep", limits::LINEAGE_DEPTH);
    let depth = Some(asked.unwrap_or(DEFAULT_DEPTH)).filter(|&it| it <= limits::LINEAGE_DEPTH);
    depth.ok_or_else(|| Error::invalid(reason()).in_field("depth"))
}

impl Caller {
    pub fn lineage(&self, id: &EntryId, request: &LineageRequest) -> Result<Lineage> {
        self.read(|view| view.lineage(id, request))
    }

    pub fn column_lineage(
        &self,
        id: &EntryId,
        request: &ColumnLineageRequest,
    ) -> Result<ColumnLineage> {
        self.read(|view| view.column_lineage(id, request))
    }

    pub fn edge(&self, from: &EntryId, to: &EntryId) -> Result<Edge> {
        self.read(|view| view.edge(from, to))
    }

    pub fn impact(&self, id: &EntryId, request: &ImpactRequest) -> Result<Impact> {
        self.read(|view| view.impact(id, request, crate::paging::limit(request.limit, 50)?))
    }

    /// All of it, on one page.
    pub fn whole_impact(&self, id: &EntryId, request: &ImpactRequest) -> Result<Impact> {
        self.read(|view| view.impact(id, request, limits::IMPACT_ENTRIES))
    }

    pub fn perimeters(&self) -> Result<Perimeters> {
        self.read(|view| {
            view.require_admin("see the perimeters")?;
            Ok(Perimeters { perimeters: view.perimeters()? })
        })
    }
}
