#include "analysis/range.h"

#include "analysis/constant.h"

static bool evaluate_bound(struct unit *unit, struct span span, struct constant *value) {
    *value = span_is_empty(span) ? (struct constant){0} : constant_evaluate(span, (binding_list){0});
    if (!value->is_known)
        report_error(
            unit->diagnostics, span_is_empty(span) ? span.first->where : span_location(span),
            "gtpp cannot work this out as an integer; a range takes numbers, or macros and constants made of them");
    return value->is_known;
}

static const char *fault_of(const struct range *range) {
    if (range->next.number > range->last.number)
        return "this range is empty: its first value exceeds its last";
    if (range->multiplies && range->next.number < 1)
        return "a range that multiplies must start at 1 or more";
    if (range->multiplies && range->step.number < 2)
        return "a range's factor must be 2 or more";
    return range->step.number < 1 ? "a range's step must be 1 or more" : NULL;
}

bool range_read(struct unit *unit, struct argument argument, struct range *range) {
    bool has_step = !span_is_empty(argument.step);
    *range = (struct range){.step = constant_of(1),
                            .multiplies = has_step && token_is(argument.step.first, "*"),
                            .whole = {argument.value.first, has_step ? argument.step.end : argument.last.end}};
    if (range->multiplies)
        argument.step.first = argument.step.first->next;
    if (!evaluate_bound(unit, argument.value, &range->next) || !evaluate_bound(unit, argument.last, &range->last) ||
        (has_step && !evaluate_bound(unit, argument.step, &range->step)))
        return false;
    const char *fault = fault_of(range);
    if (fault)
        report_error(unit->diagnostics, span_location(range->whole), "%s", fault);
    return !fault;
}

bool range_take(struct range *range, long long *number) {
    if (!range->next.is_known || range->next.number > range->last.number)
        return false;
    *number = range->next.number;
    range->next = constant_apply(range->multiplies ? OPERATION_MULTIPLY : OPERATION_ADD, range->next, range->step);
    return true;
}
