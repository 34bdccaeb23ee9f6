use num_complex::{Complex32, Complex64};
use xpcheck::{
    DType, DTypeSet, HostArray, Layout, Scalar,
    array::{Call, Data, Slice, Value},
    report::{Case, Report},
    runtime::{Mode, Out},
};

/// Format 1, as its first version wrote it. It must stay readable.
const STORED: &str = r#"{"op":"f","args":["none","ellipsis",{"bool":true},{"int":"18446744073709551615"},
{"float":"8000000000000000"},{"complex":["3ff0000000000000","7ff0000000000000"]},
{"tuple":[{"slice":["1",null,"-1"]},{"list":[{"str":"a"}]}]},
{"array":{"dtype":"complex64","shape":[3],"layout":{"reversed":{"axis":0}},
"bits":"3f800000,c0000000*2 00000000,00000000"}}],
"kwargs":[["dtype",{"dtype":"bfloat16"}]],"mode":{"out":"strided"}}"#;

#[test]
fn a_stored_case_keeps_its_form() {
    let (pair, zero) = (Complex32::new(1.0, -2.0), Complex32::default());
    let array =
        HostArray::new([3], vec![pair, pair, zero]).with_layout(Layout::Reversed { axis: 0 });
    let slice = Value::Slice(Slice { start: Some(1), stop: None, step: Some(-1) });
    let call = Call::new("f")
        .arg(Value::None)
        .arg(Value::Ellipsis)
        .arg(true)
        .arg(Value::int(u64::MAX))
        .arg(-0.0)
        .arg(Scalar::Complex(Complex64::new(1.0, f64::INFINITY)))
        .arg(Value::Tuple(vec![slice, Value::List(vec!["a".into()])]))
        .arg(array.unwrap())
        .kwarg("dtype", DType::BFloat16);
    let case = Case { call, mode: Mode::Out(Out::Strided) };
    assert_eq!(serde_json::to_string(&case).unwrap(), STORED.replace('\n', ""));
    assert_eq!(serde_json::from_str::<Case>(STORED).unwrap(), case);
}

#[test]
fn every_dtype_is_stored_bit_for_bit() {
    // With NaNs that have payloads, in every float dtype.
    let bytes: Vec<u8> = (0..=255).chain([0xfe; 8]).chain([0xff; 24]).collect();
    for dtype in DTypeSet::ALL.iter() {
        let data = Data::from_bytes(dtype, &bytes).unwrap();
        let call = Call::new("f").arg(HostArray::new([data.len()], data.clone()));
        let text = serde_json::to_string(&Case { call, mode: Mode::Plain }).unwrap();
        let case: Case = serde_json::from_str(&text).unwrap();
        assert_eq!(case.call.arrays()[0].data().as_bytes(), data.as_bytes(), "{dtype}");
    }
}

#[test]
fn damaged_bits_are_refused() {
    for (sound, damaged, message) in [
        ("*2", "*99999999999999", "more than the 3 elements"),
        ("*2", "", "lack 1 of the 3"),
        (",c0000000", "", "not one complex64 element"),
        ("3f800000", "3f8", "not 8 hexadecimal digits"),
        (r#""axis":0"#, r#""axis":1"#, "does not fit"),
    ] {
        let error = serde_json::from_str::<Case>(&STORED.replace(sound, damaged)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_report_needs_only_the_fixed_keys_and_may_have_more() {
    let text = r#"{"format": 1, "seed": 0, "later": [], "backends": [{"name": "b", "version": "1"}],
        "ops": [{"backend": "b", "op": "f", "status": "failed", "cases": 1, "judged": 1, "unjudged": 0}],
        "findings": [{"id": "i", "backend": "b", "op": "f", "kind": "zero-sign", "dtypes": ["float32"],
                      "known": false, "reproducer": ""}]}"#;
    let report = Report::from_json(text).unwrap();
    assert_eq!(report.exit_status(), 1);
    assert_eq!(Report::from_json(&report.to_json()).unwrap(), report);
}
