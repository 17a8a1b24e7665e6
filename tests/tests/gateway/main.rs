//! The gateway, as the built binary serves it on loopback.

mod access;
mod chat;
mod frames;
mod lifecycle;
mod postgres;
mod rig;
mod rpc;
mod sessions;
mod visibility;
