/* As much of CUDA C++ as can be read without knowing types or expanding macros: statements, what governs them, and
 * brackets. Where a statement ends without a semicolon, the reader in syntax/structure.c supplies an END. */
%require "3.2"
%define api.pure full
%define api.prefix {structure_grammar_}
%define api.token.prefix {STRUCTURE_}
%define api.value.type union
%param {struct structure_reader *reader}
%parse-param {statement_list *result}
%expect 0

%code requires {
#include "syntax/structure.h"
}

%code provides {
int structure_grammar_lex(STRUCTURE_GRAMMAR_STYPE *value, struct structure_reader *reader);
void structure_grammar_error(struct structure_reader *reader, statement_list *result, const char *message);
}

%token <struct token *> WORD "token" END "end of statement" OPEN "opening bracket" CLOSE "closing bracket"
%token <struct token *> CONDITIONAL "control keyword" PREFIX "else, do or try" DIRECTIVE "directive"
%type <statement_list> statements
%type <struct statement *> statement head phrase
%type <struct group *> group

%%

unit:
    statements                  { *result = $1; }

statements:
    %empty                      { $$ = (statement_list){0}; }
  | statements statement        { $$ = $1; VECTOR_PUSH(structure_arena(reader), $$, $2); }

statement:
    END                         { $$ = structure_end(reader, NULL, $1); }
  | phrase END                  { $$ = structure_end(reader, $1, $2); }
  | head statement              { $$ = $1; $$->body = $2; }

head:
    CONDITIONAL group           { $$ = structure_add_group(reader, structure_begin(reader, STATEMENT_CONTROL, $1), $2); }
  | PREFIX                      { $$ = structure_begin(reader, STATEMENT_CONTROL, $1); }
  | DIRECTIVE                   { $$ = structure_begin(reader, STATEMENT_DIRECTIVE, $1); }

phrase:
    WORD                        { $$ = structure_begin(reader, STATEMENT_PHRASE, $1); }
  | group                       { $$ = structure_add_group(reader, structure_begin(reader, STATEMENT_PHRASE, $1->open), $1); }
  | phrase WORD                 { $$ = structure_add_word($1, $2); }
  | phrase group                { $$ = structure_add_group(reader, $1, $2); }

group:
    OPEN statements CLOSE       { $$ = structure_group(reader, $1, $2); (void)$3; }
