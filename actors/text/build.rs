//! Trains the built-in languages, and leaves in `$OUT_DIR/languages` what the binary embeds of them.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

use faden_classifier::token::words;
use faden_classifier::{Classifier, example, language};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=languages");
    let (source, target) = (Path::new("languages"), PathBuf::from(std::env::var("OUT_DIR")?).join("languages"));
    if target.exists() {
        fs::remove_dir_all(&target)?;
    }
    let mut codes = source.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
    codes.retain(|code| source.join(code).join("words.toml").exists());
    codes.sort();
    // The language model's classes: these languages in the order of their codes, then all others.
    let mut texts = Vec::new();
    for code in codes {
        let (source, target) = (source.join(&code), target.join(&code));
        let examples = example::read_folder(&source.join("examples"))?;
        let Classifier { kinds, goods, goods_named, everyday_words, chat_words } = Classifier::train(&examples);
        fs::create_dir_all(&target)?;
        fs::write(target.join("kinds.model"), kinds.0)?;
        fs::write(target.join("goods.model"), goods.0)?;
        fs::write(target.join("goods.txt"), &*goods_named)?;
        fs::write(target.join("everyday.txt"), &*everyday_words)?;
        fs::write(target.join("chat.txt"), &*chat_words)?;
        for file in source.read_dir()? {
            let file = file?;
            if file.file_type()?.is_file() {
                fs::copy(file.path(), target.join(file.file_name()))?;
            }
        }
        texts.push(examples.iter().map(|example| words(&example.text)).collect());
    }
    let others = fs::read_to_string(source.join("other.txt"))?;
    texts.push(others.lines().filter(|line| !line.starts_with("# ")).map(words).collect());
    Ok(fs::write(target.join("languages.model"), language::train(&texts).0)?)
}
