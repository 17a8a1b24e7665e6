//! `markdown.render`: Markdown as a tree of harmless elements, so that the web chat parses neither it nor HTML.

use std::collections::BTreeMap;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Options, Parser, Tag};
use serde::{Deserialize, Serialize};

use super::{Answer, Fault, Request, json};

/// A tree is many times the size of its text.
const MOST_BYTES: usize = 1 << 20;
/// Deeper elements give their content to their parent.
const DEEPEST: usize = 24;
const LINK_SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

pub(super) fn render(request: &Request<'_>) -> Answer {
    #[derive(Deserialize)]
    struct Params {
        texts: Vec<String>,
    }
    #[derive(Serialize)]
    struct Rendered {
        documents: Vec<Document>,
    }
    let Params { texts } = request.params()?;
    // An empty text counts too, which bounds their number.
    if texts.iter().map(|text| text.len() + 1).sum::<usize>() > MOST_BYTES {
        return Err(Fault::Invalid("the texts are over the limit of 1 MiB a call; send fewer at a time".into()));
    }
    json(Rendered { documents: texts.iter().map(|text| Document::of(text)).collect() })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    blocks: Vec<Node>,
    /// How many blocks stay as they are when the text grows, unless it goes on to define a link that they use.
    settled_blocks: usize,
    /// The length of their text in UTF-16 units. While a reply streams, only what follows has to be rendered again.
    settled_length: usize,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, PartialEq, Serialize)]
struct Element {
    tag: &'static str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    attributes: BTreeMap<&'static str, String>,
    children: Vec<Node>,
}

impl Document {
    fn of(text: &str) -> Document {
        let mut options = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        options.set(Options::ENABLE_TABLES, most_cells(text) <= 2 * text.len());
        let (mut tree, mut starts) = (Tree::default(), Vec::new());
        for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
            if tree.open.is_empty() {
                starts.push(range.start);
            }
            tree.take(event);
        }
        // The last block may yet join the one before it, as `2` does when it becomes `2. item`.
        let settled_blocks = starts.len().saturating_sub(2);
        let before = if settled_blocks == 0 { "" } else { &text[..starts[settled_blocks]] };
        let whole_lines = before.trim_end_matches(|character| !matches!(character, '\n' | '\r'));
        Document { blocks: tree.blocks, settled_blocks, settled_length: whole_lines.encode_utf16().count() }
    }
}

/// How many table cells a text could make. Short rows are padded to the head's width, so a wide head over many of
/// them makes far more cells than it has bytes.
fn most_cells(text: &str) -> usize {
    let widths = text.lines().flat_map(|line| line.split('\r')).scan(0, |width, line| {
        let is_blank = line.trim_matches([' ', '\t']).is_empty();
        *width = if is_blank { 0 } else { line.matches('|').count().max(*width) };
        Some(*width)
    });
    widths.sum()
}

#[derive(Default)]
struct Tree {
    blocks: Vec<Node>,
    open: Vec<Element>,
    /// For each tag that has not ended, whether it became an element.
    started: Vec<bool>,
    columns: Vec<Alignment>,
    is_in_table_head: bool,
}

impl Tree {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => {
                let element = if self.open.len() < DEEPEST { self.element_for(tag) } else { None };
                self.started.push(element.is_some());
                self.open.extend(element);
            }
            Event::End(_) => {
                if self.started.pop() == Some(true)
                    && let Some(mut element) = self.open.pop()
                {
                    // An image need not have a description.
                    if element.children.is_empty() {
                        element.children.extend(element.attributes.get("href").cloned().map(Node::Text));
                    }
                    self.children().push(Node::Element(element));
                }
            }
            Event::Code(code) => {
                let children = vec![Node::Text(code.into_string())];
                self.children().push(Node::Element(Element { children, ..Element::new("code") }));
            }
            // In a chat, a new line is meant as one.
            Event::SoftBreak | Event::HardBreak => self.children().push(Node::Element(Element::new("br"))),
            Event::Rule => self.children().push(Node::Element(Element::new("hr"))),
            Event::TaskListMarker(is_done) => self.write(if is_done { "☑ " } else { "☐ " }),
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.write(&text),
        }
    }

    /// `None` leaves the tag's content in its place.
    fn element_for(&mut self, tag: Tag<'_>) -> Option<Element> {
        Some(match tag {
            Tag::Paragraph => Element::new("p"),
            Tag::HtmlBlock => Element::new("p").with("class", "verbatim"),
            // The page's title is its one `h1`.
            Tag::Heading { level, .. } => Element::new(["h2", "h3", "h4", "h5", "h6", "h6"][level as usize - 1]),
            Tag::BlockQuote(_) => Element::new("blockquote"),
            Tag::CodeBlock(CodeBlockKind::Indented) => Element::new("pre"),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                Element::new("pre").with("data-language", info.split_whitespace().next().unwrap_or_default())
            }
            Tag::List(None) => Element::new("ul"),
            Tag::List(Some(start)) => Element::new("ol").with("start", start.to_string()),
            Tag::Item => Element::new("li"),
            Tag::Emphasis => Element::new("em"),
            Tag::Strong => Element::new("strong"),
            Tag::Strikethrough => Element::new("del"),
            Tag::Table(columns) => {
                self.columns = columns;
                Element::new("table")
            }
            Tag::TableHead | Tag::TableRow => {
                self.is_in_table_head = tag == Tag::TableHead;
                Element::new("tr")
            }
            Tag::TableCell => {
                let cell = Element::new(if self.is_in_table_head { "th" } else { "td" });
                let column = self.children().len();
                match self.columns.get(column) {
                    Some(Alignment::Center) => cell.with("class", "center"),
                    Some(Alignment::Right) => cell.with("class", "right"),
                    _ => cell,
                }
            }
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => self.link(&format!("mailto:{dest_url}"))?,
            // Loading an image would tell its server what the model put in the address.
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => self.link(&dest_url)?,
            _ => return None,
        })
    }

    fn link(&self, address: &str) -> Option<Element> {
        let has_scheme = |scheme: &&str| address.get(..scheme.len()).is_some_and(|it| it.eq_ignore_ascii_case(scheme));
        let is_in_link = self.open.iter().any(|element| element.tag == "a");
        (LINK_SCHEMES.iter().any(has_scheme) && !is_in_link).then(|| Element::new("a").with("href", address))
    }

    fn write(&mut self, text: &str) {
        match self.children().last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            _ => self.children().push(Node::Text(text.into())),
        }
    }

    fn children(&mut self) -> &mut Vec<Node> {
        self.open.last_mut().map_or(&mut self.blocks, |element| &mut element.children)
    }
}

