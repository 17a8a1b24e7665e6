//! The example, run as its reader would run it.

#[test]
fn it_lists_the_menu_and_shapes_a_request() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_example-embed")).output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    for part in ["Levels: off, minimal", r#""effort":"xhigh""#, "Note: Removed temperature"] {
        assert!(said.contains(part), "{part} is not in {said}");
    }
}
