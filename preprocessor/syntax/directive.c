/* Feeds a directive's tokens to its grammar, and puts the grammar's errors in the user's terms. */
#include "syntax/directive.h"

#include "directive.tab.h"
#include "syntax/clauses.h"
#include "syntax/slips.h"

/* One line, while it is read. */
struct directive_reader {
    struct unit *unit;
    struct clause_reader *clauses;
    struct token *current, *next, *end;
    struct token *clause_name; /* the last one */
    size_t depth;
    bool in_range;
};

struct arena *directive_arena(const struct directive_reader *reader) {
    return reader->unit->arena;
}

void directive_complain(struct directive_reader *reader, struct location where, const char *message) {
    report_error(reader->unit->diagnostics, where, "%s", message);
}

void directive_add_clause(struct directive_reader *reader, struct token *name, argument_list arguments) {
    clause_read(reader->clauses, name, arguments);
}

void directive_mark_test(struct directive_reader *reader, struct token *word) {
    reader->clauses->directive->test.word = word;
    reader->clause_name = NULL;
}

static int classify(struct directive_reader *reader, const struct token *token) {
    if (token_among(token, "( ) [ ] { } , : ?"))
        return token->symbol->text[0];
    if (reader->depth == 0 && token_is(token, "test") && !(reader->clause_name && reader->clause_name->next == token))
        return DIRECTIVE_TEST;
    if (reader->depth == 0)
        return token->kind <= TOKEN_KEYWORD ? DIRECTIVE_CLAUSE : DIRECTIVE_ATOM;
    if (token_is(token, ".."))
        return DIRECTIVE_DOTS;
    bool follows_operand = token->previous->kind != TOKEN_PUNCTUATION || token_closes(token->previous);
    return reader->in_range && follows_operand && token_is(token, "by") ? DIRECTIVE_BY : DIRECTIVE_ATOM;
}

int directive_grammar_lex(DIRECTIVE_GRAMMAR_STYPE *value, struct directive_reader *reader) {
    struct token *token = reader->current = reader->next;
    if (token == reader->end)
        return DIRECTIVE_END;
    /* Template arguments are one atom, so that their commas do not separate a clause's arguments. */
    reader->next = token_is(token, "<") ? token_skip_operand(token, reader->end) : token->next;
    value->DIRECTIVE_ATOM = (struct span){token, reader->next};
    int kind = classify(reader, token);
    if (kind == DIRECTIVE_CLAUSE && !(reader->clause_name && reader->clause_name->next == token))
        reader->clause_name = token;
    reader->depth += token_opens(token) - (reader->depth && token_closes(token));
    if (reader->depth <= 1 && (kind == DIRECTIVE_DOTS || kind == DIRECTIVE_BY || kind == ','))
        reader->in_range = kind == DIRECTIVE_DOTS;
    return kind;
}

/* What is wrong with the current token, inside a clause's parentheses. */
static const char *argument_fault(const struct directive_reader *reader) {
    const struct token *token = reader->current;
    bool begins_argument = token_among(token->previous, "( , :");
    if (token_is(token, ",") && begins_argument)
        return "nothing precedes this comma";
    if (token_is(token, ":"))
        return begins_argument ? "nothing precedes this colon" : "a colon is out of place";
    if (token_is(token, ".."))
        return begins_argument && reader->depth == 1 ? "a range needs its first value" : "a range is out of place";
    if (token_closes(token) || token_is(token, ","))
        return "a '?' lacks its ':'";
    return arena_format(reader->unit->arena, "'%s' is out of place", token->symbol->text);
}

/* Brackets are known to pair, so the clause's own tell whether the token is inside it. */
void directive_grammar_error(struct directive_reader *reader, const char *message) {
    struct diagnostics *diagnostics = reader->unit->diagnostics;
    const struct token *token = reader->current, *name = reader->clause_name;
    const struct clause *clause = name ? clause_find(name) : NULL;
    if (string_equal(message, "memory exhausted"))
        report_error(diagnostics, token->where, "this expression nests too deeply");
    else if (!name || (token_is(name->next, "(") && token->order > name->next->partner->order))
        report_error(diagnostics, token->where, "expected a clause, such as param(TILE: 8, 16, 32), and not '%s'",
                     token->symbol->text);
    else if (!clause)
        clause_report_unknown(reader->clauses, name);
    else if (token->previous == name)
        report_error(diagnostics, token->where, "expected '(' after '%s', as in %s", clause->name, clause->example);
    else
        report_error(diagnostics, token->where, "%s in '%s', which is written as in %s", argument_fault(reader),
                     clause->name, clause->example);
}

struct directive *directive_parse(struct unit *unit, struct statement *first_line) {
    struct directive *directive = ARENA_NEW(unit->arena, struct directive);
    struct clause_reader clauses = {.unit = unit, .directive = directive, .seen_params = {.arena = unit->arena}};
    size_t earlier_errors = unit->diagnostics->error_count;
    directive->tolerance = (struct tolerance){.absolute = -1, .relative = -1};
    for (directive->site = first_line; directive->site->kind == STATEMENT_DIRECTIVE;
         directive->site = directive->site->body) {
        struct token *line = directive->site->span.first;
        VECTOR_PUSH(unit->arena, directive->lines, line);
        struct directive_reader reader = {
            .unit = unit, .clauses = &clauses, .next = line_operands(line).first->next, .end = line->partner};
        if (!slip_in_line(unit, (struct span){reader.next, reader.end}))
            directive_grammar_parse(&reader);
    }
    if (directive->test.first_clause && !directive->test.word && unit->diagnostics->error_count == earlier_errors)
        report_error(unit->diagnostics, directive->test.first_clause->where,
                     "'%s' belongs to a test, whose line begins with '#pragma gputune test'",
                     directive->test.first_clause->symbol->text);
    if (unit->diagnostics->error_count == earlier_errors)
        slip_below_directive(unit, directive->site);
    return unit->diagnostics->error_count == earlier_errors ? directive : NULL;
}

struct location directive_location(const struct directive *directive) {
    return span_location(line_operands(directive->lines.items[0]));
}

struct location directive_line_location(const struct token *line) {
    return (struct location){line->where.source, line->where.begin, line->partner->where.end};
}
