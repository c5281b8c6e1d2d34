/* Feeds the code stream to the structure grammar, deciding where statements end, and builds the tree. */
#include "syntax/structure.h"

#include "structure.tab.h"
#include "syntax/declarator.h"

/* The statement being read inside one pair of brackets. */
struct level {
    struct token *phrase; /* its first token after any heads; null before that */
    bool has_head;        /* a head waits for its body */
    bool wants_condition; /* the next group belongs to a control keyword */
    struct token *after_template_heads;
    bool is_expression; /* from here on, so that no brace can end it */
    bool has_braces;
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

static bool brace_ends_statement(struct level *level, struct token *close) {
    struct token *phrase = level->phrase, *open = close->partner, *next = close->next;
    if (open == phrase)
        return !token_is(next, ",");
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an end token follows the last bracket
    if (level->is_expression || (next->kind == TOKEN_PUNCTUATION && !token_among(next, "{ ( [ ~ :: * ++ --")))
        return false;
    bool is_first = !level->has_braces;
    level->has_braces = true;
    if (is_first && is_type_body(phrase, open))
        return false;
    bool follows_name = open->previous->kind == TOKEN_NAME || token_is(open->previous, ">");
    /* A constructor's body follows its last initialiser. */
    return !(token_is(next, "{") && follows_name && span_find((struct span){phrase, open}, ":"));
}

static bool expands_to_statements(const struct macro *macro) {
    const struct token *last = macro->body.end->previous;
    if (span_is_empty(macro->body) || !token_among(last, "; { }"))
        return false;
    return token_is(last, ";") || !token_among(macro->body.first, "struct class union enum typedef");
}

/* `name<<<`, `space::name<arguments><<<` and so on. */
static bool starts_launch(const struct token *token) {
    while (token->kind == TOKEN_NAME && token_is(token->next, "::"))
        token = token->next->next;
    if (token->kind != TOKEN_NAME)
        return false;
    token = token_is(token->next, "<") ? token_skip_angles(token->next, NULL) : token->next;
    return token_begins_chevrons(token);
}

/* A macro that expands to whole definitions or statements is often written without a semicolon. That shows in its
 * definition or, for a library's macro, in what follows it. The phrase so far is one name, perhaps with arguments. */
static bool macro_ends_statement(const struct token *name, const struct token *last) {
    const struct token *next = last->next;
    if (name->kind != TOKEN_NAME || (name == last && next->kind == TOKEN_PUNCTUATION) || token_among(next, "; ,"))
        return false;
    if (next->where.source != last->where.source && next->kind != TOKEN_PUNCTUATION)
        return true;
    const struct macro *macro = macro_at(name->symbol, name);
    if (macro && macro->takes_arguments == (name != last) && expands_to_statements(macro))
        return true;
    if (next->kind == TOKEN_KEYWORD)
        return token_among(next, "template namespace using typedef static_assert return case default break continue "
                                 "goto public protected private");
    return starts_launch(next);
}

static bool colon_ends_label(const struct structure_reader *reader, struct token *phrase, const struct token *colon) {
    if (token_among(phrase, "case default") || token_among(colon->previous, "public protected private"))
        return true;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a label has a phrase
    return reader->depth && phrase->next == colon && phrase->kind == TOKEN_NAME &&
           (phrase->previous->kind == TOKEN_DIRECTIVE || token_among(phrase->previous, "; { } :"));
}

static bool begins_expression(const struct level *level, const struct token *token) {
    if (token->kind != TOKEN_PUNCTUATION)
        return token_is(token, "return");
    return token_among(token, "= += -= *= /= << <<<") && !token_is(token->previous, "operator") &&
           token->order > level->after_template_heads->order && !token_is(level->after_template_heads, "template");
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
    else if (token_is(token, "}"))
        reader->owes_end = brace_ends_statement(level, token);
    else if (token_is(token, ")") && token->partner->previous == level->phrase)
        reader->owes_end = macro_ends_statement(level->phrase, token);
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
    if (!level->phrase && !level->wants_condition) {
        level->phrase = token;
        level->after_template_heads = declarator_skip_template_heads((struct span){token, reader->unit->code.end});
    }
    if (token_opens(token)) {
        reader->levels[++reader->depth] = (struct level){0};
        return STRUCTURE_OPEN;
    }
    level->is_expression = level->is_expression || begins_expression(level, token);
    if (token_is(token, ":"))
        reader->owes_end = colon_ends_label(reader, level->phrase, token);
    else if (token == level->phrase)
        reader->owes_end = macro_ends_statement(token, token);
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
    (void)result, (void)message;
    report_error(reader->unit->diagnostics, reader->next->previous->where, "statements nest too deeply here");
}

/* A quote without a partner takes the brackets after it on its line, which makes it the likelier mistake. */
static void report_unpaired(struct unit *unit, const struct token *open, struct token *close) {
    SPAN_EACH (token, ((struct span){open ? open->next : unit->code.first, close ? close : unit->code.end})) {
        if (token->symbol->is_unterminated) {
            report_error(unit->diagnostics, token->where, "this %s is never closed", token_unterminated_kind(token));
            return;
        }
    }
    if (close)
        report_error(unit->diagnostics, close->where, "this '%s' closes nothing", close->symbol->text);
    else if (open)
        report_error(unit->diagnostics, open->where, "this '%s' is never closed", open->symbol->text);
    if (close && open)
        report_note(unit->diagnostics, open->where, "the last bracket still open is this one");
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
        } else if (token_closes(token) && depth && token_brackets_match(open[depth - 1], token)) {
            token->partner = open[--depth];
            token->partner->partner = token;
        } else if (token_closes(token)) {
            report_unpaired(unit, depth ? open[depth - 1] : NULL, token);
            return false;
        }
    }
    if (depth)
        report_unpaired(unit, open[depth - 1], NULL);
    return depth == 0;
}

bool structure_parse(struct unit *unit, statement_list *statements) {
    struct structure_reader reader = {.unit = unit, .next = unit->code.first};
    return pair_brackets(unit) && structure_grammar_parse(&reader, statements) == 0;
}
