/* The atomic operations that the target has no instructions for. Each runs with machine-mode interrupts masked, and
   under a lock if the target can have one. A program in another mode defines the first two functions itself. */

#include "support/common.h"

enum { INTERRUPT_ENABLE = 8 };

#define WITH_EXTENSION(name, text) ".option push\n.option arch, +" name "\n" text "\n.option pop"

#ifdef __riscv_atomic
int __rcc_atomic_lock;
#endif

unsigned long __rcc_atomic_enter(void)
{
    unsigned long status;
    __asm__ volatile(WITH_EXTENSION("zicsr", "csrrci %0, mstatus, %1")
                     : "=r"(status)
                     : "K"(INTERRUPT_ENABLE)
                     : "memory");
#ifdef __riscv_atomic
    while (__atomic_exchange_n(&__rcc_atomic_lock, 1, __ATOMIC_SEQ_CST)) {}
#endif
    return status & INTERRUPT_ENABLE;
}

void __rcc_atomic_leave(unsigned long state)
{
#ifdef __riscv_atomic
    __atomic_store_n(&__rcc_atomic_lock, 0, __ATOMIC_SEQ_CST);
#endif
    __asm__ volatile(WITH_EXTENSION("zicsr", "csrs mstatus, %0") : : "r"(state) : "memory");
}

/* The names are those of builtins, so each function gets its own in assembly only. */
#define NAMED(result, name, parameters) \
    result rcc_##name parameters __asm__("__" #name); \
    result rcc_##name parameters

#define ORDER [[maybe_unused]] int order
#define ORDERS ORDER, [[maybe_unused]] int failure_order

#define UPDATE(type, name, new_value, result) \
    NAMED(type, name, (volatile type *object, type operand, ORDER)) \
    { \
        unsigned long state = __rcc_atomic_enter(); \
        type old = *object, new = new_value; \
        *object = new; \
        __rcc_atomic_leave(state); \
        return result; \
    }

#define OPERATION(type, size, name, new_value) \
    UPDATE(type, atomic_fetch_##name##_##size, new_value, old) \
    UPDATE(type, atomic_##name##_fetch_##size, new_value, new)

#define SIZE(type, size) \
    NAMED(type, atomic_load_##size, (const volatile type *object, ORDER)) \
    { \
        unsigned long state = __rcc_atomic_enter(); \
        type value = *object; \
        __rcc_atomic_leave(state); \
        return value; \
    } \
    NAMED(void, atomic_store_##size, (volatile type *object, type value, ORDER)) \
    { \
        unsigned long state = __rcc_atomic_enter(); \
        *object = value; \
        __rcc_atomic_leave(state); \
    } \
    NAMED(bool, atomic_compare_exchange_##size, (volatile type *object, type *expected, type desired, ORDERS)) \
    { \
        unsigned long state = __rcc_atomic_enter(); \
        type old = *object; \
        bool is_equal = old == *expected; \
        if (is_equal) \
            *object = desired; \
        else \
            *expected = old; \
        __rcc_atomic_leave(state); \
        return is_equal; \
    } \
    UPDATE(type, atomic_exchange_##size, operand, old) \
    OPERATION(type, size, add, old + operand) \
    OPERATION(type, size, sub, old - operand) \
    OPERATION(type, size, and, old & operand) \
    OPERATION(type, size, or, old | operand) \
    OPERATION(type, size, xor, old ^ operand) \
    OPERATION(type, size, nand, ~(old & operand))

#ifndef __riscv_atomic
SIZE(uint8_t, 1)
SIZE(uint16_t, 2)
SIZE(uint32_t, 4)
#endif
#if !defined __riscv_atomic || __riscv_xlen == 32
SIZE(uint64_t, 8)
#endif
#if __riscv_xlen == 64
SIZE(unsigned __int128, 16)
#endif

/* GCC before version 13 calls these for bytes and halfwords, which rcc does in line. */
#define OLD_OPERATION(type, size, name) \
    NAMED(type, sync_fetch_and_##name##_##size, (type *object, type operand)) \
    { \
        return __atomic_fetch_##name(object, operand, __ATOMIC_SEQ_CST); \
    } \
    NAMED(type, sync_##name##_and_fetch_##size, (type *object, type operand)) \
    { \
        return __atomic_##name##_fetch(object, operand, __ATOMIC_SEQ_CST); \
    }

#define OLD_SIZE(type, size) \
    NAMED(type, sync_val_compare_and_swap_##size, (type *object, type old, type new)) \
    { \
        return __sync_val_compare_and_swap(object, old, new); \
    } \
    NAMED(bool, sync_bool_compare_and_swap_##size, (type *object, type old, type new)) \
    { \
        return __sync_bool_compare_and_swap(object, old, new); \
    } \
    OLD_OPERATION(type, size, add) OLD_OPERATION(type, size, sub) OLD_OPERATION(type, size, and) \
    OLD_OPERATION(type, size, or) OLD_OPERATION(type, size, xor) OLD_OPERATION(type, size, nand)

#ifdef __riscv_atomic
OLD_SIZE(uint8_t, 1)
OLD_SIZE(uint16_t, 2)
#endif

NAMED(void, atomic_exchange, (size_t size, char *object, const char *desired, char *old, ORDER))
{
    unsigned long state = __rcc_atomic_enter();
    for (size_t index = 0; index < size; index++) {
        char byte = object[index];
        if (desired)
            object[index] = desired[index];
        if (old)
            old[index] = byte;
    }
    __rcc_atomic_leave(state);
}

NAMED(void, atomic_load, (size_t size, char *object, char *value, ORDER))
{
    rcc_atomic_exchange(size, object, NULL, value, order);
}
NAMED(void, atomic_store, (size_t size, char *object, char *value, ORDER))
{
    rcc_atomic_exchange(size, object, value, NULL, order);
}

NAMED(bool, atomic_compare_exchange, (size_t size, char *object, char *expected, const char *desired, ORDERS))
{
    unsigned long state = __rcc_atomic_enter();
    bool is_equal = true;
    for (size_t index = 0; index < size; index++)
        is_equal &= object[index] == expected[index];
    for (size_t index = 0; index < size; index++) {
        if (is_equal)
            object[index] = desired[index];
        else
            expected[index] = object[index];
    }
    __rcc_atomic_leave(state);
    return is_equal;
}

NAMED(bool, atomic_is_lock_free, ([[maybe_unused]] size_t size, [[maybe_unused]] const void *object))
{
#ifdef __riscv_atomic
    return size <= sizeof(long) && !((size | (uintptr_t)object) & (size - 1));
#else
    return false;
#endif
}

NAMED(void, atomic_feraiseexcept, (int flags)) { raise_flags(flags); }

NAMED(void, clear_cache, ([[maybe_unused]] void *begin, [[maybe_unused]] void *end))
{
    __asm__ volatile(WITH_EXTENSION("zifencei", "fence.i") : : : "memory");
}
