#include "syntax/pragma.h"

#include "syntax/clauses.h"
#include <strings.h>

bool pragma_is_directive(const struct token *line) {
    return token_is(line + 1, "pragma") && token_is(line + 2, "gputune");
}

static bool resembles_gputune(const char *text) {
    struct suggestion suggestion = {.wanted = text};
    suggestion_offer(&suggestion, "gputune");
    return suggestion.best || strncasecmp(text, "gputune", strlen("gputune")) == 0;
}

/* The tokens that were meant as `gputune`, as in `GPUtune`, `gpu tune` and `gpu-tune`; or an empty span. */
static struct span misspelling(struct token *first) {
    if (strcasecmp(first->symbol->text, "gpu") == 0) {
        struct token *last = token_is(first->next, "-") ? first->next->next : first->next;
        return (struct span){first, strcasecmp(last->symbol->text, "tune") == 0 ? last->next : first};
    }
    return (struct span){first, resembles_gputune(first->symbol->text) ? first->next : first};
}

static bool is_bare_clause(const struct token *name, bool follows_directive) {
    if (!token_is(name->next, "(") || token_is(name, "unroll") || !clause_find(name))
        return false;
    return follows_directive || (token_is(name, "param") && name[2].kind == TOKEN_NAME && token_is(name + 3, ":"));
}

void pragma_refuse_near_miss(struct unit *unit, struct token *line, bool follows_directive) {
    struct token *name = line + 2;
    if (name->kind != TOKEN_NAME)
        return;
    struct span meant = misspelling(name);
    if (!span_is_empty(meant))
        report_error(unit->diagnostics, span_location(meant), "unknown pragma '%s'; did you mean 'gputune'?",
                     span_text(unit->arena, meant));
    else if (is_bare_clause(name, follows_directive))
        report_error(unit->diagnostics, name->where,
                     "expected 'gputune' before '%s'; each line of a directive begins with '#pragma gputune'",
                     name->symbol->text);
    else
        return;
    unit->directive_count++;
}

static bool is_directive_text(const struct token *token) {
    const char *text = token->symbol->text;
    return token->kind == TOKEN_LITERAL && text[0] == '"' &&
           string_starts_with(text + 1 + strspn(text + 1, " \t"), "gputune");
}

/* `_Pragma("gputune ...")`, or `PRAGMA(gputune param(...))` for a macro that makes a string of its argument. */
static bool is_operator_call(const struct token *token) {
    if (token_is(token, "_Pragma"))
        return token_is(token + 1, "(") && is_directive_text(token + 2);
    return token->symbol->macros.count && token_is(token + 1, "(") && token_is(token + 2, "gputune") &&
           clause_find(token + 3);
}

void pragma_refuse_operators(struct unit *unit, const struct file *file) {
    if (!symbols_intern(unit->symbols, "_Pragma", strlen("_Pragma"))->use_count)
        return;
    VECTOR_EACH (token, file->tokens) {
        if (is_operator_call(token) && !(token->branch && token->branch->is_dead)) {
            unit->directive_count++;
            report_error(
                unit->diagnostics, token[2].where,
                "a directive cannot come from _Pragma or a macro; write '#pragma gputune' on a line of its own");
        }
    }
}
