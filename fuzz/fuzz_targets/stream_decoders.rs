//! No stream panics a decoder, each ends in a stop or a fault, and cutting its bytes changes nothing.

#![no_main]

use thinkdial_runtime::{DECODERS, decode_stream};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, cut, stream @ ..] = data else { return };
    let decoder = DECODERS[usize::from(*choice) % DECODERS.len()];
    let whole = decode_stream(decoder, [stream]);
    assert!(whole.stop.is_some() || whole.fault.is_some());
    assert_eq!(decode_stream(decoder, stream.chunks(usize::from(*cut % 16) + 1)), whole);
});
