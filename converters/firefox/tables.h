/*
 * The tables that all threads share: stacks, frames, functions, libraries and strings.
 *
 * They grow as the threads ask for stacks, so a coarser file has smaller tables too.
 */
#pragma once

#include "converters/firefox/columns.h"
#include "views/tree/call_tree.h"

enum category { CATEGORY_OTHER, CATEGORY_USER, CATEGORY_KERNEL, CATEGORY_JIT, CATEGORY_WAITING };

struct firefox_tables;

/* The tree must have lines. They join the names of functions only if `names_have_lines`. */
struct firefox_tables *firefox_tables_new(const struct call_tree *tree, bool names_have_lines);
void firefox_tables_free(struct firefox_tables *tables);

/* These two give an index in the file. */
uint32_t firefox_stack(struct firefox_tables *tables, node_id node);
uint32_t firefox_string(struct firefox_tables *tables, const char *text);

/* Of the leaf of a stack. */
enum category firefox_category(const struct firefox_tables *tables, uint32_t stack);
uint32_t firefox_function_name(const struct firefox_tables *tables, uint32_t stack);

/* The member "categories" of "meta". */
void firefox_write_categories(struct json *json);

/* The members "libs" and "shared" of the profile. */
void firefox_write_tables(const struct firefox_tables *tables, struct json *json);
