//! Decides which candidate, if any, is the recorded element. In doubt, none is.

use super::{
    caption::Change,
    doubt::doubt,
    facts::{Candidate, Identity, Purpose},
    scored::{Scored, Sought},
};
use kit_util::json;

const UNCHANGED: f32 = 0.97;
/// How far the best must be ahead of the next.
const LEAD: f32 = 0.07;
/// The same for one with a strange name and no mark, over one that is as unnamed as the recorded element.
const LEAD_OF_STRANGER: f32 = 0.2;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Found {
        index: usize,
        /// Whether the locator alone would not have led to it.
        is_heal: bool,
        /// Whether its caption or its section is new, so that it may be another control after all.
        is_on_probation: bool,
        /// The evidence that decided.
        reason: String,
    },
    /// Names the nearest candidate, and why it was not taken.
    Refused(String),
}

impl Sought<'_> {
    /// Whether the locator's only match is so plainly right that no other element needs a look.
    pub fn is_beyond_doubt(&self, candidate: &Candidate) -> bool {
        let Scored { score, change, objection, .. } = Scored::new(self, 0, candidate, 1);
        let (was, is) = (self.recorded, &candidate.identity);
        if objection.is_some() {
            return false;
        }
        // A wait proves what its locator says, and the rest of the text may be data.
        if self.purpose == Purpose::Wait || was.place.is_empty() && !self.locator.is_positional() {
            return true;
        }
        if !candidate.is_shown {
            return false;
        }
        let is_named_apart = was.role == is.role
            && was.twins == 0
            && is.twins == 0
            && !was.caption().is_empty()
            && was.section == is.section;
        let is_unchanged =
            was.twins == is.twins && score.value >= UNCHANGED && score.value > f32::from(was.rival) / 100.0;
        change == Change::None && (is_named_apart || was.has_own_key() && is.twins == 0 || is_unchanged)
    }

    /// `match_count` is how many elements the locator matches.
    pub fn choose(&self, candidates: &[Candidate], match_count: usize) -> Verdict {
        let mut all: Vec<_> =
            candidates.iter().enumerate().map(|(index, it)| Scored::new(self, index, it, match_count)).collect();
        all.sort_by(|one, other| other.rank().total_cmp(&one.rank()));
        for nearest in all.iter().take(4) {
            let Scored { candidate, score, .. } = nearest;
            tracing::trace!(score.value, score.without_caption, objection = fault(nearest), identity = %json::to_string(&candidate.identity), "candidate");
        }
        let mut allowed: Vec<_> = all.iter().filter(|it| it.objection.is_none()).collect();
        let is_good = |it: &&Scored| doubt(it).is_none();
        // While a good candidate is as unnamed as the recorded element, one with a strange name is a newcomer.
        if let Some(unnamed) = allowed.iter().copied().filter(|it| it.change == Change::None).find(is_good) {
            allowed.retain(|it| !it.has_strange_name() || it.has_own_mark() && !unnamed.has_own_mark());
            if let Some(named) = allowed.iter().find(|it| it.has_strange_name()) {
                return tie(named, unnamed);
            }
        }
        let Some(best) = allowed.iter().copied().find(is_good) else { return self.refusal(&all) };
        // For a wait, any match that reads rightly proves as much as another.
        let is_settled = self.purpose == Purpose::Wait && best.candidate.is_match;
        let mut rivals = allowed.iter().copied().filter(|other| is_rival(other, best)).peekable();
        let next = rivals.peek().copied();
        if let Some(rival) = rivals.find(|it| !is_settled && best.rank() - it.rank() < self.lead(best, it)) {
            return tie(best, rival);
        }
        let fitting_matches = allowed.iter().filter(|it| it.candidate.is_match).count();
        let is_heal = !(best.is_sole_match || is_settled && fitting_matches == 1);
        let is_changed = best.change != Change::None || is_heal && best.has_lost_section();
        Verdict::Found {
            index: best.index,
            is_heal,
            is_on_probation: self.purpose != Purpose::Wait && is_changed,
            reason: reason(best, next),
        }
    }

    /// How far `best` must be ahead of `rival`.
    fn lead(&self, best: &Scored, rival: &Scored) -> f32 {
        if rival.change == Change::None && best.has_strange_name() && !best.has_own_mark() {
            return LEAD_OF_STRANGER;
        }
        // A position says which twin is meant only while they are as many as they were.
        let has_new_twins = self.locator.is_positional() && self.recorded.twins != best.candidate.identity.twins;
        if best.is_sole_match && !has_new_twins { 0.0 } else { LEAD }
    }

    fn refusal(&self, all: &[Scored]) -> Verdict {
        let nearest = all.iter().find(|it| it.candidate.is_match).or(all.first());
        Verdict::Refused(nearest.map_or("nothing on the page is like it".into(), |nearest| {
            let Scored { candidate, .. } = nearest;
            let row = candidate.row.first().filter(|_| !self.recorded.key.is_empty());
            let shown = Identity { key: row.cloned().into_iter().collect(), ..candidate.identity.clone() };
            format!("the nearest, {shown}, {}", fault(nearest).unwrap_or_default())
        }))
    }
}

/// One that was there in the recording too is no rival to one that has the recorded marks, nor is a hidden one to one
/// that is shown, nor one with other numbers to one with the recorded ones.
fn is_rival(other: &Scored, best: &Scored) -> bool {
    let is_explained = best.has_own_mark() && other.may_be_recorded_rival()
        || best.candidate.is_shown && !other.candidate.is_shown
        || best.change == Change::None && other.change == Change::Numbers;
    other.index != best.index && !other.is_nested_with(best) && !is_explained
}

fn fault(scored: &Scored) -> Option<String> {
    scored.objection.as_ref().map(ToString::to_string).or_else(|| doubt(scored).map(String::from))
}

fn tie(one: &Scored, other: &Scored) -> Verdict {
    Verdict::Refused(format!("{} and {} are about equally like it", one.candidate.identity, other.candidate.identity))
}

fn reason(best: &Scored, rival: Option<&Scored>) -> String {
    let percent = |scored: &Scored| (scored.rank() * 100.0).round();
    let agreed = if best.score.agreed.is_empty() { "nothing exactly".into() } else { best.score.agreed.join(", ") };
    let next = rival.map(|rival| format!(", and the next best {}%", percent(rival))).unwrap_or_default();
    format!("it has the same {agreed}; it is {}% alike{next}", percent(best))
}
