/* Feeds the code stream to the structure grammar, deciding where statements end, and builds the tree. */
#include "syntax/structure.h"

#include "structure.tab.h"
#include <string.h>

/* The statement being read inside one pair of brackets. */
struct level {
    struct token *phrase; /* its first token after any heads; null before that */
    bool has_head;        /* a head waits for its body */
    bool wants_condition; /* the next group belongs to a control keyword */
};

struct structure_reader {
    struct unit *unit;
    struct token *next;
    struct level levels[DEEPEST_NESTING + 1];
    size_t depth;
    bool owes_end;
};

struct arena *structure_arena(const struct structure_reader *reader) {
    return reader->unit->arena;
}

struct statement *structure_begin(struct structure_reader *reader, enum statement_kind kind, struct token *first) {
    struct statement *statement = ARENA_NEW(reader->unit->arena, struct statement);
    *statement = (struct statement){.kind = kind, .span = {first, first->next}};
    return statement;
}

struct statement *structure_add_word(struct statement *statement, struct token *word) {
    statement->span.end = word->next;
    return statement;
}

struct statement *structure_add_group(struct structure_reader *reader, struct statement *statement,
                                      struct group *group) {
    VECTOR_PUSH(reader->unit->arena, statement->groups, group);
    return structure_add_word(statement, group->open->partner);
}

struct group *structure_group(struct structure_reader *reader, struct token *open, statement_list statements) {
    struct group *group = ARENA_NEW(reader->unit->arena, struct group);
    *group = (struct group){open, statements};
    return group;
}

struct statement *structure_end(struct structure_reader *reader, struct statement *phrase, struct token *end) {
    if (!phrase) {
        phrase = structure_begin(reader, STATEMENT_PHRASE, end);
        phrase->span.end = end;
    }
    phrase->semicolon = token_is(end, ";") ? end : NULL;
    return phrase;
}

/* Whether the braces are the body of a class or an enumeration, which declarators may follow. */
static bool is_type_body(struct token *phrase, struct token *open) {
    bool has_key = false;
    for (struct token *token = phrase; token != open; token = token_skip_operand(token, open)) {
        if (token_is(token, "template") && token_is(token->next, "<") && token_skip_angles(token->next, open))
            token = token_skip_angles(token->next, open)->previous;
        else if (token_among(token, "struct class union enum"))
            has_key = true;
        else if (token_is(token, "(") && token->previous->kind == TOKEN_NAME && !token->previous->symbol->macros.count)
            return false;
    }
    return has_key;
}

static bool brace_ends_statement(struct token *phrase, struct token *close) {
    struct token *open = close->partner, *next = close->next;
    if (open == phrase && !token_is(next, ","))
        return true;
    if (token_is(next, ";") || is_type_body(phrase, open))
        return false;
    bool follows_name = open->previous->kind == TOKEN_NAME || token_is(open->previous, ">");
    if (token_is(next, "{")) /* after the last initialiser of a constructor */
        return !follows_name || !span_find((struct span){phrase, open}, ":");
    if (token_is(next, "("))
        return !span_find((struct span){phrase, open}, "= return");
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an end token follows the last bracket
    return next->kind != TOKEN_PUNCTUATION || token_among(next, "[ ~ :: * ++ --");
}

/* A macro that expands to whole definitions or statements is often called without a semicolon. */
static bool macro_call_ends_statement(const struct token *phrase, const struct token *close) {
    if (close->partner->previous != phrase || !phrase->symbol->macros.count || token_among(close->next, "; ,"))
        return false;
    const struct macro *macro = phrase->symbol->macros.items[0];
    if (!macro->takes_arguments || span_is_empty(macro->body))
        return false;
    return token_is(macro->body.end->previous, ";") ||
           (token_is(macro->body.end->previous, "}") && !token_among(macro->body.first, "struct class union enum"));
}

static bool colon_ends_label(const struct structure_reader *reader, struct token *phrase, const struct token *colon) {
    if (token_among(phrase, "case default") || token_among(colon->previous, "public protected private"))
        return !token_among(colon->previous->previous, ": ,");
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a label has a phrase
    return reader->depth && phrase->next == colon && phrase->kind == TOKEN_NAME &&
           token_among(phrase->previous, "; { }");
}

