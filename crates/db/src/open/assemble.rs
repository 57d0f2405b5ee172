//! From trees of aliases to one database: its volumes in order, its filters and its totals.
//!
//! The order of the volumes breaks ties between hits, and the totals enter every E-value, so both
//! follow BLAST+'s rules exactly.

use super::tree::{Node, faulty_alias, read_oid_mask};
use crate::database::{Database, Part};
use crate::filter::route::{AliasList, Filter, Route};
use crate::format::alias::Alias;
use crate::format::volume::Volume;
use crate::format::volumes::{Totals, Volumes};
use crate::ids::lists::{IdList, read_ids, read_numbers};
use crate::ids::tables::{SharedTables, table_groups};
use crate::oid_set::{OidSet, passing};
use karlin_core::{Molecule, Result};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// `roots` holds each name in `-db`, and what it stands for.
pub fn assemble(molecule: Molecule, roots: &[(String, Node)]) -> Result<Database> {
    let tops: Vec<_> = roots.iter().map(|root| &root.1).collect();
    let nodes: Vec<_> = tops.iter().flat_map(|top| top.all()).collect();
    // BLAST+ orders volumes by name, then by folder.
    let mut stems = BTreeMap::new();
    for Node { stem, .. } in nodes.iter().filter(|node| node.alias.is_none()) {
        stems.insert((stem.name(), stem.path.as_os_str()), stem);
    }
    let (mut volumes, mut numbers) = (Vec::new(), VolumeNumbers(HashMap::new()));
    for stem in stems.into_values() {
        numbers.0.insert(&stem.path, volumes.len());
        volumes.push(Volume::open(stem.clone())?);
    }

    let title = numbers.title(&tops, &volumes);
    let mut database = Database::new(Volumes::new(molecule, title, volumes)?);
    // Volumes of different builds are refused now, not at the first look-up.
    let groups = table_groups(&database.volumes);
    for group in groups.values().filter(|group| group.len() > 1) {
        SharedTables::open(&database.volumes, group)?;
    }
    let (mut routes, mut lists, mut included) = (Vec::new(), HashMap::new(), OidSet::new());
    for (name, top) in roots {
        let mut own = Vec::new();
        let mut walk = Walk {
            database: &database,
            numbers: &numbers,
            lists: &mut lists,
            routes: &mut own,
        };
        walk.descend(top, &Route::default())?;
        let mut admitted = OidSet::new();
        for (volume, route) in &own {
            admitted |= route.admitted(database.volumes.oids_of(*volume));
        }
        let totals = numbers.totals(&[top], &admitted, &database)?;
        included |= admitted;
        let dates = own
            .iter()
            .map(|(volume, _)| &*database.volumes[*volume].head.date);
        let part = Part {
            name: name.clone(),
            title: numbers.title(&[top], &database.volumes),
            date: crate::date::latest(dates).into(),
            sequences: totals.sequences,
            letters: totals.letters,
        };
        database.parts.push(part);
        database.totals = totals;
        routes.append(&mut own);
    }
    if roots.len() > 1 {
        database.totals = numbers.totals(&tops, &included, &database)?;
    }
    let stated = |value| numbers.sum(&tops, value, &|_| 0);
    database.stated_for_statistics = Totals {
        sequences: stated(|alias| alias.sequences_for_statistics),
        letters: stated(|alias| alias.letters_for_statistics),
        ..Totals::default()
    };
    if routes.iter().any(|(_, route)| !route.0.is_empty()) {
        let mut in_doubt = OidSet::new();
        database.selection.routes = vec![Vec::new(); database.volumes.len()];
        for (volume, route) in routes {
            if route.has_bare_membership() {
                in_doubt.insert_range(database.volumes.oids_of(volume));
            }
            database.selection.routes[volume].push(route);
        }
        let is_hidden = |oid| database.selection.hides_all(&database.volumes, oid);
        included -= passing(in_doubt & &included, is_hidden)?;
        database.selection.included = Some(included);
    }
    for Node { stem, alias, .. } in nodes.iter().filter(|node| node.alias.is_some()) {
        database.sources.push(stem.file("al"));
        for (_, file) in alias.iter().flat_map(Alias::list_files) {
            database.lists.push(stem.path.with_file_name(file));
        }
    }
    // As in BLAST+, such masks count only for a database that is named alone.
    let names_gi_masks = |top: &Node| top.alias.iter().any(|alias| alias.gi_masks.is_some());
    database.has_gi_masks = matches!(tops[..], [top] if names_gi_masks(top));
    database.members = tops.iter().flat_map(|top| members(top)).collect();
    Ok(database)
}

fn members(top: &Node) -> Vec<PathBuf> {
    let path = |node: &Node| match node.alias {
        Some(_) => node.stem.file("al"),
        None => node.stem.path.clone(),
    };
    match top.alias {
        Some(_) => top.children.iter().map(path).collect(),
        None => vec![path(top)],
    }
}

/// The number of each volume, by its path.
struct VolumeNumbers<'a>(HashMap<&'a Path, usize>);

