//! The builtins that lowering must expand.
//!
//! Many spellings share a variant, since the types of the arguments and of the node give the width. The others never
//! get this far: they are folded, rewritten as plain expressions, or are calls of a
//! [`Function::library`](crate::Function) function.

/// Each comment gives the arguments. An `order` is an `int` that need not be constant.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Builtin {
    /// `(integer)`, yielding an `int`; so too the next five.
    Clz,
    Ctz,
    Clrsb,
    Ffs,
    Popcount,
    Parity,
    /// `(unsigned integer)`.
    Bswap,
    /// `(a, b, pointer)`, yielding a `_Bool`. The operands and the pointer's target have any three integer types.
    AddOverflow,
    SubOverflow,
    MulOverflow,

    /// `(value, expected)`, both `long`, and perhaps a constant `double` probability.
    Expect,
    Unreachable,
    Trap,
    /// `(pointer, alignment)`, and perhaps an offset.
    AssumeAligned,
    /// `(pointer, constant is_write, constant locality)`.
    Prefetch,
    /// `(value)`: an integer or real without side effects, which the optimizer may yet find constant.
    ConstantP,
    /// `(pointer without side effects, constant kind from 0 to 3)`, where the checker could not tell.
    ObjectSize,
    /// The same, where the answer need not be a constant.
    DynamicObjectSize,
    /// `(real)`, which is not to be fused with what uses it.
    AssociationBarrier,

    /// `(size, constant alignment in bytes)`.
    Alloca,
    /// `(constant level)`.
    FrameAddress,
    ReturnAddress,
    ThreadPointer,
    /// `(begin, end)`.
    ClearCache,
    /// `(buffer of five words)`.
    Setjmp,
    Longjmp,
    /// Makes the function save every callee-saved register.
    UnwindInit,
    /// `()`, yielding the stack's state; and `(state)`.
    StackSave,
    StackRestore,
    /// `()`, yielding a pointer to the function's arguments as they arrived.
    ApplyArguments,
    /// `(function, such a pointer, constant bytes on the stack)`, yielding a pointer to the results.
    Apply,
    /// `(pointer to results)`.
    Return,
    /// `(a Call, pointer)`.
    WithStaticChain,
    /// `(pointer, size in bytes)`.
    ClearPadding,
    /// `(index, length, a constant of the array's type, constant is_open_ended, constant may_be_end)`, yielding the index.
    CheckedIndex,
    /// `(length of a variable-length array)`, yielding that.
    CheckedLength,

    /// `()`, yielding the address of the first variable argument. A `va_list` is a `void *`, so `va_start`, `va_copy`
    /// and `va_end` are assignments or nothing.
    VaStart,
    /// `(pointer to a va_list)`, yielding the node's type.
    VaArg,
    /// `()`, as the last argument of a call in a function that is always inlined.
    VaArgPack,
    VaArgPackLength,

    /// `(real)`, yielding an `int`; so too the next six.
    IsNan,
    IsSignaling,
    IsInfinite,
    /// -1, 0 or 1.
    IsInfiniteSign,
    IsFinite,
    IsNormal,
    SignBit,
    /// `(a, b)` of one real type, yielding an `int` and raising nothing for a quiet NaN; so too the next five.
    IsGreater,
    IsGreaterEqual,
    IsLess,
    IsLessEqual,
    IsLessGreater,
    IsUnordered,
    /// Equality, which raises an exception for any NaN.
    IsEqualSignaling,

    /// `(pointer, order)`. In every atomic builtin, `__sync` ones too, the object is an integer or pointer of 1, 2, 4, 8
    /// or 16 bytes, and values have its type.
    AtomicLoad,
    /// `(pointer, value, order)`.
    AtomicStore,
    /// `(pointer, value, order)`.
    AtomicExchange,
    /// `(pointer, pointer to expected, desired, is_weak, success order, failure order)`, yielding a `_Bool`.
    AtomicCompareExchange,
    /// `(pointer, value, order)`, yielding the old value. Nothing is scaled.
    AtomicFetchThen(AtomicOperator),
    /// The same, yielding the new value.
    AtomicThenFetch(AtomicOperator),
    /// `(order)`.
    AtomicThreadFence,
    AtomicSignalFence,

    /// One that the driver declared, by its position in that list. The arguments have the prototype's types.
    Described(u16),
    /// An intrinsic of `riscv_vector.h`, by its position in the unit's list.
    Vector(u16),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AtomicOperator {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Nand,
}
