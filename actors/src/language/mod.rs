//! The words and reply templates of each language.
