//! Following groups up and down, through any nesting or cycle.

use cairn_shared::Time;
use cairn_shared::access::{EVERYONE, Party, Principal};
use hashbrown::{HashMap, HashSet};

use super::{People, Validity, in_force};

/// The later of two expiries, of which `None` is never.
pub(crate) fn later(a: Option<Time>, b: Option<Time>) -> Option<Time> {
    a.zip(b).map(|(a, b)| a.max(b))
}

pub(crate) fn sooner(a: Option<Time>, b: Option<Time>) -> Option<Time> {
    a.into_iter().chain(b).min()
}

impl People {
    /// A disabled user is nobody, and all others are in `everyone`.
    fn starting_from(&self, principal: &Principal) -> Vec<Principal> {
        match principal {
            Principal::User(id) if !self.is_active(id) => Vec::new(),
            _ => vec![principal.clone(), Principal::Group(EVERYONE.into())],
        }
    }

    /// The groups that someone is directly in, each with the end of that membership.
    fn memberships(&self, member: &Principal) -> impl Iterator<Item = (&String, Option<Time>)> {
        let ending = |id| Some((id, *self.groups().get(id)?.members.get(member)?));
        self.direct_groups(member).iter().filter_map(ending)
    }

    /// A user or group, and every group that they are in.
    pub fn principals(&self, of: &Principal, validity: &mut Validity) -> HashSet<Principal> {
        let (mut found, mut pending) = (HashSet::new(), self.starting_from(of));
        while let Some(member) = pending.pop() {
            if !found.contains(&member) {
                let joined = self.memberships(&member).filter(|&(_, end)| validity.admits(end));
                pending.extend(joined.map(|(id, _)| Principal::Group(id.clone())));
                found.insert(member);
            }
        }
        found
    }

    /// As [`Self::principals`], each with the time when the last way into it ends.
    pub fn principals_until(&self, of: &Principal, now: Time) -> HashMap<Principal, Option<Time>> {
        let mut found = HashMap::new();
        let mut pending: Vec<_> = self.starting_from(of).into_iter().map(|p| (p, None)).collect();
        while let Some((member, until)) = pending.pop() {
            if found.get(&member).is_none_or(|&known| later(known, until) != known) {
                let joined = self.memberships(&member).filter(|&(_, end)| in_force(end, now));
                pending.extend(
                    joined.map(|(id, end)| (Principal::Group(id.clone()), sooner(until, end))),
                );
                found.insert(member, until);
            }
        }
        found
    }

    /// The active users that some principals stand for. One may come more than once.
    pub fn users_of_all<'a>(
        &'a self,
        principals: impl Iterator<Item = &'a Principal> + 'a,
        now: Time,
    ) -> impl Iterator<Item = &'a str> {
        let mut entered = HashSet::new();
        let mut levels: Vec<Box<dyn Iterator<Item = &'a Principal> + 'a>> =
            vec![Box::new(principals)];
        let mut everyone = None;
        let users = std::iter::from_fn(move || {
            loop {
                if let Some(id) = everyone.as_mut().and_then(Iterator::next) {
                    return Some(String::as_str(id));
                }
                match levels.last_mut()?.next() {
                    None => drop(levels.pop()),
                    Some(Principal::User(id)) => return Some(id.as_str()),
                    Some(Principal::Group(id)) if !entered.insert(id) => {}
                    Some(Principal::Group(id)) if id == EVERYONE => {
                        everyone = Some(self.users.keys());
                    }
                    Some(Principal::Group(id)) => {
                        let members = self.groups().get(id).into_iter().flat_map(|g| &g.members);
                        let current = members.filter(move |(_, end)| in_force(**end, now));
                        levels.push(Box::new(current.map(|(member, _)| member)));
                    }
                }
            }
        });
        users.filter(|id| self.is_active(id))
    }

    /// The active users that a principal stands for. One may come more than once.
    pub fn users_of<'a>(
        &'a self,
        principal: &'a Principal,
        now: Time,
    ) -> impl Iterator<Item = &'a str> {
        self.users_of_all(std::iter::once(principal), now)
    }

    /// How many different users these are, and the first of them by id.
    pub fn roll<'a>(
        &self,
        users: impl Iterator<Item = &'a str>,
        most: usize,
    ) -> (usize, Vec<Party>) {
        let mut users: Vec<&str> = users.collect();
        users.sort_unstable();
        users.dedup();
        (users.len(), users.into_iter().take(most).map(|id| self.user_party(id)).collect())
    }

    pub fn user_party(&self, id: &str) -> Party {
        self.party(&Principal::User(id.to_owned()))
    }

    /// When a user's direct membership ends, if it is in force.
    pub fn member_until(&self, group: &str, user: &str, now: Time) -> Option<Option<Time>> {
        let end = *self.groups().get(group)?.members.get(&Principal::User(user.to_owned()))?;
        in_force(end, now).then_some(end)
    }
}
