//! The named values that a recipe's expression sees.

/// One value. `A` is the type of its arrays.
#[derive(Debug, Clone)]
pub(in crate::backends) enum Variable<A> {
    Array(A),
    Arrays(Vec<A>),
    Size(usize),
    Sizes(Vec<usize>),
    Offset(isize),
    Float(f64),
    Flag(bool),
}

/// Makes several axes of `x` one: put the axes in `order`, then reshape to `shape`.
#[derive(Debug, Clone)]
pub(in crate::backends) struct Merge {
    pub order: Vec<usize>,
    pub shape: Vec<usize>,
}

/// The variables of one call.
#[derive(Debug, Clone)]
pub(in crate::backends) struct Variables<A> {
    pub named: Vec<(&'static str, Variable<A>)>,
    pub merge: Option<Merge>,
}

macro_rules! getters {
    ($($getter:ident: $variant:ident($value:ident) -> $type:ty = $result:expr;)*) => {$(
        pub fn $getter(&self, name: &str) -> $type {
            let Variable::$variant($value) = self.get(name) else {
                panic!("a recipe takes {name} for a {}, and it is not", stringify!($variant))
            };
            $result
        }
    )*};
}

impl<A> Variables<A> {
    /// Panics if lowering does not give the op this variable.
    pub fn get(&self, name: &str) -> &Variable<A> {
        let found = self.named.iter().find(|(known, _)| *known == name);
        &found.unwrap_or_else(|| panic!("a recipe asks for the unknown variable {name}")).1
    }

    getters! {
        array: Array(array) -> &A = array;
        arrays: Arrays(arrays) -> &[A] = arrays;
        size: Size(size) -> usize = *size;
        sizes: Sizes(sizes) -> &[usize] = sizes;
        offset: Offset(offset) -> isize = *offset;
        float: Float(number) -> f64 = *number;
        flag: Flag(flag) -> bool = *flag;
    }

    pub fn try_map<B, E>(
        &self,
        convert: &mut dyn FnMut(&A) -> Result<B, E>,
    ) -> Result<Variables<B>, E> {
        let mut named = Vec::with_capacity(self.named.len());
        for (name, variable) in &self.named {
            let variable = match variable {
                Variable::Array(array) => Variable::Array(convert(array)?),
                Variable::Arrays(arrays) => {
                    Variable::Arrays(arrays.iter().map(&mut *convert).collect::<Result<_, _>>()?)
                }
                Variable::Size(size) => Variable::Size(*size),
                Variable::Sizes(sizes) => Variable::Sizes(sizes.clone()),
                Variable::Offset(offset) => Variable::Offset(*offset),
                Variable::Float(number) => Variable::Float(*number),
                Variable::Flag(flag) => Variable::Flag(*flag),
            };
            named.push((*name, variable));
        }
        Ok(Variables { named, merge: self.merge.clone() })
    }
}
