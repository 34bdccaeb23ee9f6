//! Strategies for dtypes.

use crate::{
    Result,
    array::{DType, DTypeSet},
    engine::{Generate, Source, impl_strategy},
    error::require,
};

/// One dtype of a set. It shrinks toward `bool`, then small integers.
pub fn dtypes(group: DTypeSet) -> DTypes {
    DTypes { group, wanted: group, available: DTypeSet::ALL, unknown_size: None }
}

/// Two dtypes of a set that the standard promotes with each other.
pub fn promotable_dtypes(group: DTypeSet) -> PromotableDTypes {
    dtypes(group).promotable()
}

/// The strategy of [`dtypes`].
#[derive(Debug, Clone, Copy)]
#[must_use = "strategies do nothing unless used"]
pub struct DTypes {
    group: DTypeSet,
    wanted: DTypeSet,
    available: DTypeSet,
    unknown_size: Option<u32>,
}

impl DTypes {
    /// Only dtypes of these sizes in bits. For floats, 16 gives `float16` and `bfloat16`.
    pub fn sizes(mut self, sizes: impl IntoIterator<Item = u32>) -> Self {
        self.wanted = DTypeSet::EMPTY;
        for size in sizes {
            let sized = self.family().filter(|dtype| dtype.bits() == size);
            self.unknown_size = self.unknown_size.or(sized.is_empty().then_some(size));
            self.wanted = self.wanted.union(sized);
        }
        self
    }

    /// Leaves out the dtypes that a backend lacks.
    pub fn among(self, available: DTypeSet) -> Self {
        Self { available, ..self }
    }

    /// The dtypes that were asked for but that the backend lacks.
    pub fn missing(&self) -> DTypeSet {
        self.wanted.without(self.available)
    }

    /// Pairs of these dtypes that the standard promotes with each other.
    pub fn promotable(self) -> PromotableDTypes {
        PromotableDTypes(self)
    }

    /// The dtypes that this gives, or an error if there is none.
    pub fn present(&self) -> Result<DTypeSet> {
        if let Some(size) = self.unknown_size {
            require!(
                false,
                "no dtype here has {size} bits; use the size of one of {}",
                self.family()
            );
        }
        require!(!self.wanted.is_empty(), "no dtype was asked for; give at least one");
        let present = self.wanted.intersection(self.available);
        require!(
            !present.is_empty(),
            "the backend has none of the dtypes {}; use one of {}",
            self.wanted,
            self.available
        );
        Ok(present)
    }

    fn family(&self) -> DTypeSet {
        let has_floats = self.group.contains(DType::Float32);
        self.group.union(if has_floats { DTypeSet::HALF } else { DTypeSet::EMPTY })
    }
}

fn one_of(source: &mut dyn Source, set: DTypeSet) -> Result<DType> {
    let nth = source.integer(0..set.len())?;
    Ok(set.iter().nth(nth).expect("the position is below the length"))
}

impl Generate for DTypes {
    type Value = DType;

    fn generate(&self, source: &mut dyn Source) -> Result<DType> {
        one_of(source, self.present()?)
    }
}

/// The strategy of [`promotable_dtypes`].
#[derive(Debug, Clone, Copy)]
#[must_use = "strategies do nothing unless used"]
pub struct PromotableDTypes(DTypes);

impl Generate for PromotableDTypes {
    type Value = (DType, DType);

    fn generate(&self, source: &mut dyn Source) -> Result<Self::Value> {
        let present = self.0.present()?;
        let first = one_of(source, present)?;
        let held = |result| self.0.available.contains(result);
        Ok((
            first,
            one_of(source, present.filter(|second| first.promote(second).is_some_and(held)))?,
        ))
    }
}

impl_strategy!(DTypes, PromotableDTypes);
