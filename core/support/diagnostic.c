#include "core/support/diagnostic.h"

const char *severity_name(Severity severity) {
  static const char *const names[] = {[SEVERITY_ERROR] = "error",
                                      [SEVERITY_WARNING] = "warning",
                                      [SEVERITY_REMARK] = "remark",
                                      [SEVERITY_NOTE] = "note"};
  return names[severity];
}

const char *diagnostic_code_name(DiagnosticCode code) {
#define X(code, name) [code] = (name),
  static const char *const names[] = {DIAGNOSTIC_CODES(X)};
#undef X
  return names[code];
}

const char *note_role_name(NoteRole role) {
  static const char *const names[] = {[ROLE_DEFINITION] = "definition",
                                      [ROLE_WRITE] = "write",
                                      [ROLE_READ] = "read",
                                      [ROLE_FIX] = "fix"};
  return names[role];
}
