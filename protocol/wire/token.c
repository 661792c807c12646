#include "protocol/wire/token.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char blank[] = " \t\r\n";
static const char wrong_length[] =
    "a token has 16 to 256 characters; make one with 'head -c 24 /dev/urandom | base64'";

const char *bufd_token_parse(const char *text, Token *token) {
  static const char bom[] = "\xEF\xBB\xBF";
  if (strncmp(text, bom, strlen(bom)) == 0)
    text += strlen(bom);
  text += strspn(text, blank);
  size_t length = 0;
  while (text[length] >= '!' && text[length] <= '~')
    length++;
  if (text[length + strspn(text + length, blank)])
    return "a token is one word of printable ASCII";
  if (length < SHORTEST_TOKEN_BYTES || length > LONGEST_TOKEN_BYTES)
    return wrong_length;
  *token = (Token){0};
  memcpy(token->text, text, length);
  return NULL;
}

const char *bufd_token_load(const char *path, Token *token) {
  FILE *file = fopen(path, "re");
  if (!file)
    return strerror(errno);
  char text[4 * LONGEST_TOKEN_BYTES] = "";
  size_t length = fread(text, 1, sizeof text - 1, file);
  const char *fault = ferror(file) ? strerror(errno) : NULL;
  fclose(file);
  if (fault)
    return fault;
  if (strlen(text) < length)
    return "it is UTF-16 or binary; save it as UTF-8";
  return length == sizeof text - 1 ? wrong_length : bufd_token_parse(text, token);
}

bool bufd_token_matches(const Token *token, const char *offered) {
  Token padded = {0}; // One that is too long differs in the last byte.
  memcpy(padded.text, offered, strnlen(offered, sizeof padded.text));
  volatile unsigned char difference = 0;
  for (size_t i = 0; i < sizeof padded.text; i++)
    difference |= (unsigned char)(padded.text[i] ^ token->text[i]);
  return difference == 0;
}