static struct token *condition_of(struct token *token) {
    if (token->kind != TOKEN_KEYWORD || !token_among(token, "if for while switch catch"))
        return NULL;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an end token follows the last keyword
    struct token *open = token_is(token->next, "constexpr") ? token->next->next : token->next;
    return token_is(open, "(") ? open : NULL;
}

static int read_end(struct structure_reader *reader) {
    reader->levels[reader->depth] = (struct level){0};
    reader->owes_end = false;
    return STRUCTURE_END;
}

static int read_close(struct structure_reader *reader, struct token *token) {
    struct level *level = &reader->levels[--reader->depth];
    if (level->wants_condition)
        level->wants_condition = false;
    else
        reader->owes_end = token_is(token, "}") ? brace_ends_statement(level->phrase, token)
                                                : macro_call_ends_statement(level->phrase, token);
    return STRUCTURE_CLOSE;
}

static int read_head(struct structure_reader *reader, struct token *token) {
    struct level *level = &reader->levels[reader->depth];
    level->has_head = true;
    if (token->kind == TOKEN_DIRECTIVE)
        return STRUCTURE_DIRECTIVE;
    if (!condition_of(token))
        return STRUCTURE_PREFIX;
    level->wants_condition = true;
    reader->next = condition_of(token);
    return STRUCTURE_CONDITIONAL;
}

static int read_phrase_part(struct structure_reader *reader, struct token *token) {
    struct level *level = &reader->levels[reader->depth];
    if (!level->phrase && !level->wants_condition)
        level->phrase = token;
    if (token_opens(token)) {
        reader->levels[++reader->depth] = (struct level){0};
        return STRUCTURE_OPEN;
    }
    reader->owes_end = token_is(token, ":") && colon_ends_label(reader, level->phrase, token);
    return STRUCTURE_WORD;
}

int structure_grammar_lex(STRUCTURE_GRAMMAR_STYPE *value, struct structure_reader *reader) {
    const struct level *level = &reader->levels[reader->depth];
    struct token *token = value->STRUCTURE_WORD = reader->next;
    bool is_head = token->kind == TOKEN_DIRECTIVE || condition_of(token) ||
                   (token->kind == TOKEN_KEYWORD && token_among(token, "else do try"));
    bool is_last = token->kind == TOKEN_END || token_closes(token);
    if (token_is(token, ";")) {
        reader->next = token->next;
        return read_end(reader);
    }
    if (reader->owes_end || (level->phrase && (is_head || is_last)) || (level->has_head && is_last))
        return read_end(reader);
    if (token->kind == TOKEN_END)
        return 0;
    reader->next = token->next;
    if (is_last)
        return read_close(reader, token);
    return is_head ? read_head(reader, token) : read_phrase_part(reader, token);
}

/* With its brackets paired, any stream fits the grammar: all that can fail is the parser's stack. */
void structure_grammar_error(struct structure_reader *reader, statement_list *result, const char *message) {
    (void)result;
    report_error(reader->unit->diagnostics, reader->next->where, "statements nest too deeply here (%s)", message);
}

static bool brackets_match(const struct token *open, const struct token *close) {
    return strchr("()[]{}", open->symbol->text[0])[1] == close->symbol->text[0];
}

static bool pair_brackets(struct unit *unit) {
    struct token *open[DEEPEST_NESTING];
    size_t depth = 0;
    SPAN_EACH (token, unit->code) {
        if (token_opens(token) && depth == DEEPEST_NESTING) {
            report_error(unit->diagnostics, token->where, "brackets nest more than %d deep", DEEPEST_NESTING);
            return false;
        }
        if (token_opens(token)) {
            open[depth++] = token;
        } else if (token_closes(token) && depth && brackets_match(open[depth - 1], token)) {
            token->partner = open[--depth];
            token->partner->partner = token;
        } else if (token_closes(token)) {
            report_error(unit->diagnostics, token->where, "this '%s' closes nothing", token->symbol->text);
            if (depth)
                report_note(unit->diagnostics, open[depth - 1]->where, "the last bracket still open is this one");
            return false;
        }
    }
    if (depth)
        report_error(unit->diagnostics, open[depth - 1]->where, "this '%s' is never closed",
                     open[depth - 1]->symbol->text);
    return depth == 0;
}

bool structure_parse(struct unit *unit, statement_list *statements) {
    struct structure_reader reader = {.unit = unit, .next = unit->code.first};
    return pair_brackets(unit) && structure_grammar_parse(&reader, statements) == 0;
}
