//! A Google feed as XML, in RSS or Atom: each item is a row, and each of its elements a cell.

use anyhow::{anyhow, ensure};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::Record;
use crate::explain::words::{Language, say};

const MAX_DEPTH: usize = 32;
/// A feed's own, which say nothing about a product.
const ENVELOPE: [&str; 8] = ["guid", "pubDate", "published", "updated", "author", "source", "comments", "enclosure"];

pub(super) fn is_xml(text: &str) -> bool {
    let start: String = text.trim_start().chars().take(5).collect();
    ["<?xml", "<!", "<rss", "<feed", "<rdf", "<html", "<br"].iter().any(|tag| start.to_lowercase().starts_with(tag))
}

#[derive(Default)]
struct Element {
    name: String,
    has_prefix: bool,
    text: String,
    children: Vec<Element>,
    line: u64,
}

impl Element {
    fn open(tag: &BytesStart, line: u64) -> Self {
        let attribute = |name| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
        // Atom gives a link as an attribute.
        let link = attribute("href").filter(|_| attribute("rel").is_none_or(|relation| relation == "alternate"));
        Self {
            name: tag.local_name().as_ref().to_owned(),
            has_prefix: tag.name().prefix().is_some(),
            text: html_escape::decode_html_entities(&link.unwrap_or_default()).into_owned(),
            children: Vec::new(),
            line,
        }
    }

    fn child(&self, name: &str) -> Option<String> {
        self.children.iter().find(|child| child.name == name).map(|child| child.text.clone())
    }

    fn into_record(mut self) -> Record {
        // `g:id` is the product's, and `id` only the entry's.
        self.children.sort_by_key(|child| !child.has_prefix);
        let mut record = Record::new(self.line);
        for child in self.children {
            match child.name.as_str() {
                "product_detail" => {
                    let detail = child.child("attribute_name").zip(child.child("attribute_value"));
                    detail.into_iter().for_each(|(name, value)| record.set(&format!("c:{name}"), value));
                }
                "shipping" if !child.children.is_empty() => {
                    record.set("shipping", child.child("price").unwrap_or_default())
                }
                // A price inside `installment`, say, is not the product's.
                _ if !child.children.is_empty() || ENVELOPE.contains(&child.name.as_str()) => {}
                "product_type" if record.has("product_type") => record.append("further_categories", "|", &child.text),
                "summary" | "content" => record.set("description", child.text),
                name => record.set(name, &child.text),
            }
        }
        record
    }
}

pub(super) fn items(text: &str, l: Language) -> anyhow::Result<Vec<Record>> {
    let (mut reader, mut open, mut records) = (Reader::from_str(text), Vec::<Element>::new(), Vec::new());
    let (mut line, mut counted, mut is_feed) = (1, 0, None);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().allow_dangling_amp = true;
    loop {
        let event = reader.read_event();
        let position = usize::try_from(reader.buffer_position())?.clamp(counted, text.len());
        line += text.as_bytes()[counted..position].iter().filter(|byte| **byte == b'\n').count() as u64;
        counted = position;
        let damaged = |cause: &str| anyhow!(say!(l, "file-xml", line = line, cause = cause));
        let mut add = |text: &str| open.last_mut().into_iter().for_each(|element| element.text += text);
        match event.map_err(|error| damaged(&error.to_string()))? {
            Event::Text(part) => add(&part),
            Event::CData(part) => add(&part.into_inner()),
            Event::GeneralRef(name) => add(&html_escape::decode_html_entities(&format!("&{};", &*name))),
            Event::Start(tag) => {
                let element = Element::open(&tag, line);
                let is_feed = is_feed.get_or_insert(["rss", "feed", "RDF"].contains(&element.name.as_str()));
                ensure!(*is_feed, say!(l, "file-no-feed"));
                ensure!(open.len() < MAX_DEPTH, damaged(&format!("<{}>", element.name)));
                open.push(element);
            }
            Event::End(_) => match (open.pop(), open.last_mut()) {
                (Some(item), _) if matches!(item.name.as_str(), "item" | "entry") => records.push(item.into_record()),
                (Some(element), Some(parent)) => parent.children.push(element),
                _ => {}
            },
            Event::Eof => {
                open.last().map_or(Ok(()), |unclosed| Err(damaged(&format!("</{}>", unclosed.name))))?;
                ensure!(!records.is_empty(), say!(l, "file-no-feed"));
                return Ok(records);
            }
            _ => {}
        }
    }
}
