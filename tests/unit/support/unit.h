/* cmocka with the headers that it expects before it, and what most unit tests need. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

/* A repeatable stream of numbers, for property tests. */
uint64_t random_next(uint64_t *seed);
