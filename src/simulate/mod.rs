//! A shop in virtual time.
