/* Most conditionals hold whole statements, and all their branches are parsed. Of the others, the first branch that
 * leaves a bracket open, or closes one, stands for the rest. That fails where two conditionals exclude each other, as
 * `#ifdef A` and `#ifndef A` do, and then their conditions are guessed. */
#include "syntax/branches.h"

#include "syntax/condition.h"

static bool has_unpaired_brackets(const struct conditional *conditional) {
    VECTOR_EACH (branch, conditional->branches)
        if ((*branch)->own_surplus)
            return true;
    return false;
}

/* Returns the surplus of opening brackets in the branches chosen. */
static long choose_among(const struct conditional *conditional, bool follows_guesses) {
    bool is_guessed = follows_guesses && has_unpaired_brackets(conditional);
    long surplus = 0;
    VECTOR_EACH (element, conditional->branches) {
        struct branch *branch = *element;
        branch->is_unparsed = branch->is_dead || surplus || (is_guessed && !branch->is_guessed);
        surplus += branch->is_unparsed ? 0 : branch->own_surplus + branch->nested_surplus;
        branch->nested_surplus = 0;
    }
    return surplus;
}

/* Inner conditionals come first, which is backwards. Returns the surplus of the whole unit. */
static long choose(const struct unit *unit, bool follows_guesses) {
    long surplus = unit->own_surplus;
    for (size_t index = unit->conditionals.count; index--;) {
        const struct conditional *conditional = unit->conditionals.items[index];
        *(conditional->parent ? &conditional->parent->nested_surplus : &surplus) +=
            choose_among(conditional, follows_guesses);
    }
    return surplus;
}

static void guess_conditions(const struct unit *unit) {
    VECTOR_EACH (conditional, unit->conditionals) {
        bool is_taken = false;
        VECTOR_EACH (branch, (*conditional)->branches) {
            (*branch)->is_guessed = !is_taken && !(*branch)->is_dead && condition_guess(*branch);
            is_taken |= (*branch)->is_guessed;
        }
    }
}

/* Returns whether any live branch is unparsed. */
static bool spread_inwards(const struct unit *unit) {
    bool has_any = false;
    VECTOR_EACH (conditional, unit->conditionals) {
        VECTOR_EACH (branch, (*conditional)->branches) {
            (*branch)->is_unparsed |= (*conditional)->parent && (*conditional)->parent->is_unparsed;
            has_any |= (*branch)->is_unparsed && !(*branch)->is_dead;
        }
    }
    return has_any;
}

static void unlink_unparsed(struct unit *unit) {
    struct token *kept = unit->code.first->previous, *start = kept;
    while (kept->next != unit->code.end) {
        struct token *token = kept->next;
        if (!token->branch || !token->branch->is_unparsed) {
            kept = token;
            continue;
        }
        if (token->kind == TOKEN_DIRECTIVE)
            report_error(unit->diagnostics, token->where,
                         "gtpp cannot read this branch, because its conditional leaves a bracket open or closes one; "
                         "give each branch whole statements");
        kept->next = token->next;
        kept->next->previous = kept;
        token->previous = token->next = NULL;
    }
    unit->code.first = start->next;
}

void branches_choose(struct unit *unit) {
    if (choose(unit, false)) {
        guess_conditions(unit);
        /* If that does not help, a bracket is simply missing, and the first reading shows best where. */
        if (choose(unit, true))
            choose(unit, false);
    }
    if (spread_inwards(unit))
        unlink_unparsed(unit);
}
