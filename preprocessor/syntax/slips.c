#include "syntax/slips.h"

#include "syntax/clauses.h"

static const char binary_operators[] = "= / % | ^ && || == != < <= >= << . ->";
static const char prefix_operators[] = "+ - * & ! ~ ::";

static bool refuse(struct unit *unit, struct location where, const char *message) {
    report_error(unit->diagnostics, where, "%s", message);
    return true;
}

/* Text pasted from a page brings these: a no-break space, general punctuation (dashes, curly quotes, an ellipsis) and
 * full-width forms. To the scanner they are letters. */
static bool has_look_alike(struct unit *unit, const struct token *token) {
    static const char *const beginnings[] = {"\xc2\xa0", "\xe2\x80", "\xef\xbc"};
    for (size_t index = 0; token->kind == TOKEN_NAME && index < sizeof beginnings / sizeof *beginnings; index++) {
        const char *found = strstr(token->symbol->text, beginnings[index]);
        if (!found)
            continue;
        size_t begin = token->where.begin + (size_t)(found - token->symbol->text);
        return refuse(unit, (struct location){token->where.source, begin, begin + 1},
                      "this only looks like a space or like punctuation; type it again in plain ASCII");
    }
    return false;
}

static bool is_stray(struct unit *unit, const struct token *token) {
    if (token->symbol->is_unterminated) {
        report_error(unit->diagnostics, token->where, "this %s is never closed", token_unterminated_kind(token));
        return true;
    }
    if (token_is(token, "\\"))
        return refuse(unit, token->where, "a '\\' continues a line only at its very end, with no comment after it");
    if (token_is(token, "#") && token_is(token->next, "pragma") && token_is_below(token, token->previous))
        return refuse(unit, token->where,
                      "the '\\' above already continues the directive; remove it, or this '#pragma'");
    return has_look_alike(unit, token);
}

/* A line that ends as a statement does, with something that is no clause where the clauses stop. */
static bool has_code(struct unit *unit, struct span clauses) {
    struct token *token = token_is(clauses.first, "test") ? clauses.first->next : clauses.first;
    while (token != clauses.end && clause_meant(token) && token_is(token->next, "(") && token->next->partner)
        token = token_skip(token->next);
    if (token == clauses.end || token->kind > TOKEN_KEYWORD || clause_meant(token) ||
        !token_among(clauses.end->previous, "; { }"))
        return false;
    return refuse(unit, token->where,
                  token_is_below(token, token->previous)
                      ? "the '\\' above makes this line part of the directive; remove it"
                      : "a directive takes its whole line; put this code on the line below");
}

static bool is_misplaced(struct unit *unit, const struct token *token, size_t depth) {
    if (token_opens(token) && !token->partner)
        report_error(unit->diagnostics, token->where,
                     "this '%s' is never closed; add its partner, or end the line with '\\' to continue it",
                     token->symbol->text);
    else if (token_closes(token) && !token->partner)
        report_error(unit->diagnostics, token->where, "this '%s' closes nothing", token->symbol->text);
    else if (token_closes(token) && !token_brackets_match(token->partner, token))
        report_error(unit->diagnostics, token->where, "this '%s' does not match the '%s' before it",
                     token->symbol->text, token->partner->symbol->text);
    else if (token_opens(token) && depth == DEEPEST_NESTING)
        report_error(unit->diagnostics, token->where, "brackets nest more than %d deep", DEEPEST_NESTING);
    else if (token_is(token, ";") && depth <= 1)
        refuse(unit, token->where,
               depth ? "a comma separates arguments, not a semicolon" : "a directive takes no semicolon; remove it");
    else
        return false;
    return true;
}

bool slip_in_line(struct unit *unit, struct span clauses) {
    SPAN_EACH (token, clauses)
        if (is_stray(unit, token))
            return true;
    if (has_code(unit, clauses))
        return true;
    size_t depth = 0;
    SPAN_EACH (token, clauses) {
        if (is_misplaced(unit, token, depth))
            return true;
        depth += token_opens(token) - token_closes(token);
    }
    return false;
}

bool slip_below_directive(struct unit *unit, const struct statement *site) {
    const struct token *name = site->span.first;
    if (!clause_find(name) || !token_is(name->next, "(") || name->symbol->macros.count)
        return false;
    /* The program may have a function or a class of that name, but no word follows a call. */
    const struct token *after = token_skip(name->next);
    bool is_word = after->kind <= TOKEN_KEYWORD && !token_is(after, "noexcept");
    if (!is_word && !(token_is(after, "{") && !name->symbol->globals.count))
        return false;
    return refuse(unit, name->where,
                  "this clause is outside the directive; begin its line with '#pragma gputune', "
                  "or end the line above with '\\'");
}

bool slip_in_expression(struct unit *unit, struct span expression) {
    if (span_is_empty(expression))
        return false;
    const struct token *first = expression.first, *last = expression.end->previous;
    bool lacks_first = token_among(first, binary_operators) || token_is(first, ">");
    bool lacks_last = token_among(last, binary_operators) || token_among(last, prefix_operators) ||
                      (token_is(last, ">") && !span_find(expression, "<"));
    const struct token *alone = lacks_first ? first : last;
    if (lacks_first || lacks_last)
        report_error(unit->diagnostics, alone->where, "expected an operand %s '%s'", lacks_first ? "before" : "after",
                     alone->symbol->text);
    return lacks_first || lacks_last;
}

/* One of `words` between two operands, where no expression has a name. */
static struct token *find_infix_word(struct span span, const char *words) {
    for (struct token *token = span.first; token != span.end; token = token_skip(token))
        if (token != span.first && token->next != span.end && token_among(token, words) &&
            (token->previous->kind == TOKEN_NAME || token->previous->kind == TOKEN_NUMBER ||
             token_closes(token->previous)))
            return token;
    return NULL;
}

bool slip_in_value(struct unit *unit, struct argument value) {
    struct token *first = value.value.first;
    if (token_opens(first) && token_skip(first) == value.value.end &&
        (!token_is(first, "(") || span_find(token_inside(first), ",")))
        return refuse(unit, span_location(value.value), "values are listed without brackets, as in 8, 16, 32");
    struct token *word = find_infix_word(value.value, "to by step");
    if (word)
        return refuse(unit, word->where, "a range is written with two dots, as in 32..256 by 32");
    word = find_infix_word(value.last, "step");
    return word && refuse(unit, word->where, "a range's step follows 'by', as in 32..256 by 32");
}
