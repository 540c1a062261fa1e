//! The waiting tasks by width, so that finding one to backfill takes logarithmic time however deep the queue is.
//!
//! Each width is a treap in queue order whose nodes know the shortest estimate below them.

use std::collections::BTreeMap;

use spredict::{Seconds, Timestamp};
use xxhash_rust::xxh3::xxh3_64;

/// A task's place in the queue: the lowest goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub since: Timestamp,
    pub task: usize,
}

/// The task at the root of a subtree.
type Tree = Option<usize>;

#[derive(Clone, Copy, Default)]
struct Node {
    since: Timestamp,
    estimate: Seconds,
    shortest: Seconds,
    height: u64,
    left: Tree,
    right: Tree,
}

pub struct Lanes {
    /// By task.
    nodes: Vec<Node>,
    /// By width.
    roots: BTreeMap<u32, usize>,
}

/// The waiting tasks of one width; there is at least one.
pub struct Lane<'a> {
    pub cpus: u32,
    root: usize,
    nodes: &'a [Node],
}

impl Lane<'_> {
    pub fn shortest(&self) -> Seconds {
        self.nodes[self.root].shortest
    }

    /// The first task whose estimate is at most `longest`.
    pub fn first_within(&self, longest: Seconds) -> Option<Place> {
        let holding_one = |tree: Tree| tree.filter(|&root| self.nodes[root].shortest <= longest);
        let mut task = holding_one(Some(self.root))?;
        loop {
            let node = &self.nodes[task];
            task = match holding_one(node.left) {
                Some(left) => left,
                None if node.estimate <= longest => return Some(Place { since: node.since, task }),
                None => node.right?,
            };
        }
    }
}

impl Lanes {
    pub fn new(tasks: usize) -> Self {
        Self { nodes: vec![Node::default(); tasks], roots: BTreeMap::new() }
    }

    pub fn up_to(&self, cpus: u32) -> impl Iterator<Item = Lane<'_>> {
        self.roots.range(..=cpus).map(|(&cpus, &root)| Lane { cpus, root, nodes: &self.nodes })
    }

    pub fn insert(&mut self, cpus: u32, place: Place, estimate: Seconds) {
        let height = xxh3_64(&place.task.to_le_bytes());
        self.nodes[place.task] = Node { since: place.since, estimate, shortest: estimate, height, ..Node::default() };
        self.splice(cpus, place, Some(place.task));
    }

    pub fn remove(&mut self, cpus: u32, place: Place) {
        self.splice(cpus, place, None);
    }

    /// Replaces whatever stands at `place`.
    fn splice(&mut self, cpus: u32, place: Place, with: Tree) {
        let (before, rest) = self.split(self.roots.get(&cpus).copied(), place);
        let (_, after) = self.split(rest, Place { task: place.task + 1, ..place });
        let front = self.join(before, with);
        match self.join(front, after) {
            Some(root) => self.roots.insert(cpus, root),
            None => self.roots.remove(&cpus),
        };
    }

    /// The tasks before `at`, and the rest.
    fn split(&mut self, tree: Tree, at: Place) -> (Tree, Tree) {
        let Some(task) = tree else { return (None, None) };
        let Node { since, left, right, .. } = self.nodes[task];
        if (Place { since, task }) < at {
            let (before, rest) = self.split(right, at);
            (self.link(left, task, before), rest)
        } else {
            let (before, rest) = self.split(left, at);
            (before, self.link(rest, task, right))
        }
    }

    fn join(&mut self, front: Tree, back: Tree) -> Tree {
        let (Some(first), Some(second)) = (front, back) else { return front.or(back) };
        if self.nodes[first].height > self.nodes[second].height {
            let right = self.join(self.nodes[first].right, back);
            self.link(self.nodes[first].left, first, right)
        } else {
            let left = self.join(front, self.nodes[second].left);
            self.link(left, second, self.nodes[second].right)
        }
    }

    fn link(&mut self, left: Tree, root: usize, right: Tree) -> Tree {
        let below = [left, right].into_iter().flatten().map(|child| self.nodes[child].shortest);
        let shortest = below.fold(self.nodes[root].estimate, Seconds::min);
        self.nodes[root] = Node { left, right, shortest, ..self.nodes[root] };
        Some(root)
    }
}
