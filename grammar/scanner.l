/* CUDA C++ as it is saved, unpreprocessed, to tokens with byte spans. The parsers share these tokens.
 * '>' is never doubled, because it may close a template's arguments or a launch's. */
%option reentrant prefix="scanner_" extra-type="struct scan *"
%option 8bit full never-interactive nodefault noyywrap noinput nounput warn

%{
#include "syntax/scan.h"

#define YY_USER_ACTION yyextra->begin = yyextra->end, yyextra->end += (size_t)yyleng;
%}

%x COMMENT RAW_STRING

SPLICE      \\[ \t]*\n
NAME        [A-Za-z_$\x80-\xff][A-Za-z0-9_$\x80-\xff]*
INTEGER     [0-9]('?[A-Za-z0-9_])*
WHOLE       [0-9]('?[A-Za-z0-9_]|[eEpP][+-])*
ENCODING    u8|[uUL]
STRING      {ENCODING}?\"({SPLICE}|\\.|[^"\\\n])*
CHARACTER   {ENCODING}?'({SPLICE}|\\.|[^'\\\n])*
DELIMITER   [^ ()\\\t\n"]{0,16}
OPERATOR    "::"|"->"|"..."|".."|"++"|"--"|"&&"|"||"|"##"|"<<<"|"<<="|"<<"|[-+*/%&|^!=<>]=

%%

[ \t\f\v]+|{SPLICE}                         ;
"//"({SPLICE}|[^\n])*                       ;
\n                                          scan_end_line(yyextra);

"/*"                                        { scan_open(yyextra); BEGIN(COMMENT); }
<COMMENT>"*/"                               BEGIN(INITIAL);
<COMMENT>[^*]+|"*"                          ;

{ENCODING}?R\"{DELIMITER}"("                { scan_open(yyextra); BEGIN(RAW_STRING); }
<RAW_STRING>")"{DELIMITER}\"                if (scan_close_raw_string(yyextra)) BEGIN(INITIAL);
<RAW_STRING>[^)]+|")"                       ;

<COMMENT,RAW_STRING><<EOF>>                 { scan_abandon(yyextra); yyterminate(); }

{STRING}\"|{CHARACTER}'                     scan_add(yyextra, TOKEN_LITERAL);
    /* As for the compiler, a quote without a partner takes the rest of its line. */
{STRING}|{CHARACTER}                        scan_add_unterminated(yyextra);
{NAME}                                      scan_add(yyextra, TOKEN_NAME);

    /* In a range such as 1..8, the first dot is no decimal point. */
{INTEGER}/".."                              scan_add(yyextra, TOKEN_NUMBER);
{WHOLE}("."('?[A-Za-z0-9_]|[eEpP][+-])*)?   scan_add(yyextra, TOKEN_NUMBER);
"."{WHOLE}                                  scan_add(yyextra, TOKEN_NUMBER);

"#"                                         scan_add_hash(yyextra);
{OPERATOR}|.                                scan_add(yyextra, TOKEN_PUNCTUATION);

%%

void scan_run(struct scan *scan) {
    yyscan_t scanner;
    if (scanner_lex_init_extra(scan, &scanner) != 0)
        yy_fatal_error("out of memory", NULL);
    size_t length = scan->source->length;
    char *copy = scanner__scan_bytes(scan->source->text, (int)length, scanner)->yy_ch_buf;
    /* The compiler takes a zero byte for a space, and flex would go back to the token's start at each one. */
    for (char *zero = copy; (zero = memchr(zero, '\0', length - (size_t)(zero - copy)));)
        *zero = ' ';
    scanner_lex(scanner);
    scanner_lex_destroy(scanner);
}
