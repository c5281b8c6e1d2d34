/* The part of a capture's description that is the call's own data: the site, its space and its recipe. */
#pragma once
#include "gputune/abi.h"
#include "saved/archive.h"

void call_transfer(struct node node, struct gputune_call *call);
