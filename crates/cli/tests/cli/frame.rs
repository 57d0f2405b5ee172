//! Choosing a command and reading its flags.

use crate::sandbox::Sandbox;

#[test]
fn a_slip_gets_a_suggestion() {
    let sandbox = Sandbox::new();
    sandbox.fails("lnik", 1, "did you mean link?");
    sandbox.fails("link -nonsense", 1, "unknown flag -nonsense");
    sandbox.fails("link", 1, "DIR must be given");
}
