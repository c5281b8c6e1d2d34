/* The function of a host program that tests one kernel at one size. */
#pragma once
#include "testing/writer.h"

void write_test_function(struct writer *writer);
