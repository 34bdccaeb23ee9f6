// The module is private, and needs nothing of the crate but its public arrays.
#[path = "../../src/fuzz/wording.rs"]
mod private;

use private::{gist, rejected_keyword};
use xpcheck::array::Call;

#[test]
fn a_gist_ignores_what_changes_with_the_case() {
    let first = gist("ValueError: axis -3 is out of bounds for shape (2, 3)");
    assert_eq!(first, "valueerror-axis-is-out-of-bounds");
    assert_eq!(first, gist("ValueError: axis 10 is out of bounds for shape ()\nmore"));
    assert_eq!(
        gist("TypeError: no Float to dtype('int8')"),
        gist("TypeError: no Long to dtype('O')")
    );
    assert_ne!(gist("TypeError: too few axes"), gist("TypeError: too many axes"));
}

#[test]
fn only_a_refusal_names_a_rejected_keyword() {
    let call = Call::new("sort").kwarg("axis", 0_i64).kwarg("descending", true);
    let rejected = |message| rejected_keyword(message, &call);
    assert_eq!(rejected("TypeError: unexpected keyword argument 'descending'"), Some("descending"));
    assert_eq!(rejected("NotImplementedError: descending order"), Some("descending"));
    assert_eq!(rejected("NotImplementedError: sorting along a chunked axis"), None);
    assert_eq!(rejected("ValueError: 'axis' is out of bounds"), None);
}