impl VolumeNumbers<'_> {
    fn of(&self, node: &Node) -> usize {
        self.0[&*node.stem.path]
    }

    /// Collects one value, such as the title, from the highest aliases that state it, and then from
    /// each volume that lies below no such alias.
    fn gather<T>(
        &self,
        nodes: &[&Node],
        stated: fn(&Alias) -> Option<T>,
        of_volume: &dyn Fn(usize) -> T,
    ) -> Vec<T> {
        let mut values = Vec::new();
        for node in nodes {
            match node.alias.as_ref().map(stated) {
                Some(Some(value)) => values.push(value),
                Some(None) => {
                    let children: Vec<_> = node.children.iter().collect();
                    values.extend(self.gather(&children, stated, of_volume));
                }
                None => {}
            }
        }
        let volumes = nodes.iter().filter(|node| node.alias.is_none());
        values.extend(volumes.map(|node| of_volume(self.of(node))));
        values
    }

    fn sum(
        &self,
        nodes: &[&Node],
        stated: fn(&Alias) -> Option<u64>,
        of_volume: &dyn Fn(usize) -> u64,
    ) -> u64 {
        self.gather(nodes, stated, of_volume)
            .into_iter()
            .fold(0, u64::saturating_add)
    }

    fn title(&self, nodes: &[&Node], volumes: &[Volume]) -> String {
        let of_volume = |at: usize| volumes[at].head.title.clone();
        let mut titles = self.gather(nodes, |alias| alias.title.clone(), &of_volume);
        titles.retain(|title| !title.is_empty());
        titles.join("; ")
    }

    /// The totals on which BLAST+ bases its E-values. It counts sequences only below a list
    /// whose alias states no totals, so a range of OIDs alone leaves them those of the volumes.
    fn totals(&self, nodes: &[&Node], included: &OidSet, database: &Database) -> Result<Totals> {
        if nodes.iter().any(|node| needs_counting(node)) {
            return database.volumes.count_totals(included);
        }
        let head = |at: usize| &database.volumes[at].head;
        Ok(Totals {
            sequences: self.sum(nodes, |alias| alias.sequences, &|at| head(at).count.into()),
            letters: self.sum(nodes, |alias| alias.letters, &|at| head(at).letters),
            is_counted: false,
        })
    }
}

fn needs_counting(node: &Node) -> bool {
    node.alias.as_ref().is_some_and(|alias| {
        (alias.sequences.is_none() || alias.letters.is_none())
            && (alias.list_files().next().is_some() || node.children.iter().any(needs_counting))
    })
}

/// Collects the routes from a node down to its volumes.
struct Walk<'a> {
    database: &'a Database,
    numbers: &'a VolumeNumbers<'a>,
    /// Many aliases may share a list, which is read and looked up once.
    lists: &'a mut HashMap<(&'static str, PathBuf), Arc<AliasList>>,
    routes: &'a mut Vec<(usize, Route)>,
}

impl Walk<'_> {
    fn descend(&mut self, node: &Node, above: &Route) -> Result<()> {
        let mut route = above.clone();
        let Some(alias) = &node.alias else {
            self.routes.push((self.numbers.of(node), route));
            return Ok(());
        };
        let clipped = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
        if alias.first_oid.or(alias.last_oid).is_some() {
            let start = alias
                .first_oid
                .map_or(0, |first| clipped(first.saturating_sub(1)));
            let end = alias.last_oid.map_or(u32::MAX, clipped);
            route.0.push(Arc::new(Filter::Range(start..end)));
        }
        if let Some(bit @ 1..) = alias.membership_bit {
            route.0.push(Arc::new(Filter::Membership(clipped(bit))));
        }
        match (alias.oid_mask_type, &alias.oid_mask) {
            (None | Some(0), _) => {}
            (Some(1), Some(_)) => route.0.push(Arc::new(Filter::NoModels)),
            (Some(1), None) => {
                return Err(faulty_alias(&node.stem, "OID_MASK_TYPE needs an OIDLIST"));
            }
            (Some(kind), _) => {
                let cause = format!("OID_MASK_TYPE {kind} is not known; only 1 is");
                return Err(faulty_alias(&node.stem, &cause));
            }
        }
        for (key, file) in alias.list_files() {
            let filter = self.filter(node, key, file);
            let filter = filter.map_err(|error| faulty_alias(&node.stem, &error.message))?;
            route.0.push(Arc::new(filter));
        }
        node.children
            .iter()
            .try_for_each(|child| self.descend(child, &route))
    }

    fn filter(&mut self, node: &Node, key: &'static str, file: &str) -> Result<Filter> {
        let mut path = node.stem.path.with_file_name(file);
        if key == "OIDLIST" {
            // A mask may lie with its volume instead.
            if !path.exists() {
                path = node.children[0].stem.path.with_file_name(file);
            }
            return read_oid_mask(&path).map(Filter::Mask);
        }
        let place = (key, path);
        if !self.lists.contains_key(&place) {
            let list = match key {
                "GILIST" => IdList::Gis(read_numbers(&place.1, "GI")?),
                "TILIST" => IdList::Traces(read_numbers(&place.1, "trace number")?),
                "TAXIDLIST" => IdList::Taxids(read_numbers(&place.1, "taxid")?),
                _ => IdList::Ids(read_ids(&place.1)?),
            };
            let list = AliasList::new(&list, self.database.lookup()?)?;
            self.lists.insert(place.clone(), Arc::new(list));
        }
        Ok(Filter::List(Arc::clone(&self.lists[&place])))
    }
}
