/* Integer constant expressions, as the terms of syntax/terms.h. A value may be unknown, and that spreads,
 * except where the other side of && or || settles the result. */
%require "3.2"
%define api.pure full
%define api.prefix {constant_grammar_}
%define api.token.prefix {CONSTANT_}
%define api.value.type {struct constant}
%param {struct terms *terms}
%parse-param {struct constant *result}
%expect 0

%code requires {
#include "syntax/terms.h"
}

%code provides {
int constant_grammar_lex(struct constant *value, struct terms *terms);
void constant_grammar_error(struct terms *terms, struct constant *result, const char *message);
}

%token VALUE
%right '?' ':'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQUAL UNEQUAL
%left '<' '>' AT_MOST AT_LEAST
%left SHIFT_LEFT SHIFT_RIGHT
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%%

whole:
    value                       { *result = $1; }

value:
    VALUE
  | '(' value ')'               { $$ = $2; }
  | value '?' value ':' value   { $$ = $1.is_known ? ($1.number ? $3 : $5) : $1; }
  | value OR value              { $$ = constant_apply(OPERATION_OR, $1, $3); }
  | value AND value             { $$ = constant_apply(OPERATION_AND, $1, $3); }
  | value '|' value             { $$ = constant_apply(OPERATION_BIT_OR, $1, $3); }
  | value '^' value             { $$ = constant_apply(OPERATION_BIT_XOR, $1, $3); }
  | value '&' value             { $$ = constant_apply(OPERATION_BIT_AND, $1, $3); }
  | value EQUAL value           { $$ = constant_apply(OPERATION_EQUAL, $1, $3); }
  | value UNEQUAL value         { $$ = constant_not(constant_apply(OPERATION_EQUAL, $1, $3)); }
  | value '<' value             { $$ = constant_apply(OPERATION_LESS, $1, $3); }
  | value '>' value             { $$ = constant_apply(OPERATION_LESS, $3, $1); }
  | value AT_MOST value         { $$ = constant_not(constant_apply(OPERATION_LESS, $3, $1)); }
  | value AT_LEAST value        { $$ = constant_not(constant_apply(OPERATION_LESS, $1, $3)); }
  | value SHIFT_LEFT value      { $$ = constant_apply(OPERATION_SHIFT_LEFT, $1, $3); }
  | value SHIFT_RIGHT value     { $$ = constant_apply(OPERATION_SHIFT_RIGHT, $1, $3); }
  | value '+' value             { $$ = constant_apply(OPERATION_ADD, $1, $3); }
  | value '-' value             { $$ = constant_apply(OPERATION_SUBTRACT, $1, $3); }
  | value '*' value             { $$ = constant_apply(OPERATION_MULTIPLY, $1, $3); }
  | value '/' value             { $$ = constant_apply(OPERATION_DIVIDE, $1, $3); }
  | value '%' value             { $$ = constant_apply(OPERATION_REMAINDER, $1, $3); }
  | '+' value %prec UNARY       { $$ = $2; }
  | '-' value %prec UNARY       { $$ = constant_apply(OPERATION_SUBTRACT, constant_of(0), $2); }
  | '~' value %prec UNARY       { $$ = constant_apply(OPERATION_BIT_XOR, constant_of(-1), $2); }
  | '!' value %prec UNARY       { $$ = constant_not($2); }
