//! The JDK's type names, so that code can be read without a JDK.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Each simple name with the packages under `java.` that have such a public type.
/// `data/ListJdkTypes.java` prints the list.
static PACKAGES: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut packages = FxHashMap::<&str, Vec<&str>>::default();
    for line in include_str!("../data/jdk-types.txt").lines() {
        let mut words = line.split_whitespace();
        let package = words.next().unwrap_or_default();
        for name in words {
            packages.entry(name).or_default().push(package);
        }
    }
    packages
});

pub(crate) fn packages_of(type_name: &str) -> &'static [&'static str] {
    PACKAGES
        .get(type_name)
        .map(Vec::as_slice)
        .unwrap_or_default()
}

pub(crate) fn is_object_method(name: &str) -> bool {
    matches!(
        name,
        "equals"
            | "hashCode"
            | "toString"
            | "getClass"
            | "clone"
            | "finalize"
            | "wait"
            | "notify"
            | "notifyAll"
    )
}
