//! Types, and what classes declare.

use std::rc::Rc;

pub(super) const OBJECT: &str = "java.lang.Object";
pub(super) const STRING: &str = "java.lang.String";

/// From narrow to wide, after `Boolean`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

/// Each with its keyword and its box.
const PRIMITIVES: [(Primitive, &str, &str); 8] = [
    (Primitive::Boolean, "boolean", "java.lang.Boolean"),
    (Primitive::Byte, "byte", "java.lang.Byte"),
    (Primitive::Short, "short", "java.lang.Short"),
    (Primitive::Char, "char", "java.lang.Character"),
    (Primitive::Int, "int", "java.lang.Integer"),
    (Primitive::Long, "long", "java.lang.Long"),
    (Primitive::Float, "float", "java.lang.Float"),
    (Primitive::Double, "double", "java.lang.Double"),
];

impl Primitive {
    pub(super) fn named(keyword: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|it| it.1 == keyword).map(|it| it.0)
    }

    pub fn keyword(self) -> &'static str {
        PRIMITIVES[self as usize].1
    }

    pub(super) fn widens_to(self, other: Self) -> bool {
        self == other || (self != Self::Boolean && other != Self::Char && self < other)
    }
}

/// The type of an expression or a declaration.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Type {
    /// Not worked out: a lambda, an unbounded wildcard, a member of a class that cannot be found.
    Unknown,
    Void,
    Null,
    Primitive(Primitive),
    /// A binary name such as `java.util.Map$Entry`, and type arguments unless it is raw.
    Class(Rc<str>, Vec<Type>),
    Array(Box<Type>),
    /// A type variable, and the binary name of its first bound.
    Variable(Rc<str>, Rc<str>),
}

impl Type {
    pub const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);
    pub const INT: Self = Self::Primitive(Primitive::Int);

    pub fn class(name: &str) -> Self {
        Self::Class(name.into(), Vec::new())
    }

    pub fn variable(name: &str) -> Self {
        Self::Variable(name.into(), OBJECT.into())
    }

    pub fn array(self, dimensions: usize) -> Self {
        (0..dimensions).fold(self, |element, _| Self::Array(Box::new(element)))
    }

    /// The class in which its members are looked up.
    pub fn class_name(&self) -> Option<&Rc<str>> {
        match self {
            Self::Class(name, _) | Self::Variable(_, name) => Some(name),
            _ => None,
        }
    }

    /// Itself, or what it unboxes to.
    pub fn primitive(&self) -> Option<Primitive> {
        match self {
            Self::Primitive(primitive) => Some(*primitive),
            Self::Class(name, _) => PRIMITIVES.iter().find(|it| it.2 == &**name).map(|it| it.0),
            _ => None,
        }
    }

    pub fn boxed(&self) -> Self {
        match self {
            Self::Primitive(primitive) => Self::class(PRIMITIVES[*primitive as usize].2),
            other => other.clone(),
        }
    }

    pub fn is_boolean(&self) -> bool {
        self.primitive() == Some(Primitive::Boolean)
    }

    pub fn is_numeric(&self) -> bool {
        self.primitive().is_some_and(|it| it != Primitive::Boolean)
    }

    pub fn is_integral(&self) -> bool {
        self.is_numeric() && self.primitive() <= Some(Primitive::Long)
    }

    pub fn is_string(&self) -> bool {
        self.class_name().is_some_and(|name| &**name == STRING)
    }

    pub fn is_object(&self) -> bool {
        matches!(self, Self::Class(name, _) if &**name == OBJECT)
    }

    pub fn is_reference(&self) -> bool {
        matches!(self, Self::Class(..) | Self::Array(_) | Self::Variable(..))
    }

    pub fn is_value(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Void)
    }

    pub(super) fn substituted(&self, value_of: &dyn Fn(&str) -> Option<Type>) -> Self {
        match self {
            Self::Variable(name, _) => value_of(name).unwrap_or_else(|| self.clone()),
            Self::Array(element) => element.substituted(value_of).array(1),
            Self::Class(name, arguments) => Self::Class(
                name.clone(),
                arguments
                    .iter()
                    .map(|it| it.substituted(value_of))
                    .collect(),
            ),
            _ => self.clone(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Private,
    Package,
    Protected,
    Public,
}

/// A field, an enum constant, a method or a constructor.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    /// [`Member::CONSTRUCTOR`] for a constructor.
    pub name: Rc<str>,
    /// The binary name of the class that declares it.
    pub owner: Rc<str>,
    /// A field's type, or what a method returns.
    pub result: Type,
    pub access: Access,
    pub is_static: bool,
    pub is_final: bool,
    pub is_variadic: bool,
    pub type_parameters: Vec<Rc<str>>,
    pub parameters: Vec<Type>,
    /// Empty for a library's.
    pub parameter_names: Vec<Rc<str>>,
}

impl Member {
    pub const CONSTRUCTOR: &str = "<init>";

    /// A public instance member without parameters.
    pub fn new(name: &str, owner: &Rc<str>, result: Type) -> Self {
        Self {
            name: name.into(),
            owner: owner.clone(),
            result,
            access: Access::Public,
            is_static: false,
            is_final: false,
            is_variadic: false,
            type_parameters: Vec::new(),
            parameters: Vec::new(),
            parameter_names: Vec::new(),
        }
    }

    /// The type that the argument at `index` of `count` must have.
    pub fn parameter(&self, index: usize, count: usize) -> Option<&Type> {
        let fixed = self
            .parameters
            .len()
            .checked_sub(usize::from(self.is_variadic))?;
        match self.parameters.get(index.min(fixed)) {
            _ if count < fixed || (count > fixed && !self.is_variadic) => None,
            Some(Type::Array(element)) if index >= fixed => Some(element),
            parameter => parameter,
        }
    }
}

/// What a class extends.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Header {
    pub type_parameters: Vec<Rc<str>>,
    /// The superclass first, if it names one.
    pub supertypes: Vec<Type>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Members {
    pub fields: Vec<Member>,
    /// Constructors too.
    pub methods: Vec<Member>,
}

/// The compiled classes that a program uses: the JDK's and its libraries'.
pub trait Libraries {
    fn class(&self, binary_name: &str) -> Option<(Header, Members)>;
}

/// Leaves every type outside the program unknown.
pub struct NoLibraries;

impl Libraries for NoLibraries {
    fn class(&self, _: &str) -> Option<(Header, Members)> {
        None
    }
}
