/* Questions about a unit's macros, answered without expanding them. unit.h declares these. */
#include "syntax/unit.h"

size_t macros_before(const struct symbol *symbol, const struct token *place) {
    size_t low = 0, high = symbol->macros.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (symbol->macros.items[middle]->line->order < place->order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct macro *macro_at(const struct symbol *symbol, const struct token *place) {
    size_t count = symbol->macros.count ? macros_before(symbol, place) : 0;
    return count && !symbol->macros.items[count - 1]->is_undefinition ? symbol->macros.items[count - 1] : NULL;
}

/* What is known of one macro and one list of words. A search settles every macro that it meets, so no body is read
 * twice for the same words, however the macros multiply or refer to each other. */
struct mention {
    const struct symbol *symbol;
    bool is_mentioned;
    VECTOR(struct mention *) users;
};
typedef VECTOR(struct mention *) mention_list;

struct search {
    struct unit *unit;
    const char *words;
    const void *words_identity;
    mention_list unread, mentioned;
};

static struct mention *meet(struct search *search, const struct symbol *symbol) {
    const void *key[] = {search->words_identity, symbol};
    void **slot = table_slot(&search->unit->mentions, key, sizeof key);
    if (!*slot) {
        struct mention *mention = *slot = ARENA_NEW(search->unit->arena, struct mention);
        mention->symbol = symbol;
        VECTOR_PUSH(search->unit->arena, search->unread, mention);
    }
    return *slot;
}

static void set_mentioned(struct search *search, struct mention *mention) {
    if (!mention->is_mentioned)
        VECTOR_PUSH(search->unit->arena, search->mentioned, mention);
    mention->is_mentioned = true;
}

static void read_bodies(struct search *search, struct mention *mention) {
    VECTOR_EACH (macro, mention->symbol->macros) {
        SPAN_EACH (token, (*macro)->body) {
            struct mention *used = token->symbol->macros.count ? meet(search, token->symbol) : NULL;
            if (token_among(token, search->words) || (used && used->is_mentioned))
                set_mentioned(search, mention);
            else if (used)
                VECTOR_PUSH(search->unit->arena, used->users, mention);
        }
    }
}

static bool macro_mentions(const struct symbol *symbol, const char *words) {
    struct search search = {.unit = symbol->macros.items[0]->unit, .words = words};
    void **identity = table_slot(&search.unit->word_lists, words, strlen(words));
    search.words_identity = *identity = *identity ? *identity : ARENA_NEW(search.unit->arena, char);
    const struct mention *wanted = meet(&search, symbol);
    while (search.unread.count)
        read_bodies(&search, search.unread.items[--search.unread.count]);
    while (search.mentioned.count) {
        const struct mention *mention = search.mentioned.items[--search.mentioned.count];
        VECTOR_EACH (user, mention->users)
            set_mentioned(&search, *user);
    }
    return wanted->is_mentioned;
}

bool span_mentions(struct span span, const char *words) {
    SPAN_EACH (token, span)
        if (token_among(token, words) || (token->symbol->macros.count && macro_mentions(token->symbol, words)))
            return true;
    return false;
}
