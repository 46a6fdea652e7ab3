//! The kinds of node, and the parts that nodes play in their parents.

macro_rules! grammar_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident $(= $($symbol:literal)|+)?,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$note])* $variant,)*
            Other,
        }

        impl $name {
            pub(crate) fn from_grammar(symbol: &str) -> Self {
                match symbol {
                    $($($($symbol)|+ => Self::$variant,)?)*
                    _ => Self::Other,
                }
            }
        }
    };
}

grammar_enum! {
    /// What a node is.
    Kind {
        /// A keyword, operator or punctuation mark.
        Token,
        /// Text that did not parse, or lies past a limit.
        Gap = "ERROR",
        Comment = "line_comment" | "block_comment",
        File = "program",
        Package = "package_declaration",
        Import = "import_declaration",
        QualifiedName = "scoped_identifier",
        /// A class, interface, enum, record or annotation type.
        Class = "class_declaration" | "interface_declaration" | "enum_declaration"
            | "record_declaration" | "annotation_type_declaration",
        ClassBody = "class_body" | "interface_body" | "enum_body" | "annotation_type_body",
        EnumMembers = "enum_body_declarations",
        EnumConstant = "enum_constant",
        Supertypes = "superclass" | "super_interfaces" | "extends_interfaces",
        TypeList = "type_list",
        FieldDeclaration = "field_declaration" | "constant_declaration",
        Method = "method_declaration" | "annotation_type_element_declaration",
        Constructor = "constructor_declaration" | "compact_constructor_declaration",
        StaticInitializer = "static_initializer",
        Modifiers = "modifiers",
        Annotation = "annotation" | "marker_annotation",
        Parameters = "formal_parameters",
        Parameter = "formal_parameter",
        VariadicParameter = "spread_parameter",
        InferredParameters = "inferred_parameters",
        Throws = "throws",
        Declarator = "variable_declarator",

        Block = "block" | "constructor_body",
        /// A lone `;` as the body of a statement.
        Empty,
        LocalVariable = "local_variable_declaration",
        ExpressionStatement = "expression_statement",
        ConstructorCall = "explicit_constructor_invocation",
        If = "if_statement",
        While = "while_statement",
        Do = "do_statement",
        For = "for_statement",
        ForEach = "enhanced_for_statement",
        Switch,
        SwitchBlock = "switch_block",
        SwitchGroup = "switch_block_statement_group",
        SwitchRule = "switch_rule",
        SwitchLabel = "switch_label",
        Try = "try_statement" | "try_with_resources_statement",
        Resources = "resource_specification",
        Resource = "resource",
        Catch = "catch_clause",
        CatchParameter = "catch_formal_parameter",
        CatchType = "catch_type",
        Finally = "finally_clause",
        Synchronized = "synchronized_statement",
        Labeled = "labeled_statement",
        Return = "return_statement",
        Throw = "throw_statement",
        Break = "break_statement",
        Continue = "continue_statement",
        Yield = "yield_statement",
        Assert = "assert_statement",

        /// The declaration in a `for` header, without its `;`.
        DeclarationExpression,
        Assignment = "assignment_expression",
        /// `a + b + c` is one node with three operands.
        Binary = "binary_expression",
        Prefix = "unary_expression",
        Postfix = "update_expression",
        Ternary = "ternary_expression",
        InstanceOf = "instanceof_expression",
        Cast = "cast_expression",
        Lambda = "lambda_expression",
        SwitchExpression = "switch_expression",
        Parenthesized = "parenthesized_expression",
        Call = "method_invocation",
        Arguments = "argument_list",
        MethodReference = "method_reference",
        New = "object_creation_expression",
        NewArray = "array_creation_expression",
        ArrayInitializer = "array_initializer",
        ArrayAccess = "array_access",
        FieldAccess = "field_access",
        ClassLiteral = "class_literal",
        Pattern = "type_pattern" | "record_pattern_component",
        RecordPattern = "record_pattern",
        This = "this",
        Super = "super",
        Identifier = "identifier",
        Number = "decimal_integer_literal" | "hex_integer_literal" | "octal_integer_literal"
            | "binary_integer_literal" | "decimal_floating_point_literal"
            | "hex_floating_point_literal",
        Boolean = "true" | "false",
        Character = "character_literal",
        String = "string_literal",
        Null = "null_literal",

        PrimitiveType = "integral_type" | "floating_point_type" | "boolean_type" | "void_type",
        TypeIdentifier = "type_identifier",
        QualifiedType = "scoped_type_identifier",
        GenericType = "generic_type",
        ArrayType = "array_type",
        TypeArguments = "type_arguments",
        TypeParameters = "type_parameters",
        TypeParameter = "type_parameter",
    }
}

grammar_enum! {
    /// The part that a node plays in its parent.
    Field {
        Name = "name",
        Type = "type",
        Value = "value",
        Body = "body",
        Parameters = "parameters",
        Arguments = "arguments",
        Dimensions = "dimensions",
        Element = "element",
        Condition = "condition",
        Then = "consequence",
        Else = "alternative",
        Init = "init",
        Update = "update",
        Left = "left",
        Right = "right",
        Operator = "operator",
        Operand = "operand",
        Object = "object",
        Member = "field",
        Array = "array",
        Index = "index",
        Constructor = "constructor",
    }
}

impl Kind {
    pub fn is_loop(self) -> bool {
        matches!(self, Self::While | Self::Do | Self::For | Self::ForEach)
    }

    pub fn is_literal(self) -> bool {
        matches!(
            self,
            Self::Number | Self::Boolean | Self::Character | Self::String | Self::Null
        )
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::Identifier | Self::TypeIdentifier)
    }

    /// A method or a constructor.
    pub fn is_method(self) -> bool {
        matches!(self, Self::Method | Self::Constructor)
    }

    pub fn is_type(self) -> bool {
        use Kind::*;
        matches!(
            self,
            PrimitiveType | TypeIdentifier | QualifiedType | GenericType | ArrayType
        )
    }

    /// An expression other than a bare name.
    pub fn is_expression(self) -> bool {
        use Kind::*;
        self.is_literal()
            || matches!(
                self,
                DeclarationExpression
                    | Assignment
                    | Binary
                    | Prefix
                    | Postfix
                    | Ternary
                    | InstanceOf
                    | Cast
                    | Lambda
                    | SwitchExpression
                    | Parenthesized
                    | Call
                    | MethodReference
                    | New
                    | NewArray
                    | ArrayInitializer
                    | ArrayAccess
                    | FieldAccess
                    | ClassLiteral
                    | This
            )
    }

    pub(crate) fn is_statement(self) -> bool {
        use Kind::*;
        self.is_loop()
            || matches!(
                self,
                Block
                    | Empty
                    | LocalVariable
                    | ExpressionStatement
                    | ConstructorCall
                    | If
                    | Switch
                    | SwitchLabel
                    | Try
                    | Synchronized
                    | Labeled
                    | Return
                    | Throw
                    | Break
                    | Continue
                    | Yield
                    | Assert
            )
    }
}
