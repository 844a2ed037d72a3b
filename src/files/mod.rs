//! Tables as merchants save them.
