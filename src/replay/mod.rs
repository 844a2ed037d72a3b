//! Running a journal again.
