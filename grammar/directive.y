/* One line of '#pragma gputune': clauses with their arguments. C++ expressions are kept as runs of tokens, for nvcc.
 * Which clause takes which arguments is a table in syntax/clauses.c. */
%require "3.2"
%define api.pure full
%define api.prefix {directive_grammar_}
%define api.token.prefix {DIRECTIVE_}
%define api.value.type union
%define parse.lac full
%param {struct directive_reader *reader}
%expect 0

%code requires {
#include "syntax/directive.h"
}

%code provides {
int directive_grammar_lex(DIRECTIVE_GRAMMAR_STYPE *value, struct directive_reader *reader);
void directive_grammar_error(struct directive_reader *reader, const char *message);
}

%code {
#define JOIN(left, right) ((struct span){(left).first, (right).end})
#define REFUSE(span, message) do { directive_complain(reader, span_location(span), message); YYABORT; } while (0)
}

%token END 0 "end of line"
%token <struct span> CLAUSE "clause name" ATOM "expression" DOTS "'..'" BY "'by'" TEST "'test'"
%token <struct span> '(' ')' '[' ']' '{' '}' ',' ':' '?'
%type <struct span> expression term
%type <struct argument> argument value
%type <argument_list> arguments

%%

clauses:
    %empty
  | clauses clause
  | clauses clause ','

clause:
    CLAUSE '(' arguments ')'        { directive_add_clause(reader, $1.first, $3); }
  | CLAUSE '(' ')'                  { directive_add_clause(reader, $1.first, (argument_list){0}); }
  | CLAUSE '(' arguments ',' ')'    { REFUSE($4, "nothing follows this comma"); }
  | TEST                            { directive_mark_test(reader, $1.first); }
  | TEST '('                        { REFUSE($2, "'test' takes no parentheses; clauses follow it, as in test size(n: 1000)"); }

arguments:
    argument                        { $$ = (argument_list){0}; VECTOR_PUSH(directive_arena(reader), $$, $1); }
  | arguments ',' argument          { $$ = $1; VECTOR_PUSH(directive_arena(reader), $$, $3); }

argument:
    value
  | expression ':' value            { $$ = $3; $$.label = $1; }
  | expression ':'                  { REFUSE($2, "a value must follow this colon"); }

value:
    expression                                  { $$ = (struct argument){.value = $1}; }
  | expression DOTS expression                  { $$ = (struct argument){.value = $1, .last = $3}; }
  | expression DOTS expression BY expression    { $$ = (struct argument){.value = $1, .last = $3, .step = $5}; }
  | expression DOTS                             { REFUSE($2, "a range needs its last value, as in 1..8"); }
  | expression DOTS expression BY               { REFUSE($4, "a step must follow 'by', as in 'by 32' or 'by *2'"); }

expression:
    term
  | expression term                 { $$ = JOIN($1, $2); }

term:
    ATOM
  | '(' contents ')'                { $$ = JOIN($1, $3); }
  | '[' contents ']'                { $$ = JOIN($1, $3); }
  | '{' contents '}'                { $$ = JOIN($1, $3); }
  | '?' expression ':'              { $$ = JOIN($1, $3); }

contents:
    %empty
  | contents term
  | contents ','
  | contents ':'
