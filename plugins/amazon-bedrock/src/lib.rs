//! The amazon-bedrock plugin for thinkdial.
