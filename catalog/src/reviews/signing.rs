//! Giving verdicts, and signing: the revocations take effect, and the record is fixed.

use std::collections::BTreeSet;

use cairn_shared::access::Resource;
use cairn_shared::explain::{Route, Way};
use cairn_shared::record::GrantRecord;
use cairn_shared::review::{Review, Signature, Verdict, Verdicts};
use cairn_shared::task::{Step, TaskState};

use super::SIGNED;
use crate::change::Change;
use crate::error::{Error, ErrorKind, Result};
use crate::store::params;
use crate::tasks::{Matter, Opening, Stored, check_note};
use crate::tree::ROOT;
use crate::view::View;

impl Change<'_> {
    pub(crate) fn give_verdicts(
        &mut self,
        view: &View<'_>,
        id: &str,
        given: &Verdicts,
    ) -> Result<()> {
        let (mut task, classification) = view.find_review(id)?;
        if !task.state.is_pending() {
            return Err(view.already_closed(&task)?);
        }
        check_note(&given.note).map_err(|error| error.in_field("note"))?;
        let mut review = view.live_review(&task, classification)?;
        let known: BTreeSet<String> =
            review.readers.iter().map(|reader| reader.id.clone()).collect();
        if let Some(gone) = given.verdicts.keys().find(|id| !known.contains(*id)) {
            let reason = format!("`{gone}` is not a reader now; read the review again");
            return Err(Error::new(ErrorKind::Conflict, reason).in_field("verdicts"));
        }
        for reader in &mut review.readers {
            if let Some(&verdict) = given.verdicts.get(&reader.id) {
                let row = params![task.key, &reader.id, verdict.as_str()];
                self.sql.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", row)?;
                reader.verdict = Some(verdict);
            }
        }
        if given.sign { self.sign(view, &mut task, review, &given.note) } else { Ok(()) }
    }

    fn sign(
        &mut self,
        view: &View<'_>,
        task: &mut Stored,
        mut review: Review,
        note: &str,
    ) -> Result<()> {
        if let Some(open) = review.readers.iter().find(|reader| reader.verdict.is_none()) {
            let reason = format!("{} has no verdict yet", open.way.party.name);
            return Err(Error::new(ErrorKind::Conflict, reason).in_field("verdicts"));
        }
        let by = self.state.people.user_party(&self.actor.user);
        for reader in review.readers.iter().filter(|reader| reader.verdict == Some(Verdict::Revoke))
        {
            self.revoke_way(view, &reader.way, &by.name)?;
        }
        review.signature = Some(Signature { by, at: self.now, note: note.trim().to_owned() });
        SIGNED.add(self.sql, task.key, &serde_json::to_vec(&review)?)?;
        self.sql.execute("DELETE FROM verdicts WHERE task = ?", params![task.key])?;
        self.close_task(task, TaskState::Done, Step::Signed, note)
    }

    /// A grant further up is not the reviewer's to end, so its owners are asked to.
    fn revoke_way(&mut self, view: &View<'_>, way: &Way, reviewer: &str) -> Result<()> {
        let (principal, role, on) = (way.party.principal.clone(), way.role, way.on.clone());
        let entry = match &on {
            Resource::Entry(id) => view.state.tree.find(id).unwrap_or(ROOT),
            _ => ROOT,
        };
        if !way.revocable {
            let title = format!("A review asks to revoke {role} from {}", way.party.name);
            let text = format!(
                "{reviewer} reviewed sensitive tables that this access reaches, and would revoke it."
            );
            let matter = Matter::Finding { title, upstream: None };
            return self
                .open_task(Opening { entry, matter, text: &text, standing: None })
                .map(drop);
        }
        let grant = GrantRecord { principal, role, on, expires: None, delete: true };
        match way.route {
            Route::Request => self.revoke_request(view, entry, role, grant.principal.id()),
            Route::Product => self.change_grant(view, &grant),
            Route::Grant => self.apply_grant(grant).map(drop),
        }
    }
}
