//! What holds for filtering any reply, however it is cut. The property tests and the fuzzer share it.

use thinkdial::reply::{self, FilterOptions, Pace, ReplyEvent, ReplyStream, StopReason, Tags};
use thinkdial_plugin_api::is_space;

/// Every combination of options and stop reason, by number.
pub(crate) fn call(number: u8) -> (FilterOptions, StopReason) {
    let number = usize::from(number);
    let options = FilterOptions {
        tags: [Tags::Parsed, Tags::Parsed, Tags::OpenedByTemplate, Tags::Ignored][number % 4],
        asked_to_think: number & 4 != 0,
        pace: if number & 24 == 24 { Pace::AtEnd } else { Pace::Live },
    };
    (options, [StopReason::Stop, StopReason::Stop, StopReason::Length, StopReason::ToolUse][number / 32 % 4])
}

/// Streams `text` in chunks of `sizes` bytes, over and over, checks the outcome and returns the events.
pub(crate) fn check(text: &str, sizes: &[usize], (options, stop): (FilterOptions, StopReason)) -> Vec<ReplyEvent> {
    let whole = reply::filter(text, options, stop);
    let mut stream = ReplyStream::new(options);
    let mut events = Vec::new();
    let mut rest = text;
    for &size in sizes.iter().cycle() {
        let (chunk, later) = rest.split_at(rest.ceil_char_boundary(size.max(1)));
        events.extend(stream.push(chunk));
        rest = later;
        if rest.is_empty() {
            break;
        }
    }
    if options.pace == Pace::AtEnd {
        assert!(events.iter().all(|event| matches!(event, ReplyEvent::Reasoning(_))), "{text:?} gave {events:?}");
    }
    let (last, streamed) = stream.finish(stop);
    events.extend(last);
    assert_eq!(streamed, whole, "{text:?} in chunks of {sizes:?}");

    let (mut answer, mut reasoning) = (String::new(), String::new());
    for event in &events {
        match event {
            ReplyEvent::Answer(more) => answer.push_str(more),
            ReplyEvent::Reasoning(more) => reasoning.push_str(more),
            ReplyEvent::Replace(new) => {
                assert!(whole.reasoning.contains(&answer), "{text:?} lost {answer:?}");
                answer.clone_from(new);
            }
        }
    }
    assert_eq!(answer, whole.text, "{text:?} in chunks of {sizes:?}");
    // Only an unclosed block that is delivered after all has been previewed as more than the reasoning.
    let may_be_delivered = stop == StopReason::Stop && !answer.is_empty() && reasoning.starts_with(&whole.reasoning);
    assert!(reasoning == whole.reasoning || may_be_delivered, "{text:?} gave {events:?}");

    let words = |text: &str| text.chars().filter(|&c| !is_space(c)).count();
    assert!(words(&whole.text) + words(&whole.reasoning) <= words(text), "{text:?} grew to {whole:?}");
    assert!(!whole.text.ends_with(is_space), "{text:?} gave {whole:?}");
    if options.tags == Tags::Ignored || (options.tags == Tags::Parsed && !text.contains('>')) {
        assert_eq!(whole.text.trim_matches(is_space), text.trim_matches(is_space));
    }
    events
}
