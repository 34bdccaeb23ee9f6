//! Ops on Python libraries, in each mode.

use std::time::{Duration, Instant};

use xpcheck::{
    DType, HostArray,
    array::{Call, Slice, Value},
    ops::Op,
    runtime::{Mode, Out, OutFacts, Outcome},
};

use crate::{binary, define_module, floats, load, returned, turn};

const WAYS: [Out; 4] = [Out::Keyword, Out::Positional, Out::Strided, Out::Aliased];

#[test]
fn functions_operators_and_attributes_are_called() {
    let _turn = turn();
    let (x, y) = (floats(&[1.0, 4.0]), floats(&[2.0, 0.0]));
    let every_other = Value::Slice(Slice { step: Some(2), ..Slice::default() });
    let on_x = |name| Call::new(name).arg(x.clone());
    let cases: [(Call, Value); 8] = [
        (on_x("divide").arg(y.clone()), floats(&[0.5, f32::INFINITY]).into()),
        (on_x("__sub__").arg(y.clone()), floats(&[-1.0, 4.0]).into()),
        (on_x("__rsub__").arg(y.clone()), floats(&[1.0, -4.0]).into()),
        (on_x("__rpow__").arg(-2.0), floats(&[-2.0, 16.0]).into()),
        (on_x("__getitem__").arg(every_other), floats(&[1.0]).into()),
        (on_x("shape"), Value::ints([2])),
        (on_x("dtype"), DType::Float32.into()),
        (Call::new("pi"), std::f64::consts::PI.into()),
    ];
    for name in ["numpy", "array_api_strict", "jax", "dask"] {
        let runtime = load(name);
        for (call, wanted) in &cases {
            let got = returned(&*runtime, &Op::new(&*call.op), call, Mode::Plain);
            assert_eq!((&got.value, got.changed.len()), (wanted, 0), "{call:?} on {name}");
        }
    }
}

#[test]
fn an_alias_stands_in_for_a_missing_name() {
    let _turn = turn();
    let (numpy, op) = (load("numpy"), Op::new("no_such_function"));
    assert!(!numpy.supports(&op));
    let op = Op::new("plus").alias("add");
    let call = op.call().arg(floats(&[1.0])).arg(2.0);
    assert_eq!(returned(&*numpy, &op, &call, Mode::Plain).value, floats(&[3.0]).into());
}

#[test]
fn in_place_ops_give_their_first_argument() {
    let _turn = turn();
    let op = Op::new("__setitem__").in_place();
    let call = op.call().arg(floats(&[1.0, 2.0])).arg(-1i64).arg(9.0);
    let got = returned(&*load("numpy"), &op, &call, Mode::Plain);
    assert_eq!((got.value, got.changed), (floats(&[1.0, 9.0]).into(), vec![]));
    assert!(!load("jax").supports(&op));
}

#[test]
fn numpy_honours_out_in_every_way() {
    let _turn = turn();
    let (numpy, x, y) = (load("numpy"), floats(&[7.0, 9.0]), floats(&[2.0, 5.0]));
    let both = Value::Tuple(vec![floats(&[3.0, 1.0]).into(), floats(&[1.0, 4.0]).into()]);
    for (op, wanted) in [(binary("add"), floats(&[9.0, 14.0]).into()), (binary("divmod"), both)] {
        assert_eq!(numpy.modes(&op), WAYS.map(Mode::Out));
        for way in WAYS {
            let got =
                returned(&*numpy, &op, &op.call().arg(x.clone()).arg(y.clone()), Mode::Out(way));
            assert_eq!((&got.value, got.changed.len()), (&wanted, 0), "{way:?}");
            assert_eq!(got.out, Some(OutFacts { is_result: true, neighbours_intact: true }));
        }
    }
    let sum = Op::new("sum").array("x").out();
    let got =
        returned(&*numpy, &sum, &sum.call().arg(x).kwarg("axis", 0i64), Mode::Out(Out::Positional));
    assert_eq!(got.value, HostArray::new([], vec![16f32]).into());
    assert_eq!(load("array_api_strict").modes(&binary("add")), []);
}

#[test]
fn jax_gives_a_gradient_for_each_float_array() {
    let _turn = turn();
    let op = binary("multiply");
    let call = op.call().arg(floats(&[1.0, 2.0])).arg(floats(&[5.0]));
    let wanted = Value::Tuple(vec![floats(&[5.0, 5.0]).into(), floats(&[3.0]).into()]);
    let jax = load("jax");
    assert_eq!(returned(&*jax, &op, &call, Mode::Gradient).value, wanted);
    jax.prepare_compiled(&op, &call, Mode::Gradient).unwrap().unwrap()().unwrap();
}

#[test]
fn only_a_plain_lack_of_a_dtype_is_unsupported() {
    let _turn = turn();
    let (numpy, op) = (load("numpy"), Op::new("linalg.inv"));
    let invert = |dtype| {
        numpy.run(&op, &op.call().arg(HostArray::full(dtype, [1, 1], 0.into())), Mode::Plain)
    };
    assert!(matches!(invert(DType::Float16), Outcome::Unsupported(_)));
    assert_eq!(invert(DType::Float32), Outcome::Raised("LinAlgError: Singular matrix".into()));
}

#[test]
fn timing_waits_for_a_library_that_works_when_it_is_read() {
    let _turn = turn();
    let source = "import time
class Late:
    def __init__(self, values, delay=0):
        self.values, self.delay, self.dtype, self.shape = values, delay, values.dtype, values.shape
    def __dlpack__(self, **keywords):
        time.sleep(self.delay)
        return self.values.__dlpack__(**keywords)
asarray = lambda x, dtype=None: Late(numpy.asarray(x, dtype))
negative = lambda x: Late(-x.values, 0.05)";
    define_module("late", source);
    let (late, op) = (load("late"), Op::new("negative"));
    let mut run = late.prepare(&op, &op.call().arg(floats(&[1.0])), Mode::Plain).unwrap();
    let start = Instant::now();
    run().unwrap();
    assert!(start.elapsed() >= Duration::from_millis(50));
}

#[test]
fn a_lazy_library_that_changes_an_input_is_noticed() {
    let _turn = turn();
    let source = "from dask.array import asarray
def positive(x):
    x[0] = 0
    return x
def negative(x):
    return x.map_blocks(lambda chunk: numpy.negative(chunk, out=chunk), meta=x._meta)";
    define_module("careless", source);
    let careless = load("careless");
    for (name, after) in [("positive", [0.0, 2.0]), ("negative", [-1.0, -2.0])] {
        let (op, x) = (Op::new(name), floats(&[1.0, 2.0]));
        let got = returned(&*careless, &op, &op.call().arg(x), Mode::Plain);
        assert_eq!(got.changed, [(0, floats(&after))], "{name}");
    }
}
