//! A query's list of subjects: how it is shortened, whether it was cut, and its loci.

use super::findings::{DOUBTFUL_EVALUE, Subject};
use super::view::QueryView;
use karlin_search::loci::{self, Locus};
use karlin_search::{Hit, Hsp, Options, filter};
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

/// Keeps the best `count` subjects of a search's list, or under range culling that many for each
/// part of the query.
pub fn shorten(options: &Options, query_length: usize, subjects: &mut Vec<Subject>, count: usize) {
    if !options.culls_by_range(query_length) {
        let bits = |subject: &Subject| subject.highest_scoring().hsp.bits;
        filter::cut_list(options.top_percent, count, subjects, bits);
    } else if count < options.max_subjects {
        let mut options = options.clone();
        options.max_subjects = count;
        refilter(subjects, |hits| {
            filter::keep_best(&options, query_length, hits)
        });
    }
}

/// Puts subjects through a filter of the search, which may drop and reorder them.
pub fn refilter(subjects: &mut Vec<Subject>, filter: impl FnOnce(&mut Vec<Hit>)) {
    let hit = |subject: &Subject| Hit {
        oid: subject.oid,
        hsps: hsps(subject).cloned().collect(),
    };
    let mut hits = subjects.iter().map(hit).collect();
    filter(&mut hits);
    let mut by_oid: HashMap<_, _> = subjects.drain(..).map(|one| (one.oid, one)).collect();
    subjects.extend(hits.into_iter().filter_map(|hit| {
        let (mut subject, mut kept) = (by_oid.remove(&hit.oid)?, hit.hsps.iter().peekable());
        // The filters keep the order of a subject's alignments.
        (subject.hsps).retain(|one| kept.next_if(|&hsp| *hsp == one.hsp).is_some());
        Some(subject)
    }));
}

fn hsps(subject: &Subject) -> impl Iterator<Item = &Hsp> {
    subject.hsps.iter().map(|one| &one.hsp)
}

/// Whether the best HSP of a locus is unlikely to be chance.
pub fn is_clear_locus(subjects: &[Subject], locus: &Locus) -> bool {
    let (subject, index) = locus.hsps[0];
    subjects[subject].hsps[index].evalue() <= DOUBTFUL_EVALUE
}

impl QueryView<'_> {
    /// Whether the list has the best subjects for each part of the query.
    pub fn is_long(&self) -> bool {
        self.options().culls_by_range(self.length())
    }

    /// The HSPs of `subjects` by locus, in the order of the query.
    pub fn loci(&self, subjects: &[Subject]) -> Vec<Locus> {
        let lists = subjects.iter().map(|one| (one.oid, hsps(one)));
        loci::loci(self.length(), lists)
    }

    /// Whether a row for each of `loci` says more than a ranked list, which suits a query that is
    /// mostly one locus.
    pub fn reads_by_locus(&self, subjects: &[Subject], loci: &[Locus]) -> bool {
        match Vec::from_iter(loci.iter().filter(|one| is_clear_locus(subjects, one)))[..] {
            [] => false,
            [only] => 2 * only.range.len() < self.length(),
            _ => true,
        }
    }

    /// The limit on the length of the list, if the list has reached it and so may lack subjects.
    /// For a long query, it is the limit for each part.
    pub fn limit_reached(&self, subjects: &[Subject]) -> Option<usize> {
        let (options, context) = (self.options(), self.context);
        let limit = options.max_subjects.min(context.longest_list);
        let could_be_more = (limit as u64) < context.origin.size().0;
        // A list of domains has a subject once for each of them.
        let mut seen = HashSet::new();
        let lists = Vec::from_iter(subjects.iter().filter(|one| seen.insert(one.oid)));
        let lists = lists.into_iter().map(hsps);
        (could_be_more && loci::is_full(options, limit, self.length(), lists)).then_some(limit)
    }

    /// The first `count` of `subjects`, or for a long query the best `count` for each part. They
    /// keep their order.
    pub fn best<'s>(&self, subjects: &'s [Subject], count: usize) -> Cow<'s, [Subject]> {
        if !self.is_long() || count >= subjects.len() {
            return subjects[..subjects.len().min(count)].into();
        }
        let mut best = subjects.to_vec();
        shorten(self.options(), self.length(), &mut best, count);
        let places: HashMap<_, _> = subjects.iter().map(|one| one.oid).zip(0_usize..).collect();
        best.sort_by_key(|subject| places[&subject.oid]);
        best.into()
    }
}
