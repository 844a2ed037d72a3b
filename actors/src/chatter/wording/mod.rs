//! From things to say to a reply.
