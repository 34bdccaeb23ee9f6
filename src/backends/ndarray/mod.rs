//! The embedded default backend: the `ndarray` crate.

#[cfg(feature = "check")]
mod ops;
mod typed;

use half::{bf16, f16};
use ndarray::ArrayD;
use num_complex::{Complex32, Complex64};
pub use typed::Typed;

use crate::{
    Result,
    array::{DType, DTypeSet, HostArray, View},
    namespace::Backend,
};

/// The `ndarray` crate, with `num-complex` and `half` for their dtypes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ndarray;

macro_rules! any_array {
    ($($variant:ident $type:ty,)*) => {
        /// An ndarray array whose dtype is known only at run time.
        #[derive(Debug, Clone, PartialEq)]
        #[allow(missing_docs)]
        pub enum AnyArray {
            $($variant(ArrayD<$type>),)*
        }

        impl AnyArray {
            /// The dtype of the elements.
            pub fn dtype(&self) -> DType {
                match self {
                    $(Self::$variant(_) => DType::$variant,)*
                }
            }

            /// The array, if its elements have type `T`.
            pub fn as_array<T: 'static>(&self) -> Option<&ArrayD<T>> {
                match self {
                    $(Self::$variant(array) => (array as &dyn std::any::Any).downcast_ref(),)*
                }
            }

            /// The lengths of the axes.
            pub fn shape(&self) -> &[usize] {
                match self {
                    $(Self::$variant(array) => array.shape(),)*
                }
            }
        }

        $(impl From<ArrayD<$type>> for AnyArray {
            fn from(array: ArrayD<$type>) -> Self {
                Self::$variant(array)
            }
        })*

        impl Backend for Ndarray {
            type Array = AnyArray;

            fn name(&self) -> &str {
                "ndarray"
            }

            fn dtypes(&self) -> DTypeSet {
                DTypeSet::ALL
            }

            fn asarray(&self, values: HostArray) -> Result<AnyArray> {
                match values.dtype() {
                    $(DType::$variant => Typed::<$type>::default().asarray(values).map(AnyArray::from),)*
                }
            }

            fn to_host(&self, array: &AnyArray) -> Result<HostArray> {
                match array {
                    $(AnyArray::$variant(array) => Typed::default().to_host(array),)*
                }
            }

            fn view(&self, base: AnyArray, view: &View) -> Result<Option<AnyArray>> {
                match base {
                    $(AnyArray::$variant(base) => Ok(Typed::default().view(base, view)?.map(AnyArray::from)),)*
                }
            }
        }
    };
}

any_array! {
    Bool bool,
    Int8 i8,
    Int16 i16,
    Int32 i32,
    Int64 i64,
    UInt8 u8,
    UInt16 u16,
    UInt32 u32,
    UInt64 u64,
    Float32 f32,
    Float64 f64,
    Complex64 Complex32,
    Complex128 Complex64,
    Float16 f16,
    BFloat16 bf16,
}