impl Element {
    fn new(tag: &'static str) -> Element {
        Element { tag, ..Element::default() }
    }

    fn with(mut self, name: &'static str, value: impl Into<String>) -> Element {
        self.attributes.insert(name, value.into());
        self
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select, test_runner::RngSeed};
    use serde_json::{Value, json};

    use super::*;

    fn blocks(text: &str) -> Value {
        json!(Document::of(text).blocks)
    }

    fn depth(nodes: &[Node]) -> usize {
        let of = |node: &Node| if let Node::Element(element) = node { 1 + depth(&element.children) } else { 0 };
        nodes.iter().map(of).max().unwrap_or(0)
    }

    #[test]
    fn html_stays_text() {
        assert_eq!(blocks("a <b onclick=x>b</b>"), json!([{"tag": "p", "children": ["a <b onclick=x>b</b>"]}]));
        assert_eq!(blocks("<script>x</script>")[0]["children"], json!(["<script>x</script>"]));
    }

    #[test]
    fn only_web_and_mail_addresses_become_links() {
        for address in ["javascript:x", "JaVaScRiPt:x", "&#106;avascript:x", "data:text/html,x", "//a.test", "#token=x"]
        {
            assert_eq!(blocks(&format!("[a]({address}) ![b]({address})"))[0]["children"], json!(["a b"]));
        }
        assert_eq!(blocks("<a@b.test>")[0]["children"][0]["attributes"], json!({"href": "mailto:a@b.test"}));
    }

    #[test]
    fn an_image_is_a_link_to_it() {
        let link = json!({"tag": "a", "attributes": {"href": "https://a.test/b"}, "children": ["https://a.test/b"]});
        assert_eq!(blocks("![](https://a.test/b)")[0]["children"], json!([link]));
    }

    #[test]
    fn nesting_is_bounded_and_loses_no_text() {
        let document = Document::of(&format!("{} deep", ">".repeat(10_000)));
        assert_eq!(depth(&document.blocks), DEEPEST);
        assert!(json!(document).to_string().contains("deep"));
    }

    #[test]
    fn a_table_that_is_nearly_all_padding_stays_text() {
        let padded = format!("{}\n{}\n{}", "|a".repeat(500), "|-".repeat(500), "x\n".repeat(500));
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(blocks(&padded.replace('\n', ending))[0]["tag"], "p");
        }
        assert_eq!(blocks("|a|b|c|\n|-|-|-|\n|x|")[0]["tag"], "table");
    }

    const PIECES: &[&str] = &[
        "\n", "\n", "\n\n", "\r\n", "word", "é😀", " ", "    ", "\t", "- ", "1", ". ", "> ", "# ", "```", "`", "*",
        "---", "===", "|a|b|", "|-|-:|", "<div>", "<!--", "-->",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn settled_blocks_and_the_rest_add_up_to_the_whole(
            start in prop::collection::vec(select(PIECES), 0..40),
            more in prop::collection::vec(select(PIECES), 0..10),
        ) {
            let Document { mut blocks, settled_blocks, settled_length } = Document::of(&start.concat());
            let whole = start.concat() + &more.concat();
            let rest: Vec<_> = whole.encode_utf16().skip(settled_length).collect();
            blocks.truncate(settled_blocks);
            blocks.extend(Document::of(&String::from_utf16(&rest).unwrap()).blocks);
            prop_assert_eq!(blocks, Document::of(&whole).blocks);
        }
    }
}
