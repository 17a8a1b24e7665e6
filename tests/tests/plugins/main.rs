//! Plugins from end to end: writing, checking, installing, loading, calling and reloading real libraries.

#![cfg(target_os = "linux")]

mod abi;
mod author;
mod contract;
mod examples;
mod install;
mod layout;
mod legacy;
mod llm_task;
mod loading;
mod nested;
mod reload;
mod rig;
mod tools;
mod trust;
