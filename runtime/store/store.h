/* What outlasts a run. Every function accepts a null store, in which nothing is found and nothing is kept.
 * One thread at a time may use a store; any number of processes may. */
#pragma once
#include "core/record.h"
#include "system/paths.h"

struct store;

/* With a null `folder` the store is in memory. One that cannot be written is opened for reading; a damaged one is set
 * aside if it may be written. `trouble` says so, or why the result is null, except for a store not made yet. */
struct store *store_open(const char *folder, bool may_write, struct phrase *trouble);
void store_close(struct store *store);
bool store_is_writable(const struct store *store);
/* Reads all of it. False with trouble. */
bool store_verify(struct store *store);
bool store_trouble_is_damage(const struct phrase *trouble);
/* The last failure since the previous call; empty without one. */
struct phrase store_take_trouble(struct store *store);

/* A context is one site's code at one shape on one kind of device; a family is all its shapes. Its kin
 * are the shapes on any device that have the same keys. */
struct store_keys {
    struct digest context, family, kin;
    struct digest space; /* the params' values and the requirements */
};

struct stored_decision {
    bool is_complete, is_of_this_space, was_predicted;
    bool has_winner; /* false if the space has lost it */
    size_t winner;
    struct phrase reason, counters_note, search_note;
};

/* Adds the stored results that are points of the record's space. */
struct stored_decision store_load(struct store *store, const struct store_keys *keys, struct record *record);
/* A number that grows whenever somebody decides for the context; zero before that. */
double store_newest_decision(struct store *store, struct digest context);
void store_save_results(struct store *store, const struct store_keys *keys, struct record *record);
void store_save_decision(struct store *store, const struct store_keys *keys, struct record *record);
void store_forget(struct store *store, const struct store_keys *keys);
/* The latest distinct winners of other shapes. Returns how many. */
size_t store_neighbours(struct store *store, const struct store_keys *keys, const struct space *space, size_t *points,
                        size_t most);

/* How a comparison came out: an empty `difference` for a match. */
bool store_find_verdict(struct store *store, struct digest key, struct phrase *difference);
void store_save_verdict(struct store *store, struct digest key, const char *difference);

/* One buffer of a CPU reference's result. Saved with no bytes, it is found and leaves `bytes` as they are. */
bool store_find_reference(struct store *store, struct digest key, void *bytes, size_t size);
void store_save_reference(struct store *store, struct digest key, const void *bytes, size_t size);

/* A trial inside the program gets a strike before it runs, and loses all when it ends. False if it was not stored. */
bool store_add_strike(struct store *store, struct digest trial, unsigned *earlier);
void store_clear_strikes(struct store *store, struct digest trial);

/* Call before closing. If the store has grown by much since it was opened, the least recently used goes. */
void store_keep_within(struct store *store, double reference_bytes, double result_bytes);

struct store_tally {
    double shapes, results, references, bytes;
};

/* Of what was last used before this date. */
struct store_tally store_count(struct store *store, double date_s);
/* Removes that, and gives the room back to the file system. */
bool store_remove(struct store *store, double date_s);
