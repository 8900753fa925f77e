//! Search. A query is first turned into the set of visible entries that match, which gives exact
//! totals and facets; then that set is scored, and only the page that is shown is read.
//!
//! Whatever depends on the catalog (how rare a word is, whether it is a typo) is worked out from
//! the caller's visible entries alone.

mod aspects;
mod exact;
mod facets;
mod hits;
mod hybrid;
mod matching;
mod order;
mod pasted;
mod phrases;
mod predicates;
mod scores;
mod source;
mod words;

use cairn_shared::meaning::{Question, Reading};
use cairn_shared::search::{
    Hit, Mode, SearchPage, SearchRequest, Sort, SuggestRequest, Suggestions,
};
use cairn_shared::syntax::{self, Query};
use cairn_shared::{Time, limits};

use self::hybrid::Parts;
use self::matching::Matcher;
use self::scores::Scores;
use crate::error::{Error, Result};
use crate::host::Model;
use crate::paging;
use crate::tree::Key;
use crate::view::View;

const DEFAULT_SUGGESTIONS: usize = 10;

/// Which hits to show.
struct Page<'a> {
    sort: Sort,
    limit: usize,
    cursor: Option<&'a str>,
}

/// What the model must read before a search, if anything.
pub(crate) fn question(request: &SearchRequest, now: Time) -> Option<Question> {
    let typed = (request.mode == Mode::Hybrid).then_some(&request.q)?;
    Parts::of(&syntax::parse(typed, request.mode, now).ok()?).question(typed)
}

impl View<'_> {
    /// `reading` is what the `model` made of the request's [`question`].
    pub(crate) fn search(
        &self,
        request: &SearchRequest,
        reading: Option<&Reading>,
        model: Option<&dyn Model>,
    ) -> Result<SearchPage> {
        if request.filter.len() > limits::QUERY_FILTERS {
            let reason = format!("a search has at most {} filters", limits::QUERY_FILTERS);
            return Err(Error::invalid(reason).in_field("filter"));
        }
        let limit = paging::limit(request.limit, limits::DEFAULT_PAGE)?;
        let mut matcher = Matcher::new(self, &request.q, false);
        let mut query = matcher.or_pasted_id(syntax::parse(&request.q, request.mode, self.now))?;
        let blend = reading.map(|reading| matcher.blend(&query, reading)).transpose()?.flatten();
        let mut matches = match &blend {
            Some(scores) => scores.as_set(&self.state.tree),
            None => {
                matcher.start_again();
                matcher.matches(&query)?
            }
        };
        // A question with a typo is searched by keyword, which wants even "show me the".
        if matches.is_clear()
            && let Some(bare) = reading.and_then(|_| Parts::of(&query).bare(&request.q))
        {
            matcher.start_again();
            matches = matcher.matches(&bare)?;
            query = bare;
        }
        let (matches, facets) = self.filter_and_count(matches, &request.filter)?;
        let scores = match blend {
            Some(scores) => scores.within(&matches),
            None => matcher.scores(&query, &matches)?,
        };
        let page = Page { sort: request.sort, limit, cursor: request.cursor.as_deref() };
        let (hits, next) = matcher.page(&query, &scores, &page)?;
        let definitions =
            if request.cursor.is_none() { matcher.definitions(&query)? } else { Vec::new() };
        let semantic = (request.mode == Mode::Hybrid).then(|| self.semantic_state(model));
        let (highlight, corrections) = matcher.into_notes();
        Ok(SearchPage {
            total: matches.count_ones(..),
            hits,
            facets,
            next,
            highlight,
            corrections,
            definitions,
            semantic,
        })
    }

    /// Some distinct, visible entries as hits of no query.
    pub(crate) fn plain_hits(&self, keys: impl Iterator<Item = Key>) -> Result<Vec<Hit>> {
        let ranked: Vec<_> = keys.map(|key| (key, 0)).collect();
        Matcher::new(self, "", false).hits(&Query::All(Vec::new()), &ranked, false)
    }

    /// A search in which the last word may be unfinished, and so may a predicate.
    pub(crate) fn suggest(&self, request: &SuggestRequest) -> Result<Suggestions> {
        let limit = paging::limit(request.limit, DEFAULT_SUGGESTIONS)?;
        let mut matcher = Matcher::new(self, &request.q, true);
        let query = match syntax::parse(&request.q, Mode::Hybrid, self.now) {
            Err(_) if request.q.chars().count() <= limits::QUERY_CHARS => {
                Query::Text(request.q.clone())
            }
            parsed => parsed?,
        };
        let matches = matcher.matches(&query)?;
        let scores = matcher.scores(&query, &matches)?;
        let (hits, _) =
            matcher.page(&query, &scores, &Page { sort: Sort::Relevance, limit, cursor: None })?;
        Ok(Suggestions { hits, highlight: matcher.into_notes().0 })
    }
}

impl Matcher<'_> {
    fn page(
        &self,
        query: &Query,
        scores: &Scores,
        page: &Page<'_>,
    ) -> Result<(Vec<Hit>, Option<String>)> {
        let (ranked, next) = self.view.first_of(scores, page)?;
        Ok((self.hits(query, &ranked, matches!(page.sort, Sort::Newest | Sort::Oldest))?, next))
    }
}
