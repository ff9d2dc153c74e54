/* Shortening a demangled name by its structure, never at the first bracket. */
#pragma once

#include <stdbool.h>

/*
 * A new string without template arguments. Angle brackets that mean something else stay: operator<, Rust's
 * <T as Trait>, Java's <init>. A name whose brackets do not match is left whole.
 *
 * `has_turbofish` says that "f::<T>" gives arguments to f, as it does in Rust but not in "py::<module>".
 */
char *name_without_templates(const char *name, bool has_turbofish);

/* Turns "f(int) const::{lambda(char)#1}" into "f::{lambda(char)#1}", in place and at any depth. */
void name_drop_outer_parameters(char *name);
