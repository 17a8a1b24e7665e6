//! The manual's pages, so that their Rust examples run as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(#[doc = include_str!(concat!("../../", $path))]
        mod $name {})*
    };
}

pages! {
    readme: "README.md",
    configuration: "docs/configuration.md",
    embedding: "docs/embedding.md",
    plugins: "docs/plugins.md",
    replies: "docs/replies.md",
    runtime: "docs/runtime.md",
    sessions: "docs/sessions.md",
}
