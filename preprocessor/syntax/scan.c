#include "syntax/scan.h"

#include <string.h>

static const char keywords[] =
    "_Bool __align__ __asm__ __attribute__ __cluster_dims__ __constant__ __declspec __device__ __extension__ "
    "__forceinline__ __global__ __grid_constant__ __host__ __inline __inline__ __int128 __launch_bounds__ "
    "__managed__ __maxnreg__ __noinline__ __restrict __restrict__ __shared__ __thread __typeof__ alignas alignof asm "
    "auto bool break case catch char char16_t char32_t class const const_cast consteval constexpr constinit continue "
    "decltype default delete do double dynamic_cast else enum explicit extern false float for friend goto if inline "
    "int long mutable namespace new noexcept nullptr operator private protected public register reinterpret_cast "
    "return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true "
    "try typedef typeid typename union unsigned using virtual void volatile wchar_t while";

struct symbols *symbols_create(struct arena *arena) {
    struct symbols *symbols = ARENA_NEW(arena, struct symbols);
    symbols->table.arena = arena;
    for (const char *word = keywords; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        symbols_intern(symbols, word, length)->is_keyword = true;
        word += length;
    }
    return symbols;
}

struct symbol *symbols_intern(struct symbols *symbols, const char *text, size_t length) {
    struct arena *arena = symbols->table.arena;
    if (length == 1 && symbols->single_bytes[(unsigned char)*text])
        return symbols->single_bytes[(unsigned char)*text];
    void **slot = table_slot(&symbols->table, text, length);
    if (!*slot) {
        struct symbol *symbol = ARENA_NEW(arena, struct symbol);
        symbol->text = arena_copy_text(arena, text, length);
        VECTOR_PUSH(arena, symbols->all, symbol);
        *slot = symbol;
        if (length == 1)
            symbols->single_bytes[(unsigned char)*text] = symbol;
    }
    return *slot;
}

void scan_add(struct scan *scan, enum token_kind kind) {
    struct symbol *symbol = symbols_intern(scan->symbols, scan->source->text + scan->begin, scan->end - scan->begin);
    symbol->use_count++;
    VECTOR_PUSH(scan->scratch, scan->matches,
                {symbol, scan->begin, scan->end - scan->begin, symbol->is_keyword ? TOKEN_KEYWORD : kind});
    scan->line_has_token = true;
}

void scan_add_unterminated(struct scan *scan) {
    scan_add(scan, TOKEN_PUNCTUATION);
    scan->matches.items[scan->matches.count - 1].symbol->is_unterminated = true;
}

void scan_open(struct scan *scan) {
    scan->opening_begin = scan->begin;
    scan->opening_end = scan->end;
}

void scan_abandon(struct scan *scan) {
    scan->begin = scan->opening_begin;
    scan->end = scan->opening_end;
    scan_add_unterminated(scan);
}

void scan_add_hash(struct scan *scan) {
    scan->in_preprocessor_line |= !scan->line_has_token;
    scan_add(scan, scan->line_has_token ? TOKEN_PUNCTUATION : TOKEN_LINE_START);
}

static void add_end(struct scan *scan) {
    VECTOR_PUSH(scan->scratch, scan->matches, {symbols_intern(scan->symbols, "", 0), scan->begin, 0, TOKEN_END});
}

void scan_end_line(struct scan *scan) {
    if (scan->in_preprocessor_line)
        add_end(scan);
    scan->in_preprocessor_line = scan->line_has_token = false;
}

bool scan_close_raw_string(struct scan *scan) {
    const char *delimiter = strchr(scan->source->text + scan->opening_begin, '"') + 1;
    size_t length = strcspn(delimiter, "(");
    if (scan->end - scan->begin != length + 2 || memcmp(scan->source->text + scan->begin + 1, delimiter, length) != 0)
        return false;
    scan->begin = scan->opening_begin;
    scan_add(scan, TOKEN_LITERAL);
    return true;
}

token_array scan_source(struct symbols *symbols, const struct source *source) {
    struct scan scan = {.symbols = symbols, .source = source, .scratch = arena_create()};
    /* Few sources are denser than this, and memory that is never touched costs nothing. */
    scan.matches.items =
        arena_reserve(scan.scratch, NULL, 0, source->length / 2, &scan.matches.capacity, sizeof(struct match));
    scan_run(&scan);
    scan.begin = source->length;
    scan_end_line(&scan);
    add_end(&scan);
    size_t count = scan.matches.count;
    token_array tokens = {arena_allocate(symbols->table.arena, count * sizeof(struct token)), 0, count};
    VECTOR_EACH (match, scan.matches)
        tokens.items[tokens.count++] = (struct token){.kind = match->kind,
                                                      .symbol = match->symbol,
                                                      .where = {source, match->begin, match->begin + match->length}};
    arena_destroy(scan.scratch);
    return tokens;
}
