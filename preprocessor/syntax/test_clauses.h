/* The form of the clauses that only a test has. What their names mean is for testing/ to find out. */
#pragma once
#include "syntax/clauses.h"

void test_read_size(struct clause_reader *reader, struct token *name, argument_list arguments);
void test_read_arrays(struct clause_reader *reader, struct token *name, argument_list arguments);
void test_read_values(struct clause_reader *reader, struct token *name, argument_list arguments);
void test_read_expectations(struct clause_reader *reader, struct token *name, argument_list arguments);
