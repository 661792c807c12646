// The secret that lets a client in over TCP. No message of these functions holds any part of it.
#ifndef BUFD_PROTOCOL_WIRE_TOKEN_H
#define BUFD_PROTOCOL_WIRE_TOKEN_H

#include <stdbool.h>

enum { SHORTEST_TOKEN_BYTES = 16, LONGEST_TOKEN_BYTES = 256 };

typedef struct Token {
  char text[LONGEST_TOKEN_BYTES + 1]; // Filled up with NULs.
} Token;

// These return what is wrong, or NULL. A BOM and white space around the token do not matter.
const char *bufd_token_parse(const char *text, Token *token);
const char *bufd_token_load(const char *path, Token *token);

// The time that it takes depends on nothing in `token`, not even its length.
bool bufd_token_matches(const Token *token, const char *offered);

#endif
