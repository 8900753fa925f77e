use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};
use tantivy_fst::Automaton;

/// Accepts the terms, in any space, that differ from a word by one letter more, less or other, or
/// by two letters swapped.
pub(super) struct OneTypo(DFA);

impl OneTypo {
    pub fn new(word: &str) -> Self {
        static BUILDER: LazyLock<LevenshteinAutomatonBuilder> =
            LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));
        Self(BUILDER.build_dfa(word))
    }
}

impl Automaton for OneTypo {
    /// `None` until the space's byte has been passed.
    type State = Option<u32>;

    fn start(&self) -> Self::State {
        None
    }

    fn is_match(&self, state: &Self::State) -> bool {
        state.is_some_and(|state| matches!(self.0.distance(state), Distance::Exact(1)))
    }

    fn can_match(&self, state: &Self::State) -> bool {
        *state != Some(SINK_STATE)
    }

    fn accept(&self, state: &Self::State, byte: u8) -> Self::State {
        Some(state.map_or(self.0.initial_state(), |state| self.0.transition(state, byte)))
    }
}
