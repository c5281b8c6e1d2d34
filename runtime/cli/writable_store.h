/* The store of a command that adds to it. */
#pragma once
#include "store/store.h"

/* Null, after an error on stderr, if the folder cannot be trusted or written. */
struct store *writable_store_open(const char *folder);
