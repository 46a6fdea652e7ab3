//! Which version of a project a report is about.

use anyhow::Result;
use graft_history::{Commit, History};
use graft_localize::Report;

pub(super) struct Releases {
    /// By their numbers.
    tagged: Vec<(Vec<u32>, Commit)>,
    /// The first parents from the head back.
    trunk: Vec<Commit>,
}

impl Releases {
    /// A tag is a release if it reads like `1.2`, `v1.2`, `SHOP_1_2` or `rel/shop-1.2`.
    pub(super) fn of(history: &History, project: &str) -> Result<Self> {
        let mut tagged = Vec::new();
        for (name, id) in history.references()? {
            let tag = name
                .strip_prefix("refs/tags/")
                .unwrap_or_default()
                .to_lowercase();
            let (prefix, number) =
                tag.split_at(tag.find(|it: char| it.is_ascii_digit()).unwrap_or(0));
            let is_own = matches!(prefix.trim_start_matches("rel/"), "" | "v")
                || prefix.contains(&project.to_lowercase());
            if let Some(number) =
                version(number).filter(|_| is_own && !number.contains(char::is_alphabetic))
            {
                tagged.push((number, history.commit(id)?));
            }
        }
        tagged.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut trunk, mut next) = (Vec::<Commit>::new(), history.head());
        while let Some(id) = next {
            trunk.push(history.commit(id)?);
            next = trunk.last().and_then(|it| it.parents.first().copied());
        }
        Ok(Self { tagged, trunk })
    }

    /// The release that the report names first, if it was out when the report was `opened`; else
    /// the trunk as it then stood. A later release could already hold the fix.
    pub(super) fn for_report(&self, report: &Report, opened: i64) -> Option<&Commit> {
        let lowest = report.versions.iter().filter_map(|it| version(it)).min();
        let release = self
            .tagged
            .iter()
            .find(|it| Some(&it.0) == lowest.as_ref() && it.1.time < opened);
        release
            .map(|it| &it.1)
            .or_else(|| self.trunk.iter().find(|it| it.time < opened))
    }
}

/// The numbers that `name` starts with, without trailing zeros.
fn version(name: &str) -> Option<Vec<u32>> {
    let mut numbers: Vec<u32> = name
        .trim()
        .trim_start_matches('v')
        .split(['.', '_', '-', ' '])
        .map_while(|it| it.parse().ok())
        .collect();
    numbers.first()?;
    while numbers.pop_if(|it| *it == 0).is_some() {}
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::version;

    #[test]
    fn versions_compare_by_their_numbers() {
        assert_eq!(version("2.0 Final"), version("2_0_0"));
        assert!(version("1.10") > version("v1.9.1"));
        assert_eq!(version("Nightly Builds"), None);
    }
}
