//! The vllm plugin for thinkdial.
