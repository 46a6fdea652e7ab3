//! Plain text from the HTML of an issue tracker.

/// Any other `<…>` is more likely code, such as `List<Item>`.
const TAGS: [&str; 32] = [
    "a",
    "b",
    "blockquote",
    "br",
    "cite",
    "code",
    "del",
    "div",
    "em",
    "font",
    "h1",
    "h2",
    "h3",
    "h4",
    "hr",
    "i",
    "img",
    "ins",
    "li",
    "ol",
    "p",
    "pre",
    "span",
    "strong",
    "sub",
    "sup",
    "table",
    "td",
    "th",
    "tr",
    "tt",
    "ul",
];
const LONGEST_TAG: usize = 1000;
const LONGEST_ENTITY: usize = 10;

pub(super) fn plain(mut html: &str) -> String {
    let mut text = String::new();
    while let Some(at) = html.find(['<', '&']) {
        text += &html[..at];
        html = &html[at..];
        let (length, meaning) = tag(html)
            .or_else(|| entity(html))
            .unwrap_or((1, html.chars().next()));
        text.extend(meaning);
        html = &html[length..];
    }
    text + html
}

pub(super) fn without_comments(mut markdown: &str) -> String {
    let mut text = String::new();
    while let Some((before, after)) = markdown
        .split_once("<!--")
        .and_then(|(before, rest)| Some((before, rest.split_once("-->")?.1)))
    {
        text += before;
        markdown = after;
    }
    text + markdown
}

/// Its length, and the line end that it stands for.
fn tag(html: &str) -> Option<(usize, Option<char>)> {
    let end = html
        .strip_prefix('<')?
        .bytes()
        .take(LONGEST_TAG)
        .position(|it| it == b'>')?;
    let name = html[1..=end]
        .trim_start_matches('/')
        .split([' ', '/', '\n'])
        .next()?;
    TAGS.contains(&name).then_some((
        end + 2,
        matches!(name, "br" | "p" | "div" | "li" | "td" | "th" | "pre").then_some('\n'),
    ))
}

fn entity(html: &str) -> Option<(usize, Option<char>)> {
    let end = html
        .strip_prefix('&')?
        .bytes()
        .take(LONGEST_ENTITY)
        .position(|it| it == b';')?;
    let meaning = match &html[1..=end] {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        other => {
            let number = other.strip_prefix('#')?;
            char::from_u32(
                number
                    .strip_prefix('x')
                    .map_or(number.parse(), |it| u32::from_str_radix(it, 16))
                    .ok()?,
            )?
        }
    };
    Some((end + 2, Some(meaning)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn tags_go_and_code_stays() {
        let html =
            "<p><span class=\"k\">new</span> List<Item>() &amp;&amp; a&#91;0&#x5d; &lt; é & b<br/>";
        assert_eq!(super::plain(html), "\nnew List<Item>() && a[0] < é & b\n");
    }
}
