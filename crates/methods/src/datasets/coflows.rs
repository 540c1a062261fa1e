//! Coflows in the format of the Facebook trace, as arrays whose tasks are the flows.

use std::io::BufRead;
use std::path::Path;

use spredict::{Seconds, Timestamp};
use spredict_history::open_text;

use super::problem;
use crate::elm::Array;
use crate::error::Result;

/// A port of 1 Gbit/s sends this many megabytes in a millisecond. A task runs a second for each megabyte.
const MEGABYTES_PER_MS: f64 = 0.128;
const MAX_FLOWS: usize = 20_000_000;
const LAYOUT: &str = "id, arrival in ms, the mappers' count and racks, the reducers' count and rack:megabytes";

pub struct Coflows {
    pub(crate) ports: u32,
    pub(crate) arrays: Vec<Array>,
}

impl Coflows {
    pub fn read(path: &Path) -> Result<Self> {
        let (mut ports, mut arrays, mut flows) = (None, Vec::new(), 0);
        for (number, line) in (1..).zip(open_text(path)?.lines()) {
            let line = line.map_err(|error| problem(path, error))?;
            let fields: Vec<&str> = line.split_whitespace().collect();
            let expected = |what| problem(path, format!("line {number}: expected {what}"));
            match (&fields[..], ports) {
                ([], _) => {}
                (_, None) => {
                    let count = fields[0].parse().ok().filter(|&ports: &u32| ports > 0 && fields.len() == 2);
                    ports = Some(count.ok_or_else(|| expected("the numbers of ports and of coflows"))?);
                }
                (_, Some(_)) => {
                    let coflow = Coflow::parse(&fields).ok_or_else(|| expected(LAYOUT))?;
                    flows += coflow.mappers * coflow.reducer_megabytes.len();
                    if flows > MAX_FLOWS {
                        return Err(problem(path, format!("it has more than the {MAX_FLOWS} flows allowed")));
                    }
                    arrays.push(coflow.into_array());
                }
            }
        }
        arrays.sort_by_key(|array| array.submitted);
        Ok(Self { ports: ports.ok_or_else(|| problem(path, "it is empty"))?, arrays })
    }
}

struct Coflow {
    arrival_ms: u32,
    mappers: usize,
    reducer_megabytes: Vec<f64>,
}

impl Coflow {
    fn parse(fields: &[&str]) -> Option<Self> {
        let [_id, arrival, mappers, rest @ ..] = fields else { return None };
        let mappers: usize = mappers.parse().ok()?;
        let (count, reducers) = rest.get(mappers..)?.split_first()?;
        let megabytes = |reducer: &&str| reducer.split_once(':')?.1.parse().ok().filter(|size: &f64| *size >= 0.0);
        let reducer_megabytes = reducers.iter().map(megabytes).collect::<Option<_>>()?;
        let is_whole = mappers > 0 && !reducers.is_empty() && count.parse() == Ok(reducers.len());
        is_whole.then_some(Self { arrival_ms: arrival.parse().ok()?, mappers, reducer_megabytes })
    }

    /// Each mapper sends each reducer an equal part of its data.
    fn into_array(self) -> Array {
        let flow = |megabytes: f64| Seconds((megabytes / self.mappers as f64).ceil() as u32);
        let flows = self.reducer_megabytes.iter().flat_map(|&size| std::iter::repeat_n(flow(size), self.mappers));
        Array::in_order(Timestamp((f64::from(self.arrival_ms) * MEGABYTES_PER_MS) as i64), flows.collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Option<Coflow> {
        Coflow::parse(&Vec::from_iter(line.split_whitespace()))
    }

    #[test]
    fn a_coflow_has_a_flow_from_each_mapper_to_each_reducer() {
        let array = parse("7 1000 2 11 12 2 30:8.0 31:2.0").unwrap().into_array();
        assert_eq!((array.submitted, array.size()), (Timestamp(128), 10.0));
        assert_eq!(array.runtimes, [4, 4, 1, 1].map(Seconds));
    }

    #[test]
    fn counts_must_match() {
        let lines = ["7 0 2 11 1 30:8", "7 0 1 11 2 30:8", "7 0 0 1 30:8", "7 0 1 11 0", "7 0 1 11 1 30:-8"];
        assert!(lines.map(parse).iter().all(Option::is_none));
    }
}
