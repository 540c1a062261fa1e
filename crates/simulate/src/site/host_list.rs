//! Slurm's host lists, such as `login,rack[1-2]n[01-16,20]`.

/// No list may name more nodes than this.
pub const MAX_NODES: usize = 1 << 20;

/// `None` if the list is malformed or names more than [`MAX_NODES`].
pub fn expand(list: &str) -> Option<Vec<String>> {
    let mut in_brackets = false;
    let patterns = list.split(|character| {
        in_brackets = (in_brackets || character == '[') && character != ']';
        character == ',' && !in_brackets
    });
    let mut hosts = Vec::new();
    for pattern in patterns.filter(|pattern| !pattern.is_empty()) {
        hosts.extend(expand_pattern(pattern, MAX_NODES - hosts.len())?);
    }
    Some(hosts)
}

fn expand_pattern(mut pattern: &str, room: usize) -> Option<Vec<String>> {
    let mut hosts = vec![String::new()];
    while let Some((text, rest)) = pattern.split_once('[') {
        let (ranges, rest) = rest.split_once(']')?;
        let numbers = numbers(ranges, room / hosts.len())?;
        hosts = hosts.iter().flat_map(|host| numbers.iter().map(move |n| format!("{host}{text}{n}"))).collect();
        pattern = rest;
    }
    (hosts.len() <= room && !pattern.contains(']')).then(|| hosts.into_iter().map(|host| host + pattern).collect())
}

fn numbers(ranges: &str, room: usize) -> Option<Vec<String>> {
    let mut numbers = Vec::new();
    for range in ranges.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (width, first, last) = (first.len(), first.parse::<usize>().ok()?, last.parse::<usize>().ok()?);
        if last.checked_sub(first)? >= room - numbers.len() || width > 20 {
            return None;
        }
        numbers.extend((first..=last).map(|number| format!("{number:0width$}")));
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn expands_every_bracket_and_keeps_leading_zeros() {
        assert_eq!(
            expand("login,r[1-2]n[09-10,7]x").unwrap().join(" "),
            "login r1n09x r1n10x r1n7x r2n09x r2n10x r2n7x"
        );
    }

    #[test]
    fn refuses_malformed_and_huge_lists() {
        for list in ["n[1-", "n[3-1]", "n[]", "n1]", "n[1-99999999999]", "a[1-2000]b[1-2000]"] {
            assert_eq!(expand(list), None, "{list}");
        }
    }
}
