//! The search index, kept in memory by tantivy. It holds words, never a price or a stock figure that counts.

mod snapshot;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use arc_swap::ArcSwap;
use faden_bdi::belief::product::Product;
use faden_bdi::id::{Category, ProductId};
use faden_text::language::Languages;
use faden_text::search::{Document, Entry, Field, Index, IndexError, Snapshot, Vocabulary};
use itertools::Itertools;
use parking_lot::Mutex;
use tantivy::schema::{self, FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::WhitespaceTokenizer;
use tantivy::{IndexReader, IndexWriter, ReloadPolicy, TantivyDocument, Term};

use self::snapshot::Frozen;

const SERIAL: &str = "serial";
/// The words arrive cut and folded.
const TOKENIZER: &str = "words";
const WRITER_BYTES: usize = 32 << 20;

pub struct SearchIndex {
    languages: Arc<Languages>,
    /// Those of the settings.
    synonyms: Vec<Vec<String>>,
    fields: Vec<schema::Field>,
    serial: schema::Field,
    reader: IndexReader,
    /// One update at a time. Searches read `current` and never wait for it.
    writer: Mutex<IndexWriter>,
    current: ArcSwap<Frozen>,
}

/// What is known of the indexed products besides their postings.
#[derive(Clone)]
struct Contents {
    vocabulary: Vocabulary,
    serials: HashMap<ProductId, u64>,
    entries: HashMap<u64, Entry>,
    kinds: HashMap<Category, u32>,
    next_serial: u64,
}

impl SearchIndex {
    /// `language` is the catalogue's. Each group of `synonyms` holds words or phrases that stand for each other.
    pub fn new(languages: Arc<Languages>, language: Option<&str>, synonyms: &[Vec<String>]) -> anyhow::Result<Self> {
        let codes = languages.all().iter().map(|language| language.code()).join(", ");
        let position =
            |code| languages.position(code).with_context(|| format!("shop.language {code:?} is none of {codes}"));
        let language = language.map(position).transpose()?;
        let mut schema = Schema::builder();
        let indexing =
            TextFieldIndexing::default().set_tokenizer(TOKENIZER).set_index_option(IndexRecordOption::WithFreqs);
        let text = TextOptions::default().set_indexing_options(indexing);
        let fields: Vec<_> =
            Field::ALL.iter().map(|field| schema.add_text_field(&format!("{field:?}"), text.clone())).collect();
        let serial = schema.add_u64_field(SERIAL, INDEXED | FAST);
        let index = tantivy::Index::create_in_ram(schema.build());
        index.tokenizers().register(TOKENIZER, WhitespaceTokenizer::default());
        let reader: IndexReader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
        let contents = Contents {
            vocabulary: Vocabulary::new(languages.clone(), language, synonyms),
            serials: HashMap::new(),
            entries: HashMap::new(),
            kinds: HashMap::new(),
            next_serial: 0,
        };
        let current = ArcSwap::from_pointee(Frozen::new(&reader.searcher(), &fields, contents)?);
        let writer = Mutex::new(index.writer_with_num_threads(1, WRITER_BYTES)?);
        Ok(Self { languages, synonyms: synonyms.to_vec(), fields, serial, reader, writer, current })
    }

    fn apply(&self, writer: &mut IndexWriter, changed: &[Arc<Product>], gone: &[ProductId]) -> tantivy::Result<()> {
        let mut contents = self.current.load().contents().clone();
        for id in gone {
            self.remove(writer, &mut contents, id);
        }
        for product in changed {
            self.remove(writer, &mut contents, product.id());
            self.insert(writer, &mut contents, product)?;
        }
        contents.vocabulary.settle();
        writer.commit()?;
        self.reader.reload()?;
        self.current.store(Arc::new(Frozen::new(&self.reader.searcher(), &self.fields, contents)?));
        Ok(())
    }

    fn remove(&self, writer: &IndexWriter, contents: &mut Contents, id: &ProductId) {
        let Some(serial) = contents.serials.remove(id) else { return };
        writer.delete_term(Term::from_field_u64(self.serial, serial));
        if let Some(Entry { product, .. }) = contents.entries.remove(&serial) {
            contents.vocabulary.forget(&product, &Document::of(&product, &self.languages));
        }
    }

    fn insert(&self, writer: &IndexWriter, contents: &mut Contents, product: &Arc<Product>) -> tantivy::Result<()> {
        let (words, serial) = (Document::of(product, &self.languages), contents.next_serial);
        let mut document = TantivyDocument::new();
        document.add_u64(self.serial, serial);
        for (field, stored) in Field::ALL.into_iter().zip(&self.fields) {
            document.add_text(*stored, words.words(field).join(" "));
        }
        writer.add_document(document)?;
        let next_kind = contents.kinds.len() as u32;
        let kind = *contents.kinds.entry(product.category().clone()).or_insert(next_kind);
        contents.vocabulary.learn(product, &words);
        contents.entries.insert(serial, Entry { product: product.clone(), kind });
        contents.serials.insert(product.id().clone(), serial);
        contents.next_serial += 1;
        Ok(())
    }
}

impl Index for SearchIndex {
    fn update(&self, changed: &[Arc<Product>], gone: &[ProductId]) -> Result<(), IndexError> {
        if changed.is_empty() && gone.is_empty() {
            return Ok(());
        }
        let mut writer = self.writer.lock();
        let outcome = self.apply(&mut writer, changed, gone);
        if outcome.is_err() {
            writer.rollback().map_err(|cause| IndexError(cause.into()))?;
        }
        outcome.map_err(|cause| IndexError(cause.into()))
    }

    fn teach(&self, synonyms: &[Vec<String>]) -> Result<(), IndexError> {
        let _one_at_a_time = self.writer.lock();
        let mut contents = self.current.load().contents().clone();
        contents.vocabulary.set_synonyms(&[&self.synonyms, synonyms].concat());
        let frozen = Frozen::new(&self.reader.searcher(), &self.fields, contents);
        self.current.store(Arc::new(frozen.map_err(|cause| IndexError(cause.into()))?));
        Ok(())
    }

    fn snapshot(&self) -> Arc<dyn Snapshot> {
        self.current.load_full()
    }
}
