#include "base/arithmetic.h"

#include <limits.h>

static const struct constant unknown = {0};

struct constant constant_of(long long number) {
    return (struct constant){true, number};
}

struct constant constant_not(struct constant operand) {
    return operand.is_known ? constant_of(!operand.number) : unknown;
}

static struct constant both(struct constant left, struct constant right) {
    if ((left.is_known && !left.number) || (right.is_known && !right.number))
        return constant_of(0);
    return left.is_known && right.is_known ? constant_of(1) : unknown;
}

static struct constant calculate(enum operation operation, long long left, long long right) {
    long long result = 0;
    bool divides = right != 0 && !(left == LLONG_MIN && right == -1), shifts = right >= 0 && right < 63;
    switch (operation) {
    case OPERATION_BIT_OR:
        return constant_of(left | right);
    case OPERATION_BIT_XOR:
        return constant_of(left ^ right);
    case OPERATION_BIT_AND:
        return constant_of(left & right);
    case OPERATION_EQUAL:
        return constant_of(left == right);
    case OPERATION_LESS:
        return constant_of(left < right);
    case OPERATION_SHIFT_LEFT:
        return !shifts || __builtin_mul_overflow(left, 1LL << right, &result) ? unknown : constant_of(result);
    case OPERATION_SHIFT_RIGHT:
        return shifts ? constant_of(left >> right) : unknown;
    case OPERATION_ADD:
        return __builtin_add_overflow(left, right, &result) ? unknown : constant_of(result);
    case OPERATION_SUBTRACT:
        return __builtin_sub_overflow(left, right, &result) ? unknown : constant_of(result);
    case OPERATION_MULTIPLY:
        return __builtin_mul_overflow(left, right, &result) ? unknown : constant_of(result);
    case OPERATION_DIVIDE:
        return divides ? constant_of(left / right) : unknown;
    default:
        return divides ? constant_of(left % right) : unknown;
    }
}

struct constant constant_apply(enum operation operation, struct constant left, struct constant right) {
    if (operation == OPERATION_AND)
        return both(left, right);
    if (operation == OPERATION_OR)
        return constant_not(both(constant_not(left), constant_not(right)));
    return left.is_known && right.is_known ? calculate(operation, left.number, right.number) : unknown;
}
