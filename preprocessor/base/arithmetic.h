/* Checked 64-bit arithmetic on values that may be unknown. Overflow and division by zero give an unknown. */
#pragma once
#include <stdbool.h>

struct constant {
    bool is_known;
    long long number;
};

enum operation {
    OPERATION_OR,
    OPERATION_AND,
    OPERATION_BIT_OR,
    OPERATION_BIT_XOR,
    OPERATION_BIT_AND,
    OPERATION_EQUAL,
    OPERATION_LESS,
    OPERATION_SHIFT_LEFT,
    OPERATION_SHIFT_RIGHT,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_REMAINDER,
};

struct constant constant_of(long long number);
struct constant constant_not(struct constant operand);
struct constant constant_apply(enum operation operation, struct constant left, struct constant right);
