//! graft compiles and tests on the classpath, where `module-info.java` means nothing. What a
//! module declares, and options that name it, are restated for the classpath here.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// These and their values say where modules are, or how they relate.
const MODULE_OPTIONS: [&str; 6] = [
    "--add-reads",
    "--limit-modules",
    "--module-path",
    "--module-version",
    "--patch-module",
    "-p",
];
const GRANTS: [&str; 2] = ["--add-exports", "--add-opens"];

pub(super) fn for_classpath(options: &[String]) -> Vec<String> {
    let is_of_jdk = |module: &&str| ["java.", "jdk."].iter().any(|it| module.starts_with(it));
    let (mut kept, mut options) = (Vec::new(), options.iter());
    while let Some(option) = options.next() {
        let (name, joined) = option
            .split_once('=')
            .map_or((&option[..], None), |it| (it.0, Some(it.1)));
        if !MODULE_OPTIONS.contains(&name) && !GRANTS.contains(&name) && name != "--add-modules" {
            kept.push(option.clone());
            continue;
        }
        let value = joined
            .or_else(|| options.next().map(String::as_str))
            .unwrap_or_default();
        if name == "--add-modules" {
            kept.extend(
                value
                    .split(',')
                    .filter(is_of_jdk)
                    .map(|it| format!("{name}={it}")),
            );
        } else if GRANTS.contains(&name) && is_of_jdk(&value) {
            let package = value.split('=').next().unwrap_or(value);
            kept.push(format!("{name}={package}=ALL-UNNAMED"));
        }
    }
    kept
}

/// Lists the providers that the module in the source folder `root` declares, among `resources`.
pub(super) fn list_services(root: &Path, resources: &Path) -> io::Result<()> {
    let Ok(declaration) = fs::read(root.join("module-info.java")) else {
        return Ok(());
    };
    for (service, providers) in services(&String::from_utf8_lossy(&declaration)) {
        let file = resources.join("META-INF/services").join(service);
        if !file.exists() {
            fs::create_dir_all(resources.join("META-INF/services"))?;
            writeln!(fs::File::create(file)?, "{}", providers.join("\n"))?;
        }
    }
    Ok(())
}

/// Each service with its providers, by their binary names.
fn services(declaration: &str) -> Vec<(String, Vec<String>)> {
    let code = without_comments(declaration);
    let is_in_name = |c: char| c.is_alphanumeric() || "._$".contains(c);
    let directives: Vec<Vec<&str>> = (code.split([';', '{']))
        .map(|it| {
            it.split(|c| !is_in_name(c))
                .filter(|word| !word.is_empty())
                .collect()
        })
        .collect();
    let binary = |name: &str| {
        let first = name.split('.').next().unwrap_or(name);
        let package = directives.iter().find_map(|words| match words[..] {
            ["import", imported] => imported.strip_suffix(first).filter(|it| it.ends_with('.')),
            _ => None,
        });
        // By convention, only a class's name starts with a capital.
        let mut is_nested = false;
        let full = format!("{}{name}", package.unwrap_or_default());
        let parts = full.split('.').flat_map(|part| {
            let separator = if is_nested { "$" } else { "." };
            is_nested |= part.starts_with(char::is_uppercase);
            [separator, part]
        });
        parts.skip(1).collect::<String>()
    };
    let provided = directives.iter().filter_map(|words| match words[..] {
        ["provides", service, "with", ref providers @ ..] => Some((
            binary(service),
            providers.iter().map(|it| binary(it)).collect(),
        )),
        _ => None,
    });
    provided.collect()
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find('/') {
        code.extend([&text[..start], " "]);
        let rest = &text[start + 1..];
        let end = if rest.starts_with('*') { "*/" } else { "\n" };
        text = rest.split_once(end).map_or("", |it| it.1);
    }
    code + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_concerns_the_jdk_is_kept() {
        let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
        let options = "-ea --add-opens java.base/java.lang=shop,mocks --add-opens=shop/shop=junit \
            --patch-module shop=classes --add-modules=shop,jdk.httpserver -Dp=1";
        assert_eq!(
            for_classpath(&words(options)),
            words(
                "-ea --add-opens=java.base/java.lang=ALL-UNNAMED --add-modules=jdk.httpserver -Dp=1"
            )
        );
    }

    #[test]
    fn providers_are_read_through_imports_and_comments() {
        let declaration = "import shop.Tax; /* provides a.A with b.B; */ module shop { // provides\r\n\
            provides Tax with shop.Vat, Tax.Zero; uses Tax; }";
        let providers = ["shop.Vat", "shop.Tax$Zero"].map(String::from).into();
        assert_eq!(services(declaration), [("shop.Tax".to_owned(), providers)]);
        graft_testkit::fuzz(&[declaration.as_bytes()], 2000, |bytes| {
            assert!(
                services(&String::from_utf8_lossy(bytes))
                    .iter()
                    .all(|it| !it.0.contains('/'))
            );
        });
    }
}
